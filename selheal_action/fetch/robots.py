"""robots.txt, read as RFC 9309 says."""

from __future__ import annotations

from urllib.parse import urljoin

from protego import Protego

from selheal_action.fetch.cache import Cache
from selheal_action.fetch.client import HttpClient, HttpRequest
from selheal_action.fetch.results import FetchError
from selheal_action.fetch.status import bad_status
from selheal_action.fetch.targets import Origin

NAME = "selheal"
# The RFC asks for at least 500 KiB to be read.
MAX_ROBOTS_BYTES = 512 * 1024


class Robots:
    def __init__(self, client: HttpClient) -> None:
        self._client = client
        self._rules: Cache[Protego | FetchError | None] = Cache()

    def permit(self, request: HttpRequest) -> None:
        rules = self._rules.get(Origin.of(request.url), lambda: self._load(request))
        if isinstance(rules, FetchError):
            raise FetchError(rules.kind, rules.message)
        if rules is not None and not rules.can_fetch(request.url, NAME):
            raise FetchError(
                "robots.txt", "robots.txt disallows it. If you have the site's permission, set `robots: false`"
            )

    def _load(self, request: HttpRequest) -> Protego | FetchError | None:
        """A missing file allows everything, and one that can't be reached allows nothing."""
        try:
            reply, _ = self._client.send(
                HttpRequest(urljoin(request.url, "/robots.txt"), request.session.anonymous(), request.max_zone)
            )
        except FetchError as error:
            return None if error.kind in ("limit", "refused", "not a page") else FetchError(error.kind, error.message)
        if reply.status >= 500:
            failure = bad_status(reply)
            return FetchError(
                failure.kind, f"{failure.message}, when asked for robots.txt (`robots: false` skips that)"
            )
        if not reply.response.is_success:
            return None
        rules = Protego.parse(reply.content[:MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        self._client.throttle(request.url).gap = min(self._client.limits.crawl_delay, rules.crawl_delay(NAME) or 0)
        return rules
