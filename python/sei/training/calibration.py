"""Making confidence and novelty mean what they say, on held-out frames of known emitters."""

from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import ndtri

from ..data.dataset import Dataset
from ..models.gallery import Looks
from ..models.identifier import Identifier

_LEAST_CORRELATION = 0.1  # frames that are joined live share more than any recording's neighbours can show
_NEIGHBOURS = 8
_KNOTS = 31
_WORST_LINES = 4.0  # a frame that is taken for quite another emitter must not loosen the threshold until noise passes


def set_temperature(identifier: Identifier, logits: np.ndarray, targets: np.ndarray) -> None:
    """The one that makes the targets most likely.

    One error is imagined among the frames, or a flawless validation would claim certainty.
    """
    scores, truths = torch.from_numpy(logits), torch.from_numpy(targets)
    temperatures, doubt = torch.logspace(-1.5, 1, 101), 1 / (len(targets) + 2)
    losses = [F.cross_entropy(scores / t, truths, label_smoothing=doubt) for t in temperatures]
    identifier.spec = identifier.spec.replace(temperature=temperatures[torch.stack(losses).argmin()].item())


def set_novelty(
    identifier: Identifier, data: Dataset, looks: Looks, fingerprint_scores: np.ndarray, line_scores: np.ndarray
) -> None:
    """Make these scores, of the frames of `data`, standard normal."""
    assert identifier.gallery is not None
    count, spread = len(data), fingerprint_scores.std()
    # The scores are in units of the training frames' spread, which stands in where the frames are few.
    centring = np.array([fingerprint_scores.mean(), np.sqrt((count * spread**2 + 4) / (count + 2))])
    gallery = replace(identifier.gallery, centring=centring)
    scores = gallery.scores(fingerprint_scores, line_scores.clip(max=_WORST_LINES))
    shares = np.unique((np.linspace(0, 1, _KNOTS) ** 0.5).clip(1 / (count + 1), count / (count + 1)))
    levels = np.quantile(scores, shares, method="weibull") + 1e-9 * np.arange(len(shares))
    identifier.gallery = replace(gallery, knots=np.stack([levels, ndtri(shares)]))

    novelty = np.interp(scores, levels, ndtri(shares))[:, None]
    errors = torch.from_numpy(looks.logits / identifier.spec.temperature).softmax(1).numpy()
    errors[np.arange(count), data.targets] -= 1
    correlations = {"novelty_correlation": _correlation(novelty, data), "error_correlation": _correlation(errors, data)}
    identifier.spec = identifier.spec.replace(rejection=identifier.spec.rejection.replace(**correlations))


def _correlation(values: np.ndarray, data: Dataset) -> float:
    """Between nearby frames of one emitter in one recording. Without enough of those, frames count as one."""
    order = np.lexsort((data.starts, data.targets, data.origins))
    values, groups = values[order].astype(float), (data.origins * len(data.labels) + data.targets)[order]
    pairs = [(values[lag:] * values[:-lag]).sum(1)[groups[lag:] == groups[:-lag]] for lag in range(1, _NEIGHBOURS + 1)]
    if len(products := np.concatenate(pairs)) < 100:
        return 1.0
    return float(np.clip(products.mean() / (np.square(values).sum(1).mean() + 1e-30), _LEAST_CORRELATION, 1))
