"""`sei train`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ..errors import SeiError
from . import options as o
from .options import Data, Device, Json, Preset, Seed
from .output import err, out, percent_range, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from ..training.loop import Progress


def train(
    data: Data,
    output: Annotated[Path | None, Option("--output", "-o", help="The model file to write.")] = None,
    method: Annotated[
        str, Option(help="standard, at (adversarial), vat (few labels) or smoothing (to certify).")
    ] = "standard",
    unlabelled: Annotated[
        list[Path] | None,
        Option("--unlabelled", "--unlabeled", help="For vat: recordings whose labels, if any, are not read."),
    ] = None,
    labelled_fraction: Annotated[
        float | None,
        Option(
            "--labelled-fraction",
            "--labeled-fraction",
            help="Hide all labels but this share of each emitter's, as 0.02.",
        ),
    ] = None,
    variant: Annotated[str | None, Option(help="The recipe of vat: default, paper (two stages) or plain.")] = None,
    waveform: Annotated[
        str | None,
        Option(
            help="Demodulate this waveform, like qpsk:sps=20,rolloff=0.35 or lora:sf=7,sps=8, and use what is left."
        ),
    ] = None,
    psr: Annotated[float | None, Option(help="The PSR to withstand, in dB, for at and smoothing.")] = None,
    defence: Annotated[
        str | None, Option(help="The recipe of at: default, paper (FGSM) or transmit (against `sei attack`).")
    ] = None,
    attack_steps: Annotated[int | None, Option(help="Gradient steps of the training attack.  [default: 1]")] = None,
    coherent: Annotated[bool, Option(help="Let a hardened model rely on frames that are all synchronised.")] = True,
    preset: Preset = None,
    profile: Annotated[
        list[str] | None, Option(help="Or these profiles, one named as each label, sending --waveform.")
    ] = None,
    architecture: Annotated[
        str | None,
        Option(
            "--architecture", "--arch", help="filterbank, resnet18, bispectrum or demodulating.  [default: filterbank]"
        ),
    ] = None,
    depth: Annotated[int | None, Option(help="Layers of filterbank or bispectrum.  [default: 2 and 3]")] = None,
    nfft: Annotated[int | None, Option(help="The bispectrum's size.  [default: 128]")] = None,
    validation: Annotated[str, Option(help="auto, tail, session, session:NAME or random.")] = "auto",
    cross_validate: Annotated[
        bool, Option("--cross-validate", help="Score each capture session by a model trained on the others.")
    ] = False,
    mask: Annotated[
        list[str] | None, Option(help="Blank these samples of each frame, as START:STOP. Repeat it.")
    ] = None,
    remove_offset: Annotated[bool, Option("--remove-offset", help="Take out each frame's carrier offset.")] = False,
    false_reject: o.FalseReject = 0.05,
    drift: o.Drift = None,
    seed: Seed = 0,
    epochs: Annotated[float | None, Option(help="At most this many passes over the data.")] = None,
    steps: Annotated[int | None, Option(help="At most this many batches; overrides --epochs.")] = None,
    max_minutes: Annotated[float | None, Option(help="Fit the whole schedule into this time.")] = None,
    patience: Annotated[int | None, Option(help="Validations without a gain before stopping.  [default: 5]")] = None,
    batch_size: Annotated[int | None, Option(help="Frames a step.  [default: 64]")] = None,
    learning_rate: Annotated[float | None, Option(help="The peak rate.  [default: by architecture]")] = None,
    augment: Annotated[bool, Option(help="Add echoes, noise and DC, and turn the phase.")] = True,
    device: Device = "auto",
    precision: Annotated[str, Option(help="auto, float32 or bfloat16.")] = "auto",
    resume: Annotated[bool, Option(help="Go on from OUTPUT.checkpoint, if this same command left one.")] = True,
    channel: o.SampleChannel = None,
    frame_length: Annotated[int | None, Option(help="In samples.  [default: the annotations', else 1024]")] = None,
    shift: Annotated[float | None, Option(help="Move this frequency, in Hz from the centre, to zero.")] = None,
    bandwidth: Annotated[float | None, Option(help="Then keep a band this wide, in Hz.")] = None,
    trigger: Annotated[str | None, Option(help="continuous, or burst to take frames from bursts only.")] = None,
    threshold: Annotated[float | None, Option(help="A burst's dB above the noise floor.  [default: 10]")] = None,
    pre_roll: Annotated[int | None, Option(help="Samples to keep ahead of each burst.  [default: 0]")] = None,
    hold: Annotated[int | None, Option(help="Quiet samples that end a burst.  [default: 64]")] = None,
    json: Json = False,
) -> None:
    """Train an identifier on labelled recordings.

    Example: sei train data/train -o lab.model
    """
    from ..attacks.setting import Setting
    from ..data.dataset import Dataset
    from ..files import check_output
    from ..training import trainer
    from ..training.selection import open_unlabelled
    from ..training.team import leads

    if output is None and not cross_validate:
        raise SeiError("name the model file to write, with -o")
    if output:
        check_output(output)
    dataset = Dataset.open(
        data,
        channel=channel,
        frame_length=frame_length,
        shift_hz=shift,
        bandwidth_hz=bandwidth,
        trigger=trigger,
        threshold_db=threshold,
        pre_roll=pre_roll,
        hold=hold,
    )
    simulated = defence == "transmit" and not preset  # then the waveform describes the simulation
    choices: dict[str, Any] = {
        "unlabelled": open_unlabelled(unlabelled, dataset, channel) if unlabelled else None,
        "setting": Setting.of(preset, waveform if simulated else None, profile or ()) if preset or profile else None,
        "method": method,
        "labelled_fraction": labelled_fraction,
        "variant": variant,
        "psr_db": psr,
        "defence": defence,
        "attack_steps": attack_steps,
        "coherent": coherent,
        "architecture": architecture,
        "waveform": None if simulated and profile and architecture != "demodulating" else waveform,
        "depth": depth,
        "nfft": nfft,
        "masked": o.read_ranges(mask or []),
        "remove_offset": remove_offset,
        "false_reject_rate": false_reject,
        "drift_ppm": drift,
        "validation": validation,
        "seed": seed,
        "epochs": epochs,
        "steps": steps,
        "max_minutes": max_minutes,
        "patience": patience,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "augment": augment,
        "device": device,
        "precision": precision,
    }
    result: dict[str, Any] = {}
    err.quiet = not leads()
    with training_bar() as progress:
        if cross_validate:
            from ..evaluation import cross_validation

            result["cross_validation"] = cross_validation.cross_validate(
                dataset, note=err.print, progress=progress, **choices
            )
        if output:
            checkpoint = Path(f"{output}.checkpoint")
            identifier = trainer.train(
                dataset, checkpoint=checkpoint, resume=resume, note=err.print, progress=progress, **choices
            )
    if not leads():
        return
    if output:
        identifier.save(output)
        checkpoint.unlink(missing_ok=True)
        result |= {"model": str(output), "labels": identifier.labels, **identifier.spec.training}
    (print_json if json else _print_result)(result)


def _print_result(result: dict[str, Any]) -> None:
    if folds := result.get("cross_validation"):
        rows = [
            (name, r["frames"], f"{r['accuracy']:.2%}", percent_range(r["interval"]), f"{r['rejected']:.1%}")
            for name, r in folds["sessions"].items()
        ]
        print_table(["Session left out", "Frames", "Accuracy", "95% interval", "Called unknown"], rows)
        out.print(
            f"Cross-validated accuracy: {folds['accuracy']:.2%}, with a standard deviation of {folds['spread']:.2%}."
        )
    if "model" in result:
        out.print(f"Wrote {result['model']} after {result['seconds']:.0f} s.")
        out.print(
            "Validation accuracy: {validation_accuracy:.2%} of {validation_frames} frames, on {split}.".format(**result)
        )
        if result["recipe"]["psr_db"] is not None:
            out.print(f"Validation accuracy {result['checkpoint']['chosen']}: {result['checkpoint']['accuracy']:.2%}.")


@contextmanager
def training_bar() -> Iterator["Progress"]:
    with progress_bar("Training") as update:
        yield lambda share, last: update(
            share, f"step {last.step}: validation {last.validation_accuracy:.2%}" if last else ""
        )
