"""What a page's selectors yield on one document."""

from __future__ import annotations

from dataclasses import dataclass

from selheal_action.files.spec import ITEM, FieldSpec, PageSpec
from selheal_action.page.document import Document, Element
from selheal_action.page.selector import Match
from selheal_action.page.text import visible_text
from selheal_action.repair.derived import derived


@dataclass(frozen=True)
class Record:
    element: Element
    fields: dict[str, list[Match]]


@dataclass(frozen=True)
class Reading:
    matches: dict[str, list[Match]]
    """Each field's matches over the whole document, and under `item` one for each record."""
    records: list[Record]


class _Matches(dict[object, list[list[Match]]]):
    """What each selector yields in each of its contexts. A repair reads a document many times, one change at a time."""


class _Items(dict[object, list[Element]]):
    pass


def read(page: PageSpec, document: Document) -> Reading:
    in_records = [field for name, field in page.fields.items() if page.in_records(name)]
    records, matches = [], {}
    if item := page.item:
        columns = {field.name: _column(field, item, document) for field in in_records}
        rows = enumerate(item_elements(item, document))
        records = [Record(element, {name: column[i] for name, column in columns.items()}) for i, element in rows]
        records = [record for record in records if not in_records or any(record.fields.values())]
        matches[ITEM] = [Match(record.element, _summary(record, item)) for record in records]
    for name, field in page.fields.items():
        if page.in_records(name):
            matches[name] = [match for record in records for match in record.fields[name]]
        else:
            matches[name] = _column(field, None, document)[0]
    return Reading(matches, records)


def item_elements(item: FieldSpec, document: Document) -> list[Element]:
    """What an item selects, including elements in which no field finds a value."""
    known, key = derived(document, _Items, _Items), (item.selector, item.exclude)
    if key not in known:
        unwanted = {element for selector in item.exclude for element in selector.elements(document.root)}
        known[key] = [element for element in item.selector.elements(document.root) if element not in unwanted]
    return known[key]


def _column(field: FieldSpec, item: FieldSpec | None, document: Document) -> list[list[Match]]:
    known = derived(document, _Matches, _Matches)
    key = (field.selector, field.exclude, item and (item.selector, item.exclude, field.many))
    if key not in known:
        contexts = item_elements(item, document) if item else [document.root]
        known[key] = field.selector.matches_in(contexts, field.exclude, only_first=bool(item) and not field.many)
    return known[key]


def _summary(record: Record, item: FieldSpec) -> str:
    """A record's first value stands for it, unless a pattern is to be searched for in all of its text."""
    if item.pattern or not record.fields:
        return visible_text(record.element)
    return next(found[0].value for found in record.fields.values() if found)
