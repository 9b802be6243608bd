"""Accuracy against PSR under each attack, their worst case, and whether the figures can be believed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..attacks.attack import Attack
from ..attacks.budget import check_psrs, lengths
from ..data.dataset import Dataset
from ..data.finding import Sources
from ..data.grouping import ranks
from ..dsp.power import holds_signal
from ..errors import SeiError, choose, whole
from ..files import PathLike
from ..models.identifier import Identifier
from .accuracy import opened, rate, rates_by_label
from .masking import masking_signs

ATTACKS = ("noise", "fgsm", "pgd", "cw", "query", "transfer")
PSRS_DB = (-55, -50, -45, -40, -35, -30, -25, -20)


@dataclass(frozen=True)
class Subject:
    """A model, and the frames that it is attacked on."""

    identifier: Identifier
    frames: torch.Tensor
    truths: np.ndarray
    target: str | None

    def outcome(self, frames: torch.Tensor, rows: np.ndarray) -> dict[str, np.ndarray]:
        """A frame has `held` if it keeps its label or, under a targeted attack, is not given the target's."""
        verdicts = self.identifier.judge(frames)
        correct = verdicts.best == self.truths[rows]
        held = verdicts.best != self.identifier.labels.index(self.target) if self.target else correct
        return {"held": held, "correct": correct.copy(), "rejected": verdicts.unknown}

    def sweep(self, attack: Attack, psrs_db: Sequence[float], source: Identifier | None = None) -> list[dict[str, Any]]:
        """For each PSR, rising: the `outcome` and the `energy` ratio, frame by frame.

        A search skips the frames that have fallen, since what felled them fits every larger budget.
        """
        searches = attack.method in ("pgd", "cw", "query") and source is None
        everything, points = np.arange(len(self.frames)), []
        state = {**self.outcome(self.frames, everything), "energy": np.zeros(len(everything))}
        for psr_db in psrs_db:
            if len(rows := np.flatnonzero(state["held"]) if searches else everything):
                frames, names = self.frames[rows], [self.identifier.labels[n] for n in self.truths[rows]]
                added = attack.replace(psr_db=psr_db)(
                    source or self.identifier, frames, names, target=self.target
                ).cpu()
                ratios = lengths(added.to(torch.complex128)) / lengths(frames.to(torch.complex128))
                for key, values in {
                    **self.outcome(frames + added, rows),
                    "energy": ratios[:, 0].square().numpy(),
                }.items():
                    state[key][rows] = values
            points.append({key: values.copy() for key, values in state.items()})
        return points


def sample(
    identifier: Identifier, data: Dataset | Sources, frames: int, seed: int, without: str | None = None
) -> Dataset:
    """`drawn`, from the model's own emitters, and numbered as in the model."""
    known = opened(identifier, data).relabelled(identifier.labels).labelled()
    return drawn(known[known.targets != identifier.indices(without).item()] if without else known, frames, seed)


def drawn(data: Dataset, frames: int, seed: int) -> Dataset:
    """Up to so many valid frames, at random, and evenly from the emitters."""
    order = np.random.default_rng(seed).permutation(len(data))
    turns = np.argsort(ranks(data.targets[order]), kind="stable")
    chosen = data[np.sort(order[turns[: whole("frames", frames, 1)]])]
    chosen = chosen[holds_signal(chosen.read().numpy())]
    if len(chosen) == 0:
        raise SeiError("there is no valid frame to attack, other than any of the target's own")
    return chosen


