"""A data set: an index of frames in SigMF recordings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..dsp.framing import Framing, same_rate
from ..errors import SeiError
from .cutting import locate_frames, read_frames
from .digest import digest
from .finding import Sources, find_recordings, natural_key
from .grouping import groups
from .recording import Recording

UNLABELLED = -1
_LONGEST_DEFAULT_FRAME = 16384


@dataclass(frozen=True)
class Dataset:
    """Frame n starts at sample `starts[n]` of `recordings[origins[n]]`, and is of `labels[targets[n]]`."""

    recordings: list[Recording]
    framing: Framing
    labels: list[str]
    origins: np.ndarray
    starts: np.ndarray
    targets: np.ndarray  # UNLABELLED where there is no label

    @classmethod
    def open(
        cls, sources: Sources, framing: Framing | None = None, *, channel: int | None = None, **settings: Any
    ) -> Dataset:
        """Index recordings and folders, by a model's `framing` or else by theirs and any `settings`."""
        recordings = find_recordings(sources, channel)
        if framing is None:
            given = {name: value for name, value in settings.items() if value is not None}
            found = {"frame_length": _common_length(recordings), "sample_rate": _common_rate(recordings)}
            framing = Framing(**{**found, **_common_hint(recordings), **given})
        for recording in recordings:
            framing.check_rate(recording.sample_rate, recording.name)

        names = {label for recording in recordings for label in recording.span_labels if label}
        labels = sorted(names, key=natural_key)
        numbers: dict[str | None, int] = {label: number for number, label in enumerate(labels)}
        numbers[None] = UNLABELLED
        columns = []
        for origin, recording in enumerate(recordings):
            starts, owners = locate_frames(recording, framing)
            targets = np.array([*map(numbers.__getitem__, recording.span_labels), UNLABELLED])[owners]
            columns.append(np.stack([np.full(len(starts), origin), starts, targets])[:, _first_of(starts, targets)])
        dataset = cls(recordings, framing, labels, *np.concatenate(columns, 1))
        if len(dataset) == 0:
            raise SeiError(_why_empty(recordings, framing))
        return dataset

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: np.ndarray | slice) -> Dataset:
        return replace(self, origins=self.origins[which], starts=self.starts[which], targets=self.targets[which])

    def labelled(self) -> Dataset:
        if (self.targets == UNLABELLED).all():
            raise SeiError("no frame has a label; an annotation's core:label names its emitter")
        return self[self.targets != UNLABELLED]

    def without_labels(self) -> Dataset:
        return replace(self, targets=np.full(len(self), UNLABELLED))

    def joined(self, other: Dataset) -> Dataset:
        """These frames, then the other's under these labels. Both were cut by one framing."""
        columns = other.origins + len(self.recordings), other.starts, other.relabelled(self.labels).targets
        merged = map(np.append, (self.origins, self.starts, self.targets), columns)
        return Dataset(self.recordings + other.recordings, self.framing, self.labels, *merged)

    def among(self, other: Dataset) -> np.ndarray:
        """Marks the frames that start where one of the other's does, in the same file."""
        files: dict[tuple[Path, int], int] = {}

        def places(data: Dataset) -> np.ndarray:
            numbers = [
                files.setdefault((r.data_path.resolve(), int(r.offsets[0])), len(files)) for r in data.recordings
            ]
            return np.array(numbers)[data.origins] << 42 | data.starts

        return np.isin(places(self), places(other))

    def thinned(self, samples: int) -> Dataset:
        """Evenly spaced frames, of about so many samples at most, with every label among them."""
        every = -(-len(self) // max(samples // self.framing.frame_length, 1))
        return self[np.union1d(np.arange(0, len(self), max(every, 1)), np.unique(self.targets, return_index=True)[1])]

    def balanced(self, most: int) -> Dataset:
        """Evenly spaced frames of each label, up to so many."""
        kept = np.zeros(len(self), bool)
        for rows in groups(self.targets).values():
            kept[rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]] = True
        return self[kept]

    def digests(self) -> np.ndarray:
        """64 bits for each frame, from its recorded samples alone, so that a copy under any name has the same."""
        digests, length = np.empty(len(self), np.int64), self.framing.frame_length
        for recording, rows in self.by_recording():
            for part in np.array_split(rows, 1 + (len(rows) * length >> 20)):
                digests[part] = digest(recording.gather(self.starts[part], length))
        return digests

    def counts(self) -> np.ndarray:
        """Frames of each label."""
        return np.bincount(self.targets[self.targets != UNLABELLED], minlength=len(self.labels))

    def receiver(self) -> dict[str, Any]:
        """The radio settings on which all of the recordings agree."""
        first, *others = (recording.radio for recording in self.recordings)
        return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}

    def relabelled(self, labels: list[str]) -> Dataset:
        """The same frames, numbered by other `labels`. Those of a label not among them become unlabelled."""
        numbers = {label: number for number, label in enumerate(labels)}
        table = np.array([*(numbers.get(label, UNLABELLED) for label in self.labels), UNLABELLED])
        return replace(self, labels=labels, targets=table[self.targets])

    def by_recording(self) -> Iterator[tuple[Recording, np.ndarray]]:
        """Each recording that has frames here, and their rows."""
        return ((self.recordings[origin], rows) for origin, rows in groups(self.origins).items())

    def read(self) -> torch.Tensor:
        """All of the frames, as complex64 (frames, frame_length)."""
        frames = torch.empty(len(self), self.framing.frame_length, dtype=torch.complex64)
        size = max(1, (1 << 20) // self.framing.frame_length)
        for recording, rows in self.by_recording():
            for first in range(0, len(rows), size):
                part = rows[first : first + size]
                frames[torch.from_numpy(part)] = read_frames(recording, self.starts[part], self.framing)
        return frames

    def batches(self, samples: int = 1 << 20) -> Iterator[Dataset]:
        """The data set in order, in parts of about so many samples."""
        size = max(1, samples // self.framing.frame_length)
        return (self[first : first + size] for first in range(0, len(self), size))


def _first_of(starts: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Drops a frame that repeats an annotation, or that is there both with and without a label."""
    order = np.lexsort((-targets, starts))
    starts, targets = starts[order], targets[order]
    repeated = (np.diff(starts) == 0) & ((np.diff(targets) == 0) | (targets[1:] == UNLABELLED))
    return order[np.append(True, ~repeated)[: len(order)]]


def _common_length(recordings: list[Recording]) -> int:
    """The length of the labelled annotations (of all, if none has a label) when they share one."""
    lengths = np.concatenate([np.diff(recording.spans)[:, 0] for recording in recordings])
    labelled = np.array([label is not None for r in recordings for label in r.span_labels], bool)
    lengths = np.unique(lengths[labelled] if labelled.any() else lengths)
    return int(lengths[0]) if len(lengths) == 1 and 0 < lengths[0] <= _LONGEST_DEFAULT_FRAME else 1024


def _common_hint(recordings: list[Recording]) -> dict[str, Any]:
    """How the recordings ask to be framed, if they all agree."""
    first, *others = (recording.info.get("sei:framing") for recording in recordings)
    return first if isinstance(first, dict) and all(other == first for other in others) else {}


def _common_rate(recordings: list[Recording]) -> float | None:
    rated = [(recording.sample_rate, recording.name) for recording in recordings if recording.sample_rate]
    for rate, name in rated:
        if not same_rate(rate, rated[0][0]):
            raise SeiError(f"sample rates differ: {rated[0][1]} is at {rated[0][0]:.10g} Hz, {name} at {rate:.10g} Hz")
    return rated[0][0] if rated else None


def _why_empty(recordings: list[Recording], framing: Framing) -> str:
    longest = max(np.diff(r.spans if len(r.spans) else r.edges).max() for r in recordings)
    if longest == 0:
        return "the recordings hold no samples"
    if framing.trigger == "burst":
        return f"no burst rises {framing.threshold_db:g} dB above the noise floor in these recordings"
    return (
        f"no frame of {framing.frame_length} samples fits in these recordings: "
        f"the longest annotation or capture has {longest}"
    )
