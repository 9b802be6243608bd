"""What lies between two radios. A `Channel` gives the ranges, and a `Link` is one draw from them per row."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from pydantic import Field

from ..errors import whole, within
from ..settings import Settings
from .fir import SINC_REACH, FilterStream, centred_filter, delay_taps
from .offset import shifted
from .oscillator import Oscillator
from .power import complex_noise, db_to_power, mean_power


class Channel(Settings):
    """The defaults change nothing. Fading has unit mean power and holds still for one draw."""

    snr_db: float | None = Field(None, ge=-100, le=300)  # per sample, over the whole band, before fading
    random_phase: bool = False
    max_delay_samples: float = Field(0.0, ge=0, le=4096)
    max_offset_cycles_per_sample: float = Field(0.0, ge=0, le=0.5)
    fading: Literal["none", "rayleigh", "rice"] = "none"
    rice_k_db: float = Field(10.0, ge=-100, le=100)
    paths: int = Field(1, ge=1, le=64)  # the paths after the first are Rayleigh
    path_spacing_samples: float = Field(1.0, gt=0, le=64)
    path_decay_db: float = Field(6.0, ge=0)

    @property
    def reach(self) -> int:
        """How many samples at each end of a row the channel may fill from beyond it."""
        spread = self.max_delay_samples + (self.paths - 1) * self.path_spacing_samples
        return math.ceil(spread) + SINC_REACH if spread else 0

    def draw(self, rows: int, rng: np.random.Generator) -> Link:
        gains = complex_noise((rows, self.paths), rng)
        if self.fading == "none":
            gains[:, 0] = 1
        elif self.fading == "rice":
            k = db_to_power(self.rice_k_db)
            gains[:, 0] = (math.sqrt(k) + gains[:, 0]) / math.sqrt(k + 1)
        powers = db_to_power(-self.path_decay_db) ** np.arange(self.paths)
        phase = 2 * np.pi * rng.random((rows, 1)) * self.random_phase
        gains = gains * np.sqrt(powers / powers.sum()) * np.exp(1j * phase)
        delays = rng.random((rows, 1)) * self.max_delay_samples
        delays = delays + np.arange(self.paths) * self.path_spacing_samples
        taps = np.einsum("rp,rpt->rt", gains, delay_taps(delays, self.reach))
        offsets = rng.uniform(-1, 1, (rows, 1)) * self.max_offset_cycles_per_sample
        return Link(torch.from_numpy(taps.astype(np.complex64)), torch.from_numpy(offsets))

    def __call__(self, signal: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
        """Send each row of (rows, samples) over a fresh link, with noise set by that row's own power."""
        received = self.draw(len(signal), rng)(signal)
        if self.snr_db is None:
            return received
        noise = torch.from_numpy(complex_noise(tuple(signal.shape), rng)).to(signal.device)
        return received + noise * (mean_power(signal.detach()) / db_to_power(self.snr_db)).sqrt()


@dataclass(frozen=True)
class Link:
    """Phase, timing, fading and echoes as one filter a row, and the carrier offset that follows it."""

    taps: torch.Tensor  # complex64 (rows, taps), centred
    offsets_cycles_per_sample: torch.Tensor  # float64 (rows, 1)

    def __call__(self, signal: torch.Tensor) -> torch.Tensor:
        signal = centred_filter(signal, self.taps.to(signal.device))
        offsets = self.offsets_cycles_per_sample[:, 0]
        return shifted(signal, offsets.to(signal.device)) if offsets.any() else signal


class ChannelStream:
    """A `Channel` for a stream of nominal power `input_power`. The link holds until `flush` draws the next."""

    def __init__(self, channel: Channel, input_power: float, seed: int) -> None:
        self.channel, self._input_power = channel, within("input_power", input_power, 1e-20, 1e20)
        seeds = np.random.SeedSequence(whole("seed", seed)).spawn(2)
        self._link_rng, self._noise_rng = map(np.random.default_rng, seeds)
        self._redraw()

    def _redraw(self) -> None:
        link = self.channel.draw(1, self._link_rng)
        self._filter = FilterStream(link.taps[0].numpy())
        self._carrier = Oscillator(link.offsets_cycles_per_sample.item())

    def push(self, samples: np.ndarray) -> np.ndarray:
        return self._after_filter(self._filter.push(samples))

    def flush(self) -> np.ndarray:
        tail = self._after_filter(self._filter.flush())
        self._redraw()
        return tail

    def _after_filter(self, x: np.ndarray) -> np.ndarray:
        x, snr_db = self._carrier.mix(x), self.channel.snr_db
        if snr_db is None:
            return x
        return x + complex_noise(x.shape, self._noise_rng) * math.sqrt(self._input_power / db_to_power(snr_db))
