"""`sei record`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import SeiError, within
from . import options as o
from .output import err, out, print_json, until_interrupted, warn


def record(
    output: Annotated[Path, Argument(metavar="OUT", help="The recording's name; with --campaign, a folder.")],
    campaign: Annotated[Path | None, Option(help="Record the whole data set that this YAML file plans.")] = None,
    label: Annotated[str | None, Option(help="The emitter's name. Without one, the samples are unlabelled.")] = None,
    session: Annotated[str | None, Option(help="The capture session.  [default: the folder's name]")] = None,
    frequency: o.Frequency = None,
    rate: o.Rate = None,
    seconds: Annotated[float | None, Option("--seconds", "--duration", help="How long.  [default: 1]")] = None,
    gain: o.RxGain = None,
    datatype: Annotated[str | None, Option(help="cf32, or ci16 at half the size.  [default: cf32]")] = None,
    bursts: Annotated[bool | None, Option("--bursts", help="Keep only the bursts.")] = None,
    threshold: Annotated[float | None, Option(help="A burst's dB above the noise floor.  [default: 10]")] = None,
    pre_roll: Annotated[int | None, Option(help="Samples to keep ahead of each burst.  [default: 0]")] = None,
    radio: o.Radio = "usrp",
    serial: o.Serial = None,
    signal_width: Annotated[float | None, Option(help="In Hz, to place the LO.  [default: 40% of the rate]")] = None,
    lo_offset: o.LoOffset = None,
    master_clock: o.MasterClock = None,
    antenna: o.Antenna = None,
    clock_source: o.ClockSource = None,
    dc_correction: o.Correction = None,
    iq_correction: o.Correction = None,
    overwrite: Annotated[bool | None, Option("--overwrite", help="Replace a recording of that name.")] = None,
    json: o.Json = False,
) -> None:
    """Record from a radio as labelled SigMF.

    Example: sei record lab/monday/A --label A --radio sim --frequency 915e6 --rate 2e6
    """
    from ..radio.devices import open_receiver
    from ..radio.receiving import Capture
    from ..radio.tuning import Tuning

    settings = {
        "frequency_hz": frequency,
        "sample_rate": rate,
        "gain_db": gain,
        "serial": serial,
        "lo_offset_hz": lo_offset,
        "master_clock_hz": master_clock,
        "antenna": antenna,
        "clock_source": clock_source,
        "dc_correction": dc_correction,
        "iq_correction": iq_correction,
    }
    keeping = {
        "session": session,
        "datatype": datatype,
        "bursts": bursts,
        "threshold_db": threshold,
        "pre_roll": pre_roll,
        "overwrite": overwrite,
    }
    if campaign:
        if any(value is not None for value in [*settings.values(), *keeping.values(), label, seconds, signal_width]):
            raise SeiError("a campaign takes its settings from its file; only --radio and --json go with it")
        _record_campaign(campaign, output, radio, json)
        return
    duration = within("--seconds", 1 if seconds is None else seconds, 1e-6, 1e9)
    end = open_receiver(radio, Tuning.of(**settings), signal_width)
    for note in end.notes:
        warn(note)
    capture = Capture(end, output, label, duration, warn, **{k: v for k, v in keeping.items() if v is not None})
    with until_interrupted(), capture.running() as running:
        err.print(
            "Recording from {serial} at {frequency_hz:.10g} Hz and a gain of {gain_db:g} dB.".format(**end.settings)
        )
        running.wait()
    stats = capture.recorder.stats()
    if stats["samples"] == 0:
        raise SeiError("nothing was recorded" + (": no burst rose above the noise" if bursts else ""))
    if json:
        print_json({"recording": str(capture.recorder.path), **stats, "radio": end.settings})
    else:
        counts = "{samples} samples; captures: {captures}, overflows: {gaps}, clipped: {clipped}".format(**stats)
        out.print(f"Wrote {capture.recorder.path}: {counts}.")


def _record_campaign(plan: Path, folder: Path, radio: str, json: bool) -> None:
    from ..radio.campaign import Campaign, record_campaign

    paths = None
    with until_interrupted():
        paths = record_campaign(Campaign.load(plan), folder, radio, err.print)
    if paths is None:
        sys.exit("sei: interrupted; run the same command again to resume")
    if json:
        print_json({"recordings": list(map(str, paths))})
    else:
        out.print(f"{folder} holds all {len(paths)} recordings of the campaign.")
