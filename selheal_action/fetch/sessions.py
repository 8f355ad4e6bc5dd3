"""What a request may carry to each origin: headers, cookies and secrets."""

from __future__ import annotations

import base64
from collections.abc import Collection, Mapping

import httpx

from selheal_action.errors import UsageError
from selheal_action.fetch import secrets
from selheal_action.fetch.links import site
from selheal_action.fetch.targets import Origin

USER_AGENT = "selheal (checks that a scraper's selectors still work)"
_USUAL = {"user-agent": USER_AGENT, "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
# Headers copied from a browser include these, which would ask for what can't be read, or for no page at all.
_OURS = frozenset(
    "accept-encoding connection content-length transfer-encoding te if-none-match if-modified-since range".split()
)
# The only ones of the user's headers that another site gets: any other may be a key, even when it is written out.
_HARMLESS = frozenset({"user-agent", "accept", "accept-language"})


class Session:
    """The pages that were reached from one written origin with one set of headers. They share their cookies."""

    def __init__(self, home: str = "", headers: Mapping[str, str] | None = None, pages_site: str = "") -> None:
        """`pages_site` is where the pages are, which for a feed's entries need not be the feed's site."""
        self.origin, self._site = Origin.of(home), pages_site
        self._home_host = self.origin and self.origin.host.removeprefix("www.")
        self._cookies = httpx.Cookies()
        written = {name.lower(): value for name, value in (headers or {}).items() if name.lower() not in _OURS}
        self._own = {**_login(home if self.origin else ""), **{n: secrets.fill(v).strip() for n, v in written.items()}}
        self._sent = secrets.names(secrets.redact(" ".join([home, *written.values()])))
        plain = {name: text.strip() for name, text in written.items() if not secrets.names(text)}
        self._on_site = {name: text for name, text in plain.items() if name not in ("authorization", "host")}
        self._shared = {name: text for name, text in plain.items() if name in _HARMLESS}
        self.user_agent = self._shared.get("user-agent", USER_AGENT)
        for name, value in self._own.items():
            if not (name.isascii() and value.replace("\t", " ").isprintable()):
                raise UsageError(f"the header {name} holds a character that can't be sent, such as a line break")

    def is_home(self, url: str) -> bool:
        return self.origin is not None and self.origin.covers(Origin.of(url))

    def is_home_host(self, host: str) -> bool:
        """Whether the user wrote it, with or without `www.`."""
        return host.removeprefix("www.") == self._home_host

    def anonymous(self) -> Session:
        session = Session(headers=self._shared)
        session._sent, session._home_host = self._sent, self._home_host
        return session

    def prepare(
        self, url: str, method: str = "GET", headers: Mapping[str, str] | None = None, body: bytes | None = None
    ) -> httpx.Request:
        """`headers` and `body` are a browser's. Outside the home origin, secrets are taken out of every part."""
        at_home = self.is_home(url)
        given = {name: value for name, value in (headers or {}).items() if name not in _OURS and name != "host"}
        users = self._own if at_home else self._on_site if site(url) == self._site else self._shared
        fields = {**_USUAL, **given, **users, "accept-encoding": "gzip"}
        parts = httpx.URL(url if at_home else _without_secrets(url, self._sent))
        if cookie := self._cookie(parts, users.get("cookie", ""), given.get("cookie", "")):
            fields["cookie"] = cookie
        if not at_home:
            fields = {name: secrets.redact(value, self._sent) for name, value in fields.items()}
            body = body and secrets.redact(body.decode("latin-1"), self._sent).encode("latin-1")
        if parts.userinfo:
            parts = parts.copy_with(userinfo=b"")
        return httpx.Request(method, parts, headers=httpx.Headers(fields, encoding="utf-8"), content=body)

    def keep_cookies(self, response: httpx.Response) -> None:
        if "set-cookie" in response.headers:
            self._cookies.extract_cookies(response)

    def _cookie(self, parts: httpx.URL, written: str, scripted: str) -> str:
        """A cookie that the site sets replaces the user's of that name, and one that a script sets replaces both."""
        probe = httpx.Request("GET", parts)
        self._cookies.set_cookie_header(probe)
        pairs = [pair.strip() for pair in f"{written};{probe.headers.get('cookie', '')};{scripted}".split(";")]
        return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())


def _login(home: str) -> dict[str, str]:
    parts = httpx.URL(home)
    pair = f"{parts.username}:{parts.password}".encode()
    return {"authorization": f"Basic {base64.b64encode(pair).decode()}"} if parts.userinfo else {}


def _without_secrets(url: str, sent: Collection[str]) -> str:
    """Keeps the host: the site chose it, and it may merely contain the secret host's name, as `www.` before it does."""
    parts = httpx.URL(url)
    return f"{parts.scheme}://{parts.netloc.decode()}{secrets.redact(parts.raw_path.decode(), sent)}"
