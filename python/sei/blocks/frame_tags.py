"""Reading the framer's tags back: where each frame came from, and whether it suits the model."""

import json
from typing import Any

import pmt

from ..dsp.bispectrum import Bispectrum
from ..dsp.framing import Framing
from ..models.identifier import Identifier
from . import messages as m
from .bispectrum import check_images
from .buffers import Tag
from .frame_queue import Segment

KEYS = (m.FRAMING, m.POSITION, m.TIME, m.BURST_START, m.BURST_END, m.GAP, m.BISPECTRUM, m.RX_RATE)


class FrameTags:
    """Vectors with no tags are taken as back-to-back frames from sample 0."""

    def __init__(self, identifier: Identifier) -> None:
        self.gaps = 0
        self._identifier, self._framing = identifier, identifier.framing  # the stream's, as far as it is known
        self._hop = identifier.frame_length
        self._start, self._group, self._burst = 0, 0, False  # of the next frame
        self._time: float | None = None

    def change_model(self, identifier: Identifier) -> None:
        identifier.framing.check_framer(self._framing)
        self._identifier = identifier

    def segments(self, count: int, first: int, tags: list[Tag]) -> list[Segment]:
        """A burst's end tag cuts after its frame, and every other tag ahead of its own."""
        segments, done, end = [], first, first
        for offset, key, value in [*tags, (first + count, "", None)]:
            if done < end <= offset:
                segments.append(self._take(end - done, closes=True))
                done, self._group, self._burst = end, self._group + 1, False
            if key == m.BURST_END:
                end = offset + 1
                continue
            if done < offset:
                segments.append(self._take(offset - done, closes=False))
                done = offset
            self._follow(key, value)
        return segments

    def _take(self, frames: int, closes: bool) -> Segment:
        rate = self._framing.sample_rate
        segment = Segment(frames, self._start, self._hop, self._time, rate, self._group, self._burst, closes)
        self._start, self._time = self._start + frames * self._hop, segment.time_of(frames)
        return segment

    def _follow(self, key: str, value: Any) -> None:
        match key:
            case m.POSITION:
                self._start = pmt.to_long(value)
            case m.BURST_START:
                self._group, self._burst = self._group + 1, True
            case m.TIME:
                self._time = float(sum(pmt.to_python(value)))
            case m.GAP:
                self._group, self.gaps = self._group + 1, self.gaps + 1
            case m.FRAMING:
                settings = json.loads(pmt.to_python(value))
                hop, framing = settings.pop("hop"), Framing(**settings)
                self._identifier.framing.check_framer(framing)
                self._framing, self._hop = framing, hop
            case m.BISPECTRUM:
                check_images(Bispectrum(**json.loads(pmt.to_python(value))), self._identifier)
            case m.RX_RATE:
                self._identifier.framing.check_rate(pmt.to_python(value), "the stream")
