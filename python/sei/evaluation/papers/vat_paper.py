"""The VAT paper's experiments."""

from typing import Any

import numpy as np

from ...data.dataset import Dataset
from ...models.identifier import Identifier
from ..accuracy import evaluate
from ..curves import one_against_rest
from .findings import Entry, Findings, Run
from .workshop import Conditions, Workshop

_FEWEST_LABELS = 2  # of each emitter


def scored(identifier: Identifier, test: Dataset) -> Run:
    curves = one_against_rest(identifier.judge(test.read()).log_probabilities, test.targets, identifier.labels)
    return {"accuracy": 100 * evaluate(identifier, test).accuracy, "one_against_rest": curves}


def _run(
    shop: Workshop,
    entry: Entry,
    snr_db: float = 10,
    *,
    method: str = "vat",
    ratio: float = 0.1,
    depth: int | None = None,
    **data: Any,
) -> Run:
    """`ratio` is of labelled to unlabelled frames. `method` is `vat`, `plain` or `labels`."""
    frames = entry.pick(500, 2000)
    fewest = min(frames, 0.79 * shop.captures.counts().min()) if shop.captures else frames
    recipe: dict[str, Any] = {"labelled_fraction": min(max(ratio / (1 + ratio), _FEWEST_LABELS / max(fewest, 1)), 0.5)}
    if entry.own:
        length = shop.captures.framing.frame_length if shop.captures else 1024
        recipe |= {"architecture": "bispectrum", "nfft": min(64, 1 << (length.bit_length() - 1)), "augment": False}
        recipe |= {"batch_size": 32, "steps": entry.pick(200, 800), **entry.changes}
    else:
        recipe["steps"] = entry.pick(500, 1500)
    if method != "labels":
        recipe |= {"method": "vat", "variant": "plain" if method == "plain" else "paper" if entry.own else "default"}
    if depth not in (None, 3 if entry.own else 2):
        recipe["depth"] = depth
    return shop.result(Conditions("six", frames, snr_db, **data), recipe, scored)


def convergence(shop: Workshop, entry: Entry) -> Findings:
    run, found = _run(shop, entry), Findings(axes=("Step", "Loss"))
    steps, losses = (np.array([point[key] for point in run["curve"]]) for key in ("step", "validation_loss"))
    unsettled = np.flatnonzero(np.abs(losses - losses[-1]) > 0.1 * np.ptp(losses))
    share = 100 * steps[min(unsettled.max(initial=-1) + 1, len(steps) - 1)] / steps[-1]
    found.add(
        "Share of training after which the validation loss is stable", share, run, paper="40", claim=lambda x: x <= 60
    )
    rise = 100 * (losses[-1] / losses.min() - 1)
    found.add("Its final rise over its lowest (%)", rise, run, paper="none", claim=lambda x: x < 10)
    for name in ("training", "validation"):
        found.plot(name, [(point["step"], point[f"{name}_loss"]) for point in run["curve"]], run)
    return found


def noise(shop: Workshop, entry: Entry) -> Findings:
    snrs_db, names = (0, 4, 10, 20), {"vat": "VAT", "plain": "plain VAT", "labels": "labels only"}
    runs = {method: [_run(shop, entry, snr_db, method=method) for snr_db in snrs_db] for method in names}
    found, claims = Findings(axes=("Es/N0 (dB)", "Accuracy (%)")), {("vat", 4): 83, ("vat", 10): 93}
    for method, row in runs.items():
        for snr_db, run in zip(snrs_db, row, strict=True):
            least = claims.get((method, snr_db))
            stated: dict[str, Any] = (
                {"paper": f"over {least}", "claim": lambda x, least=least: x > least} if least else {}
            )
            found.add(f"{snr_db} dB, {names[method]}", run["accuracy"], run, **stated)
        found.plot(names[method], [(snr_db, run["accuracy"]) for snr_db, run in zip(snrs_db, row, strict=True)], *row)
    for method, paper, least in [("labels", "15 to 20", 15), ("plain", "5 to 10", 5)]:
        # At 0 dB any network may stay near chance, which would make the mean inconclusive.
        pairs = list(zip(runs["vat"], runs[method], strict=True))[1:]
        gain = float(np.mean([ours["accuracy"] - theirs["accuracy"] for ours, theirs in pairs]))
        basis = (run for pair in pairs for run in pair)
        found.add(
            f"VAT's mean gain over {names[method]}, 4 to 20 dB", gain, *basis, paper=paper, claim=float(least).__le__
        )
    return found


