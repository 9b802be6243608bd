import numpy as np
import pytest
import torch
from gnuradio import sei
from gnuradio.sei.dsp.lines import differentiable_strengths, symbol_period
from gnuradio.sei.dsp.lines_kernel import line_strengths
from gnuradio.sei.evaluation.open_set import auroc, open_set
from gnuradio.sei.models.clouds import Clouds
from gnuradio.sei.models.spec import Rejection
from gnuradio.sei.models.verdicts import Verdicts
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support import LABELS, noise


def frames_of(emitters, count, waveform=None):
    scenario, rng = sei.Scenario.preset("unsynced", waveform=waveform), np.random.default_rng(7)
    return torch.cat([scenario.receive(scenario.profile(name), count, rng) for name in emitters])


@pytest.fixture(scope="module")
def identifier(model):
    return sei.Identifier.load(model)


@pytest.mark.parametrize("rate", [0, 0.05, 0.2])
def test_known_emitters_are_rejected_at_the_stated_rate(identifier, rate):
    # 120 validation frames set the threshold.
    spread = 2.5 * (rate * (1 - rate) / 120) ** 0.5
    assert identifier.rejecting(rate).judge(frames_of(LABELS, 500)).unknown.mean() == pytest.approx(rate, abs=spread)
    assert identifier.spec.rejection.false_reject_rate == 0.05


def test_noise_tones_other_modulations_and_strangers_get_no_name(identifier):
    tones = np.exp(2j * np.pi * np.linspace(-0.1, 0.1, 201)[:, None] * np.arange(1000))
    others = torch.cat([frames_of(LABELS, 100, modulation) for modulation in ("bpsk", "8psk", "16qam")])
    # The fixture's model is trained only briefly.
    for frames, least in [(noise(200, 1000), 1), (tones, 1), (others, 0.9), (frames_of(["T14", "T20"], 100), 0.9)]:
        assert identifier.judge(frames).unknown.mean() >= least
    row = next(identifier.judge(tones).rows())
    assert row["emitter"] is None and row["best"] in LABELS and row["novelty"] > 1.645


@pytest.mark.parametrize(("frames", "correlation"), [(1, 0.3), (4, 0.1), (16, 0.5), (16, 1)])
def test_decisions_keep_the_stated_rate_at_their_correlation(rng, frames, correlation):
    shared, own = rng.standard_normal((4000, 1)), rng.standard_normal((4000, frames))
    novelty = (correlation**0.5 * shared + (1 - correlation) ** 0.5 * own).ravel()
    chances = np.full((len(novelty), 2), np.log(0.5))
    verdicts = Verdicts(
        ["a", "b"], chances, np.ones(len(novelty), bool), novelty, Rejection(novelty_correlation=correlation)
    )
    decisions = verdicts.decisions(verdicts.evidence().reshape(4000, frames, -1).sum(1), [frames] * 4000)
    assert np.mean([decision["emitter"] is None for decision in decisions]) == pytest.approx(0.05, abs=0.012)


def test_an_attacker_who_knows_the_rejection_does_better(identifier, test_data):
    (point,) = sei.impersonation(identifier, test_data, "T11", [-12], frames=30, steps=20)["points"]
    assert point["named"] > 0.8 and point["accepted"] < point["accepted_adaptive"]


@given(st.integers(4, 200), st.floats(1, 40), st.sampled_from([1e-20, 1, 1e20]))
def test_the_lines_kernel_equals_its_definition(symbols, period, scale):
    frames = noise(19, int(symbols * period)) + 0.3
    frames[1, :-1] = 0
    plain = differentiable_strengths(torch.from_numpy(frames), period)
    np.testing.assert_allclose(line_strengths(frames * np.float32(scale), period), plain, atol=1e-4)


@pytest.mark.parametrize("waveform", ["qpsk:sps=2", "16qam:sps=5,rolloff=0.2", "bpsk:sps=20,rolloff=1"])
def test_the_symbol_period_is_found_blindly(waveform):
    assert symbol_period(frames_of(LABELS, 80, waveform)) == pytest.approx(sei.Waveform.parse(waveform).sps, rel=0.003)


@pytest.mark.parametrize("emitter", ["T1", "T17", "T20"])
def test_lines_show_another_modulation_through_noise_distortion_and_an_offset(rng, emitter):
    def strengths(modulation):
        scenario = sei.Scenario.preset("six", snr_db=20, waveform=f"{modulation}:sps=16,rolloff=0.2")
        frames = scenario.receive(scenario.profile(emitter), 400, rng).numpy()
        return line_strengths((frames * np.exp(-0.01j * np.arange(1024))).astype(np.complex64), 16)

    own = np.zeros(400, int)
    cloud = Clouds.fit(strengths("qpsk"), own, 1)
    limit = np.quantile(cloud.distances(strengths("qpsk"), own), 0.97)
    assert all(np.mean(cloud.distances(strengths(other), own) < limit) < 0.01 for other in ("8psk", "16qam"))


def test_the_distance_kernel_equals_its_definition(rng):
    points, targets = rng.standard_normal((300, 7)).astype(np.float32), np.arange(300) % 3
    clouds = Clouds.fit(points, targets, 3)
    plain = clouds.all_distances(torch.from_numpy(points))[np.arange(300), targets]
    np.testing.assert_allclose(clouds.distances(points, targets), plain, rtol=1e-4)
    assert plain.mean() == pytest.approx(7, rel=0.05)


def test_the_open_set_figures(rng):
    stranger = np.arange(40_000) < 10_000
    scores = (rng.standard_normal(40_000) + 2 * stranger).round(1)
    assert auroc(stranger, scores) == pytest.approx(roc_auc_score(stranger, scores))
    figures = open_set(stranger, scores, -scores, scores > 1.95)
    assert (figures["equal_error_rate"], figures["false_accepts"]) == pytest.approx((0.1587, 0.48), abs=0.01)


@pytest.mark.parametrize(
    ("length", "choices"), [(2000, {"masked": [(0, 700), (600, 1200)]}), (1000, {"remove_offset": True}), (250, {})]
)
def test_other_signals_get_no_name_behind_a_mask_without_the_offset_or_in_short_frames(tmp_path, rng, length, choices):
    scenario = sei.Scenario.preset("unsynced", emitters=2, frames=400).replace(frame_length=length)
    sei.simulate(tmp_path, scenario, seed=1)
    identifier = sei.train(tmp_path, steps=30, **choices)
    other = scenario.replace(waveform=sei.Waveform(modulation="8psk" if choices else "bpsk"))
    frames = other.receive(other.profile("T1"), 200, rng).requires_grad_()
    assert identifier.judge(frames).unknown.mean() > 0.97
    identifier.strangeness(frames, 0).sum().backward()
    assert frames.grad.abs().sum(1).min() > 0


def test_an_allowance_for_drift_needs_the_sample_rate(identifier):
    unknown = identifier.framing.model_copy(update={"sample_rate": None})
    with pytest.raises(sei.SeiError, match="needs the sample rate"):
        identifier.spec.replace(framing=unknown, rejection=Rejection(drift_ppm=0.02))
