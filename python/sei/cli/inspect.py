"""`sei inspect`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .options import Data, Json, SampleChannel, Seed
from .output import out, print_json, print_table, printable


def inspect(
    data: Data,
    plot: Annotated[Path | None, Option(help="Draw spectra and constellations in this .png, .pdf or .svg.")] = None,
    channel: SampleChannel = None,
    frame_length: Annotated[int | None, Option(help="Samples a frame.  [default: the annotations', or 1024]")] = None,
    trigger: Annotated[str | None, Option(help="continuous or burst.  [default: continuous]")] = None,
    threshold: Annotated[float | None, Option(help="A burst's rise above the noise, in dB.  [default: 10]")] = None,
    hold: Annotated[int | None, Option(help="Quiet samples that end a burst.  [default: 64]")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Look at a data set before training on it.

    Example: sei inspect data/train --plot look.png
    """
    from ..evaluation import inspection

    result = inspection.inspect(
        data,
        plot=plot,
        seed=seed,
        channel=channel,
        frame_length=frame_length,
        trigger=trigger,
        threshold_db=threshold,
        hold=hold,
    )
    if json:
        print_json(result)
        return
    rate = f"{result['sample_rate']:.10g} Hz" if result["sample_rate"] else "an unknown rate"
    out.print(f"{result['frames']} frames of {result['frame_length']} samples at {rate}.")
    out.print("Recordings: {recordings}. Samples: {samples}. Gaps: {gaps}.\n".format(**result))
    columns = ["Frames", "Level (dBFS)", "Clipped", "Invalid", "Duplicates"]
    emitters = [
        (row["label"] or "(no label)", len(row["sessions"]), *_cells(row), _decibels(row["snr_db"]))
        for row in result["emitters"]
    ]
    print_table(["Emitter", "Sessions", *columns, "SNR (dB)"], emitters)
    out.print()
    print_table(
        ["Session", "Emitters", *columns], [(r["session"], r["emitters"], *_cells(r)) for r in result["sessions"]]
    )
    if scores := result["baselines"]:
        line = "\nBalanced accuracy of power alone: {power:.1%}. Of the carrier offset alone: {carrier_offset:.1%}."
        out.print(line.format(**scores), f"Chance: {scores['chance']:.1%}.")
    if result["warnings"]:
        out.print()
    for warning in result["warnings"]:
        out.print(printable(f"Note: {warning}."), style="yellow")


def _cells(row: dict[str, Any]) -> tuple[object, ...]:
    return row["frames"], _decibels(row["level_dbfs"]), f"{row['clipped_share']:.2%}", row["invalid"], row["duplicates"]


def _decibels(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"
