"""Sharing a batch among threads, for kernels that release the GIL."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import getpid

import torch

_SHARES_A_THREAD = 4
_limiting = threading.Lock()


def limit_this_thread(threads: int) -> None:
    """For a thread that is already one of several. torch would pass the limit on to new threads, so that is undone."""
    with _limiting:
        other = threading.Thread(target=torch.set_num_threads, args=[torch.get_num_threads()])
        torch.set_num_threads(threads)
        other.start()
        other.join()


def share_out(work: Callable[[slice], None], rows: int, least: int) -> None:
    """Call `work` on slices of `least` rows or more, on as many threads as torch may use.

    Each takes the next slice when it is free, so one that shares its core with a flowgraph holds nobody up.
    """
    threads = max(1, min(torch.get_num_threads(), rows // max(least, 1)))
    if threads == 1:
        work(slice(0, rows))
        return
    count = min(threads * _SHARES_A_THREAD, rows // max(least, 1))
    shares = iter([slice(n * rows // count, (n + 1) * rows // count) for n in range(count)])

    def take_turns() -> None:
        for share in shares:
            work(share)

    others = [_pool(getpid()).submit(take_turns) for _ in range(threads - 1)]
    try:
        take_turns()
    finally:
        for other in others:
            if not other.cancel():
                other.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One a process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(thread_name_prefix="sei-kernel")
