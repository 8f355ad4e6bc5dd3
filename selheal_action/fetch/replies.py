"""A server's answer, read within the size limit."""

from __future__ import annotations

import re
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import httpx

from selheal_action.fetch.results import FetchError
from selheal_action.page.document import MAX_BYTES, TOO_LARGE

_GZIP_OR_ZLIB, _RAW_DEFLATE = 32 + zlib.MAX_WBITS, -zlib.MAX_WBITS
GZIP_MAGIC = b"\x1f\x8b"
# Caches that assemble a page send one member for each fragment.
MAX_GZIP_MEMBERS = 200
_MEDIA = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip")


@dataclass(frozen=True)
class Reply:
    response: httpx.Response
    content: bytes

    @property
    def status(self) -> int:
        return self.response.status_code

    @property
    def url(self) -> str:
        return str(self.response.url)

    @property
    def content_type(self) -> str:
        return str(self.response.headers.get("content-type", ""))

    @property
    def is_partial(self) -> bool:
        """Whether it is a range that is not the whole. None is ever asked for, but some caches send one."""
        whole = re.fullmatch(r"bytes 0-(\d{1,12})/(\d{1,12})", self.response.headers.get("content-range", ""))
        return self.status == 206 and not (whole and int(whole[1]) + 1 == int(whole[2]))

    @property
    def retry_after(self) -> float:
        """The seconds that the site asks to be left alone for."""
        value = self.response.headers.get("retry-after", "").strip()
        with suppress(ValueError, OverflowError):
            date = parsedate_tz(value)
            return max(0.0, mktime_tz(date) - time.time() if date else min(float(value), 1e9))
        return 0.0


def is_media(content_type: str) -> bool:
    return content_type.lower().startswith(_MEDIA)


def read_reply(response: httpx.Response, chunks: Iterable[bytes]) -> Reply:
    """httpx's own decoders have no limit, so that a small gzip could fill the memory."""
    if is_media(response.headers.get("content-type", "")):
        return Reply(response, b"")
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_BYTES:
            raise FetchError("limit", TOO_LARGE)
    content = bytes(body)
    for coding in reversed(response.headers.get_list("content-encoding", split_commas=True) if content else []):
        if coding.lower() in ("gzip", "x-gzip", "deflate"):
            content = _inflate(content)
        elif coding.lower() in ("br", "zstd"):
            raise FetchError("not a page", f"the site sent {coding} compression, which was not asked for")
    return Reply(response, content)


def _inflate(packed: bytes) -> bytes:
    has_header = packed.startswith(GZIP_MAGIC) or int.from_bytes(packed[:2]) % 31 == 0
    content = bytearray()
    for _ in range(MAX_GZIP_MEMBERS):
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB if has_header else _RAW_DEFLATE)
        try:
            content += inflater.decompress(packed, MAX_BYTES + 1 - len(content))
        except zlib.error:
            break
        if len(content) > MAX_BYTES:
            raise FetchError("limit", f"{TOO_LARGE} once decompressed")
        if not inflater.eof:
            break
        if not (packed := inflater.unused_data).startswith(GZIP_MAGIC):
            return bytes(content)
    raise httpx.DecodingError("the compressed page is damaged or cut short")
