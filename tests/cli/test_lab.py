"""The radio commands, on the simulated radio."""

import json
import os
import signal
import socket
import time
from contextlib import ExitStack

import pytest
from gnuradio import sei
from gnuradio.sei.radio.campaign import Campaign, _check_plan
from support import (
    ROOT,
    background,
    command,
    free_port,
    json_lines,
    python,
    refusal,
    untrained,
    valid_sigmf,
    wait_until,
)

SIM = ["--radio", "sim", "--frequency", 915e6]
SLOW = [*SIM, "--rate", 2e6]
PLAN = ROOT / "examples" / "campaign.yml"


def on_air(*options):
    return background("transmit", *SLOW, "--seconds", 100, *options, ready="Transmitting")


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def test_record_train_live_attack(capsys, tmp_path):
    data, model, attack = tmp_path / "data", tmp_path / "lab.model", tmp_path / "a.perturbation"
    with background("record", data, "--campaign", PLAN, "--radio", "sim", ready="s of signal") as interrupted:
        time.sleep(0.9)  # into the second take
        interrupted.kill()
    (first,) = data.glob("session-1/*.sigmf-data")
    stamp = first.stat().st_mtime_ns
    # The check for a quiet band passes, so the transmitter died with its controller.
    assert (
        len(json.loads(command(capsys, "record", data, "--campaign", PLAN, "--radio", "sim", "--json"))["recordings"])
        == 6
    )
    assert first.stat().st_mtime_ns == stamp
    assert valid_sigmf(first.with_suffix(".sigmf-meta")).get_global_field("sei:transmitter")["serial"] == "SIM-TX"

    trained = json.loads(command(capsys, "train", data, "-o", model, "--steps", 600, "--json"))
    assert "session-2" in trained["split"] and trained["validation_accuracy"] > 0.95
    with on_air("--profile", "T3"):
        events = json_lines(command(capsys, "live", model, "--radio", "sim", "--gain", 31, "--seconds", 1.5, "--json"))
    assert "gain_db is 31.0, but the model's recordings had 30.0" in events[0]["text"]
    names = [event["emitter"] for event in of_type(events, "decision")[-100:]]
    assert set(names) <= {"A", None} and names.count("A") > len(names) / 2

    command(
        capsys,
        "attack",
        model,
        "--emitter",
        "A",
        "--psr",
        -22,
        "--waveform",
        "qpsk",
        "--profile",
        "T3",
        "--steps",
        60,
        "--frames",
        100,
        "-o",
        attack,
    )
    with on_air("--profile", "T3", "--perturbation", attack):
        events = json_lines(command(capsys, "live", model, "--radio", "sim", "--seconds", 1.5, "--json"))
    assert "A" not in {event["emitter"] for event in of_type(events, "decision")[-50:]}
    result = json.loads(
        command(
            capsys, "experiment", model, attack, *SIM, "--profile", "T3", "--psr", "-50,-22", "--frames", 50, "--json"
        )
    )
    scores = {(step["name"], step["psr_db"]): step["accuracy"] for step in result["steps"]}
    assert [step["name"] for step in result["steps"]][::3] == ["clean"] * 3
    assert (
        scores[str(attack), -22] < 0.1
        and min(scores[str(attack), -50], scores["noise", -22], scores["clean", None]) > 0.8
    )


def test_a_campaign_refuses_a_busy_band_a_silent_transmitter_and_another_plan(capsys, tmp_path):
    options = ["record", tmp_path / "data", "--radio", "sim", "--campaign"]
    with on_air():
        assert "not quiet" in refusal(capsys, *options, PLAN)
    (tmp_path / "faint.yml").write_text(PLAN.read_text() + "threshold_db: 60\n")
    assert "check its cable" in refusal(capsys, *options, tmp_path / "faint.yml")
    (tmp_path / "data" / "session-1").mkdir(exist_ok=True)
    (tmp_path / "data" / "session-1" / "A.sigmf-meta").touch()
    assert "another campaign" in refusal(capsys, *options, PLAN)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("label: B", "label: a", "same label"),
        ("T6", "T3", "same serial"),
        ("label: B", "label: ../B", "label"),
        ("repeats", "repeat", "unknown setting"),
    ],
)
def test_a_faulty_plan_is_named(tmp_path, old, new, cause):
    (tmp_path / "plan.yml").write_text(PLAN.read_text().replace(old, new))
    with pytest.raises(sei.SeiError, match=cause):
        Campaign.load(tmp_path / "plan.yml")


def test_a_plan_may_change_only_for_emitters_that_have_no_recording(tmp_path):
    def check(old, new):
        (tmp_path / "plan.yml").write_text(PLAN.read_text().replace(old, new))
        _check_plan(Campaign.load(tmp_path / "plan.yml"), tmp_path, "sim")

    check("", "")
    (tmp_path / "session-1").mkdir()
    (tmp_path / "session-1" / "A.sigmf-meta").touch()
    check("0, profile: T9", "5, profile: null")
    for old, new, cause in [("T3", "T4", "different emitter A"), ("915e6", "868e6", "different frequency_hz")]:
        with pytest.raises(sei.SeiError, match=cause):
            check(old, new)


@pytest.mark.parametrize("gain", [0, 76])
def test_an_empty_band_is_no_signal_at_any_gain(tmp_path, gain):
    result = python("-m", "gnuradio.sei", "record", tmp_path / "x", *SLOW, "--gain", gain, "--seconds", 0.1)
    assert "no signal" in result.stderr


