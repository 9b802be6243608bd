"""`FilterBank` without gradients, fused so that a frame goes through it without leaving the cache."""

from collections.abc import Sequence

import numpy as np
import torch
from numba import njit

from ..dsp.dense import COLUMNS, ROWS, dense, dense_int16, pack, pack_int16, whole_tiles
from ..dsp.lanes import FAST, INT16, LANES, aligned_zeros, load, store
from ..dsp.threads import share_out

ENVELOPE_FLOOR = 1e-6  # keeps the root's gradient finite
_SAMPLES_WORTH_A_THREAD = 1 << 14
Layer = tuple[torch.Tensor, torch.Tensor]


class FusedFilterBank:
    """`lags` is None for the coherent form. `norm` is the scale and the shift that follow the filters."""

    def __init__(
        self,
        taps: torch.Tensor,
        stride: int,
        lags: Sequence[int] | None,
        norm: Layer,
        steps: list[Layer],
        head: list[Layer],
    ) -> None:
        layers = [
            [part.detach().numpy() for part in layer] for layer in [(taps, torch.zeros(len(taps))), *steps, *head]
        ]
        self._sizes = len(steps[-1][1]), len(head[-1][1])
        self._layers = self._rough = tuple(pack(*layer) for layer in layers)
        if INT16 and all(weight.shape[1] % 2 == 0 for weight, _ in layers[:-2]):
            self._rough = (*(pack_int16(*layer) for layer in layers[:-2]), *self._layers[-2:])
        lagged = np.array(lags or (), np.int64)
        self._shape = (taps.shape[1], len(taps) // 2, stride, lagged, lags is None, torch.stack(norm).detach().numpy())

    def __call__(self, frames: torch.Tensor, rough: bool = False) -> tuple[torch.Tensor, torch.Tensor]:
        """If `rough`, the layers that run at every step take 16-bit integers, where the CPU is faster for it."""
        parts = frames.detach().resolve_conj().contiguous().numpy().view(np.float32)
        features, logits = (np.empty((len(parts), size), np.float32) for size in self._sizes)
        layers = self._rough if rough else self._layers
        stride, widest = self._shape[2], max(map(len, layers[:-2])) * COLUMNS
        most = (frames.shape[1] // stride + ROWS) * max(widest, 2 * stride) + self._shape[0]

        def work(share: slice) -> None:
            room = np.zeros(0 if layers is self._layers else most, np.int16)
            _run(parts[share], features[share], logits[share], layers, *self._shape, room)

        share_out(work, len(parts), _SAMPLES_WORTH_A_THREAD // frames.shape[1])
        return torch.from_numpy(features), torch.from_numpy(logits)


@njit(cache=True, nogil=True, fastmath=FAST)
def _normalise(parts: np.ndarray, out: np.ndarray) -> None:
    energy = np.float64(0)
    for n in range(len(parts)):
        energy += np.float64(parts[n]) * np.float64(parts[n])
    scale = np.float32(min(np.sqrt(len(parts) / 2 / (energy + 1e-90)), 1e38))
    for n in range(len(parts)):
        out[n] = parts[n] * scale


@njit(cache=True, nogil=True, fastmath={*FAST, "nnan"})
def _hardswish(x: np.ndarray) -> None:
    for n in range(len(x)):
        x[n] *= min(max(x[n] * np.float32(1 / 6) + np.float32(0.5), np.float32(0)), np.float32(1))


@njit(cache=True, nogil=True, fastmath=FAST)
def _without_phase(u: np.ndarray, out: np.ndarray, filters: int, lags: np.ndarray) -> None:
    pairs = len(lags)
    for t in range(len(u)):
        for k in range(np.uint64(filters)):
            i, q = u[t, k], u[t, k + np.uint64(filters)]
            out[t, k] = np.sqrt(i * i + q * q + np.float32(ENVELOPE_FLOOR))
    for k in range(pairs):
        lag, real, imag = lags[k], filters + k, filters + pairs + k
        for t in range(min(lag, len(u))):
            out[t, real] = out[t, imag] = 0
        for t in range(lag, len(u)):
            ui, uq, vi, vq = u[t, k], u[t, filters + k], u[t - lag, pairs + k], u[t - lag, imag]
            out[t, real], out[t, imag] = ui * vi + uq * vq, uq * vi - ui * vq


@njit(cache=True, nogil=True, fastmath=FAST)
def _scale(x: np.ndarray, stride: int, steps: int, norm: np.ndarray) -> None:
    for t in range(steps):
        for k in range(0, norm.shape[1] - LANES + 1, LANES):
            store(x, t * stride + k, load(x, t * stride + k) * load(norm, k) + load(norm, norm.shape[1] + k))
        for k in range(norm.shape[1] // LANES * LANES, norm.shape[1]):
            x[t * stride + k] = x[t * stride + k] * norm[0, k] + norm[1, k]


@njit(cache=True, nogil=True)
def _layer(x: np.ndarray, stride: int, steps: int, packed: np.ndarray, out: np.ndarray, room: np.ndarray) -> None:
    """In integers if there is `room`. numba drops that branch where the CPU lacks its instruction."""
    if INT16 and len(room):
        dense_int16(x, stride, steps, packed, out, len(packed) * COLUMNS, room)
    else:
        dense(x, stride, steps, packed, out, len(packed) * COLUMNS)


@njit(cache=True, nogil=True, fastmath=FAST)
def _mean(x: np.ndarray, out: np.ndarray) -> None:
    for t in range(len(x)):
        for k in range(len(out)):
            out[k] += x[t, k]
    out *= np.float32(1 / len(x))


@njit(cache=True, nogil=True)
def _run(
    frames: np.ndarray,
    features: np.ndarray,
    logits: np.ndarray,
    layers: tuple[np.ndarray, ...],
    span: int,
    filters: int,
    stride: int,
    lags: np.ndarray,
    coherent: bool,
    norm: np.ndarray,
    room: np.ndarray,
) -> None:
    widths = [len(layer) * COLUMNS for layer in layers]
    steps = max((frames.shape[1] - span) // (2 * stride) + 1, 1)
    rows, last = whole_tiles(steps), len(layers) - 3
    samples = aligned_zeros(max(frames.shape[1], rows * 2 * stride + span))
    x, y = aligned_zeros(rows * max(widths[: last + 1])), aligned_zeros(rows * max(widths[: last + 1]))
    count = whole_tiles(len(frames))
    pooled = aligned_zeros(count * widths[last])
    for n in range(len(frames)):
        _normalise(frames[n], samples)
        _layer(samples, 2 * stride, steps, layers[0], x, room)
        width = widths[0]
        if not coherent:
            u, width = x[: steps * width].reshape(steps, width), filters + 2 * len(lags)
            _without_phase(u, y[: steps * width].reshape(steps, width), filters, lags)
            x, y = y, x
        _scale(x, width, steps, norm)
        for layer in range(1, last + 1):
            _layer(x, width, steps, layers[layer], y, room)
            x, y, width = y, x, widths[layer]
            _hardswish(x[: steps * width])
        _mean(x[: steps * width].reshape(steps, width), pooled[n * width : (n + 1) * width])

    hidden, scores = aligned_zeros(count * widths[-2]), aligned_zeros(count * widths[-1])
    dense(pooled, widths[last], len(frames), layers[-2], hidden, widths[-2])
    _hardswish(hidden)
    dense(hidden, widths[-2], len(frames), layers[-1], scores, widths[-1])
    for n in range(len(frames)):
        for k in range(features.shape[1]):
            features[n, k] = pooled[n * widths[last] + k]
        for k in range(logits.shape[1]):
            logits[n, k] = scores[n * widths[-1] + k]
