"""The default network: learned complex filters, their envelopes and lag products, then small dense layers.

A filter's envelope and the product u(t) conj(v(t - lag)) of two filters do not change with the carrier's
phase. Envelopes show how the amplifier and modulator bend the signal; the products measure frequency.
"""

from typing import Annotated, Literal, cast

import torch
import torch.nn.functional as F
from pydantic import Field, model_validator
from torch import nn

from ..settings import Settings
from .filterbank_kernel import ENVELOPE_FLOOR, FusedFilterBank, Layer
from .network import Network


class FilterBankShape(Settings):
    name: Literal["filterbank"] = "filterbank"
    filters: int = Field(48, ge=1, le=1024)
    stride: int = Field(16, ge=1, le=1024)
    span: int = Field(3, ge=1, le=64)  # a filter's length, in strides
    lags: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = (2, 2, 4, 4, 8, 8, 16, 16)  # of each pair, in strides
    width: int = Field(64, ge=1, le=2048)
    depth: int = Field(2, ge=1, le=16)
    embedding: int = Field(128, ge=1, le=2048)
    coherent: bool = False  # pass on I and Q instead, for frames whose carrier phase is fixed

    @model_validator(mode="after")
    def _enough_filters(self) -> "FilterBankShape":
        if 2 * len(self.lags) > self.filters:
            raise ValueError("each lag needs a pair of filters")
        return self

    def build(self, labels: int, frame_length: int) -> Network:
        return FilterBank(self, labels)


def _along_time(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """Correlate (batch, steps, inputs) with (outputs, span, inputs).

    A channels-last 2-D convolution needs no copies, and on a CPU beats `linear` and `conv1d`.
    """
    y = F.conv2d(x.unsqueeze(1).permute(0, 3, 1, 2), weight.unsqueeze(1).permute(0, 3, 1, 2), bias)
    return y.permute(0, 2, 3, 1).squeeze(1)


class FilterBank(Network):
    fast = True
    samples_at_once = 1 << 22

    def __init__(self, shape: FilterBankShape, labels: int) -> None:
        super().__init__()
        self.shape, self.width = shape, shape.width
        taps = shape.span * shape.stride
        self.taps = nn.Parameter(torch.randn(shape.filters, taps, 2) / (2 * taps) ** 0.5)
        inputs = 2 * shape.filters if shape.coherent else shape.filters + 2 * len(shape.lags)
        self.step_norm = nn.BatchNorm1d(inputs)
        widths = [inputs] + [shape.width] * shape.depth
        self.steps = nn.ModuleList(map(nn.Linear, widths, widths[1:]))
        self.pooled_norm = nn.BatchNorm1d(shape.width)
        self.head = nn.Linear(shape.width, shape.embedding)
        self.classifier = nn.Linear(shape.embedding, labels)
        self._fused: tuple[object, FusedFilterBank] | None = None

    def _step_layers(self) -> list[nn.Linear]:
        return cast(list[nn.Linear], list(self.steps))

    def real_taps(self) -> torch.Tensor:
        """(2 filters, 2 taps): from interleaved I and Q to every filter's I, then every filter's Q."""
        real, imag = self.taps.unbind(-1)
        return torch.cat([torch.stack([real, -imag], -1), torch.stack([imag, real], -1)]).flatten(1)

    def features(self, frames: torch.Tensor) -> torch.Tensor:
        stride, span = self.shape.stride, self.shape.span
        steps = max(frames.shape[-1] // stride, span)
        x = F.pad(torch.view_as_real(frames).flatten(1), (0, 2 * (steps * stride - frames.shape[-1])))
        x = _along_time(x.unflatten(1, (steps, -1)), self.real_taps().unflatten(1, (span, -1)))
        if not self.shape.coherent:
            x = self._without_phase(*x.chunk(2, -1))
        x = self.step_norm(x.flatten(0, 1)).view_as(x)
        for layer in self._step_layers():
            x = F.hardswish(_along_time(x, layer.weight.unsqueeze(1), layer.bias))
        return x.mean(1)

    def embedding(self, features: torch.Tensor) -> torch.Tensor:
        return F.hardswish(self.head(self.pooled_norm(features)))

    def crop_length(self, frame_length: int) -> int:
        longest_lag = max(self.shape.lags, default=0) * self.shape.stride
        return frame_length if self.shape.coherent else min(max(frame_length // 2, 3 * longest_lag // 2), frame_length)

    def matrices(self) -> list[torch.Tensor]:
        return [self.taps, *(layer.weight for layer in self._step_layers()), self.head.weight]

    def _without_phase(self, i: torch.Tensor, q: torch.Tensor) -> torch.Tensor:
        envelopes = torch.addcmul(i * i + ENVELOPE_FLOOR, q, q).sqrt()
        pairs = len(self.shape.lags)
        (ui, vi), (uq, vq) = (part[..., : 2 * pairs].chunk(2, -1) for part in (i, q))
        then = torch.arange(i.shape[1], device=i.device)[:, None] - i.new_tensor(self.shape.lags, dtype=torch.long)
        vi, vq = (part.gather(1, then.clamp(min=0).expand_as(part)) * (then >= 0) for part in (vi, vq))
        return torch.cat([envelopes, ui * vi + uq * vq, uq * vi - ui * vq], -1)

    def forward(self, frames: torch.Tensor, rough: bool = False) -> tuple[torch.Tensor, torch.Tensor]:
        on_cpu = frames.device.type == "cpu" and self.taps.dtype == torch.float32
        if self.training or torch.is_grad_enabled() or not on_cpu or torch.jit.is_tracing():  # type: ignore[attr-defined]
            return super().forward(frames)
        return self._fuse()(frames, rough)

    def roughly(self, frames: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward(frames, rough=True)

    def _fuse(self) -> FusedFilterBank:
        """The fused kernel's weights, made again when any of ours has changed."""
        layers = (self, *self._modules.values(), *self.steps._modules.values())  # `parameters` is ten times slower
        held = (
            t
            for layer in layers
            if layer is not None
            for group in (layer._parameters, layer._buffers)
            for t in group.values()
        )
        key = [(t.data_ptr(), 0 if t.is_inference() else t._version) for t in held if t is not None]
        if (fused := self._fused) is None or fused[0] != key:  # read once: another thread may clear it
            steps: list[Layer] = [(layer.weight, layer.bias) for layer in self._step_layers()]
            scale, shift = _scale_and_shift(self.pooled_norm)
            folded = self.head.weight * scale, (self.head.weight * shift).sum(1) + self.head.bias
            head = [folded, (self.classifier.weight, self.classifier.bias)]
            lags, norm = None if self.shape.coherent else self.shape.lags, _scale_and_shift(self.step_norm)
            fused = self._fused = key, FusedFilterBank(self.real_taps(), self.shape.stride, lags, norm, steps, head)
        return fused[1]

    def train(self, mode: bool = True) -> "FilterBank":
        self._fused = None  # fused optimisers change weights without a trace
        return super().train(mode)


def _scale_and_shift(norm: nn.BatchNorm1d) -> Layer:
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - norm.running_mean * scale
