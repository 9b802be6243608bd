"""`sei live` at 16 MS/s on the simulated radio, fed by `sei transmit` in another process.

./run python benchmarks/soak.py [SECONDS] [ARCHITECTURE]
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from gnuradio import sei

RADIO = ["--radio", "sim", "--frequency", "915e6"]


def resident_mib(process: subprocess.Popen) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) / 256


def watch_the_host(stalls: list[float]) -> None:
    """A thread that only sleeps shows when the machine, and not gr-sei, has stood still."""
    while True:
        began = time.monotonic()
        time.sleep(0.005)
        if (late := time.monotonic() - began) > 0.04:
            stalls.append(round(1000 * late))


def main(seconds: str = "600", architecture: str = "filterbank") -> None:
    with tempfile.TemporaryDirectory() as folder:
        sei.simulate(folder, sei.Scenario.preset("six", frames=300, snr_db=45))
        model = Path(folder, "six.model")
        sei.train(folder, steps=600 if architecture == "filterbank" else 1, architecture=architecture).save(model)
        signal = ["--rate", "16e6", "--waveform", "qpsk:sps=16,rolloff=0.2", "--profile", "T11"]
        sender = subprocess.Popen(
            ["sei", "transmit", *RADIO, *signal, "--seconds", str(float(seconds) + 60)], stderr=subprocess.PIPE
        )
        sender.stderr.readline()
        receiver = subprocess.Popen(
            ["sei", "live", model, *RADIO, "--seconds", seconds, "--json"], stdout=subprocess.PIPE
        )
        memory, right, stalls = [], 0, []
        threading.Thread(target=watch_the_host, args=[stalls], daemon=True).start()
        for event in map(json.loads, receiver.stdout):
            right += event["type"] == "decision" and event["emitter"] == "T11"
            if event["type"] == "status":
                memory.append(resident_mib(receiver))
        sender.terminate()
        sender.wait()
    print({name: value for name, value in event.items() if name not in ("type", "version", "utc", "receiver")})
    print(f"Decisions that name the emitter: {right / event['decisions']:.2%}")
    print("Stalls of the host, in ms:", stalls)
    print("Peak resident MiB in each tenth of the run:", [round(part.max()) for part in np.array_split(memory, 10)])


if __name__ == "__main__":
    main(*sys.argv[1:])
