"""`sei enroll` and `sei calibrate`, which change a model without training it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import SeiError
from .options import Drift, FalseReject, Json, Model, SampleChannel
from .output import out, print_json, printable, warn

if TYPE_CHECKING:
    from ..models.identifier import Identifier

Captures = Annotated[list[Path] | None, Argument(metavar="[DATA...]", help="SigMF recordings, or folders of them.")]
Label = Annotated[str | None, Option(help="The one emitter to take from DATA, or the name to give to its frames.")]
Output = Annotated[Path | None, Option("--output", "-o", help="The model file to write.  [default: MODEL itself]")]
_POOR_ACCURACY = 0.9


def enroll(
    model: Model,
    data: Captures = None,
    label: Label = None,
    replace: Annotated[bool, Option("--replace", help="Enrol anew an emitter that the model already has.")] = False,
    remove: Annotated[list[str] | None, Option(help="An emitter to forget. Repeat it.")] = None,
    output: Output = None,
    channel: SampleChannel = None,
    json: Json = False,
) -> None:
    """Add emitters to a model from a few dozen frames each, or remove them.

    Example: sei enroll lab.model captures/new-radio --label G
    """
    from ..data.dataset import Dataset
    from ..models.identifier import Identifier
    from ..training import enrolment

    if not (data or remove):
        raise SeiError("give recordings of the emitter to add, or --remove LABEL")
    identifier = Identifier.load(model)
    before = len(identifier.spec.training.get("changes", ()))
    if data:
        dataset = Dataset.open(data, identifier.framing, channel=channel)
        identifier = enrolment.enroll(identifier, dataset, label, replace_known=replace)
    if remove:
        identifier = enrolment.remove(identifier, remove)
    changes = {key: value for change in identifier.spec.training["changes"][before:] for key, value in change.items()}
    for name, twin in changes.get("mistaken_for", {}).items():
        warn(f"the model took most frames of {name} for {twin}, so it will confuse the two; train again to part them")
    lines = [f"Enrolled {name} from {count} frames." for name, count in changes.get("enrolled", {}).items()]
    _finish(
        identifier, output or model, changes, lines + [f"Removed {name}." for name in changes.get("removed", ())], json
    )


def calibrate(
    model: Model,
    data: Captures = None,
    label: Label = None,
    false_reject: FalseReject = None,
    drift: Drift = None,
    output: Output = None,
    channel: SampleChannel = None,
    json: Json = False,
) -> None:
    """Recalibrate a model on a short new capture of its emitters, or set its false-reject rate.

    Example: sei calibrate lab.model captures/after-restart
    """
    from ..data.dataset import Dataset
    from ..models.identifier import Identifier
    from ..training.enrolment import recalibrate

    if not data and (false_reject is None or drift is not None):
        raise SeiError("give a labelled capture of the model's emitters, or --false-reject alone")
    identifier, changes, lines = Identifier.load(model).rejecting(false_reject), {}, []
    if data:
        capture = Dataset.open(data, identifier.framing, channel=channel)
        identifier = recalibrate(identifier, capture, label, drift_ppm=drift)
        changes = identifier.spec.training["changes"][-1]
        lines.append(
            "Recalibrated on {recalibrated} frames, of which {accuracy:.1%} have the right closest label.".format(
                **changes
            )
        )
        if changes["accuracy"] < _POOR_ACCURACY * identifier.spec.training.get("validation_accuracy", 1):
            warn("calibration cannot mend wrong labels; try `sei enroll --replace` with this capture, or train again")
    rate = identifier.spec.rejection.false_reject_rate
    lines.append(f"It calls {100 * rate:g}% of its emitters' frames unknown.")
    _finish(identifier, output or model, {**changes, "false_reject_rate": rate}, lines, json)


def _finish(identifier: "Identifier", path: Path, changes: dict, lines: list[str], json: bool) -> None:
    from ..files import check_output

    check_output(path)
    identifier.save(path)
    if json:
        print_json({"model": str(path), "labels": identifier.labels, **changes})
        return
    for line in [*lines, f"Wrote {path}, with {len(identifier.labels)} emitters."]:
        out.print(printable(line))
