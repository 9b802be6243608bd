"""The base of sinks that take samples in large pieces, and one that only measures them."""

import threading
import time
from collections.abc import Iterable

import numpy as np

from ..dsp.level import Level, Meter
from .buffers import Tag, WideBlock, read_tags
from .failures import WORK_DONE, guarded

_FEW = 1 << 15


class SampleSink(WideBlock):
    """A subclass implements `take`, and is shown the tags with one of `keys`."""

    def __init__(self, name: str, keys: Iterable[str] = ()) -> None:
        super().__init__(name, np.complex64, None)
        self._keys = frozenset(keys)

    def take(self, samples: np.ndarray, first: int, tags: list[Tag]) -> int:
        """Returns how many it took, or WORK_DONE."""
        raise NotImplementedError

    def stopped(self) -> None:
        """The stream has ended, or the flowgraph was stopped."""

    @guarded(False)
    def stop(self) -> bool:
        super().stop()
        self.stopped()
        return True

    @guarded(WORK_DONE)
    def work(self, inputs: list[np.ndarray], outputs: list[np.ndarray]) -> int:
        samples, first = inputs[0], self.nitems_read(0)
        taken = self.take(samples, first, read_tags(self, first, len(samples), self._keys))
        if len(samples) < _FEW:
            time.sleep(0.0002)  # lets a trickle build up, as calls into Python are costly
        return taken


class LevelProbe(SampleSink):
    """Measures the level between readings, after ignoring the first `skip` samples."""

    def __init__(self, gain_db: float, skip: int = 0) -> None:
        super().__init__("sei_level_probe")
        self._meter, self._lock, self._skip = Meter(gain_db), threading.Lock(), skip

    def take(self, samples: np.ndarray, first: int, tags: list[Tag]) -> int:
        with self._lock:
            self._meter.add(samples[max(self._skip - first, 0) :])
        return len(samples)

    def read(self) -> Level | None:
        with self._lock:
            return self._meter.read()
