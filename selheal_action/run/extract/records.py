"""Matches as records. A field's type follows from the selector file, never from today's count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from selheal_action.errors import BrokenFieldError
from selheal_action.fetch.results import as_served
from selheal_action.files.spec import ITEM, FieldSpec, Kind, PageSpec
from selheal_action.page.document import Element
from selheal_action.page.selector import Match
from selheal_action.repair.baseline import kind_of
from selheal_action.repair.diagnose import odd_pages, problems_on
from selheal_action.repair.reading import read
from selheal_action.repair.results import Diagnosis
from selheal_action.repair.sample import Sample
from selheal_action.run.results import ORIGIN, FieldValue, Record
from selheal_action.run.task import DiagnosedPage, Extracted, PageTask
from selheal_action.scrub import scrub

_Cells = dict[str, list[Match]]


def extracted(task: PageTask, page: DiagnosedPage, *, is_whole: bool) -> Extracted:
    """The records of each document, but for the odd ones and those on which a field is broken."""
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
    return Extracted(found, refusals, is_whole)


def records(sample: Sample, kind: Kind, diagnoses: Mapping[str, Diagnosis], names: Sequence[str]) -> list[Record]:
    """The named fields on one document. Raises BrokenFieldError unless they, and the item, all work there."""
    page = sample.page
    needed = [ITEM, *names] if page.item else names
    broken = [name for name in needed if diagnoses[name].status == "broken" and name in problems_on(sample)]
    if broken:
        lines = (f"{page.name}.{name} is broken: {'; '.join(problems_on(sample)[name])}" for name in broken)
        raise BrokenFieldError("\n".join(lines))
    reading = read(page, as_served(sample.document))
    whole = {name: reading.matches[name] for name in names}
    rows: list[_Cells] = [{}]
    if page.item:
        rows = [record.fields for record in reading.records]
    elif kind == "list":
        rows = _rows(page, {name: whole[name] for name in names if page.fields[name].scope == "item"})
    return [{name: _value(page.fields[name], row.get(name, whole[name])) for name in names} for row in rows]


def _value(field: FieldSpec, matches: Sequence[Match]) -> FieldValue:
    values = [match.value for match in matches]
    return values if field.many else "\n".join(values) or None


def _rows(page: PageSpec, columns: _Cells) -> list[_Cells]:
    """A list with no `item`. Its longest column gives the rows, and the others are placed beside it."""
    longest = max((found for name, found in columns.items() if not page.fields[name].many), key=len, default=None)
    if longest is None:
        return [{}]
    rows: list[_Cells] = [{name: [] for name in columns} for _ in longest]
    for name, matches in columns.items():
        placed = _placed(matches, longest, page.fields[name].many)
        if placed is None:
            raise BrokenFieldError(
                f"{page.name}.{name}: its values ({len(matches)}) don't line up with the list's rows ({len(rows)}). "
                "Give the page an item, or the field many: true or scope: page."
            )
        for place, match in placed:
            rows[place][name].append(match)
    return rows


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
