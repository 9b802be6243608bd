"""What shows a modulation, whoever sends it: the lines in a signal's 2nd to 4th powers, and its envelope's flatness."""

import numpy as np
import torch
import torch.nn.functional as F
from numba import njit

from .dense import ROWS, dense, pack
from .lanes import FAST, LANES, aligned_zeros, load, store
from .power import peak_of
from .threads import share_out

ORDERS = 3
STRENGTHS = ORDERS + 1
_SEGMENTS, _BINS = 32, 64
_MOST_POINTS = 256


def _transform() -> np.ndarray:
    """From every segment's I, then every segment's Q, to every bin's I, then every bin's Q."""
    turns = np.exp(-2j * np.pi * np.outer(np.arange(_BINS), np.arange(_SEGMENTS)) / _BINS)
    rows = np.block([[turns.real, -turns.imag], [turns.imag, turns.real]])
    return pack(rows, np.zeros(2 * _BINS))


_TRANSFORM = _transform()


def decimation_for(frames: np.ndarray) -> int:
    """How many samples can be summed with little loss: about half a symbol."""
    spectrum = np.square(np.abs(np.fft.fft(frames / np.abs(frames).max(1, keepdims=True)))).mean(0)
    spectrum = (spectrum - np.quantile(spectrum, 0.25)).clip(0)
    frequencies = np.abs(np.fft.fftfreq(len(spectrum), 1.0))
    order = np.argsort(frequencies)
    edge = frequencies[order][np.searchsorted(spectrum[order].cumsum(), 0.85 * spectrum.sum())]
    return int(np.clip(0.225 / max(edge, 1e-9), 1, max(len(spectrum) // _SEGMENTS, 1)))


def differentiable_strengths(frames: torch.Tensor, decimation: int) -> torch.Tensor:
    """The plain definition: (frames, samples) near unit power -> (frames, STRENGTHS), each from 0 to 1.

    The frame's opening is summed in runs of `decimation`, to y. A strength is the peak of the spectrum of
    |y|^2 sgn(y)^order, within 16 cycles of zero, over the sum of |y|^2. The last is the mean of |y| over its RMS.
    """
    points = min(frames.shape[1] // decimation, _MOST_POINTS)
    y = frames[:, : points * decimation].unflatten(1, (points, -1)).sum(2)
    sizes, each = y.abs().clamp(min=1e-10), -(-points // _SEGMENTS)
    raised = torch.stack([sizes**2 * (y / sizes) ** order for order in range(2, 2 + ORDERS)], 1)
    segments = F.pad(raised, (0, each * _SEGMENTS - points)).unflatten(2, (_SEGMENTS, each)).sum(3)
    energy = sizes.square().sum(1, keepdim=True)
    lines = torch.fft.fft(segments, _BINS).abs().amax(2) / energy
    return torch.cat([lines, sizes.sum(1, keepdim=True) / (points * energy).sqrt()], 1)


def line_strengths(frames: np.ndarray, decimation: int) -> np.ndarray:
    """The same from a kernel, for complex64 frames of any scale."""
    strengths = np.empty((len(frames), STRENGTHS), np.float32)
    parts = np.ascontiguousarray(frames).view(np.float32)
    share_out(lambda share: _strengths(parts[share], decimation, _TRANSFORM, strengths[share]), len(frames), 128)
    return strengths


@njit(cache=True, nogil=True, error_model="numpy")
def _strengths(frames: np.ndarray, decimation: int, transform: np.ndarray, out: np.ndarray) -> None:
    points = min(frames.shape[1] // 2 // decimation, _MOST_POINTS)
    each = -(-points // _SEGMENTS)
    y, powers = np.zeros((2, each * _SEGMENTS), np.float32), np.zeros((2 * ORDERS, each * _SEGMENTS), np.float32)
    totals, spectra = aligned_zeros(ROWS * 2 * _SEGMENTS), aligned_zeros(ROWS * 2 * _BINS)
    sizes, energies = np.empty((ROWS, _BINS), np.float32), np.empty(ROWS, np.float32)
    # Points lie segment after segment within each rank, so that summing the segments is a sum of rows.
    places = (np.arange(points) % each * _SEGMENTS + np.arange(points) // each).astype(np.uint64)
    together = ROWS // ORDERS  # frames fill one tile
    for first in range(0, len(frames), together):
        totals[:] = 0
        for n in range(min(together, len(frames) - first)):
            _decimate(frames[first + n], decimation, places, y)
            energies[n], amplitude = _raise(y, powers)
            out[first + n, ORDERS] = amplitude / np.sqrt(points * energies[n])
            for row in range(2 * ORDERS):
                for at in range(0, each * _SEGMENTS, LANES):
                    place = (n * 2 * ORDERS + row) * _SEGMENTS + at % _SEGMENTS
                    store(totals, place, load(totals, place) + load(powers, row * each * _SEGMENTS + at))
        dense(totals, 2 * _SEGMENTS, ROWS, transform, spectra, 2 * _BINS)
        for row in range(ROWS):
            for k in range(0, _BINS, LANES):
                i, q = load(spectra, row * 2 * _BINS + k), load(spectra, row * 2 * _BINS + _BINS + k)
                store(sizes, row * _BINS + k, i * i + q * q)
        for row in range(min(together, len(frames) - first) * ORDERS):
            out[first + row // ORDERS, row % ORDERS] = np.sqrt(peak_of(sizes[row])) / energies[row // ORDERS]


@njit(cache=True, nogil=True)
def _decimate(parts: np.ndarray, decimation: int, places: np.ndarray, y: np.ndarray) -> None:
    """Four points at a time, so that no sum waits for another."""
    samples, last = parts.view(np.complex64), len(places) - 1
    for first in range(0, len(places), 4):
        points = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = c = d = np.complex64(0)
        for k in range(decimation):
            a, b = (
                a + samples[np.uint64(points[0] * decimation + k)],
                b + samples[np.uint64(points[1] * decimation + k)],
            )
            c, d = (
                c + samples[np.uint64(points[2] * decimation + k)],
                d + samples[np.uint64(points[3] * decimation + k)],
            )
        for point, total in ((points[0], a), (points[1], b), (points[2], c), (points[3], d)):
            y[0, places[point]], y[1, places[point]] = total.real, total.imag


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def _raise(y: np.ndarray, powers: np.ndarray) -> tuple[np.float32, np.float32]:
    """Fills the I and Q of each order, and returns the sums of |y|^2 and |y|."""
    energy, amplitude = np.float32(1e-30), np.float32(0)
    peak = max(peak_of(y[0]), peak_of(y[1]))
    scale = np.float32(1) / max(peak, np.float32(1e-37))
    for k in range(y.shape[1]):
        i, q = y[0, k] * scale, y[1, k] * scale
        energy += i * i + q * q
        inverse = np.float32(1) / np.sqrt(i * i + q * q + np.float32(1e-30))
        amplitude += (i * i + q * q) * inverse
        i2, q2 = i * i - q * q, np.float32(2) * i * q
        i3, q3 = (i2 * i - q2 * q) * inverse, (i2 * q + q2 * i) * inverse
        powers[0, k], powers[1, k], powers[2, k], powers[3, k] = i2, q2, i3, q3
        powers[4, k], powers[5, k] = (i3 * i - q3 * q) * inverse, (i3 * q + q3 * i) * inverse
    return energy, amplitude
