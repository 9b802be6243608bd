"""`lines.differentiable_strengths`, fused."""

from functools import lru_cache

import numpy as np
from numba import njit

from .dense import ROWS, dense, pack
from .lanes import FAST, LANES, aligned_zeros, load, repeat, root, store, zero
from .lines import ANGLES, OFFSETS, ORDERS, SEGMENTS, STRENGTHS, layout
from .power import peak_of
from .threads import share_out

_ORDERS, _OFFSETS = len(ORDERS), len(OFFSETS)
assert ROWS >= 6, "a tile holds the I and Q of three weightings"
_ROW = SEGMENTS + 16  # of runs: a point's last ones lie in the next segments
# For each order, from a row of segments to its products with every cosine, then with every sine.
_TRANSFORMS = np.stack([pack(np.vstack([np.cos(a.T), np.sin(a.T)]), np.zeros(2 * _OFFSETS)) for a in ANGLES])


def line_strengths(frames: np.ndarray, period: float) -> np.ndarray:
    """For complex64 frames of any scale."""
    out, samples = np.empty((len(frames), STRENGTHS), np.float32), np.ascontiguousarray(frames)
    arranged = _arranged(period, frames.shape[1])
    share_out(lambda share: _strengths(samples[share], *arranged, _TRANSFORMS, out[share]), len(frames), 128)
    return out


@lru_cache
def _arranged(period: float, frame_length: int) -> tuple[int, int, int, np.ndarray, np.ndarray]:
    """Runs and points get a row for each rank within a segment, so that the segments' sums are a sum of rows."""
    run, overlap, points, weights = layout(period, frame_length)
    each = weights.shape[2]
    numbers = np.arange(max(points, each + overlap))
    places = (numbers % each * _ROW + numbers // each).astype(np.uint64)
    return run, overlap, points, places, np.ascontiguousarray(weights.transpose(2, 0, 1), np.float32)


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def _strengths(
    frames: np.ndarray,
    run: int,
    overlap: int,
    points: int,
    places: np.ndarray,
    weights: np.ndarray,
    transforms: np.ndarray,
    out: np.ndarray,
) -> None:
    runs, sums = np.zeros((2, len(weights) * _ROW), np.float32), np.empty((2, LANES), np.float32)
    segments, products = aligned_zeros(_ORDERS * ROWS * SEGMENTS), aligned_zeros(ROWS * 2 * _OFFSETS)
    powers, totals = np.empty((2 * _ORDERS, 2 * _OFFSETS), np.float32), np.empty(2 * _OFFSETS, np.float32)
    for n in range(len(frames)):
        _sum_runs(frames[n], run, places[:points], runs)
        _sum_segments(runs, overlap, places, weights, segments, sums)
        totals[:] = 0
        for k in range(_ORDERS):
            dense(segments[k * ROWS * SEGMENTS :], SEGMENTS, ROWS, transforms[k], products, 2 * _OFFSETS)
            _add_powers(products, k, powers, totals)
        best, peak, unit = 0, peak_of(totals), np.float32(1) / np.sqrt(np.float32(points) * sums[0].sum())
        while totals[best] < peak and best < len(totals) - 1:
            best += 1
        for k in range(2 * _ORDERS):
            out[n, k] = np.sqrt(powers[k, best]) * unit
        out[n, -1] = sums[1].sum() * unit


@njit(inline="always")
def _sum_runs(samples: np.ndarray, run: int, places: np.ndarray, runs: np.ndarray) -> None:
    """Four at a time, so that no sum waits for another."""
    last = len(places) - 1
    for first in range(0, len(places), 4):
        at = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = c = d = np.complex64(0)
        for k in range(run):
            a, b = a + samples[np.uint64(at[0] * run + k)], b + samples[np.uint64(at[1] * run + k)]
            c, d = c + samples[np.uint64(at[2] * run + k)], d + samples[np.uint64(at[3] * run + k)]
        for n, total in ((at[0], a), (at[1], b), (at[2], c), (at[3], d)):
            runs[0, places[n]], runs[1, places[n]] = total.real, total.imag


@njit(inline="always")
def _sum_segments(
    runs: np.ndarray, overlap: int, places: np.ndarray, weights: np.ndarray, segments: np.ndarray, sums: np.ndarray
) -> None:
    """Fills a tile for each order, with the I and Q of its three weightings. `sums` are of |y|^2 and |y|, by lane."""
    scale = repeat(np.float32(1) / max(peak_of(runs.reshape(-1)), np.float32(1e-37)))
    segments[:] = 0
    energy = amplitude = zero()
    for rank in range(len(weights)):
        for at in range(0, SEGMENTS, LANES):
            i = q = zero()
            for n in range(rank, rank + overlap):
                start = np.int64(places[n]) + at
                i, q = i + load(runs, start) * scale, q + load(runs, runs.shape[1] + start) * scale
            power = i * i + q * q + repeat(np.float32(1e-30))
            size = root(power)
            energy, amplitude, cosine, sine = energy + power, amplitude + size, i / size, q / size
            for k in range(_ORDERS):
                i, q = i * cosine - q * sine, i * sine + q * cosine
                for w in range(3):
                    weight, place = load(weights, (rank * 3 + w) * SEGMENTS + at), (k * ROWS + 2 * w) * SEGMENTS + at
                    store(segments, place, load(segments, place) + weight * i)
                    store(segments, place + SEGMENTS, load(segments, place + SEGMENTS) + weight * q)
    store(sums, 0, energy)
    store(sums, LANES, amplitude)


@njit(inline="always")
def _add_powers(products: np.ndarray, k: int, powers: np.ndarray, totals: np.ndarray) -> None:
    """An offset and its negative share their products with the cosine and the sine."""
    for side in range(2):
        sign = repeat(np.float32(1 - 2 * side))
        for at in range(0, _OFFSETS, LANES):
            line = pair = zero()
            for w in range(3):
                place = 4 * w * _OFFSETS + at
                i = load(products, place) + sign * load(products, place + 3 * _OFFSETS)
                q = load(products, place + 2 * _OFFSETS) - sign * load(products, place + _OFFSETS)
                line, pair = (line, pair + i * i + q * q) if w else (i * i + q * q, pair)
            column = side * _OFFSETS + at
            store(powers, k * 2 * _OFFSETS + column, line)
            store(powers, (_ORDERS + k) * 2 * _OFFSETS + column, pair)
            store(totals, column, load(totals, column) + line + pair)
