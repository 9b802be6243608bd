"""The data and the trained models behind an experiment, kept on disk so that an interrupted one goes on."""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ... import __version__
from ...data import scenarios
from ...data.dataset import Dataset
from ...data.simulation import simulate
from ...data.splits import last_share
from ...data.writing import write_meta
from ...dsp.channel import Channel
from ...errors import SeiError
from ...files import whole_file
from ...models.identifier import Identifier
from ...training.trainer import train

_TEST_SHARE = 0.2
_MOST_NOISE = 0.02  # few validation frames must make a run inconclusive, not excuse it
_STILL_RISING = 0.03  # of accuracy, from the middle of training to its end


@dataclass(frozen=True)
class Conditions:
    """What a run's data are like. On a user's captures, the noise and the fading are added."""

    preset: str
    frames: int  # of each emitter, to train on
    snr_db: float | None = None
    fading: str | None = None
    emitters: int | None = None


@dataclass
class Workshop:
    folder: Path
    scratch: Path
    captures: Dataset | None
    seed: int
    device: str
    note: Callable[[str], None]
    sizes: set[str] = field(default_factory=set)  # of the runs so far, in words

    def result(
        self, conditions: Conditions, recipe: dict[str, Any], probe: Callable[..., dict[str, Any]], **asked: Any
    ) -> dict[str, Any]:
        """What `probe` finds on the test frames, and whether the training converged. `asked` goes to `probe`."""
        network, most = recipe.get("architecture", "filterbank"), "up to " * bool(self.captures)
        attacked = f", and up to {asked['frames']} attacked" if "frames" in asked else ""
        self.sizes.add(f"{network}: {recipe['steps']} steps on {most}{conditions.frames} frames an emitter{attacked}")
        own = self.captures and [
            self.captures.labels,
            int(self.captures.thinned(1 << 20).digests().sum()),
            len(self.captures),
        ]
        run = _key(__version__, vars(conditions), recipe, self.seed, own)
        model, stored = (
            self.folder / "runs" / f"{run}.model",
            self.folder / "runs" / f"{run}-{_key(probe.__name__, asked)}.json",
        )
        if not (stored.exists() and model.exists()):
            training, test = self._data(conditions)
            if not model.exists():
                self.note(f"Training {_described(recipe)} on {_described(vars(conditions))}.")
                checkpoint = model.with_suffix(".checkpoint")
                train(training, seed=self.seed, device=self.device, checkpoint=checkpoint, **recipe).save(model)
                checkpoint.unlink(missing_ok=True)
            with whole_file(stored) as scratch:
                scratch.write_text(
                    json.dumps(probe(Identifier.of(model, self.device), test, **asked)), encoding="utf-8"
                )
        spec = Identifier.load(model).spec
        settled = converged(spec.training, len(spec.labels))
        return {**json.loads(stored.read_bytes()), "converged": settled, "curve": spec.training["curve"]}

    def _data(self, conditions: Conditions) -> tuple[Dataset, Dataset]:
        folder = self.scratch / _key(vars(conditions))
        if not folder.exists():
            for n, (part, frames) in enumerate(
                [("train", conditions.frames), ("test", math.ceil(conditions.frames / 4))]
            ):
                if self.captures:
                    self._degrade(folder / part, replace(conditions, frames=frames), held=part == "test")
                else:
                    changes = {**vars(conditions), "frames": frames}
                    simulate(
                        folder / part, scenarios.preset(changes.pop("preset"), **changes), seed=2 * self.seed + 1 + n
                    )
        return Dataset.open(folder / "train"), Dataset.open(folder / "test")

    def _degrade(self, folder: Path, conditions: Conditions, held: bool) -> None:
        """The last fifth of each emitter's frames is the test."""
        assert self.captures is not None
        data, rng = self.captures, np.random.default_rng([self.seed, held])
        data = data[last_share(data.targets, np.arange(len(data)), 1, _TEST_SHARE) == held].balanced(conditions.frames)
        channel = Channel(snr_db=conditions.snr_db).replace(fading=conditions.fading)
        if missing := [label for label, count in zip(data.labels, data.counts(), strict=True) if not count]:
            raise SeiError(f"emitter {missing[0]!r} has too few frames to train and to test on")
        folder.mkdir(parents=True)
        for n, label in enumerate(data.labels[: conditions.emitters]):
            frames = channel(data[data.targets == n].read(), rng).numpy()
            frames.tofile(folder / f"{n}.sigmf-data")
            spans = [{"core:sample_start": 0, "core:sample_count": frames.size, "core:label": label}]
            info = {"core:sample_rate": data.framing.sample_rate, "sei:framing": {"frame_length": frames.shape[1]}}
            write_meta(folder / f"{n}.sigmf-meta", info, [{"core:sample_start": 0}], spans, durable=False)


def converged(record: dict[str, Any], labels: int) -> bool:
    """Whether validation left chance behind, and either gained little in the second half or has little to gain."""
    scores = [point["validation_accuracy"] for point in record["curve"]]
    fifth = max(len(scores) // 5, 1)
    middle, end = np.mean(scores[len(scores) // 2 - fifth // 2 :][:fifth]), np.mean(scores[-fifth:])
    noise = math.sqrt(end * (1 - end) / record["validation_frames"])
    rising = min(end - middle, 1 - scores[-1])
    return bool(end > 1 / labels + max(noise, 0.05) and rising <= _STILL_RISING + min(noise, _MOST_NOISE))


def _key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _described(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in values.items()
        if value is not None
    )
