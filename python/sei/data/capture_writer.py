"""Writing a recording as it arrives, so that it is valid SigMF whenever the writer dies."""

import time
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from ..errors import SeiError, choose
from ..files import PathLike, as_path, check_writable
from .finding import meta_path
from .recording import DATA
from .writing import write_meta

_CHECKPOINT_SECONDS = 0.4


class CaptureWriter:
    """Samples go straight to the data file. The metadata is replaced whole, and never describes more than is there."""

    def __init__(self, path: PathLike, label: str | None, datatype: str, overwrite: bool) -> None:
        self.path = meta_path(as_path("the recording", path))
        self.info: dict[str, Any] = {
            "core:datatype": choose("datatype", datatype, {"cf32": "cf32_le", "ci16": "ci16_le"})
        }
        self.samples, self._saved, self._due = 0, 0, 0.0
        self.captures: list[dict[str, Any]] = []
        self._label, self._overwrite = {"core:label": label} if label else {}, overwrite
        self._file: FileIO | None = None
        _to_int16(np.empty(0, np.float32))  # compiles now, not while a radio waits
        if not overwrite and (self.path.exists() or self._data_path.exists()):
            raise SeiError(
                f"{self.path} exists, and a recording is not overwritten unasked; choose another name, or --overwrite"
            )
        check_writable(self.path)

    @property
    def _data_path(self) -> Path:
        return self.path.with_suffix(DATA)

    def begin_capture(self, fields: dict[str, Any], at_once: bool) -> None:
        """The next samples do not follow the last. If `at_once`, the file says so before it holds them."""
        self.captures.append({"core:sample_start": self.samples, **{k: v for k, v in fields.items() if v is not None}})
        if self._file is None:
            self._open()
        if at_once or self.samples == 0:
            self._save()

    def _open(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self._overwrite and self.samples == 0:
            self.path.unlink(missing_ok=True)
            self._data_path.unlink(missing_ok=True)
        self._file = FileIO(self._data_path, "a" if self.samples else "x")

    def write(self, samples: np.ndarray) -> None:
        assert self._file is not None
        parts = samples.view(np.float32)
        if self.info["core:datatype"] == "ci16_le":
            parts = _to_int16(parts)
        size, left = 2 * parts.itemsize, parts.data.cast("B")
        try:
            while len(left):
                left = left[self._file.write(left) :]
        except OSError as error:
            self.samples += (parts.nbytes - len(left)) // size
            self._file.truncate(self.samples * size)
            with suppress(OSError):  # with no room for new metadata, the last checkpoint stands
                self._save()
            raise SeiError(
                f"{self._data_path}: {error.strerror}; the {self._saved} samples before that are kept"
            ) from None
        self.samples += len(samples)

    def checkpoint(self) -> None:
        """Save the metadata if it is behind by a fraction of a second, on the clock or in samples."""
        behind = (self.samples - self._saved) / (self.info.get("core:sample_rate") or np.inf)
        if self.samples > self._saved and (behind > _CHECKPOINT_SECONDS or time.monotonic() > self._due):
            self._save()

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()
            if self.samples > self._saved:
                self._save()

    def _save(self) -> None:
        starts = [capture["core:sample_start"] for capture in self.captures]
        annotations = [
            {"core:sample_start": start, "core:sample_count": stop - start, **self._label}
            for start, stop in zip(starts, [*starts[1:], self.samples], strict=True)
            if stop > start
        ]
        # Waiting for the disk here would overflow the radio.
        write_meta(self.path, self.info, self.captures, annotations, durable=False)
        self._saved, self._due = self.samples, time.monotonic() + _CHECKPOINT_SECONDS


@njit(cache=True, nogil=True)
def _to_int16(parts: np.ndarray) -> np.ndarray:
    out = np.empty(len(parts), np.int16)
    for n in range(len(parts)):
        value = np.float32(0) if np.isnan(parts[n]) else parts[n] * np.float32(32768)
        out[n] = np.int32(np.rint(min(max(value, np.float32(-32768)), np.float32(32767))))
    return out
