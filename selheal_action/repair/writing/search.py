"""Finds the cheapest few clues that together rule out every rival element."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence

from selheal_action.repair.writing.clues import Clue, compatible

_MOST_CLUES = 6
# Ordinary selectors turn up within twenty tries. This bounds the time spent on one that doesn't exist.
_TRIES = 400


def covers(rivals: int, options: Sequence[tuple[Clue, int]]) -> Iterator[tuple[float, tuple[Clue, ...]]]:
    """Cheapest first. `rivals` has a bit for each, and each option a bit for those that its clue lets through."""
    useful: dict[int, list[Clue]] = {}
    hopeless = rivals
    for clue, passed in sorted(options, key=lambda option: option[0].cost):
        hopeless &= passed
        if (left := passed & rivals) != rivals and len(useful.setdefault(left, [])) < 2:
            useful[left].append(clue)
    if hopeless:
        return
    queue: list[tuple[float, int, int, tuple[Clue, ...]]] = [(0.0, 0, rivals, ())]
    done: set[int] = set()
    order = 0
    while queue and len(done) < _TRIES:
        cost, _, left, chosen = heapq.heappop(queue)
        if not left:
            yield cost, chosen
        elif left not in done and len(chosen) < _MOST_CLUES:
            done.add(left)
            first = left & -left
            for passed, alike in useful.items():
                if not passed & first:
                    for clue in alike:
                        if compatible(chosen, clue):
                            order += 1
                            heapq.heappush(queue, (cost + clue.cost, order, left & passed, (*chosen, clue)))
