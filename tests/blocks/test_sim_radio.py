import time

import numpy as np
import pytest
from gnuradio import blocks, gr, sei
from gnuradio.sei.dsp.b210 import Unit
from gnuradio.sei.dsp.oscillator import tone
from gnuradio.sei.radio.devices import open_transmitter
from gnuradio.sei.radio.transmitting import Transmission, schedule, waveform_signal
from gnuradio.sei.radio.tuning import Tuning
from support import collect, source


@pytest.mark.parametrize(
    ("rate", "clock"), [(1e6, 32e6), (2e6, 32e6), (5e6, 40e6), (10e6, 40e6), (16e6, 16e6), (20e6, 20e6)]
)
def test_the_automatic_clock_is_uhds(rate, clock):
    radio = sei.sim_radio_source(sample_rate=rate)
    assert (radio.get_samp_rate(), radio.get_clock_rate()) == (rate, clock)


def test_requests_are_coerced_without_a_word():
    radio = sei.sim_radio_source("A", 7e6, 7e9, 30.4, master_clock_hz=16e6)
    assert (radio.get_samp_rate(), radio.get_center_freq(), radio.get_gain()) == (8e6, 6e9, 30)
    assert [sei.sim_radio_sink(gain_db=gain).get_gain() for gain in (-5, 10.3, 100)] == [0, 10.25, 89.75]


def test_it_is_paced_tagged_and_overflows_leave_gaps_in_time():
    began = time.monotonic()
    x, tags = collect(sei.sim_radio_source("A", 2e5, 915e6, 76, overflow_every=0.1), blocks.head(8, 70_000))
    assert time.monotonic() - began > 0.35
    assert [(key, value) for offset, key, value in tags if offset == 0 and key != "rx_time"] == [
        ("rx_freq", 915e6),
        ("rx_rate", 2e5),
    ]
    offsets, times = np.array([(offset, sum(value)) for offset, key, value in tags if key == "rx_time"]).T
    assert len(offsets) >= 3 and (np.diff(times) * 2e5 > np.diff(offsets) + 0.5).all()
    np.testing.assert_array_equal(x * 2048, np.round(x * 2048))


def heard(serial, tx_gain=10):
    """The last half second of a tone at a tenth of the rate."""
    top, sink = gr.top_block(), sei.sim_radio_sink(serial, 2e5, 2e9, tx_gain)
    top.connect(source(0.3 * tone(0.1, 0, 400_000)), sink)
    top.start()
    try:
        return collect(sei.sim_radio_source("RX", 2e5, 2e9, 30, lo_offset_hz=2e5), blocks.head(8, 200_000))[0][100_000:]
    finally:
        top.stop()
        top.wait()


@pytest.mark.parametrize("serial", ["one", "two"])
def test_each_serial_has_its_own_carrier_and_the_stream_is_seamless(serial):
    x = heard(serial)
    steps = np.angle(x[1:] * x[:-1].conj())
    expected = 2e9 * (Unit(serial).clock_error() - Unit("RX").clock_error())
    assert steps.mean() / (2 * np.pi) * 2e5 - 2e4 == pytest.approx(expected, abs=3)
    assert np.abs(steps - steps.mean()).max() < 0.03 and np.abs(x).mean() == pytest.approx(0.3, rel=0.02)


def test_too_much_gain_clips():
    assert heard("one", tx_gain=40).real.max() == 2047 / 2048


def test_a_restart_changes_the_leakage_alone():
    first, second = (dict(Unit("one").transmitter) for _ in range(2))
    assert {name for name in first if first[name] != second[name]} == {"leakage_i", "leakage_q"}


def test_a_transmission_lasts_until_its_last_burst_is_off_the_air():
    end = open_transmitter("sim", Tuning(frequency_hz=1e9, sample_rate=2e5))
    end.block.stopped = end.block._aerial.close  # like gr-uhd, it does not wait
    transmission = Transmission(end, schedule(end, waveform_signal(sei.Waveform()), 0.5, 1000, 9000))
    with transmission.running() as running:
        running.wait()
    assert time.monotonic() > end.block._air_time
    assert transmission.stats().items() >= {"samples": 10_000, "late_bursts": 0}.items()


def test_underflows_and_late_bursts_are_counted():
    def pieces():
        yield np.ones(100, np.complex64), [(0, "tx_sob", True), (0, "tx_time", (0, 1e-6)), (99, "tx_eob", True)]
        yield np.ones(1000, np.complex64), [(0, "tx_sob", True)]
        time.sleep(0.6)
        yield np.ones(50_000, np.complex64), [(49_999, "tx_eob", True)]

    transmission = Transmission(open_transmitter("sim", Tuning(frequency_hz=1e9, sample_rate=2e5)), pieces())
    with transmission.running() as running:
        running.wait()
    stats = transmission.stats()
    assert (stats["samples"], stats["late_bursts"]) == (51_100, 1)
    assert 1 <= stats["underflows"] <= 3  # a busy machine adds its own
