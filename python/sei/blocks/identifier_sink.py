"""The `identifier_sink` block."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pmt
import torch
from gnuradio import gr

from ..errors import SeiError, choose, whole, within
from ..files import PathLike
from ..models.identifier import Identifier
from ..models.verdicts import Verdicts
from . import failures, frame_tags
from .bispectrum import check_images
from .buffers import BUFFER_BYTES, RECEIVE_BYTES, Tag, vector
from .decider import Decider
from .frame_log import FrameLog
from .frame_queue import FrameQueue, Segment
from .messages import DECISION_PORT, write_decision
from .stream import StreamBlock
from .workers import Workers

_QUEUE_BYTES, _LARGEST_QUEUE_BYTES = 1 << 24, 1 << 32


class identifier_sink(StreamBlock):
    """Names the emitter of each frame, and publishes joined decisions on the `decisions` port.

    `when_full` is `wait`, which loses no frame, or `drop`, which never stalls the stream and counts its losses.
    `false_reject_rate` is the share of known emitters' frames that may be called unknown; the model's unless given.
    `input` is `frames`, or `images` for a bispectrum model behind a bispectrum block.
    `frame_length` and `sample_rate`, where given, are checked against the model's.
    `log` is a file that gains a line of JSON for each frame.
    `on_decision` is called with each decision as a dict, in order, on a thread of the sink's.
    """

    def __init__(
        self,
        model: PathLike | Identifier,
        when_full: str = "wait",
        *,
        frames_per_decision: int | None = None,
        false_reject_rate: float | None = None,
        input: str = "frames",
        frame_length: int | None = None,
        sample_rate: float | None = None,
        queue_frames: int | None = None,
        log: PathLike | None = None,
        device: str | None = None,
        on_decision: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        identifier = Identifier.of(model, device)
        framing = identifier.framing
        if frame_length is not None and frame_length != framing.frame_length:
            raise SeiError(f"frame_length is {frame_length}, but the model's is {framing.frame_length}")
        framing.check_rate(framing.replace(sample_rate=sample_rate).sample_rate, "the stream")
        images = choose("input", input, {"frames": False, "images": True})
        item = (
            vector(np.float32, identifier.bispectrum.nfft**2) if images else vector(np.complex64, framing.frame_length)
        )
        wait = choose("when_full", when_full, {"wait": True, "drop": False})
        # Large batches spend the least time in Python, but behind a radio or a slow network they would add delay.
        size = _QUEUE_BYTES * (4 if wait and identifier.network.fast else 1)
        capacity = max(size // item.itemsize, 16) if queue_frames is None else queue_frames
        joined = None if frames_per_decision is None else whole("frames_per_decision", frames_per_decision, 1)
        within("queue_frames", capacity, 1, _LARGEST_QUEUE_BYTES // item.itemsize)
        self._queue = FrameQueue(whole("queue_frames", capacity, 1), item, wait)
        self._log = FrameLog(log) if log else None
        if not (on_decision is None or callable(on_decision)):
            raise SeiError(f"on_decision must be a function (got {on_decision!r})")

        super().__init__(
            "sei_identifier_sink", item, None, frame_tags.KEYS, buffer_bytes=RECEIVE_BYTES if wait else BUFFER_BYTES
        )
        self.identifier, self._images, self._item = identifier, images, item
        self._false_reject_rate = false_reject_rate
        self._tags, self._on_decision = frame_tags.FrameTags(identifier), on_decision
        self.set_model(identifier)
        self._wait, self._batch = wait, max(size // 4 // item.itemsize, 1)
        self._decider = Decider(joined, framing.frame_length, self._publish)
        self._counts: Counter[str] = Counter(frames=0, invalid=0, unknown=0, decisions=0)
        self._named: Counter[str] = Counter()
        self._threads = torch.get_num_threads() if identifier.device.type == "cpu" else 1
        self._workers: Workers | None = None

        self.core.set_tag_propagation_policy(gr.TPP_DONT)
        self._port = pmt.intern(DECISION_PORT)
        self.core.message_port_register_out(self._port)
        self.message_port_register_hier_out(DECISION_PORT)
        self.msg_connect(self.core, DECISION_PORT, self, DECISION_PORT)

    def stats(self) -> dict[str, Any]:
        """Counts so far. Each frame received is among `frames` (classified), `dropped` or `queued`."""
        named = {label: self._named[label] for label in self.identifier.labels}
        queue = {"dropped": self._queue.dropped, "queued": self._queue.frames}
        return {**self._counts, **queue, "gaps": self._tags.gaps, "best": named}

    def set_model(self, model: PathLike | Identifier) -> None:
        """Go on with another model, losing no frame. One that needs other frames is refused."""
        identifier = Identifier.of(model).rejecting(self._false_reject_rate).to(self.identifier.device)
        if self._images:
            check_images(self.identifier.bispectrum, identifier)
        self._tags.change_model(identifier)
        judge = identifier.judge_images if self._images else partial(identifier.judge, rough=True)
        judge(np.ones(1, self._item))  # kernels compile now, not while a radio waits
        self.identifier, self._judge = identifier, judge

    def started(self) -> None:
        self._queue.reopen()
        ends = self._decider.close, partial(failures.report, self.core)
        self._workers = Workers(
            self._threads, self._queue, self._batch, lambda frames: self._judge(frames), self._record, *ends
        )

    def process(self, items: np.ndarray, first: int, tags: list[Tag]) -> None:
        self._queue.put(self._tags.segments(len(items), first, tags), items)

    def finish(self) -> None:
        self._end(discard=False)

    def stopped(self) -> None:
        self._end(discard=not self._wait)

    def _end(self, discard: bool) -> None:
        self._queue.close(discard)
        if self._workers:
            self._workers.join()

    def _record(self, segments: list[Segment], verdicts: Verdicts) -> None:
        if self._log:
            self._log.add(segments, verdicts)
        invalid, *named = np.bincount(verdicts.best + 1).tolist()
        self._named.update({label: count for label, count in zip(verdicts.labels, named, strict=False) if count})
        self._counts.update(frames=len(verdicts), invalid=invalid, unknown=int(np.count_nonzero(verdicts.unknown)))
        self._decider.add(segments, verdicts)

    def _publish(self, decisions: list[dict[str, Any]]) -> None:
        heard, send = not pmt.is_null(self.core.message_subscribers(self._port)), self.core.message_port_pub
        for decision in decisions:
            self._counts["decisions"] += 1
            if heard:
                send(self._port, write_decision(decision))
            if self._on_decision:
                self._on_decision(decision)
