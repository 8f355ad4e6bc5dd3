"""The Python API: a selector file, for a scraper that fetches its own pages."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from selheal_action.errors import BrokenFieldError, OddPageError, UsageError, WallError
from selheal_action.fetch.content import data_kind
from selheal_action.fetch.results import base_url, wall_before
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.source import load_file
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import decode, parse
from selheal_action.repair.diagnose import is_odd
from selheal_action.repair.sample import Visit
from selheal_action.run.extract.records import table_of
from selheal_action.run.results import Record

# One for each selector of a list such as `old::text, new::text`.
_SUFFIX = re.compile(r"::(?:text|attr\([^)]*\))(?=\s*(?:,|$))")


@dataclass(frozen=True)
class Field:
    """A selector as the file gives it, and in the parts that Beautiful Soup or a browser needs."""

    selector: str
    is_xpath: bool
    css: str | None
    """Without its `::text` or `::attr()`. None for XPath."""
    attribute: str | None
    """The attribute that holds the value. None when the value is text."""
    many: bool
    optional: bool
    extras: Mapping[str, Any]
    """The `x-` keys."""
    json: str | None = None
    regex: str | None = None
    type: str | None = None


@dataclass(frozen=True)
class Page:
    name: str
    urls: tuple[str, ...]
    """As written, with no `${SELHEAL_*}` filled in. Empty for `feed` and `follow`."""
    item: Field | None
    fields: Mapping[str, Field]
    extras: Mapping[str, Any]
    _visit: Visit = field(repr=False)

    def extract(self, html: str | bytes, content_type: str | None = None, *, url: str | None = None) -> list[Record]:
        """The records in one page's HTML or XML. `content_type` is the response's header, if it had one.

        `url` is where it was found, for `type: url`. A page with one URL in the selector file needs none.

        Raises WallError for a bot check or the like, and BrokenFieldError when a field is broken on this page.
        That is an OddPageError for a page which the commands would leave out among others that work.
        Raises UsageError when the fields work, but the selector file or `url` says too little to make records.
        """
        spec, baseline = self._visit.page, self._visit.baseline
        text = html if isinstance(html, str) else decode(html, content_type, spec.settings.encoding)[1]
        if kind := data_kind(text):
            raise WallError(f"{self.name}: this is {kind}, not a web page")
        document = parse(html, "", content_type, spec.settings.encoding, spec.dialect.parser)
        document = replace(document, url=base_url(url or (self.urls[0] if len(self.urls) == 1 else "")))
        usual = baseline.outline if baseline else None
        if found := wall_before(spec, document, usual, rendered=spec.settings.render):
            raise WallError(f"{self.name}: {found.message}")
        with self._visit.repeated([document]) as visit:
            table = table_of(visit.samples[0], list(self.fields))
            is_another_kind = bool(table.broken) and visit.is_sampled and is_odd(visit.samples[0])
        message = "\n".join(table.complaints)
        if is_another_kind:
            message = f"{self.name}: this is another kind of page, on which\n{message}"
            raise OddPageError(message, table.broken, table.records)
        if table.broken:
            raise BrokenFieldError(message, table.broken, table.records)
        if table.unusable:
            raise UsageError(message)
        return list(table.records)


def load(path: str | os.PathLike[str]) -> dict[str, Page]:
    """A selector file's pages by name, with the baseline beside it if there is one. Raises FileError."""
    file = load_file(Path(path))
    return {name: _page(spec, file.baseline.pages.get(name)) for name, spec in file.source.pages.items()}


def _page(spec: PageSpec, baseline: PageBaseline | None) -> Page:
    fields = {name: _field(each) for name, each in spec.fields.items()}
    item = _field(spec.item) if spec.item else None
    return Page(spec.name, spec.urls, item, fields, spec.extras, Visit(spec, [], baseline))


def _field(spec: FieldSpec) -> Field:
    selector = spec.selector
    css = None if selector.is_xpath else _SUFFIX.sub("", selector.text).strip() or "*"
    keys = spec.many, spec.optional, spec.extras, spec.json, spec.regex, spec.type
    return Field(selector.text, selector.is_xpath, css, selector.attribute, *keys)
