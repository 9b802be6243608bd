"""Adversarial training against perturbations of received frames, and training for randomized smoothing."""

import numpy as np
import torch
import torch.nn.functional as F

from ..attacks.attack import Attack, evaluating
from ..attacks.budget import Budget
from ..attacks.goal import Goal
from ..dsp.power import complex_noise, unit_power
from ..models.identifier import Identifier
from .objective import Objective

_CHECKED_FRAMES = 600  # by a fast network; a third as many by another
_RAMP = (0.05, 0.3)  # of training: an untrained network under the whole budget learns to guess


def ramp(progress: float) -> float:
    return min(max((progress - _RAMP[0]) / (_RAMP[1] - _RAMP[0]), 0), 1)


class Adversarial(Objective):
    """Every frame is moved along its gradient by the whole L2 budget, which contains the L-infinity one."""

    tolerated_error = 0.05
    effort = 2.0
    validates = "under 10-step PGD"

    def __init__(self, budget: Budget, steps: int = 1) -> None:
        self._budget, self._steps = budget, steps

    def settled(self, progress: float) -> bool:
        return ramp(progress) == 1

    def perturbations(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor, share: float
    ) -> torch.Tensor:
        delta, size = torch.zeros_like(frames), min(1, 2 / self._steps)
        with evaluating(identifier):
            for _ in range(self._steps):
                gradient, _ = Goal(targets).slope(identifier, frames + share * delta)
                delta = self._budget.project(delta + size * self._budget.fill(gradient))
        return share * delta

    def loss(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor, progress: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if share := ramp(progress):
            frames = unit_power(frames)
            frames = frames + self.perturbations(identifier, frames, targets, share)
        return super().loss(identifier, frames, targets, progress)

    def validate(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """PGD, not the training's own attack: a network can learn to mislead a single step."""
        every = -(-len(frames) * (1 if identifier.network.fast else 3) // _CHECKED_FRAMES)
        frames, targets = frames[::every], targets[::every]
        attack = Attack("pgd", psr_db=self._budget.psr_db, norm=self._budget.norm, steps=10)
        return super().validate(identifier, frames + attack(identifier, frames, targets), targets)


class PaperAdversarial(Adversarial):
    """The attack paper's recipe: half the clean loss, and half the loss under FGSM."""

    smoothing = 0.0

    def settled(self, progress: float) -> bool:
        return True

    def loss(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor, progress: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        frames = unit_power(frames)
        logits = identifier(torch.cat([frames, frames + self.perturbations(identifier, frames, targets, 1)]))
        return F.cross_entropy(logits, targets.repeat(2)), logits[len(frames) :]


class Noisy(Objective):
    """Frames get the noise that certification will add. A few get less, so that clean frames stay familiar."""

    smoothing = 0.0
    effort = 2.0
    validates = "in the smoothing noise"

    def __init__(self, noise_power: float, rng: np.random.Generator) -> None:
        self._amplitude, self._rng = noise_power**0.5, rng

    def _noise(self, frames: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(complex_noise(tuple(frames.shape), self._rng)).to(frames.device) * self._amplitude

    def loss(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor, progress: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        shares = (5 * torch.rand(len(frames), 1, device=frames.device)).clamp(max=1)
        return super().loss(identifier, unit_power(frames) + shares * self._noise(frames), targets, progress)

    def validate(
        self, identifier: Identifier, frames: torch.Tensor, targets: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        return super().validate(identifier, unit_power(frames) + self._noise(frames), targets)
