"""Making a block's exception end its flowgraph, and reach the program that runs it.

By itself GNU Radio logs the exception, kills that block's thread and waits for ever. It offers no hook, so
`top_block.start` and `wait` are wrapped: a failure stops the whole flowgraph, and `wait` raises it. A
process that never hears of the failure exits with status 1. Flowgraphs without one behave as before.
"""

import atexit
import functools
import gc
import os
import re
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from types import TracebackType
from typing import Any, TypeVar, cast

from gnuradio import gr

from ..errors import SeiError
from .gateway import keep_thread_state

WORK_DONE = -1
_MOST_GARBAGE = 2000  # objects between two collections
F = TypeVar("F", bound=Callable[..., Any])

_started: weakref.WeakSet[gr.top_block] = weakref.WeakSet()
_unheard: dict[BaseException, gr.top_block | None] = {}
_fatal = False  # a failure has been printed in place of being handled


def guarded(result: object) -> Callable[[F], F]:
    """For the methods that the scheduler calls: an exception is reported, and `result` returned instead."""

    def decorate(method: F) -> F:
        @functools.wraps(method)
        def call(block: gr.basic_block, *arguments: Any) -> Any:
            keep_thread_state()
            try:
                return method(block, *arguments)
            except BaseException as error:
                report(block, error)
                return result

        return cast(F, call)

    return decorate


def report(block: gr.basic_block, error: BaseException) -> None:
    """Stop the flowgraph that `block` is in, and keep `error` for whoever waits on it."""
    if isinstance(error, OSError):
        error = SeiError(f"{block.name()}: {error}")
    error.sei_failure = True  # type: ignore[attr-defined]
    port = re.compile(rf"(?:^|->){re.escape(block.alias())}:", re.MULTILINE)
    flowgraph = next((top for top in list(_started) if port.search(top.sei_edges or top.edge_list())), None)
    if flowgraph is not None and flowgraph in _unheard.values():
        return  # what follows the first failure is its consequence
    _unheard[error] = flowgraph
    if flowgraph is not None:
        # Not on this thread: `start` may hold the flowgraph's lock while it waits for this block.
        threading.Thread(target=flowgraph.stop).start()
    if (qt := sys.modules.get("PyQt5.QtCore")) and isinstance(flowgraph, qt.QObject):
        qt.QMetaObject.invokeMethod(flowgraph, "close", qt.Qt.QueuedConnection)


def _start(self: gr.top_block, *arguments: Any, **options: Any) -> None:
    self.sei_edges = ""
    _started.add(self)
    # A full collection walks all of torch's objects, and holds the GIL long enough for a radio to overflow.
    gc.freeze()
    gc.set_threshold(min(gc.get_threshold()[0], _MOST_GARBAGE))
    _plain_start(self, *arguments, **options)
    self.sei_edges = self.edge_list()  # kept, as a stopped flowgraph forgets them


def _wait(self: gr.top_block) -> None:
    _plain_wait(self)
    _started.discard(self)
    if not _started:
        gc.unfreeze()
    for error, flowgraph in list(_unheard.items()):
        if flowgraph is self:
            del _unheard[error]
            raise error


def _print_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    global _fatal
    # Qt carries on after an exception in a slot, so the exit status must be set here.
    _fatal |= hasattr(error, "sei_failure") and not hasattr(sys, "ps1")
    if isinstance(error, SeiError):
        print(f"sei: {error}", file=sys.stderr)
    else:
        _plain_excepthook(kind, error, trace)


@atexit.register
def _exit_as_failed() -> None:
    for error in _unheard:
        print(
            f"sei: {error}" if isinstance(error, SeiError) else "".join(traceback.format_exception(error)),
            file=sys.stderr,
        )
    if _unheard or _fatal:
        sys.stdout.flush()
        os._exit(1)


_plain_start, _plain_wait, _plain_excepthook = gr.top_block.start, gr.top_block.wait, sys.excepthook
gr.top_block.start, gr.top_block.wait, sys.excepthook = _start, _wait, _print_uncaught
