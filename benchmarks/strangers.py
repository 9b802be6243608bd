"""Rejection and enrolment, with default settings and test frames of another seed or recording.

./run python benchmarks/strangers.py [unsynced] [noisy] [waveform] [lora FOLDER] [chirps FOLDER]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from gnuradio import sei
from gnuradio.sei.data.splits import last_share
from gnuradio.sei.dsp.power import complex_noise
from gnuradio.sei.models.verdicts import Verdicts

STRANGERS = ("T3", "T8", "T12", "T16", "T19")
SCRATCH = tempfile.TemporaryDirectory(prefix="sei-benchmark-")


def simulated(preset: str, seed: int, frames: int, **changes: float) -> sei.Dataset:
    sei.simulate(
        folder := Path(SCRATCH.name, f"{preset}-{seed}"),
        sei.Scenario.preset(preset, frames=frames, **changes),
        seed=seed,
        overwrite=True,
    )
    return sei.Dataset.open(folder)


def without(data: sei.Dataset, labels: tuple[str, ...]) -> sei.Dataset:
    return data.relabelled([label for label in data.labels if label not in labels]).labelled()


def other_signals(identifier: sei.Identifier, preset: str | None, **changes: float) -> None:
    """The other modulations come from the model's own emitters, which is the hardest case."""
    rng, length = np.random.default_rng(4), identifier.frame_length
    noise = complex_noise((2000, length), rng)
    tones = np.exp(2j * np.pi * (rng.uniform(-0.1, 0.1, (2000, 1)) * np.arange(length) + rng.random((2000, 1))))
    signals = {"noise": torch.from_numpy(noise), "tones": torch.from_numpy(tones + 0.02 * noise)}
    for modulation in ("bpsk", "8psk", "16qam") if preset else ():
        waveform = sei.Scenario.preset(preset).waveform.replace(modulation=modulation)
        scenario = sei.Scenario.preset(preset, waveform=str(waveform), **changes)
        signals[modulation] = torch.cat(
            [scenario.receive(scenario.profile(name), 200, rng) for name in identifier.labels]
        )
    verdicts = {name: identifier.judge(frames) for name, frames in signals.items()}
    print("  named:", ", ".join(f"{name} {1 - v.unknown.mean():.2%}" for name, v in verdicts.items()))
    print("  in decisions of 8 frames:", ", ".join(f"{name} {named_jointly(v):.2%}" for name, v in verdicts.items()))


def named_jointly(verdicts: Verdicts, frames: int = 8) -> float:
    totals = verdicts.evidence().reshape(len(verdicts) // frames, frames, -1).sum(1)
    return np.mean([row["emitter"] is not None for row in verdicts.decisions(totals, [frames] * len(totals))])


def show(case: str, result: dict) -> dict:
    strangers = (
        "AUROC {auroc:.4f} (softmax {softmax_auroc:.4f}), EER {equal_error_rate:.2%}, false accepts {false_accepts:.2%}"
    )
    line = "{accuracy:.2%} of {frames}, {rejected:.2%} rejected, confidence off by {calibration_error:.2%}".format(
        **result
    )
    print(f"{case}: {line}; {strangers.format(**result['open_set']) if result['open_set'] else ''}", flush=True)
    return result


def unsynced() -> None:
    training, test = simulated("unsynced", 1, 3000), simulated("unsynced", 2, 1000)
    identifier = sei.train(without(training, STRANGERS))
    show("unsynced, without five", sei.evaluate(identifier, test).summary())
    other_signals(identifier, "unsynced")
    for point in sei.impersonation(identifier, test, "T5", [-40, -30, -20], frames=380)["points"]:
        print(
            "  as T5, {psr_db:g} dB: {named:.0%} closest, {accepted:.0%} named, {accepted_adaptive:.0%} adapted".format(
                **point
            )
        )
    began = time.perf_counter()
    grown = sei.enroll(identifier, training.relabelled(list(STRANGERS)).labelled().balanced(30))
    print(f"Enrolled five from 30 frames each, in {time.perf_counter() - began:.1f} s.")
    show("  those five", sei.evaluate(grown, test.relabelled(list(STRANGERS))).summary())
    show("  the others", sei.evaluate(grown, without(test, STRANGERS)).summary())


def noisy() -> None:
    for es_n0_db in (20, 15, 10):
        identifier = sei.train(simulated("six", 1, 2000, snr_db=es_n0_db))
        show(f"six at {es_n0_db} dB", sei.evaluate(identifier, simulated("six", 2, 1000, snr_db=es_n0_db)).summary())
        other_signals(identifier, "six", snr_db=es_n0_db)


def waveform() -> None:
    for preset in ("subtle", "unsynced"):
        training, test = simulated(preset, 1, 3000), simulated(preset, 2, 1000)
        for choice in ("qpsk:sps=20,rolloff=0.35", None):
            identifier = sei.train(training, waveform=choice)
            show(
                f"{preset}, waveform {choice}, {identifier.spec.training['seconds']:.0f} s",
                sei.evaluate(identifier, test).summary(),
            )
            other_signals(identifier, preset)


def lora(folder: str) -> None:
    settings = {name: sei.Dataset.open(Path(folder, name)) for name in ("cable", "room")}
    for (name, data), other in zip(settings.items(), reversed(settings.values()), strict=True):
        late, early = last_share(data.targets, data.starts, 1, 0.25), last_share(other.targets, -other.starts, 10, 0.1)
        tests = {"its last quarter": data[late], "the other setting": other}
        for drift_ppm in (0, 0.02):
            print(f"{name}, --drift {drift_ppm}")
            models = [sei.train(without(data[~late], (label,)), drift_ppm=drift_ppm) for label in data.labels]
            identifier = sei.train(data[~late], drift_ppm=drift_ppm)
            for place, test in tests.items():
                show(f"  on {place}", sei.evaluate(identifier, test).summary())
                left_out([sei.evaluate(model, test).summary() for model in models])
            recalibrated = sei.recalibrate(identifier, other[early])
            show("  there, recalibrated on its first tenth", sei.evaluate(recalibrated, other[~early]).summary())
            other_signals(identifier, None)
    header = Path(folder).parent / "other-header"
    show("cable, other-header", sei.evaluate(sei.train(settings["cable"]), header).summary())


def left_out(results: list[dict]) -> None:
    rejected = [result["rejected"] for result in results]
    means = [np.mean([r["open_set"][key] for r in results]) for key in ("auroc", "softmax_auroc", "false_accepts")]
    print(
        "    each board left out: mean AUROC {:.4f} (softmax {:.4f}), false accepts {:.1%};".format(*means),
        f"known boards rejected {np.mean(rejected):.1%} ({min(rejected):.1%} to {max(rejected):.1%})",
        flush=True,
    )


def chirps(folder: str) -> None:
    cable, room = (sei.Dataset.open(Path(folder, name)) for name in ("cable", "room"))
    tests = {"cable": {"room": room, "other-header": Path(folder).parent / "other-header"}, "room": {"cable": cable}}
    for name, data in [("cable", cable), ("room", room)]:
        identifier = sei.train(data, waveform="lora:sf=7")
        for other, test in tests[name].items():
            show(f"{name} with --waveform lora:sf=7, on {other}", sei.evaluate(identifier, test).summary())
        other_signals(identifier, None)


if __name__ == "__main__":
    asked = iter(sys.argv[1:] or ["unsynced", "waveform"])
    for name in asked:
        case = {"unsynced": unsynced, "noisy": noisy, "waveform": waveform, "lora": lora, "chirps": chirps}[name]
        case(next(asked)) if case in (lora, chirps) else case()
