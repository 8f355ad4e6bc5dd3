"""The elements that a selector is wanted for, and the test that it selects just those."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selheal_action.elements.index import Members, PageIndex
from selheal_action.errors import LimitError, SelectorError
from selheal_action.page.accessor import TEXT, of_whole_elements
from selheal_action.page.document import Element
from selheal_action.page.selector import Selector, matches_on
from selheal_action.writer.clues import Style
from selheal_action.writer.reach import reach_of


@dataclass(frozen=True)
class Selection:
    """The elements wanted from one document. With `records`, the selector is read inside each of those."""

    index: PageIndex
    members: Members
    records: Members | None = None


def record_of(selection: Selection, i: int) -> int:
    """The last record that starts at or before an element."""
    records = selection.records or (-1,)
    return records[max(bisect_right(records, i) - 1, 0)]


def selects(text: str, selections: Sequence[Selection], style: Style) -> bool:
    selector = of_whole_elements(Selector(text, style.is_xpath, style.dialect, style.index))
    try:
        return all(
            _found(selector, selection, style) == _cores(selection, selection.members, style)
            for selection in selections
        )
    except (SelectorError, LimitError):
        return False


def _found(selector: Selector, selection: Selection, style: Style) -> list[int]:
    index, found = selection.index, []
    valued = reach_of(index).valued(style.accessor)
    for elements in _matched(selector, selection, style):
        members = [i for i in index.members(elements) if valued[i] or style.is_item]
        found += members if selection.records is None or style.many else members[:1]
    return _cores(selection, found, style)


def _matched(selector: Selector, selection: Selection, style: Style) -> Iterable[Iterable[Element]]:
    index = selection.index
    if selection.records is None and not style.is_item:
        return [(match.element for match in matches_on(index.document, selector))]
    return (selector.elements(index.elements[i]) for i in ((0,) if selection.records is None else selection.records))


def _cores(selection: Selection, members: Iterable[int], style: Style) -> list[int]:
    return [selection.index.cores[i] if style.accessor == TEXT and not style.exact else i for i in members]
