"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import SeiError

_MOST_PSRS = 1000

Model = Annotated[Path, Argument(metavar="MODEL", help="A model file from `sei train`.")]
Data = Annotated[list[Path], Argument(metavar="DATA...", help="SigMF recordings, or folders of them.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, Option(min=0, max=2**63 - 1, show_default=False, help="Seeds every random draw.  [default: 0]")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
FalseReject = Annotated[
    float | None,
    Option(
        "--false-reject",
        "--false-reject-rate",
        help="The share of known emitters' frames to call unknown, as 0.05; 0 names every frame.",
    ),
]
Drift = Annotated[
    float | None,
    Option(help="The carrier's wander that the threshold allows for, in ppm RMS.  [default: 0, or a model's own]"),
]
SampleChannel = Annotated[
    int | None, Option("--channel", min=0, help="Which of a recording's interleaved channels, from 0.")
]
Preset = Annotated[str | None, Option(help="Simulate the emitters, waveform and channel of this preset.")]
WaveformSpec = Annotated[str | None, Option(help="Or this waveform, like qpsk:sps=20,rolloff=0.35.")]
Surrogate = Annotated[Path | None, Option(help="A model that the attacker has in place of the real one.")]
Target = Annotated[str | None, Option(help="The label to impersonate. Without one, any wrong answer will do.")]
Psrs = Annotated[
    list[str] | None, Option(help="In dB: -40, a list -50,-40 or a range -60:-20:10.  [default: -55:-20:5]")
]

Radio = Annotated[str, Option(help="usrp, or sim to rehearse without hardware.")]
Serial = Annotated[str | None, Option(help="The radio's serial number; needed if several are attached.")]
Frequency = Annotated[
    float | None,
    Option("--frequency", "--freq", help="The centre frequency, in Hz. Needed unless a model or a campaign has it."),
]
Rate = Annotated[float | None, Option("--rate", "--sample-rate", help="Samples a second.")]
RxGain = Annotated[float | None, Option(help="Receive gain, 0 to 76 dB.  [default: 30, or a model's own]")]
TxGain = Annotated[float | None, Option(help="Transmit gain, 0 to 89.75 dB.  [default: 0, the lowest]")]
LoOffset = Annotated[float | None, Option(help="In Hz.  [default: clear of the band to receive, 0 to transmit]")]
MasterClock = Annotated[float | None, Option(help="In Hz; a whole multiple of the rate.  [default: chosen]")]
Antenna = Annotated[str | None, Option(help="RX2 or TX/RX.  [default: RX2]")]
ClockSource = Annotated[str | None, Option(help="internal, external or gpsdo.  [default: internal]")]
Correction = Annotated[
    bool | None, Option(help="The receiver's automatic tracking.  [default: on]", show_default=False)
]
InjectedProfile = Annotated[str | None, Option(help="Impairments to inject: T1-T20 or a profile file.")]
DacScale = Annotated[float, Option(help="The RMS at the DAC of an undistorted signal, of a full scale of 1.")]
Key = Annotated[Path | None, Option(help="A key from `sei key`; it encrypts the feed and admits only its holders.")]
Insecure = Annotated[bool, Option("--insecure", help="Allow an address beyond loopback without a key.")]


def read_ranges(texts: list[str]) -> list[tuple[int, int]]:
    try:
        return [(int(start), int(stop)) for start, stop in (text.split(":") for text in texts)]
    except ValueError:
        raise SeiError(f"cannot read --mask {' '.join(texts)!r}; write START:STOP in samples, like 160:320") from None


def read_psrs(texts: list[str]) -> list[float]:
    return [value for text in texts for value in _numbers(text)]


def _numbers(text: str) -> list[float]:
    try:
        if ":" not in text:
            return [float(part) for part in text.split(",")]
        first, last, step = map(float, text.split(":"))
        count = int(abs((last - first) / step) + 1e-9) + 1
    except (ValueError, ArithmeticError):
        raise SeiError(f"cannot read --psr {text!r}; write -40, -50,-40 or -60:-20:10") from None
    if count > _MOST_PSRS:
        raise SeiError(f"--psr {text} has more than {_MOST_PSRS} values")
    return [round(min(first, last) + n * abs(step), 9) for n in range(count)]
