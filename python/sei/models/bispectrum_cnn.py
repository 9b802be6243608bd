"""The VAT paper's network: convolutions with ReLU and pooling on the bispectrum, then two dense layers."""

from itertools import pairwise
from typing import Literal

import torch
from pydantic import Field
from torch import nn

from ..dsp.bispectrum import Bispectrum
from ..dsp.power import unit_power
from ..errors import SeiError
from ..settings import Settings
from .network import Network

_FLOOR = 1e-6  # of an image's mean; the logarithm is flat below it


class BispectrumShape(Settings):
    name: Literal["bispectrum"] = "bispectrum"
    bispectrum: Bispectrum = Bispectrum()
    depth: int = Field(3, ge=1, le=6)

    def build(self, labels: int, frame_length: int) -> Network:
        self.bispectrum.check_length(frame_length)
        if self.bispectrum.nfft >> self.depth == 0:
            raise SeiError(f"{self.depth} convolution layers need an nfft of at least {1 << self.depth}")
        return BispectrumCNN(self, labels)


class BispectrumCNN(Network):
    uses_lines = False  # it may be given images alone, and must then answer the same
    width = 128

    def __init__(self, shape: BispectrumShape, labels: int) -> None:
        super().__init__()
        self.bispectrum, self.shortest = shape.bispectrum, shape.bispectrum.nfft
        widths = [1, *(min(8 << layer, 64) for layer in range(shape.depth))]
        layers: list[nn.Module] = [nn.BatchNorm2d(1)]
        for inputs, outputs in pairwise(widths):
            # Pooling ahead of the ReLU gives the same values for a quarter of the work.
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()]
        shrink = -(-(shape.bispectrum.nfft >> shape.depth) // 32)  # keeps the dense layer within bounds
        side = (shape.bispectrum.nfft >> shape.depth) // shrink
        dense = [nn.Flatten(), nn.Linear(widths[-1] * side**2, self.width), nn.ReLU(), nn.Dropout(0.5)]
        self.layers = nn.Sequential(*layers, nn.AvgPool2d(shrink) if shrink > 1 else nn.Identity(), *dense)
        self.layers.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.classifier = nn.Linear(self.width, labels)

    def forward(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.from_inputs(self.inputs(frames))

    def inputs(self, frames: torch.Tensor) -> torch.Tensor:
        return log_images(self.bispectrum(unit_power(frames)))

    def from_inputs(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.layers(inputs.unsqueeze(1))
        return features, self.classifier(features)


def log_images(images: torch.Tensor) -> torch.Tensor:
    """From bispectra of any scale, (batch, nfft, nfft)."""
    return (images / images.mean((1, 2), keepdim=True).clamp(min=1e-37) + _FLOOR).log()
