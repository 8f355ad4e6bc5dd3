"""Which rows of a scraper's earlier output a document still shows, and how it spells their values."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from selheal_action.elements.landmarks import HIDDEN, REGIONS
from selheal_action.elements.profiler import Profiler
from selheal_action.elements.shapes import spread
from selheal_action.page.accessor import OWN, TEXT, Accessor, attribute
from selheal_action.page.memo import memoized
from selheal_action.page.text import tidy
from selheal_action.ranking.examples.sightings import typed
from selheal_action.ranking.query import KEY_LENGTH

BARE_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
ORIGIN = re.compile(r"(?:https?:)?//[^/?#\s]+")
_NUMBER = re.compile(r"\d+(?:[.,'\s]\d{3})*(?:[.,]\d\d?)?(?!\d)")
_FRACTION = re.compile(r"[.,](\d\d?)$")
# Line breaks, as `extract` and spreadsheets join several values, and bare commas, as Scrapy does.
_BETWEEN_LINES = re.compile(r"(?<=\S)\n+(?=\S)")
_BETWEEN_TEXTS = re.compile(r"(?<=[^\d\s]),(?=\d)|,(?=[^\d\s\"'”’])")
_BETWEEN_URLS = re.compile(r",(?=https?://|/)")
_IN_LINK = 1 << REGIONS.index("a")
_WITH_A_NUMBER = 28
_MOST_ROWS = 200
# A history has each item many times over. This many of its versions are compared with the page.
_VERSIONS = 8
_SAMPLED = 2000
# In elements: how far from its row's key a value may be, on a list.
_REACH = 150
# Small numbers agree by chance in a row or two, but not in most of this many.
_ENOUGH_ROWS, _MOST = 4, 0.8

Row = dict[str, list[str]]
"""Each field's values. A field with none is left out."""


class Place(NamedTuple):
    element: int
    accessor: Accessor


class ShownRow(NamedTuple):
    values: Row
    """As the page spells them, where it shows them."""
    anchor: int
    """The element that shows its key."""
    found: int
    distance: int


class KnownRows:
    """Earlier output. Every column is as long as the others, and a cell with no value is empty."""

    def __init__(self, columns: Mapping[str, Sequence[str]]) -> None:
        self.columns = {name: cells for name, cells in columns.items() if any(cells)}
        self.size = max(map(len, self.columns.values()), default=0)

    def row(self, number: int, several: frozenset[str]) -> Row:
        """Only the cells of the fields in `several` may hold more than one value."""
        cells = ((name, cells[number]) for name, cells in self.columns.items())
        return {name: _split(cell) if name in several else [tidy(cell)] for name, cell in cells if cell}

    @cached_property
    def marks(self) -> dict[str, NDArray[np.int64]]:
        """A digest of each cell, and 0 for an empty one."""
        digests = {name: (hash(mark(c)) if c else 0 for c in cells) for name, cells in self.columns.items()}
        return {name: np.fromiter(each, np.int64, self.size) for name, each in digests.items()}

    @cached_property
    def variety(self) -> dict[str, int]:
        return {name: len(np.unique(marks[marks != 0])) for name, marks in self.marks.items()}

    @cached_property
    def keys(self) -> list[str]:
        """The columns that tell one item from another, as a title or a link does, and no price or category."""
        worded = [n for n, cells in self.columns.items() if not all(map(_is_numeric, spread(cells, _SAMPLED)))]
        most = max((self.variety[name] for name in worded), default=0)
        return [name for name in worded if self.variety[name] * 2 > most] or list(self.columns)

    def on_page(self, profiler: Profiler) -> dict[str, NDArray[np.bool_]]:
        """For each cell, whether the document has its value anywhere."""
        shown = np.fromiter(map(hash, places(profiler)), np.int64)
        return {name: np.isin(marks, shown) & (marks != 0) for name, marks in self.marks.items()}

    def shown(self, profiler: Profiler, several: frozenset[str], *, is_list: bool) -> list[ShownRow]:
        """The rows that are the page's own: a list's in its order, or else at most one. A teaser is not one."""
        on_page = self.on_page(profiler)
        found, filled = (np.sum(list(each.values()), axis=0) for each in (on_page, self._filled))
        keyed = np.flatnonzero(np.any([on_page[name] for name in self.keys], axis=0) & (found * 3 >= filled))
        best: dict[int, ShownRow] = {}
        tried: dict[tuple[int, ...], int] = defaultdict(int)
        for number in keyed[np.lexsort((-keyed, -found[keyed]))].tolist():
            item = tuple(int(self.marks[name][number]) for name in self.keys if on_page[name][number])
            tried[item] += 1
            if tried[item] <= _VERSIONS and (row := self._placed(profiler, self.row(number, several), is_list)):
                best[row.anchor] = max(best.get(row.anchor, row), row, key=_closeness)
            if len(best) == _MOST_ROWS:
                break
        if is_list:
            return [best[anchor] for anchor in sorted(best)]
        return sorted(best.values(), key=_closeness)[-1:]

    def others(self, profilers: Sequence[Profiler], most: int) -> list[int]:
        """Rows that stand for the rest. Those that no document shows are preferred, since they can't mislead."""
        keyed = [on_page[name] for on_page in map(self.on_page, profilers) for name in self.keys]
        absent = np.flatnonzero(~np.any(keyed, axis=0)) if keyed else np.arange(self.size)
        numbers = absent if len(absent) else np.arange(self.size)
        picked = dict.fromkeys(spread(numbers.tolist(), most))
        for filled in self._filled.values():
            if not filled[list(picked)].any():
                picked[int(np.flatnonzero(filled)[-1])] = None
        return list(picked)

    @cached_property
    def _filled(self) -> dict[str, NDArray[np.bool_]]:
        return {name: marks != 0 for name, marks in self.marks.items()}

    def _placed(self, profiler: Profiler, row: Row, is_list: bool) -> ShownRow | None:
        """A row's values belong together, so each is looked for beside its key."""
        showing = {name: places(profiler).get(mark(values[0]), []) for name, values in row.items()}
        anchors = (p for name in self.keys for p in showing.get(name, ()) if _is_content(profiler, p, is_list))
        options = []
        for anchor, _ in spread(list(anchors), _VERSIONS):
            nearest = {n: min(each, key=lambda p: abs(p.element - anchor)) for n, each in showing.items() if each}
            near = {n: p for n, p in nearest.items() if not is_list or abs(p.element - anchor) <= _REACH}
            spelt = {n: [tidy(profiler.index.value(*p))] for n, p in near.items() if _may_be_cleaned(row[n])}
            first = next(near[name].element for name in self.keys if name in near)
            options.append(ShownRow(row | spelt, first, len(near), sum(abs(p.element - anchor) for p in near.values())))
        return max(options, key=_closeness, default=None)


