"""Running an experiment by its name, and writing what it found."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ...data.dataset import Dataset
from ...data.finding import Sources
from ...errors import choose
from ...files import PathLike, as_path, whole_file
from ..csv_file import write_csv
from ..figures import colour, new_figure, plain, save_figure
from . import attack_paper, vat_paper
from .findings import Entry, Findings
from .workshop import Workshop

EXPERIMENTS: dict[str, tuple[Callable[[Workshop, Entry], Findings], str]] = {
    "attack-pulses": (attack_paper.radar, "Tables 4 and 5 and the PSR sweep, on radar pulses"),
    **{
        f"attack-qpsk-{snr}": (partial(attack_paper.qpsk, snr_db=snr), f"The same on QPSK, at an SNR of {snr} dB")
        for snr in (30, 35, 40)
    },
    "vat-convergence": (vat_paper.convergence, "Training and validation loss at 10 dB"),
    "vat-snr": (vat_paper.noise, "Accuracy against Es/N0, beside labels only and plain VAT"),
    "vat-ratio": (vat_paper.ratio, "Accuracy against the ratio of labelled to unlabelled frames"),
    "vat-channel": (vat_paper.channel, "Accuracy over AWGN, Rice and Rayleigh channels"),
    "vat-emitters": (vat_paper.emitters, "Accuracy against the number of emitters, at 20 dB"),
    "vat-depth": (vat_paper.depth, "Accuracy against the number of layers, at 10 dB"),
    "vat-roc": (vat_paper.thresholds, "ROC and precision-recall of each emitter against the rest"),
}
NETWORKS = {"paper": "The paper's network", "default": "Our default"}
_DATA = {
    "attack-pulses": "The paper's radar recordings are private. `pulses` is a simulation, "
    "so its figures cannot be ranked against them. Its radars' carrier offsets alone nearly tell them apart.",
    "attack-qpsk": "`paper` has the paper's emitters, but its amplifier at baseband. "
    "Adversarial training is at -45 dB, our choice.",
    "vat": "The paper's recordings of USRPs are private, and ten times the size. `six` is a simulation, "
    "so its figures cannot be ranked against them.",
}
_RECIPES = {
    "attack": "The paper's ResNet-18 has 13.3M parameters and ours 3.9M. "
    "Its learning rates (5e-5 and 1e-6) are retuned to {:g}. PGD and C&W take 10 steps.",
    "vat": "Images of 64 by 64, batches of 32 and a learning rate of {:g} are our choices.",
}
_CAPTURES = (
    "These are your captures, not the paper's data. The last fifth of each emitter's frames is the test. Noise and "
    "fading are added, and a noise level is an SNR a sample, on top of the captures' own noise."
)


def reproduce(
    name: str,
    folder: PathLike,
    *,
    scale: str = "quick",
    network: str = "both",
    data: Dataset | Sources | None = None,
    learning_rate: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    note: Callable[[str], None] = lambda line: None,
) -> dict[str, Any]:
    """Runs that `folder` already holds are not repeated. `learning_rate` and `steps` change the paper's recipe."""
    name, folder = choose("experiment", name, {key: key for key in EXPERIMENTS}), as_path("the folder", folder)
    full = choose("scale", scale, {"quick": False, "full": True})
    networks = choose("network", network, {"both": list(NETWORKS), **{key: [key] for key in NETWORKS}})
    captures = None if data is None else (data if isinstance(data, Dataset) else Dataset.open(data)).labelled()
    changes = {"learning_rate": 1e-3 if learning_rate is None else learning_rate} | (
        {} if steps is None else {"steps": steps}
    )
    with tempfile.TemporaryDirectory(prefix="sei-") as scratch:
        shop = Workshop(folder, Path(scratch), captures, seed, device, note)
        found = {key: EXPERIMENTS[name][0](shop, Entry(key == "paper", full, changes)) for key in networks}
    rows = [
        {"figure": same[0]["figure"], "reported": same[0]["reported"]}
        | {key: {"value": one["value"], "verdict": one["verdict"]} for key, one in zip(found, same, strict=True)}
        for same in zip(*(findings.figures for findings in found.values()), strict=True)
    ]
    unusual = [captures and "own-data", len(networks) == 1 and networks[0], seed and f"seed{seed}"]
    paper, stem = name.partition("-")[0], folder / "-".join([name, scale.lower(), *map(str, filter(None, unusual))])
    notes = [
        _CAPTURES if captures else next(text for key, text in _DATA.items() if name.startswith(key)),
        _RECIPES[paper].format(changes["learning_rate"]),
    ]
    files = [f"{stem}.{kind}" for kind in ("json", "csv", "png")]
    result = {
        "experiment": name,
        "scale": scale.lower(),
        "sizes": sorted(shop.sizes),
        "seed": seed,
        "figures": rows,
        "notes": notes,
        "files": files,
    }
    with whole_file(files[0]) as scratch_file:
        scratch_file.write_text(
            json.dumps({**result, "curves": {key: f.curves for key, f in found.items()}}), encoding="utf-8"
        )
    write_csv(Path(files[1]), [{"network": key, **figure} for key, f in found.items() for figure in f.figures])
    _draw(found, files[2])
    return result


def _draw(found: dict[str, Findings], path: str) -> None:
    figure, axes = new_figure(len(next(iter(found.values())).curves), len(found))
    for column, (network, findings) in zip(axes.T, found.items(), strict=True):
        for panel, (title, curves) in zip(column, findings.curves.items(), strict=True):
            families = list(dict.fromkeys(name.partition(",")[0] for name in curves))
            for name, points in curves.items():
                style = ("--" if ", AT" in name else "-") + ("o" if len(points) < 15 else "")
                ink = colour(families.index(name.partition(",")[0]))
                panel.plot(*zip(*points, strict=True), style, ms=3, color=ink, label=plain(name))
            panel.set(
                xlabel=findings.axes[0],
                ylabel=findings.axes[1],
                title=", ".join(filter(None, (NETWORKS[network], title))),
            )
            if findings.axes[1].endswith("(%)"):
                panel.set_ylim(-2, 102)
            panel.legend(frameon=False, fontsize=7, handlelength=3.5)
    save_figure(figure, path)
