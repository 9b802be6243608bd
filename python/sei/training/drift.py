"""Showing a short capture's frames at the carriers that they will have later."""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import ndtri

from ..data.grouping import ranks
from ..dsp.offset import shifted
from ..models.gallery import Looks
from ..models.identifier import Identifier

USUAL_DRIFT_PPM = 0.02  # a compensated crystal's, over an hour or two
_USUAL_CARRIER_HZ = 1e9  # where the recordings do not say


def drifted(identifier: Identifier, frames: torch.Tensor, targets: np.ndarray, ppm: float) -> torch.Tensor:
    """Each emitter's frames sweep in order through a normal spread of `ppm`, so that neighbours drift together."""
    tuned = identifier.spec.receiver.get("frequency_hz")
    carrier_hz = tuned if isinstance(tuned, int | float) else _USUAL_CARRIER_HZ
    deviates = ndtri((ranks(targets) + 0.5) / np.bincount(targets)[targets])
    cycles = deviates * ppm * 1e-6 * carrier_hz / (identifier.sample_rate or np.inf)
    return shifted(frames, torch.from_numpy(cycles).to(frames.device))


def later_looks(identifier: Identifier, frames: torch.Tensor, targets: np.ndarray, now: Looks) -> Looks:
    """After the drift that the model allows for.

    The logits stay as they are `now`. A frame that drifts halfway to another emitter deserves no name, and must not
    loosen the threshold for all.
    """
    if not (ppm := identifier.spec.rejection.drift_ppm):
        return now
    return replace(identifier.looks(drifted(identifier, frames, targets, ppm))[0], logits=now.logits)
