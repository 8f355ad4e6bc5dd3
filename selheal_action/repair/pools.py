"""Cheap measures of every candidate at once, which cut a page's thousand down to the few worth describing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np

from selheal_action.repair.candidates import candidate_sets, valued_elements
from selheal_action.repair.landmarks import HIDDEN, REGIONS
from selheal_action.repair.networks import Numbers
from selheal_action.repair.quarry import Quarry, key
from selheal_action.repair.roles import ROLES, roles_in
from selheal_action.repair.shapes import KINDS, squash
from selheal_action.repair.survey import Candidate, Survey
from selheal_action.repair.ways import OWN, TEXT

_COMPARED = ("count", "length", "total", "digits", "spaces", "capitals", "link_share", "position", "prose_recall")
_TAGS = (("h1",), ("h2", "h3", "h4", "h5", "h6"), ("p",), ("a",), ("li",), ("time",), ("td",), ("img",), ("meta",))
_SHOWN_IN = ("@content", "@datetime", OWN)
_ADDRESSES_IN = ("@href", "@src", "@content")
_OPENING = 20


class Pool:
    """All of a document's candidates that are read in one way."""

    def __init__(self, survey: Survey, way: str) -> None:
        self.survey, self.way = survey, way
        index = survey.index
        self.sets = candidate_sets(index, way)
        self._sizes = np.array([len(members) for members in self.sets], dtype=np.intp)
        self._members = np.fromiter(chain.from_iterable(self.sets), dtype=np.intp)
        self._offsets = np.cumsum(self._sizes) - self._sizes
        self._cores = np.array(index.cores) if way in (TEXT, OWN) else np.arange(index.size)
        self._values = {i: index.value(i, way) for i in valued_elements(index, way)}
        self._by_opening: dict[str, list[int]] = defaultdict(list)
        for i, value in self._values.items():
            self._by_opening[squash(value[: _OPENING * 2])[:_OPENING]].append(i)
        if self.sets:
            self._compared, self._plain = self._measure()

    def measures(self, quarry: Quarry, marks: Markup) -> Numbers:
        """One row a candidate."""
        old = quarry.profile
        stated = self.survey.index.metadata.statements
        facts = (fact for fact in {quarry.role, *quarry.stated_as[:2]} if fact in stated)
        signs = np.stack(
            [
                self._opening_with(value for keys in quarry.keys for value in keys),
                self._opening_with(key(v) for fact in facts for statement in stated[fact] for v in statement),
                *(self._anywhere_in_shell(sign) for sign in marks.own(quarry)),
                *marks.inherited(quarry),
            ],
            axis=1,
        )
        before = np.array([old.traits[name] for name in _COMPARED], dtype=np.float32)
        change = self._compared - before
        constant = [
            *before,
            old.traits["dated"],
            self.way == old.way,
            self.way[0] == "@",
            *(role == quarry.role for role in ROLES),
        ]
        columns = [self._mean(signs), change, np.abs(change), self._plain, np.tile(constant, (len(self.sets), 1))]
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def _opening_with(self, keys: Iterable[str]) -> Numbers:
        found = np.zeros(self.survey.index.size, dtype=np.float32)
        found[[i for opening in {key[:_OPENING] for key in keys} for i in self._by_opening.get(opening, ())]] = 1
        return found

    def _anywhere_in_shell(self, sign: Numbers) -> Numbers:
        strongest = np.zeros_like(sign)
        marked = np.flatnonzero(sign)
        np.maximum.at(strongest, self._cores[marked], sign[marked])
        return strongest[self._cores]

    def _mean(self, columns: Numbers) -> Numbers:
        sums = np.add.reduceat(columns[self._members], self._offsets, axis=0)
        return (sums / self._sizes[:, None]).astype(np.float32)  # type: ignore[no-any-return]

    def _measure(self) -> tuple[Numbers, Numbers]:
        """The measures named in _COMPARED, and those that stand alone. No field changes either."""
        index, marks = self.survey.index, self.survey.landmarks
        shapes = np.zeros((index.size, 5), dtype=np.float32)
        shapes[list(self._values)] = [_shape(value) for value in self._values.values()]
        lengths, starts, lasts = np.array(index.lengths), np.array(index.starts), np.array(index.lasts)
        prose = np.zeros(index.size + 1)
        prose[[index.cores[i] + 1 for i in marks.prose]] = lengths[marks.prose] / (marks.prose_length or 1)
        prose = np.cumsum(prose)
        regions, tags = np.array(marks.regions), np.array(index.tags)
        styles = np.array(index.styles)
        alone = [
            np.array(marks.linked) / np.maximum(lengths, 1),
            prose[lasts + 1] - prose[:-1],
            1 / np.bincount(styles)[styles],
            np.minimum(marks.asides, 3),
            (regions & HIDDEN) > 0,
            np.array(marks.noise) / np.maximum(lengths, 1),
            *(regions >> bit & 1 for bit in range(len(REGIONS))),
            *(self._anywhere_in_shell(np.isin(tags, group).astype(np.float32)) for group in _TAGS),
        ]
        means = self._mean(np.column_stack([shapes, *alone]).astype(np.float32))
        length, digits, spaces, capitals, has_year, linked, in_prose, style_share = means[:, :8].T
        sizes, firsts = self._sizes, self._members[self._offsets]
        compared = np.column_stack(
            [
                *np.log1p([sizes, length, length * sizes]),
                *(digits, spaces, capitals, linked, starts[firsts] / (len(index.text) or 1), in_prose * sizes),
            ]
        )
        distances = np.array(
            [firsts - marks.headline, starts[firsts] - starts[marks.headline], firsts - (marks.prose or [0])[0]]
        )
        plain = [compared, has_year, style_share * sizes, means[:, 8:], *np.log1p(abs(distances)), *(distances > 0)]
        return compared.astype(np.float32), np.column_stack(plain).astype(np.float32)


