"""Making calls from GNU Radio's threads into Python cheap."""

import ctypes
import threading
from types import SimpleNamespace

import numpy as np
from gnuradio.gr import gateway

_thread = threading.local()


def keep_thread_state() -> None:
    """GNU Radio's bindings build and tear down a Python thread state for every call into a block.

    That maps and unmaps memory, and can cost more than the block's work. One extra reference keeps the state,
    at the price of a few kilobytes for each thread that has run.
    """
    if not hasattr(_thread, "kept"):
        _thread.kept = True
        ctypes.pythonapi.PyGILState_Ensure()


def _view(address: int, dtype: np.dtype, items: int) -> np.ndarray:
    """GNU Radio's own defines a class for each buffer of each call. Collecting those can make a radio overflow."""
    memory = {"data": (int(address), False), "typestr": "|u1", "shape": (items * dtype.itemsize,), "version": 3}
    return np.ndarray(items, dtype, np.asarray(SimpleNamespace(__array_interface__=memory)))


gateway.pointer_to_ndarray = _view
