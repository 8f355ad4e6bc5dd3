"""Every set of elements that might be a field. Grouping is generous, since ranking can only choose among these."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.names import HOOKS
from selheal_action.repair.ways import TEXT

_NEVER = frozenset({"html", "head", "body", "tbody", "thead", "style", "option", "path", "svg", "g"})
# Ancestors that are tried as a container, and the most siblings that are told apart by their place.
_REACH = 5
_PLACES = 16


def valued_elements(index: PageIndex, way: str) -> list[int]:
    """The elements that yield a value when read this way."""
    usable = (i for i, tag in enumerate(index.tags) if tag not in _NEVER and i not in index.inert)
    return [i for i in usable if (index.lengths[i] if way == TEXT else index.value(i, way))]


def candidate_sets(index: PageIndex, way: str = TEXT) -> list[Members]:
    """Sets with the same values from the same places appear once. No member of a set lies inside another."""
    valued = valued_elements(index, way)
    found: dict[Members, Members] = {}
    seen: set[Members] = set()
    for group in _groups(index, valued):
        members = tuple(group)
        if members not in seen:
            seen.add(members)
            members = _outermost(index, members) if way == TEXT else members
            found.setdefault(identity(index, members, way), members)
    for i in valued:
        found.setdefault((index.cores[i],) if way == TEXT else (i,), (i,))
    return list(found.values())


def identity(index: PageIndex, members: Members, way: str) -> Members:
    """Equal for two sets that differ only by wrappers."""
    return tuple(map(index.cores.__getitem__, members)) if way == TEXT else members


def _groups(index: PageIndex, valued: Sequence[int]) -> Iterator[list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for i in valued:
        for key in _keys(index, i):
            groups[key].append(i)
    return (group for group in groups.values() if len(group) > 1)


def _keys(index: PageIndex, i: int) -> list[Hashable]:
    """Elements that share a key form a candidate."""
    tag, parent, named, style = index.tags[i], index.parents[i], index.namings[i], index.styles[i]
    path, tag_path, place = index.paths[i], index.tag_paths[i], index.places[i]
    keys: list[Hashable] = [
        ("path", path),
        ("tag path", tag_path),
        ("style", style),
        ("signature", index.signatures[i]),
        ("styled path", tag_path, style),
        ("siblings", parent, tag),
        ("styled siblings", parent, style),
        ("child of", index.styles[parent], tag),
        ("styled child of", index.styles[parent], style),
        ("child on path", index.paths[parent], tag),
    ]
    keys += [("class", name) for name in named.classes[:6]]
    keys += [hook for hook in named.hooks if hook[0] in HOOKS]
    if place <= _PLACES:
        keys += [("place", tag_path, place), ("place on path", index.paths[parent], tag, place)]
    if place == index.of_type[i]:
        keys.append(("last", index.paths[parent], tag))
    if place > 1:
        keys.append(("after the first", parent, tag))
    ancestor = parent
    for _ in range(_REACH):
        if ancestor <= 0:
            break
        keys += [("within", ancestor, tag), ("path within", ancestor, tag_path, style)]
        if index.namings[ancestor].classes:
            keys.append(("under", index.styles[ancestor], tag))
        if index.of_type[ancestor] > 1 and index.places[ancestor] <= _PLACES:
            column = (index.tag_paths[ancestor], index.places[ancestor])
            keys += [("column", column, tag_path), ("place in column", column, tag_path, place)]
        ancestor = index.parents[ancestor]
    if tag == "td" and place <= _PLACES:
        # A table's title, pager and header rows have another width than its records, or come first.
        table = (index.parents[parent], place)
        keys += [("cell", tag_path, place, index.of_type[i]), ("table's cell", table, index.of_type[i])]
        if index.places[parent] > 1:
            keys.append(("cell after the first row", tag_path, place, index.of_type[i]))
    return keys


def _outermost(index: PageIndex, members: Members) -> Members:
    kept, reach = [], -1
    for i in members:
        if i > reach:
            kept.append(i)
            reach = index.lasts[i]
    return members if len(kept) == len(members) else tuple(kept)
