"""`--from PATH`: the pages in some recordings, by URL."""

from __future__ import annotations

import os
import re
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

import ijson
from ruamel.yaml.error import YAMLError
from w3lib.url import canonicalize_url
from warcio.exceptions import ArchiveLoadFailed

from selheal_action.errors import FileError
from selheal_action.fetch.client import MAX_REDIRECTS
from selheal_action.fetch.replies import GZIP_MAGIC
from selheal_action.fetch.results import Fetched, FetchError
from selheal_action.fetch.status import require_arrival
from selheal_action.fetch.targets import Target
from selheal_action.old_pages.cassette import cassette_exchanges
from selheal_action.old_pages.copies import Copy, Loader, day, decompressed
from selheal_action.old_pages.exchange import Exchange
from selheal_action.old_pages.har import har_exchanges
from selheal_action.old_pages.scrapy_cache import cache_exchanges, is_cached_request
from selheal_action.old_pages.warc import warc_exchanges, warcs_in

# Each takes about 1 KB of memory.
MAX_PAGES = 300_000
# A crawler starts a new WARC file after 1 GB. This much takes about ten minutes to read.
MAX_FILE_BYTES = 100 * 10**9
_SUFFIXES = (".har", ".warc", ".warc.gz", ".wacz", ".zip", ".yaml", ".yml", ".json")
_OPENING = 4096
_HAR = re.compile(rb'\W*"log"\s*:')
_CASSETTE = re.compile(rb'^interactions:|"interactions"\s*:', re.MULTILINE)
_SAME_PAGE = re.compile(r"^https?://(?:[^/@]*@)?(?:www\.)?|/(?=\?|$)")
_DAMAGE = (
    *(ijson.JSONError, YAMLError, ArchiveLoadFailed, zipfile.BadZipFile, zlib.error, EOFError, FetchError),
    *(ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError),
)
NO_PAGES = (
    "there is no recorded page here. --from takes a HAR, WARC or WACZ file, a vcrpy cassette, or the folder of "
    "Scrapy's HTTP cache (not its DBM cache, which is pickled). For one saved page, use --page NAME=FILE"
)


class Recordings:
    most_links = most_misses = 1000

    def __init__(self, paths: Sequence[Path]) -> None:
        """Reads each path once. Raises FileError."""
        self._paths, self._lock, self._open = paths, threading.Lock(), ExitStack()
        self._spool = self._open.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._bodies: dict[str, Callable[[], bytes]] = {}
        self._exchanges: dict[str, list[Exchange]] = {}
        self._count = 0
        try:
            for path in paths:
                self._add(path)
        except BaseException:
            self.close()
            raise

    def copies(self, target: Target) -> Sequence[Loader]:
        found = self._reached(target.url)
        if not found:
            raise FetchError("not found", f"there is no copy of it in {', '.join(map(str, self._paths))}")
        newest_first = sorted(found, key=lambda exchange: exchange.seconds)[::-1]
        return [partial(self._load, target, exchange) for exchange in newest_first]

    def close(self) -> None:
        self._open.close()

    def _reached(self, url: str) -> list[Exchange]:
        """The pages at a URL, and wherever its recorded redirects lead."""
        seen: set[str] = set()
        wanted, pages = {_key(url)}, list[Exchange]()
        for _ in range(MAX_REDIRECTS + 1):
            found = [exchange for key in sorted(wanted) for exchange in self._exchanges.get(key, ())]
            pages += [exchange for exchange in found if exchange.is_page]
            seen |= wanted
            wanted = {_key(exchange.url, exchange.location) for exchange in found if exchange.is_redirect} - seen
        return pages

    def _load(self, target: Target, exchange: Exchange) -> Copy:
        require_arrival(target.url, exchange.url)
        with self._lock:
            body = exchange.read()
        fetched = Fetched(target, decompressed(body, exchange.coding), exchange.content_type, exchange.url)
        return Copy(fetched, f"the copy of {day(exchange.seconds)}" if exchange.seconds else "an undated copy")

    def _add(self, path: Path) -> None:
        before = self._count
        for part in _parts(path):
            try:
                for exchange in self._read(part):
                    if exchange.is_page or exchange.is_redirect:
                        self._exchanges.setdefault(_key(exchange.url), []).append(exchange)
                        self._count += 1
                    if self._count > MAX_PAGES:
                        raise FileError(path, None, f"this is past the limit of {MAX_PAGES:,} recorded pages")
            except OSError as error:
                raise FileError(part, None, f"can't be read: {error.strerror or error}") from None
            except _DAMAGE as error:
                # The libraries' messages quote the file, which may hold cookies.
                problem = "it is one gzip stream: unpack it first" if "non-chunked" in str(error) else None
                problem = problem or f"it is damaged, cut short, or not in its usual form ({type(error).__name__})"
                raise FileError(part, None, f"this recording can't be read: {problem}") from None
        if self._count == before:
            raise FileError(path, None, NO_PAGES)

    def _read(self, path: Path) -> Iterator[Exchange]:
        if path.is_dir():
            yield from cache_exchanges(path)
            return
        with path.open("rb") as file:
            opening = file.read(_OPENING)
        _require_size(path, path.stat().st_size)
        if opening.startswith(b"PK"):
            archive = self._open.enter_context(zipfile.ZipFile(path))
            _require_size(path, sum(member.file_size for member in archive.infolist()))
            for warc in warcs_in(archive):
                yield from warc_exchanges(warc, self._bodies)
            for name in archive.namelist():
                if name.endswith(".har"):
                    yield from har_exchanges(zipfile.Path(archive, name), self._spool)
        elif opening.startswith((b"WARC/", GZIP_MAGIC)):
            yield from warc_exchanges(path, self._bodies)
        elif _HAR.match(opening):
            yield from har_exchanges(path, self._spool)
        elif _CASSETTE.search(opening):
            yield from cassette_exchanges(path, self._spool)


def _require_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise FileError(path, None, f"this is past the limit of {MAX_FILE_BYTES // 10**9} GB for a recording")


def _parts(path: Path) -> Iterator[Path]:
    """A file, or else the recordings and the cached requests anywhere in a folder."""
    if not path.is_dir():
        yield path
    for folder, folders, files in os.walk(path):
        folders.sort()
        if is_cached_request(files):
            yield Path(folder)
        yield from (Path(folder, name) for name in sorted(files) if name.lower().endswith(_SUFFIXES))


def _key(url: str, location: str = "") -> str:
    """Equal for URLs that differ only in their scheme, `www.`, a last slash, escapes, or the order of their query."""
    with suppress(ValueError):
        url = canonicalize_url(urljoin(url, location) if location else url)
    return _SAME_PAGE.sub("", url)
