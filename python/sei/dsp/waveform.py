"""Linear modulations with root-raised-cosine pulses and random payloads, at unit mean power."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from pydantic import Field, field_validator

from ..errors import SeiError, choose
from ..settings import Settings
from .dense import COLUMNS, ROWS, dense, pack

PULSE_SPAN = 12  # symbols on each side of the pulse's peak

_QAM_LEVELS = np.array([-3, -1, 3, 1])
# Point k carries the bits of k, Gray-coded.
CONSTELLATIONS = {
    "bpsk": np.array([1, -1]),
    "qpsk": np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j]) / 2**0.5,
    "8psk": np.exp(2j * np.pi * np.array([0, 1, 3, 2, 7, 6, 4, 5]) / 8),
    "16qam": (_QAM_LEVELS[:, None] + 1j * _QAM_LEVELS).ravel() / 10**0.5,
}


def read_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """The modulation and the options of a text like `qpsk:sps=20`."""
    modulation, _, options = str(spec).lower().replace(" ", "").partition(":")
    return modulation, dict(option.partition("=")[::2] for option in options.split(",") if option)


class Waveform(Settings):
    """A modulation and its pulse shape, written as text like `qpsk:sps=20,rolloff=0.35`."""

    modulation: str = "qpsk"
    sps: int = Field(20, ge=2, le=1024)
    rolloff: float = Field(0.35, gt=0, le=1)

    @field_validator("modulation")
    @classmethod
    def _known(cls, name: str) -> str:
        return choose("modulation", name, {key: key for key in CONSTELLATIONS})

    @classmethod
    def parse(cls, spec: str | Waveform) -> Waveform:
        if isinstance(spec, Waveform):
            return spec
        modulation, options = read_spec(spec)
        if modulation == "lora":
            raise SeiError("LoRa can be identified, with `sei train --waveform`, but not simulated, sent or measured")
        try:
            return cls(**{"modulation": modulation, **options})
        except SeiError as error:
            raise SeiError(f"waveform {spec!r}: {error}; write it like qpsk:sps=20,rolloff=0.35") from None

    def __str__(self) -> str:
        return f"{self.modulation}:sps={self.sps},rolloff={self.rolloff:g}"

    @property
    def band(self) -> float:
        """The two-sided width that the signal occupies, in cycles a sample."""
        return (1 + self.rolloff) / self.sps

    @property
    def constellation(self) -> torch.Tensor:
        return torch.from_numpy(CONSTELLATIONS[self.modulation].astype(np.complex64))

    @property
    def symmetry(self) -> int:
        """How many turns of the carrier leave the constellation as it was."""
        return {"bpsk": 2, "8psk": 8}.get(self.modulation, 4)

    @property
    def pulse(self) -> torch.Tensor:
        """The root raised cosine, peak in the middle, with the energy of one symbol at unit power."""
        return _root_raised_cosine(self.sps, self.rolloff)

    def payload(self, shape: tuple[int, ...], rng: np.random.Generator) -> torch.Tensor:
        """Random indices into the constellation."""
        return torch.from_numpy(rng.integers(len(self.constellation), size=shape))

    def modulate(self, payload: torch.Tensor) -> torch.Tensor:
        """(..., symbols) -> (..., (symbols - 2 PULSE_SPAN) sps), with sample 0 on symbol PULSE_SPAN.

        The outer symbols only lend their tails, so the result has no start-up transient.
        """
        packed, width = _pulse_matrix(self.sps, self.rolloff), 2 * self.sps
        symbols = CONSTELLATIONS[self.modulation].astype(np.complex64)[payload.numpy()]
        # All rows run as one stream; the outputs that straddle two of them are cut away afterwards.
        parts = np.pad(symbols.ravel(), (0, 2 * PULSE_SPAN + ROWS)).view(np.float32)
        out = np.empty((symbols.size + ROWS, len(packed) * COLUMNS), np.float32)
        dense(parts, 2, symbols.size, packed, out.ravel(), out.shape[1])
        kept = out[: symbols.size].reshape(*symbols.shape, -1)[..., : -2 * PULSE_SPAN, :width]
        return torch.from_numpy(np.ascontiguousarray(kept).view(np.complex64).reshape(*symbols.shape[:-1], -1))

    def draw(self, frames: int, samples: int, rng: np.random.Generator) -> torch.Tensor:
        """(frames, samples) of fresh payloads, each starting on a symbol."""
        symbols = -(-samples // self.sps) + 2 * PULSE_SPAN
        return self.modulate(self.payload((frames, symbols), rng))[:, :samples]

    def stream(self, rng: np.random.Generator, samples: int = 1 << 16) -> Iterator[np.ndarray]:
        """One endless signal, in pieces of about so many samples."""
        payload = self.payload((2 * PULSE_SPAN,), rng)
        while True:
            payload = torch.cat([payload[-2 * PULSE_SPAN :], self.payload((-(-samples // self.sps),), rng)])
            yield self.modulate(payload).numpy()


@lru_cache
def _pulse_matrix(sps: int, rolloff: float) -> np.ndarray:
    """From the I and Q of 2 PULSE_SPAN + 1 symbols to those of the samples that follow the middle one."""
    phases = np.pad(_root_raised_cosine(sps, rolloff).numpy(), (0, sps - 1)).reshape(-1, sps)[::-1]
    return pack(np.kron(phases.T, np.eye(2)), np.zeros(2 * sps))


@lru_cache
def _root_raised_cosine(sps: int, rolloff: float) -> torch.Tensor:
    t = np.arange(-PULSE_SPAN * sps, PULSE_SPAN * sps + 1) / sps
    # The usual quotient, rearranged into three sincs so that it has no singular points.
    pulse = (1 - rolloff) * np.sinc((1 - rolloff) * t) + rolloff * (
        np.cos(np.pi * (t + 0.25)) * np.sinc(rolloff * t + 0.25)
        + np.cos(np.pi * (t - 0.25)) * np.sinc(rolloff * t - 0.25)
    )
    return torch.from_numpy((pulse * np.sqrt(sps / np.sum(pulse**2))).astype(np.float32))
