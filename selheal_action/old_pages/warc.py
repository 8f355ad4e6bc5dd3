"""WARC files, alone or inside a WACZ. One pass notes where each record is, and only the wanted ones are read again."""

from __future__ import annotations

import os
import struct
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from warcio.archiveiterator import ArchiveIterator

from selheal_action.fetch.results import FetchError
from selheal_action.old_pages.exchange import Exchange, seconds_of
from selheal_action.page.document import MAX_BYTES

_CUT_SHORT = "the recorded page is cut short"
# The header before a ZIP member's data ends with the lengths of its name and its extra field, which follow it.
_ZIP_HEADER = struct.Struct("<26xHH")


def warc_exchanges(path: Path | zipfile.Path, bodies: dict[str, Callable[[], bytes]]) -> Iterator[Exchange]:
    """`bodies` gathers each page by its digest. A revisit has only that, and its page may be in a later file."""
    with path.open("rb") as file:
        records = ArchiveIterator(file)
        for record in records:
            if record.rec_type not in ("response", "revisit") or not record.http_headers:
                continue
            header, status = record.rec_headers.get_header, record.http_headers.get_statuscode()
            if not status.isdecimal() or "__wb_method=" in (url := header("WARC-Target-URI")):
                continue
            digest = header("WARC-Payload-Digest", "")
            is_revisit = record.rec_type == "revisit"
            read = (
                partial(_revisited, bodies, digest) if is_revisit else partial(_body, path, records.get_record_offset())
            )
            exchange = Exchange.of(
                url, int(status), seconds_of(header("WARC-Date", "")), record.http_headers.headers, read
            )
            if digest and exchange.is_page and not is_revisit:
                bodies[digest] = read
            yield exchange


def warcs_in(archive: zipfile.ZipFile) -> Sequence[zipfile.Path]:
    return [zipfile.Path(archive, name) for name in archive.namelist() if name.endswith((".warc", ".warc.gz"))]


def _body(path: Path | zipfile.Path, offset: int) -> bytes:
    with _opened_at(path, offset) as file:
        record = next(ArchiveIterator(file))
        # warcio would unpack it with no limit, and knows neither Brotli nor Zstandard.
        record.http_headers.remove_header("content-encoding")
        body: bytes = record.content_stream().read(MAX_BYTES + 1)
        record.raw_stream.read(MAX_BYTES)
        if record.rec_headers.get_header("WARC-Truncated") or (record.raw_stream.limit and len(body) <= MAX_BYTES):
            raise FetchError("not a page", _CUT_SHORT)
        return body


@contextmanager
def _opened_at(path: Path | zipfile.Path, offset: int) -> Iterator[IO[bytes]]:
    """A WACZ stores its WARCs as they are, so that one can seek. Python 3.11's zipfile would read all before."""
    member = path.root.getinfo(path.at) if isinstance(path, zipfile.Path) else None
    if isinstance(path, zipfile.Path) and member and member.compress_type == zipfile.ZIP_STORED:
        with Path(str(path.root.filename)).open("rb") as archive:
            archive.seek(member.header_offset)
            name_and_extra = _ZIP_HEADER.unpack(archive.read(_ZIP_HEADER.size))
            archive.seek(sum(name_and_extra) + offset, os.SEEK_CUR)
            yield archive
    else:
        with path.open("rb") as file:
            file.seek(offset)
            yield file


def _revisited(bodies: dict[str, Callable[[], bytes]], digest: str) -> bytes:
    if digest not in bodies:
        raise FetchError("not found", "the WARC refers to an earlier crawl for this page: name that one's file too")
    return bodies[digest]()
