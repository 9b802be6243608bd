"""Giving a trained network its gallery, so that it can call a frame unknown."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from ..data.dataset import Dataset
from ..dsp.lines import symbol_period
from ..models.clouds import Clouds, shared_covariance
from ..models.gallery import MOST_FEATURES, Gallery, Looks, read_lines
from ..models.identifier import Identifier
from .calibration import set_novelty, set_temperature
from .drift import USUAL_DRIFT_PPM, drifted, later_looks
from .selection import Selection

_MOST_SAMPLES = 1 << 25
_FEWEST_TO_CALIBRATE = 200
_FEWEST_SAMPLES = 32  # for the spectral lines to be seen


def portray(identifier: Identifier, data: Selection, augment: Callable[[torch.Tensor], torch.Tensor]) -> None:
    """The clouds are those of training frames, as they are and augmented. Held-out frames calibrate them."""
    most = identifier.network.sitters
    sitters, held = data.training.balanced(most), data.validation
    set_temperature(identifier, identifier.looks(held.read())[0].logits, held.targets)
    if data.unlabelled:
        # A few labelled frames cannot show a cloud, so the others stand in under their closest labels.
        guessed = data.unlabelled.thinned(_MOST_SAMPLES // 2)
        guessed = replace(guessed, targets=identifier.judge(guessed.read()).best.clip(0))
        spared = (np.arange(len(guessed)) % 3 == 0) & (len(held) < _FEWEST_TO_CALIBRATE)
        sitters, held = sitters.joined(guessed[~spared].balanced(most)), held.joined(guessed[spared])
    identifier.gallery = _gallery(identifier, sitters.thinned(_MOST_SAMPLES), augment)
    looks, _ = identifier.looks(frames := held.read())
    if not data.session:
        looks = later_looks(identifier, frames, held.targets, looks)
    best = looks.logits.argmax(1)
    scores = identifier.gallery.fingerprint_scores(looks, best), identifier.gallery.line_scores(looks, best)
    set_novelty(identifier, held, looks, *scores)


def _gallery(identifier: Identifier, data: Dataset, augment: Callable[[torch.Tensor], torch.Tensor]) -> Gallery:
    examples = identifier.unmasked(data.thinned(1 << 20).read())
    period = symbol_period(examples) if identifier.network.uses_lines and examples.shape[1] >= _FEWEST_SAMPLES else 0.0
    columns = []
    for batch in data.batches():
        clean = batch.read().to(identifier.device)
        for frames, every in [(clean, 1), (drifted(identifier, augment(clean), batch.targets, USUAL_DRIFT_PPM), 3)]:
            looks, valid = identifier.looks(frames)
            lines = read_lines(identifier.unmasked(frames), period)
            # Augmented frames count less for the lines, which they would blur until other modulations fit.
            counted = np.arange(len(frames)) % every == 0
            columns.append([column[valid] for column in (looks.features, lines, looks.logits, batch.targets, counted)])
    features, lines, logits, targets, counted = map(np.concatenate, zip(*columns, strict=True))
    count, projection = len(identifier.labels), _projection(features.astype(float), targets)
    looks = Looks(features @ projection if projection.size else features, lines, logits)
    clouds = Clouds.fit(looks.features, targets, count)
    distances = np.log(clouds.distances(looks.features, targets) + 1e-12)
    usual = np.bincount(targets, distances, count) / np.bincount(targets, minlength=count)
    return Gallery(
        projection=projection,
        features=clouds,
        lines=Clouds.fit(lines[counted], targets[counted], count)
        if period
        else Clouds(np.empty((count, 0)), np.empty((count, 0, 0))),
        period=np.array(period),
        usual=usual,
        scales=np.array([max((distances - usual[targets]).std(), 0.1), np.quantile(looks.leads, 0.9)]),
        centring=np.array([0.0, 1.0]),
        knots=np.zeros((2, 1)),
    )


def _projection(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For a wide network: the directions in which emitters differ most, then those in which frames do."""
    if features.shape[1] <= MOST_FEATURES:
        return np.empty((0, 0), np.float32)
    means = np.array([features[targets == k].mean(0) for k in range(targets.max() + 1)])
    within = shared_covariance(features - means[targets], features.var(0))
    scale = np.sqrt(within.diagonal())
    whitener = np.linalg.inv(np.linalg.cholesky(within))
    telling = whitener.T @ np.linalg.svd((means - means.mean(0)) @ whitener.T, full_matrices=False)[2].T
    telling = telling[:, : min(len(means) - 1, MOST_FEATURES // 2)]
    varying = np.linalg.eigh(within / np.outer(scale, scale))[1][:, ::-1] / scale[:, None]
    return np.column_stack([telling, varying])[:, :MOST_FEATURES].astype(np.float32)
