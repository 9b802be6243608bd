"""What the loop minimises and how it validates. Each method extends this."""

from collections.abc import Callable, Mapping

import torch
import torch.nn.functional as F

from ..models.identifier import Identifier

Augment = Callable[[torch.Tensor], torch.Tensor]


def error_rate(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return (logits.argmax(1) != targets).float().mean()


class Objective:
    smoothing = 0.1  # of the labels; it keeps each emitter's features together
    tolerated_error = 0.01  # on training frames, before augmentation eases off
    effort = 1.0  # the default number of steps, relative to standard training's
    validates = "clean"
    findings: Mapping[str, float] = {}  # what it has set for itself; checkpoints and the model's record keep them

    def settled(self, progress: float) -> bool:
        """Whether the loss has taken its final form, so that training may stop early."""
        return True

    def review(self, identifier: Identifier, progress: float, training_error: float, validation_error: float) -> None:
        """Hear how the last round went."""

    def step(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor, augment: Augment, progress: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """A batch's loss, and the error rate that steers augmentation. `progress` runs from 0 to 1."""
        loss, logits = self.loss(identifier, augment(frames), targets, progress)
        return loss, error_rate(logits, targets)

    def loss(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor, progress: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The loss on augmented frames, and the logits that it came from."""
        logits = identifier.network(self.shown(identifier, frames))[1]
        return F.cross_entropy(logits, targets, label_smoothing=self.smoothing), logits

    def shown(self, identifier: Identifier, frames: torch.Tensor) -> torch.Tensor:
        """What the network gets of these frames."""
        return identifier.prepared(frames)

    def validate(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits and targets that early stopping and the choice of checkpoint go by."""
        return torch.from_numpy(identifier.judge(frames).log_probabilities), targets.cpu()
