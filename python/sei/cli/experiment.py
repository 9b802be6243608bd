"""`sei experiment`."""

import tempfile
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import SeiError
from . import options as o
from .output import err, out, print_json, print_table, until_interrupted, warn


def experiment(
    model: o.Model,
    perturbations: Annotated[list[Path], Argument(metavar="PERTURBATION...", help="Files from `sei attack`.")],
    frequency: o.Frequency = None,
    psr: Annotated[list[str] | None, Option(help="In dB: a list, or a range.  [default: -40:-20:5]")] = None,
    emitter: Annotated[str | None, Option(help="The transmitter's label.  [default: the perturbations']")] = None,
    profile: o.InjectedProfile = None,
    frames: Annotated[int, Option(help="Frames scored in each step.")] = 500,
    recording: Annotated[Path | None, Option(help="Keep what the receiver heard under this name.")] = None,
    radio: o.Radio = "usrp",
    tx_serial: o.Serial = None,
    rx_serial: o.Serial = None,
    tx_gain: o.TxGain = None,
    rx_gain: o.RxGain = None,
    dac_scale: o.DacScale = 0.1,
    seed: o.Seed = 0,
    json: o.Json = False,
) -> None:
    """Send perturbations over the air at several PSRs, and score the model at the receiver.

    Example: sei experiment lab.model a.perturbation --radio sim --frequency 915e6 --profile T3
    """
    from ..attacks.perturbation import Perturbation
    from ..dsp.profile import Profile
    from ..dsp.waveform import Waveform
    from ..models.identifier import Identifier
    from ..radio.devices import open_transmitter
    from ..radio.experiment import Experiment
    from ..radio.live import receiver_for
    from ..radio.tuning import Tuning

    identifier, loaded = Identifier.load(model), {str(path): Perturbation.load(path) for path in perturbations}
    specs = [perturbation.spec for perturbation in loaded.values()]
    if not emitter and len({spec.emitter for spec in specs}) > 1:
        raise SeiError("the perturbations were made for different emitters; say which transmits, with --emitter")
    waveform, psrs_db = Waveform.parse(specs[0].waveform or "qpsk"), o.read_psrs(psr or ["-40:-20:5"])
    plan = Experiment(identifier, emitter or specs[0].emitter or "", waveform, loaded, psrs_db, frames, seed)
    injected = Profile.find(profile) if profile else None
    tuning = Tuning.of(frequency_hz=frequency, sample_rate=identifier.sample_rate, gain_db=tx_gain, serial=tx_serial)
    receiver = receiver_for(identifier, radio, frequency_hz=frequency, gain_db=rx_gain, serial=rx_serial)
    transmitter = open_transmitter(radio, tuning.replace(clock_source=receiver.settings["clock_source"]))
    for note in receiver.notes + transmitter.notes:
        warn(note)
    err.print(f"Sending {len(plan.steps)} steps of {frames} frames.")
    result = None
    with until_interrupted(), tempfile.TemporaryDirectory(prefix="sei-") as scratch:
        result = plan.run(transmitter, receiver, recording or Path(scratch, "heard"), warn, injected, dac_scale)
    if result is None:
        raise SeiError("interrupted; the transmitter is off")
    clean = [step for step in result["steps"] if step["psr_db"] is None]
    if any(step["accuracy"] < 0.9 or step["rejected"] > 0.5 for step in clean):
        warn(
            f"a clean step was not recognised as {result['emitter']}, so these figures do not show the attack; "
            "check --profile, --tx-serial and the gains"
        )
    if json:
        print_json(result)
    else:
        _print_result(result, [*loaded, "noise"])


def _print_result(result: dict[str, Any], names: list[str]) -> None:
    def cell(step: dict[str, Any]) -> str:
        text = "{:.1%} ({:.0f}-{:.0f})".format(step["accuracy"], *(100 * bound for bound in step["interval"]))
        text += f", {step['named_target']:.0%} {step['target']}" if "target" in step else ""
        return f"{text}, {step['rejected']:.0%} unknown"

    steps = {(step["psr_db"], step["name"]): step for step in result["steps"] if step["psr_db"] is not None}
    out.print(f"Accuracy of the closest label on {result['emitter']}, with its 95% interval:")
    rows = [
        (f"{psr_db:g} dB", *(cell(steps[psr_db, name]) for name in names))
        for psr_db in sorted({key[0] for key in steps})
    ]
    print_table(["PSR", *names], rows)
    controls = (step for step in result["steps"] if step["psr_db"] is None)
    clean = ", ".join("{accuracy:.1%} ({rejected:.0%} unknown)".format(**step) for step in controls)
    out.print(f"\nClean steps, in order: {clean}.")
    sent, heard = result["transmitter"], result["receiver"]
    out.print(
        f"{sent['underflows']} underflows, {heard['gaps']} overflows; {sent['clipped']} samples clipped at the DAC."
    )
