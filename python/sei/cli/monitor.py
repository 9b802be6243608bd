"""`sei monitor`, and `sei key` for feeds that leave the machine."""

import math
import sys
import time
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import SeiError, within
from .board_view import board_view
from .options import Insecure, Key
from .output import out, print_json, until_interrupted, warn


def monitor(
    addresses: Annotated[
        list[str], Argument(metavar="ADDRESS...", help="Each `sei live --publish`: PORT or HOST:PORT.")
    ],
    seconds: Annotated[
        float | None, Option("--seconds", "--duration", help="How long.  [default: until Ctrl-C]")
    ] = None,
    key: Key = None,
    insecure: Insecure = False,
    json: Annotated[bool, Option("--json", help="Print each event, and the merged verdict, as JSON Lines.")] = False,
) -> None:
    """Merge several receivers' feeds.

    Example: sei monitor 5580 5581
    """
    from ..radio.board import Board
    from ..radio.feed import Feeds

    deadline = time.monotonic() + (math.inf if seconds is None else within("--seconds", seconds, 0, 1e9))
    feeds = Feeds(addresses, key, insecure)
    board = Board(feeds.endpoints)
    with until_interrupted(), closing(feeds), nullcontext() if json else board_view(board) as redraw:
        while (left := deadline - time.monotonic()) > 0:
            for event in feeds.read(min(left, 0.5)):
                board.add(event["feed"], event)
                if json:
                    print_json(event)
                elif event["type"] == "notice":
                    warn(f"{event['receiver']}: {event.get('text')}")
            if redraw:
                redraw()
            else:
                print_json({"type": "merged", "version": 1, **board.merged()})
                sys.stdout.flush()
    if feeds.refused:
        warn(f"{feeds.refused} messages were not gr-sei events, and were skipped")
    if unheard := [address for address, post in board.posts.items() if not post.heard]:
        text = f"nothing came from {', '.join(unheard)}; is `sei live --publish` running there, with the same key?"
        if len(unheard) == len(board.posts):
            raise SeiError(text)
        warn(text)


def key(path: Annotated[Path, Argument(metavar="FILE", help="The key file to make.")]) -> None:
    """Make a secret key for `sei live --publish` and `sei monitor`. Copy it to each machine that needs it.

    Example: sei key lab.key
    """
    from ..radio.feed import write_key

    write_key(path)
    out.print(f"Wrote {path}. Whoever holds it can read and publish feeds.")
