"""Once a list's records are known: the places that they share, and where they show the examples."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from selheal_action.discover.records import has_second_rows
from selheal_action.elements.candidates import valued_elements
from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.labels import LABEL_LENGTH
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.page.accessor import OWN, TEXT, Accessor
from selheal_action.page.memo import memoized
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.sightings import Sighting, sightings

# An example such as "1" may be all over the records. This many of its sightings stand for the rest.
_MOST_SIGHTINGS = 60
_CLASSES = 6
_NUMBER = re.compile(r"\d(?:[\d.,\s]*\d)?")


class Path(NamedTuple):
    """The way from a record down to an element. Two elements have one number if they agree in this at every step."""

    classes: int
    lasting_classes: int
    tags: int
    positions: int
    cells: int


class Wording(NamedTuple):
    """What may say which field a value is: short text before and after it in its parent, and a figure's unit."""

    before: str
    after: str
    unit: str


def wording_of(index: PageIndex, i: int) -> Wording:
    if not index.lengths[i]:
        return Wording("", "", "")
    start, end, parent = index.starts[i], index.ends[i], index.parents[i]
    spans = ((index.starts[parent], start), (end, index.ends[parent]), (start, end))
    before, after, own = (index.text[a:b].strip() if b - a <= LABEL_LENGTH else "" for a, b in spans)
    unit, numbers = _NUMBER.subn("", own)
    return Wording(before, after, unit.strip().removesuffix("s") if numbers else "")


def shared_wording(index: PageIndex, members: Members) -> tuple[str, ...]:
    """The labels and units that all of these have."""
    sides = map(set, zip(*(wording_of(index, i) for i in members), strict=True))
    return tuple(text for side in sides if len(side) == 1 for text in side if text and not _NUMBER.search(text))


