"""Every set of elements that might be a field. Grouping is generous, since ranking can only choose among these."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from selheal_action.elements.arrays import Integers, Mask, arrays_of, integers
from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.names import HOOKS
from selheal_action.page.accessor import TEXT, Accessor
from selheal_action.page.memo import memoized

_NEVER = frozenset({"html", "head", "body", "tbody", "thead", "style", "option", "path", "svg", "g"})
# Ancestors that are tried as a container, and the most siblings that are told apart by their place.
_REACH = 5
_PLACES = 16
MAX_COLUMNS = 256
_CLASSES = 6
_MIXER = np.int64(0x2545F4914F6CDD1D)


@dataclass(frozen=True)
class Sets:
    """Many sets of elements, laid end to end."""

    members: Integers
    offsets: Integers
    sizes: Integers

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, row: int) -> Members:
        return tuple(self.members[self.offsets[row] : self.offsets[row] + self.sizes[row]].tolist())


def valued_elements(index: PageIndex, accessor: Accessor) -> list[int]:
    """The elements that yield a value when read like this, and that could be a field."""
    return np.flatnonzero(valued_mask(index, accessor)).tolist()


def valued_mask(index: PageIndex, accessor: Accessor) -> Mask:
    valued = np.zeros(index.size, dtype=np.bool_)
    valued[index.valued(accessor)] = True
    valued[_no_fields(index)] = False
    return valued


@memoized
def _no_fields(index: PageIndex) -> Integers:
    # A lazy image's real URL may be only in a `noscript`.
    return integers([*index.tagged(*_NEVER), *(i for i in index.inert if index.tags[i] != "img")])


@memoized
def candidate_sets(index: PageIndex, accessor: Accessor = TEXT) -> list[Members]:
    sets = build_sets(index, accessor)
    return [sets[row] for row in range(len(sets))]


def build_sets(index: PageIndex, accessor: Accessor) -> Sets:
    """Sets with the same values from the same places appear once. No member of a set lies inside another."""
    groups, arrays = _groups_of(index), arrays_of(index)
    members, numbers = _where(valued_mask(index, accessor)[groups.members], groups.members, groups.numbers)
    if accessor == TEXT and len(members):
        floor = numbers * index.size
        reach = np.maximum.accumulate(floor + arrays.lasts[members])
        members, numbers = _where(np.append(True, (floor + members)[1:] > reach[:-1]), members, numbers)
    if not len(members):
        return Sets(members, members, members)
    offsets = np.flatnonzero(_opens(numbers))
    sizes = np.append(offsets[1:], len(members)) - offsets
    places = arrays.cores if accessor == TEXT else np.arange(index.size)
    distinct = np.sort(np.unique(np.add.reduceat(_mixed(places)[members], offsets), return_index=True)[1])
    kept = np.zeros(len(sizes), dtype=np.bool_)
    kept[distinct] = True
    return Sets(members[np.repeat(kept, sizes)], np.cumsum(sizes[distinct]) - sizes[distinct], sizes[distinct])


class _Groups:
    """Each group's members in document order, with the group's number beside each."""

    def __init__(self, index: PageIndex) -> None:
        members, opens = [], []
        for grouped, keys in _groupings(index):
            order = keys.argsort(kind="stable")
            members.append(grouped[order])
            opens.append(_opens(keys[order]))
        first = np.concatenate(opens)
        # A group of one is left to the last grouping, which has every element alone.
        shared = np.flatnonzero(~(first & np.append(first[1:], True)))
        self.members = np.append(np.concatenate(members)[shared], np.arange(index.size))
        self.numbers = np.cumsum(np.append(first[shared], np.ones(index.size, dtype=np.bool_)))


def _opens(keys: Integers) -> Mask:
    """Where each run of one key begins."""
    opens = np.ones(len(keys), dtype=np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=opens[1:])
    return opens


_groups_of = memoized(_Groups)


def _groupings(index: PageIndex) -> Iterator[tuple[Integers, Integers]]:
    """Elements and their keys. Those that share a key form a candidate."""
    everything, arrays = np.arange(index.size), arrays_of(index)
    parent, tag, style, place, of_type = arrays.parents, arrays.tags, arrays.styles, arrays.places, arrays.of_type
    path, tag_path = integers(index.paths), integers(index.tag_paths)
    signature = arrays.by_markup(index.signatures.__getitem__, np.int64)
    classed = arrays.by_markup(lambda i: bool(index.namings[i].classes))
    is_cell = arrays.by_markup(lambda i: index.tags[i] == "td")
    early = place <= np.where(is_cell, MAX_COLUMNS, _PLACES)

    def by(*parts: Integers, only: Mask | None = None) -> tuple[Integers, Integers]:
        keys = parts[0]
        for part in parts[1:]:
            keys = keys * _MIXER + part
        return (everything, keys) if only is None else _where(only, everything, keys)

    yield from (by(path), by(tag_path), by(style), by(signature), by(tag_path, style))
    yield from (by(parent, tag), by(parent, style))
    yield from (by(style[parent], tag), by(style[parent], style), by(path[parent], tag))
    yield _by_name(index)
    yield from (by(tag_path, place, only=early), by(path[parent], tag, place, only=early))
    yield by(path[parent], tag, only=place == of_type)
    yield by(parent, tag, only=place > 1)
    # A table's title, pager and header rows have another width than its records, or come first.
    cell = early & is_cell
    yield from (by(tag_path, place, of_type, only=cell), by(parent[parent], place, of_type, only=cell))
    yield by(tag_path, place, of_type, only=cell & (place[parent] > 1))
    above = [parent]
    for _ in range(_REACH - 1):
        above.append(parent[above[-1]])
    for ancestor in above:
        in_column = (of_type[ancestor] > 1) & early[ancestor]
        column = (tag_path[ancestor], place[ancestor], tag_path)
        yield from (by(*column, only=in_column), by(*column, place, only=in_column))
        yield by(ancestor, tag_path, style, only=ancestor > 0)
    # One container holds its descendants at every depth, so these group across the ancestors.
    lineage, each = np.stack(above, axis=1).ravel(), np.repeat(everything, _REACH)
    yield _where(lineage > 0, each, lineage * _MIXER + tag[each])
    styles, nearest = style[np.stack(above)], np.ones((index.size, _REACH), dtype=np.bool_)
    for level in range(1, _REACH):
        nearest[:, level] = (styles[:level] != styles[level]).all(axis=0)
    yield _where(classed[lineage] & nearest.ravel(), each, style[lineage] * _MIXER + tag[each])


def _by_name(index: PageIndex) -> tuple[Integers, Integers]:
    names: dict[object, int] = defaultdict(count().__next__)

    def keys_of(i: int) -> list[int]:
        named = index.namings[i]
        return [
            names[name] for name in (*named.classes[:_CLASSES], *named.hooks) if type(name) is str or name[0] in HOOKS
        ]

    keys = index.by_markup(keys_of)
    return np.repeat(np.arange(index.size), list(map(len, keys))), np.fromiter(chain.from_iterable(keys), np.int64)


def _where(wanted: Mask, one: Integers, other: Integers) -> tuple[Integers, Integers]:
    places = wanted.nonzero()[0]
    return one[places], other[places]


def _mixed(numbers: Integers) -> Integers:
    """Scrambled, so that their sum identifies a set."""
    scrambled = (numbers + 1) * _MIXER
    return (scrambled ^ (scrambled >> 29)) * scrambled
