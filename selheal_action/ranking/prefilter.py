"""Cheap measures of every candidate at once, which cut a page's thousand down to the few worth describing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from selheal_action.elements.arrays import Mask, arrays_of, integers
from selheal_action.elements.candidates import build_sets
from selheal_action.elements.index import numbered
from selheal_action.elements.landmarks import HIDDEN, REGIONS
from selheal_action.elements.profiler import Profiler
from selheal_action.elements.shapes import KINDS, mask, squash
from selheal_action.page.accessor import CONTENT, DATETIME, HREF, OWN, SRC, TEXT, Accessor, attribute
from selheal_action.page.memo import memoized
from selheal_action.ranking.model import Table
from selheal_action.ranking.query import KEY_LENGTH, FieldQuery
from selheal_action.ranking.signs import Signs
from selheal_action.scrub import is_scrubbed, scrub
from selheal_action.vocabulary.fields import ROLES

_TAGS = (("h1",), ("h2", "h3", "h4", "h5", "h6"), ("p",), ("a",), ("li",), ("time",), ("td",), ("img",), ("meta",))
_TAG_GROUPS = {tag: number for number, group in enumerate(_TAGS) for tag in group}
_SHOWN_IN = (CONTENT, DATETIME, OWN)
_ADDRESSES_IN = (HREF, SRC, CONTENT)
_SHAPES = ("digits", "spaces", "capitals", "has_year")
_OPENING = 20


class Pool:
    """All of a document's candidates that are read in one way."""

    def __init__(self, profiler: Profiler, accessor: Accessor) -> None:
        self.profiler, self.accessor = profiler, accessor
        self.sets = build_sets(profiler.index, accessor)
        self._arrays = arrays_of(profiler.index)
        if self.sets:
            self._read_values()
            self._compared, self._plain = self._measure()

    def measures(self, query: FieldQuery, column: Table, own: Table, around: Table) -> Table:
        """One row a candidate, given the field's signs."""
        old = query.profile
        stated = self.profiler.index.metadata.statements
        facts = (fact for fact in {query.role, *query.stated_as[:2]} if fact in stated)
        known = [value[:_OPENING] for keys in query.keys for value in keys]
        said = [value[:_OPENING] for fact in facts for statement in stated[fact] for value in statement]
        marked = Table.of_columns(
            {
                "known": self._having(self._openings, known),
                "stated": self._having(self._openings, said),
                "same_mask": self._having(self._masks, old.masks),
                "same_digits": self._having(self._figures, [_digits(values[0]) for values in query.earlier]),
            }
        )
        signs = Table.joined(marked, column, self._anywhere_in_shell(own), around)
        change = self._compared.rows - np.array([old.traits[name] for name in self._compared.names], dtype=np.float32)
        constant = {
            **{f"old_{name}": old.traits[name] for name in (*self._compared.names, "dated")},
            "same_way": self.accessor == old.accessor,
            "reads_attribute": bool(self.accessor.attribute),
            **{f"for_{role}": role == query.role for role in ROLES},
        }
        return Table.joined(
            self._mean(signs),
            self._compared.derived("_gain", change),
            self._compared.derived("_change", np.abs(change)),
            self._compared,
            self._plain,
            Table.of_rows([constant]),
        )

    def _read_values(self) -> None:
        """Values that open alike are measured once, and wrappers take theirs from what they wrap."""
        index, by_core = self.profiler.index, self.accessor == TEXT
        read = [i for i in index.valued(self.accessor) if not by_core or index.cores[i] == i]
        values = index.values(read, self.accessor)
        openings = [value[:60] for value in values]
        found = np.zeros((2, index.size), dtype=np.int64)
        found[:, read] = numbered(openings), list(map(len, values))
        self._numbers, self.lengths = found[:, self._arrays.cores] if by_core else found
        """For each element, which of the distinct values it has, and how long its own is."""
        distinct = list(dict.fromkeys(openings))
        kinds = "\n".join(distinct).translate(KINDS).split("\n")
        digits, upper, lower, spaces, years = (
            np.fromiter(map(str.count, kinds, repeat(kind)), np.int64) for kind in ("9", "A", "a", " ", "9999")
        )
        sizes = integers(list(map(len, kinds)))
        self._shapes = np.array([digits / sizes, spaces / sizes, upper / np.maximum(upper + lower, 1), years > 0])
        self._openings = [squash(scrub(value)[: _OPENING * 2])[:_OPENING] for value in distinct]
        numeric = [
            value if count > 0 and len(value) < 60 else None
            for value, count in zip(distinct, digits.tolist(), strict=True)
        ]
        self._masks, self._figures = ([value and mark(value) for value in numeric] for mark in (mask, _digits))

    def _having(self, marks: Sequence[str | None], wanted: Iterable[str]) -> Mask:
        """`marks` has one for each distinct value."""
        found = np.frombuffer(bytes(map(set(wanted).__contains__, marks)), np.bool_)
        return np.asarray(found[self._numbers])

    def _anywhere_in_shell(self, signs: Table) -> Table:
        if self.accessor.attribute:
            return signs
        strongest = np.zeros_like(signs.rows.T, order="C")
        for best, sign in zip(strongest, signs.rows.T, strict=True):
            np.maximum.at(best, self._arrays.cores, sign)
        return Table(signs.names, strongest.take(self._arrays.cores, axis=1).T)

    def _mean(self, of_elements: Table) -> Table:
        sums = np.add.reduceat(of_elements.rows.T.take(self.sets.members, axis=1), self.sets.offsets, axis=1)
        return Table(of_elements.names, np.divide(sums, self.sets.sizes, dtype=np.float32).T)

    def _measure(self) -> tuple[Table, Table]:
        """The measures that a baseline has too, and those that stand alone. No field changes either."""
        index, marks, starts = self.profiler.index, self.profiler.landmarks, self._arrays.starts
        size, (places, tags) = np.log1p(self.lengths, dtype=np.float32), _whatever_the_value(self.profiler)
        shapes = dict(zip(_SHAPES, self._shapes.take(self._numbers, axis=1), strict=True))
        of_values = Table.of_columns({"length": self.lengths, **shapes, "size": size, "square": size**2})
        means = map(self._mean, (of_values, places, self._anywhere_in_shell(tags)))
        mean = {name: column for each in means for name, column in zip(each.names, each.rows.T, strict=True)}
        sizes, firsts, length = self.sets.sizes, self.sets.members[self.sets.offsets], mean.pop("length")
        compared = {
            "count": np.log1p(sizes),
            "length": np.log1p(length),
            "total": np.log1p(length * sizes),
            **{name: mean.pop(name) for name in ("digits", "spaces", "capitals", "link_share")},
            "position": starts[firsts] / (len(index.text) or 1),
            "prose_recall": mean.pop("prose_recall") * sizes,
        }
        distances = {
            "headline": firsts - marks.headline,
            "headline_text": starts[firsts] - starts[marks.headline],
            "prose": firsts - (marks.prose or [0])[0],
        }
        plain = {
            "has_year": mean.pop("has_year"),
            "style_share": mean.pop("style_share") * sizes,
            "unevenness": np.sqrt(np.maximum(mean.pop("square") - mean.pop("size") ** 2, 0)),
            **mean,
            **{f"from_{name}": np.log1p(abs(distance)) for name, distance in distances.items()},
            **{f"after_{name}": distance > 0 for name, distance in distances.items()},
        }
        return Table.of_columns(compared), Table.of_columns(plain)


