"""Sizing GNU Radio's buffers, and queueing what does not yet fit in them."""

import math
import mmap
from collections import deque
from collections.abc import Iterable
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import DTypeLike

from .messages import to_pmt

Tag = tuple[int, str, Any]  # place, key, value
BUFFER_BYTES = 1 << 21  # the default of 64 KiB would spend the time on calls into Python
RECEIVE_BYTES = 1 << 23  # only a backlog fills these, so they add no delay
_FEW_BYTES = 1 << 15
_symbol = cache(pmt.intern)

# glibc hands freed arrays back to the kernel, to be faulted in again on every call, until it has seen a larger
# one freed. This one is never touched, so it costs no memory.
np.empty(30 << 20, np.uint8)


def vector(kind: DTypeLike, length: int) -> np.dtype:
    return np.dtype((kind, (length,)))


def buffer_items(item: DTypeLike, size: int = BUFFER_BYTES) -> int:
    """A buffer's length. It fills whole pages, or GNU Radio would warn as it rounds up."""
    itemsize = np.dtype(item).itemsize
    step = mmap.ALLOCATIONGRANULARITY // math.gcd(itemsize, mmap.ALLOCATIONGRANULARITY)
    return math.ceil(max(size / itemsize, 4) / step) * step


def read_tags(block: gr.basic_block, first: int, count: int, keys: Iterable[str]) -> list[Tag]:
    """The input's tags with one of `keys`, in order, as (offset, key, PMT value)."""
    names = {id(_symbol(key)): key for key in keys}  # a symbol is one object for as long as it is kept
    tags = block.get_tags_in_range(0, first, first + count)
    return sorted(
        [(tag.offset, name, tag.value) for tag in tags if (name := names.get(id(tag.key)))], key=itemgetter(0)
    )


def keep_large(block: gr.basic_block) -> None:
    """Call on stopping. GNU Radio takes a buffer's size for its limit, and would shrink it at the next start."""
    block.set_max_output_buffer(0, -1)


class WideBlock(gr.sync_block):
    """Asking for many items at a time makes the buffer upstream large. Starting takes the request back."""

    def __init__(self, name: str, takes: DTypeLike, gives: DTypeLike | None, items: int | None = None) -> None:
        """`items` is that buffer's length."""
        super().__init__(name, [takes], None if gives is None else [gives])
        self._many = (items or buffer_items(takes)) // 2
        self.set_output_multiple(self._many)

    def start(self) -> bool:
        self.set_output_multiple(1)
        return True

    def stop(self) -> bool:
        self.set_output_multiple(self._many)
        return True


def _copy(items: np.ndarray, out: np.ndarray) -> None:
    """NumPy lets go of the GIL for all but the smallest copies. Getting it back costs more than a burst's."""
    if out.nbytes > _FEW_BYTES:
        out[:] = items
    else:
        out.view(np.uint8).data.cast("B")[:] = items.astype(out.dtype, copy=False).tobytes()


class Outbox:
    """Items and their tags, queued until the output buffer can take them."""

    def __init__(self) -> None:
        self._queue: deque[tuple[np.ndarray, list[Tag]]] = deque()

    def __bool__(self) -> bool:
        return bool(self._queue)

    def add(self, items: np.ndarray, tags: Iterable[Tag] = ()) -> None:
        """A tag here is (index into `items`, key, Python value)."""
        if len(items):
            self._queue.append((items, list(tags)))

    def copy_views_of(self, buffer: np.ndarray) -> None:
        """Call before that buffer is given back."""
        self._queue = deque((x.copy() if np.may_share_memory(x, buffer) else x, tags) for x, tags in self._queue)

    def write(self, block: gr.basic_block, out: np.ndarray) -> int:
        """Move what fits into `block`'s output, and return how many items that was."""
        written, offset, add_tag = 0, block.nitems_written(0), block.add_item_tag
        while self._queue and written < len(out):
            items, tags = self._queue.popleft()
            count = min(len(items), len(out) - written)
            _copy(items[:count], out[written : written + count])
            for index, key, value in tags:
                if index < count:
                    add_tag(0, offset + written + index, _symbol(key), to_pmt(value))
            if count < len(items):
                self._queue.appendleft(
                    (items[count:], [(i - count, key, value) for i, key, value in tags if i >= count])
                )
            written += count
        return written
