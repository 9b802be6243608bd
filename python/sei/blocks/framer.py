"""The `framer` block."""

import json
from itertools import groupby
from typing import Any

import numpy as np
from gnuradio import gr

from ..dsp.framer import Framer, Run
from ..dsp.framing import Framing
from ..errors import whole
from ..files import PathLike
from ..models.identifier import Identifier
from . import clock
from . import messages as m
from .buffers import RECEIVE_BYTES, Tag, vector
from .stream import StreamBlock


class framer(StreamBlock):
    """Cuts a stream into vectors of `frame_length` samples, continuously or from bursts, never across a gap.

    Keywords are the fields of `Framing`. With a `model`, those not given are the model's, and one that
    contradicts it is refused. `hop` is the step from frame to frame: the frame length unless given.
    `buffer_bytes` sizes the buffers on each side of it.
    """

    def __init__(
        self,
        frame_length: int | None = None,
        *,
        model: PathLike | Identifier | None = None,
        hop: int | None = None,
        buffer_bytes: int = RECEIVE_BYTES,
        **settings: Any,
    ) -> None:
        self._required = Identifier.of(model).framing if model else None
        framing = (self._required or Framing()).replace(frame_length=frame_length, **settings)
        if self._required:
            self._required.check_framer(framing)
        self._framer, self._clock = Framer(framing, hop), clock.Clock(framing.sample_rate)
        frame, looks_ahead = (
            vector(np.complex64, framing.frame_length),
            bool(framing.trigger == "burst" or framing.bandwidth_hz),
        )
        super().__init__(
            "sei_framer",
            np.complex64,
            frame,
            clock.KEYS,
            widens=True,
            finishes=looks_ahead,
            buffer_bytes=whole("buffer_bytes", buffer_bytes, 1 << 16),
        )
        self.core.set_tag_propagation_policy(gr.TPP_DONT)
        self._announced = False
        self._lost: int | None = None  # in gaps that no frame has told of yet
        self._expected = -1  # where the next frame starts if nothing changes
        self._taken = 0

    @property
    def framing(self) -> Framing:
        return self._framer.framing

    def process(self, items: np.ndarray, first: int, tags: list[Tag]) -> None:
        done = 0
        for offset, group in groupby(tags, key=lambda tag: tag[0]):
            self._send(self._framer.push(items[done : offset - first]))
            done = offset - first
            self._follow(self._taken + done, {key: value for _, key, value in group})
        self._send(self._framer.push(items[done:]))
        self._taken += len(items)

    def _follow(self, position: int, tags: dict[str, Any]) -> None:
        if position and (lost := self._clock.lost_before(position, tags)) is not None:
            self.finish()
            self._lost = (self._lost or 0) + lost
        self._clock.follow(position, tags)
        if m.RX_TIME in tags:
            self._expected = -1
        if (rate := self._clock.sample_rate) != self.framing.sample_rate:
            if self._required:
                self._required.check_rate(rate, "the stream")
            self._framer = Framer(self.framing.replace(sample_rate=rate), self._framer.hop, position)
            self._announced = False

    def reset(self) -> None:
        if self._taken:
            self._framer.flush()
            self._lost = self._lost or 0

    def finish(self) -> None:
        self._send(self._framer.flush())

    def _send(self, runs: list[Run]) -> None:
        for run in runs:
            tags: list[Tag] = []
            if not self._announced:
                tags.append((0, m.FRAMING, json.dumps({**self.framing.model_dump(), "hop": self._framer.hop})))
                tags += [(0, m.RATE, rate)] if (rate := self.framing.sample_rate) else []
            if self._lost is not None:
                tags.append((0, m.GAP, self._lost))
            if run.opens_burst:
                tags.append((0, m.BURST_START, True))
            if run.start != self._expected or run.opens_burst or self._lost is not None:
                tags.append((0, m.POSITION, run.start))
                tags += [(0, m.TIME, time)] if (time := self._clock.time_of(run.start)) else []
            if run.closes_burst:
                tags.append((len(run.frames) - 1, m.BURST_END, True))
            self.emit(run.frames, tags)
            self._announced, self._lost, self._expected = True, None, run.start + len(run.frames) * self._framer.hop
