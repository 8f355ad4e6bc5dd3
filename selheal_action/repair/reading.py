"""What a page's selectors yield on one document."""

from __future__ import annotations

from dataclasses import dataclass

from selheal_action.files.spec import ITEM, FieldSpec, PageSpec
from selheal_action.page.document import Document, Element
from selheal_action.page.selector import Match
from selheal_action.page.text import visible_text


@dataclass(frozen=True)
class Record:
    element: Element
    fields: dict[str, list[Match]]


@dataclass(frozen=True)
class Reading:
    matches: dict[str, list[Match]]
    """Each field's matches over the whole document, and under `item` one for each record."""
    records: list[Record]


def read(page: PageSpec, document: Document) -> Reading:
    records = _records(page, document)
    matches = {ITEM: [Match(r.element, visible_text(r.element)) for r in records]} if page.item else {}
    for name, field in page.fields.items():
        if page.in_records(name):
            matches[name] = [match for record in records for match in record.fields[name]]
        else:
            matches[name] = field.selector.matches(document.root, field.exclude)
    return Reading(matches, records)


def _records(page: PageSpec, document: Document) -> list[Record]:
    if page.item is None:
        return []
    fields = [field for name, field in page.fields.items() if page.in_records(name)]
    unwanted = {element for selector in page.item.exclude for element in selector.elements(document.root)}
    elements = [element for element in page.item.selector.elements(document.root) if element not in unwanted]
    records = [Record(element, {field.name: _within(element, field) for field in fields}) for element in elements]
    return [record for record in records if not fields or any(record.fields.values())]


def _within(record: Element, field: FieldSpec) -> list[Match]:
    matches = field.selector.matches(record, field.exclude)
    return matches if field.many else matches[:1]