class Places:
    """A place is the elements that some key groups."""

    def __init__(self, profiler: Profiler, members: Members, wanted_fields: Sequence[WantedField]) -> None:
        self.profiler, self.index, self.members = profiler, profiler.index, members
        self._wanted_fields = wanted_fields
        self.memo: dict[Hashable, Any] = {}
        self.owner: dict[int, int] = {}
        """Each element's record."""
        self.paths: dict[int, Path] = {}
        self.wordings: dict[int, Wording] = {}
        self.columns: dict[int, int] = {}
        """Where records are a table's rows, the place of each element's cell. Otherwise 0."""
        self._keys: dict[int, list[Hashable]] = {}
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        self._numbers: dict[Hashable, int] = {}
        starts, second_rows = set(members), has_second_rows(self.index, members)
        for record in members:
            self._enter(record, record)
            if second_rows and (row := self.index.next_sibling(record)) and row not in starts:
                self._enter(record, row)

    def _enter(self, record: int, top: int) -> None:
        index = self.index
        for i in range(top, index.lasts[top] + 1):
            tag, parent = index.tags[i], index.parents[i]
            if i == top:
                path, self.columns[i] = Path(*[-1 - (top != record)] * 5), 0
            else:
                cell = index.places[i] if tag in ("td", "th") else 0
                self.columns[i] = cell if parent == top else self.columns[parent]
                steps = (index.styles[i], index.signatures[i], tag, (tag, index.places[i]), (tag, cell))
                pairs = enumerate(zip(self.paths[parent], steps, strict=True))
                path = Path(*(self._numbers.setdefault(pair, len(self._numbers)) for pair in pairs))
            self.owner[i], self.paths[i], self.wordings[i] = record, path, wording_of(index, i)
            self._keys[i] = [path[0]] if i == top else self._keys_of(i)
            for key in self._keys[i]:
                self._places[key].append(i)

    def _keys_of(self, i: int) -> list[Hashable]:
        index, path = self.index, self.paths[i]
        tag, style, named, parent = index.tags[i], index.styles[i], index.namings[i], index.parents[i]
        keys: list[Hashable] = [*path, *((way, index.places[i]) for way in path[:3])]
        keys += [("tag", tag), ("style", style), ("signature", index.signatures[i])]
        keys += [("under", index.styles[parent], tag), ("beside", index.styles[parent], style)]
        keys += [("far under", index.styles[index.parents[parent]], style)]
        keys += [("last", path.lasting_classes)] * (index.places[i] == index.of_type[i])
        keys += [(side, index.signatures[i], text) for side, text in enumerate(self.wordings[i]) if text]
        keys += [("in", name, tag) for name in index.namings[parent].classes[:_CLASSES]]
        return [*keys, *named.classes[:_CLASSES], *(hook for hook in named.hooks if hook[0] != "id")]

    @cached_property
    def shown(self) -> dict[str, set[Sighting]]:
        """Where the records show each example. Examples that all come from one record are looked for only there."""
        examples = (example for wanted in self._wanted_fields for example in wanted.examples)
        shown = {x: {each for each in sightings(self.index, x)[0] if each[0] in self.owner} for x in examples}
        homes = [{self.owner[i] for i, _ in seen} for seen in shown.values() if seen]
        common = set.intersection(*homes) if len(homes) > 2 else set()
        return {x: {each for each in seen if self.owner[each[0]] in common} or seen for x, seen in shown.items()}

    def is_shown_outside(self, wanted: WantedField) -> bool:
        """Whether the page shows an example outside the records too. Its head does not count."""
        shown = (i for example in wanted.examples for i, _ in sightings(self.index, example)[0])
        return any(i not in self.owner and self.index.lengths[i] and self.index.tags[i] != "title" for i in shown)

    def holding(self, wanted: WantedField) -> dict[Candidate, dict[str, int]]:
        """The places that hold the most of a field's examples, and the member that shows each."""
        held: dict[Candidate, dict[str, int]] = {}
        for example in wanted.examples:
            for i, accessor in sorted(self.shown[example])[:_MOST_SIGHTINGS]:
                for candidate in self._places_of(i, accessor):
                    held.setdefault(candidate, {}).setdefault(example, i)
        most = max(map(len, held.values()), default=0)
        return {candidate: seen for candidate, seen in held.items() if len(seen) == most}

    @memoized
    def at(self, key: Hashable, accessor: Accessor) -> list[int]:
        """The elements of a place that have a value."""
        valued = self._valued(accessor)
        return [i for i in self._places[key] if i in valued]

    @memoized
    def counts(self, key: Hashable, accessor: Accessor) -> Counter[int]:
        """How many of those each record has."""
        return Counter(self.owner[i] for i in self.at(key, accessor))

    def _places_of(self, seen: int, accessor: Accessor) -> Iterator[Candidate]:
        """Each place of an element, whole and as each record's first. Text may also be read without its children's."""
        index = self.index
        is_own = accessor == TEXT and index.value(seen, OWN) == index.value(seen)
        for way in (accessor, OWN) if is_own else (accessor,):
            for members in dict.fromkeys(members for key in self._keys[seen] for members in self._variants(key, way)):
                if seen in members and (way == accessor or any(index.value(i, way) != index.value(i) for i in members)):
                    yield Candidate(members, way)

    @memoized
    def _variants(self, key: Hashable, accessor: Accessor) -> set[Members]:
        """A table's columns are different fields however alike they look, so no place has two cells of one row."""
        members = self._outermost(self.at(key, accessor), accessor)
        firsts = tuple(sorted({self.owner[i]: i for i in reversed(members)}.values()))
        cells = {(self.owner[i], self.columns[i]) for i in members}
        return {firsts, members} if len(cells) == len(firsts) else {firsts}

    @memoized
    def _valued(self, accessor: Accessor) -> set[int]:
        return set(valued_elements(self.index, accessor))

    def _outermost(self, members: Sequence[int], accessor: Accessor) -> Members:
        kept: list[int] = []
        for i in members:
            if accessor != TEXT or not kept or not self.index.holds(kept[-1], i):
                kept.append(i)
        return tuple(kept)
