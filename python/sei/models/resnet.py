"""The attack paper's ResNet-18, in one dimension, on I and Q."""

from typing import Literal

import torch
from torch import nn

from ..settings import Settings
from .network import Network


class ResNetShape(Settings):
    name: Literal["resnet18"] = "resnet18"

    def build(self, labels: int, frame_length: int) -> Network:
        return ResNet18(labels)


def _convolution(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    return nn.Sequential(nn.Conv1d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm1d(outputs))


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.path = nn.Sequential(
            _convolution(inputs, outputs, 3, stride),
            nn.ReLU(inplace=True),
            _convolution(outputs, outputs, 3, 1),
        )
        self.shortcut = _convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.path(x) + self.shortcut(x)).relu_()


class ResNet18(Network):
    rotated_in_training = True
    sitters = 150  # it is slow
    width = 512

    def __init__(self, labels: int) -> None:
        super().__init__()
        widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
        stem = [_convolution(2, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool1d(3, 2, 1)]
        self.layers = nn.Sequential(*stem, *map(_Residual, widths, widths[1:]))
        self.classifier = nn.Linear(self.width, labels)

    def features(self, frames: torch.Tensor) -> torch.Tensor:
        return self.layers(torch.stack([frames.real, frames.imag], 1)).mean(-1)

    def crop_length(self, frame_length: int) -> int:
        return min(max(frame_length // 2, 128), frame_length)
