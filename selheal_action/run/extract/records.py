"""Matches as records. Which fields are broken is decided by `diagnose`, and never here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from selheal_action.convert.fields import Value, converted
from selheal_action.convert.locales import Unreadable
from selheal_action.fetch.results import as_served
from selheal_action.fetch.targets import Origin
from selheal_action.files.spec import ITEM, FieldSpec, PageSpec
from selheal_action.page.document import Document
from selheal_action.page.selector import Match
from selheal_action.repair.columns import Cells, rows_of
from selheal_action.repair.diagnose import odd_pages, problems_on
from selheal_action.repair.reading import read
from selheal_action.repair.sample import Sample, Visit
from selheal_action.run.results import ORIGIN, FieldValue, Record
from selheal_action.run.task import Extracted, PageTask
from selheal_action.scrub import scrub

_NO_ROWS = "Give the page an item, or the field many: true or scope: page"
_NO_URL = "its links are relative, and a saved page has no URL. Give the page a live url, or Page.extract a url"


@dataclass(frozen=True)
class RecordSet:
    """One document's records. A field that is broken or unusable is None in all of them."""

    page: str
    broken: Mapping[str, str]
    unusable: Mapping[str, str] = field(default_factory=dict)
    """Fields that work, but that the selector file says too little about to put them in a record."""
    records: Sequence[Record] = ()
    cells: Sequence[Cells] = ()
    """The matches that each record was read from."""

    @property
    def complaints(self) -> list[str]:
        return [
            *(f"{self.page}.{name} is broken: {why}" for name, why in self.broken.items()),
            *(f"{self.page}.{name} can't be put in a record: {why}" for name, why in self.unusable.items()),
        ]

    @property
    def exit_status(self) -> int:
        return 1 if self.broken else 2 if self.unusable else 0


def extracted(task: PageTask, visit: Visit, *, is_whole: bool) -> Extracted:
    """The records of each document on which every field works, and with `keep_going` of the others too."""
    names = [name for name in task.names if name in task.page.fields]
    odd = odd_pages(visit)
    found: list[Record] = []
    refusals: list[str] = []
    statuses = [] if is_whole else [3]
    for sample in visit.samples:
        table = table_of(sample, names)
        if task.settings.keep_going or not table.exit_status:
            found += [origin(task.page, sample.document.address) | record for record in table.records]
        if sample in odd and table.broken:
            statuses.append(3)
        else:
            statuses.append(table.exit_status)
            refusals += (f"{line} ({task.page.shown(sample.document.address)})" for line in table.complaints)
    return Extracted(found, refusals, gravest(statuses))


def gravest(statuses: Sequence[int]) -> int:
    """A bad file comes before a broken field, and that before a URL that gave no records."""
    return next((status for status in (2, 1, 3) if status in statuses), 0)


def origin(page: PageSpec, url: str) -> Record:
    return dict(zip(ORIGIN, (page.name, scrub(url) if url in page.urls else url), strict=True))


def table_of(sample: Sample, names: Sequence[str]) -> RecordSet:
    page, problems = sample.page, problems_on(sample)
    needed = [ITEM, *names] if page.item else names
    broken = {name: "; ".join(problems[name]) for name in needed if name in problems}
    if (page.item and ITEM in broken) or (broken and len(broken) == len(names)):
        return RecordSet(page.name, broken)
    document = as_served(sample.document)
    reading = sample.reading if document is sample.document else read(page, document)
    whole = {name: reading.matches[name] for name in names if name not in broken}
    rows: list[Cells] = [{}]
    unusable: dict[str, str] = {}
    if page.item:
        rows = [record.fields for record in reading.records]
    elif sample.visit.kind == "list":
        rows, unplaced = rows_of(page, whole)
        unusable = {name: f"{why}. {_NO_ROWS}" for name, why in unplaced.items()}
    rows = [{name: row.get(name, whole[name]) for name in whole if name not in unusable} for row in rows]
    columns: dict[str, list[FieldValue]] = {}
    for name in [name for name in whole if name not in unusable]:
        try:
            columns[name] = _column(page, page.fields[name], whole[name], [row[name] for row in rows], document)
        except Unreadable as why:
            unusable[name] = str(why)
    records = [{name: columns[name][i] if name in columns else None for name in names} for i in range(len(rows))]
    return RecordSet(page.name, broken, unusable, records, rows)


def _column(
    page: PageSpec, field: FieldSpec, matches: Sequence[Match], cells: Sequence[Sequence[Match]], document: Document
) -> list[FieldValue]:
    values = dict(zip(matches, converted(field, matches, document, page.settings.locale), strict=True))
    if field.type == "url" and not all(Origin.of(str(url)) for url in values.values()):
        raise Unreadable(_NO_URL)
    return [_value(field, [values[match] for match in cell]) for cell in cells]


def _value(field: FieldSpec, values: list[Value]) -> FieldValue:
    """Its form follows from the selector file, never from today's count."""
    if field.many:
        return values
    if field.type is None:
        return "\n".join(map(str, values)) or None
    return values[0] if values else None