@memoized
def _whatever_the_value(profiler: Profiler) -> tuple[Table, Table]:
    """For each element, measures of its place, and its kind of tag."""
    index, marks, arrays = profiler.index, profiler.landmarks, arrays_of(profiler.index)
    lengths, regions = np.maximum(arrays.ends - arrays.starts, 1), integers(marks.regions)
    prose = np.zeros(index.size + 1)
    prose[arrays.cores[marks.prose] + 1] = lengths[marks.prose] / (marks.prose_length or 1)
    prose = np.cumsum(prose)
    places = {
        "link_share": integers(marks.linked) / lengths,
        "prose_recall": prose[arrays.lasts + 1] - prose[:-1],
        "style_share": 1 / np.bincount(arrays.styles)[arrays.styles],
        "asides": np.minimum(integers(marks.asides), 3),
        "hidden": (regions & HIDDEN) > 0,
        "noise_share": integers(marks.noise) / lengths,
        **{f"in_{region}": regions >> bit & 1 for bit, region in enumerate(REGIONS)},
    }
    groups = arrays.by_markup(lambda i: _TAG_GROUPS.get(index.tags[i], -1), np.int64)
    return Table.of_columns(places), Table.of_columns({f"is_{tags[0]}": groups == n for n, tags in enumerate(_TAGS)})


def _digits(value: str) -> str:
    return "".join(filter(str.isdigit, value[:60]))


class Pools:
    def __init__(self, profiler: Profiler) -> None:
        self.profiler = profiler
        self._signs = Signs(profiler.index)
        self._pools: dict[Accessor, Pool] = {}

    def measures(self, query: FieldQuery) -> list[tuple[Pool, Table]]:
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
        clean = scrub if any(map(is_scrubbed, known)) else str
        holders = Counter(
            name
            for name, having in self.profiler.index.attributes.items()
            for value in having.values()
            if clean(value)[:KEY_LENGTH] in known
            or (is_address and name[:5] == "data-" and value.startswith(("http", "/")))
        )
        usual = _ADDRESSES_IN if is_address else _SHOWN_IN
        return list(dict.fromkeys([old.accessor, *usual, *(attribute(name) for name, _ in holders.most_common(3))]))


pools_of = memoized(Pools)