def test_timed_bursts_arrive_whole_and_a_recording_can_be_sent(capsys, tmp_path):
    with on_air("--burst-length", 5000, "--gap", 95_000, "--gain", 10):
        command(capsys, "record", tmp_path / "x", *SLOW, "--label", "A", "--bursts", "--seconds", 1.5)
    lengths = [a["core:sample_count"] for a in valid_sigmf(tmp_path / "x.sigmf-meta").get_annotations()][1:-1]
    assert len(lengths) > 8 and lengths == pytest.approx([5000] * len(lengths), abs=16)
    sent = json.loads(command(capsys, "transmit", *SIM, "--recording", tmp_path / "x", "--seconds", 0.2, "--json"))
    assert (sent["samples"], sent["clipped"], sent["radio"]["gain_db"], sent["radio"]["lo_offset_hz"]) == (
        400_000,
        0,
        0,
        0,
    )


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_recording_survives_its_recorder(tmp_path, ending):
    data = tmp_path / "x.sigmf-data"
    options = [*SLOW, "--label", "A", "--seconds", 100, "--radio", "sim:overflow_every=0.7"]
    with background("record", data, *options, ready="no signal") as process:
        wait_until(lambda: data.stat().st_size > 8 * 3e6)
        process.send_signal(ending)
        assert process.wait(20) == (-9 if ending == signal.SIGKILL else 0)
    recording = valid_sigmf(tmp_path / "x.sigmf-meta")
    missing = data.stat().st_size // 8 - sum(a["core:sample_count"] for a in recording.get_annotations())
    assert 0 <= missing <= (2e6 if ending == signal.SIGKILL else 0) and len(recording.get_captures()) >= 3
    assert (
        recording.get_global_field("sei:radio").items()
        >= {"serial": "SIM-RX", "master_clock_hz": 32e6, "lo_offset_hz": 1.2e6}.items()
    )


def test_a_slow_model_drops_counts_and_says_so(capsys, tmp_path):
    untrained("resnet18", frame_length=1024, sample_rate=8e6).save(tmp_path / "m")
    events = json_lines(command(capsys, "live", tmp_path / "m", *SIM, "--seconds", 2, "--json"))
    total = events[-1]
    assert any("too slow" in event["text"] for event in of_type(events, "notice"))
    assert (
        total["dropped"] > total["frames"] > 0 and total["samples"] > 0.7 * 2 * 8e6 and 0 <= total["in_flight"] < 1024
    )


def test_monitor_merges_feeds_while_a_model_is_swapped(capsys, tmp_path):
    model, port = tmp_path / "m", free_port(2)
    untrained(sample_rate=2e6).save(model)
    with ExitStack() as stack:
        stack.enter_context(on_air())
        first, _ = [
            stack.enter_context(background("live", model, *SIM, "--name", n, "--publish", port + n)) for n in (0, 1)
        ]
        for receiver in (first, _):
            receiver.stdout.readline()
        untrained(sample_rate=1e6).save(model)
        assert any("keeping the old model" in line for line in first.stderr)
        untrained(sample_rate=2e6, labels=["new", "newer"]).save(model)
        events = json_lines(command(capsys, "monitor", port, port + 1, "--seconds", 3, "--json"))
    assert {event["receiver"] for event in of_type(events, "decision")} == {"0", "1"}
    assert events[-1]["emitter"].startswith("new") and events[-1]["agreeing"] == 2


def test_what_goes_wrong_is_one_line(capsys, tmp_path):
    untrained(sample_rate=7e6).save(model := tmp_path / "m")
    sei.Profile(origin="measured", serial="sim-tx").save(own := tmp_path / "own.yml")
    with ExitStack() as stack:
        for port in range(first := int(os.environ["SEI_SIM_PORT"]), first + 4):
            stack.enter_context(socket.create_server(("127.0.0.1", port)))
        assert "already in use" in refusal(capsys, "live", model, *SIM, "--publish", first)
        assert "are in use" in refusal(capsys, "transmit", *SLOW)
    for cause, *arguments in [
        ("give --frequency", "transmit", "--radio", "sim", "--rate", 1e6),
        ("frequency_hz", "transmit", *SLOW, "--frequency", 915),
        ("this radio's own", "transmit", *SLOW, "--profile", own),
        ("lasts longer than", "transmit", *SLOW, "--seconds", 0.5, "--burst-length", 6_000_000),
        ("nothing came from", "monitor", free_port(), "--seconds", 0.2),
        ("unknown radio", "record", tmp_path / "x", *SLOW, "--radio", "hackrf"),
        ("runs at 8000000 Hz", "live", model, *SIM, "--master-clock", 16e6),
        ("the model's is 7000000", "live", model, *SLOW),
        ("not on loopback", "live", model, *SIM, "--publish", "0.0.0.0:5580"),
        ("moved no samples", "live", model, *SIM, "--radio", "sim:silent_after=0.2"),
        ("moved no samples", "record", tmp_path / "x", *SLOW, "--radio", "sim:silent_after=0.4"),
    ]:
        assert cause in refusal(capsys, *arguments)
    assert valid_sigmf(tmp_path / "x.sigmf-meta").sample_count > 0


def test_doctor_mends_grcs_block_path(tmp_path):
    environment = {**os.environ, "HOME": str(tmp_path), "GRC_BLOCKS_PATH": ""}
    for options, sees in [([], False), (["--fix"], True)]:
        result = python("-m", "gnuradio.sei", "doctor", "--no-search", "--json", *options, env=environment)
        checks = {check["name"]: check for check in json.loads(result.stdout)}
        assert (
            checks["GNU Radio"]["ok"] and checks["GRC"]["ok"] == sees and ("--fix" in checks["GRC"]["remedy"]) != sees
        )
        assert "UHD images" in checks or "pyuhd" in checks
