"""How well one number names the emitter. A model that does no better may have learnt only that number."""

import numpy as np
import torch
from scipy import fft
from sklearn.neighbors import KNeighborsClassifier

from ..data.dataset import UNLABELLED, Dataset
from ..data.grouping import ranks
from ..dsp.offset import carrier_offset
from ..dsp.power import holds_signal, unit_power

_SAMPLES = 1 << 22  # looked at in all, unless that leaves an emitter fewer frames than below
_FEWEST_FRAMES, _MOST_FRAMES = 12, 600
_LONGEST_FRAME = 16384


def baselines(data: Dataset, seed: int = 0) -> dict[str, float]:
    """The balanced accuracy of `power` alone, of `carrier_offset` alone, and of `chance`.

    Nearest neighbours are fitted on a random two thirds of a sample of each emitter's frames, and scored on the rest.
    """
    share = _SAMPLES // data.framing.frame_length // max(int(np.count_nonzero(data.counts())), 1)
    sample = _sample_of_each(data, min(max(share, _FEWEST_FRAMES), _MOST_FRAMES), np.random.default_rng(seed))
    features, targets = _features(sample)
    kept = np.bincount(targets, minlength=1)[targets] >= 2
    features, (labels, targets) = features[kept], np.unique(targets[kept], return_inverse=True)
    chance = 1 / max(len(labels), 1)
    if len(labels) < 2:
        return {"power": chance, "carrier_offset": chance, "chance": chance}

    fitted = ranks(targets) % 3 != 1
    # No one estimator suits every waveform, so the fitted part alone chooses among them.
    inner = ranks(targets[fitted]) % 2 == 0
    offsets = max(features.T[1:], key=lambda values: _accuracy(values[fitted], targets[fitted], inner))
    return {
        "power": _accuracy(features[:, 0], targets, fitted),
        "carrier_offset": _accuracy(offsets, targets, fitted),
        "chance": chance,
    }


def _sample_of_each(data: Dataset, count: int, rng: np.random.Generator) -> Dataset:
    """Up to `count` labelled frames of each emitter, in a random order."""
    rows = rng.permutation(np.flatnonzero(data.targets != UNLABELLED))
    return data[rows[ranks(data.targets[rows]) < count]]


def _features(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """For each frame that holds a signal: its log power and five estimates of its offset; and its target."""
    rows, targets, first = [np.empty((0, 6))], [np.empty(0, np.int64)], None
    for batch in data.batches():
        frames = batch.read()[:, :_LONGEST_FRAME]
        good = holds_signal(frames.numpy())
        if not good.any():
            continue
        frames = frames[torch.from_numpy(good)]
        power = np.log(np.mean(np.abs(frames.numpy().astype(np.complex128)) ** 2, 1))
        unit = unit_power(frames).numpy()
        first = unit[0] if first is None else first
        # A power of PSK or QAM has a line, and so has a repeated preamble times another's conjugate.
        squared = unit * unit
        lines = map(_line, (squared, fourth := squared * squared, fourth * fourth, unit * first.conj()))
        rows.append(np.stack([power, carrier_offset(frames).numpy(), *lines], 1))
        targets.append(batch.targets[good])
    return np.concatenate(rows), np.concatenate(targets)


def _line(signals: np.ndarray) -> np.ndarray:
    """The frequency of each row's strongest line, between the bins, in cycles a sample."""
    size = fft.next_fast_len(2 * signals.shape[1])
    spectra = np.abs(fft.fft(signals, size))
    peaks = spectra.argmax(1)
    below, at, above = (spectra[np.arange(len(peaks)), (peaks + step) % size].astype(float) for step in (-1, 0, 1))
    return ((peaks + (above - below) / np.maximum(4 * at - 2 * (above + below), 1e-30)) / size + 0.5) % 1 - 0.5


def _accuracy(values: np.ndarray, targets: np.ndarray, fitted: np.ndarray) -> float:
    if fitted.all():
        return 0.0
    counts = np.bincount(targets[fitted])
    neighbours = KNeighborsClassifier(int(np.sqrt(np.median(counts)))).fit(values[fitted, None], targets[fitted])
    answers = (neighbours.predict_proba(values[~fitted, None]) / counts).argmax(1)
    right, scored = np.bincount(targets[~fitted], answers == targets[~fitted]), np.bincount(targets[~fitted])
    return float(np.mean(right[scored > 0] / scored[scored > 0]))
