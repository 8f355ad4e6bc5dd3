"""Live pages: each URL fetched once, and rendered if its page asks for that."""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import httpx

from selheal_action.fetch.cache import Cache, DiskCache
from selheal_action.fetch.client import HttpClient, HttpRequest, Permit
from selheal_action.fetch.links import site
from selheal_action.fetch.replies import Reply
from selheal_action.fetch.results import STOPPED, Fetched, FetchError, Unchecked
from selheal_action.fetch.robots import Robots
from selheal_action.fetch.sessions import Session
from selheal_action.fetch.status import require_arrival, require_page
from selheal_action.fetch.targets import Origin, Target, Zone, is_saved

if TYPE_CHECKING:
    from selheal_action.fetch.browser import Browser


class LiveFetcher:
    def __init__(self, client: HttpClient | None = None) -> None:
        self._client = client or HttpClient()
        self._robots = Robots(self._client)
        self._browser: Browser | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._sessions: Cache[Session] = Cache()
        self._results: DiskCache[Fetched | Unchecked] = DiskCache()

    def fetch(self, target: Target, again: bool) -> Fetched | Unchecked:
        url, settings = target.url, target.settings
        zone = self._client.admit(url, self._max_zone(target))
        render = settings.render and not target.is_feed
        request = HttpRequest(url if render else url.partition("#")[0], self._session(target), zone)
        if again:
            request = replace(request, headers={"cache-control": "no-cache"})
        key = request.url, request.session, render, settings.robots, again
        result = self._results.get(key, partial(self._load, target, request, render))
        if isinstance(result, Unchecked):
            return replace(result, address=target.address)
        return replace(result, target=target)

    def close(self) -> None:
        self._client.close()
        with self._lock:
            if self._browser:
                self._browser.close()
            self._browser, self._closed = None, True
        self._results.close()

    def _max_zone(self, target: Target) -> Zone:
        if target.via is None:
            return max(Zone)
        if target.max_zone is not None:
            return target.max_zone
        return Zone.PUBLIC if is_saved(target.home) else self._client.admit(target.home, max(Zone))

    def _session(self, target: Target) -> Session:
        """Pages with other secrets have other cookies, or a public page could show what a private one logged in to."""
        home, name, headers = target.home, site(target.url), target.settings.headers
        key = Origin.of(home), home.rpartition("@")[0], name, target.secret_names, frozenset(headers.items())
        try:
            return self._sessions.get(key, lambda: Session(home, headers, name))
        except (httpx.InvalidURL, UnicodeError) as error:
            raise FetchError("refused", f"this is not a valid URL: {error}") from None

    def _load(self, target: Target, request: HttpRequest, render: bool) -> Fetched | Unchecked:
        permit = self._robots.permit if target.settings.robots else None
        try:
            reply, zone = self._client.send(request, permit)
            require_page(reply, request.url, target.settings.encoding)
            if render:
                return self._render(target, replace(request, max_zone=zone), reply, permit)
        except FetchError as error:
            return error.at(target.address)
        return Fetched(target, reply.content, reply.content_type, reply.url, zone)

    def _render(self, target: Target, request: HttpRequest, reply: Reply, permit: Permit | None) -> Fetched:
        try:
            from selheal_action.fetch.browser import Browser
            from selheal_action.fetch.tab import Tab
        except ImportError:
            raise FetchError("set-up", "`render: true` needs Playwright: install selheal's `render` extra") from None
        with self._lock:
            if self._closed:
                raise FetchError("network", STOPPED)
            self._browser = self._browser or Browser()
            rendering = self._browser.start(Tab(self._client, request, reply, target.settings.encoding, permit))
        content, url, zone, requests = rendering()
        require_arrival(request.url, url)
        return Fetched(target, content, "text/html", url, zone, rendered=True, requests=requests)
