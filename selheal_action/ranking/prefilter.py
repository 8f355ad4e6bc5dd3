"""Cheap measures of every candidate at once, which cut a page's thousand down to the few worth describing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from selheal_action.elements.candidates import build_sets, valued_elements
from selheal_action.elements.index import PageIndex
from selheal_action.elements.landmarks import HIDDEN, REGIONS
from selheal_action.elements.profiler import Profiler
from selheal_action.elements.roles import ROLES, roles_in, vocabulary
from selheal_action.elements.shapes import KINDS, mask, squash
from selheal_action.page.accessor import CONTENT, DATETIME, HREF, OWN, SRC, TEXT, Accessor, attribute
from selheal_action.page.memo import memoized
from selheal_action.ranking.model import Numbers
from selheal_action.ranking.query import KEY_LENGTH, FieldQuery

_COMPARED = ("count", "length", "total", "digits", "spaces", "capitals", "link_share", "position", "prose_recall")
_TAGS = (("h1",), ("h2", "h3", "h4", "h5", "h6"), ("p",), ("a",), ("li",), ("time",), ("td",), ("img",), ("meta",))
_TAG_GROUPS = {tag: number for number, group in enumerate(_TAGS) for tag in group}
_IN_GROUP = np.eye(len(_TAGS) + 1, len(_TAGS), dtype=np.float32)
_SHOWN_IN = (CONTENT, DATETIME, OWN)
_ADDRESSES_IN = (HREF, SRC, CONTENT)
_OPENING = 20
# No squashed value has a space, so these keep masks and digits apart from openings.
_MASK, _DIGITS = "mask ", "digits "


class Pool:
    """All of a document's candidates that are read in one way."""

    def __init__(self, profiler: Profiler, accessor: Accessor) -> None:
        self.profiler, self.accessor = profiler, accessor
        index = profiler.index
        self.sets = build_sets(index, accessor)
        self._cores = np.array(index.cores) if accessor in (TEXT, OWN) else np.arange(index.size)
        self._holders: dict[str, list[int]] = defaultdict(list)
        """The elements that have each value, or its opening."""
        self.lengths = np.zeros(index.size, dtype=np.float32)
        for i in valued_elements(index, accessor):
            value = index.value(i, accessor)
            self._holders[value[:60]].append(i)
            self.lengths[i] = len(value)
        self._marked: dict[str, list[int]] = defaultdict(list)
        self._shapes = np.zeros((index.size, 4), dtype=np.float32)
        self._read_values()
        if self.sets:
            self._compared, self._plain = self._measure()

    def measures(self, query: FieldQuery, own: Numbers, around: Numbers) -> Numbers:
        """One row a candidate, given the field's signs."""
        old = query.profile
        stated = self.profiler.index.metadata.statements
        facts = (fact for fact in {query.role, *query.stated_as[:2]} if fact in stated)
        marks = (
            [value[:_OPENING] for keys in query.keys for value in keys],
            [value[:_OPENING] for fact in facts for statement in stated[fact] for value in statement],
            [_MASK + mask for mask in old.masks],
            [_DIGITS + _digits(values[0]) for values in query.earlier],
        )
        signs = np.column_stack([*map(self._having, marks), self._anywhere_in_shell(own), around])
        before = np.array([old.traits[name] for name in _COMPARED], dtype=np.float32)
        change = self._compared - before
        constant = [*before, old.traits["dated"], self.accessor == old.accessor, bool(self.accessor.attribute)]
        constant += [role == query.role for role in ROLES]
        repeated = np.broadcast_to(np.array(constant, dtype=np.float32), (len(self.sets), len(constant)))
        return np.concatenate([self._mean(signs), change, np.abs(change), self._plain, repeated], axis=1)

    def _read_values(self) -> None:
        shapes = []
        for value, holders in self._holders.items():
            kinds = value.translate(KINDS)
            digits, upper, size = kinds.count("9"), kinds.count("A"), len(kinds)
            capitals = upper / (upper + kinds.count("a") or 1)
            shapes += [(digits / size, kinds.count(" ") / size, capitals, "9999" in kinds)] * len(holders)
            self._marked[squash(value[: _OPENING * 2])[:_OPENING]] += holders
            if digits and size < 60:
                self._marked[_MASK + mask(value)] += holders
                self._marked[_DIGITS + _digits(value)] += holders
        if shapes:
            self._shapes[list(chain.from_iterable(self._holders.values()))] = shapes

    def _having(self, marks: Iterable[str]) -> Numbers:
        found = np.zeros(self.profiler.index.size, dtype=np.float32)
        found[[i for mark in set(marks) for i in self._marked.get(mark, ())]] = 1
        return found

    def _anywhere_in_shell(self, signs: Numbers) -> Numbers:
        strongest = np.zeros_like(signs)
        rows, columns = np.nonzero(signs)
        np.maximum.at(strongest, (self._cores[rows], columns), signs[rows, columns])
        return strongest[self._cores]

    def _mean(self, columns: Numbers) -> Numbers:
        sums = np.add.reduceat(columns[self.sets.members], self.sets.offsets, axis=0)
        return np.divide(sums, self.sets.sizes[:, None], dtype=np.float32)

    def _measure(self) -> tuple[Numbers, Numbers]:
        """The measures named in _COMPARED, and those that stand alone. No field changes either."""
        index, marks = self.profiler.index, self.profiler.landmarks
        lengths, starts, lasts = np.array(index.lengths), np.array(index.starts), np.array(index.lasts)
        prose = np.zeros(index.size + 1)
        prose[[index.cores[i] + 1 for i in marks.prose]] = lengths[marks.prose] / (marks.prose_length or 1)
        prose = np.cumsum(prose)
        regions, styles, size = np.array(marks.regions), np.array(index.styles), np.log1p(self.lengths)
        alone = [
            np.array(marks.linked) / np.maximum(lengths, 1),
            prose[lasts + 1] - prose[:-1],
            1 / np.bincount(styles)[styles],
            np.minimum(marks.asides, 3),
            (regions & HIDDEN) > 0,
            np.array(marks.noise) / np.maximum(lengths, 1),
            *(regions >> bit & 1 for bit in range(len(REGIONS))),
            self._anywhere_in_shell(_IN_GROUP[[_TAG_GROUPS.get(tag, -1) for tag in index.tags]]),
        ]
        means = self._mean(np.column_stack([self.lengths, self._shapes, *alone, size, size**2]).astype(np.float32))
        length, digits, spaces, capitals, has_year, linked, in_prose, style_share = means[:, :8].T
        sizes, firsts = self.sets.sizes, self.sets.members[self.sets.offsets]
        compared = np.column_stack(
            [
                *np.log1p([sizes, length, length * sizes]),
                *(digits, spaces, capitals, linked, starts[firsts] / (len(index.text) or 1), in_prose * sizes),
            ]
        )
        distances = np.array(
            [firsts - marks.headline, starts[firsts] - starts[marks.headline], firsts - (marks.prose or [0])[0]]
        )
        unevenness = np.sqrt(np.maximum(means[:, -1] - means[:, -2] ** 2, 0))
        plain = [
            compared,
            has_year,
            style_share * sizes,
            unevenness,
            means[:, 8:-2],
            *np.log1p(abs(distances)),
            *(distances > 0),
        ]
        return compared.astype(np.float32), np.column_stack(plain).astype(np.float32)


