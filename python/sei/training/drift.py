"""Showing a short capture's frames at the carriers that they will have later."""

import numpy as np
import torch
from scipy.special import ndtri

from ..data.grouping import ranks
from ..dsp.offset import shifted
from ..models.identifier import Identifier

_WANDER = 2e-8  # of the carrier, as a standard deviation: a compensated crystal's over an hour or two
_USUAL_CARRIER_HZ = 1e9  # where the recordings do not say


def drifted(identifier: Identifier, frames: torch.Tensor, targets: np.ndarray) -> torch.Tensor:
    """Each emitter's frames sweep through the wander in their order, so that neighbours drift together."""
    tuned = identifier.spec.receiver.get("frequency_hz")
    carrier_hz = tuned if isinstance(tuned, int | float) else _USUAL_CARRIER_HZ
    deviates = ndtri((ranks(targets) + 0.5) / np.bincount(targets)[targets])
    cycles = deviates * _WANDER * carrier_hz / (identifier.sample_rate or np.inf)
    return shifted(frames, torch.from_numpy(cycles).to(frames.device))
