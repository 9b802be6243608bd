"""The network for LoRa. It sees only what is left once the chirps are taken out."""

import math
from typing import Literal

import torch
import torch.nn.functional as F
from torch import nn

from ..dsp.chirps import FEWEST_SYMBOLS, ORDERS, Chirps, fit_chirps
from ..errors import SeiError
from ..settings import Settings
from .network import Network

_SMALL = 0.1  # terms are taken linearly up to about this size, and logarithmically beyond
_HIDDEN = 128


class DechirpingShape(Settings):
    name: Literal["dechirping"] = "dechirping"
    waveform: Chirps = Chirps()

    def build(self, labels: int, frame_length: int) -> Network:
        network = Dechirping(self.waveform, labels)
        if frame_length < network.shortest:
            raise SeiError(
                f"frames of {frame_length} samples are too short to demodulate; "
                f"{self.waveform} needs a --frame-length of {network.shortest}, and twice that is better"
            )
        return network


class Dechirping(Network):
    uses_lines = False  # they would show the symbols

    def __init__(self, waveform: Chirps, labels: int) -> None:
        super().__init__()
        self.waveform, self.shortest = waveform, FEWEST_SYMBOLS * waveform.chips * waveform.sps
        self.width = 2 * ORDERS + 5 + (waveform.sps > 1)
        self.norm = nn.BatchNorm1d(self.width)
        self.first, self.second = nn.Linear(self.width, _HIDDEN), nn.Linear(_HIDDEN, _HIDDEN)
        self.classifier = nn.Linear(_HIDDEN, labels)

    def features(self, frames: torch.Tensor) -> torch.Tensor:
        with torch.autocast(frames.device.type, enabled=False):
            fit = fit_chirps(frames, self.waveform)
        # The two slopes of phase are the timing and the offset, which have been taken out.
        terms = torch.cat([fit.terms.real, fit.terms.imag[:, 1:ORDERS], fit.terms.imag[:, -1:]], 1)
        angle = 2 * math.pi * fit.offset
        noise = (fit.unexplained / (1 - fit.unexplained).clamp(min=1e-4)).sqrt()  # huge for what is not LoRa
        columns = [angle.cos(), angle.sin(), (terms / _SMALL).asinh(), noise, fit.centre]
        return torch.cat(columns, 1)[:, : self.width]

    def embedding(self, features: torch.Tensor) -> torch.Tensor:
        return F.hardswish(self.second(F.hardswish(self.first(self.norm(features)))))

    def matrices(self) -> list[torch.Tensor]:
        return [self.first.weight, self.second.weight]
