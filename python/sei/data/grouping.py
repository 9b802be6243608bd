"""Rows that share a key, such as an emitter or a recording."""

import numpy as np


def groups(keys: np.ndarray) -> dict[int, np.ndarray]:
    """Each key that occurs, in rising order, with its rows in theirs."""
    order = np.argsort(keys, kind="stable")
    present, firsts = np.unique(keys[order], return_index=True)
    return dict(zip(present.tolist(), np.split(order, firsts)[1:], strict=True))


def ranks(keys: np.ndarray) -> np.ndarray:
    """How many earlier rows have each one's key."""
    order = np.argsort(keys, kind="stable")
    earlier = np.empty(len(keys), np.int64)
    earlier[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return earlier
