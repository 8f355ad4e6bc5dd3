"""One page in the browser. Its requests go through selheal's own client, so they meet the same guards."""

from __future__ import annotations

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import NamedTuple, TypeAlias
from urllib.parse import urldefrag

from playwright import async_api as playwright

from selheal_action.fetch.client import MAX_REDIRECTS, TOO_MANY_REDIRECTS, HttpClient, HttpRequest, Permit
from selheal_action.fetch.links import site
from selheal_action.fetch.page_requests import JsonShape, PageRequest
from selheal_action.fetch.replies import Reply
from selheal_action.fetch.results import FetchError
from selheal_action.fetch.secrets import redact
from selheal_action.fetch.status import require_page
from selheal_action.fetch.targets import Zone
from selheal_action.page.document import MAX_BYTES, TOO_LARGE, decode

MAX_REQUESTS = 500
# A page has settled when it made no request and did not change for this long. One with no text yet gets longer.
QUIET_SECONDS, QUIET_SECONDS_WHEN_BLANK = 0.6, 3
BLANK_CHARACTERS = 40
POLL_SECONDS = 0.1
# Time to read the page once its scripts' time is up. Only a script that never yields uses it all.
GRACE_SECONDS = 5
_DATA = frozenset({"xhr", "fetch"})
_NEEDED = _DATA | {"script", "stylesheet"}
_NOT_PASSED_ON = frozenset({"content-encoding", "content-length", "transfer-encoding", "link", "alt-svc"})
_STATE = """() => [
    document.getElementsByTagName('*').length,
    (document.body?.innerText ?? '').trim().length,
    document.readyState === 'complete',
]"""


_Asked: TypeAlias = tuple[str, str, bytes | None]
"""A request's method, URL and body."""


class Rendered(NamedTuple):
    content: bytes
    url: str
    zone: Zone
    requests: tuple[PageRequest, ...]


