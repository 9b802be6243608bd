import os
import textwrap

import pytest
import yaml
from gnuradio import sei
from support import ROOT, json_lines, noise, python, untrained, valid_sigmf, write_recording

EXAMPLES = ROOT / "examples"


def test_the_demo_names_the_emitters_until_it_is_attacked(demo):
    assert demo["plain"]["clean"] > 0.7 and demo["plain"]["attacked"] < demo["plain"]["clean"] - 0.3
    assert set(demo["hardened"]) == {"clean", "attacked"}


# No test opens a radio: the simulated one takes the place of gr-uhd's two blocks.
NO_USRP = """
from gnuradio import sei, uhd
def simulated(kind):
    class Block(kind):
        def __init__(self, address, *_):
            assert "type=b200" in address
            clock = address.partition("master_clock_rate=")[2]
            super().__init__("SIM-" + kind.__name__[10:], master_clock_hz=float(clock) if clock else None)
        def set_center_freq(self, request, chan=0):
            return super().set_center_freq(getattr(request, "target_freq", request))
    return Block
uhd.usrp_source, uhd.usrp_sink = simulated(sei.sim_radio_source), simulated(sei.sim_radio_sink)
"""


def run_window(script, body, *arguments):
    """Run a generated Qt flowgraph off screen. `body` is a generator's, and waits with `yield condition`."""
    program = f"""
import runpy, sys
{NO_USRP}
from PyQt5 import Qt
module = runpy.run_path({str(script)!r})
class Driven(module[{script.stem!r}]):
    def show(self):
        super().show()
        self.steps, self.ready, self.timer = drive(self), lambda: True, Qt.QTimer()
        self.timer.timeout.connect(self.tick)
        self.timer.start(20)
    def tick(self):
        if self.ready():
            self.ready = next(self.steps, None) or self.close
def drive(top):
{textwrap.indent(textwrap.dedent(body), "    ")}
module["main"](Driven)
"""
    return python("-c", program, *arguments, env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})


@pytest.fixture(scope="module")
def attack_example(compile_grc):
    return compile_grc(EXAMPLES / "attack.grc")


def test_the_attack_examples_controls_work(demo, attack_example):
    body = """
    def share():
        yield wait(700)
        before = top.identify.stats()
        yield wait(500)
        after = top.identify.stats()
        print("share", (after["best"]["T3"] - before["best"]["T3"]) / (after["frames"] - before["frames"]))
    def wait(frames):
        goal = top.identify.stats()["frames"] + frames
        return lambda: top.identify.stats()["frames"] >= goal
    top.set_psr(-22)
    yield wait(1500)
    yield from share()
    top.set_attack(False)
    yield wait(1500)
    yield from share()
    """
    result = run_window(attack_example, body)
    attacked, clean = (float(line.split()[1]) for line in result.stdout.splitlines() if line.startswith("share"))
    assert result.returncode == 0 and attacked < 0.2 and clean > 0.5


def test_a_failing_block_closes_the_window_with_an_error(demo, attack_example):
    result = run_window(attack_example, "top.identify._judge = None\nyield lambda: False")
    assert result.returncode == 1 and "not callable" in result.stderr


@pytest.mark.parametrize("name", ["usrp_transmit", "usrp_attack"])
def test_transmit_examples_start_muted_at_the_lowest_gain(demo, compile_grc, name):
    body = """
    yield lambda: top.usrp.nitems_read(0) > 1e6
    print("start", top.usrp.get_gain(), top.mute.mute(), abs(top.usrp._tail).max() < 0.001)
    top.set_on_air(True)
    yield lambda: abs(top.usrp._tail).max() > 0.01
    """
    result = run_window(compile_grc(EXAMPLES / f"{name}.grc"), body)
    assert result.returncode == 0 and "start 0.0 True True" in result.stdout, result.stderr


def test_usrp_record(compile_grc, tmp_path):
    script = str(compile_grc(EXAMPLES / "usrp_record.grc"))
    program = f"{NO_USRP}\nimport runpy\nrunpy.run_path({script!r}, run_name='__main__')"
    assert python("-c", program, "--recording", tmp_path / "x").returncode == 0
    recording = valid_sigmf(tmp_path / "x.sigmf-meta")
    assert recording.sample_count == 20e6 and recording.get_global_field("sei:radio")["master_clock_hz"] == 40e6


