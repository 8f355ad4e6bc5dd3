"""The elements that a selector is wanted for, and the test that it selects just those."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selheal_action.elements.index import Members, PageIndex
from selheal_action.errors import LimitError, SelectorError
from selheal_action.page.accessor import TEXT, of_whole_elements
from selheal_action.page.selector import Selector, matches_within
from selheal_action.writer.reach import reach_of
from selheal_action.writer.style import Style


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
    contexts = tuple(index.elements[i] for i in ((0,) if selection.records is None else selection.records))
    if style.is_item:
        return _cores(selection, (i for each in contexts for i in index.members(selector.elements(each))), style)
    valued, only_first = reach_of(index).valued(style.accessor), selection.records is not None and not style.many
    for matches in matches_within(index.document, selector, contexts, only_first):
        found += [i for i in index.members([match.element for match in matches]) if valued[i]]
    return _cores(selection, found, style)


def _cores(selection: Selection, members: Iterable[int], style: Style) -> list[int]:
    return [selection.index.cores[i] if style.accessor == TEXT and not style.exact else i for i in members]
