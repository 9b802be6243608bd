"""The attack paper's experiments. As there, attacks bound each I and Q, and are added to received frames."""

from typing import Any

import numpy as np

from ...data.dataset import Dataset
from ...models.identifier import Identifier
from ..robustness import robustness
from .findings import Entry, Findings, Run
from .workshop import Conditions, Workshop

_ATTACKS = {"fgsm-linf": "FGSM", "cw-linf": "C&W", "pgd-linf": "PGD"}
# Table 4, without AT and with it: clean, each attack, and their mean.
_TABLE_4 = {False: (99.52, 62.84, 50.24, 52.79, 55.29), True: (96.49, 89.79, 82.14, 84.85, 85.59)}
# Table 5's rows for PGD, R1 to R20.
_TABLE_5 = {
    False: (
        55.17,
        77.27,
        74.51,
        2.7,
        95.24,
        83.33,
        100,
        56,
        86.67,
        0,
        18.75,
        31.03,
        82.14,
        0,
        3.7,
        91.67,
        21.43,
        50,
        75.86,
        50,
    ),
    True: (
        100,
        100,
        98.18,
        69.7,
        100,
        100,
        100,
        94.44,
        100,
        36,
        81.82,
        66.67,
        100,
        88,
        50,
        100,
        32.14,
        100,
        100,
        68.29,
    ),
}
_WITH = {False: "no AT", True: "AT"}


def recipe(entry: Entry, psr_db: float | None, steps: tuple[int, int], batch_size: int) -> dict[str, Any]:
    """`steps` are the paper's network's, and ours. `batch_size` is the paper's."""
    hardening = {"method": "at", "psr_db": psr_db} if psr_db else {}
    if not entry.own:
        return {**hardening, "steps": steps[1]}
    network = {"architecture": "resnet18", "augment": False, "validation": "random", "patience": 20}
    return {
        **network,
        **hardening,
        **({"defence": "paper"} if psr_db else {}),
        "steps": steps[0],
        "batch_size": batch_size,
        **entry.changes,
    }


def attacked(identifier: Identifier, test: Dataset, psrs_db: list[float], frames: int) -> Run:
    return robustness(identifier, test, "fgsm,cw,pgd", psrs_db, norms=["linf"], frames=frames, steps=10)


def _at(run: Run, attack: str, psr_db: float, emitter: str | None = None) -> float:
    point = run["attacks"][attack][run["psr_db"].index(psr_db)]
    return 100 * (point["per_emitter"][emitter] if emitter else point)["accuracy"]


def _mean(run: Run, psr_db: float) -> float:
    return float(np.mean([_at(run, attack, psr_db) for attack in _ATTACKS]))


def _plot(found: Findings, runs: dict[bool, Run]) -> None:
    for hardened, run in runs.items():
        for attack, name in {**_ATTACKS, "noise": "Noise"}.items():
            found.plot(f"{name}, {_WITH[hardened]}", [(psr, _at(run, attack, psr)) for psr in run["psr_db"]], run)


def _table_4(found: Findings, runs: dict[bool, Run], psr_db: float, case: str, reference: bool) -> None:
    for hardened, run in runs.items():
        values = {
            "clean": 100 * run["clean"]["accuracy"],
            **{name: _at(run, key, psr_db) for key, name in _ATTACKS.items()},
        }
        for (name, value), paper in zip(
            {**values, "mean of the attacks": _mean(run, psr_db)}.items(), _TABLE_4[hardened], strict=True
        ):
            found.add(f"{case}, {_WITH[hardened]}: {name}", value, run, paper=f"{paper}" if reference else "")


def _table_5(found: Findings, runs: dict[bool, Run], psr_db: float, case: str, reference: bool) -> None:
    for n, label in enumerate(runs[False]["worst_case"][0]["per_emitter"]):
        for hardened, run in runs.items():
            paper = f"{_TABLE_5[hardened][n]}" if reference else ""
            found.add(f"{case}, {label}, {_WITH[hardened]}: PGD", _at(run, "pgd-linf", psr_db, label), run, paper=paper)


def radar(shop: Workshop, entry: Entry) -> Findings:
    conditions, steps = Conditions("pulses", entry.pick(100, 300)), entry.pick((300, 800), (1500, 2500))
    asked = {"psrs_db": [-40, -36, -32, -28, -25, -22, -18, -14, -10, -5, 0], "frames": entry.pick(100, 400)}
    runs = {
        at: shop.result(conditions, recipe(entry, -32 if at else None, steps, 32), attacked, **asked)
        for at in (False, True)
    }
    found, (plain, hardened) = Findings(axes=("PSR (dB)", "Accuracy (%)")), runs.values()
    _table_4(found, runs, -32, "Table 4, -32 dB", reference=True)
    found.add(
        "AT's gain at -32 dB",
        _mean(hardened, -32) - _mean(plain, -32),
        plain,
        hardened,
        paper="30.3",
        claim=lambda x: x > 20,
    )
    found.add("No AT, PGD at -25 dB", _at(plain, "pgd-linf", -25), plain, paper="under 10", claim=lambda x: x < 10)
    found.add("AT, FGSM at -22 dB", _at(hardened, "fgsm-linf", -22), hardened, paper="69", claim=lambda x: x >= 60)
    found.add("AT, PGD at -10 dB", _at(hardened, "pgd-linf", -10), hardened, paper="fails", claim=lambda x: x < 20)
    lead = _at(plain, "noise", -22) - _at(plain, "pgd-linf", -22)
    found.add(
        "No AT, noise's lead over PGD at -22 dB", lead, plain, paper="noise does less harm", claim=lambda x: x > 5
    )
    _table_5(found, runs, -32, "Table 5", reference=shop.captures is None)
    _plot(found, runs)
    return found


def qpsk(shop: Workshop, entry: Entry, snr_db: float) -> Findings:
    conditions, steps = Conditions("paper", entry.pick(300, 1000), snr_db), entry.pick((150, 2500), (2000, 3000))
    asked = {"psrs_db": [-70, -50, -45, -40, -35, -30], "frames": entry.pick(40 if entry.own else 200, 200)}
    runs = {
        at: shop.result(conditions, recipe(entry, -45 if at else None, steps, 16), attacked, **asked)
        for at in (False, True)
    }
    found, (plain, hardened) = Findings(axes=("PSR (dB)", "Accuracy (%)")), runs.values()
    found.add("No AT: clean", 100 * plain["clean"]["accuracy"], plain, paper="over 90", claim=lambda x: x > 90)
    for psr_db, paper in [(-70, "up to 25.72"), (-50, "up to 24.04")]:
        gain = _mean(hardened, psr_db) - _mean(plain, psr_db)
        found.add(f"AT's gain at {psr_db} dB", gain, plain, hardened, paper=paper, claim=lambda x: x > 15)
    found.add("AT, PGD at -35 dB", _at(hardened, "pgd-linf", -35), hardened, paper="fails", claim=lambda x: x < 20)
    _table_4(found, runs, -45, "-45 dB", reference=False)
    _table_5(found, runs, -45, "-45 dB", reference=False)
    _plot(found, runs)
    return found