@pytest.mark.parametrize(("name", "answer"), [("usrp_identify", "Unknown"), ("simulated_radio", "T")])
def test_the_view_shows_a_decision_and_a_bispectrum(demo, compile_grc, name, answer):
    body = f"""
    yield lambda: top.view.widget.emitter.text().startswith({answer!r}) and top.view._image.any()
    print("shown", max(bar.value() for _, bar in top.view.widget._bars) > 16)
    """
    result = run_window(compile_grc(EXAMPLES / f"{name}.grc"), body)
    assert result.returncode == 0 and "shown True" in result.stdout, result.stderr


def test_the_simulated_radio_can_be_retuned(demo, compile_grc):
    body = """
    top.set_frequency(433e6)
    yield lambda: True
    print({b.get_center_freq() for b in vars(top).values() if hasattr(b, "get_center_freq")})
    """
    result = run_window(compile_grc(EXAMPLES / "simulated_radio.grc"), body)
    assert result.returncode == 0 and "{433000000.0}" in result.stdout, result.stderr


def test_simulated_emitters(demo, compile_grc):
    result = python(compile_grc(EXAMPLES / "simulated_emitters.grc"))
    heard = [line.split()[2] for line in result.stdout.splitlines() if line.startswith("sample")]
    assert result.returncode == 0 and len(heard) == 30
    assert sum(name == f"T{turn % 3 * 2 + 1}" for turn, name in enumerate(heard)) >= 24


@pytest.fixture(scope="module")
def identify_recording(compile_grc):
    return compile_grc(EXAMPLES / "identify_recording.grc")


def test_identify_recording(demo, identify_recording, tmp_path):
    assert python(identify_recording, "--log", tmp_path / "log").returncode == 0
    expected = sei.identify("~/.cache/gr-sei/demo/plain.model", "~/.cache/gr-sei/demo/test/T3")
    assert [row["best"] for row in json_lines((tmp_path / "log").read_text())] == [row["best"] for row in expected]


def test_a_generated_flowgraph_fails_in_one_line(identify_recording, model, tmp_path):
    other_rate = write_recording(tmp_path / "x", noise(5000))
    for path, cause in [(model, "sample rate of 1000000 Hz"), (tmp_path / "none", "no such file")]:
        result = python(identify_recording, "--model", path, "--recording", other_rate)
        assert result.returncode == 1 and "Traceback" not in result.stderr
        assert cause in result.stderr.splitlines()[-1]


def test_blocks_and_options_that_no_example_uses_build_and_run(compile_grc, tmp_path):
    untrained("bispectrum", 16, frame_length=200, sample_rate=1e6).save(model := tmp_path / "m")
    sei.Profile.preset("T2").save(profile := tmp_path / "p.yml")
    chain = {
        "sei_waveform_source": {"modulation": "16qam", "burst_length": 1000, "gap": 3000, "bursts": 3},
        "sei_impairments": {"profile": profile, "amplifier": "'envelope'", "dc_i": 0.01},
        "sei_channel": {"fading": "rice", "paths": 2},
        "sei_framer": {"frame_length": 200, "sample_rate": 1e6, "trigger": "burst", "hop": 100},
        "sei_bispectrum": {"frame_length": 200, "nfft": 16},
        "sei_identifier_sink": {"model": model, "takes": "images", "nfft": 16, "show": True},
    }
    flowgraph = yaml.safe_load((EXAMPLES / "identify_recording.grc").read_text())
    states = flowgraph["options"]["states"]
    flowgraph["blocks"] = [
        {"name": name, "id": name, "parameters": {k: str(v) for k, v in values.items()}, "states": states}
        for name, values in chain.items()
    ]
    flowgraph["connections"] = [[one, "0", other, "0"] for one, other in zip(chain, list(chain)[1:], strict=False)]
    (tmp_path / "all.grc").write_text(yaml.dump(flowgraph))
    result = python(compile_grc(tmp_path / "all.grc"))
    assert result.returncode == 0 and result.stdout.count("sample ") == 3, result.stderr


@pytest.mark.parametrize("path", sorted((ROOT / "grc").glob("*.yml")), ids=lambda path: path.name)
def test_each_block_is_described(path):
    block = yaml.safe_load(path.read_text())
    assert path.name == f"{block['id']}.block.yml" and block["category"] == "[SEI]"
    assert block["asserts"] and block["documentation"] and hasattr(sei, block["id"].removeprefix("sei_"))
