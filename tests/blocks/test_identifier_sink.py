import threading

import numpy as np
import pytest
from gnuradio import blocks, gr, sei
from support import LABELS, bursts_in_noise, decisions, json_lines, noise, python, source, untrained

FIELDS = ("sample_start", "best", "emitter", "confidence", "novelty")


@pytest.mark.parametrize("chunk", [10**7, 777])
def test_decisions_and_the_log_equal_identify(model, test_data, tmp_path, chunk):
    sink = sei.identifier_sink(model, frames_per_decision=1, log=tmp_path / "log")
    heard = decisions(sei.recording_source(test_data / "T11"), sei.framer(model=model), sink, chunk=chunk)
    expected = [{key: row[key] for key in FIELDS} for row in sei.identify(model, test_data / "T11")]
    assert len(expected) == 37
    for rows in (heard, json_lines((tmp_path / "log").read_text())):
        for row, wanted in zip(rows, expected, strict=True):
            assert {key: row[key] for key in FIELDS} == pytest.approx(wanted, abs=1e-5)


def test_joins_n_frames_and_decides_on_the_rest_at_the_end(model, test_data):
    samples = np.fromfile(test_data / "T17.sigmf-data", np.complex64)
    stamp = [(0, "rx_time", (5, 0.5)), (0, "rx_rate", 20e6)]
    heard = decisions(source(samples, stamp), sei.framer(1000), sei.identifier_sink(model, frames_per_decision=10))
    assert [(d["emitter"], d["sample_start"], d["frames"], d["sample_count"]) for d in heard] == [
        ("T17", start, frames, frames * 1000) for start, frames in [(0, 10), (10_000, 10), (20_000, 10), (30_000, 7)]
    ]
    assert heard[3]["time"] == pytest.approx(5.5015, abs=1e-9)
    assert heard[0]["probabilities"][LABELS.index("T17")] == pytest.approx(heard[0]["confidence"], abs=1e-5)


@pytest.mark.parametrize("chunk", [10**7, 3])
def test_one_decision_a_burst(chunk):
    x = bursts_in_noise([(1000, 5000), (7000, 100), (9000, 1003)], 10_003)
    identifier = untrained(frame_length=100, trigger="burst")
    heard = decisions(source(x), sei.framer(model=identifier), sei.identifier_sink(identifier), chunk=chunk)
    assert [(d["sample_start"], d["frames"], d["burst"]) for d in heard] == [
        (1000, 50, True),
        (7000, 1, True),
        (9000, 10, True),
    ]


def test_a_decision_never_spans_a_gap():
    sink = sei.identifier_sink(untrained(frame_length=100))
    heard = decisions(source(noise(1000), [(300, "sei_gap", 0)]), sei.framer(100), sink)
    assert ([d["frames"] for d in heard], sink.stats()["gaps"]) == ([3, 7], 1)


def test_bad_frames_are_counted_and_get_no_emitter():
    frames, sink = noise(6, 100), sei.identifier_sink(untrained(frame_length=100), frames_per_decision=2)
    frames[0], frames[1, 5], frames[2, 0] = 0, np.nan, np.inf
    heard = decisions(source(frames), sink)
    assert [(d["emitter"] is None, d["invalid_frames"]) for d in heard] == [(True, 2), (False, 1), (False, 0)]
    assert (sink.stats()["frames"], sink.stats()["invalid"]) == (6, 3)


def test_wait_loses_no_frame_through_a_tiny_queue():
    sink = sei.identifier_sink(untrained(frame_length=64), queue_frames=3)
    decisions(source(noise(1001, 64)), sink)
    assert [sink.stats()[key] for key in ("frames", "dropped", "queued")] == [1001, 0, 0]


def test_drop_lets_the_stream_pass_while_the_model_is_stuck_and_counts():
    total, release, identifier = 100_003, threading.Event(), untrained(frame_length=64)
    sink = sei.identifier_sink(identifier, "drop", queue_frames=50, on_decision=lambda decision: release.wait(60))
    top = gr.top_block()
    top.connect(blocks.vector_source_c(noise(64).tolist(), True, 64), blocks.head(8 * 64, total), sink)
    top.start()
    for _ in range(3000):
        if passed := sink.core.nitems_read(0) == total:
            break
        release.wait(0.01)
    queued = sink.stats()["queued"]
    release.set()
    top.wait()
    stats = sink.stats()
    assert passed and queued <= 50
    assert stats["frames"] + stats["dropped"] == total and stats["frames"] <= 100


def test_a_bispectrum_model_says_the_same_of_frames_and_of_images():
    identifier, x = untrained("bispectrum", 16, frame_length=100), 1e-3 * noise(2345)
    direct = decisions(source(x), sei.framer(100), sei.identifier_sink(identifier))
    sink = sei.identifier_sink(identifier, input="images")
    staged = decisions(source(x), sei.framer(100), sei.bispectrum(model=identifier), sink)
    assert len(direct) == 2
    np.testing.assert_allclose([d["probabilities"] for d in staged], [d["probabilities"] for d in direct], atol=1e-5)
    other = sei.bispectrum(100, 16, overlap=0)
    with pytest.raises(sei.SeiError, match="overlap is 0"):
        decisions(source(x), sei.framer(100), other, sei.identifier_sink(identifier, input="images"))


@pytest.mark.parametrize(
    ("settings", "tags", "cause"),
    [
        ({"sample_rate": 10e6}, [], "sample rate of 10000000 Hz"),
        ({}, [(0, "rx_rate", 20e6), (2500, "rx_rate", 5e6)], "sample rate of 5000000 Hz"),
        ({"sample_rate": 20e6, "shift_hz": 1e6}, [], "shift_hz"),
    ],
)
def test_refuses_a_stream_that_does_not_match_the_model(model, settings, tags, cause):
    with pytest.raises(sei.SeiError, match=cause):
        decisions(source(noise(5000), tags), sei.framer(1000, **settings), sei.identifier_sink(model))


@pytest.mark.parametrize(
    "options",
    [
        {"when_full": "block"},
        {"frames_per_decision": 0},
        {"queue_frames": -1},
        {"frame_length": 1024},
        {"sample_rate": 1e6},
        {"input": "images"},
        {"device": "tpu"},
        {"log": "."},
        {"log": __file__},
        {"on_decision": "print"},
    ],
)
def test_a_bad_argument_fails_at_construction(model, options):
    with pytest.raises(sei.SeiError):
        sei.identifier_sink(model, **options)


@pytest.mark.parametrize(("taught", "tested"), [("cable", "room"), ("room", "cable")])
def test_real_radios_are_identified_in_another_setting(shared_data, taught, tested):
    identifier, right, total = sei.train(shared_data / "lora-six" / taught), 0, 0
    for board in identifier.labels:
        sink = sei.identifier_sink(identifier)
        decisions(sei.recording_source(shared_data / "lora-six" / tested / board), sei.framer(model=identifier), sink)
        right, total = right + sink.stats()["best"][board], total + sink.stats()["frames"]
    assert total > 2000 and right / total >= 0.99


def test_a_flowgraph_may_outlive_the_main_thread(model):
    program = f"""
import threading, time
from gnuradio import blocks, gr, sei
top, sink = gr.top_block(), sei.identifier_sink({str(model)!r})
top.connect(blocks.vector_source_c([1j] * 5000), framer := sei.framer(model=sink.identifier), sink)
def run():
    threading.main_thread().join()
    top.run()
    print(sink.stats()["frames"])
threading.Thread(target=run).start()
"""
    assert python("-c", program).stdout.strip() == "5"
