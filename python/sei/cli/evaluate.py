"""`sei evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..errors import SeiError, choose
from .accuracy_tables import print_accuracy
from .options import Data, Device, FalseReject, Json, Model, Psrs, SampleChannel, Seed, Surrogate, Target, read_psrs
from .output import err, out, print_json, printable, progress_bar
from .robustness_tables import print_certified, print_impersonation, print_robustness


def evaluate(
    model: Model,
    data: Data,
    report: Annotated[Path | None, Option(help="Write a page, with its figures and tables, into this folder.")] = None,
    compare: Annotated[list[Path] | None, Option(help="Another model to score beside it. Repeat it.")] = None,
    attack: Annotated[
        list[str] | None, Option(help="all, or any of fgsm, pgd, cw, query, transfer and noise, with commas.")
    ] = None,
    psr: Psrs = None,
    norm: Annotated[str | None, Option(help="l2, linf or both.  [default: both]")] = None,
    target: Target = None,
    surrogate: Surrogate = None,
    steps: Annotated[int | None, Option(help="Steps of PGD and C&W.  [default: 20]")] = None,
    restarts: Annotated[int | None, Option(help="Their further runs, from random starts.  [default: 0]")] = None,
    queries: Annotated[int | None, Option(help="Queries a frame of the gradient-free attack.  [default: 500]")] = None,
    certify: Annotated[bool, Option("--certify", help="Certify a model trained with --method smoothing.")] = False,
    votes: Annotated[int, Option(help="Noise draws a frame when certifying.")] = 1000,
    frames: Annotated[int, Option(help="Attack or certify at most this many frames.")] = 1000,
    false_reject: FalseReject = None,
    keep_seen: Annotated[bool, Option("--keep-seen", help="Score even the frames that it was trained on.")] = False,
    channel: SampleChannel = None,
    seed: Seed = 0,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Score models on labelled recordings: clean, on strangers and under attack.

    Example: sei evaluate lab.model data/test --attack all --psr -50:-30:5
    """
    from ..data.dataset import Dataset
    from ..evaluation import accuracy, certification, impersonation, robustness
    from ..models.identifier import Identifier

    asked = bool(attack)
    if report:
        from ..evaluation.report import study, writing

        writing.check_folder(report)
        attack, norm = attack or ["fgsm", "pgd"], norm or ("both" if attack else "l2")
    if not attack and (
        (psr and not certify) or any(x is not None for x in (norm, target, surrogate, steps, restarts, queries))
    ):
        raise SeiError("these options describe an attack; add --attack all, or name one")
    psrs_db = read_psrs(psr) if psr else robustness.PSRS_DB
    norms = choose("norm", norm or "both", {"l2": ["l2"], "linf": ["linf"], "both": ["l2", "linf"]})
    paths = list(dict.fromkeys([model, *(compare or ())]))
    names = [path.name if [other.name for other in paths].count(path.name) == 1 else str(path) for path in paths]
    identifiers = [Identifier.of(path, device).rejecting(false_reject) for path in paths]
    datasets = {f: Dataset.open(data, f, channel=channel) for f in {identifier.framing for identifier in identifiers}}
    results, studies = [], []
    for name, identifier in zip(names, identifiers, strict=True):
        evaluation = accuracy.evaluate(identifier, datasets[identifier.framing], keep_seen=keep_seen)
        result, fresh = evaluation.summary(), evaluation.data
        some: dict[str, Any] = {"frames": frames, "seed": seed}
        if certify:
            result["certified"] = certification.certified_accuracy(identifier, fresh, psrs_db, votes=votes, **some)
        if attack:
            effort: dict[str, Any] = {"steps": steps, "restarts": restarts, "queries": queries}
            with progress_bar(f"Attacking {printable(name)}") as update:
                result["robustness"] = robustness.robustness(
                    identifier,
                    fresh,
                    attack,
                    psrs_db,
                    norms=norms,
                    target=target,
                    surrogate=surrogate,
                    progress=update,
                    **effort,
                    **some,
                )
        if target:
            result["impersonation"] = impersonation.impersonation(
                identifier, fresh, target, psrs_db, steps=steps or 50, **some
            )
        if report:
            err.print(f"Studying {printable(name)}.")
            studies.append(study.Study.of(name, identifier, fresh, result, seed))
        results.append({"model": name, **result})
    page = str(writing.write_report(report, studies, datasets[identifiers[0].framing], seed)) if report else None
    if json:
        print_json(
            {**results[0], **({"compared": results[1:]} if compare else {}), **({"report": page} if page else {})}
        )
        return
    for result in results:
        if compare:
            out.print(f"\n{printable(result['model'])}", style="bold")
        print_accuracy(result, in_detail=not (attack or certify or compare))
        if certify:
            print_certified(result["certified"])
        if asked:
            print_robustness(result["robustness"])
        if target:
            print_impersonation(result["impersonation"])
    if page:
        out.print(f"Wrote {page}.")
