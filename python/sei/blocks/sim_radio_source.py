"""The `sim_radio_source` block."""

import math
import time

import numpy as np
import pmt
from gnuradio import gr

from ..dsp.b210 import quantised
from ..dsp.oscillator import Oscillator
from ..dsp.power import complex_noise, db_to_power
from ..errors import within
from .buffers import buffer_items, keep_large
from .clock import later
from .failures import WORK_DONE, guarded
from .messages import ASYNC_PORT, RX_FREQ, RX_RATE, RX_TIME, to_pmt
from .sim_air import Ear
from .sim_controls import SimControls

_PATH_DB = -40  # from the transmitter's samples to the receiver's, with both gains at 0
_NOISE_DBFS = -96  # at a gain of 0
_DEVICE_SAMPLES = 1 << 20  # what UHD's buffers hold before an overflow
_CHUNK_SECONDS, _LARGEST_CHUNK = 0.004, 1 << 17
_TIMEOUT_SECONDS = 0.1


class sim_radio_source(SimControls, gr.sync_block):
    """A B210's receiver, in real time. It hears every `sim_radio_sink` on this machine that shares its `port`.

    For rehearsing faults, it can overflow every `overflow_every` seconds and go silent after `silent_after`.
    """

    def __init__(
        self,
        serial: str = "SIM-RX",
        sample_rate: float = 1e6,
        frequency_hz: float = 100e6,
        gain_db: float = 0,
        *,
        lo_offset_hz: float = 0,
        master_clock_hz: float | None = None,
        port: int | None = None,
        overflow_every: float | None = None,
        silent_after: float | None = None,
    ) -> None:
        gr.sync_block.__init__(self, "sei_sim_radio_source", None, [np.complex64])
        SimControls.__init__(self, "rx", serial, master_clock_hz)
        self.set_samp_rate(sample_rate)
        self.set_center_freq(self.tune_request(frequency_hz, lo_offset_hz))
        self.set_gain(gain_db)
        self._overflow_every = within("overflow_every", overflow_every or math.inf, 0.01, math.inf)
        self._silent_after = math.inf if silent_after is None else within("silent_after", silent_after, 0, math.inf)
        self._ear, self._spike, self._dc_tracking = Ear(port), Oscillator(0, self._unit.restart.random()), True
        self._noise = complex_noise((4 * _LARGEST_CHUNK,), self._unit.restart)
        self.overflows = 0
        self.set_min_output_buffer(0, buffer_items(np.complex64))
        self.message_port_register_out(pmt.intern(ASYNC_PORT))

    def set_auto_dc_offset(self, enb: bool, chan: int = 0) -> None:
        self._dc_tracking = enb

    def set_auto_iq_balance(self, enb: bool, chan: int = 0) -> None:
        """The simulated receiver has no imbalance to track."""

    @guarded(False)
    def start(self) -> bool:
        self._ear.open()
        self._started = time.monotonic()
        self._resume(self._started)
        return True

    def stop(self) -> bool:
        keep_large(self)
        self._ear.close()
        return True

    def _resume(self, now: float) -> None:
        """The stream starts anew. `_air_time` is its next sample's on the host's clock, `_time` on the device's."""
        self._air_time, self._time = now, later((0, 0.0), self.get_time_now().get_real_secs())
        self._tagged, self._forced_overflow = -1, now + self._overflow_every

    def consume_items(self, nitems: int) -> None:
        """A source has no input to consume."""

    @guarded(WORK_DONE)
    def work(self, inputs: list[np.ndarray], outputs: list[np.ndarray]) -> int:
        now, nominal, scale = time.monotonic(), self._rate, self._clock_scale()
        if now - self._started > self._silent_after:
            time.sleep(_TIMEOUT_SECONDS)  # UHD's timeout gives no samples and no message
            return 0
        if (now - self._air_time) * nominal > _DEVICE_SAMPLES or now > self._forced_overflow:
            self.overflows += 1
            report = pmt.dict_add(pmt.make_dict(), pmt.intern("overflows"), pmt.from_uint64(1))
            self.message_port_pub(pmt.intern(ASYNC_PORT), pmt.cons(pmt.intern("uhd_async_msg"), report))
            self._resume(now)
        if self._tagged != self._changes:
            self._tagged = self._changes
            for key, value in {RX_TIME: self._time, RX_RATE: nominal, RX_FREQ: float(self._frequency)}.items():
                self.add_item_tag(0, self.nitems_written(0), pmt.intern(key), to_pmt(value))
        count = min(math.ceil(max(_CHUNK_SECONDS, now - self._air_time) * nominal), len(outputs[0]), _LARGEST_CHUNK)
        time.sleep(max(self._air_time + count / nominal - now, 0))
        outputs[0][:count] = self._received(count, nominal * scale, self._frequency * scale)
        self._air_time, self._time = self._air_time + count / (nominal * scale), later(self._time, count / nominal)
        return count

    def _received(self, count: int, rate: float, carrier: float) -> np.ndarray:
        samples = self._ear.listen(self._air_time, count, rate, carrier)
        samples *= math.sqrt(db_to_power(self._gain + _PATH_DB))
        first = self._unit.restart.integers(len(self._noise) - count)
        # The ADC's own noise keeps the floor above its last step.
        samples += self._noise[first : first + count] * math.sqrt(db_to_power(self._gain + _NOISE_DBFS) + 1e-7)
        if abs(self._lo_offset) < rate / 2:  # else the decimator removes the DC spike
            self._spike.retune(self._lo_offset / self._rate)
            samples += self._spike.next(count) * (5e-4 if self._dc_tracking else 5e-3)
        return quantised(samples)
