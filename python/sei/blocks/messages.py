"""The stream tags and the decision message: every key that leaves a block is defined here."""

from functools import lru_cache
from operator import itemgetter
from typing import Any

import numpy as np
import pmt

# From gr-uhd, and to it.
RX_TIME, RX_RATE, RX_FREQ = "rx_time", "rx_rate", "rx_freq"
TX_START, TX_END, TX_LENGTH, TX_TIME = "tx_sob", "tx_eob", "packet_len", "tx_time"
ASYNC_PORT = "async_msgs"

# From the framer, on the frame where something changes. A source may also send GAP to the framer.
FRAMING = "sei_framing"  # the settings and the hop, as JSON; on the first frame and when the rate changes
POSITION = "sei_position"  # the stream's index of the frame's first sample; later frames follow at the hop
TIME = "sei_time"  # that sample's time, as in rx_time; with POSITION, if the stream has a time
RATE = "sei_rate"  # samples a second; with FRAMING, if it is known
BURST_START, BURST_END = "sei_burst_start", "sei_burst_end"
GAP = "sei_gap"  # samples were lost ahead of this item: how many, or 0 if that is not known
BISPECTRUM = "sei_bispectrum"  # from the bispectrum block: its settings, as JSON, on the first image

DECISION_PORT = "decisions"
DECISION_VERSION = 1
DECISION_FIELDS = (
    "version",
    "emitter",  # a label, or nil for unknown
    "best",  # the closest label; nil if no frame was valid
    "confidence",
    "novelty",
    "probabilities",  # of each label, in the model's order
    "frames",
    "invalid_frames",
    "sample_start",
    "sample_count",
    "time",  # of the first sample, in seconds on the stream's clock, or nil
    "burst",  # whether the frames came from a burst
)
_KEYS = {name: pmt.intern(name) for name in DECISION_FIELDS}
_CHANGING = ("confidence", "novelty", "probabilities", "sample_start", "time")
_STEADY = tuple(name for name in DECISION_FIELDS if name not in _CHANGING)
_steady_values = itemgetter(*_STEADY)


def to_pmt(value: Any) -> Any:
    """A tag's or field's value. `pmt.to_pmt` tries type after type, and is several times slower."""
    return _CONVERTERS[type(value)](value)


_CONVERTERS: dict[type, Any] = {
    type(None): lambda _: pmt.PMT_NIL,
    bool: {False: pmt.PMT_F, True: pmt.PMT_T}.get,
    int: pmt.from_long,
    float: pmt.from_double,
    str: pmt.intern,
    tuple: lambda time: pmt.make_tuple(pmt.from_uint64(time[0]), pmt.from_double(time[1])),
    np.ndarray: lambda values: pmt.init_f32vector(len(values), values.tolist()),
}


def write_decision(decision: dict[str, Any]) -> Any:
    message = _opening(*_steady_values(decision))
    for name in _CHANGING:
        message = pmt.acons(_KEYS[name], to_pmt(decision[name]), message)  # `dict_add`, without its search
    return message


@lru_cache(maxsize=4096)
def _opening(*values: Any) -> Any:
    """A PMT dict never changes, so messages can share the part that they have in common."""
    message = pmt.make_dict()
    for name, value in zip(_STEADY, values, strict=True):
        message = pmt.dict_add(message, _KEYS[name], to_pmt(value))
    return message


def read_decision(message: Any) -> dict[str, Any]:
    """A decision message as a plain dict."""
    return {name: pmt.to_python(pmt.dict_ref(message, key, pmt.PMT_NIL)) for name, key in _KEYS.items()}


def print_decision(decision: dict[str, Any]) -> None:
    """One line for a person. It suits the sink's `on_decision`."""
    if decision["emitter"] is not None:
        line = "sample {sample_start:>11}  {emitter:<8} {confidence:6.1%}  {frames} frames"
    elif decision["best"] is not None:
        line = "sample {sample_start:>11}  unknown          {frames} frames, closest to {best}"
    else:
        line = "sample {sample_start:>11}  unknown          {frames} frames"
    print(line.format(**decision), flush=True)
