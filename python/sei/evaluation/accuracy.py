"""Accuracy on labelled frames, scored on the closest label."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..data.dataset import UNLABELLED, Dataset
from ..data.finding import Sources
from ..data.grouping import groups
from ..errors import SeiError
from ..files import PathLike
from ..models.identifier import Identifier
from ..models.spec import Rejection
from .open_set import calibration_error, open_set


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a rate. It takes frames as independent, which those of one capture are not."""
    z = 1.959964
    centre, half = hits + z * z / 2, z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return max((centre - half) / (trials + z * z), 0.0), min((centre + half) / (trials + z * z), 1.0)


def rate(hits: np.ndarray) -> dict[str, Any]:
    """Booleans -> their count, share and interval."""
    return {
        "frames": len(hits),
        "accuracy": float(hits.mean()),
        "interval": wilson_interval(int(hits.sum()), len(hits)),
    }


def rates_by_label(hits: np.ndarray, truths: np.ndarray, labels: list[str]) -> dict[str, Any]:
    return {labels[n]: rate(hits[rows]) for n, rows in groups(truths).items()}


@dataclass(frozen=True)
class Evaluation:
    """Of labelled frames. Those of labels that the model lacks are strangers, and count for the rejection alone."""

    labels: list[str]
    truths: np.ndarray  # indices into `labels`; UNLABELLED for a stranger
    answers: np.ndarray  # likewise; -1 for a frame of zeros, NaN or infinity, which counts as wrong
    doubts: np.ndarray  # the log-odds against each answer
    novelty: np.ndarray
    rejection: Rejection
    strangers: dict[str, int]  # the frames of each such label
    seen: dict[str, int]  # the frames that the model met in `training` and `validation`, and those `left_out`
    data: Dataset = field(repr=False)  # the frames that were scored

    @property
    def hits(self) -> np.ndarray:
        return (self.truths == self.answers)[self.truths != UNLABELLED]

    @property
    def accuracy(self) -> float:
        return float(self.hits.mean())

    @property
    def confusion(self) -> np.ndarray:
        """[true label, closest label] -> frames."""
        size, named = len(self.labels), (self.answers >= 0) & (self.truths != UNLABELLED)
        return np.bincount(self.truths[named] * size + self.answers[named], minlength=size**2).reshape(size, size)

    def summary(self) -> dict[str, Any]:
        known, valid = self.truths != UNLABELLED, self.answers >= 0
        emitters, unknown = (
            rates_by_label(self.hits, self.truths[known], self.labels),
            self.novelty > self.rejection.threshold,
        )
        return {
            **rate(self.hits),
            "balanced_accuracy": float(np.mean([point["accuracy"] for point in emitters.values()])),
            "invalid_frames": int(np.count_nonzero(known & ~valid)),
            "rejected": float((unknown & valid)[known].mean()),
            "false_reject_rate": self.rejection.false_reject_rate,
            "calibration_error": calibration_error(self.doubts[known], self.hits),
            "per_emitter": emitters,
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
            "strangers": self.strangers,
            "open_set": open_set(~known[valid], self.novelty[valid], self.doubts[valid], unknown[valid]),
            "seen": self.seen,
        }


def opened(identifier: Identifier, data: Dataset | Sources) -> Dataset:
    """The labelled frames, cut as the model wants them."""
    data = (data if isinstance(data, Dataset) else Dataset.open(data, identifier.framing)).labelled()
    identifier.framing.check_framer(data.framing)
    if not any(label in identifier.labels for label, count in zip(data.labels, data.counts(), strict=True) if count):
        theirs, ours = ", ".join(data.labels), ", ".join(identifier.labels)
        raise SeiError(f"the data's labels ({theirs:.100}) are none of the model's ({ours:.100})")
    return data


def _unseen(identifier: Identifier, data: Dataset, keep_seen: bool) -> tuple[Dataset, dict[str, int]]:
    """The frames that the model was not trained on, and a count of those that it has met."""
    digests = data.digests() if identifier.seen else np.zeros(len(data))
    trained, validated = (np.isin(digests, identifier.seen.get(role, ())) for role in ("training", "validation"))
    seen = {
        "training": int(trained.sum()),
        "validation": int(validated.sum()),
        "left_out": 0 if keep_seen else int(trained.sum()),
    }
    kept = data if keep_seen else data[~trained]
    if (kept.relabelled(identifier.labels).targets == UNLABELLED).all():
        raise SeiError("the model was trained on all of these frames; evaluate on others, or add --keep-seen")
    return kept, seen


def evaluate(model: Identifier | PathLike, data: Dataset | Sources, *, keep_seen: bool = False) -> Evaluation:
    """Frames that the model was trained on are left out, unless `keep_seen`."""
    identifier = Identifier.of(model)
    data, seen = _unseen(identifier, opened(identifier, data), keep_seen)
    counts = zip(data.labels, data.counts().tolist(), strict=True)
    strangers = {label: count for label, count in counts if count and label not in identifier.labels}
    verdicts = (identifier.judge(batch.read()) for batch in data.batches())
    answers, doubts, novelty = map(np.concatenate, zip(*((v.best, v.doubts, v.novelty) for v in verdicts), strict=True))
    truths = data.relabelled(identifier.labels).targets
    return Evaluation(
        identifier.labels, truths, answers, doubts, novelty, identifier.spec.rejection, strangers, seen, data
    )
