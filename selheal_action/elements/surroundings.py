"""What is around an element, whatever it is called: the words on either side, and its place among its siblings.

A new build may rename every class and leave all of this as it was.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from selheal_action.elements.index import PageIndex
from selheal_action.files.digests import crc

T = TypeVar("T")

_LEVELS = 6
_VARIES = "*"
_WINDOW = 60
_TOKENS = 8
# The first letters of a word, a whole number, or one mark.
_TOKEN = re.compile(r"([^\W\d_]{1,3})[^\W\d_]*|\d[\d.,]*|([^\w\s])")
# Many words share each digest, so a baseline does not spell out a name or an e-mail address.
_DIGEST_BITS = 0x3FF
_NAMING = frozenset(("class", "id"))


class Around(NamedTuple):
    text_before: list[int]
    text_after: list[int]
    slots: list[str]
    attributes: list[str]


class Surroundings:
    def __init__(self, index: PageIndex) -> None:
        self._index = index
        self._known_children: dict[int, list[int]] = {}

    def of(self, shell: Sequence[int]) -> Around:
        """`shell` has the elements that show one value, innermost first."""
        index, outer = self._index, shell[-1]
        start, end = index.starts[outer], index.ends[outer]
        before, after = _tokens(index.text[max(start - _WINDOW, 0) : start]), _tokens(index.text[end : end + _WINDOW])
        attributes = {name for i in shell for name in index.elements[i].keys()} - _NAMING  # noqa: SIM118 (an element)
        # A word at the far end of either window may be cut.
        return Around(before[:0:-1][:_TOKENS], after[:-1][:_TOKENS], self._slots_of(outer), sorted(attributes))

    def _slots_of(self, i: int) -> list[str]:
        """`2/5` is the second of five siblings. A wrapper has none, and is passed over."""
        index, slots = self._index, list[str]()
        while len(slots) < _LEVELS and (parent := index.parents[i]) >= 0:
            if len(siblings := self._children(parent)) > 1:
                slots.append(f"{bisect_right(siblings, i)}/{len(siblings)}")
            i = parent
        return slots

    def _children(self, parent: int) -> list[int]:
        """It has at least one."""
        if (found := self._known_children.get(parent)) is None:
            found = self._known_children[parent] = [parent + 1]
            while (following := self._index.next_sibling(found[-1])) is not None:
                found.append(following)
        return found


def common(arounds: Sequence[Around]) -> Around:
    """What most of them have. Where the rows of a list part ways, their slot varies."""
    if len(arounds) == 1:
        return arounds[0]
    before, after, slots, attributes = zip(*arounds, strict=True)
    levels = zip(*slots, strict=False)
    usual = [next((slot for slot in level if level.count(slot) * 2 > len(level)), _VARIES) for level in levels]
    return Around(_in_most(before), _in_most(after), usual, _in_most(attributes))


def _in_most(groups: Sequence[list[T]]) -> list[T]:
    middle = groups[len(groups) // 2]
    return [each for each in middle if sum([each in group for group in groups]) * 2 > len(groups)]


def _tokens(text: str) -> list[int]:
    return list(map(_digest, _TOKEN.findall(text.lower())))


@lru_cache(maxsize=8192)
def _digest(token: tuple[str, str]) -> int:
    return crc("".join(token)) & _DIGEST_BITS
