"""Fitting the emitter model to demodulated stretches, by Gauss-Newton.

Each stretch has its own gain, phase, timing, offset and spur phase, which are projected out. Its carrier is known
only up to the constellation's symmetry, so it enters once for each turn, weighted by that turn's likelihood.
"""

from __future__ import annotations

import copy
import math
from typing import Any

import numpy as np
import torch
from scipy.fft import next_fast_len

from ...dsp import demodulation as demod
from ...dsp.emitter import Emitter
from ...dsp.offset import phasor
from ...dsp.profile import Profile
from .locking import Locked

VALUES = (
    "filter_ripple",
    "filter_phase_ripple_rad",
    "iq_gain_ratio",
    "iq_phase_rad",
    "leakage_i",
    "leakage_q",
    "amplifier_d2",
    "amplifier_d3",
)
SPUR = "spur_cycles_per_sample"
_NUDGE = 4e-3  # for slopes by differences. An inexact slope slows the fit, but does not move its end
_GAIN, _DELAY, _OFFSET, _SPUR = slice(0, 2), slice(2, 3), slice(3, 4), slice(4, 6)
_UNLIKELY = 1e-6
_SAMPLES_AT_ONCE = 1 << 17
_LONGEST_STEP = 0.5
_LIMITS = {
    "iq_gain_ratio": (0.3, 3),
    "iq_phase_rad": (-1.5, 1.5),
    "filter_phase_ripple_rad": (-3, 3),
    SPUR: (-0.499, 0.499),
}
# Where the data say little of a value, this much doubt holds it near the ideal.
_PRIOR_SPREAD = 0.3


