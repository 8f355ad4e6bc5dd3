"""One run's way to its pages."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from selheal_action.errors import UsageError
from selheal_action.fetch.results import Fetched, FetchError, Unchecked
from selheal_action.fetch.saved import read_saved
from selheal_action.fetch.secrets import redact_urls
from selheal_action.fetch.targets import Target, is_saved

if TYPE_CHECKING:
    from selheal_action.fetch.live import LiveFetcher


class Fetcher:
    """Safe to call from many threads. It loads the HTTP stack only when it meets a live URL."""

    def __init__(self, live: LiveFetcher | None = None) -> None:
        self._live = live
        self._lock = threading.Lock()

    def fetch(self, target: Target, *, again: bool = False) -> Fetched | Unchecked:
        """Pages that share a URL share one request. `again` makes a second, which is shared in the same way."""
        try:
            result = read_saved(target) if is_saved(target.url) else self._started().fetch(target, again)
        except FetchError as error:
            result = error.at(target.address)
        except UsageError as error:
            return Unchecked(target.address, "set-up", str(error))
        if isinstance(result, Fetched):
            return result
        return replace(result, message=redact_urls(result.message, target.secret_names))

    def close(self) -> None:
        """Also ends the fetches that other threads have under way."""
        if self._live:
            self._live.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _started(self) -> LiveFetcher:
        with self._lock:
            if self._live is None:
                from selheal_action.fetch.live import LiveFetcher

                self._live = LiveFetcher()
            return self._live
