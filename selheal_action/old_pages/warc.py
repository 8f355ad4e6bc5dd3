"""WARC files, alone or inside a WACZ. One pass notes where each record is, and only the wanted ones are read again."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator

from selheal_action.fetch.results import FetchError
from selheal_action.old_pages.exchange import Exchange, seconds_of
from selheal_action.page.document import MAX_BYTES

_CUT_SHORT = "the recorded page is cut short"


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
    with path.open("rb") as file:
        file.seek(offset)
        record = next(ArchiveIterator(file))
        # warcio would unpack it with no limit, and knows neither Brotli nor Zstandard.
        record.http_headers.remove_header("content-encoding")
        body: bytes = record.content_stream().read(MAX_BYTES + 1)
        record.raw_stream.read(MAX_BYTES)
        if record.rec_headers.get_header("WARC-Truncated") or (record.raw_stream.limit and len(body) <= MAX_BYTES):
            raise FetchError("not a page", _CUT_SHORT)
        return body


def _revisited(bodies: dict[str, Callable[[], bytes]], digest: str) -> bytes:
    if digest not in bodies:
        raise FetchError("not found", "the WARC refers to an earlier crawl for this page: name that one's file too")
    return bodies[digest]()
