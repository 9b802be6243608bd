"""An attack over the air: the transmitter steps through perturbations and PSRs, and the receiver scores them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from ..attacks.budget import check_psrs
from ..attacks.perturbation import Perturbation, band_taps
from ..blocks.source import Piece
from ..data.cutting import locate_frames, read_frames
from ..data.finding import find_recordings
from ..data.recording import Recording
from ..dsp.dac import DEFAULT_SCALE
from ..dsp.fir import long_filter
from ..dsp.power import complex_noise, db_to_power
from ..dsp.profile import Profile
from ..dsp.waveform import Waveform
from ..errors import SeiError, whole
from ..evaluation.accuracy import rate
from ..files import PathLike
from ..models.identifier import Identifier
from .devices import End
from .receiving import Capture, quiet_floor
from .transmitting import Transmission, schedule

CLEAN, NOISE = "clean", "noise"
_SILENCE_SECONDS = 0.15
_TRANSITION = 0.1  # of a step's frames, added at each end and not scored


@dataclass(frozen=True)
class Step:
    name: str  # CLEAN, NOISE or a perturbation's
    psr_db: float | None = None


class Experiment:
    """Each step is one timed burst, with silence around it. The DAC scale and the gains hold throughout."""

    def __init__(
        self,
        identifier: Identifier,
        emitter: str,
        waveform: Waveform,
        perturbations: Mapping[str, Perturbation],
        psrs_db: Sequence[float],
        frames: int = 500,
        seed: int = 0,
    ) -> None:
        self._identifier, self._waveform, self._perturbations = identifier, waveform, perturbations
        self._emitter, self._rng = emitter, np.random.default_rng(seed)
        identifier.indices([emitter, *(p.spec.target for p in perturbations.values() if p.spec.target)])
        for name, perturbation in perturbations.items():
            perturbation.check_rate(identifier.sample_rate)
            if name in (CLEAN, NOISE) or perturbation.spec.waveform not in (None, str(waveform)):
                raise SeiError(f"perturbation {name} is named like a control, or is not for the waveform {waveform}")
        self._margin = round(_TRANSITION * whole("frames", frames, 10) * identifier.frame_length)
        self._length = frames * identifier.frame_length + 2 * self._margin
        if self._length > 1 << 25:
            raise SeiError(f"a step of {frames} frames is too long; the most is {(1 << 24) // identifier.frame_length}")
        # A clean step stands between any two PSRs, and these come in no order, so that drift shows as drift.
        self.steps = [Step(CLEAN)]
        for psr_db in self._rng.permutation(check_psrs(psrs_db)).tolist():
            self.steps += [*(Step(name, psr_db) for name in [*perturbations, NOISE]), Step(CLEAN)]

    def run(
        self,
        transmitter: End,
        receiver: End,
        recording: PathLike,
        warn: Callable[[str], None],
        profile: Profile | None = None,
        scale: float = DEFAULT_SCALE,
    ) -> dict[str, Any]:
        sample_rate = receiver.settings["sample_rate"]
        # Silence also leaves time to compute the next step.
        gap = max(round(_SILENCE_SECONDS * sample_rate), round(self._length * sample_rate / 5e6))
        transmission = Transmission(
            transmitter,
            self._pieces(transmitter, gap),
            profile=profile,
            samples_per_symbol=self._waveform.sps,
            scale=scale,
        )
        for step in self.steps[: len(self._perturbations) + 2]:
            self._samples(step)  # compiles now, not while a radio waits
        info = {"sei:waveform": str(self._waveform), "sei:transmitter": transmitter.settings}
        floor = quiet_floor(receiver)
        # The first burst comes long after the recorder's first look, which would find no signal.
        capture = Capture(
            receiver,
            recording,
            None,
            None,
            lambda text: None if "no signal" in text else warn(text),
            bursts=True,
            noise_floor_dbfs=floor,
            info=info,
        )
        with capture.running() as listening, transmission.running(gap / sample_rate) as sending:
            sending.wait(beside=listening)
            listening.wait(0.3)  # for what the receiver still holds
        if capture.recorder.stats()["samples"] == 0:
            raise SeiError("the receiver heard nothing 10 dB above its noise; check the cables and the gains")
        (heard,) = find_recordings(recording)
        sent, taken = transmission.stats(), capture.recorder.stats()
        faults = f"{sent['late_bursts']} late bursts, {sent['underflows']} underflows, {taken['gaps']} overflows"
        health = {"transmitter": sent, "receiver": taken, "dac_scale": scale}
        return {"emitter": self._emitter, **self._score(heard, self._length + gap, faults), **health}

    def _pieces(self, transmitter: End, gap: int) -> Iterator[Piece]:
        steps, seconds = (
            iter(self.steps),
            (len(self.steps) * (self._length + gap) - gap / 2) / transmitter.settings["sample_rate"],
        )
        return schedule(transmitter, lambda: iter([self._samples(next(steps))]), seconds, self._length, gap)

    def _samples(self, step: Step) -> np.ndarray:
        perturbation = self._perturbations.get(step.name)
        if perturbation and perturbation.burst is not None:
            clean = np.resize(perturbation.burst.numpy(), self._length)
        else:
            clean = self._waveform.draw(1, self._length, self._rng)[0].numpy()
        if step.psr_db is None:
            return clean
        if perturbation:
            return clean + perturbation(torch.from_numpy(clean), step.psr_db).numpy()
        noise = long_filter(complex_noise(clean.shape, self._rng), band_taps(self._waveform.band))
        return clean + noise * float(np.sqrt(db_to_power(step.psr_db) * clean.var() / noise.var()))

    def _score(self, heard: Recording, period: int, faults: str) -> dict[str, Any]:
        identifier, framing = self._identifier, self._identifier.framing.replace(trigger="continuous")
        starts, _ = locate_frames(replace(heard, spans=heard.spans[:0]), framing)
        capture = np.searchsorted(heard.edges, starts, "right") - 1
        on_air = starts - heard.edges[capture] + np.array([c["core:global_index"] for c in heard.captures])[capture]
        # The silences place the steps: the first one to end fixes the grid, and every frame must lie on it.
        slack = self._margin // 2
        index, within = np.divmod(on_air - on_air[:1].sum() + slack, period)
        scored = (within >= slack + self._margin) & (
            within + framing.frame_length <= slack + self._length - self._margin
        )
        if set(index[scored]) != set(range(len(self.steps))) or (within > self._length + 2 * slack).any():
            raise SeiError(
                f"the bursts heard do not match the {len(self.steps)} steps sent: another transmitter came "
                "on, or steps "
                f"were lost ({faults}); --recording keeps what was heard"
            )
        results = []
        for number, step in enumerate(self.steps):
            verdicts = identifier.judge(read_frames(heard, starts[scored & (index == number)], framing))
            answers = verdicts.best
            result = {
                "name": step.name,
                "psr_db": step.psr_db,
                **rate(answers == identifier.labels.index(self._emitter)),
                "rejected": float(verdicts.unknown.mean()),
            }
            if (perturbation := self._perturbations.get(step.name)) and (target := perturbation.spec.target):
                result |= {"target": target, "named_target": float(np.mean(answers == identifier.labels.index(target)))}
            results.append(result)
        return {"steps": results}
