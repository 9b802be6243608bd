"""Changing a trained model from a few frames, with its network untouched. Each function returns a new model."""

import copy
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.dataset import UNLABELLED, Dataset
from ..data.finding import Sources
from ..data.grouping import groups
from ..errors import SeiError
from ..files import PathLike
from ..models.gallery import Gallery, Looks
from ..models.identifier import Identifier
from .batches import usable
from .calibration import set_novelty, set_temperature
from .drift import later_looks

FEWEST_FRAMES = 10  # of each emitter
_MOST_FRAMES = 600
_FOLDS = 5
_TAIL_DEVIATIONS = 1.645


def enroll(
    model: Identifier | PathLike, data: Dataset | Sources, label: str | None = None, *, replace_known: bool = False
) -> Identifier:
    """Add each emitter that `data` labels. With a `label`, add that one, or give that name to the only one there."""
    identifier = _copy(model)
    data = _frames(identifier, data, label)
    if (known := [name for name in data.labels if name in identifier.labels]) and not replace_known:
        raise SeiError(f"the model already has {known[0]!r}; add --replace to enrol it anew, or choose with --label")
    twins = {}
    for n, name in enumerate(data.labels):
        named = Counter(row["emitter"] for row in identifier.judge(data[data.targets == n].read()).rows())
        if (twin := named.most_common(1)[0])[0] not in (None, name) and twin[1] > named.total() / 2:
            twins[name] = twin[0]
        _add(identifier, name, data[data.targets == n])
    counts = dict(zip(data.labels, data.counts().tolist(), strict=True))
    return _noted(identifier, {"enrolled": counts, "mistaken_for": twins}, data)


def remove(model: Identifier | PathLike, labels: list[str] | str) -> Identifier:
    """The emitters become strangers."""
    identifier = _copy(model)
    gone = identifier.indices(labels).tolist()
    if len(kept := [n for n in range(len(identifier.labels)) if n not in gone]) < 2:
        raise SeiError("a model needs two or more emitters; removing that would leave fewer")
    names = [identifier.labels[n] for n in gone]
    _relabel(identifier, [identifier.labels[n] for n in kept], names, _gallery(identifier)[kept])
    return _noted(identifier, {"removed": names})


def recalibrate(
    model: Identifier | PathLike, data: Dataset | Sources, label: str | None = None, *, drift_ppm: float | None = None
) -> Identifier:
    """Move emitters' clouds to a new capture, and, if it has them all, set confidence and the threshold."""
    identifier = _copy(model)
    identifier.spec = identifier.spec.replace(rejection=identifier.spec.rejection.replace(drift_ppm=drift_ppm))
    data = _frames(identifier, data, label)
    if strangers := [name for name in data.labels if name not in identifier.labels]:
        raise SeiError(f"the model does not know {strangers[0]!r}; calibrate on its own emitters, or enrol that one")
    data, before = data.relabelled(identifier.labels), _gallery(identifier)
    looks, _ = identifier.looks(frames := data.read())
    accuracy = float(np.mean(looks.logits.argmax(1) == data.targets))
    if accuracy < identifier.spec.training.get("validation_accuracy", 1) / 2:
        raise SeiError(
            f"only {accuracy:.0%} of these frames have the right closest label, which calibration cannot mend; "
            "check the labels, or use `sei enroll --replace`"
        )
    scores = _held_out_scores(before, looks, later_looks(identifier, frames, data.targets, looks), data.targets)
    identifier.gallery = _centred(before, looks, data.targets)
    if data.counts().all():
        looks, _ = identifier.looks(frames)
        set_temperature(identifier, looks.logits, data.targets)
        set_novelty(identifier, data, looks, *scores)
    else:  # the others' threshold must stay where it is
        for label in np.unique(data.targets):
            _align(identifier.gallery, label, scores[0][data.targets == label])
    return _noted(identifier, {"recalibrated": len(data), "accuracy": accuracy}, data)


def _align(gallery: Gallery, label: int, scores: np.ndarray) -> None:
    """Move one emitter's scores to where the threshold expects them. It is their upper tail that must match."""
    usual, spread = gallery.centring
    shift = scores.mean() - usual + _TAIL_DEVIATIONS * max(scores.std(ddof=1) - spread, 0)
    gallery.usual[label] += shift * gallery.scales[0]


