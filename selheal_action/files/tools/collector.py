"""What every tool's reader does alike: gather pages and fields, and name what selheal can't express."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from selheal_action.errors import SelectorError
from selheal_action.files.digests import digest
from selheal_action.files.spec import ITEM, FieldKey, FieldSpec, PageSpec, Skipped
from selheal_action.files.yaml.edit import Route
from selheal_action.files.yaml.inherit import ParsedPage, settle
from selheal_action.files.yaml.urls import HEADER_NAME, has_host
from selheal_action.page.dialect import Dialect
from selheal_action.page.dialect_css import with_attribute
from selheal_action.page.selector import Selector


class Unsupported(Exception):
    """Why selheal can't read this as the tool does, or can't write it."""


class Slot(NamedTuple):
    """The scalar that holds a selector, and its text for a new one. `spell` may raise Unsupported."""

    route: Route
    spell: Callable[[Selector], str] = lambda selector: selector.native
    exclude: Route = ()
    """The scalar of the field's one `exclude`."""


class Watched(NamedTuple):
    field: FieldSpec
    slot: Slot | None = None


@dataclass
class Collector:
    skipped: list[Skipped] = field(default_factory=list)
    _pages: list[tuple[PageSpec, Sequence[Watched], Mapping[str, Any]]] = field(default_factory=list)

    @contextmanager
    def attempt(self, line: int | None, name: str) -> Iterator[None]:
        try:
            yield
        except Unsupported as reason:
            self.skipped.append(Skipped(line, name, str(reason)))

    def add(self, page: PageSpec, watched: Sequence[Watched], **settings: Any) -> None:
        """`page` has no fields yet. If it has an item, that is the first of `watched`."""
        if watched:
            self._pages.append((page, watched, {key: value for key, value in settings.items() if value}))

    def result(self, defaults: Mapping[str, Any]) -> tuple[dict[str, PageSpec], dict[FieldKey, Slot]]:
        names = _distinct([(page.name, digest(*page.urls, length=6)) for page, _, _ in self._pages])
        parsed, slots = {}, dict[FieldKey, Slot]()
        for name, (page, watched, settings) in zip(names, self._pages, strict=True):
            own = _distinct([(each.field.name, "") for each in watched])
            fields = {key: replace(each.field, name=key) for key, each in zip(own, watched, strict=True)}
            slots |= {(name, key): each.slot for key, each in zip(own, watched, strict=True) if each.slot}
            item = fields.pop(ITEM) if page.item else None
            parsed[name] = ParsedPage(replace(page, name=name, fields=fields, item=item), settings, None)
        return settle(parsed, [defaults]), slots


def _distinct(named: Sequence[tuple[str, str]]) -> list[str]:
    """Namesakes all get a mark, or else a number, so that a newcomer never takes over another's baseline."""
    plain = [" ".join(name.split()) or "unnamed" for name, _ in named]
    counts = Counter(plain)
    marked = [
        f"{name}-{mark}" if mark and counts[name] > 1 else name for name, (_, mark) in zip(plain, named, strict=True)
    ]
    counts, seen = Counter(marked), Counter[str]()
    numbered = []
    for name in marked:
        seen[name] += 1
        numbered.append(f"{name}#{seen[name]}" if counts[name] > 1 else name)
    return numbered


def css(text: str, dialect: Dialect, attribute: str | None = None, index: int | None = None) -> Selector:
    bare = _parsed(text, dialect, xpath=False)
    if bare.is_xpath or bare.native != text:
        raise Unsupported(f"{text!r} is not {dialect.library}'s CSS")
    return replace(_parsed(with_attribute(text, attribute), dialect, xpath=False), index=index)


def xpath(text: str, dialect: Dialect, index: int | None = None) -> Selector:
    return replace(_parsed(text, dialect, xpath=True), index=index)


def _parsed(text: str, dialect: Dialect, *, xpath: bool) -> Selector:
    if not text:
        raise Unsupported("its selector is empty")
    try:
        return Selector.parse(text, xpath=xpath, dialect=dialect)
    except SelectorError as error:
        raise Unsupported(str(error)) from None


def web_url(text: str) -> str:
    if not text.lower().startswith(("http://", "https://")) or not has_host(text):
        raise Unsupported("its URL is not an http or https one")
    return literal(text)


def literal(text: str) -> str:
    """Text for a request. The tool would send `${SELHEAL_NAME}` as it stands, and selheal would fill it in."""
    if "${SELHEAL_" in text or re.search(r"[\x00-\x1f\x7f]", text):
        raise Unsupported("its request holds a variable or a control character")
    return text


def header_name(name: str) -> str:
    if not HEADER_NAME.fullmatch(name):
        raise Unsupported("one of its headers has no valid name")
    return name


def name_for(url: str) -> str:
    """For a page that has no name. A password or a query stays out of it."""
    parts = urlsplit(url)
    return f"{parts.hostname}{parts.path.rstrip('/')}".replace("=", "-")
