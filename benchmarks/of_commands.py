"""Whole commands, beside a bare `import torch`."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from material import trained, unsynced
from timing import REPEATS, SCRATCH, report

TORCH = [sys.executable, "-c", "import torch; print(flush=True)"]


def run(*command: object) -> tuple[float, float, float]:
    """The seconds to its first line and to its end, and its peak memory in MiB."""
    began = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=SCRATCH.name
    )
    process.stdout.readline()
    first, peak = time.perf_counter() - began, 0.0
    os.set_blocking(process.stdout.fileno(), False)
    while process.poll() is None:  # a child's own `ru_maxrss` would start from ours
        process.stdout.read()
        status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
        peak = int(status[0]) / 1024 if status else peak
        time.sleep(0.01)
    assert process.returncode == 0, command
    return first, time.perf_counter() - began, peak


def _median(*command: object) -> np.ndarray:
    return np.median([run(*command) for _ in range(1 + REPEATS)][1:], 0)


def start_up() -> None:
    first, _, memory = _median(*TORCH)
    for size, data in [("a small recording", unsynced(2, 1000) / "T1"), ("160 MB", unsynced(2, 1000))]:
        report(
            f"sei identify, to its first line, {size}",
            _median("sei", "identify", trained(), data, "--json")[0],
            "import torch",
            first,
            "s",
        )
    radio = ["--radio", "sim", "--frequency", "915e6"]
    sender = subprocess.Popen(
        ["sei", "transmit", *radio, "--rate", "20e6", "--seconds", "90"], stderr=subprocess.DEVNULL
    )
    live = _median("sei", "live", trained(), *radio, "--seconds", 3, "--json")
    sender.terminate()
    sender.wait()
    report("sei live at 20 MS/s with a signal on the air, peak memory", live[2], "import torch", memory, "MiB")
    report("sei --help", _median("sei", "--help")[1], "import torch", first, "s")


def commands() -> None:
    baseline, model = _median(*TORCH)[1], trained()
    for frames in (50, 1000):
        data = unsynced(2, frames)
        for command in [
            ["simulate", "made", "--preset", "unsynced", "--frames", frames, "--overwrite"],
            ["inspect", data],
            ["identify", model, data],
            ["evaluate", model, data],
            ["evaluate", model, data, "--report", "report", "--frames", frames],
            ["enroll", model, data / "T3", "--label", "new", "-o", "grown.model"],
            ["calibrate", model, data, "-o", "grown.model"],
            ["measure", data / "T3"],
        ]:
            name = f"sei {command[0]}{' --report' * ('--report' in command)}, {frames} frames an emitter"
            report(name, run("sei", *command)[1], "import torch", baseline, "s")
    attack = ["attack", model, "--emitter", "T3", "--psr", -25, "--preset", "unsynced", "-o", "t3.perturbation"]
    report("sei attack", run("sei", *attack)[1], "import torch", baseline, "s")