class Fit:
    """`profile` holds the values so far. Its spur has an amplitude of 1, and each stretch scales that."""

    def __init__(self, locked: Locked) -> None:
        lock, self.locked, self.waveform = locked.lock, locked, locked.waveform
        self.profile, self.has_spur = Profile(spur_amplitude=1), False
        self.count = lock.symbols.shape[1]
        self.time = demod.times(self.count, self.waveform.sps)
        self.window = demod.edge_weights(self.time, self.count)
        own = [torch.view_as_real(lock.gain)[:, 0], lock.delay, lock.offset, torch.zeros(len(lock.gain), 2)]
        self.owners, self.own, self.symbols = torch.arange(len(lock.gain)), torch.cat(own, 1), lock.symbols
        self.chances = torch.ones(len(lock.gain), dtype=torch.float64)
        self.error = math.inf

    @property
    def names(self) -> tuple[str, ...]:
        """BPSK has no Q, and so no imbalance."""
        values = [name for name in VALUES if not (self.waveform.modulation == "bpsk" and name.startswith("iq_"))]
        return (*values, SPUR) if self.has_spur else tuple(values)

    @property
    def offsets(self) -> torch.Tensor:
        """Each stretch's, in cycles a sample."""
        return self.each_stretch(self.own[:, _OFFSET].double())[:, 0] / self.waveform.sps

    def turned(self, profile: Profile) -> Fit:
        """A copy that starts from `profile`, with every stretch at every turn."""
        other, order = copy.copy(self), self.waveform.symmetry
        first = torch.from_numpy(np.unique(self.owners.numpy(), return_index=True)[1])
        turns = phasor(torch.arange(order) / order).repeat(len(first))[:, None]
        rows = first.repeat_interleave(order)
        other.owners, other.own, other.symbols = self.owners[rows], self.own[rows], self.symbols[rows] * turns
        other.own[:, _GAIN] = torch.view_as_real(_complex(other.own[:, _GAIN]) / turns)[:, 0]
        other.own[:, _SPUR] = torch.view_as_real(_complex(other.own[:, _SPUR]) * turns)[:, 0]
        other.profile = profile
        return other

    def each_stretch(self, values: torch.Tensor) -> torch.Tensor:
        """The mean over its turns."""
        weighed = values * self.chances.view(-1, *[1] * (values.ndim - 1))
        return values.new_zeros(len(self.locked.rows), *values.shape[1:]).index_add_(0, self.owners, weighed)

    def ideal(self, rows: Any, own: torch.Tensor, waveform: Any = None) -> torch.Tensor:
        """The spectra of the undistorted stretches."""
        return demod.ideal_spectrum(self.symbols[rows], own[:, _DELAY], waveform or self.waveform, self.waveform.sps)

    def model(self, spectra: torch.Tensor, own: torch.Tensor, profile: Profile) -> torch.Tensor:
        emitter = Emitter(profile, self.waveform.sps)
        taps = np.roll(np.pad(emitter.taps, (0, spectra.shape[1] - len(emitter.taps))), -(len(emitter.taps) // 2))
        filtered = torch.fft.ifft(spectra * torch.fft.fft(torch.from_numpy(taps)))[:, : len(self.time)]
        tone = phasor(profile.spur_cycles_per_sample * self.waveform.sps * self.time)
        return emitter.distort(filtered, _complex(own[:, _SPUR]) * tone)

    def received(self, rows: Any) -> torch.Tensor:
        """With each stretch's gain, phase and offset taken out."""
        own = self.own[rows]
        return self.locked.rows[self.owners[rows]] * phasor(-own[:, _OFFSET] * self.time) / _complex(own[:, _GAIN])

    def residuals(self, rows: Any) -> torch.Tensor:
        own = self.own[rows]
        return (self.received(rows) - self.model(self.ideal(rows, own), own, self.profile)) * self.window

    def likeliest(self) -> torch.Tensor:
        """One row for each stretch."""
        order = torch.argsort(-self.chances, stable=True)
        return order[np.unique(self.owners[order].numpy(), return_index=True)[1]]

    def _products(self, rows: torch.Tensor, with_rolloff: bool) -> torch.Tensor:
        """Inner products among the slopes for a stretch's own values, those for the emitter's, and its residual."""
        own, profile = self.own[rows], self.profile
        spectra = self.ideal(rows, own)
        base = self.model(spectra, own, profile)

        def moved(column: int) -> torch.Tensor:
            nudged = own + _NUDGE * (torch.arange(own.shape[1]) == column)
            return (
                self.model(self.ideal(rows, nudged) if column == _DELAY.start else spectra, nudged, profile) - base
            ) / _NUDGE

        slopes = [base, 1j * base, moved(_DELAY.start), 2j * math.pi * self.time * base]
        slopes += [moved(_SPUR.start), moved(_SPUR.start + 1)] if self.has_spur else []
        for name in self.names:
            nudge = _NUDGE / len(self.time) if name == SPUR else _NUDGE
            slopes.append(
                (self.model(spectra, own, profile.replace(**{name: getattr(profile, name) + nudge})) - base) / nudge
            )
        if with_rolloff:
            other = self.waveform.replace(rolloff=self.waveform.rolloff * 0.95)
            slopes.append(
                (self.model(self.ideal(rows, own, other), own, profile) - base)
                / (other.rolloff - self.waveform.rolloff)
            )
        columns = torch.stack([*slopes, self.received(rows) - base], 1) * self.window
        columns = torch.view_as_real(columns).flatten(2).double()
        return columns @ columns.mT * _complex(own[:, _GAIN]).abs().square()[..., None]

    def linearise(self, with_rolloff: bool = False) -> None:
        """Find each row's curvature, pull and error once its own values have followed the emitter's."""
        size, own = max(_SAMPLES_AT_ONCE // len(self.time), 1), _SPUR.stop if self.has_spur else _SPUR.start
        products = torch.cat(
            [self._products(rows, with_rolloff) for rows in torch.arange(len(self.owners)).split(size)]
        )
        inner = products[:, :own, :own]
        self._own_doubt = torch.linalg.inv(inner + 1e-9 * torch.diag_embed(inner.diagonal(dim1=1, dim2=2) + 1e-9))
        self._follows = self._own_doubt @ products[:, :own, own:]
        left = products[:, own:, own:] - products[:, own:, :own] @ self._follows
        self.curvatures, self.pulls, self.errors = left[:, :-1, :-1], left[:, :-1, -1], left[:, -1, -1]

    def _weigh(self, change: torch.Tensor) -> torch.Tensor:
        """Set each turn's chance, were the emitter's values to change so. Returns the pulls that are left."""
        pulls = self.pulls - self.curvatures @ change
        errors = (self.errors - (self.pulls + pulls) @ change).clamp(min=1e-12)
        least = errors.new_zeros(len(self.locked.rows)).scatter_reduce(
            0, self.owners, errors, "amin", include_self=False
        )
        self.variances = least[self.owners] / (2 * self.window.square().sum())  # of I and of Q
        odds = ((least[self.owners] - errors) / (2 * self.variances)).exp()
        self.chances = odds / torch.zeros_like(least).index_add_(0, self.owners, odds)[self.owners]
        self.error, self.noise = float(least.log().mean()), self.variances.median()
        return pulls

    def _information(self) -> tuple[torch.Tensor, torch.Tensor]:
        """What all stretches say of the values, and the prior's share of that."""
        prior = torch.full((self.pulls.shape[1],), _PRIOR_SPREAD**-2, dtype=torch.float64) * self.noise
        return self.each_stretch(self.curvatures).sum(0) + prior.diag(), prior

    def solve(self) -> torch.Tensor:
        """The change in the emitter's values, by expectation-maximisation over the turns."""
        change, ideal = torch.zeros_like(self.pulls[0]), Profile()
        away = change.clone()
        away[: len(self.names)] = torch.tensor([getattr(self.profile, n) - getattr(ideal, n) for n in self.names])
        for _ in range(30):
            pulls = self.each_stretch(self._weigh(change)).sum(0)
            information, prior = self._information()
            change = change + torch.linalg.solve(information, pulls - prior * (away + change))
        self.pulls_left = self._weigh(change)
        return change

    def step(self, prune: bool = False) -> None:
        self.linearise()
        change = self.solve().nan_to_num(0)
        change = change / (change.abs().max() / _LONGEST_STEP).clamp(min=1)
        own = self._follows[..., -1] - self._follows[..., :-1] @ change
        gains = _complex(self.own[:, _GAIN]) * (1 + _complex(own[:, _GAIN].float()))
        self.own = self.own + torch.nn.functional.pad(own.float(), (0, self.own.shape[1] - own.shape[1]))
        self.own[:, _GAIN] = torch.view_as_real(gains)[:, 0]
        moved = {
            name: getattr(self.profile, name) + step for name, step in zip(self.names, change.tolist(), strict=True)
        }
        self.profile = self.profile.replace(**{n: np.clip(x, *_LIMITS.get(n, (-10, 10))) for n, x in moved.items()})
        if prune:
            kept = self.chances > _UNLIKELY
            self.owners, self.own, self.symbols, self.chances = (
                x[kept] for x in (self.owners, self.own, self.symbols, self.chances)
            )

    def start_spur(self, cycles_per_sample: float) -> None:
        tone = phasor(cycles_per_sample * self.waveform.sps * self.time)
        amplitudes = self.residuals(slice(None)) @ tone.conj() / self.window.sum()
        self.own[:, _SPUR] = torch.view_as_real(amplitudes)
        self.profile, self.has_spur = self.profile.replace(**{SPUR: np.clip(cycles_per_sample, *_LIMITS[SPUR])}), True

    def covariance(self) -> torch.Tensor:
        """Of the values, after `solve`, from the scatter between stretches; so it holds whatever the model misses."""
        each, (information, prior) = self.each_stretch(self.pulls_left), self._information()
        # What is unknown of the turns is information lost (Louis's identity).
        apart = self.pulls_left - each[self.owners]
        lost = apart.mT @ (apart * (self.chances / self.variances)[:, None])
        whitener = torch.linalg.inv(torch.linalg.cholesky(information))
        shares, axes = torch.linalg.eigh(whitener @ (information - lost) @ whitener.mT)
        inverse = whitener.mT @ axes @ (1 / shares.clamp(min=0.02)).diag() @ axes.mT @ whitener
        scatter = each.mT @ each * len(each) / (len(each) - each.shape[1])
        return inverse @ (scatter + (prior * self.noise).diag()) @ inverse

    def spur_powers(self) -> tuple[torch.Tensor, float]:
        """Each stretch's, less what noise adds to it; and the share of the sum that was not noise."""
        powers = self.own[:, _SPUR].double().square().sum(1)
        noise = self._own_doubt[:, _SPUR, _SPUR].diagonal(dim1=1, dim2=2).sum(1) * self.variances
        real = self.each_stretch(powers - noise * self.window.pow(4).sum() / self.window.square().sum())
        return real, float(real.sum() / self.each_stretch(powers).sum())

    def spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """Frequencies in cycles a sample, rising, and the mean power that a tone at each would have in the residual."""
        size = next_fast_len(4 * len(self.time))
        spectra = torch.fft.fft(self.residuals(self.likeliest()) * torch.hann_window(len(self.time)).sqrt(), size)
        gain = (self.window * torch.hann_window(len(self.time)).sqrt()).sum()
        return np.fft.fftshift(np.fft.fftfreq(size, 1.0)), np.fft.fftshift(
            (spectra / gain).abs().square().mean(0).numpy()
        )


def _complex(parts: torch.Tensor) -> torch.Tensor:
    return torch.complex(parts[:, :1], parts[:, 1:])
