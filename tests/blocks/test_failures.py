import gc

import pytest
from gnuradio import blocks, gr, sei
from support import finish, noise, python, source, untrained


def broken(*_):
    raise ZeroDivisionError("broken")


@pytest.mark.parametrize("place", ["process", "started", "stopped", "finish", "worker", "source", "bispectrum"])
def test_an_exception_stops_the_whole_flowgraph_and_reaches_the_caller(place, monkeypatch):
    identifier, top = untrained("bispectrum", 8, frame_length=64), gr.top_block()
    ends = place in ("stopped", "finish")
    chain = [
        sei.waveform_source(burst_length=5000, bursts=1 if ends else 0),
        sei.framer(64, trigger="burst" if place == "finish" else None),
        sei.bispectrum(model=identifier),
        sei.identifier_sink(identifier, input="images", on_decision=broken if place == "worker" else None),
    ]
    if place == "source":
        chain[0]._pieces = map(broken, [0])
    elif place == "bispectrum":
        monkeypatch.setattr(type(chain[2].settings), "into", broken)
    elif place != "worker":
        setattr(chain[1], place, broken)
    top.connect(*chain)
    top.connect(blocks.null_source(1), blocks.throttle(1, 1e5), blocks.null_sink(1))  # would run for ever
    with pytest.raises(ZeroDivisionError):
        finish(top)


def test_a_flowgraph_runs_again_after_a_failure():
    answers, top, frames = iter([broken]), gr.top_block(), source(noise(500, 64))
    sink = sei.identifier_sink(untrained(frame_length=64), queue_frames=16, on_decision=lambda d: next(answers, id)(d))
    top.connect(frames, sink)
    with pytest.raises(ZeroDivisionError):
        finish(top)
    frames.rewind()
    before = sink.stats()["frames"]
    finish(top)
    assert (sink.stats()["frames"] - before, sink.stats()["queued"]) == (500, 0)


def test_a_full_disk_is_one_line(tmp_path):
    top, chain = (
        gr.top_block(),
        [sei.waveform_source(), sei.framer(), sei.identifier_sink(untrained(), log="/dev/full")],
    )
    top.connect(*chain)
    with pytest.raises(sei.SeiError, match="No space left"):
        finish(top)


def test_a_program_that_never_waits_still_fails(model):
    program = f"""
import time
from gnuradio import gr, sei
top = gr.top_block()
chain = [sei.waveform_source(), sei.framer(1000, sample_rate=1), sei.identifier_sink({str(model)!r})]
top.connect(*chain)
top.start()
while not chain[2].core.detail().done():
    time.sleep(0.01)
"""
    result = python("-c", program)
    assert result.returncode == 1 and "sample rate of 1 Hz" in result.stderr


def test_calls_into_a_block_leave_no_garbage():
    top, scaler = gr.top_block(), sei.dac_scaler()
    scaler.set_max_noutput_items(1 << 17)
    top.connect(blocks.null_source(8), blocks.head(8, 200 << 17), scaler, blocks.null_sink(8))
    gc.collect()
    gc.disable()
    try:
        top.run()
        assert scaler.stats()["samples"] == 200 << 17 and gc.collect() < 100
    finally:
        gc.enable()
