"""`--archive`: captures in the Wayback Machine, or in a pywb."""

from __future__ import annotations

import json
import re
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urldefrag, urljoin, urlsplit

import httpx

from selheal_action.errors import ArchiveError
from selheal_action.fetch.certificates import tls_context
from selheal_action.fetch.client import MAX_REDIRECTS
from selheal_action.fetch.network_policy import Resolver
from selheal_action.fetch.replies import Reply
from selheal_action.fetch.results import STOPPED, Fetched, FetchError
from selheal_action.fetch.sessions import USER_AGENT
from selheal_action.fetch.status import require_page
from selheal_action.fetch.targets import Origin, Target, Zone
from selheal_action.old_pages.copies import Copy, Loader, day, decompressed
from selheal_action.old_pages.exchange import seconds_of
from selheal_action.page.document import MAX_BYTES, TOO_LARGE
from selheal_action.scrub import holds_credential

# In seconds. The Wayback Machine allows 30 index and 600 replay requests a minute, and asks for 80% of that.
_INDEX_GAP, _REPLAY_GAP = 2.5, 0.125
# It blocks for an hour those who ignore a 429 for a minute.
_PAUSE = 60
_TIMEOUT = 90
_BUSY = (429, 502, 503, 504)
_MOST_CAPTURES = 1000
_WAYBACK_QUERY = {
    "fl": "timestamp,original",
    "filter": "statuscode:[23]..",
    "collapse": "timestamp:8",
    "limit": f"-{_MOST_CAPTURES}",
}
_PYWB_QUERY = {"sort": "reverse", "limit": f"{_MOST_CAPTURES}"}
_TIMESTAMP = re.compile(r"\d{14}")
_REPLAYED = re.compile(r"/(\d{1,14})(?:[a-z]{2}_)?/(.+)")


