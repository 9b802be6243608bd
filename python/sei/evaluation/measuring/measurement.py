"""From a recording to an emitter's profile, with an uncertainty on each value."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.ndimage import median_filter
from scipy.signal import find_peaks

from ...data.dataset import Dataset
from ...data.finding import Sources, find_recordings
from ...dsp.offset import phasor
from ...dsp.profile import Profile
from ...dsp.residual import TURNS, fit_distortions
from ...dsp.waveform import Waveform
from ...errors import SeiError, whole
from .fit import SPUR, Fit
from .locking import FEWEST_STRETCHES, Locked, not_the_waveform

CAVEATS = (
    "Filter ripple includes the channel's echoes and the receiver's filter. Measure over a cable.",
    "The carrier offset is the difference between the two radios, and any Doppler shift.",
    "The receiver's imbalance and compression add to these, and its DC is a spur at minus the carrier offset.",
    "Gain, delay and carrier phase belong to the channel, so the filter's and the amplifier's gains are set to 1.",
    "The modulator's DC offsets are counted as leakage.",
    "The carrier is known only up to the constellation's symmetry. A quarter turn reverses both imbalances and "
    "turns the leakage; the turn shown has the leakage, or a Taylor amplifier's d2, on the positive side.",
)
_SYMBOLS_A_FRAME = 64
_MOST_SPURS = 5
_ROLLOFF_TOLERANCE = 0.04


@dataclass(frozen=True)
class Measurement:
    profile: Profile
    uncertainties: dict[str, float]  # one standard deviation, for the profile's fields that were measured
    fit: Fit
    sample_rate: float | None
    other_spurs: list[tuple[float, float]]  # cycles a sample, and amplitude
    residual_db: float

    def summary(self) -> dict[str, Any]:
        evms = self.fit.locked.lock.evm.double().square()
        values = {
            name: {"value": getattr(self.profile, name), "uncertainty": u} for name, u in self.uncertainties.items()
        }
        values["evm"] = {
            "value": float(evms.mean().sqrt()),
            "uncertainty": _standard_error(evms) / 2 / float(evms.mean().sqrt()),
        }
        return {
            "emitter": self.profile.name,
            "waveform": str(self.fit.waveform),
            "sample_rate": self.sample_rate,
            "frames": len(evms),
            "unlocked_frames": self.fit.locked.failed,
            "amplifier": self.profile.amplifier,
            "values": values,
            "other_spurs": [{"cycles_per_sample": f, "amplitude": a} for f, a in self.other_spurs],
            "residual_db": self.residual_db,
            "caveats": list(CAVEATS),
        }


def measure(
    recording: Dataset | Sources,
    waveform: str | Waveform | None = None,
    *,
    label: str | None = None,
    frames: int = 500,
    channel: int | None = None,
    **framing: Any,
) -> Measurement:
    """`waveform` is the recording's own `sei:waveform` unless given. `framing` is as for `Dataset.open`."""
    recordings = recording.recordings if isinstance(recording, Dataset) else find_recordings(recording, channel)
    own = [r for r in recordings if label in r.span_labels] or recordings
    info = own[0].info
    if not (waveform := waveform or info.get("sei:waveform")):
        raise SeiError("the recording does not name its waveform; give it, like --waveform qpsk:sps=20,rolloff=0.35")
    waveform = Waveform.parse(waveform)
    if not isinstance(recording, Dataset):
        lengths = np.concatenate([np.diff(r.spans if len(r.spans) else r.edges).ravel() for r in own])
        framing["frame_length"] = framing.get("frame_length") or int(
            np.clip(np.quantile(lengths, 0.25), 1, _SYMBOLS_A_FRAME * waveform.sps)
        )
        recording = Dataset.open(recording, channel=channel, **framing)
    data, name = _one_emitter(recording, label)
    fit = _best_fit(Locked.of(data, waveform, whole("frames", frames, FEWEST_STRETCHES)))
    _check_rolloff(fit)
    fit.linearise()
    fit.solve()
    uncertainties = dict(zip(fit.names, fit.covariance().diagonal().sqrt().tolist(), strict=True))
    amplitude = 0.0
    if fit.has_spur:
        powers, real_share = fit.spur_powers()
        amplitude = math.sqrt(max(float(powers.mean()), 1e-12))
        uncertainties |= {
            SPUR: uncertainties[SPUR] / max(real_share, 0.05),
            "spur_amplitude": _standard_error(powers) / 2 / amplitude,
        }
    uncertainties["carrier_offset_cycles_per_sample"] = _standard_error(fit.offsets)
    widening = math.sqrt(fit.locked.repeats)
    uncertainties = {key: value * widening for key, value in uncertainties.items()}
    transmitter = info.get("sei:transmitter")
    profile = fit.profile.replace(
        name=name,
        origin="measured",
        serial=str(transmitter.get("serial") or "") if isinstance(transmitter, dict) else "",
        spur_amplitude=amplitude,
        carrier_offset_cycles_per_sample=float(fit.offsets.mean()),
    )
    residual_db = 10 * math.log10(2 * float(fit.noise))
    return Measurement(profile, uncertainties, fit, data.framing.sample_rate, _spurs(fit), residual_db)