def _shape(value: str) -> tuple[float, ...]:
    kinds = value[:60].translate(KINDS)
    upper, size = kinds.count("A"), len(kinds)
    capitals = upper / (upper + kinds.count("a") or 1)
    return len(value), kinds.count("9") / size, kinds.count(" ") / size, capitals, "9999" in kinds


class Markup:
    """Where on a page the tags and words are that a field is known by."""

    def __init__(self, survey: Survey) -> None:
        self._index = index = survey.index
        self._parents = np.maximum(index.parents, 0)
        self._having: dict[str, list[int]] = defaultdict(list)
        for i, named in enumerate(index.namings):
            self._having["<" + index.tags[i]].append(i)
            for word in named.words:
                self._having[word].append(i)
            for role in roles_in(named.words):
                self._having["=" + role].append(i)

    def own(self, quarry: Quarry) -> list[Numbers]:
        old = quarry.profile
        return [self._share(["<" + tag for tag in old.tags[:2]]), *self._named(quarry)]

    def inherited(self, quarry: Quarry) -> list[Numbers]:
        """The same words on an element's ancestors, fading with distance."""
        signs = np.stack(self._named(quarry))
        strongest = np.zeros_like(signs)
        for _ in range(5):
            signs = signs[:, self._parents] * 0.8
            np.maximum(strongest, signs, out=strongest)
        return list(strongest)

    def _named(self, quarry: Quarry) -> list[Numbers]:
        old = quarry.profile
        return [self._share(found) for found in (old.words, old.near_words, quarry.name_words, [f"={quarry.role}"])]

    def _share(self, wanted: Iterable[str]) -> Numbers:
        share = np.zeros(self._index.size, dtype=np.float32)
        wanted = list(wanted)
        for word in wanted:
            share[self._having.get(word, [])] += 1 / len(wanted)
        return np.sqrt(share)


class Pools:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._markup = Markup(survey)
        self._pools: dict[str, Pool] = {}

    def measures(self, quarry: Quarry) -> tuple[list[Candidate], Numbers]:
        """Every candidate that the field's dialect can express, and a row of measures for each."""
        for way in (ways := self._ways(quarry)):
            if way not in self._pools:
                self._pools[way] = Pool(self.survey, way)
        pools = [self._pools[way] for way in ways if self._pools[way].sets]
        rows = [pool.measures(quarry, self._markup) for pool in pools] or [np.zeros((0, 0), dtype=np.float32)]
        return [Candidate(members, pool.way) for pool in pools for members in pool.sets], np.concatenate(rows)

    def _ways(self, quarry: Quarry) -> list[str]:
        """A bare selector stays bare. One that reads strings may move to another attribute that holds their kind."""
        old = quarry.profile
        if old.way == TEXT:
            return [TEXT]
        is_address = old.traits["address"] > 0.5
        known = {value for keys in quarry.keys for value in keys}
        holders = Counter(
            "@" + name
            for element in self.survey.index.elements
            for name, value in element.items()
            if (is_address and name.startswith("data-") and value.startswith(("http", "/"))) or key(value) in known
        )
        usual = _ADDRESSES_IN if is_address else _SHOWN_IN
        return list(dict.fromkeys([old.way, *usual, *(way for way, _ in holders.most_common(3))]))
