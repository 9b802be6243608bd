"""The step from a signal of unit power to a DAC whose I and Q each end at 1."""

import numpy as np
import torch
from numba import njit

from .power import peak_of

# Full scale is then 10 times the signal's RMS. QPSK through T20 peaks at 4.3, and higher with a perturbation.
DEFAULT_SCALE = 0.1


def clip(signal: torch.Tensor, limit: float) -> torch.Tensor:
    """Saturate I and Q separately, as UHD does."""
    return torch.view_as_complex(torch.view_as_real(signal).clamp(-limit, limit))


def scale_into(samples: np.ndarray, scale: float, out: np.ndarray) -> tuple[int, float]:
    """Scale and clip at 1. Returns how many samples were clipped or NaN, and the largest I or Q before that."""
    parts = out.view(np.float32)
    peak = float(_scaled(samples.view(np.float32), np.float32(scale), parts))
    if peak <= 1:
        return 0, peak
    sizes = np.abs(parts)
    np.clip(np.nan_to_num(parts, copy=False), -1, 1, out=parts)
    return int(np.count_nonzero(~(sizes <= 1).reshape(-1, 2).all(1))), float(np.fmax.reduce(sizes, initial=0))


@njit(cache=True, nogil=True)
def _scaled(parts: np.ndarray, scale: np.float32, out: np.ndarray) -> np.float32:
    """Returns the largest magnitude."""
    for n in range(len(parts)):
        out[n] = parts[n] * scale
    return peak_of(out)