class Tab:
    def __init__(
        self, client: HttpClient, request: HttpRequest, reply: Reply, encoding: str | None, permit: Permit | None
    ) -> None:
        """`reply` is the page itself, already fetched, and `request.max_zone` is its zone."""
        self._client, self._request, self._encoding, self._permit = client, request, encoding, permit
        self._waiting: Reply | None = reply
        self._url = reply.url
        self._anonymous = request.session.anonymous()
        self._failure: FetchError | None = None
        self._requests = self._navigations = self._under_way = 0
        self._active_at = 0.0
        self._unanswered: dict[_Asked, str] = {}
        """What went wrong with each request for a script or data, until one like it succeeds."""
        self._pending: dict[_Asked, float] = {}
        self._shapes: dict[_Asked, JsonShape] = {}

    async def load(self, chromium: playwright.Browser) -> Rendered:
        context = await chromium.new_context(
            user_agent=self._request.session.user_agent, service_workers="block", accept_downloads=False
        )
        try:
            async with asyncio.timeout(self._client.limits.render + GRACE_SECONDS):
                return await self._read(await context.new_page())
        except TimeoutError:
            limit = f"{self._client.limits.render:g} seconds"
            raise FetchError("limit", f"the page's scripts were still busy after the limit of {limit}") from None
        finally:
            with suppress(playwright.Error):
                await context.close()

    async def _read(self, page: playwright.Page) -> Rendered:
        await page.context.route("**/*", lambda route: route.abort())
        await page.route("**/*", self._answer)
        fragment = urldefrag(self._request.url).fragment
        await page.goto(urldefrag(self._url).url + (fragment and f"#{fragment}"), wait_until="commit", timeout=0)
        await self._settle(page)
        if self._failure:
            raise self._failure
        content = (await page.content()).encode("utf-8", "replace")
        if len(content) > MAX_BYTES:
            raise FetchError("limit", TOO_LARGE)
        return Rendered(content, page.url, self._request.max_zone, self._page_requests())

    def _page_requests(self) -> tuple[PageRequest, ...]:
        def request(url: str) -> PageRequest:
            return PageRequest(redact(re.split("[?#]", url)[0]), _is_same_site(url, self._url))

        failed = (replace(request(url), failure=failure) for (_, url, _), failure in self._unanswered.items())
        answered = (replace(request(url), shape=shape) for (_, url, _), shape in self._shapes.items())
        return tuple(dict.fromkeys([*failed, *answered]))

    async def _settle(self, page: playwright.Page) -> None:
        deadline, known, loaded, changed_at = time.monotonic() + self._client.limits.render, None, False, 0.0
        while time.monotonic() < deadline and not self._failure:
            await asyncio.sleep(POLL_SECONDS)
            try:
                elements, characters, loaded = await page.evaluate(_STATE)
            except playwright.Error as error:
                if "navigation" not in error.message:
                    raise
                continue
            # A ticking clock changes a few characters for ever.
            state = elements, characters // BLANK_CHARACTERS
            if known and state != known:
                changed_at = time.monotonic()
            if state != known or self._under_way or not loaded:
                known, self._active_at = state, time.monotonic()
            quiet = QUIET_SECONDS_WHEN_BLANK if characters < BLANK_CHARACTERS else QUIET_SECONDS
            if time.monotonic() - self._active_at >= quiet:
                return
        if not (loaded or self._failure):
            limit = f"{self._client.limits.render:g} seconds"
            raise FetchError("limit", f"the page had not finished loading after the limit of {limit}")
        # It may be a carousel, or the content may still be arriving.
        if time.monotonic() - changed_at < QUIET_SECONDS_WHEN_BLANK:
            self._unanswered["GET", self._url, None] = "kept changing"
        # A page that polls always has a request under way.
        for asked, since in self._pending.items():
            if time.monotonic() - since > self._client.limits.render / 4:
                self._unanswered[asked] = "did not finish"

    async def _answer(self, route: playwright.Route, intercepted: playwright.Request) -> None:
        self._requests += 1
        is_navigation = intercepted.is_navigation_request() and intercepted.frame.parent_frame is None
        with suppress(playwright.Error):
            if not is_navigation and intercepted.resource_type not in _NEEDED:
                return await route.abort()
            self._under_way += 1
            try:
                await (self._navigate if is_navigation else self._supply)(route, intercepted)
            except FetchError as error:
                self._failure = self._failure or (error if is_navigation else None)
                await route.abort()
            finally:
                self._under_way, self._active_at = self._under_way - 1, time.monotonic()
        return None

    async def _supply(self, route: playwright.Route, intercepted: playwright.Request) -> None:
        # A page's styles hold none of its content.
        outcomes = {} if intercepted.resource_type == "stylesheet" else self._unanswered
        asked = intercepted.method, intercepted.url, intercepted.post_data_buffer
        if self._requests > MAX_REQUESTS:
            outcomes[asked] = f"came after the limit of {MAX_REQUESTS} requests"
            return await route.abort()
        self._pending[asked] = time.monotonic()
        request = await self._translate(intercepted)
        request = replace(request, retry=request.session.is_home(request.url), is_page=False)
        try:
            reply, _ = await asyncio.to_thread(self._client.send, request)
        except FetchError:
            outcomes[asked] = "could not be fetched"
            raise
        finally:
            self._pending.pop(asked, None)
        if reply.response.is_success and not reply.is_partial:
            outcomes.pop(asked, None)
            if intercepted.resource_type in _DATA:
                self._shapes[asked] = JsonShape.of(reply.content)
        else:
            outcomes[asked] = f"answered HTTP {reply.status}"
        return await route.fulfill(status=reply.status, headers=_headers(reply), body=reply.content)

    async def _navigate(self, route: playwright.Route, intercepted: playwright.Request) -> None:
        reply, self._waiting = self._waiting, None
        if reply is None:
            reply = await self._follow(intercepted)
            if reply.url != intercepted.url:
                # After a real redirect, Playwright would not ask again.
                self._waiting = reply
                onward = f'<meta http-equiv="refresh" content="0;url={escape(reply.url)}">'
                return await route.fulfill(content_type="text/html", body=onward)
        self._url, self._unanswered, self._pending, self._shapes = reply.url, {}, {}, {}
        used, text = decode(reply.content, reply.content_type, self._encoding)
        if used == "utf-8" or self._encoding:
            content_type, body = "text/html; charset=utf-8", text.encode("utf-8", "replace")
        else:
            # A legacy encoding is left alone, because the page's scripts are read in it too.
            content_type, body = reply.content_type or "text/html", reply.content
        return await route.fulfill(headers={**_headers(reply), "content-type": content_type}, body=body)

    async def _follow(self, intercepted: playwright.Request) -> Reply:
        self._navigations += 1
        if self._navigations > MAX_REDIRECTS:
            raise FetchError("limit", TOO_MANY_REDIRECTS)
        request = await self._translate(intercepted)
        reply, zone = await asyncio.to_thread(self._client.send, request, self._permit)
        require_page(reply, request.url, self._encoding)
        self._request = replace(self._request, max_zone=zone)
        return reply

    async def _translate(self, intercepted: playwright.Request) -> HttpRequest:
        """Only a page of the home origin may use its secrets."""
        session = self._request.session if self._request.session.is_home(self._url) else self._anonymous
        headers, body = await intercepted.all_headers(), intercepted.post_data_buffer
        return HttpRequest(intercepted.url, session, self._request.max_zone, intercepted.method, headers, body)


def _is_same_site(url: str, page: str) -> bool:
    """`api.example.com` serves both `example.com` and `shop.example.com`."""
    own = site(page)
    parent = own.partition(".")[2] if own.count(".") > 1 and not own.split(".")[-1][0].isdigit() else own
    return f".{site(url)}".endswith(f".{parent}")


def _headers(reply: Reply) -> dict[str, str]:
    """Playwright takes several cookies as several lines."""
    headers = reply.response.headers
    joined = {name: "\n".join(headers.get_list(name)) if name == "set-cookie" else headers[name] for name in headers}
    return {name: value for name, value in joined.items() if name not in _NOT_PASSED_ON}
