"""A URL to fetch, with how far it is trusted."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from selheal_action.fetch import secrets
from selheal_action.files.spec import PageSpec, Settings

# Two letters or more, because `C:\pages` is a path.
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
DEFAULT_PORTS = {"http": 80, "https": 443}


class Zone(IntEnum):
    """A part of the network. A page may lead to its own zone or a lower one."""

    PUBLIC = 0
    PRIVATE = 1
    LOOPBACK = 2
    LINK_LOCAL = 3

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Origin | None:
        """None for anything but a well-formed http or https URL."""
        try:
            parts = urlsplit(url)
            host = _in_ascii(parts.hostname or "")
            return cls(parts.scheme, host, parts.port or DEFAULT_PORTS[parts.scheme]) if host else None
        except (KeyError, ValueError):
            return None

    def covers(self, other: Origin | None) -> bool:
        """Whether what was meant for this origin may go to the other: it is the same, or its upgrade to https."""
        return other == self or (self == ("http", self.host, 80) and other == ("https", self.host, 443))


@dataclass(frozen=True)
class Target:
    address: str
    """As the selector file or a link gave it, with no secret filled in, so it can be shown."""
    settings: Settings = field(default_factory=Settings)
    folder: Path = Path()
    """The selector file's folder, which a saved page's path starts from."""
    via: str | None = None
    """For a URL that a page gave: the URL, written by the user, that led to it."""
    max_zone: Zone | None = None
    """The zone of the page that gave it, when that is known."""
    inherited: frozenset[str] = frozenset()
    """The names of the secrets that the page that gave it was fetched with."""
    is_feed: bool = False

    def beside(self, address: str) -> Target:
        """Another page of the same kind, such as one that the baseline remembers. It is trusted as a link is."""
        return self if address == self.address else replace(self, address=address, via=self.via or self.address)

    @property
    def home(self) -> str:
        """The URL that the user wrote, filled in. Secrets go to its origin alone."""
        return secrets.fill(self.via or self.address).strip()

    @property
    def secret_names(self) -> frozenset[str]:
        """The secrets that its home origin knows, with any that its written URL happens to spell out."""
        written = " ".join([self.via or self.address, *self.settings.headers.values()])
        return self.inherited | secrets.names(secrets.redact(written))

    @property
    def url(self) -> str:
        """What to ask for. It may hold secrets. Raises UsageError when one of them is not set."""
        if self.via is None:
            return self.home
        restored, home = secrets.restore(self.address, self.secret_names), Origin.of(self.home)
        return restored if home and home.covers(Origin.of(restored)) else self.address


def written(page: PageSpec, selector_file: Path) -> list[Target]:
    """The page's own URLs, or its feed's. A page that follows links has none."""
    addresses = (page.feed,) if page.feed else page.urls
    return [Target(address, page.settings, selector_file.parent, is_feed=bool(page.feed)) for address in addresses]


def is_saved(url: str) -> bool:
    return not _SCHEME.match(url)


def _in_ascii(host: str) -> str:
    """As httpx writes it. Python's own codec follows an older standard, which makes another name of `straße.de`."""
    if host.isascii():
        return host
    import idna

    return idna.encode(host).decode()
