"""A list with no `item`: its longest column gives the rows, and the others are placed beside it if they can be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Element
from selheal_action.page.selector import Match
from selheal_action.repair.sample import Sample

Cells = dict[str, list[Match]]


def rows_of(page: PageSpec, matches: Mapping[str, Sequence[Match]]) -> tuple[list[Cells], dict[str, str]]:
    """The rows, and why each field that has no place in them has none."""
    columns = {name: found for name, found in matches.items() if page.fields[name].scope == "item"}
    single = (name for name in columns if not page.fields[name].many)
    if (longest := max(single, key=lambda name: len(columns[name]), default=None)) is None:
        return [{}], {}
    places = _RowFinder(columns[longest])
    rows: list[Cells] = [{name: [] for name in columns} for _ in columns[longest]]
    unplaced = {}
    for name, found in columns.items():
        if (placed := places.of(found, page.fields[name].many)) is None:
            others = "the list's rows" if name == longest else f"those of {longest} ({len(rows)})"
            unplaced[name] = f"its values ({len(found)}) don't line up with {others}"
        for place, match in placed or ():
            rows[place][name].append(match)
    return rows, unplaced


def lines_up(sample: Sample) -> bool:
    page = sample.page
    return not page.item and sample.visit.kind == "list" and not rows_of(page, sample.reading.matches)[1]


def out_of_line(sample: Sample, instead: Mapping[str, Sequence[Match]]) -> dict[str, str]:
    """The fields that made rows when they were recorded, and now don't. `instead` has other matches for some."""
    entries = sample.visit.baseline.fields if sample.visit.baseline else {}
    names = (name for name, field in sample.page.fields.items() if field.scope == "item")
    if sample.page.item or not all(name in entries and entries[name].profile.in_rows for name in names):
        return {}
    return rows_of(sample.page, {**sample.reading.matches, **instead})[1] if sample.visit.kind == "list" else {}


class _RowFinder:
    def __init__(self, longest: Sequence[Match]) -> None:
        chains = [_chain(match) for match in longest]
        held = Counter(element for chain in chains for element in chain)
        self.rows = len(longest)
        self.homes = {element: row for row, chain in enumerate(chains) for element in chain if held[element] == 1}
        self.around = next((element for element, count in held.items() if count == self.rows), None)

    def of(self, matches: Sequence[Match], many: bool) -> Iterable[tuple[int, Match]] | None:
        """Each match with its row, or None when the markup leaves that open."""
        homes = self.homes
        places = [row for match in matches for row in {homes[each] for each in _chain(match) if each in homes}]
        if not many and len(set(places)) < len(places):
            return None
        if len(places) == len(matches):
            return zip(places, matches, strict=True)
        if len(matches) == self.rows and not places:  # rows with no element of their own, such as `dt` and `dd`
            return enumerate(matches)
        if len(matches) == 1 and self.around is not None and self.around not in _chain(matches[0]):
            return ((row, matches[0]) for row in range(self.rows))  # outside the list, such as its heading
        return None


def _chain(match: Match) -> list[Element]:
    return [match.element, *match.element.iterancestors()]
