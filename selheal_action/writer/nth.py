"""For a scraper that reads match number `index`: the lists of like elements in which the wanted one has that place."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

from selheal_action.elements.index import Members, PageIndex
from selheal_action.writer.selection import Selection, record_of

_LIKENESSES: tuple[Callable[[PageIndex, int], Hashable], ...] = (
    lambda index, i: (index.tags[i], index.namings[i].classes),
    lambda index, i: (index.tags[i], index.namings[i].classes[:1]),
    lambda index, i: index.tags[i],
)


def lists_around(selections: Sequence[Selection], place: int) -> Iterator[list[Selection]]:
    """The most alike first."""
    for likeness in _LIKENESSES:
        lists = [[_list_around(each, i, place, likeness) for i in each.members] for each in selections]
        if all(map(all, lists)):
            yield [replace(each, members=sum(found, ())) for each, found in zip(selections, lists, strict=True)]


def _list_around(selection: Selection, i: int, place: int, likeness: Callable[[PageIndex, int], Hashable]) -> Members:
    """The like elements in the widest holder that has just `place` of them before the wanted one."""
    index, top = selection.index, max(record_of(selection, i), 0)
    for own in index.shell(i):
        alike = [j for j in range(top + 1, index.lasts[top] + 1) if likeness(index, j) == likeness(index, own)]
        for holder in reversed([j for j in index.ancestors(own) if j >= top]):
            inside = tuple(j for j in alike if index.holds(holder, j))
            if inside[place : place + 1] == (own,):
                return inside
    return ()
