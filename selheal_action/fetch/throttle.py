"""Politeness: how many requests a host gets at once, and when."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from selheal_action.fetch.results import STOPPED, FetchError

# Fewer than the six connections that a browser opens.
PER_HOST = 4


class Throttle:
    def __init__(self, closed: threading.Event, longest_wait: float) -> None:
        self.gap = 0.0
        """Seconds between pages, from `Crawl-delay`."""
        self._closed, self._longest_wait = closed, longest_wait
        self._slots = threading.Semaphore(PER_HOST)
        self._lock = threading.Lock()
        self._not_before = self._next_page = 0.0

    def pause(self, seconds: float) -> None:
        """`Retry-After` holds for the whole host, not only for the page that got it."""
        with self._lock:
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    @contextmanager
    def turn(self, *, is_page: bool = True) -> Iterator[None]:
        # A page waits outside the slots, which the scripts of the page before it need meanwhile.
        if is_page:
            self._wait(self._claim_page)
        with self._slots:
            self._wait(self._paused)
            yield

    def _wait(self, remaining: Callable[[], float]) -> None:
        while (wait := remaining()) and not self._closed.wait(wait):
            pass
        if self._closed.is_set():
            raise FetchError("network", STOPPED)

    def _paused(self) -> float:
        wait = self._not_before - time.monotonic()
        if wait > self._longest_wait:
            raise FetchError("maintenance", f"the site asked for no requests in the next {wait:.0f} seconds")
        return max(wait, 0.0)

    def _claim_page(self) -> float:
        """Takes the next page's turn, or else says how long it is until then."""
        with self._lock:
            wait = max(self._paused(), self._next_page - time.monotonic())
            if not wait:
                self._next_page = time.monotonic() + self.gap
            return wait
