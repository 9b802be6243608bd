"""Trying a perturbation on fresh draws: what it achieves, what simpler things would, and what it costs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from ..dsp.channel import Channel
from ..dsp.fir import centred_filter
from ..dsp.oscillator import tone
from ..dsp.power import complex_noise, db_to_power, mean_power, power_spectrum, unit_power
from ..dsp.waveform import PULSE_SPAN
from ..models.identifier import Identifier
from .budget import psr_reached
from .path import Addition, Path
from .perturbation import Perturbation, band_taps

SHIFTS = (-0.01, -0.003, 0.003, 0.01)  # of the symbol rate: at 1 MBd, what a crystal's few ppm give
_SAMPLES_AT_ONCE = 1 << 18
_SYMBOLS = 20_000


class Trial:
    """Scores frames of `emitter` on the closest label."""

    def __init__(self, model: Identifier, path: Path, emitter: str, target: str | None, frames: int) -> None:
        self.model, self.path, self.emitter, self.target, self.frames = model, path, emitter, target, frames

    @torch.no_grad()
    def outcome(self, draw: Callable[[int], torch.Tensor]) -> dict[str, Any]:
        """`draw` gives about so many received frames."""
        size = max(_SAMPLES_AT_ONCE // self.model.frame_length, 1)
        batches = [draw(min(size, self.frames - done)) for done in range(0, self.frames, size)]
        verdicts = [self.model.judge(batch) for batch in batches]
        answers, unknown = np.concatenate([v.best for v in verdicts]), np.concatenate([v.unknown for v in verdicts])
        met = (
            answers == self.model.labels.index(self.target)
            if self.target
            else answers != self.model.labels.index(self.emitter)
        )
        shares = dict(
            zip(
                self.model.labels,
                np.bincount(answers[answers >= 0], minlength=len(self.model.labels)) / len(answers),
                strict=True,
            )
        )
        return {
            "success": float(met.mean()),
            "rejected": float(unknown.mean()),
            "accepted_success": float((met & ~unknown).mean()),
            "accuracy": float(shares[self.emitter]),
            "named": max(shares, key=shares.__getitem__),
        }

    def with_added(self, add: Addition | None) -> dict[str, Any]:
        return self.outcome(lambda rows: self.path.frames(rows, add))

    def controls(self, psr_db: float) -> dict[str, Any]:
        """Noise of the same power, white and within the signal's band, and the best of a few plain shifts."""
        path = self.path

        def noise(band: float) -> dict[str, Any]:
            def add(clean: torch.Tensor) -> torch.Tensor:
                white = torch.from_numpy(complex_noise(tuple(clean.shape), path.rng))
                shaped = unit_power(centred_filter(white, torch.from_numpy(band_taps(band)))).to(clean.device)
                return shaped * (mean_power(clean) * db_to_power(psr_db)).sqrt()

            return self.with_added(add)

        def shifted(cycles: float) -> dict[str, Any]:
            def add(clean: torch.Tensor) -> torch.Tensor:
                return clean * (torch.from_numpy(tone(cycles, 0, clean.shape[-1])).to(clean.device) - 1)

            return {**self.with_added(add), "cycles_per_sample": cycles}

        shifts = [shifted(share / path.waveform.sps) for share in SHIFTS]
        best_shift = max(shifts, key=lambda outcome: outcome["success"])
        return {"white_noise": noise(1), "in_band_noise": noise(path.waveform.band), "frequency_shift": best_shift}


@torch.no_grad()
def link_costs(path: Path, perturbation: Perturbation, payload: torch.Tensor | None = None) -> dict[str, Any]:
    """The same payload without and with the perturbation, as the spectrum and an ordinary receiver see it."""
    payload = path.waveform.payload((1, _SYMBOLS), path.rng) if payload is None else payload
    clean = path.waveform.modulate(payload).to(path.device)
    added = path.added(clean, perturbation)
    return {
        "psr_reached_db": psr_reached(clean, added),
        "out_of_band_share": _out_of_band(added, path),
        "clean": _costs(path, clean, payload),
        "perturbed": _costs(path, clean + added, payload),
    }


def _costs(path: Path, signal: torch.Tensor, payload: torch.Tensor) -> dict[str, Any]:
    at_dac = torch.view_as_real(path.at_dac(signal)).abs().amax(-1) * path.dac_scale
    sent = path.transmit(signal)
    return {
        **_reception(path, sent, payload),
        "peak_dbfs": 20 * math.log10(at_dac.max().item()),
        "clipped_share": (at_dac > 1).float().mean().item(),
        "out_of_band_dbc": 10 * math.log10(max(_out_of_band(sent, path), 1e-30)),
    }


def _out_of_band(signal: torch.Tensor, path: Path) -> float:
    samples = signal.shape[-1]
    spectrum = power_spectrum(signal.cpu() * torch.hann_window(samples), samples)
    return (spectrum[..., torch.fft.fftfreq(samples).abs() > path.waveform.band / 2].sum() / spectrum.sum()).item()


def _reception(path: Path, sent: torch.Tensor, payload: torch.Tensor) -> dict[str, Any]:
    """A matched filter and nearest-point decisions, in the channel's noise, with timing and carrier known."""
    waveform, points = path.waveform, path.waveform.constellation
    offset = path.emitter.profile.carrier_offset_cycles_per_sample
    received = Channel(snr_db=path.channel.snr_db)(sent.cpu(), path.rng)
    received = received * torch.from_numpy(tone(-offset, 0, sent.shape[-1]))
    symbols = centred_filter(received, waveform.pulse)[0, :: waveform.sps][PULSE_SPAN:-PULSE_SPAN]
    truth = payload[0, 2 * PULSE_SPAN : -2 * PULSE_SPAN]
    # Gain and phase are fitted to each run of symbols, as a tracking loop would follow them.
    runs = zip(symbols.split(256), points[truth].split(256), strict=True)
    symbols = torch.cat([got * (torch.vdot(ideal, ideal) / torch.vdot(ideal, got)) for got, ideal in runs])
    wrong = ((symbols[:, None] - points).abs().argmin(1) ^ truth).numpy().astype(np.uint8)
    return {
        "evm": (symbols - points[truth]).abs().square().mean().sqrt().item(),
        "bit_errors": int(np.unpackbits(wrong).sum()),
        "bits": len(truth) * int(math.log2(len(points))),
    }
