import numpy as np
import pytest
import torch
from gnuradio import sei
from gnuradio.sei.attacks.attack import Attack
from gnuradio.sei.attacks.goal import Goal
from hypothesis import given, settings
from hypothesis import strategies as st
from support import noise, untrained

METHODS = ["fgsm", "pgd", "cw", "query", "noise"]
SMALL = {name: untrained(name, nfft, frame_length=64) for name, nfft in [("filterbank", None), ("bispectrum", 16)]}


@settings(max_examples=60)
@given(
    st.sampled_from(METHODS),
    st.sampled_from(["l2", "linf"]),
    st.floats(-90, 0),
    st.lists(st.floats(-20, 20), min_size=3, max_size=3),
    st.sampled_from([None, "b"]),
    st.sampled_from(list(SMALL)),
)
def test_every_attack_keeps_to_each_frames_budget_at_any_scale(method, norm, psr_db, exponents, target, network):
    frames = noise(5, 64) * np.array([*(10.0**e for e in exponents), 0, np.nan], np.float32)[:, None]
    attack = Attack(method, psr_db=psr_db, norm=norm, steps=3, restarts=1, queries=4)
    added = attack(SMALL[network], frames, target=target).numpy().astype(complex)
    allowed = np.mean(abs(frames[:3].astype(complex)) ** 2, 1) * 10 ** (psr_db / 10) * 1.0001
    used = np.mean(abs(added[:3]) ** 2, 1) if norm == "l2" else 2 * (added[:3].view(float) ** 2).max(1)
    assert (used <= allowed).all() and not added[3:].any()
    if method in ("fgsm", "noise") and network == "bispectrum":
        assert (used > 0.999 * allowed).all()


def test_fgsm_is_the_sign_of_the_cross_entropys_gradient():
    identifier, labels = SMALL["bispectrum"], torch.tensor([0, 2])
    frames = torch.from_numpy(noise(2, 64)).requires_grad_()
    torch.nn.functional.cross_entropy(identifier(frames), labels).backward()
    bound = (frames.abs().square().mean(1) * 1e-3 / 2).sqrt()[:, None, None]
    added = Attack("fgsm", psr_db=-30, norm="linf")(identifier, frames, labels)
    expected = bound * torch.view_as_real(frames.grad).sign()
    torch.testing.assert_close(torch.view_as_real(added)[:, 1:], expected[:, 1:])  # the window hides sample 0


@pytest.mark.parametrize("architecture", ["filterbank", "resnet18", "bispectrum"])
@pytest.mark.parametrize("method", ["fgsm", "pgd", "cw"])
def test_gradient_attacks_beat_noise_on_every_architecture_and_change_no_weight(architecture, method):
    identifier = untrained(architecture, 16 if architecture == "bispectrum" else None, frame_length=128).train()
    before = {name: value.clone() for name, value in identifier.state_dict().items()}
    frames, goal = torch.from_numpy(noise(4, 128)), Goal(torch.tensor([0, 1, 2, 0]))
    added = [
        Attack(name, psr_db=-35, steps=4, stop_early=False)(identifier, frames, goal.labels)
        for name in (method, "noise")
    ]
    assert identifier.training
    torch.testing.assert_close(identifier.state_dict(), before)
    attacked, noisy = (goal.margin(identifier.eval()(frames + x), soft=method != "cw") for x in added)
    assert (attacked > noisy).all()


@pytest.mark.parametrize("method", ["pgd", "cw", "query"])
@pytest.mark.parametrize("norm", ["l2", "linf"])
def test_a_trained_model_falls_and_names_the_target(model, test_data, method, norm):
    identifier = sei.Identifier.load(model)
    frames = sei.Dataset.open(test_data / "T1")[:10].read()
    attack = Attack(method, psr_db=-10, norm=norm, queries=300)
    assert np.mean(identifier.judge(frames + attack(identifier, frames, "T1")).best == 0) <= 0.1
    assert np.mean(identifier.judge(frames + attack(identifier, frames, "T1", target="T11")).best == 1) >= 0.9


@pytest.mark.parametrize("psr_db", [0.1, float("nan"), -float("inf"), "-30", None])
def test_refuses_a_bad_psr(psr_db):
    with pytest.raises(sei.SeiError, match="PSR"):
        Attack(psr_db=psr_db)


@pytest.mark.parametrize(
    ("labels", "target"), [("z", None), ("a", "a"), ([0, 1], None), (np.array(["a", "b"]), ["c"] * 3), (3, None)]
)
def test_refuses_bad_labels(labels, target):
    with pytest.raises(sei.SeiError):
        Attack(psr_db=-30)(SMALL["filterbank"], noise(3, 64), labels, target=target)


@pytest.mark.parametrize("norm", ["l2", "linf"])
def test_leaving_early_spares_no_frame(model, test_data, norm):
    identifier, data = sei.Identifier.load(model), sei.Dataset.open(test_data)[::3]
    frames, fallen = data.read(), {True: [], False: []}
    for early, found in fallen.items():
        for psr_db in (-40, -30, -22):
            added = Attack(psr_db=psr_db, norm=norm, stop_early=early)(identifier, frames, data.targets)
            found += (identifier.judge(frames + added).best != data.targets).tolist()
    assert fallen[True] == fallen[False] and 0 < np.mean(fallen[True]) < 1
