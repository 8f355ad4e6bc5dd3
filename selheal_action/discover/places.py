"""Once a list's records are known: the places within them that hold a field's example."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from math import log
from statistics import fmean
from typing import Any

from selheal_action.discover.records import has_second_rows
from selheal_action.elements import labels
from selheal_action.elements.candidates import valued_elements
from selheal_action.elements.index import Members
from selheal_action.elements.landmarks import HIDDEN
from selheal_action.elements.names import HOOKS, words
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import mask, most_prices, rough_shape, shape_distance, spread
from selheal_action.page.accessor import CONTENT, DATETIME, HREF, OWN, SRC, TEXT, Accessor
from selheal_action.page.memo import memoized
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.locate import Sighted, doubt_about
from selheal_action.ranking.examples.sightings import Sighting, sightings, typed
from selheal_action.vocabulary.fields import PLURAL_ROLES

_COMPARED = 24
# An example such as "1" may be all over the records. This many of its sightings stand for the rest.
_MOST_SIGHTINGS = 60
_SHORT = 40
_CLASSES, _WRAPPERS = 6, 3
# Values whose shapes are no further apart than this are of one kind.
_ALIKE = 0.1


class Places:
    """The places that a list's records share. A place is the elements that some key groups."""

    def __init__(self, profiler: Profiler, members: Members, wanted_fields: Sequence[WantedField]) -> None:
        self.profiler, self.index, self.members = profiler, profiler.index, members
        self._wanted_fields = wanted_fields
        self.memo: dict[Hashable, Any] = {}
        self.owner: dict[int, int] = {}
        """Each element's record."""
        self._keys: dict[int, list[Hashable]] = {}
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        self._ways: dict[int, tuple[int, ...]] = {}
        self._columns: dict[int, int] = {}
        """Where records are a table's rows, the place of each element's cell. Otherwise 0."""
        self._numbers: dict[Hashable, int] = {}
        starts, second_rows = set(members), has_second_rows(self.index, members)
        for record in members:
            self._enter(record, record)
            if second_rows and (row := self.index.next_sibling(record)) and row not in starts:
                self._enter(record, row)

    def _enter(self, record: int, top: int) -> None:
        index = self.index
        for i in range(top, index.lasts[top] + 1):
            tag, named, parent = index.tags[i], index.namings[i], index.parents[i]
            if i == top:
                ways, self._columns[i] = tuple([-1 - (top != record)] * 5), 0
            else:
                cell = index.places[i] if tag in ("td", "th") else 0
                self._columns[i] = cell if parent == top else self._columns[parent]
                steps = (index.styles[i], index.signatures[i], tag, (tag, index.places[i]), (tag, cell))
                pairs = enumerate(zip(self._ways[parent], steps, strict=True))
                ways = tuple(self._numbers.setdefault(pair, len(self._numbers)) for pair in pairs)
            keys: list[Hashable] = [*ways, *((way, index.places[i]) for way in ways[:3])]
            if i != top:
                keys += [("tag", tag), ("style", index.styles[i]), ("signature", index.signatures[i])]
                keys += [("under", index.styles[parent], tag), ("beside", index.styles[parent], index.styles[i])]
                keys += [("far under", index.styles[index.parents[parent]], index.styles[i])]
                keys += [("last", ways[1])] * (index.places[i] == index.of_type[i])
                keys += [("label", index.signatures[i], text) for text in [self._term(i)] if text]
                keys += [*named.classes[:_CLASSES], *(hook for hook in named.hooks if hook[0] in HOOKS)]
            self.owner[i], self._ways[i], self._keys[i] = record, ways, keys
            for key in keys:
                self._places[key].append(i)

    def _term(self, i: int) -> str:
        """The words before an element in its parent, where they are few enough to be its label."""
        index = self.index
        start, end = index.starts[index.parents[i]], index.starts[i]
        return index.text[start:end].strip() if index.lengths[i] and end - start <= labels.LABEL_LENGTH else ""

    @cached_property
    def _shown(self) -> dict[str, set[Sighting]]:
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

    def options(self, wanted: WantedField) -> list[Sighted]:
        """The places that hold the most of a field's examples."""
        held: dict[Candidate, dict[str, int]] = {}
        for example in wanted.examples:
            for i, accessor in sorted(self._shown[example])[:_MOST_SIGHTINGS]:
                for candidate in self._holding(i, accessor):
                    held.setdefault(candidate, {}).setdefault(example, i)
        most = max(map(len, held.values()), default=0)
        filled = {x: len({self.owner[i] for i in x.members}) for x in held if len(held[x]) == most}
        found = []
        for candidate, count in filled.items():
            seen = min(held[candidate].values())
            signs = self._own(wanted, seen, candidate.accessor) | self._extent(wanted, candidate, count)
            signs |= self._likeness(candidate, seen) | {"fills fewer than another": count < max(filled.values())}
            found.append(Sighted(candidate, signs, most, doubt_about(self.index, wanted, held[candidate])))
        found = [each for each in found if not self._takes_another(wanted, each)] or found
        if wanted.role in PLURAL_ROLES:
            found = [each for each in found if each.evidence["how many to a row"]] or found
        signs_of_all = [each.evidence for each in found]
        return [each for each in found if not _is_part(each.evidence, signs_of_all)]

    def _takes_another(self, wanted: WantedField, option: Sighted) -> bool:
        """Whether it has the only elements that show another field's example."""
        if not option.evidence["holds another's example"]:
            return False
        own = {self.index.cores[i] for i in option.candidate.members}
        others = (seen for example, seen in self._shown.items() if seen and example not in wanted.examples)
        return any(all(self.index.cores[i] in own for i, _ in seen) for seen in others)

    def _holding(self, seen: int, accessor: Accessor) -> Iterator[Candidate]:
        """Each place of an element, whole and as each record's first. Text may also be read without its children's."""
        index = self.index
        is_own = accessor == TEXT and index.value(seen, OWN) == index.value(seen)
        for way in (accessor, OWN) if is_own else (accessor,):
            for members in (members for key in self._keys[seen] for members in self._variants(key, way)):
                if seen in members and (way == accessor or any(index.value(i, way) != index.value(i) for i in members)):
                    yield Candidate(members, way)

    @memoized
    def _variants(self, key: Hashable, accessor: Accessor) -> set[Members]:
        """A table's columns are different fields however alike they look, so no place has two cells of one row."""
        valued = self._valued(accessor)
        members = self._outermost([i for i in self._places[key] if i in valued], accessor)
        firsts = tuple(sorted({self.owner[i]: i for i in reversed(members)}.values()))
        cells = {(self.owner[i], self._columns[i]) for i in members}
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

    def _own(self, wanted: WantedField, seen: int, accessor: Accessor) -> dict[str, float]:
        """Of the elements that show the example, which is the field's."""
        index, element = self.index, self.index.elements[seen]

        def suggests(found: frozenset[str]) -> bool:
            return bool(words(wanted.name) & found) or wanted.role in roles_in(found)

        near = [index.namings[index.parents[seen]].words, words(labels.label(element)), words(labels.column(element))]
        return {
            "found": 1,
            "an attribute": bool(accessor.attribute),
            "a usual attribute": accessor in (HREF, SRC, CONTENT, DATETIME),
            "only its own text": accessor == OWN,
            "only its own price": accessor == OWN and most_prices([index.value(seen, OWN)]) > 0,
            "a wrapper": accessor == TEXT and index.cores[seen] != seen,
            "named so": suggests(index.namings[seen].words),
            "in a part named so": any(map(suggests, near)),
            "hidden": bool(
                self.profiler.landmarks.regions[seen] & ~self.profiler.landmarks.regions[self.owner[seen]] & HIDDEN
            ),
        }

    def _extent(self, wanted: WantedField, candidate: Candidate, filled: int) -> dict[str, float]:
        values, several = self.profiler.values(candidate), len(candidate.members) > filled
        rivals = wanted.typed_rivals
        return {
            "share of the rows": filled / len(self.members),
            "in every row": filled == len(self.members),
            "in one row": filled == 1,
            "several to a row": several and not wanted.is_plural,
            "several, with a plural name": several and wanted.is_plural,
            "how many to a row": log(len(values) / filled),
            "twice in a row": several
            and len(set(zip(map(self.owner.get, candidate.members), values, strict=True))) < len(values),
            "distinct": len(set(values)) / len(values),
            "one value throughout": len(set(values)) == 1 < len(values),
            "holds another's example": any(value in rivals for value in map(typed, spread(values, 200))),
        }

    def _likeness(self, candidate: Candidate, seen: int) -> dict[str, float]:
        """Whether the other members are of a kind with the one that shows the example."""
        index, accessor = self.index, candidate.accessor
        others = spread([i for i in candidate.members if i != seen], 4 * _COMPARED)
        if not others:
            return {}
        example, values = index.value(seen, accessor), [index.value(i, accessor) for i in others]
        own_shape = rough_shape([example])
        distances = [min(shape_distance(own_shape, rough_shape([value])), 2) for value in spread(values, _COMPARED)]
        cores = index.cores if accessor == TEXT else range(index.size)
        kinds: dict[str, Callable[[int], object]] = {
            "tag": lambda i: index.tags[i],
            "classes": lambda i: index.signatures[i],
            "generated classes": lambda i: index.styles[i],
            "parent": lambda i: index.signatures[index.parents[i]],
            "path": lambda i: self._ways[i][1],
            "tag path": lambda i: self._ways[i][2],
            "position": lambda i: self._ways[i][3],
            "innermost element": lambda i: index.signatures[cores[i]],
            "wrappers": lambda i: [index.tags[j] for j in index.shell(i)[:_WRAPPERS]] if accessor == TEXT else [],
            "children": lambda i: accessor == TEXT and len(index.elements[cores[i]]) > 0,
            "kind of value": lambda i: _kind_of_value(index.value(i, accessor)),
            "hooks": lambda i: [hook for hook in index.namings[i].hooks if hook[0] in HOOKS],
            "mask": lambda i: mask(index.value(i, accessor))[:3],
            "ending": lambda i: mask(index.value(i, accessor)[-1]),
        }
        found: dict[str, float] = {}
        for name, kind in kinds.items():
            own = kind(seen)
            share = sum(kind(i) == own for i in others) / len(others)
            found |= {f"same {name}": share, f"always the same {name}": share == 1}
        term = self._term(seen)
        terms = [self._term(i) for i in others]
        return found | {
            "in other columns": any(self._columns[i] != self._columns[seen] for i in others),
            "unlike values": fmean(distances),
            "an odd value": max(distances),
            "more prices": most_prices(values) > most_prices([example]) > 0,
            "one label": bool(term) and set(terms) == {term},
            "labels differ": terms.count(term) > 1 and bool(term) and len(set(terms)) > 1,
        }


def _kind_of_value(value: str) -> tuple[bool, int]:
    return any(map(str.isdigit, value[:_SHORT])) and len(value) < _SHORT, most_prices([value])


def _is_part(own: Mapping[str, float], everyone: Sequence[Mapping[str, float]]) -> bool:
    """Whether another place fills more rows with the very same kind of element, as when a badge shifts it in some."""
    return any(
        other["share of the rows"] > own["share of the rows"]
        and all(other[sign] == own[sign] for sign in ("an attribute", "only its own text", "how many to a row"))
        and all(other[f"always the same {kind}"] for kind in ("generated classes", "parent", "wrappers"))
        and (other["named so"] or other["unlike values"] <= own.get("unlike values", 2 * _ALIKE) + _ALIKE)
        and (other["named so"] or other["one label"] >= own.get("one label", 0))
        and not other["in other columns"]
        for other in everyone
    )
