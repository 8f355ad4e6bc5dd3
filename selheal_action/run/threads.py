"""Threads for work that waits on the network or on a worker process."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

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
        self.spare = threading.Semaphore(size)
        self.closed = False

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        return _Loop(self, function, items).results()

    def close(self) -> None:
        self.closed = True


class _Loop(Generic[T, R]):
    """It is in no reference cycle, so the pages that it holds are freed at once, not at the collector's next pass."""

    def __init__(self, threads: Threads, function: Callable[[T], R], items: Iterable[T]) -> None:
        self._threads, self._function, self._queue = threads, function, deque(enumerate(items))
        self._results: dict[int, R] = {}
        self._errors: list[BaseException] = []
        self._helpers: list[threading.Thread] = []

    def results(self) -> list[R]:
        self._work()
        for helper in self._helpers:  # it grows while any of them still works
            while helper.is_alive():
                helper.join(_WAKE_SECONDS)
        if self._errors:
            raise self._errors[0]
        return [self._results[index] for index in range(len(self._results))]

    def _work(self) -> None:
        while not self._errors:
            if self._threads.closed:
                raise InterruptedError("the run was stopped")
            try:
                index, item = self._queue.popleft()
            except IndexError:
                return
            if self._queue and self._threads.spare.acquire(blocking=False):
                helper = threading.Thread(target=self._help, daemon=True)
                helper.start()
                self._helpers.append(helper)
            self._results[index] = self._function(item)

    def _help(self) -> None:
        try:
            self._work()
        except BaseException as error:
            self._errors.append(error)
        finally:
            self._threads.spare.release()
