"""Threads that judge a queue's batches side by side, and record them in the order that they were taken."""

import threading
from collections.abc import Callable

import numpy as np

from ..dsp.threads import limit_this_thread
from ..models.verdicts import Verdicts
from .frame_queue import FrameQueue, Segment

_MOST_WORKERS = 4  # more would only wait for the GIL


class Workers:
    """They share so many cores. They start at once, and end when the queue is closed and empty, or on an exception."""

    def __init__(
        self,
        threads: int,
        queue: FrameQueue,
        batch: int,
        judge: Callable[[np.ndarray], Verdicts],
        record: Callable[[list[Segment], Verdicts], None],
        end: Callable[[], None],
        fail: Callable[[BaseException], None],
    ) -> None:
        self._queue, self._batch, self._judge, self._record, self._end, self._fail = (
            queue,
            batch,
            judge,
            record,
            end,
            fail,
        )
        self._taking, self._failed = threading.Lock(), False
        self._latest = threading.Event()  # set once the latest batch has been recorded
        self._latest.set()
        count = min(threads, _MOST_WORKERS)
        self._threads_each = threads // count
        self._threads = [threading.Thread(target=self._work, name="sei-identifier", daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        limit_this_thread(self._threads_each)
        while not self._failed:
            with self._taking:
                segments, frames = self._queue.take(self._batch)
                earlier = self._latest
                ours = self._latest = threading.Event()
            try:
                verdicts = self._judge(frames) if segments else None
                earlier.wait()
                if self._failed:
                    return
                if verdicts is None:
                    self._end()
                    return
                self._record(segments, verdicts)
                self._queue.release(len(frames))
            except BaseException as error:
                self._failed = True
                self._queue.close(discard=True)
                self._fail(error)
            finally:
                ours.set()
