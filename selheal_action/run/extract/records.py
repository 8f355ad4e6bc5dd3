"""Matches as records. A field's type follows from the selector file, never from today's count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from selheal_action.convert.fields import Value, converted
from selheal_action.convert.locales import Unreadable
from selheal_action.errors import BrokenFieldError
from selheal_action.fetch.results import as_served
from selheal_action.fetch.targets import Origin
from selheal_action.files.spec import ITEM, FieldSpec, Kind, PageSpec
from selheal_action.page.document import Document, Element
from selheal_action.page.selector import Match
from selheal_action.repair.baseline import kind_of
from selheal_action.repair.diagnose import odd_pages, problems_on
from selheal_action.repair.reading import read
from selheal_action.repair.results import Diagnosis
from selheal_action.repair.sample import Sample
from selheal_action.run.results import ORIGIN, FieldValue, Record
from selheal_action.run.task import DiagnosedPage, Extracted, PageTask
from selheal_action.scrub import scrub

Cells = dict[str, list[Match]]


def extracted(task: PageTask, page: DiagnosedPage, *, is_whole: bool) -> Extracted:
    """The records of each document, but for the odd ones and, as a rule, those on which a field is broken."""
    columns = [name for name in task.names if name in task.page.fields]
    kind, odd = kind_of(page.visit), odd_pages(page.visit)
    found: list[Record] = []
    refusals: list[str] = []
    for sample in (each for each in page.visit.samples if each not in odd):
        url = sample.document.address
        origin: Record = dict(zip(ORIGIN, (task.page.name, scrub(url) if url in task.page.urls else url), strict=True))
        try:
            found += [origin | record for record in records(sample, kind, page.diagnoses, columns)]
        except BrokenFieldError as error:
            refusals += (f"{line} ({task.where(sample.document)})" for line in str(error).split("\n"))
            found += [origin | record for record in error.records if task.settings.keep_going]
    return Extracted(found, refusals, is_whole)


def records(sample: Sample, kind: Kind, diagnoses: Mapping[str, Diagnosis], names: Sequence[str]) -> list[Record]:
    """The named fields on one document. Raises BrokenFieldError unless they, and the item, all work there."""
    rows, broken = placed_records(sample, kind, diagnoses, names)
    found = [record for record, _ in rows]
    if broken:
        raise BrokenFieldError("\n".join(complaints(sample.page, broken)), broken, found)
    return found


def complaints(page: PageSpec, broken: Mapping[str, str]) -> list[str]:
    return [f"{page.name}.{name} is broken: {why}" for name, why in broken.items()]


def placed_records(
    sample: Sample, kind: Kind, diagnoses: Mapping[str, Diagnosis], names: Sequence[str]
) -> tuple[list[tuple[Record, Cells]], dict[str, str]]:
    """Each record with the matches that it was read from, and why each field that is None throughout is broken."""
    page = sample.page
    needed = [ITEM, *names] if page.item else names
    failing = (name for name in needed if diagnoses[name].status == "broken" and name in problems_on(sample))
    broken = {name: "; ".join(problems_on(sample)[name]) for name in failing}
    if (page.item and ITEM in broken) or (broken and len(broken) == len(names)):
        return [], broken
    document = as_served(sample.document)
    reading = read(page, document)
    whole = {name: reading.matches[name] for name in names if name not in broken}
    rows: list[Cells] = [{}]
    if page.item:
        rows = [record.fields for record in reading.records]
    elif kind == "list":
        rows, unplaced = _rows(page, {name: whole[name] for name in whole if page.fields[name].scope == "item"})
        broken |= unplaced
    rows = [{name: row.get(name, whole[name]) for name in whole if name not in broken} for row in rows]
    columns: dict[str, list[FieldValue]] = {}
    for name in (name for name in names if name not in broken):
        try:
            columns[name] = _column(page, page.fields[name], whole[name], [row[name] for row in rows], document)
        except Unreadable as why:
            broken[name] = str(why)
    found = [{name: columns[name][i] if name in columns else None for name in names} for i in range(len(rows))]
    return list(zip(found, rows, strict=True)), broken


def _column(
    page: PageSpec, field: FieldSpec, matches: Sequence[Match], cells: Sequence[Sequence[Match]], document: Document
) -> list[FieldValue]:
    values = dict(zip(matches, converted(field, matches, document, page.settings.locale), strict=True))
    if field.type == "url" and not all(Origin.of(str(url)) for url in values.values()):
        raise Unreadable("its links are relative, and the page's own URL is not known")
    return [_value(field, [values[match] for match in cell]) for cell in cells]


def _value(field: FieldSpec, values: list[Value]) -> FieldValue:
    if field.many:
        return values
    if field.type is None:
        return "\n".join(map(str, values)) or None
    if len(set(values)) > 1:
        raise Unreadable(f"it has {len(set(values))} different values for one {field.type}. Add many: true or index.")
    return values[0] if values else None


def _rows(page: PageSpec, columns: Cells) -> tuple[list[Cells], dict[str, str]]:
    """A list with no `item`. Its longest column gives the rows, and the others are placed beside it if they can be."""
    longest = max((found for name, found in columns.items() if not page.fields[name].many), key=len, default=None)
    if longest is None:
        return [{}], {}
    rows: list[Cells] = [{name: [] for name in columns} for _ in longest]
    unplaced = {}
    for name, matches in columns.items():
        placed = _placed(matches, longest, page.fields[name].many)
        if placed is None:
            unplaced[name] = (
                f"its values ({len(matches)}) don't line up with the list's rows ({len(rows)}). "
                "Give the page an item, or the field many: true or scope: page."
            )
        for place, match in placed or ():
            rows[place][name].append(match)
    return rows, unplaced


def _placed(matches: Sequence[Match], longest: Sequence[Match], many: bool) -> Iterable[tuple[int, Match]] | None:
    """Each match with its row, or None when the markup leaves that open."""
    chains = [_chain(match) for match in longest]
    held = Counter(element for chain in chains for element in chain)
    homes = {element: row for row, chain in enumerate(chains) for element in chain if held[element] == 1}
    places = [row for match in matches for row in {homes[each] for each in _chain(match) if each in homes}]
    if not many and len(set(places)) < len(places):
        return None
    if len(places) == len(matches):
        return zip(places, matches, strict=True)
    if len(matches) == len(longest) and not places:  # rows with no element of their own, such as `dt` and `dd`
        return enumerate(matches)
    around = [element for element, count in held.items() if count == len(longest)]
    if len(matches) == 1 and around and around[0] not in _chain(matches[0]):
        return ((row, matches[0]) for row in range(len(longest)))  # outside the list, such as its heading
    return None


def _chain(match: Match) -> list[Element]:
    return [match.element, *match.element.iterancestors()]
