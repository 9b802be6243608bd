"""`sei reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Device, Json, SampleChannel, Seed
from .output import err, out, print_json, print_table, printable


def reproduce(
    name: Annotated[str | None, Argument(metavar="NAME", help="The experiment. Without one, they are listed.")] = None,
    scale: Annotated[str, Option(help="quick (a few minutes of CPU) or full (up to about 20).")] = "quick",
    data: Annotated[list[Path] | None, Option(help="Your own labelled recordings, in place of the simulation.")] = None,
    network: Annotated[str, Option(help="paper, default or both.")] = "both",
    folder: Annotated[
        Path, Option("--output", "-o", "--folder", help="For the results, and the runs to resume from.")
    ] = Path("reproductions"),
    learning_rate: Annotated[float | None, Option(help="Of the paper's network.  [default: 0.001]")] = None,
    steps: Annotated[int | None, Option(help="Of the paper's network.  [default: by scale]")] = None,
    channel: SampleChannel = None,
    seed: Seed = 0,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Rerun one of the papers' experiments. After an interruption, the same command goes on.

    Example: sei reproduce vat-snr --scale quick
    """
    from ..data.dataset import Dataset
    from ..evaluation.papers import reproduction

    if name is None:
        listed = {key: about for key, (_, about) in reproduction.EXPERIMENTS.items()}
        print_json(listed) if json else print_table(["Name", "Experiment"], listed.items(), left=2)
        return
    result = reproduction.reproduce(
        name,
        folder,
        scale=scale,
        network=network,
        data=Dataset.open(data, channel=channel) if data else None,
        learning_rate=learning_rate,
        steps=steps,
        seed=seed,
        device=device,
        note=lambda line: err.print(printable(line)),
    )
    if json:
        print_json(result)
        return
    shown = {key: title for key, title in reproduction.NETWORKS.items() if key in result["figures"][0]}
    rows = [
        (
            row["figure"],
            row["reported"],
            *(cell for key in shown for cell in (f"{row[key]['value']:.1f}", row[key]["verdict"])),
        )
        for row in result["figures"]
    ]
    print_table(
        ["In percent, or points", "The paper", *(cell for title in shown.values() for cell in (title, ""))], rows
    )
    out.print(
        f"\nScale: {result['scale']}; {'; '.join(result['sizes'])}. A run that has not converged is inconclusive."
    )
    for line in [*result["notes"], f"Wrote {', '.join(result['files'])}."]:
        out.print(line)
