"""Threads for work that waits on the network or on a worker process."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Each holds one page's bytes at most, which keeps memory flat however many pages a run has.
THREADS = 64
# On Windows, Ctrl-C does not end a wait that has no time-out.
_WAKE_SECONDS = 0.2


class Threads:
    """One allowance of threads for nested loops. A caller always works too, so no loop waits for another's thread.

    They are daemons: an interrupted run does not wait for a slow site.
    """

    def __init__(self, size: int = THREADS) -> None:
        self._spare = threading.Semaphore(size)
        self._closed = False

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        queue = deque(enumerate(items))
        results: dict[int, R] = {}
        errors: list[BaseException] = []
        helpers: list[threading.Thread] = []

        def work() -> None:
            while not errors:
                if self._closed:
                    raise InterruptedError("the run was stopped")
                try:
                    index, item = queue.popleft()
                except IndexError:
                    return
                if queue and self._spare.acquire(blocking=False):
                    helper = threading.Thread(target=assist, daemon=True)
                    helper.start()
                    helpers.append(helper)
                results[index] = function(item)

        def assist() -> None:
            try:
                work()
            except BaseException as error:
                errors.append(error)
            finally:
                self._spare.release()

        work()
        for helper in helpers:  # it grows while any of them still works
            while helper.is_alive():
                helper.join(_WAKE_SECONDS)
        if errors:
            raise errors[0]
        return [results[index] for index in range(len(results))]

    def close(self) -> None:
        self._closed = True
