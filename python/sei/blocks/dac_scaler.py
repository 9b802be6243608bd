"""The `dac_scaler` block."""

import math
import time
from typing import Any

import numpy as np
from gnuradio import gr

from ..dsp.dac import DEFAULT_SCALE, scale_into
from ..errors import within
from .buffers import WideBlock, buffer_items, keep_large
from .failures import WORK_DONE, guarded

_SECONDS_BETWEEN_WARNINGS = 5


class dac_scaler(WideBlock):
    """Multiplies by one fixed `scale` (over the RMS of `input_power`), and clips I and Q at 1, counting.

    The scale never follows the signal: that would change the level with the emitter and the perturbation.
    """

    def __init__(self, scale: float = DEFAULT_SCALE, input_power: float = 1.0) -> None:
        self.scale = within("scale", scale, 1e-6, 1e3) / math.sqrt(within("input_power", input_power, 1e-20, 1e20))
        super().__init__("sei_dac_scaler", np.complex64, np.complex64)
        self.set_min_output_buffer(0, buffer_items(np.complex64))
        scale_into(np.zeros(1, np.complex64), 1, np.empty(1, np.complex64))  # compiles now, not while a radio waits
        self._samples = self._clipped = self._reported = 0
        self._peak, self._next_warning = 0.0, 0.0

    def stats(self) -> dict[str, Any]:
        """`peak` is the largest I or Q before clipping. A NaN is sent as 0, and counts as clipped."""
        return {"samples": self._samples, "clipped": self._clipped, "peak": self._peak}

    @guarded(WORK_DONE)
    def work(self, inputs: list[np.ndarray], outputs: list[np.ndarray]) -> int:
        clipped, peak = scale_into(inputs[0], self.scale, outputs[0])
        self._samples += len(outputs[0])
        self._clipped, self._peak = self._clipped + clipped, max(self._peak, peak)
        if clipped and time.monotonic() >= self._next_warning:
            self._warn()
        return len(outputs[0])

    def stop(self) -> bool:
        keep_large(self)
        if self._clipped > self._reported:
            self._warn()
        return super().stop()

    def _warn(self) -> None:
        self._reported, self._next_warning = self._clipped, time.monotonic() + _SECONDS_BETWEEN_WARNINGS
        gr.logger(self.alias()).warn(
            f"{self._clipped} of {self._samples} samples clipped, with peaks of {self._peak:.2f} of full scale; "
            "clipping changes the fingerprint, so lower the scale"
        )
