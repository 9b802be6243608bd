"""Transmitting a waveform or a recording."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pmt
from gnuradio import gr

from ..attacks.perturbation import Perturbation
from ..blocks.clock import later
from ..blocks.failures import guarded
from ..blocks.messages import ASYNC_PORT
from ..blocks.source import Piece, Source, burst
from ..data.finding import find_recordings
from ..data.recording import Recording
from ..dsp.dac import DEFAULT_SCALE
from ..dsp.framing import same_rate
from ..dsp.profile import Profile
from ..dsp.waveform import Waveform
from ..errors import SeiError
from ..files import PathLike
from .chains import TransmitChain
from .devices import End
from .running import SILENT_SECONDS, Running

LEAD_SECONDS = 0.7  # from the start to the first timed burst, for the chain to fill
_QUEUE_SECONDS, _IDLE_SECONDS = 0.3, 0.02
Signal = Callable[[], Iterator[np.ndarray]]  # each call starts an endless signal of unit power


class _Events(gr.basic_block):
    """Counts a sink's asynchronous reports by their code."""

    def __init__(self) -> None:
        super().__init__("sei_events", None, None)
        self.counts: Counter[str] = Counter()
        self.message_port_register_in(pmt.intern(ASYNC_PORT))
        self.set_msg_handler(pmt.intern(ASYNC_PORT), self.count)

    @guarded(None)
    def count(self, message: Any) -> None:
        codes = pmt.dict_ref(pmt.cdr(message), pmt.intern("event_code"), pmt.PMT_NIL)
        self.counts.update(pmt.symbol_to_string(pmt.nth(n, codes)) for n in range(pmt.length(codes)))


class Transmission:
    """Bursts > the transmit chain > the radio. Nothing is sent until `running()` is entered."""

    def __init__(
        self,
        end: End,
        pieces: Iterator[Piece],
        *,
        profile: Profile | None = None,
        samples_per_symbol: float = 20,
        perturbation: Perturbation | None = None,
        scale: float = DEFAULT_SCALE,
    ) -> None:
        self._end, serial = end, end.settings["serial"]
        if profile and profile.origin == "measured" and profile.serial.upper() in ("", serial.upper()):
            whose = (
                "this radio's own" if profile.serial else "measured, and names no `serial` to show that it is another's"
            )
            raise SeiError(f"profile {profile.name} is {whose}; injecting a radio's own fingerprint would double it")
        if perturbation:
            perturbation.check_rate(end.settings["sample_rate"])
        self._source, self._events = Source("sei_transmission", pieces), _Events()
        self._chain, self._top = (
            TransmitChain(profile, samples_per_symbol, perturbation, scale),
            gr.top_block("transmit"),
        )
        self._top.connect(self._source, self._chain, end.block)
        self._top.msg_connect(end.block, ASYNC_PORT, self._events, ASYNC_PORT)

    def running(self, longest_gap_seconds: float = 0) -> Running:
        return Running(self._top, lambda: self._end.block.nitems_read(0), SILENT_SECONDS + longest_gap_seconds)

    def stats(self) -> dict[str, Any]:
        events, dac = self._events.counts, self._chain.dac.stats()
        return {
            "samples": self._end.block.nitems_read(0),
            "underflows": events["underflow"] + events["underflow_in_packet"],
            "late_bursts": events["time_error"],
            "sequence_errors": events["seq_error"] + events["seq_error_in_burst"],
            "clipped": dac["clipped"],
            "peak": dac["peak"],
        }


def schedule(end: End, signal: Signal, seconds: float, length: int = 0, gap: int = 0) -> Iterator[Piece]:
    """One burst of so many `seconds`, or as many of `length` samples as fit, `gap` samples apart.

    Those are all timed, so that the radio is truly off between them.
    """
    rate = end.settings["sample_rate"]
    total = max(round(seconds * rate), 1) if seconds < math.inf else 1 << 62
    if length > total:
        raise SeiError(f"a burst of {length} samples lasts longer than the {seconds:g} s that were asked for")
    count = (total + gap) // (length + gap) if length else 1

    def pieces() -> Iterator[Piece]:
        now = end.block.get_time_now(0).get_real_secs()
        start, host_start = (0, now + LEAD_SECONDS), time.monotonic() + LEAD_SECONDS
        for index in range(count):
            offset = index * (length + gap) / rate
            yield from _idle_until(host_start + offset - LEAD_SECONDS)  # or UHD would queue hundreds of them
            yield from burst(signal(), length or total, later(start, offset) if length else None)
        # UHD takes samples before they are on the air. Ending now would cut them off, and their reports.
        while end.block.nitems_read(0) < count * (length or total):
            yield from _idle_until(time.monotonic() + _IDLE_SECONDS)
        last = host_start + (count * (length + gap) - gap) / rate if length else 0
        yield from _idle_until(max(last, time.monotonic()) + _QUEUE_SECONDS)

    return pieces()


def _idle_until(moment: float) -> Iterator[Piece]:
    while (left := moment - time.monotonic()) > 0:
        time.sleep(min(left, _IDLE_SECONDS))
        yield np.empty(0, np.complex64), []


@dataclass(frozen=True)
class Content:
    """What to send, with the rate and the samples a symbol that its sources imply."""

    signal: Signal
    sample_rate: float | None
    sps: float

    @classmethod
    def of(
        cls,
        waveform: str | None,
        recording: PathLike | None,
        perturbation: Perturbation | None,
        rate: float | None,
        seed: int | None,
    ) -> "Content":
        """With a recording, `waveform` only describes it. A per-frame perturbation brings its own burst."""
        made_for = perturbation.spec if perturbation else None
        found = find_recordings(recording) if recording else []
        if len(found) > 1:
            raise SeiError(f"{recording} holds {len(found)} recordings; name one")
        known = (made_for and made_for.waveform) or (found[0].info.get("sei:waveform") if found else None)
        spec = Waveform.parse(waveform or known or "qpsk")
        if made_for and made_for.waveform not in (None, str(spec)):
            raise SeiError(f"the perturbation was made for the waveform {made_for.waveform}, not {spec}")
        if rate is None:
            rate = (found[0].sample_rate if found else None) or (made_for.sample_rate if made_for else None)
        if found:
            return cls(_recorded_signal(found[0], rate), rate, spec.sps)
        if perturbation and perturbation.burst is not None:
            samples = perturbation.burst.numpy()
            return cls(lambda: itertools.repeat(samples), rate, spec.sps)
        return cls(waveform_signal(spec, seed), rate, spec.sps)


def waveform_signal(waveform: Waveform, seed: int | None = None) -> Signal:
    rng = np.random.default_rng(seed)
    waveform.draw(1, 1, rng)  # compiles now, not while a radio waits
    return lambda: waveform.stream(rng)


def _recorded_signal(recording: Recording, sample_rate: float | None) -> Signal:
    """The recording on a loop, scaled by the mean power of its samples that are not zero."""
    if recording.sample_rate and sample_rate and not same_rate(recording.sample_rate, sample_rate):
        raise SeiError(f"{recording.name} has a sample rate of {recording.sample_rate:.10g} Hz, not {sample_rate:.10g}")
    energy, count = 0.0, 0
    for piece in recording.pieces(0, recording.samples):
        energy, count = (
            energy + np.square(piece.view(np.float32), dtype=float).sum(),
            count + int(np.count_nonzero(piece)),
        )
    if not 0 < energy < math.inf:
        raise SeiError(f"{recording.name} is silent, or holds NaN or infinity")
    scale = math.sqrt(count / energy)
    return lambda: (piece * scale for _ in itertools.count() for piece in recording.pieces(0, recording.samples))
