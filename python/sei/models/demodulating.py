"""The waveform-aware network: it demodulates, rebuilds the ideal signal, and identifies from what is left.

A filter bank runs beside that, for emitters so distorted that their symbols cannot be read.
"""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import nn

from ..dsp import demodulation
from ..dsp.offset import phasor
from ..dsp.power import mean_power, power_spectrum, unit_power
from ..dsp.residual import TURNS, fit_distortions
from ..dsp.waveform import Waveform
from ..errors import SeiError
from ..settings import Settings
from .filterbank import FilterBankShape
from .network import Network

_BINS = 512  # of the residual's spectrum, over four symbol rates
_SMALL = 0.02  # distortions are taken linearly up to about this size, and logarithmically beyond
_WIDTH = 64


class DemodulatingShape(Settings):
    name: Literal["demodulating"] = "demodulating"
    waveform: Waveform = Waveform()
    bank: FilterBankShape = FilterBankShape()

    def build(self, labels: int, frame_length: int) -> Network:
        if frame_length < (shortest := demodulation.FEWEST_SYMBOLS * self.waveform.sps):
            raise SeiError(
                f"frames of {frame_length} samples are too short to demodulate; {self.waveform} needs {shortest}"
            )
        return Demodulating(self, labels, frame_length)


class Demodulating(Network):
    fast = True
    samples_at_once = 1 << 19

    def __init__(self, shape: DemodulatingShape, labels: int, frame_length: int) -> None:
        super().__init__()
        self.waveform, self.bank = shape.waveform, shape.bank.build(labels, frame_length)
        self.shortest, self.width = demodulation.FEWEST_SYMBOLS * self.waveform.sps, self.bank.width + _WIDTH
        self.terms_norm, self.spectrum_norm = nn.BatchNorm1d(2 * len(TURNS) + 2), nn.BatchNorm1d(_BINS)
        self.terms, self.spectrum = nn.Linear(2 * len(TURNS) + 2, _WIDTH), nn.Linear(_BINS, _WIDTH // 2)
        self.turned = nn.Linear(_WIDTH, _WIDTH // 2)
        self.pooled_norm, self.head = nn.BatchNorm1d(_WIDTH), nn.Linear(_WIDTH, 128)
        self.classifier = nn.Linear(128, labels)

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self._beside(frames, *self.bank(frames))

    def roughly(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self._beside(frames, *self.bank.roughly(frames))

    def _beside(
        self, frames: torch.Tensor, pooled: torch.Tensor, logits: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        with torch.autocast(frames.device.type, enabled=False):
            features = torch.cat([pooled.float(), self._residual_features(frames)], 1)
        return features, logits + self.classifier(self.embedding(features))

    def _residual_features(self, frames: torch.Tensor) -> torch.Tensor:
        rows = demodulation.stretches(unit_power(frames), self.waveform)
        terms, rest, offset = fit_distortions(rows.flatten(0, 1), self.waveform)
        # Every phase that the carrier could have had goes through the same layers.
        symmetry = torch.arange(self.waveform.symmetry, device=terms.device) / self.waveform.symmetry
        turned = terms[:, None] * phasor(symmetry[:, None] * symmetry.new_tensor(TURNS))
        others = torch.cat([(mean_power(rest) + 1e-10).sqrt(), offset], 1)[:, None].expand(-1, len(symmetry), -1)
        x = (torch.cat([torch.view_as_real(turned).flatten(2), others], 2) / _SMALL).asinh()
        x = F.hardswish(self.turned(F.hardswish(self.terms(self.terms_norm(x.flatten(0, 1)).view_as(x))))).mean(1)
        amplitudes = ((power_spectrum(rest * (1 / rest.shape[1]), _BINS) + 1e-12).sqrt() / _SMALL).log1p()
        both = torch.cat([x, self.spectrum(self.spectrum_norm(amplitudes))], 1)
        return both.unflatten(0, rows.shape[:2]).mean(1)

    def embedding(self, features: torch.Tensor) -> torch.Tensor:
        return F.hardswish(self.head(self.pooled_norm(features[:, self.bank.width :])))

    def matrices(self) -> list[torch.Tensor]:
        return [*self.bank.matrices(), self.terms.weight, self.turned.weight, self.head.weight]
