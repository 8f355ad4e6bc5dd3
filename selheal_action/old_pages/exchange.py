"""One recorded answer to a GET request, whichever tool recorded it. Of its headers, no cookie is kept."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import IO, NamedTuple

from selheal_action.fetch.replies import is_media


class Exchange(NamedTuple):
    url: str
    status: int
    seconds: float
    """When it was recorded, since 1970. It is 0 when that is not known."""
    content_type: str
    coding: str
    location: str
    read: Callable[[], bytes]
    """The body as it was stored. Raises FetchError."""

    @classmethod
    def of(
        cls, url: str, status: int, seconds: float, headers: Iterable[tuple[str, object]], read: Callable[[], bytes]
    ) -> Exchange:
        named = {name.lower(): str(value) for name, value in headers if value}
        kind, coding, location = (named.get(name, "") for name in ("content-type", "content-encoding", "location"))
        return cls(url, status, seconds or seconds_of(named.get("date", "")), kind, coding, location, read)

    @property
    def is_redirect(self) -> bool:
        return 300 <= self.status < 400 and bool(self.location)

    @property
    def is_page(self) -> bool:
        other = is_media(self.content_type) or any(kind in self.content_type for kind in ("css", "script", "json"))
        return self.status == 200 and not other


def spooled(spool: IO[bytes], body: bytes) -> Callable[[], bytes]:
    """Keeps a body in a temporary file, and gives what reads it back."""
    return partial(_read, spool, spool.seek(0, os.SEEK_END), spool.write(body))


def _read(spool: IO[bytes], offset: int, length: int) -> bytes:
    spool.seek(offset)
    return spool.read(length)


def seconds_of(date: str) -> float:
    """From ISO 8601's form, or HTTP's."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError, OSError):
            return parse(date).timestamp()
    return 0
