"""What a page's selectors yield on one document, and whether that passes the user's own checks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from selheal_action.convert.fields import captured, converted
from selheal_action.convert.json_data import json_matches
from selheal_action.convert.locales import Unreadable
from selheal_action.elements.shapes import squash
from selheal_action.files.patterns import search
from selheal_action.files.spec import ITEM, FieldSpec, Kind, PageSpec
from selheal_action.page.document import Document, Element
from selheal_action.page.memo import memoized
from selheal_action.page.selector import Match, Selector, matches_within
from selheal_action.page.text import visible_text
from selheal_action.wording import counted


class Row(NamedTuple):
    element: Element
    fields: dict[str, list[Match]]


@dataclass(frozen=True)
class Reading:
    matches: dict[str, list[Match]]
    """Each field's matches over the whole document, and under `item` one for each record."""
    records: list[Row]


def read(page: PageSpec, document: Document) -> Reading:
    page = page.on(document.root)
    in_records = [field for name, field in page.fields.items() if page.in_records(name)]
    records, matches = [], {}
    if item := page.item:
        columns = {field.name: _column(field, item, document) for field in in_records}
        rows = zip(item_elements(item, document), *columns.values(), strict=True)
        records = [Row(row[0], dict(zip(columns, row[1:], strict=True))) for row in rows if not columns or any(row[1:])]
        matches[ITEM] = [Match(record.element, _summary(record, item)) for record in records]
    for name, field in page.fields.items():
        if page.in_records(name):
            matches[name] = [match for record in records for match in record.fields[name]]
        else:
            matches[name] = _column(field, None, document)[0]
    return Reading(matches, records)


def item_elements(item: FieldSpec, document: Document) -> list[Element]:
    """What an item selects, including elements in which no field finds a value."""
    return _elements(document, item.selector, item.exclude)


@memoized
def _elements(document: Document, selector: Selector, exclude: tuple[Selector, ...]) -> list[Element]:
    unwanted = {element for each in exclude for element in each.elements(document.root)}
    return [element for element in selector.elements(document.root) if element not in unwanted]


def _column(field: FieldSpec, item: FieldSpec | None, document: Document) -> list[list[Match]]:
    within = (item.selector, item.exclude) if item else None
    column = _matches(document, field.selector, field.exclude, within, field.many or bool(field.json))
    if field.json is None:
        return column
    most = 1 if item and not field.many else None
    return [json_matches(document, field.json, found)[:most] for found in column]


def holders(page: PageSpec, name: str, document: Document) -> list[Match]:
    """What a field's selector matches, before its `json` is applied."""
    field, item = replace(page.fields[name], json=None, many=True), page.item if page.in_records(name) else None
    return [match for found in _column(field, item, document) for match in found]


@memoized
def _matches(
    document: Document,
    selector: Selector,
    exclude: tuple[Selector, ...],
    item: tuple[Selector, tuple[Selector, ...]] | None,
    many: bool,
) -> list[list[Match]]:
    """A repair reads a document many times, one change at a time."""
    contexts, only_first = _elements(document, *item) if item else [document.root], bool(item) and not many
    if exclude:
        return selector.matches_in(contexts, exclude, only_first=only_first)
    return matches_within(document, selector, tuple(contexts), only_first)


def _summary(record: Row, item: FieldSpec) -> str:
    """A record's first value stands for it, unless a pattern is to be searched for in all of its text."""
    if item.pattern or not record.fields:
        return visible_text(record.element)
    return next(filter(None, record.fields.values()))[0].value


def failed_check(page: PageSpec, kind: Kind, name: str, matches: Sequence[Match], document: Document) -> str | None:
    """How a field's matches fail its `regex`, its checks or its `type`, if they do. It never quotes a value."""
    field = page.all_fields[name]
    try:
        if failed := violation(field, [match.value for match in captured(field, matches)], document.address):
            return failed
        values = set(converted(field, matches, document, page.settings.locale)) if field.type else set()
    except Unreadable as why:
        return str(why)
    is_column = field.scope == "item" and (page.item is not None or kind == "list")
    if len(values) > 1 and not (field.many or is_column):
        return f"it has {len(values)} different values for one {field.type}: add many: true or index"
    return None


def violation(field: FieldSpec, values: Sequence[str], url: str = "") -> str | None:
    """How one document's values fail the checks, if they do. It never quotes a value."""
    if not values and field.optional:
        return None
    if any(squash(text) not in squash("".join(values)) for text in field.contains.get(url, ())):
        return "it lacks the text that the file says it contains"
    if field.count is not None and len(values) not in field.count:
        return f"it gives {counted(len(values))}, and count asks for {field.count}"
    if field.pattern is not None and (misses := sum(not search(field.pattern, value) for value in values)):
        return f"the pattern is not found in {misses} of {counted(len(values))}"
    return None
