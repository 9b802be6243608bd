from dataclasses import replace

import numpy as np
import pytest
import torch
from gnuradio import sei
from gnuradio.sei.attacks.goal import Goal
from gnuradio.sei.data.writing import write_meta
from gnuradio.sei.dsp.chirps import MOST_UNEXPLAINED, Chirps, fit_chirps, parse_waveform
from gnuradio.sei.dsp.power import complex_noise, unit_power
from support import decisions, noise, source

OFFSETS = {"A": -0.3, "B": -0.2, "C": 0.1}  # cycles a symbol


def lora(rng, waveform, symbols, offsets, snr_db=20, delay=None):
    """From the continuous-time definition, at any timing and phase. Each row loses two symbols to that."""
    size, rows = waveform.chips, (len(symbols), 1)
    time = np.arange((symbols.shape[1] - 2) * size * waveform.sps) / waveform.sps
    time = time + rng.uniform(0, delay or size, rows)
    into, symbol = time % size, np.take_along_axis(symbols, (time // size).astype(int), 1)
    cycles = into**2 / 2 / size + (symbol / size - 0.5) * into - (into + symbol - size).clip(0)
    signal = np.exp(2j * np.pi * (cycles + offsets * time / size + rng.random(rows)))
    signal += complex_noise(signal.shape, rng) * 10 ** (-snr_db / 20)
    return unit_power(torch.from_numpy(signal.astype(np.complex64)))


@pytest.mark.parametrize(
    ("text", "count", "preamble"),
    [("lora", 8, False), ("lora:sf=7,sps=8", 4, False), ("lora:sf=5,sps=2", 16, False), ("LoRa: sf=8", 6, True)],
)
def test_the_offset_is_found_at_any_timing_and_payload(rng, text, count, preamble):
    waveform, offsets = parse_waveform(text), rng.uniform(-3, 3, (40, 1))
    symbols = rng.integers(waveform.chips, size=(40, count + 2)) * (not preamble)
    found, _, unexplained, _ = fit_chirps(lora(rng, waveform, symbols, offsets), waveform)
    assert np.quantile(np.abs((found.numpy() - offsets + 0.5) % 1 - 0.5), 0.9) < 0.003
    assert unexplained.quantile(0.9) < 0.04


def test_the_terms_show_the_response_along_the_sweep(rng):
    frames = lora(rng, Chirps(), rng.integers(128, size=(40, 10)), 0.1, snr_db=40)
    tilted = torch.fft.ifft(torch.fft.fft(frames) * (1 + 0.2 * torch.fft.fftfreq(1024)))
    change = fit_chirps(unit_power(tilted), Chirps())[1] - fit_chirps(frames, Chirps())[1]
    assert change.real.median(0).values[:3].tolist() == pytest.approx([0.2 * 0.42, 0, 0], abs=0.005)


def test_the_centre_shows_the_whole_offset_and_not_the_payload(rng):
    offsets, waveform = rng.uniform(-10, 10, (30, 1)), Chirps(sps=4)
    fit = fit_chirps(lora(rng, waveform, rng.integers(128, size=(30, 8)), offsets, snr_db=30), waveform)
    assert np.quantile(np.abs(128 * fit.centre.numpy() - offsets), 0.9) < 0.3


def test_silence_within_a_frame_is_left_out(rng):
    frames = lora(rng, Chirps(), rng.integers(128, size=(20, 14)), 0.1, delay=0.5)
    frames[:, 1024:] = 0
    offset, _, unexplained, _ = fit_chirps(unit_power(frames), Chirps())
    assert (offset % 1 - 0.1).abs().max() < 0.003 and unexplained.max() < 0.04


def test_other_signals_are_unexplained(rng):
    others = [sei.Waveform(sps=4).draw(20, 1024, rng), lora(rng, Chirps(sf=8), rng.integers(256, size=(20, 6)), 0)]
    assert fit_chirps(unit_power(torch.cat(others)), Chirps())[2].min() > MOST_UNEXPLAINED


def fresh(rng, frames, drift=0):
    offsets = np.repeat(list(OFFSETS.values()), frames)[:, None] + drift
    return lora(rng, Chirps(sf=6), rng.integers(64, size=(len(offsets), 10)), offsets), np.repeat([*OFFSETS], frames)


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    """Each sends one payload of its own, which must not be what names it."""
    folder, rng = tmp_path_factory.mktemp("boards"), np.random.default_rng(0)
    for label, offset in OFFSETS.items():
        frames = lora(rng, Chirps(sf=6), np.tile(rng.integers(64, size=10), (100, 1)), offset, delay=1)
        frames.numpy().tofile(folder / f"{label}.sigmf-data")
        spans = [{"core:sample_start": 512 * n, "core:sample_count": 512, "core:label": label} for n in range(100)]
        write_meta(
            folder / f"{label}.sigmf-meta",
            {"core:sample_rate": 125e3, "sei:waveform": "lora:sf=6"},
            [{"core:sample_start": 0}],
            spans,
        )
    sei.train(folder, waveform="lora:sf=6", steps=150, batch_size=32).save(folder / "model")
    return sei.Identifier.load(folder / "model"), folder


def test_it_names_boards_whatever_they_send_and_runs_live(rng, boards):
    frames, labels = fresh(rng, 20)
    chain = source(frames.numpy().ravel()), sei.framer(model=boards[0])
    answers = decisions(*chain, sei.identifier_sink(boards[0], frames_per_decision=1))
    assert np.mean([decision["best"] for decision in answers] == labels) > 0.95


def test_the_threshold_allows_for_the_stated_drift(rng, boards):
    """0.02 ppm of 1 GHz is 0.01 cycles of these symbols."""
    (identifier, folder), (later, _) = boards, fresh(rng, 40, drift=0.012)
    strict = sei.recalibrate(identifier, folder, drift_ppm=0)
    lenient = sei.recalibrate(identifier, folder, drift_ppm=0.04)
    assert strict.judge(later).unknown.mean() > lenient.judge(later).unknown.mean() + 0.2
    assert lenient.judge(fresh(rng, 10, drift=0.55)[0]).unknown.all()


def test_odd_frames_get_no_name(boards):
    frames = np.stack([np.zeros(512), np.full(512, np.nan), np.ones(512), noise(512), np.eye(512)[0]])
    assert [row["emitter"] for row in boards[0].judge(frames.astype(np.complex64)).rows()] == [None] * 5


def test_symbol_decisions_do_not_mask_the_gradient(rng, boards):
    identifier, (frames, labels) = boards[0], fresh(rng, 10)
    goal = Goal(identifier.indices(labels))
    gradient, _ = goal.slope(identifier, frames)
    torch.testing.assert_close(goal[:1].slope(identifier, frames[:1])[0], gradient[:1], atol=1e-3, rtol=0.01)
    step = 1e-3 * unit_power(gradient)
    with torch.no_grad():
        rise = goal.margin(identifier(frames + step), soft=True) - goal.margin(identifier(frames - step), soft=True)
    expected = 2 * (gradient.conj() * step).real.sum(1)
    assert (rise / expected).quantile(torch.tensor([0.1, 0.9])).tolist() == pytest.approx([1, 1], abs=0.1)


def test_the_wrong_waveform_is_named(boards, test_data):
    data = sei.Dataset.open(boards[1])
    unnamed = replace(data, recordings=[replace(recording, info={}) for recording in data.recordings])
    sei.train(unnamed, waveform="lora:sf=7", steps=1, note=(notes := []).append)
    assert any("do not demodulate as lora:sf=7,sps=1" in line for line in notes)
    with pytest.raises(sei.SeiError, match="not simulated, sent or measured"):
        sei.measure(data, "lora:sf=6", label="A")
    for data, text, message in [
        (boards[1], "lora:sf=9", "too short to demodulate"),
        (boards[1], "lora:sf=13", "write it like lora:sf=7,sps=8"),
        (test_data, "lora", "metadata says qpsk"),
    ]:
        with pytest.raises(sei.SeiError, match=message):
            sei.train(data, waveform=text)
