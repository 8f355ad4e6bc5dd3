"""What recordings and archives have in common."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

import urllib3

from selheal_action.fetch.replies import GZIP_MAGIC
from selheal_action.fetch.results import Fetched, FetchError
from selheal_action.fetch.targets import Target
from selheal_action.page.document import MAX_BYTES, TOO_LARGE


class Copy(NamedTuple):
    fetched: Fetched
    label: str
    """Which copy it is, for a report: `the capture of 2026-01-10`."""
    link: str = ""
    """Where a person can see it."""


Loader = Callable[[], Copy]
"""Raises FetchError when this one copy is of no use."""


class OldPages(Protocol):
    most_links: int
    """How many of a feed's or a list's links may be looked up, for one page."""
    most_misses: int
    """After this many links without a working copy, the links of an older list are tried."""

    def copies(self, target: Target) -> Sequence[Loader]:
        """Newest first, and at least one. Raises FetchError, or ArchiveError when no other URL would fare better."""

    def close(self) -> None: ...


def decompressed(body: bytes, coding: str) -> bytes:
    """Recorders keep the header of a body that they have unpacked, and archives lose that of one they have not."""
    headers = {"content-encoding": "gzip" if body.startswith(GZIP_MAGIC) else coding.strip(", ")}
    try:
        body = urllib3.HTTPResponse(io.BytesIO(body), headers, preload_content=False).read(MAX_BYTES + 1) or body
    except urllib3.exceptions.DecodeError:
        if b"<" not in body[:200] or body.startswith(GZIP_MAGIC):
            raise FetchError("not a page", "the compressed copy is damaged") from None
    if len(body) > MAX_BYTES:
        raise FetchError("limit", TOO_LARGE)
    return body


def day(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d")
