"""HAR files, as browsers save them, and as Playwright does: with the bodies beside them, or together in a ZIP."""

from __future__ import annotations

import base64
import codecs
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any

import ijson

from selheal_action.errors import FileError
from selheal_action.fetch.results import FetchError
from selheal_action.old_pages.exchange import Exchange, seconds_of, spooled
from selheal_action.page.document import MAX_BYTES

# One request with its response, which may hold a video. Reading it takes about twice its size.
MAX_ENTRY_BYTES = 150_000_000
# ijson scans an unfinished string again with each chunk. With its own 64 KB, a body of 80 MB takes 17 seconds.
_CHUNK = 4_000_000


def har_exchanges(path: Path | zipfile.Path, spool: IO[bytes]) -> Iterator[Exchange]:
    """One entry is in memory at a time. Pages wait in the `spool`, a temporary file."""
    with path.open("rb") as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        reader = _EntryReader(file, Path(str(path)))
        for entry in ijson.items(reader, "log.entries.item", buf_size=_CHUNK):
            reader.taken = 0
            request, response = entry["request"], entry["response"]
            if request["method"] != "GET":
                continue
            content = response.get("content") or {}
            headers = [("content-type", content.get("mimeType")), ("location", response.get("redirectURL"))]
            headers += [(header["name"], header["value"]) for header in response.get("headers") or ()]
            # A browser that had the page in its cache records 304, and the body all the same.
            status = 200 if response["status"] == 304 and content.get("text") else response["status"]
            exchange = Exchange.of(request["url"], status, seconds_of(entry["startedDateTime"]), headers, _no_body)
            if exchange.is_page and (body := _body(content, path)):
                exchange = exchange._replace(coding="", read=spooled(spool, body))
            yield exchange


class _EntryReader:
    """Refuses an entry that is past the limit before all of it is in memory."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._file, self._path, self.taken = file, path, 0

    def read(self, size: int) -> bytes:
        chunk = self._file.read(size)
        if self.taken > MAX_ENTRY_BYTES:
            limit = f"the limit of {MAX_ENTRY_BYTES // 10**6} MB"
            raise FileError(self._path, None, f"one response in it is past {limit}. Record it without videos")
        self.taken += len(chunk)
        return chunk


def _body(content: dict[str, Any], har: Path | zipfile.Path) -> bytes:
    """A browser saves text in UTF-8. A byte order mark says so, and overrules the charset that the page names."""
    if attached := content.get("_file"):
        name = PurePosixPath(attached).name
        beside = har.with_name(name) if isinstance(har, Path) else zipfile.Path(har.root, name)
        if not beside.is_file():
            return b""
        with beside.open("rb") as file:
            body: bytes = file.read(MAX_BYTES + 1)
        with suppress(UnicodeDecodeError):
            return body and body.decode("utf-8-sig").encode("utf-8-sig")
        return body
    if not (text := content.get("text")):
        return b""
    return base64.b64decode(text) if content.get("encoding") == "base64" else text.encode("utf-8-sig", "replace")


def _no_body() -> bytes:
    raise FetchError("not found", "the HAR file has this request without its content: save it with content")
