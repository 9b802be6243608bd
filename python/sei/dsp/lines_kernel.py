"""`lines.differentiable_strengths`, fused. Each lane holds one frame, and a row is the lanes' I, then their Q."""

from functools import lru_cache

import numpy as np
from numba import njit

from .dense import COLUMNS, ROWS, dense
from .lanes import FAST, LANES, aligned_zeros, larger_size, load, repeat, root, spread, store, zero
from .lines import ORDERS, SEGMENT, STRENGTHS, layout
from .threads import share_out

_ORDERS = len(ORDERS)


def line_strengths(frames: np.ndarray, period: float) -> np.ndarray:
    """For complex64 frames of any scale."""
    out, samples = np.empty((len(frames), STRENGTHS), np.float32), np.ascontiguousarray(frames)
    arranged = _arranged(period, frames.shape[1])
    share_out(lambda share: _strengths(samples[share], *arranged, out[share]), len(frames), 128)
    return out


@lru_cache
def _arranged(period: float, samples: int) -> tuple[int, int, int, np.ndarray, np.ndarray]:
    """The weights point by point, and for each order the rows of every cosine, then of every sine, in whole tiles."""
    run, overlap, points, weights, angles = layout(period, samples)
    waves = np.concatenate([np.cos(angles), np.sin(angles)], 2).transpose(0, 2, 1)
    waves = np.pad(waves, ((0, 0), (0, -waves.shape[1] % ROWS), (0, 0))).reshape(_ORDERS, -1)
    return run, overlap, points, weights.reshape(3, -1).T.astype(np.float32, "C"), waves.astype(np.float32, "C")


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def _strengths(
    frames: np.ndarray, run: int, overlap: int, points: int, weights: np.ndarray, waves: np.ndarray, out: np.ndarray
) -> None:
    count = len(weights) // SEGMENT  # of the segments, and of the offsets each way
    runs, raised = aligned_zeros((len(weights) + overlap) * COLUMNS), aligned_zeros(SEGMENT * _ORDERS * COLUMNS)
    segments = aligned_zeros(_ORDERS * 3 * (1 + count) * COLUMNS).reshape(_ORDERS, 3, 1 + count, COLUMNS)
    products, sums = aligned_zeros((2 * count + ROWS) * 3 * COLUMNS), aligned_zeros(COLUMNS)
    powers = aligned_zeros(STRENGTHS * 2 * count * LANES).reshape(STRENGTHS, 2 * count, LANES)
    totals = powers[-1]  # of the others
    for first in range(0, len(frames), LANES):
        lanes = min(LANES, len(frames) - first)
        _sum_runs(frames[first : first + lanes], run, points, runs)
        _sum_segments(runs, overlap, weights, raised, segments, sums)
        totals[:] = 0
        for k in range(_ORDERS):
            dense(waves[k], count, 2 * count, segments[k], products, 3 * COLUMNS)
            _add_powers(products, k, powers)
        for lane in range(lanes):
            best, unit = _strongest(totals, lane), np.float32(1) / np.sqrt(np.float32(points) * sums[lane])
            for k in range(2 * _ORDERS):
                out[first + lane, k] = np.sqrt(powers[k, best, lane]) * unit
            out[first + lane, -1] = sums[LANES + lane] * unit


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def _sum_runs(frames: np.ndarray, run: int, points: int, runs: np.ndarray) -> None:
    """Four frames at a time, so that no sum waits for another."""
    last = len(frames) - 1
    for first in range(0, len(frames), 4):
        w, x, y, z = (
            frames[first],
            frames[min(first + 1, last)],
            frames[min(first + 2, last)],
            frames[min(first + 3, last)],
        )
        for point in range(points):
            a = b = c = d = np.complex64(0)
            for n in range(np.uint64(point * run), np.uint64(point * run + run)):
                a, b, c, d = a + w[n], b + x[n], c + y[n], d + z[n]
            for lane, total in enumerate((a, b, c, d)):
                place = point * COLUMNS + first + lane
                runs[np.uint64(place)], runs[np.uint64(place + LANES)] = total.real, total.imag


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def _sum_segments(
    runs: np.ndarray, overlap: int, weights: np.ndarray, raised: np.ndarray, segments: np.ndarray, sums: np.ndarray
) -> None:
    """Into the form that `dense` takes as its weights. `sums` are of |y|^2 and of |y|."""
    peak = repeat(np.float32(1e-37))
    for at in range(0, len(runs), LANES):
        peak = larger_size(peak, load(runs, at))
    scale, energy, amplitude, depth = repeat(np.float32(1)) / peak, zero(), zero(), segments.shape[2]
    for segment in range(depth - 1):
        for n in range(SEGMENT):
            i = q = zero()
            for at in range(segment * SEGMENT + n, segment * SEGMENT + n + overlap):
                i, q = i + load(runs, at * COLUMNS) * scale, q + load(runs, at * COLUMNS + LANES) * scale
            power = i * i + q * q + repeat(np.float32(1e-30))
            size = root(power)
            energy, amplitude, cosine, sine = energy + power, amplitude + size, i / size, q / size
            for k in range(_ORDERS):
                i, q = i * cosine - q * sine, i * sine + q * cosine
                store(raised, (k * SEGMENT + n) * COLUMNS, i)
                store(raised, (k * SEGMENT + n) * COLUMNS + LANES, q)
        for row in range(3 * _ORDERS):
            i = q = zero()
            for n in range(SEGMENT):
                weight, at = spread(weights, (segment * SEGMENT + n) * 3 + row % 3), (row // 3 * SEGMENT + n) * COLUMNS
                i, q = i + weight * load(raised, at), q + weight * load(raised, at + LANES)
            store(segments, (row * depth + 1 + segment) * COLUMNS, i)
            store(segments, (row * depth + 1 + segment) * COLUMNS + LANES, q)
    store(sums, 0, energy)
    store(sums, LANES, amplitude)


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def _add_powers(products: np.ndarray, k: int, powers: np.ndarray) -> None:
    """An offset and its negative share their products with the cosine and the sine."""
    count, plane = powers.shape[1] // 2, powers.shape[1] * LANES
    for offset in range(count):
        for side in range(2):
            sign, line, pair = repeat(np.float32(1 - 2 * side)), zero(), zero()
            for w in range(3):
                cosines, sines = (3 * offset + w) * COLUMNS, (3 * (count + offset) + w) * COLUMNS
                i = load(products, cosines) + sign * load(products, sines + LANES)
                q = load(products, cosines + LANES) - sign * load(products, sines)
                line, pair = (line, pair + i * i + q * q) if w else (i * i + q * q, pair)
            at = (side * count + offset) * LANES
            store(powers, k * plane + at, line)
            store(powers, (_ORDERS + k) * plane + at, pair)
            store(powers, 2 * _ORDERS * plane + at, load(powers, 2 * _ORDERS * plane + at) + line + pair)


@njit(inline="always")
def _strongest(totals: np.ndarray, lane: int) -> int:
    best, peak = 0, totals[0, lane]
    for offset in range(len(totals)):
        if totals[offset, lane] > peak:
            best, peak = offset, totals[offset, lane]
    return best
