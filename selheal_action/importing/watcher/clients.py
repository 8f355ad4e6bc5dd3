"""Which response some markup came from, whichever HTTP client fetched it."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

# A scraper may fetch everything before it parses anything, so the first responses are kept as well as the latest.
_KEPT = 100
# What is left is the same however a page is decoded, or for the second, also where a character's last byte is a letter.
_IGNORED = [bytes(byte for byte in range(256) if not 0x20 < byte < end) for end in (0x7F, 0x40)]


def fingerprint(markup: bytes, ignored: bytes = _IGNORED[0]) -> int:
    return hash(markup.translate(None, ignored))


class Download:
    def __init__(self, body: bytes, describe: Callable[[], dict[str, Any]]) -> None:
        self.body, self.describe = body, describe
        self._marks: dict[bytes, int] = {}

    def mark(self, ignored: bytes) -> int:
        if ignored not in self._marks:
            self._marks[ignored] = fingerprint(self.body, ignored)
        return self._marks[ignored]


class Traffic:
    def __init__(self, write: Callable[..., None]) -> None:
        self._write = write
        self._first: list[Download] = []
        self._latest: deque[Download] = deque(maxlen=_KEPT)
        self._said: set[str] = set()

    def sent(self, method: str, url: str, headers: Iterable[tuple[Any, Any]]) -> None:
        """Any of these may be a login."""
        names = sorted(_text(name).lower() for name, _ in headers)
        self._write("request", method=method, url=url, headers=names)

    def received(self, cookies: Iterable[Any]) -> None:
        for name in {_text(cookie).partition("=")[0].strip() for cookie in cookies} - self._said:
            self._said.add(name)
            self._write("cookie", name=name)

    def add(self, body: bytes, describe: Callable[[], dict[str, Any]]) -> None:
        (self._first if len(self._first) < _KEPT else self._latest).append(Download(body, describe))

    def origin(self, markup: str | bytes) -> Download | None:
        wanted = Download(markup.encode("ascii", "ignore") if isinstance(markup, str) else markup, dict)
        downloads = [*self._first, *self._latest][::-1]
        return next((each for by in _IGNORED for each in downloads if each.mark(by) == wanted.mark(by)), None)


def patches(traffic: Traffic) -> dict[str, Callable[[Any], None]]:
    found = {"requests": _requests, "httpx": _httpx, "urllib.request": _urllib, "scrapy.http": _scrapy}
    return {name: functools.partial(patch, traffic) for name, patch in found.items()}


def after(owner: Any, name: str, note: Callable[..., None]) -> None:
    """Have `note` told of each call: its result, then its arguments. No fault of the watcher's reaches the scraper."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        result = original(*arguments, **keywords)
        with suppress(Exception):
            note(result, *arguments, **keywords)
        return result

    setattr(owner, name, watched)


def described(method: str, url: Any, headers: Iterable[tuple[Any, Any]], status: int, kind: Any) -> dict[str, Any]:
    sent = {_text(name): _text(value) for name, value in headers}
    return {"method": method, "url": str(url), "headers": sent, "status": status, "content_type": kind and _text(kind)}


def scrapy_download(response: Any) -> Download:
    def describe() -> dict[str, Any]:
        request, kind = response.request, response.headers.get("Content-Type")
        if request is None:
            return described("GET", response.url, (), response.status, kind)
        url = request.meta.get("redirect_urls", [request.url])[0]
        headers = ((name, b",".join(values)) for name, values in request.headers.items())
        found = described(request.method, url, headers, response.status, kind)
        return {**found, "final_url": response.url, "rendered": bool(request.meta.get("playwright"))}

    return Download(response.body, describe)


def _scrapy(traffic: Traffic, http: Any) -> None:
    def responded(_: None, response: Any, *__: Any, **___: Any) -> None:
        traffic.received(response.headers.getlist("Set-Cookie"))
        traffic.add(response.body, scrapy_download(response).describe)

    def requested(_: None, request: Any, *__: Any, **___: Any) -> None:
        traffic.sent(request.method, request.url, request.headers.items())

    after(http.Response, "__init__", responded)
    after(http.Request, "__init__", requested)


def _requests(traffic: Traffic, requests: Any) -> None:
    def responded(response: Any, *_: Any, **options: Any) -> None:
        traffic.received(cookie.name for cookie in response.cookies)
        _note_exchange(traffic, response, None if options.get("stream") else response.content)

    after(requests.Session, "send", responded)


def _httpx(traffic: Traffic, httpx: Any) -> None:
    def responded(response: Any, *_: Any, **options: Any) -> None:
        traffic.received(c for each in (*response.history, response) for c in each.headers.get_list("set-cookie"))
        _note_exchange(traffic, response, None if options.get("stream") else response.content)

    send = httpx.AsyncClient.send

    @functools.wraps(send)
    async def watched(*arguments: Any, **keywords: Any) -> Any:
        response = await send(*arguments, **keywords)
        with suppress(Exception):
            responded(response, **keywords)
        return response

    after(httpx.Client, "send", responded)
    httpx.AsyncClient.send = watched


def _note_exchange(traffic: Traffic, response: Any, body: bytes | None) -> None:
    """requests and httpx name these alike."""
    first, last = (response.history or [response])[0].request, response.request
    traffic.sent(first.method, str(first.url), first.headers.items())
    asked = first if first.method == "GET" else last
    found = described(asked.method, asked.url, asked.headers.items(), response.status_code, None)
    found.update(content_type=response.headers.get("content-type"), final_url=str(last.url))
    if body is not None:
        traffic.add(body, found.copy)


def _urllib(traffic: Traffic, module: Any) -> None:
    def responded(response: Any, _: Any, request: Any, reply: Any) -> None:
        method, headers = request.get_method(), request.header_items()
        traffic.sent(method, request.full_url, headers)
        traffic.received(reply.headers.get_all("Set-Cookie", []))
        found = described(method, request.full_url, headers, reply.status, reply.headers.get("Content-Type"))
        if response is not reply:  # It was redirected, and the last response has been seen.
            return
        pieces: list[bytes] = []

        def read(piece: bytes, *_: Any, **__: Any) -> None:
            pieces.append(piece)
            if reply.isclosed() and any(pieces):
                traffic.add(b"".join(pieces), found.copy)
                pieces.clear()

        after(reply, "read", read)

    after(module.HTTPErrorProcessor, "http_response", responded)
    after(module.HTTPErrorProcessor, "https_response", responded)


def _text(value: Any) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