def _digits(value: str) -> str:
    return "".join(filter(str.isdigit, value[:60]))


class Pools:
    def __init__(self, profiler: Profiler) -> None:
        self.profiler = profiler
        self._signs = Signs(profiler.index)
        self._pools: dict[Accessor, Pool] = {}

    def measures(self, query: FieldQuery) -> list[tuple[Pool, Numbers]]:
        """A row of measures for every candidate that the field's dialect can express."""
        for accessor in (accessors := self._accessors(query)):
            if accessor not in self._pools:
                self._pools[accessor] = Pool(self.profiler, accessor)
        signs = self._signs.of(query)
        return [(pool, pool.measures(query, *signs)) for accessor in accessors if (pool := self._pools[accessor]).sets]

    def _accessors(self, query: FieldQuery) -> list[Accessor]:
        """A bare selector stays bare. One that reads strings may move to another attribute that holds their kind."""
        old = query.profile
        if old.accessor == TEXT:
            return [TEXT]
        is_address = old.traits["address"] > 0.5
        known = {value[:KEY_LENGTH] for values in query.earlier for value in values}
        holders = Counter(
            attribute(name)
            for name, having in self.profiler.index.attributes.items()
            for _, value in having
            if value[:KEY_LENGTH] in known or (is_address and name[:5] == "data-" and value.startswith(("http", "/")))
        )
        usual = _ADDRESSES_IN if is_address else _SHOWN_IN
        return list(dict.fromkeys([old.accessor, *usual, *(accessor for accessor, _ in holders.most_common(3))]))


