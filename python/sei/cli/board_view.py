"""The terminal view of one or more receivers."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Group
from rich.live import Live
from rich.text import Text

from .output import err, make_table, out, printable

if TYPE_CHECKING:
    from ..radio.board import Board, Post

_HEADER = ["Receiver", "Emitter", "Confidence", "Level", "Rate", "Frames", "Dropped", "Gaps", "Delay (99%)"]


def _row(post: "Post") -> list[str]:
    status, votes = post.status, post.votes()
    if post.silent or not status:
        return [post.name, "(not heard)" if post.silent else "(starting)", *[""] * (len(_HEADER) - 2)]
    emitter = max(votes, key=votes.__getitem__, default=None)
    level, delay = status.get("level_dbfs"), status.get("delay_ms_p99")
    return [
        post.name,
        emitter or ("(unknown)" if votes else "(no frames)" if status.get("signal", True) else "(no signal)"),
        f"{votes[emitter]:.0%}" if emitter else "",
        "" if level is None else f"{level:.0f} dBFS",
        f"{status.get('rate', 0) / 1e6:.2f} MS/s",
        *(str(status.get(name, 0)) for name in ("frames", "dropped", "gaps")),
        "" if delay is None else f"{delay:.0f} ms",
    ]


def _together(board: "Board") -> str:
    merged = board.merged()
    if len(board.posts) == 1 or not merged["emitter"]:
        return ""
    return printable(
        "Together: {emitter}, {confidence:.0%}; {agreeing} of {receivers} receivers agree".format(**merged)
    )


@contextmanager
def board_view(board: "Board") -> Iterator[Callable[[], None]]:
    """Yields a function that redraws it. Where there is no terminal, that prints lines, once a second."""
    due = 0.0

    def print_lines() -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + 1
            for row in map(_row, board.posts.values()):
                out.print(
                    printable(" | ".join(f"{name} {cell}" for name, cell in zip(_HEADER, row, strict=True) if cell))
                )
            if line := _together(board):
                out.print(line)

    if not (out.is_terminal and err.is_terminal):
        yield print_lines
        return
    with Live(console=err, auto_refresh=False) as live:  # on `err`, so that notices scroll above it
        yield lambda: live.update(
            Group(make_table(_HEADER, map(_row, board.posts.values()), left=2), Text(_together(board))), refresh=True
        )
