"""Cutting a stream into frames, with the same result however it arrives."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import whole
from .fir import FilterStream
from .framing import Framing
from .oscillator import Oscillator
from .trigger import Trigger

_JOINED_FRAMES = 4


@dataclass(slots=True)
class Run:
    """Frames that follow each other at the hop."""

    frames: np.ndarray  # (count, frame_length); it may be a view of what was pushed
    start: int  # the stream's index of the first frame's first sample
    opens_burst: bool = False
    closes_burst: bool = False


class Framer:
    """Feed it with `push`. `flush` marks a gap or the end, and no frame spans one."""

    def __init__(self, framing: Framing, hop: int | None = None, position: int = 0) -> None:
        self.framing = framing
        self.hop = framing.frame_length if hop is None else whole("hop", hop, 1)
        self._shift = Oscillator(framing.shift_cycles_per_sample)
        self._filter = FilterStream(framing.band_taps()) if framing.bandwidth_hz else None
        self._trigger = Trigger(framing) if framing.trigger == "burst" else None
        self._precut = True  # no stretch so far was long enough to show a floor around a burst
        self._restart(position)

    def _restart(self, position: int) -> None:
        self._kept = np.empty(0, np.complex64)
        self._first = self._origin = position  # of `_kept`, and of the samples since the last gap
        self._next = position  # where the next frame starts
        self._burst = -1  # the start of the burst that `_next` is in
        if self._trigger:
            self._trigger.restart(position)

    def push(self, samples: np.ndarray) -> list[Run]:
        samples = np.ascontiguousarray(self._shift.mix(samples))
        samples, first = self._filter.push(samples) if self._filter else samples, self._first + len(self._kept)
        # Only the opening is joined to what was kept. The rest is cut where it lies, unless that is still needed.
        joined = _JOINED_FRAMES * self.framing.frame_length + self.framing.pre_roll + self.framing.hold
        if len(samples) < 4 * joined:
            return self._cut(np.concatenate([self._kept, samples]), final=False)
        runs = self._cut(np.concatenate([self._kept, samples[:joined]]), final=False)
        if self._first < first:
            return runs + self._cut(np.concatenate([self._kept, samples[joined:]]), final=False)
        runs += self._cut(samples[self._first - first :], final=False)
        self._kept = self._kept.copy()
        return runs

    def flush(self) -> list[Run]:
        runs = self._cut(np.concatenate([self._kept, self._filter.flush()]) if self._filter else self._kept, final=True)
        self._restart(self._first + len(self._kept))
        return runs

    def _cut(self, samples: np.ndarray, final: bool) -> list[Run]:
        """`samples` are those that were kept, and what follows them."""
        self._kept, end = samples, self._first + len(samples)
        if self._trigger:
            runs = self._cut_bursts(self._trigger, end, final)
            self._precut &= end - self._origin < 2 * self.framing.frame_length
            if final and self._precut and not runs and self._burst < 0:  # a burst that was already cut out
                self._next = self._origin
                runs = [
                    replace(run, opens_burst=True, closes_burst=True) for run in self._take(min(self._fitting(end), 1))
                ]
            needed = self._origin if self._precut else self._trigger.judged - self._trigger.cell - self.framing.pre_roll
            if burst := self._trigger.open_burst:
                needed = min(needed, self._next if burst[0] == self._burst else burst[0] - self.framing.pre_roll)
        else:
            runs, needed = self._take(self._fitting(end)), self._next
        spent = min(max(needed - self._first, 0), len(self._kept))
        self._kept, self._first = self._kept[spent:], self._first + spent
        return runs

    def _cut_bursts(self, trigger: Trigger, end: int, final: bool) -> list[Run]:
        """A burst gives one frame, and as many more as fit in it. Its last frame waits until it has ended."""
        # Judging stays a frame behind, so that a short burst's whole frame is there when it ends.
        in_sight = len(self._kept) if final else max(len(self._kept) - self.framing.frame_length, 0)
        bursts = trigger.scan(self._kept[: max(in_sight, trigger.judged - self._first)], self._first, final)
        closed = len(bursts)
        if not final and (burst := trigger.open_burst):
            bursts.append(burst)
        runs = []
        for index, (start, stop) in enumerate(bursts):
            opens, closes = start != self._burst, index < closed
            if opens:
                self._next = max(start - self.framing.pre_roll, self._origin)
                if stop - start < trigger.cell // 2:  # a click
                    continue
            count = self._fitting(min(stop + trigger.cell // 2, end))
            count = min(max(count, 1), self._fitting(end)) if closes else count - 1
            for run in self._take(count):
                run.opens_burst, run.closes_burst, self._burst = opens, closes, start
                runs.append(run)
        return runs

    def _fitting(self, stop: int) -> int:
        return (stop - self._next - self.framing.frame_length) // self.hop + 1

    def _take(self, count: int) -> list[Run]:
        if count <= 0:
            return []
        start, self._next = self._next, self._next + count * self.hop
        size = self._kept.itemsize
        shape, strides = (count, self.framing.frame_length), (self.hop * size, size)
        return [Run(np.ndarray(shape, np.complex64, self._kept, (start - self._first) * size, strides), start)]
