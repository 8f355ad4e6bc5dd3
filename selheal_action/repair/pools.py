"""Cheap measures of every candidate at once, which cut a page's thousand down to the few worth describing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np

from selheal_action.repair.candidates import build_sets, valued_elements
from selheal_action.repair.landmarks import HIDDEN, REGIONS
from selheal_action.repair.networks import Numbers
from selheal_action.repair.quarry import KEY_LENGTH, Quarry
from selheal_action.repair.roles import ROLES
from selheal_action.repair.shapes import KINDS, mask, squash
from selheal_action.repair.signs import Signs
from selheal_action.repair.survey import Survey
from selheal_action.repair.ways import OWN, TEXT

_COMPARED = ("count", "length", "total", "digits", "spaces", "capitals", "link_share", "position", "prose_recall")
_TAGS = (("h1",), ("h2", "h3", "h4", "h5", "h6"), ("p",), ("a",), ("li",), ("time",), ("td",), ("img",), ("meta",))
_TAG_GROUPS = {tag: number for number, group in enumerate(_TAGS) for tag in group}
_IN_GROUP = np.eye(len(_TAGS) + 1, len(_TAGS), dtype=np.float32)
_SHOWN_IN = ("@content", "@datetime", OWN)
_ADDRESSES_IN = ("@href", "@src", "@content")
_OPENING = 20
# No squashed value has a space, so these keep masks and digits apart from openings.
_MASK, _DIGITS = "mask ", "digits "


class Pool:
    """All of a document's candidates that are read in one way."""

    def __init__(self, survey: Survey, way: str) -> None:
        self.survey, self.way = survey, way
        index = survey.index
        self.sets = build_sets(index, way)
        self._cores = np.array(index.cores) if way in (TEXT, OWN) else np.arange(index.size)
        self._holders: dict[str, list[int]] = defaultdict(list)
        """The elements that have each value, or its opening."""
        self.lengths = np.zeros(index.size, dtype=np.float32)
        for i in valued_elements(index, way):
            value = index.value(i, way)
            self._holders[value[:60]].append(i)
            self.lengths[i] = len(value)
        self._marked: dict[str, list[int]] = defaultdict(list)
        self._shapes = np.zeros((index.size, 4), dtype=np.float32)
        self._read_values()
        if self.sets:
            self._compared, self._plain = self._measure()

    def measures(self, quarry: Quarry, own: Numbers, around: Numbers) -> Numbers:
        """One row a candidate, given the field's signs."""
        old = quarry.profile
        stated = self.survey.index.metadata.statements
        facts = (fact for fact in {quarry.role, *quarry.stated_as[:2]} if fact in stated)
        marks = (
            [value[:_OPENING] for keys in quarry.keys for value in keys],
            [value[:_OPENING] for fact in facts for statement in stated[fact] for value in statement],
            [_MASK + mask for mask in old.masks],
            [_DIGITS + _digits(values[0]) for values in quarry.samples],
        )
        signs = np.column_stack([*map(self._having, marks), self._anywhere_in_shell(own), around])
        before = np.array([old.traits[name] for name in _COMPARED], dtype=np.float32)
        change = self._compared - before
        constant = [*before, old.traits["dated"], self.way == old.way, self.way[0] == "@"]
        constant += [role == quarry.role for role in ROLES]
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
        found = np.zeros(self.survey.index.size, dtype=np.float32)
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
        index, marks = self.survey.index, self.survey.landmarks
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
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._signs = Signs(survey.index)
        self._pools: dict[str, Pool] = {}

    def measures(self, quarry: Quarry) -> list[tuple[Pool, Numbers]]:
        """A row of measures for every candidate that the field's dialect can express."""
        for way in (ways := self._ways(quarry)):
            if way not in self._pools:
                self._pools[way] = Pool(self.survey, way)
        signs = self._signs.of(quarry)
        return [(pool, pool.measures(quarry, *signs)) for way in ways if (pool := self._pools[way]).sets]

    def _ways(self, quarry: Quarry) -> list[str]:
        """A bare selector stays bare. One that reads strings may move to another attribute that holds their kind."""
        old = quarry.profile
        if old.way == TEXT:
            return [TEXT]
        is_address = old.traits["address"] > 0.5
        known = {value[:KEY_LENGTH] for values in quarry.samples for value in values}
        holders = Counter(
            "@" + name
            for name, having in self.survey.index.attributes.items()
            for _, value in having
            if value[:KEY_LENGTH] in known or (is_address and name[:5] == "data-" and value.startswith(("http", "/")))
        )
        usual = _ADDRESSES_IN if is_address else _SHOWN_IN
        return list(dict.fromkeys([old.way, *usual, *(way for way, _ in holders.most_common(3))]))