def _add(identifier: Identifier, label: str, data: Dataset) -> None:
    gallery, frames = _gallery(identifier), data.read()
    looks, _ = identifier.looks(frames)
    # So few frames show where the cloud lies, but not its shape. That is borrowed from the emitter that suits best.
    deviations = looks.features - looks.features.mean(0)
    spreads = np.square(np.einsum("kij,nj->kni", gallery.features.whiteners, deviations, optimize=True)).sum(2).mean(1)
    scales = np.sqrt(spreads / deviations.shape[1] * (len(data) + 1) / (len(data) - 1)).clip(0.3)
    volumes = gallery.features.log_precisions / deviations.shape[1] - np.log(scales)
    lender, others = int(volumes.argmax()), [n for n, name in enumerate(identifier.labels) if name != label]
    own = np.full(len(data), len(others))
    grown = gallery[[*others, lender]]
    grown.features.whiteners[-1] /= max(scales[lender], 1)
    _relabel(identifier, [*(identifier.labels[n] for n in others), label], [label], _centred(grown, looks, own))
    later = later_looks(identifier, frames, own, identifier.looks(frames)[0])
    _align(_gallery(identifier), -1, _held_out_scores(grown, looks, later, own)[0])


def _centred(gallery: Gallery, looks: Looks, targets: np.ndarray) -> Gallery:
    features, lines = gallery.features.centred(looks.features, targets), gallery.lines.centred(looks.lines, targets)
    return replace(gallery, features=features, lines=lines)


def _held_out_scores(
    gallery: Gallery, looks: Looks, later: Looks, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each stretch of an emitter's frames is scored, as it looks `later`, by clouds that are centred on the others."""
    folds, scores = np.empty(len(targets), int), np.empty((2, len(targets)))
    for rows in groups(targets).values():
        folds[rows] = np.arange(len(rows)) * _FOLDS // len(rows)
    for out in (folds == fold for fold in range(_FOLDS)):
        centred = _centred(gallery, looks[~out], targets[~out])
        scores[:, out] = (
            centred.fingerprint_scores(later[out], targets[out]),
            centred.line_scores(later[out], targets[out]),
        )
    return scores[0], scores[1]


def _relabel(identifier: Identifier, labels: list[str], untrained: list[str], gallery: Gallery) -> None:
    trained = [None if name in untrained else name for name in identifier.spec.trained_labels or identifier.labels]
    identifier.spec, identifier.gallery = identifier.spec.replace(labels=labels, trained_labels=trained), gallery


def _frames(identifier: Identifier, data: Dataset | Sources, label: str | None) -> Dataset:
    data = data if isinstance(data, Dataset) else Dataset.open(data, identifier.framing)
    identifier.framing.check_framer(data.framing)
    present = [name for name, count in zip(data.labels, data.counts(), strict=True) if count]
    if label is None and not present:
        raise SeiError("the recordings have no label; name their emitter with --label")
    if label is not None and (label := label.strip()) not in present:
        if len(present) > 1 or not label:
            raise SeiError(f"the recordings do not have the label {label!r}, but {', '.join(present):.200}")
        data = data.labelled() if present else data
        data = replace(data, labels=[label], targets=np.zeros(len(data), int))
    data = data.relabelled(present if label is None else [label])
    data = data[data.targets != UNLABELLED].balanced(_MOST_FRAMES)
    data = data[usable(data)]
    for name, count in zip(data.labels, data.counts(), strict=True):
        if count < FEWEST_FRAMES:
            raise SeiError(
                f"{name!r} has {count} frames with a signal; it needs {FEWEST_FRAMES}, and a few dozen is better"
            )
    return data


def _copy(model: Identifier | PathLike) -> Identifier:
    return copy.deepcopy(Identifier.of(model))


def _gallery(identifier: Identifier) -> Gallery:
    if identifier.gallery is None:
        raise SeiError("the model has not been trained")
    return identifier.gallery


def _noted(identifier: Identifier, change: dict[str, Any], data: Dataset | None = None) -> Identifier:
    record = identifier.spec.training
    identifier.spec = identifier.spec.replace(training={**record, "changes": [*record.get("changes", []), change]})
    if data:
        role = "training" if "enrolled" in change else "validation"
        identifier.seen[role] = np.union1d(identifier.seen.get(role, np.empty(0, np.int64)), data.digests())
    return identifier
