"""Power, decibels and noise."""

import numpy as np
import torch
from numba import njit


def db_to_power(db: float) -> float:
    return 10 ** (db / 10)


def mean_power(signal: torch.Tensor) -> torch.Tensor:
    """Mean |x|^2 over time: (..., samples) -> (..., 1)."""
    return torch.view_as_real(signal).square().mean((-2, -1)).unsqueeze(-1) * 2


def power_spectrum(rows: torch.Tensor, size: int) -> torch.Tensor:
    """|FFT|^2 of the last axis, padded to `size`. It spares the root that `abs` would take."""
    parts = torch.view_as_real(torch.fft.fft(rows, size)).square()
    return parts[..., 0] + parts[..., 1]


def complex_noise(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Circular Gaussian noise of power 1 per complex sample. Two draws in a row equal one longer draw."""
    parts = rng.standard_normal((*shape, 2), dtype=np.float32)
    parts *= np.float32(0.5**0.5)
    return parts.view(np.complex64)[..., 0]


def unit_power(frames: torch.Tensor) -> torch.Tensor:
    """Scale each frame to a mean power of 1, from any scale that float32 holds. Silence stays silent."""
    parts = torch.view_as_real(frames)
    parts = parts / parts.detach().abs().amax((-2, -1), keepdim=True).clamp(min=1e-37)
    norm = torch.linalg.vector_norm(parts, dim=(-2, -1), keepdim=True)
    return torch.view_as_complex(parts * (frames.shape[-1] ** 0.5 / norm.clamp(min=1e-3)))


def holds_signal(rows: np.ndarray) -> np.ndarray:
    """False for each complex64 or float32 row that is all zeros, or has a NaN or an infinity."""
    peaks = peak_bits(np.ascontiguousarray(rows).view(np.int32))
    return (peaks > 0) & (peaks < 0x7F800000)


@njit(inline="always")
def _peak_bits(values: np.ndarray) -> np.int32:
    """Without the sign, floats sort as integers, and NaN comes last."""
    peak = np.int32(0)
    for n in range(len(values)):
        peak = max(peak, np.int32(values[n] & 0x7FFFFFFF))
    return np.int32(peak)


@njit(inline="always")
def peak_of(values: np.ndarray) -> np.float32:
    """For kernels: the largest magnitude of flat float32 values, or NaN."""
    return np.int32(_peak_bits(values.view(np.int32))).view(np.float32)


@njit(cache=True, nogil=True)
def peak_bits(rows: np.ndarray) -> np.ndarray:
    """Each row's largest magnitude, as its bits."""
    peaks = np.empty(len(rows), np.int32)
    for row in range(len(rows)):
        peaks[row] = _peak_bits(rows[row])
    return peaks