_OCCURRENCES = 60
_INHERITED = 5
# In characters: how soon after its label a value follows, and how soon after its heading.
_AFTER_LABEL = 25
_AFTER_HEADING = 600


pools_of = memoized(Pools)


class Signs:
    """Each sign is an array with a number from 0 to 1 for every element."""

    def __init__(self, index: PageIndex) -> None:
        self._index = index
        self._parents = np.maximum(index.parents, 0)
        self._starts, self._ends = np.array(index.starts), np.array(index.ends)
        self._text = index.text.replace("İ", "I").lower()
        self._having: dict[str, list[int]] = defaultdict(list)
        for i, named in enumerate(index.namings):
            self._having["<" + index.tags[i]].append(i)
            if named.words:
                for word in named.words:
                    self._having[word].append(i)
                for role in roles_in(named.words):
                    self._having["=" + role].append(i)

    def of(self, query: FieldQuery) -> tuple[Numbers, Numbers]:
        """A column for each sign: those on the element itself, and those around or inside it."""
        old = query.profile
        named = [self._share(found) for found in (old.words, old.near_words, query.name_words, [f"={query.role}"])]
        own = [self._share(["<" + tag for tag in old.tags[:2]]), *named]
        labels = self._positions([old.label.rstrip(":： "), old.heading, *vocabulary(query.role), *query.name_words])
        first = query.earlier[0][0] if query.earlier else ""
        around = [
            *self._inherited(np.stack(named)),
            *self._following(labels),
            self._holding(labels),
            self._holding(self._positions(sorted(query.terms)[:6] if old.traits["length"] < 3.5 else [])),
            self._holding(self._positions([first[:30]]), len(first)),
        ]
        return np.stack(own, axis=1), np.stack(around, axis=1).astype(np.float32)

    def _share(self, wanted: Iterable[str]) -> Numbers:
        share = np.zeros(self._index.size, dtype=np.float32)
        wanted = list(wanted)
        for word in wanted:
            share[self._having.get(word, [])] += 1 / len(wanted)
        return np.sqrt(share)

    def _inherited(self, signs: Numbers) -> Numbers:
        """The same signs on an element's ancestors, fading with distance."""
        strongest = np.zeros_like(signs)
        for _ in range(_INHERITED):
            signs = signs[:, self._parents] * 0.8
            np.maximum(strongest, signs, out=strongest)
        return strongest

    def _positions(self, texts: Iterable[str]) -> Numbers:
        """Where any of them occurs in the page's text, after a place far before its start."""
        wanted = {text.lower() for text in texts if len(text) > 2 or not text.isascii()}
        found = [at for text in wanted for at in islice(self._occurrences(text), _OCCURRENCES)]
        return np.sort(np.array([-1e6, *found], dtype=np.float32))

    def _occurrences(self, text: str) -> Iterator[int]:
        at = -1
        while (at := self._text.find(text, at + 1)) >= 0:
            yield at

    def _following(self, positions: Numbers) -> list[Numbers]:
        gaps = self._starts - positions[np.searchsorted(positions, self._starts) - 1]
        return [1 / (1 + (gaps / reach) ** 2) for reach in (_AFTER_LABEL, _AFTER_HEADING)]

    def _holding(self, positions: Numbers, length: int = _AFTER_LABEL) -> Numbers:
        """Strongest for an element that holds one and little else."""
        held = np.searchsorted(positions, self._ends) > np.searchsorted(positions, self._starts)
        return (held * np.minimum(length / np.maximum(self._ends - self._starts, 1), 1)).astype(np.float32)  # type: ignore[no-any-return]
