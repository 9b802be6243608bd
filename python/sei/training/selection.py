"""Which frames training learns from, with their labels or without, and which it holds out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from ..data.dataset import UNLABELLED, Dataset
from ..data.finding import Sources
from ..data.splits import hide_labels, sessions_of, split
from ..dsp.power import power_spectrum, unit_power
from ..errors import SeiError
from .batches import PAGE_SAMPLES, usable
from .recipe import Recipe

_BINS = 32
_LEAST_COLOUR = 0.1  # below this, a labelled frame's spectrum is as flat as noise


@dataclass(frozen=True)
class Selection:
    training: Dataset
    validation: Dataset  # few enough to hold in memory
    description: str  # of the validation frames
    session: str | None  # the one that they are, if any
    unlabelled: Dataset | None  # for `vat`


def select(
    data: Dataset, unlabelled: Dataset | Sources | None, recipe: Recipe, note: Callable[[str], None]
) -> Selection:
    """Labels are hidden first, so that nothing after that can read them."""
    data.labelled()
    if len(data.labels) < 2:
        raise SeiError(f"the data has only one label ({data.labels[0]!r}); telling emitters apart needs two or more")
    if unlabelled is not None:
        if recipe.method != "vat":
            raise SeiError("only --method vat learns from unlabelled data")
        data = data.joined(open_unlabelled(unlabelled, data).without_labels())
    if recipe.labelled_fraction:
        data = hide_labels(data, recipe.labelled_fraction, recipe.seed)
    if recipe.method != "vat" and (count := np.count_nonzero(data.targets == UNLABELLED)):
        note(f"Leaving out {count} frames that have no label; --method vat would learn from them.")
        data = data[data.targets != UNLABELLED]
    if not (good := usable(data)).all():
        example = data.recordings[data.origins[good.argmin()]].name
        note(f"Leaving out {np.count_nonzero(~good)} frames of zeros, NaN or infinity, the first in {example}.")
    data = data[good]
    labelled, pool = data[data.targets != UNLABELLED], None
    parts = split(labelled, recipe.validation, recipe.seed)
    if recipe.method == "vat":
        pool = _busy(data[data.targets == UNLABELLED], labelled, note)
        if recipe.validation == "auto" and len(pool) and np.mean(sessions_of(pool) == parts.session) > 2 / 3:
            parts = split(labelled, "tail")  # that session cannot be spared
        pool = pool[~pool.among(parts.validation) & (sessions_of(pool) != parts.session)]
        if len(pool) == 0:
            raise SeiError("--method vat needs frames without labels: give --unlabelled DATA or --labelled-fraction")
    return Selection(
        parts.training, parts.validation.thinned(PAGE_SAMPLES // 4), parts.description, parts.session, pool
    )


def _busy(pool: Dataset, labelled: Dataset, note: Callable[[str], None]) -> Dataset:
    """Without the frames of an idle band, which would be learned as an emitter. Their spectrum gives them away."""

    def spectra(data: Dataset) -> torch.Tensor:
        size = min(_BINS, data.framing.frame_length)
        power = power_spectrum(unit_power(data.read()).unfold(1, size, size), size).mean(1)
        return power / power.mean(1, keepdim=True) - 1

    known = spectra(labelled.thinned(1 << 20))
    usual = known.mean(0) / _BINS
    weakest = (known @ usual).quantile(0.02).item()
    if len(pool) == 0 or weakest < _LEAST_COLOUR:
        return pool
    busy = np.concatenate([(spectra(batch) @ usual).numpy() for batch in pool.batches()]) > weakest / 4
    if not busy.all():
        note(f"Leaving out {np.count_nonzero(~busy)} unlabelled frames with next to nothing in the signal's band.")
    return pool[busy]


def open_unlabelled(unlabelled: Dataset | Sources, labelled: Dataset, channel: int | None = None) -> Dataset:
    try:
        opened = (
            unlabelled
            if isinstance(unlabelled, Dataset)
            else Dataset.open(unlabelled, labelled.framing, channel=channel)
        )
        labelled.framing.check_framer(opened.framing)
    except SeiError as error:
        raise SeiError(f"the unlabelled data: {error}".replace("the model's", "the labelled data's")) from None
    return opened
