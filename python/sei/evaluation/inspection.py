"""A look at a data set before training on it."""

import math
from typing import Any

import numpy as np

from ..data.dataset import UNLABELLED, Dataset
from ..data.finding import Sources, natural_key
from ..data.grouping import groups
from ..errors import whole
from ..files import PathLike, check_output
from .baselines import baselines
from .inspection_figure import draw
from .measurements import FrameFacts, envelope_snr, frame_facts, quiet_power, spectral_snr

_SAMPLES_EACH = 1 << 17  # of an emitter, for its spectrum
_MOST_RECORDINGS_EACH = 16  # for its noise floor
_PICTURED = 12
_SHORTCUT = 0.5  # of the way from chance to always right


def inspect(sources: Sources, *, plot: PathLike | None = None, seed: int = 0, **settings: Any) -> dict[str, Any]:
    """Counts and faults, by emitter and by capture session. `settings` are those of `Dataset.open`.

    `plot` names a picture of spectra and constellations.
    """
    whole("seed", seed)
    if plot is not None:
        check_output(plot)
    data = Dataset.open(sources, **settings)
    facts, rng = frame_facts(data), np.random.default_rng(seed)
    names, numbers = np.unique([recording.session for recording in data.recordings], return_inverse=True)
    sessions = numbers[data.origins]

    emitters, pictured, floors = [], dict[str, np.ndarray](), dict[int, float | None]()
    for target, rows in groups(data.targets).items():
        good = rows[facts.valid[rows]]
        chosen = rng.permutation(good)[: max(_SAMPLES_EACH // data.framing.frame_length, 1)]
        frames = data[chosen].read().numpy()
        label = None if target == UNLABELLED else data.labels[target]
        figures = _figures(data, facts, rows) | _snr(data, facts, chosen, frames, floors)
        own = sorted(map(str, names[np.unique(sessions[rows])]), key=natural_key)
        emitters.append({"label": label, "sessions": own, **figures})
        if len(pictured) < _PICTURED and len(frames):
            pictured[label or "(no label)"] = frames
    if plot is not None:
        draw(plot, pictured, data.framing.sample_rate, of=len(emitters))

    by_session = [
        {"session": str(names[number]), "emitters": int(np.count_nonzero(data[rows].counts()))}
        | _figures(data, facts, rows)
        for number, rows in groups(sessions).items()
    ]
    # A frame and its copy would fall on both sides of the baselines' split.
    distinct = data[facts.original == np.arange(len(data))]
    result = {
        "recordings": len(data.recordings),
        "samples": sum(recording.samples for recording in data.recordings),
        "sample_rate": data.framing.sample_rate,
        "frame_length": data.framing.frame_length,
        **_figures(data, facts, np.arange(len(data))),
        "gaps": sum(len(recording.edges) - 2 for recording in data.recordings),
        "duplicates_across_emitters": int(np.count_nonzero(_differ(data.targets, facts))),
        "duplicates_across_sessions": int(np.count_nonzero(sessions != sessions[facts.original])),
        "emitters": sorted(emitters, key=lambda emitter: emitter["label"] is None),
        "sessions": sorted(by_session, key=lambda session: natural_key(str(session["session"]))),
        "baselines": baselines(distinct, seed) if np.count_nonzero(distinct.counts() > 1) > 1 else None,
    }
    return {**result, "warnings": _warnings(result)}


def _differ(targets: np.ndarray, facts: FrameFacts) -> np.ndarray:
    theirs = targets[facts.original]
    return (targets != theirs) & (targets != UNLABELLED) & (theirs != UNLABELLED)


def _decibels(ratio: float) -> float | None:
    return round(10 * math.log10(ratio), 2) if 0 < ratio < math.inf else None


def _figures(data: Dataset, facts: FrameFacts, rows: np.ndarray) -> dict[str, Any]:
    valid = int(facts.valid[rows].sum())
    return {
        "frames": len(rows),
        "level_dbfs": _decibels(facts.power[rows].sum() / max(valid, 1)),
        "clipped_share": float(facts.clipped[rows].mean() / data.framing.frame_length),
        "invalid": len(rows) - valid,
        "duplicates": int(np.count_nonzero(facts.original[rows] != rows)),
    }


def _snr(
    data: Dataset, facts: FrameFacts, rows: np.ndarray, frames: np.ndarray, floors: dict[int, float | None]
) -> dict[str, Any]:
    """Against the quiet between annotations, else from the frames. `floors` remembers each recording's quiet."""
    if len(rows) == 0:
        return {"snr_db": None, "snr_from": None}
    ratios = []
    for origin, within in list(groups(data.origins[rows]).items())[:_MOST_RECORDINGS_EACH]:
        if origin not in floors:
            floors[origin] = quiet_power(data.recordings[origin])
        if floor := floors[origin]:
            ratios.append(facts.power[rows[within]].mean() / floor - 1)
    # What lies between annotations may be more signal, and not quiet.
    if ratios and np.median(ratios) > 0.5:
        return {"snr_db": _decibels(float(np.median(ratios))), "snr_from": "quiet"}
    ratio, method = max((spectral_snr(frames), "spectrum"), (envelope_snr(frames), "envelope"))
    return {"snr_db": _decibels(ratio), "snr_from": method}


def _warnings(result: dict[str, Any]) -> list[str]:
    labelled = [emitter for emitter in result["emitters"] if emitter["label"] is not None]
    counts = [emitter["frames"] for emitter in labelled]
    mislabelled = result["duplicates_across_emitters"]
    found = {
        "no frame has a label": not labelled,
        f"{result['invalid']} frames are all zeros, or hold NaN or infinity": result["invalid"],
        f"{result['clipped_share']:.2%} of the samples are clipped; lower the gain": result["clipped_share"] >= 1e-4,
        f"{result['duplicates']} frames repeat another exactly, which flatters validation": result["duplicates"],
        f"{mislabelled} of those have another label than the frame that they repeat": mislabelled,
        f"the emitters have from {min(counts, default=0)} to {max(counts, default=0)} frames each": (
            max(counts, default=0) > 5 * min(counts, default=0)
        ),
        "no emitter is in two capture sessions, so validation cannot tell an emitter from its channel": (
            len(labelled) > 1 and all(len(emitter["sessions"]) == 1 for emitter in labelled)
        ),
    }
    for name, text in (("power", "power"), ("carrier_offset", "the carrier offset")):
        if scores := result["baselines"]:
            warning = f"{text} alone names the emitter of {scores[name]:.0%} of the frames; a model may learn only that"
            found[warning] = scores[name] - scores["chance"] > _SHORTCUT * (1 - scores["chance"])
    return [warning for warning, applies in found.items() if applies]
