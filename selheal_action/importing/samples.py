"""The watched pages that selheal can fetch again, as documents."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from selheal_action.errors import LimitError
from selheal_action.fetch.secrets import redact_tree
from selheal_action.fetch.targets import Origin
from selheal_action.importing.credentials import Credentials
from selheal_action.importing.locate import NotTaken
from selheal_action.importing.trace import SentRequest, WatchedCall, WatchedPage
from selheal_action.importing.watcher.clients import fingerprint
from selheal_action.page.dialect import LXML, PARSEL, SOUP, Dialect
from selheal_action.page.document import MAX_BYTES, Document, parse

_DIALECTS = {"parsel": PARSEL, "lxml": LXML, **{f"bs4 {name}": dialect for name, dialect in SOUP.items()}}
_MARKUP = re.compile(r"\.\w*(?:html?|xml)$", re.IGNORECASE)


@dataclass(eq=False)
class SampledPage:
    document: Document
    dialect: Dialect
    request: SentRequest | None
    """None for a saved page."""
    calls: list[WatchedCall] = field(default_factory=list)


class Sampler:
    def __init__(self, root: Path, folder: Path, credentials: Credentials) -> None:
        """`folder` is the selector file's."""
        self._root, self._folder, self._credentials = root, folder, credentials
        self.pages: dict[tuple[str, Dialect], SampledPage] = {}

    def add(self, page: WatchedPage) -> None:
        """A page that was parsed twice is one sample. Raises NotTaken."""
        if (dialect := _DIALECTS.get(page.parser)) is None:
            raise NotTaken(f"its page is parsed with {page.parser.split()[-1]}, whose rules selheal doesn't have")
        request = page.request if page.request and Origin.of(page.request.url) else None
        url, content = (self._url(request), page.content) if request else self._saved(page.content)
        if (url, dialect) not in self.pages:
            try:
                document = parse(content, url, request.content_type if request else None, None, dialect.parser)
            except LimitError as error:
                raise NotTaken(str(error)) from None
            redact_tree(document.root)
            self.pages[url, dialect] = SampledPage(document, dialect, request)
        self.pages[url, dialect].calls += page.calls

    def _url(self, request: SentRequest) -> str:
        if request.method != "GET":
            raise NotTaken(f"its page is the answer to a {request.method} request")
        if not 200 <= request.status < 300:
            raise NotTaken(f"its page came with the status {request.status}")
        return self._credentials.url(request)

    def _saved(self, content: bytes) -> tuple[str, bytes]:
        if (path := self._saved_pages.get(fingerprint(content))) is None:
            raise NotTaken("its HTML is neither a whole response nor a saved page in the repository")
        return Path(os.path.relpath(path, self._folder)).as_posix(), path.read_bytes()

    @cached_property
    def _saved_pages(self) -> dict[int, Path]:
        return {fingerprint(path.read_bytes()): path for path in sorted(_markup_files(self._root), reverse=True)}


def _markup_files(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name[0] != "." and name not in ("node_modules", "site-packages")]
        paths = (Path(folder, name) for name in names if _MARKUP.search(name))
        yield from (
            path for path in paths if path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_BYTES
        )