def in_step(profiler: Profiler, rows: Sequence[ShownRow]) -> dict[str, frozenset[int]]:
    """For each field, the elements that have its value in most of a list's rows, at one place in their record."""
    index = profiler.index
    if len(rows) < _ENOUGH_ROWS:
        return {}
    height = min(index.climb(one.anchor, two.anchor) for one, two in pairwise(rows)) - 1
    columns: dict[tuple[str, object], dict[int, str]] = defaultdict(dict)
    for row in rows:
        record = [row.anchor, *index.ancestors(row.anchor)][: max(height, 0) + 1][-1]
        for name, values in row.values.items():
            where = places(profiler).get(mark(values[0]), [])
            inside = where[bisect_left(where, (record,)) : bisect_left(where, (index.lasts[record] + 1,))]
            for i, accessor in inside:
                steps = [i, *index.ancestors(i)][: index.climb(i, record)]
                columns[name, (accessor, *((index.tags[j], index.places[j]) for j in steps))][i] = values[0]
    found: dict[str, frozenset[int]] = {}
    for (name, _), column in columns.items():
        if len(column) >= len(rows) * _MOST and len(set(column.values())) > 1:
            found[name] = found.get(name, frozenset()).union(index.cores[i] for i in column)
    return found


def mark(value: str) -> str:
    """Equal for a value as a page shows it and as a scraper may have cleaned it."""
    if "\n" in value:
        value = _BETWEEN_LINES.split(value, 1)[0]
    if BARE_NUMBER.fullmatch(value):
        return _amount(value)
    if origin := ORIGIN.match(value):
        value = value[origin.end() :]
    return typed(value[: KEY_LENGTH + 40].lstrip("./"))[:KEY_LENGTH]


@memoized
def places(profiler: Profiler) -> dict[str, list[Place]]:
    """Where the document has each value, by its mark."""
    index, found = profiler.index, defaultdict(list)
    shown = [Place(i, TEXT) for i in index.valued(TEXT) if index.cores[i] == i]
    shown += [Place(i, OWN) for i in index.valued(OWN) if index.lasts[i] > i]
    for place in shown:
        value = index.value(*place)
        found[mark(value)].append(place)
        is_short = len(value) < _WITH_A_NUMBER and not BARE_NUMBER.fullmatch(value)
        if is_short and len(numbers := _NUMBER.findall(value)) == 1:
            found[_amount(numbers[0])].append(place)
    for name in index.attributes.keys() - {"class", "style"}:
        for i, value in index.attributes[name].items():
            found[mark(value.strip())].append(Place(i, attribute(name)))
    found.pop("", None)
    return {each: sorted(where) for each, where in found.items()}


def _amount(number: str) -> str:
    """`1299` for `1,299.00`, `1.299` and `1299.0`."""
    fraction = _FRACTION.search(number)
    whole = "".join(filter(str.isdigit, number[: fraction.start()] if fraction else number))
    return f"{whole}.{fraction[1] if fraction else ''}".rstrip("0")


def _split(cell: str) -> list[str]:
    between = _BETWEEN_URLS if ORIGIN.match(cell) or cell[0] == "/" else _BETWEEN_TEXTS
    parts = (_BETWEEN_LINES if "\n" in cell else between).split(cell)
    return [value for part in parts if (value := tidy(part))]


def _is_numeric(cell: str) -> bool:
    return sum(map(str.isalpha, cell[:20])) < 3 and len(cell) < 20


def _may_be_cleaned(values: Sequence[str]) -> bool:
    return len(values) == 1 and bool(BARE_NUMBER.fullmatch(values[0]) or ORIGIN.match(values[0]))


def _is_content(profiler: Profiler, place: Place, is_list: bool) -> bool:
    """On a list, another item's teaser is in an aside. On a detail page it may be any link."""
    marks, i = profiler.landmarks, place.element
    return not marks.asides[i] and not marks.regions[i] & (0 if is_list else _IN_LINK | HIDDEN)


def _closeness(row: ShownRow) -> tuple[int, int]:
    return row.found, -row.distance
