"""Standard training."""

import torch

from ..models.identifier import Identifier
from .augmentation import crops
from .objective import Objective

_MEMORISING = 0.03  # the excess of validation errors over training errors


class Standard(Objective):
    """Once it starts to learn its frames' noise by heart, it is shown random parts of them."""

    def __init__(self, may_crop: bool) -> None:
        self._may_crop = may_crop

    def review(self, identifier: Identifier, progress: float, training_error: float, validation_error: float) -> None:
        if (
            self._may_crop
            and "cropped_from" not in self.findings
            and validation_error > 1.1 * training_error + _MEMORISING
        ):
            self.findings = {**self.findings, "cropped_from": progress}

    def shown(self, identifier: Identifier, frames: torch.Tensor) -> torch.Tensor:
        frames = super().shown(identifier, frames)
        if "cropped_from" not in self.findings:
            return frames
        width = identifier.network.crop_length(identifier.frame_length)
        return crops(frames, width, 0, frames.shape[1] - width)
