import shutil

import numpy as np
import pytest
from gnuradio import sei
from gnuradio.sei.evaluation.accuracy import Evaluation, wilson_interval
from gnuradio.sei.models.spec import Rejection
from support import noise, write_recording


def test_wilson_interval_matches_the_tables():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(20, 20) == pytest.approx((0.8389, 1), abs=1e-4)


def test_summary():
    result = Evaluation(
        ["a", "b", "c"], *np.array([[0, 0, 0, 2], [0, 1, -1, 2], [0] * 4, [0, 3, 9, 0]]), Rejection(), {}, {}, None
    ).summary()
    assert (result["rejected"], result["balanced_accuracy"]) == pytest.approx((0.25, 2 / 3))
    assert (result["accuracy"], result["invalid_frames"]) == (0.5, 1)
    assert result["confusion"] == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert {name: rate["accuracy"] for name, rate in result["per_emitter"].items()} == {"a": 1 / 3, "c": 1}


def test_labels_are_matched_by_name_and_strangers_do_not_count_as_errors(model, test_data, tmp_path):
    write_recording(tmp_path / "x", noise(2000), [(0, 2000, "A")], core_sample_rate=20e6)
    with pytest.raises(sei.SeiError, match="none of the model's"):
        sei.evaluate(model, tmp_path)
    for path in test_data.glob("T17.*"):
        shutil.copy(path, tmp_path)
    result = sei.evaluate(model, tmp_path)
    assert (result.accuracy, result.strangers, set(result.truths)) == (1, {"A": 2}, {2, -1})
