"""Politeness: how many requests a host gets at once, and when."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from selheal_action.fetch.results import STOPPED, FetchError

# Fewer than the six connections that a browser opens.
PER_HOST = 4


class Throttle:
    def __init__(self, closed: threading.Event, longest_wait: float) -> None:
        self.gap = 0.0
        """Seconds between requests, from `Crawl-delay`."""
        self._closed, self._longest_wait = closed, longest_wait
        self._slots = threading.Semaphore(PER_HOST)
        self._lock = threading.Lock()
        self._not_before = 0.0

    def pause(self, seconds: float) -> None:
        """`Retry-After` holds for the whole host, not only for the page that got it."""
        with self._lock:
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._slots:
            while (wait := self._claim()) and not self._closed.wait(wait):
                pass
            if self._closed.is_set():
                raise FetchError("network", STOPPED)
            yield

    def _claim(self) -> float:
        """Takes the next turn, or else says how long it is until then."""
        with self._lock:
            wait = self._not_before - time.monotonic()
            if wait > max(self._longest_wait, self.gap):
                raise FetchError("maintenance", f"the site asked for no requests in the next {wait:.0f} seconds")
            if wait <= 0:
                self._not_before = time.monotonic() + self.gap
            return max(wait, 0.0)