def _one_emitter(data: Dataset, label: str | None) -> tuple[Dataset, str]:
    if label in data.labels:
        return data[data.targets == data.labels.index(label)], label
    if len(data.labels) > 1:
        raise SeiError(f"choose one emitter with --label: the recordings have {', '.join(data.labels):.200}")
    if data.labels:
        return data.labelled(), label or data.labels[0]
    return data, label or data.recordings[0].path.stem


def _best_fit(locked: Locked) -> Fit:
    """Of the two forms of the amplifier. Where neither fits clearly better, the one that real radios have."""
    fits, terms = [], fit_distortions(locked.rows, locked.waveform)[0]
    for amplifier in ("envelope", "taylor"):
        fit = Fit(locked).turned(_first_guess(terms, locked.waveform, amplifier))
        for step in range(3):
            fit.step(prune=step > 0)
        fits.append(fit)
    samples = len(locked.rows) * locked.rows.shape[1]
    fit = fits[(fits[0].error - fits[1].error) * samples > 25]
    if spurs := _spurs(fit):
        fit.start_spur(spurs[0][0])
        fit.step()
    fit = fit.turned(_usual_turn(fit.profile, locked.waveform.symmetry, 8 * math.sqrt(fit.noise / samples)))
    for _ in range(4):
        fit.step(prune=True)
    return fit


def _first_guess(terms: torch.Tensor, waveform: Waveform, amplifier: str) -> Profile:
    """From the front end's linear fit, with the stretches turned to agree with a typical one."""
    turns = phasor(torch.arange(waveform.symmetry)[:, None] / waveform.symmetry * torch.tensor(TURNS))
    options, typical = terms[:, None] * turns, terms[(terms.abs() - terms.abs().median(0).values).norm(dim=1).argmin()]
    for _ in range(5):
        typical = options[torch.arange(len(terms)), (options - typical).abs().square().sum(2).argmin(1)].mean(0)
    options = typical * turns
    *_, image, leakage, square, cube = options[options[:, -2].real.argmax() if amplifier == "taylor" else 0].tolist()
    bends = {"amplifier_d2": square.real, "amplifier_d3": cube.real} if amplifier == "taylor" else {}
    if waveform.modulation == "bpsk":
        image, bends = 0j, {"amplifier_d2": bends.get("amplifier_d2", 0)}
    modulator = {"iq_gain_ratio": math.exp(2 * image.real), "iq_phase_rad": 2 * math.atan(image.imag)}
    return Profile(
        amplifier=amplifier, spur_amplitude=1, leakage_i=leakage.real, leakage_q=leakage.imag, **modulator, **bends
    )


def _usual_turn(profile: Profile, symmetry: int, faint: float) -> Profile:
    """Of the profiles that no receiver could tell apart, nearly the one that CAVEATS describes. The fit refines it."""
    leakage = complex(profile.leakage_i, profile.leakage_q)
    if profile.amplifier == "taylor":
        sign = math.copysign(1, profile.amplifier_d2)
        return profile.replace(
            amplifier_d2=abs(profile.amplifier_d2), leakage_i=sign * leakage.real, leakage_q=sign * leakage.imag
        )
    sector = 2 * math.pi / symmetry
    turn = np.exp(-1j * sector * math.floor(np.angle(leakage) / sector))
    image = complex(math.log(profile.iq_gain_ratio), profile.iq_phase_rad)
    if abs(leakage) < faint:  # noise would choose the turn
        turn = max(np.exp(1j * sector * np.arange(symmetry)), key=lambda turn: (image * turn**2).real)
    image, leakage = image * turn**2, leakage * turn
    return profile.replace(
        iq_gain_ratio=math.exp(image.real), iq_phase_rad=image.imag, leakage_i=leakage.real, leakage_q=leakage.imag
    )


def _spurs(fit: Fit) -> list[tuple[float, float]]:
    """Tones in the residual, the strongest first."""
    frequencies, powers = fit.spectrum()
    floor = median_filter(powers, 61, mode="wrap")
    peaks, _ = find_peaks(powers / floor, height=1.3 + 8 / len(fit.locked.rows) ** 0.5, distance=12)
    # The tails of the symbols beyond a stretch's ends leave a weak hump at each edge of the band.
    at_edge = np.abs(np.abs(frequencies[peaks]) - fit.waveform.band / 2) < 2 / len(fit.time)
    peaks = peaks[~at_edge | (powers[peaks] > 2 * np.interp(-frequencies[peaks], frequencies, powers))]
    peaks = peaks[np.argsort(floor[peaks] - powers[peaks])][:_MOST_SPURS]
    return [(float(frequencies[k]), float(np.sqrt(powers[k] - floor[k]))) for k in peaks]


def _check_rolloff(fit: Fit) -> None:
    fit.linearise(with_rolloff=True)
    error = float(fit.solve()[-1])
    if abs(error) > max(_ROLLOFF_TOLERANCE, 5 * float(fit.covariance()[-1, -1].sqrt())):
        raise not_the_waveform(
            fit.waveform,
            f"its roll-off looks like {np.clip(fit.waveform.rolloff + error, 0, 1):.2f}, or it needs a --shift",
        )


def _standard_error(values: torch.Tensor) -> float:
    return float(values.std() / len(values) ** 0.5)