def robustness(
    model: Identifier | PathLike,
    data: Dataset | Sources,
    attacks: Sequence[str] | str = "all",
    psrs_db: Sequence[float] = PSRS_DB,
    *,
    norms: Sequence[str] = ("l2", "linf"),
    target: str | None = None,
    surrogate: Identifier | PathLike | None = None,
    frames: int = 1000,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
    **effort: Any,
) -> dict[str, Any]:
    """`effort` is `steps`, `restarts` and `queries`, as in `Attack`. Noise is always there, as the control."""
    psrs_db = check_psrs(psrs_db)
    identifier = Identifier.of(model)
    source = _surrogate(surrogate, identifier) if surrogate else None
    base = Attack(psr_db=psrs_db[0], seed=seed).replace(**effort)
    runs = {"noise": base.replace(method="noise")}
    for name in _names(attacks, source is not None):
        for norm in [norms] if isinstance(norms, str) else norms:
            changes = {"method": "pgd", "stop_early": False} if name == "transfer" else {"method": name}
            runs[f"{name}-{norm}"] = base.replace(norm=norm, **changes)
    chosen = sample(identifier, data, frames, seed, without=target)
    subject = Subject(identifier, chosen.read(), chosen.targets, target)

    sweeps = {}
    for done, (name, attack) in enumerate(runs.items(), 1):
        sweeps[name] = subject.sweep(attack, psrs_db, source if name.startswith("transfer") else None)
        progress(done / (len(runs) + 1))
    clean = identifier.judge(subject.frames).best == subject.truths
    held = {name: np.array([point["held"] for point in points]) for name, points in sweeps.items()}
    # A frame counts only if it withstands every attack, at this PSR and all below it.
    worst = {
        key: np.logical_and.accumulate(np.all([[p[key] for p in s] for s in sweeps.values()], 0))
        for key in ("held", "correct")
    }

    def figures(psr_db: float, correct: np.ndarray, withstood: np.ndarray) -> dict[str, Any]:
        by_emitter = rates_by_label(correct, subject.truths, identifier.labels)
        return {"psr_db": psr_db, **rate(correct), "success": float(1 - withstood.mean()), "per_emitter": by_emitter}

    def reached(energy: np.ndarray) -> float | None:
        return float(10 * np.log10(energy[energy > 0].mean())) if energy.any() else None

    result = {
        "clean": rate(clean),
        "target": target,
        "psr_db": psrs_db,
        "effort": base.model_dump(include={"steps", "restarts", "queries", "seed"}),
        "worst_case": [figures(*point) for point in zip(psrs_db, worst["correct"] & clean, worst["held"], strict=True)],
        "attacks": {
            name: [
                {
                    **figures(psr_db, point["correct"], point["held"]),
                    "rejected": float(point["rejected"].mean()),
                    "psr_reached_db": reached(point["energy"]),
                }
                for psr_db, point in zip(psrs_db, points, strict=True)
            ]
            for name, points in sweeps.items()
        },
        "masked_gradients": masking_signs(identifier, subject.frames, subject.truths, base, psrs_db, held),
    }
    progress(1)
    return result


def _names(attacks: Sequence[str] | str, has_surrogate: bool) -> list[str]:
    asked = [name for entry in ([attacks] if isinstance(attacks, str) else attacks) for name in entry.split(",")]
    everything = tuple(name for name in ATTACKS if name != "transfer")
    table = {"all": everything, **{name: (name,) for name in ATTACKS}}
    names = {name for entry in asked for name in choose("attack", entry, table)}
    if "transfer" in names and not has_surrogate:
        raise SeiError("a transfer attack needs a --surrogate model")
    return [name for name in ATTACKS[1:] if name in names or (name == "transfer" and has_surrogate)]


def _surrogate(model: Identifier | PathLike, victim: Identifier) -> Identifier:
    surrogate = Identifier.of(model).to(victim.device)
    victim.framing.check_rate(surrogate.sample_rate, "the surrogate")
    if surrogate.frame_length != victim.frame_length:
        raise SeiError(
            f"the surrogate takes frames of {surrogate.frame_length} samples, the model {victim.frame_length}"
        )
    if missing := set(victim.labels) - set(surrogate.labels):
        raise SeiError(f"the surrogate lacks the model's label {min(missing)!r}")
    return surrogate
