"""Following a received stream's tags: its rate, its time, and where samples were lost."""

from typing import Any

import pmt

from ..dsp.framing import same_rate
from .messages import GAP, RX_FREQ, RX_RATE, RX_TIME

KEYS = (RX_TIME, RX_RATE, RX_FREQ, GAP)


def later(time: tuple[int, float], seconds: float) -> tuple[int, float]:
    """Whole and fractional seconds are kept apart: one double would round UTC to a quarter microsecond."""
    whole, fraction = divmod(time[1] + seconds, 1)
    return max(time[0] + int(whole), 0), fraction


class Clock:
    """gr-uhd repeats its tags for many reasons, so only a change of value, or a jump in time, is a gap."""

    def __init__(self, sample_rate: float | None) -> None:
        self.sample_rate = sample_rate
        self.frequency: float | None = None
        self._anchor: tuple[int, tuple[int, float]] | None = None

    def time_of(self, offset: int) -> tuple[int, float] | None:
        if self._anchor is None or not self.sample_rate:
            return None
        return later(self._anchor[1], (offset - self._anchor[0]) / self.sample_rate)

    def lost_before(self, offset: int, tags: dict[str, Any]) -> int | None:
        """None if the tagged sample follows on. Else how many samples were lost, or 0 if that is not known."""
        values = {key: pmt.to_python(value) for key, value in tags.items()}
        if RX_TIME in values and self._anchor:
            if (expected := self.time_of(offset)) is None or not self.sample_rate:
                return 0
            seconds = (values[RX_TIME][0] - expected[0]) + (values[RX_TIME][1] - expected[1])
            if lost := round(seconds * self.sample_rate):
                return max(int(lost), 0)
        if GAP in values:
            return values[GAP] if type(values[GAP]) is int else 0
        retuned = self.frequency is not None and values.get(RX_FREQ, self.frequency) != self.frequency
        return 0 if retuned or self._changes_rate(values.get(RX_RATE)) else None

    def follow(self, offset: int, tags: dict[str, Any]) -> None:
        values = {key: pmt.to_python(value) for key, value in tags.items()}
        time = values.get(RX_TIME) or self.time_of(offset)
        self._anchor = (offset, (int(time[0]), float(time[1]))) if time else None
        self.frequency = values.get(RX_FREQ, self.frequency)
        if self._changes_rate(values.get(RX_RATE)):
            self.sample_rate = float(values[RX_RATE])

    def _changes_rate(self, rate: float | None) -> bool:
        return rate is not None and not (self.sample_rate and same_rate(rate, self.sample_rate))