def ratio(shop: Workshop, entry: Entry) -> Findings:
    found = Findings(axes=("Labelled to unlabelled (%)", "Accuracy (%)"))
    for snr_db, paper, least in [(10, "over 80", 80), (20, "about 90", 87)]:
        runs = {percent: _run(shop, entry, snr_db, ratio=percent / 100) for percent in (2, 6, 10, 12)}
        for percent, run in runs.items():
            stated: dict[str, Any] = {"paper": paper, "claim": float(least).__lt__} if percent == 2 else {}
            found.add(f"{snr_db} dB, {percent}%", run["accuracy"], run, **stated)
        found.plot(f"{snr_db} dB", [(percent, run["accuracy"]) for percent, run in runs.items()], *runs.values())
    return found


def channel(shop: Workshop, entry: Entry) -> Findings:
    found, snrs_db, names = (
        Findings(axes=("Es/N0 (dB)", "Accuracy (%)")),
        (10, 20),
        {None: "AWGN", "rice": "Rice", "rayleigh": "Rayleigh"},
    )
    runs = {fading: [_run(shop, entry, snr_db, fading=fading) for snr_db in snrs_db] for fading in names}
    for fading, row in runs.items():
        for snr_db, run in zip(snrs_db, row, strict=True):
            found.add(f"{names[fading]}, {snr_db} dB", run["accuracy"], run)
        if fading:
            loss = float(
                np.mean([flat["accuracy"] - run["accuracy"] for flat, run in zip(runs[None], row, strict=True)])
            )
            found.add(f"{names[fading]}'s mean cost", loss, *runs[None], *row, paper="5 to 10", claim=lambda x: x <= 10)
        found.plot(names[fading], [(snr_db, run["accuracy"]) for snr_db, run in zip(snrs_db, row, strict=True)], *row)
    return found


def emitters(shop: Workshop, entry: Entry) -> Findings:
    most = len(shop.captures.labels) if shop.captures else 14
    counts = sorted({max(round(most * share / 14), 2) for share in (6, 10, 14)})
    runs = {
        count: _run(shop, entry, 20, emitters=None if count == (most if shop.captures else 6) else count)
        for count in counts
    }
    found = Findings(axes=("Emitters", "Accuracy (%)"))
    for count, run in runs.items():
        stated: dict[str, Any] = {"paper": "over 85, for 14", "claim": lambda x: x > 85} if count == most else {}
        found.add(f"{count} emitters", run["accuracy"], run, **stated)
    found.plot("20 dB", [(count, run["accuracy"]) for count, run in runs.items()], *runs.values())
    return found


def depth(shop: Workshop, entry: Entry) -> Findings:
    found, runs = (
        Findings(axes=("Layers", "Accuracy (%)")),
        {layers: _run(shop, entry, depth=layers) for layers in range(1, 6)},
    )
    for layers, run in runs.items():
        found.add(f"{layers} layers", run["accuracy"], run)
    behind = max(run["accuracy"] for run in runs.values()) - runs[3]["accuracy"]
    found.add("The best depth's lead over 3 layers", behind, *runs.values(), paper="about 0", claim=lambda x: x < 2)
    found.plot("10 dB", [(layers, run["accuracy"]) for layers, run in runs.items()], *runs.values())
    return found


def thresholds(shop: Workshop, entry: Entry) -> Findings:
    found = Findings(axes=("False positive rate, or recall", "True positive rate, or precision"))
    for key, name in [("roc", "ROC"), ("precision_recall", "Precision-recall")]:
        for snr_db in (0, 4, 10, 20):
            run = _run(shop, entry, snr_db)
            areas = [100 * curve[f"{key}_area"] for curve in run["one_against_rest"].values()]
            found.add(f"{name}, mean area at {snr_db} dB", float(np.mean(areas)), run)
            if snr_db == 10:
                found.add(f"{name}, least area at 10 dB", min(areas), run, paper="over 90", claim=lambda x: x > 90)
                for label, curve in run["one_against_rest"].items():
                    found.plot(label, curve[key], run, panel=f"{name} at 10 dB")
    return found
