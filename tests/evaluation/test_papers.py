import json

import pytest
from gnuradio import sei
from gnuradio.sei.evaluation.papers import reproduction, workshop
from gnuradio.sei.evaluation.papers.findings import Entry
from support import command, refusal


@pytest.fixture
def brief(monkeypatch):
    """Real training, cut to a few steps. Returns the runs."""
    runs, pick = [], Entry.pick

    def train(data, **recipe):
        runs.append(recipe)
        return sei.train(data, **{**recipe, "steps": 4, "batch_size": 4})

    monkeypatch.setattr(workshop, "train", train)
    monkeypatch.setattr(Entry, "pick", lambda *a: min(x, 120) if isinstance(x := pick(*a), int) else x)
    return runs


def test_an_experiment_resumes_and_calls_unconverged_runs_inconclusive(capsys, tmp_path, brief):
    text = command(capsys, "reproduce", "vat-convergence", "-o", tmp_path)
    assert [(run["variant"], run.get("architecture")) for run in brief] == [("paper", "bispectrum"), ("default", None)]
    assert "inconclusive" in text and " 40 " in text and "cannot be ranked" in text
    assert command(capsys, "reproduce", "vat-convergence", "-o", tmp_path) == text and len(brief) == 2
    assert {path.suffix for path in tmp_path.glob("vat-*")} == {".json", ".csv", ".png"}


def test_every_experiment_runs_on_a_users_captures(capsys, tmp_path, brief, training_data):
    data = sei.Dataset.open(training_data, frame_length=64).balanced(60)
    for name in reproduction.EXPERIMENTS:
        result = reproduction.reproduce(name, tmp_path, data=data, network="default")
        assert result["figures"] and "your captures" in result["notes"][0]
    assert list(json.loads(command(capsys, "reproduce", "--json"))) == list(reproduction.EXPERIMENTS)
    assert "choose from attack-pulses" in refusal(capsys, "reproduce", "table-9")


@pytest.mark.parametrize(
    ("scores", "settled"),
    [
        ([0.5, 0.8, 0.9, 0.9, 0.91], True),
        ([0.3, 0.4, 0.5, 0.6, 0.7], False),
        ([0.17] * 5, False),
        ([0.5] * 8 + [0.9, 0.98], True),
    ],
)
def test_convergence(scores, settled):
    record = {"curve": [{"validation_accuracy": score} for score in scores], "validation_frames": 1000}
    assert workshop.converged(record, 6) == settled
