"""What a scraper sent to be let in. A selector file gets a `${SELHEAL_NAME}` in its place, and a baseline nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from selheal_action.fetch import secrets
from selheal_action.importing.trace import SentRequest, Trace
from selheal_action.scrub import holds_credential, path_keys
from selheal_action.vocabulary.urls import CREDENTIAL, PERHAPS_CREDENTIAL, PUBLIC_HEADER

_LOGIN = re.compile(r"(?<=://)[^/?#]*(?=@)")
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;#?]+)=([^&;#?]+)")
_LIBRARY_AGENT = re.compile(r"Scrapy/|python-requests/|python-httpx/|Python-urllib/")
_SHORTEST_KEY = 8


class Credentials:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._values: dict[str, str] = {}
        for request in filter(None, (page.request for page in trace.pages)):
            self._marked(request.url)
            for name, value in request.headers.items():
                if not PUBLIC_HEADER.fullmatch(name.lower()):
                    self._hide(request.url, name, value)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Meanwhile they are variables, and so are taken out of pages and messages as they will be on later runs."""
        before = {name: os.environ[name] for name in self._values if name in os.environ}
        os.environ.update(self._values)
        try:
            yield
        finally:
            for name in self._values:
                del os.environ[name]
            os.environ.update(before)

    def url(self, request: SentRequest) -> str:
        """Call it while they are `hidden`."""
        url = secrets.redact(self._marked(request.url.partition("#")[0]), ())
        return re.sub(r"(\$\{\w+)\.(\d+\})", r"\1_\2", url)

    def headers(self, request: SentRequest) -> dict[str, str]:
        """Those that a check must send too."""
        kept = {}
        for name, value in request.headers.items():
            name = name.title()
            if (name == "User-Agent" and not _LIBRARY_AGENT.match(value) and secrets.redact(value) == value) or (
                name == "Accept-Language" and value != "en"
            ):
                kept[name] = value
            elif _is_secret(name) and (name != "Cookie" or self._opens(request, value)):
                kept[name] = self._hide(request.url, name, value)
        return kept

    def _opens(self, request: SentRequest, cookies: str) -> bool:
        """Cookies that a site gave to a visitor who had not logged in open nothing."""
        names = {cookie.partition("=")[0].strip() for cookie in cookies.split(";")}
        site = _site(request.url)
        to_site = (each for each in self._trace.requests if _site(each.url) == site)
        logins = (
            e.method not in ("GET", "HEAD") or "authorization" in e.headers or holds_credential(e.url) for e in to_site
        )
        return not names <= self._trace.cookies or any(logins)

    def _marked(self, url: str) -> str:
        def parameter(found: re.Match[str]) -> str:
            return f"{found[1]}={self._hide(url, found[1], found[2])}" if holds_credential(f"?{found[0]}") else found[0]

        marked = _PARAMETER.sub(parameter, _LOGIN.sub(lambda found: self._hide(url, "login", found[0]), url))
        for key in path_keys(marked):
            marked = marked.replace(key, self._hide(url, "key", key))
        for name, value in list(os.environ.items()):
            is_key = CREDENTIAL.fullmatch(name.lower()) or PERHAPS_CREDENTIAL.fullmatch(name.lower())
            if is_key and name not in ("PWD", "OLDPWD") and len(value) >= _SHORTEST_KEY and value in marked:
                marked = marked.replace(value, self._hide(url, name.removeprefix(secrets.PREFIX), value))
        return marked

    def _hide(self, url: str, name: str, value: str) -> str:
        """The variable is named for its site, so that one site's secret is never sent to another."""
        host = (urlsplit(url).hostname or "").removeprefix("www.")
        variable = secrets.PREFIX + re.sub(r"[^A-Z0-9]+", "_", f"{host} {name}".upper())
        if value not in self._values.values():
            self._values[f"{variable}_{len(self._values)}" if variable in self._values else variable] = value
        return f"${{{variable}}}"


def _is_secret(header: str) -> bool:
    """What is for a proxy is not for the site."""
    return not (PUBLIC_HEADER.fullmatch(header.lower()) or header.startswith("Proxy-"))


def _site(url: str) -> list[str]:
    """Wide enough for `login.example.com` to count for `www.example.com`."""
    return (urlsplit(url).hostname or "").split(".")[-2:]
