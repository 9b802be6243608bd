"""A dense layer for numba kernels. On matrices this small, a BLAS call would cost more than the product."""

from typing import Any

import numpy as np
from numba import njit

from .lanes import LANES, aligned_zeros, load, multiply_add, repeat, spread, store, to_float, zero
from .power import peak_of

ROWS, COLUMNS = 6, 2 * LANES  # of a tile: twelve sums leave room in sixteen registers
_PEAK = 1 << 13  # of int16 inputs. A row of weights sums to under 2^18, so no int32 can overflow


def pack(weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """(outputs, inputs) and (outputs,) -> (panels, 1 + inputs, COLUMNS), the bias first, padded with zeros."""
    rows = np.pad(np.column_stack([bias, weight]), ((0, -len(bias) % COLUMNS), (0, 0)))
    panels = rows.reshape(-1, COLUMNS, rows.shape[1]).transpose(0, 2, 1)
    packed = aligned_zeros(panels.size).reshape(panels.shape)
    packed[:] = panels
    return packed


def pack_int16(weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """The same for `dense_int16` and an even number of inputs: the bias, each output's scale, then pairs of weights."""
    sizes = np.abs(weight.astype(float))
    scales = np.maximum(sizes.sum(1) / ((1 << 31) / _PEAK - weight.shape[1]), sizes.max(1) / 32767) + 1e-30
    pairs = np.ascontiguousarray(np.rint(weight / scales[:, None]), np.int16).view(np.float32)
    return pack(np.column_stack([scales.astype(np.float32), pairs]), bias.astype(np.float32))


@njit(inline="always")
def whole_tiles(rows: int) -> int:
    return (rows + ROWS - 1) // ROWS * ROWS


@njit(inline="always")
def _tile(
    x: np.ndarray, first: int, stride: int, packed: np.ndarray, start: int, depth: int, left: Any, right: Any
) -> Any:
    """The sums for ROWS rows of x and one panel of weights, added to `left` and `right`."""
    l0 = l1 = l2 = l3 = l4 = l5 = left
    r0 = r1 = r2 = r3 = r4 = r5 = right
    for k in range(depth):
        weights, at = start + k * COLUMNS, first + k
        a, b = load(packed, weights), load(packed, weights + LANES)
        x0, x1, x2 = spread(x, at), spread(x, at + stride), spread(x, at + 2 * stride)
        l0, l1, l2 = multiply_add(x, l0, x0, a), multiply_add(x, l1, x1, a), multiply_add(x, l2, x2, a)
        r0, r1, r2 = multiply_add(x, r0, x0, b), multiply_add(x, r1, x1, b), multiply_add(x, r2, x2, b)
        at += 3 * stride
        x3, x4, x5 = spread(x, at), spread(x, at + stride), spread(x, at + 2 * stride)
        l3, l4, l5 = multiply_add(x, l3, x3, a), multiply_add(x, l4, x4, a), multiply_add(x, l5, x5, a)
        r3, r4, r5 = multiply_add(x, r3, x3, b), multiply_add(x, r4, x4, b), multiply_add(x, r5, x5, b)
    return (l0, l1, l2, l3, l4, l5), (r0, r1, r2, r3, r4, r5)


@njit(cache=True, nogil=True)
def dense(x: np.ndarray, x_stride: int, rows: int, packed: np.ndarray, out: np.ndarray, out_stride: int) -> None:
    """out[r] = weight @ x[r] + bias. Both are flat, with room for `whole_tiles(rows)`; rows of x may overlap."""
    panels, depth, _ = packed.shape
    for panel in range(panels):
        top = panel * depth * COLUMNS
        for row in range(0, rows, ROWS):
            biases = load(packed, top), load(packed, top + LANES)
            lefts, rights = _tile(x, row * x_stride, x_stride, packed, top + COLUMNS, depth - 1, biases[0], biases[1])
            for n in range(ROWS):
                at = (row + n) * out_stride + panel * COLUMNS
                store(out, at, lefts[n])
                store(out, at + LANES, rights[n])


@njit(cache=True, nogil=True, fastmath={"nsz", "contract"}, error_model="numpy")
def dense_int16(
    x: np.ndarray, x_stride: int, rows: int, packed: np.ndarray, out: np.ndarray, out_stride: int, room: np.ndarray
) -> None:
    """`dense` to about -75 dB of the largest input, where `lanes.INT16`. `room` is int16, and as long as x."""
    panels, depth, _ = packed.shape
    used = x[: (rows - 1) * x_stride + 2 * (depth - 2)]
    unit = np.float32(max(peak_of(used), 1e-30) / _PEAK)
    inverse = np.float32(1) / unit
    for n in range(len(used)):
        room[n] = np.int32(np.rint(used[n] * inverse))
    for panel in range(panels):
        top = panel * depth * COLUMNS
        scales = load(packed, top + COLUMNS) * repeat(unit), load(packed, top + COLUMNS + LANES) * repeat(unit)
        for row in range(0, rows, ROWS):
            lefts, rights = _tile(
                room, row * x_stride // 2, x_stride // 2, packed, top + 2 * COLUMNS, depth - 2, zero(), zero()
            )
            for n in range(ROWS):
                at = (row + n) * out_stride + panel * COLUMNS
                store(out, at, to_float(lefts[n]) * scales[0] + load(packed, top))
                store(out, at + LANES, to_float(rights[n]) * scales[1] + load(packed, top + LANES))
