"""Every set of elements that might be a field. Grouping is generous, since ranking can only choose among these."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.names import HOOKS
from selheal_action.page.accessor import TEXT, Accessor
from selheal_action.page.memo import memoized

Integers: TypeAlias = NDArray[np.int64]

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
    # A lazy image's real URL may be only in a `noscript`.
    found = (i for i in index.valued(accessor) if i not in index.inert or index.tags[i] == "img")
    return [i for i in found if index.tags[i] not in _NEVER]


@memoized
def candidate_sets(index: PageIndex, accessor: Accessor = TEXT) -> list[Members]:
    sets = build_sets(index, accessor)
    return [sets[row] for row in range(len(sets))]


def build_sets(index: PageIndex, accessor: Accessor) -> Sets:
    """Sets with the same values from the same places appear once. No member of a set lies inside another."""
    groups = _groups_of(index)
    valued = np.zeros(index.size, dtype=np.bool_)
    valued[valued_elements(index, accessor)] = True
    members, numbers = _where(valued[groups.members], groups.members, groups.numbers)
    if accessor == TEXT and len(members):
        floor = numbers * index.size
        reach = np.maximum.accumulate(floor + np.array(index.lasts)[members])
        members, numbers = _where(np.append(True, (floor + members)[1:] > reach[:-1]), members, numbers)
    if not len(members):
        return Sets(members, members, members)
    offsets = np.flatnonzero(np.diff(numbers, prepend=-1))
    sizes = np.diff(offsets, append=len(members))
    places = np.array(index.cores) if accessor == TEXT else np.arange(index.size)
    distinct = np.sort(np.unique(np.add.reduceat(_mixed(places)[members], offsets), return_index=True)[1])
    kept = np.zeros(len(sizes), dtype=np.bool_)
    kept[distinct] = True
    return Sets(members[np.repeat(kept, sizes)], np.cumsum(sizes[distinct]) - sizes[distinct], sizes[distinct])


class _Groups:
    """Each group's members in document order, with the group's number beside each."""

    def __init__(self, index: PageIndex) -> None:
        members, numbers, count = [], [], 0
        for grouped, keys in _groupings(index):
            order = np.argsort(keys, kind="stable")
            opens = np.diff(keys[order], prepend=keys[order[:1]] - 1) != 0
            # A group of one is left to the last grouping, which has every element alone.
            shared = ~(opens & np.append(opens[1:], True)) if len(opens) else opens
            members.append(grouped[order][shared].astype(np.int32))
            numbers.append(count + np.cumsum(opens[shared]))
            count += int(opens[shared].sum())
        self.members = np.concatenate([*members, np.arange(index.size)])
        self.numbers = np.concatenate([*numbers, count + 1 + np.arange(index.size)])


_groups_of = memoized(_Groups)


def _groupings(index: PageIndex) -> Iterator[tuple[Integers, Integers]]:
    """Elements and their keys. Those that share a key form a candidate."""
    everything = np.arange(index.size)
    parent = np.maximum(index.parents, 0)
    tag_numbers = {tag: number for number, tag in enumerate(dict.fromkeys(index.tags))}
    tag = np.array([tag_numbers[name] for name in index.tags])
    path, tag_path, style = np.array(index.paths), np.array(index.tag_paths), np.array(index.styles)
    place, of_type = np.array(index.places), np.array(index.of_type)
    classed = np.array([bool(named.classes) for named in index.namings])
    early = place <= np.where(tag == tag_numbers.get("td", -1), MAX_COLUMNS, _PLACES)

    def by(*parts: Integers, only: NDArray[np.bool_] | None = None) -> tuple[Integers, Integers]:
        keys = parts[0]
        for part in parts[1:]:
            keys = keys * _MIXER + part
        return (everything, keys) if only is None else _where(only, everything, keys)

    yield from (by(path), by(tag_path), by(style), by(np.array(index.signatures)), by(tag_path, style))
    yield from (by(parent, tag), by(parent, style))
    yield from (by(style[parent], tag), by(style[parent], style), by(path[parent], tag))
    yield _by_name(index)
    yield from (by(tag_path, place, only=early), by(path[parent], tag, place, only=early))
    yield by(path[parent], tag, only=place == of_type)
    yield by(parent, tag, only=place > 1)
    # A table's title, pager and header rows have another width than its records, or come first.
    cell = early & (tag == tag_numbers.get("td", -1))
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
    styles = style[np.stack(above, axis=1)]
    nearest = ~np.tril(styles[:, :, None] == styles[:, None, :], -1).any(axis=2).ravel()
    yield _where(classed[lineage] & nearest, each, style[lineage] * _MIXER + tag[each])


def _by_name(index: PageIndex) -> tuple[Integers, Integers]:
    names: dict[object, int] = {}
    pairs = [
        (i, names.setdefault(name, len(names)))
        for i, named in enumerate(index.namings)
        for name in (*named.classes[:_CLASSES], *named.hooks)
        if isinstance(name, str) or name[0] in HOOKS
    ]
    grouped, keys = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return grouped, keys


def _where(wanted: NDArray[np.bool_], one: Integers, other: Integers) -> tuple[Integers, Integers]:
    return one[wanted], other[wanted]


def _mixed(numbers: Integers) -> Integers:
    """Scrambled, so that their sum identifies a set."""
    scrambled = (numbers + 1) * _MIXER
    return (scrambled ^ (scrambled >> 29)) * scrambled
