import tarfile

import numpy as np
import pytest
from gnuradio.sei import Dataset, SeiError
from gnuradio.sei.data.finding import find_recordings
from support import noise, write_recording


def only(path):
    (recording,) = find_recordings(path)
    return recording


def whole(recording):
    return np.concatenate(list(recording.pieces(0, recording.samples)))


@pytest.mark.parametrize("datatype", ["cf32_le", "cf32_be", "cf64_le", "ci16_le", "ci16_be", "ci8", "cu8", "archive"])
def test_reads_real_files_of_every_type(shared_data, datatype):
    folder = shared_data / "formats" / "same-samples"
    reference = np.fromfile(folder / "reference.cf32", np.complex64)
    np.testing.assert_allclose(whole(only(folder / f"lora_{datatype}")), reference, atol=0.012)


@pytest.mark.parametrize(
    ("datatype", "dtype", "half"),
    [("ci32_be", ">i4", 2**30), ("cu16_le", "<u2", 3 * 2**14), ("ci8", "i1", 64), ("cf64_be", ">f8", 0.5)],
)
def test_integers_are_scaled_to_a_full_scale_of_one(tmp_path, datatype, dtype, half):
    path = write_recording(tmp_path / "x", np.full(20, half, dtype), core_datatype=datatype)
    np.testing.assert_array_equal(whole(only(path)), np.full(10, 0.5 + 0.5j))


def test_a_path_may_have_either_extension_or_none_and_counts_once(tmp_path):
    write_recording(tmp_path / "2.4 GHz [a]", noise(10))
    (tmp_path / "._2.4 GHz [a].sigmf-meta").write_bytes(b"\0\5\26\7")
    names = [tmp_path / f"2.4 GHz [a]{suffix}" for suffix in ("", ".sigmf-meta", ".sigmf-data")]
    assert [recording.samples for recording in find_recordings([*names, tmp_path])] == [10]


def test_linked_folders_are_followed_without_looping(tmp_path):
    write_recording(tmp_path / "data" / "a", noise(10))
    write_recording(tmp_path / "elsewhere" / "b", noise(20))
    (tmp_path / "data" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "back").symlink_to(tmp_path / "data")
    assert [recording.samples for recording in find_recordings(tmp_path / "data")] == [10, 20]


def test_an_archive_is_read_in_place(tmp_path):
    write_recording(tmp_path / "loose" / "x", x := noise(300))
    for name, inside in [("good", "inner"), ("bad", "../outer")]:
        with tarfile.open(tmp_path / f"{name}.sigmf", "w") as tar:
            tar.add(tmp_path / "loose", inside)
    np.testing.assert_array_equal(whole(only(tmp_path / "good.sigmf")), x)
    with pytest.raises(SeiError, match="leaves the archive"):
        only(tmp_path / "bad.sigmf")


def test_header_bytes_and_the_offset_are_honoured(tmp_path):
    x = noise(30)
    raw = np.frombuffer(b"abc" + x[:10].tobytes() + b"defgh" + x[10:].tobytes() + b"z", np.uint8)
    captures = [{"core:sample_start": 100 + start, "core:header_bytes": size} for start, size in [(0, 3), (10, 5)]]
    path = write_recording(tmp_path / "x", raw, [(112, 8, "a")], captures, core_offset=100, core_trailing_bytes=1)
    np.testing.assert_array_equal(whole(only(path)), x)
    np.testing.assert_array_equal(Dataset.open(path).read(), [x[12:20]])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"spans": [(90, 20, "a")]}, "truncated"),
        ({"spans": [(-1, 20, "a")]}, "core:sample_start must be"),
        ({"spans": [(0, "many", "a")]}, "core:sample_count must be"),
        ({"spans": [(None, 20, "a")]}, "core:sample_start' is missing"),
        ({"core_datatype": "rf32_le"}, "real"),
        ({"core_datatype": "complex64"}, "not a SigMF type"),
        ({"core_datatype": "cf64_le"}, "ends within a sample"),
        ({"core_datatype": None}, "core:datatype' is missing"),
        ({"core_sample_rate": 0}, "core:sample_rate"),
    ],
)
def test_names_what_is_wrong(tmp_path, options, cause):
    with pytest.raises(SeiError, match=cause):
        only(write_recording(tmp_path / "x", noise(101), **options))


@pytest.mark.parametrize("text", ["", "{", "[]", '{"global": 3}'])
def test_refuses_metadata_that_is_not_sigmf(tmp_path, text):
    (tmp_path / "x.sigmf-meta").write_text(text)
    with pytest.raises(SeiError, match="not valid SigMF"):
        only(tmp_path / "x")


def test_data_that_has_lost_its_metadata_is_not_passed_over(tmp_path):
    for name in "AB":
        write_recording(tmp_path / name, noise(2000))
    (tmp_path / "B.sigmf-meta").unlink()
    with pytest.raises(SeiError, match=r"B\.sigmf-data has no \.sigmf-meta"):
        find_recordings(tmp_path)
