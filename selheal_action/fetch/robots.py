"""robots.txt, read as RFC 9309 says."""

from __future__ import annotations

from urllib.parse import urljoin

from protego import Protego

from selheal_action.fetch.once import Once
from selheal_action.fetch.results import FetchError
from selheal_action.fetch.targets import Origin
from selheal_action.fetch.verdicts import bad_status
from selheal_action.fetch.web import Ask, Web

NAME = "selheal"
# The RFC asks for at least 500 KiB to be read.
MAX_ROBOTS_BYTES = 512 * 1024
# Some sites ask for minutes, meaning crawlers. A run reads a few pages.
LONGEST_CRAWL_DELAY = 10


class Robots:
    def __init__(self, web: Web) -> None:
        self._web = web
        self._rules: Once[Protego | FetchError | None] = Once()

    def permit(self, ask: Ask) -> None:
        rules = self._rules.get(Origin.of(ask.url), lambda: self._load(ask))
        if isinstance(rules, FetchError):
            raise FetchError(rules.kind, rules.message)
        if rules is not None and not rules.can_fetch(ask.url, NAME):
            raise FetchError("robots.txt", "robots.txt disallows it. If the site lets you, set `robots: false`")

    def _load(self, ask: Ask) -> Protego | FetchError | None:
        """A missing file allows everything, and one that can't be reached allows nothing."""
        try:
            reply, _ = self._web.send(Ask(urljoin(ask.url, "/robots.txt"), ask.session.anonymous(), ask.reach))
        except FetchError as error:
            return None if error.kind in ("limit", "refused", "not a page") else FetchError(error.kind, error.message)
        if reply.status >= 500:
            failure = bad_status(reply)
            return FetchError(failure.kind, f"{failure.message}, already for robots.txt (`robots: false` skips that)")
        if not reply.response.is_success:
            return None
        rules = Protego.parse(reply.content[:MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        self._web.host(ask.url).gap = min(LONGEST_CRAWL_DELAY, rules.crawl_delay(NAME) or 0)
        return rules
