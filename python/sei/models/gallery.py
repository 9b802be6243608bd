"""What each known emitter's frames look like, and so how strange a new frame is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from ..dsp.lines import FEWEST_SYMBOLS, STRENGTHS, differentiable_strengths
from ..dsp.lines_kernel import line_strengths
from .clouds import Clouds

MOST_FEATURES = 64
_LEAD_WEIGHT = 1.5  # of a logit, in standard deviations of the features' distance
_LINE_BIAS = 0.13  # added to the lines' excess distance, so that they cause about a fifth of the false rejects


def read_lines(frames: torch.Tensor, period: float) -> np.ndarray:
    return line_strengths(frames.detach().cpu().numpy(), period) if period else np.empty((len(frames), 0))


@dataclass(frozen=True)
class Looks:
    """What is measured of some frames."""

    features: np.ndarray  # the network's, projected
    lines: np.ndarray  # with no column where the gallery has no use for them
    logits: np.ndarray  # before the temperature

    def __getitem__(self, rows: np.ndarray) -> Looks:
        return Looks(self.features[rows], self.lines[rows], self.logits[rows])

    @property
    def leads(self) -> np.ndarray:
        """Of the best logit over the next."""
        top = np.partition(self.logits, -2, 1)[:, -2:]
        return top[:, 1] - top[:, 0]


@dataclass(frozen=True)
class Gallery:
    """Three signs of a stranger: features far from its closest emitter's, a close runner-up, and other spectral lines.

    The first finds emitters unlike any that is known, the second those between two, and the third other modulations.
    """

    projection: np.ndarray  # (the network's features, ours); empty where they are taken as they are
    features: Clouds
    lines: Clouds
    period: np.ndarray  # of a symbol, in samples; 0 where it has no use for lines
    usual: np.ndarray  # each emitter's mean log distance
    scales: np.ndarray  # the spread of that logarithm, and the lead beyond which no more is gained
    centring: np.ndarray  # the mean and the spread of the first two signs together, on held-out frames
    knots: np.ndarray  # (2, n): scores, and the normal deviates that held-out frames show them to be

    def projected(self, features: Any) -> Any:
        """Arrays or tensors."""
        if not self.projection.size:
            return features
        tensors = isinstance(features, torch.Tensor)
        return features @ (torch.from_numpy(self.projection).to(features.device) if tensors else self.projection)

    def looks(self, frames: torch.Tensor, features: np.ndarray, logits: np.ndarray) -> Looks:
        return Looks(self.projected(features), read_lines(frames, float(self.period)), logits)

    def fingerprint_scores(self, looks: Looks, which: np.ndarray) -> np.ndarray:
        return self._combined(
            np.log(self.features.distances(looks.features, which) + 1e-12) - self.usual[which], looks.leads
        )

    def strangeness(
        self, frames: torch.Tensor, features: torch.Tensor, leads: torch.Tensor, label: int
    ) -> torch.Tensor:
        """`scores` under one label, for an attack to descend. A soft maximum keeps both of them in its sight."""
        distances = self.features[[label]].all_distances(self.projected(features))[:, 0]
        mean, spread = self.centring.tolist()
        scores = (self._combined((distances + 1e-12).log() - float(self.usual[label]), leads) - mean) / spread
        if not self.period:
            return scores
        lines = differentiable_strengths(frames, float(self.period))
        return scores.logaddexp(self._line_excess(self.lines[[label]].all_distances(lines)[:, 0]))

    def _combined(self, excess: Any, leads: Any) -> Any:
        spread, ample = self.scales.tolist()
        return excess / spread - _LEAD_WEIGHT * leads.clip(max=ample)

    def line_scores(self, looks: Looks, which: np.ndarray) -> np.ndarray:
        if not self.period:
            return np.full(len(which), -np.inf)
        return self._line_excess(self.lines.distances(looks.lines, which))

    def _line_excess(self, distances: Any) -> Any:
        return (distances + 1e-12) ** 0.5 - STRENGTHS**0.5 + _LINE_BIAS

    def scores(self, fingerprint_scores: np.ndarray, line_scores: np.ndarray) -> np.ndarray:
        return np.maximum((fingerprint_scores - self.centring[0]) / self.centring[1], line_scores)

    def novelty(self, looks: Looks) -> np.ndarray:
        """Standard normal on known emitters' frames, and higher on strangers'."""
        best = looks.logits.argmax(1)
        scores = self.scores(self.fingerprint_scores(looks, best), self.line_scores(looks, best))
        return np.interp(scores, *self.knots) + scores - scores.clip(self.knots[0, 0], self.knots[0, -1])

    def __getitem__(self, which: list[int]) -> Gallery:
        return replace(self, features=self.features[which], lines=self.lines[which], usual=self.usual[which])

    def tensors(self) -> dict[str, torch.Tensor]:
        arrays: dict[str, np.ndarray] = {}
        for name, value in vars(self).items():
            arrays |= {f"{name}.{k}": v for k, v in vars(value).items()} if isinstance(value, Clouds) else {name: value}
        return {name: torch.tensor(array) for name, array in arrays.items()}

    @classmethod
    def of(cls, tensors: Mapping[str, torch.Tensor]) -> Gallery:
        arrays: dict[str, Any] = {name: tensor.numpy() for name, tensor in tensors.items()}
        for name in ("features", "lines"):
            arrays[name] = Clouds(arrays.pop(f"{name}.means"), arrays.pop(f"{name}.whiteners"))
        return cls(**arrays)

    def fits(self, labels: int, width: int, samples: int) -> bool:
        """The kernels check no bounds."""
        size = self.projection.shape[1] if self.projection.size else width
        shapes = [(clouds.means.shape, clouds.whiteners.shape) for clouds in (self.features, self.lines)]
        wanted = [((labels, n), (labels, n, n)) for n in (size, STRENGTHS * bool(self.period))]
        readable = not self.period or 1 <= float(self.period) <= samples / FEWEST_SYMBOLS
        return shapes == wanted and self.usual.shape == (labels,) and readable