class Archive:
    """Asks one thing at a time, and only of the archive: never of the live site, wherever a capture redirects."""

    most_links, most_misses = 24, 2

    def __init__(self, url: str) -> None:
        """With a path, the URL is a pywb collection's. With none, a pywb's collection is taken to be `web`."""
        self._root = url.rstrip("/").removesuffix("/web")
        self._is_pywb = bool(urlsplit(self._root).path)
        self._replay = self._root if self._is_pywb else f"{self._root}/web"
        self._client = httpx.Client(
            headers={"user-agent": USER_AGENT, "accept-encoding": "gzip"}, timeout=_TIMEOUT, verify=tls_context()
        )
        self._resolver = Resolver()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._not_before: dict[float, float] = {}
        self._failure: ArchiveError | None = None
        self._indexes: dict[str, list[tuple[str, str]]] = {}

    def copies(self, target: Target) -> Sequence[Loader]:
        url = urldefrag(target.address).url
        if target.settings.private or target.secret_names or holds_credential(url):
            raise FetchError("refused", "an archive is never asked about a private page, or a URL with a secret")
        if (zone := self._zone(url)) > self._zone(self._root):
            raise FetchError("refused", f"this is a {zone} host, which the archive is not asked about")
        if url not in self._indexes:
            self._indexes[url] = self._captures(url)
        if not self._indexes[url]:
            raise FetchError("not found", f"{self._root} has no capture of it")
        return [partial(self._load, target, *capture) for capture in self._indexes[url]]

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _zone(self, url: str) -> Zone:
        if (origin := Origin.of(url)) is None:
            raise FetchError("refused", "this is not a valid http or https URL")
        return self._resolver.find(origin.host).zone

    def _captures(self, url: str) -> list[tuple[str, str]]:
        """Each one's timestamp and URL, newest first."""
        query = {"url": url, "output": "json"}
        reply = None if self._is_pywb else self._get(f"{self._root}/cdx/search/cdx", _INDEX_GAP, query | _WAYBACK_QUERY)
        if reply is None or reply.status == 404:
            gap = _INDEX_GAP if self._zone(self._root) == Zone.PUBLIC else 0
            reply = self._get(f"{self._replay}/cdx", gap, query | _PYWB_QUERY)
            self._is_pywb = self._is_pywb or reply.status == 200
        if reply.status == 403:
            raise FetchError("refused", "the archive has excluded it")
        try:
            rows = _rows(reply)
        except (ValueError, LookupError, TypeError, AttributeError):
            problem = f"answered HTTP {reply.status}, and no index of captures. Is it a Wayback Machine or a pywb?"
            raise ArchiveError(f"{self._root} {problem}") from None
        return sorted({row for row in rows if _TIMESTAMP.fullmatch(row[0]) and Origin.of(row[1])}, reverse=True)

    def _load(self, target: Target, timestamp: str, url: str) -> Copy:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._get(f"{self._replay}/{timestamp}id_/{url}", _REPLAY_GAP)
            if not reply.response.has_redirect_location:
                break
            timestamp, url = self._redirected(reply.response.headers["location"], timestamp, url)
        # An error of the archive's own, or a notice, has no such header, whatever its status.
        if not (seconds := seconds_of(reply.response.headers.get("memento-datetime", ""))):
            raise FetchError("not found", f"the archive answered HTTP {reply.status}, and no capture")
        original = httpx.Response(reply.status, headers=reply.response.headers, request=httpx.Request("GET", url))
        require_page(replace(reply, response=original), target.address)
        fetched = Fetched(target, reply.content, reply.content_type, url)
        timestamp = time.strftime("%Y%m%d%H%M%S", time.gmtime(seconds))
        return Copy(fetched, f"the capture of {day(seconds)}", f"{self._replay}/{timestamp}/{url}")

    def _redirected(self, location: str, timestamp: str, url: str) -> tuple[str, str]:
        """The Wayback Machine leads to another of its captures. pywb passes on what the site said."""
        try:
            for prefix in (self._replay, urlsplit(self._replay).path):
                if location.startswith(prefix) and (capture := _REPLAYED.fullmatch(location.removeprefix(prefix))):
                    return capture[1], capture[2]
            return timestamp, urljoin(url, location)
        except ValueError:
            raise FetchError("redirect", "the capture redirects to something that is no URL") from None

    def _get(self, url: str, gap: float, query: Mapping[str, str] | None = None) -> Reply:
        """A busy archive gets the pause that it asks for, once. After that the run asks it nothing more."""
        with self._lock:
            for is_last in (False, True):
                if self._failure:
                    break
                self._wait(self._not_before.get(gap, 0) - time.monotonic())
                reply = self._send(url, query)
                self._not_before[gap] = time.monotonic() + gap
                if reply.status not in _BUSY or "memento-datetime" in reply.response.headers:
                    return reply
                pause = reply.retry_after or (_PAUSE if reply.status == 429 else _INDEX_GAP)
                if is_last or pause > _PAUSE:
                    self._failure = ArchiveError(f"{self._root} answered HTTP {reply.status}: try again later")
                else:
                    self._wait(pause)
            raise ArchiveError(str(self._failure))

    def _wait(self, seconds: float) -> None:
        if self._closed.wait(max(seconds, 0)):
            raise ArchiveError(STOPPED)

    def _send(self, url: str, query: Mapping[str, str] | None) -> Reply:
        body, deadline = bytearray(), time.monotonic() + _TIMEOUT
        try:
            with self._client.stream("GET", url, params=query) as response:
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > MAX_BYTES:
                        raise FetchError("limit", TOO_LARGE)
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout(f"no complete response in {_TIMEOUT} seconds")
        except httpx.InvalidURL:
            raise FetchError("refused", "this is not a valid http or https URL") from None
        except httpx.HTTPError as error:
            self._failure = ArchiveError(f"{self._root} could not be reached: {error or type(error).__name__}")
            raise self._failure from None
        finally:
            self._client.cookies.clear()
        return Reply(response, decompressed(bytes(body), response.headers.get("content-encoding", "")))


def _rows(reply: Reply) -> list[tuple[str, str]]:
    """The Wayback Machine gives a table under a header row, and pywb an object a line."""
    if reply.status != 200:
        raise ValueError(reply.status)
    if reply.content.lstrip().startswith(b"["):
        return [(str(timestamp), str(url)) for timestamp, url in json.loads(reply.content)[1:]]
    rows = map(json.loads, reply.content.splitlines())
    return [(str(row["timestamp"]), str(row["url"])) for row in rows if str(row.get("status", 200)) < "400"]
