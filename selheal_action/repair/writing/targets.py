"""The elements that a selector is wanted for, and the test that it selects just those."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selheal_action.errors import LimitError, SelectorError
from selheal_action.page.selector import Selector
from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.ways import TEXT, of_whole_elements
from selheal_action.repair.writing.clues import Style
from selheal_action.repair.writing.reach import reach_of


@dataclass(frozen=True)
class Target:
    """The elements wanted from one document. With `records`, the selector is read inside each of those."""

    index: PageIndex
    members: Members
    records: Members | None = None


def record_of(target: Target, i: int) -> int:
    """The last record that starts at or before an element."""
    records = target.records or (-1,)
    return records[max(bisect_right(records, i) - 1, 0)]


def selects(text: str, targets: Sequence[Target], style: Style) -> bool:
    selector = of_whole_elements(Selector(text, style.is_xpath))
    try:
        return all(_found(selector, target, style) == _cores(target, target.members, style) for target in targets)
    except (SelectorError, LimitError):
        return False


def _found(selector: Selector, target: Target, style: Style) -> list[int]:
    index, found = target.index, []
    valued = reach_of(index).valued(style.way)
    for context in (0,) if target.records is None else target.records:
        members = [i for i in index.members(selector.elements(index.elements[context])) if valued[i]]
        found += members if target.records is None or style.many else members[:1]
    return _cores(target, found, style)


def _cores(target: Target, members: Iterable[int], style: Style) -> list[int]:
    return [target.index.cores[i] if style.way == TEXT and not style.exact else i for i in members]
