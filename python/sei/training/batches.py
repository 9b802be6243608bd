"""Endless training batches, with every emitter equally often, in bounded memory."""

from collections.abc import Iterator

import numpy as np
import torch

from ..data.dataset import Dataset
from ..data.grouping import groups
from ..dsp.power import holds_signal

PAGE_SAMPLES = 1 << 26  # 512 MiB


def usable(data: Dataset) -> np.ndarray:
    """Marks the frames that hold a signal."""
    return np.concatenate([holds_signal(batch.read().numpy()) for batch in data.batches()])


def batches(data: Dataset, size: int, rng: np.random.Generator) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Frames and targets. A data set that fits one page is read once; a larger one, a shuffled page at a time."""
    page = max(PAGE_SAMPLES // data.framing.frame_length // size, 1) * size
    whole = data.read() if len(data) <= page else None
    targets = torch.from_numpy(data.targets)
    while True:
        epoch = _balanced_epoch(data.targets, size, rng)
        for first in range(0, len(epoch), page):
            rows = torch.from_numpy(epoch[first : first + page])
            frames = data[rows.numpy()].read() if whole is None else whole
            for start in range(0, len(rows), size):
                part = rows[start : start + size]
                yield frames[start : start + size].clone() if whole is None else frames[part], targets[part]
            del frames


def _balanced_epoch(targets: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About as many rows as there are frames, in whole batches. Rare emitters' rows repeat."""
    emitters, total = groups(targets).values(), -(-len(targets) // size) * size
    each = -(-total // len(emitters))
    return rng.permutation(np.concatenate([np.resize(rng.permutation(rows), each) for rows in emitters]))[:total]
