"""Where elements stand to a page's items: its main one, the cards of others, and the rows of its list."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress, islice
from math import log1p

from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.landmarks import Landmarks
from selheal_action.elements.shapes import spread, whole_number
from selheal_action.elements.visibility import takes_struck
from selheal_action.vocabulary.fields import BUY_WORDS
from selheal_action.vocabulary.money import AMOUNT

ITEM_TRAITS = tuple(
    "in_card from_buy amounts_before in_state crossed_out row_fill rows_text rows_alike per_row row_place".split()
)
_NO_ROWS = dict.fromkeys(("row_fill", "rows_text", "rows_alike", "per_row", "row_place"), 0)
_CARDS = 3
_FAR = 12
_STATE = 1_500_000
_DECIMALS = re.compile(r"[.,](\d\d?)(?!\d)")


class Items:
    def __init__(self, index: PageIndex, landmarks: Landmarks) -> None:
        self.index, self.landmarks = index, landmarks
        self._in_card = {0: False}
        self._links, self._images = index.tagged("a"), index.tagged("img")
        self._amounts, self._more_amounts = list[int](), AMOUNT.finditer(index.text[:100_000])

    def of(self, members: Members, values: Sequence[str]) -> dict[str, float]:
        index, some = self.index, spread(members, 4)
        return {
            "in_card": sum(map(self._is_in_card, some)) / len(some),
            "from_buy": log1p(min((index.climb(members[0], i) for i in self._buy_buttons), default=_FAR)),
            "amounts_before": log1p(
                abs(self._amounts_before(members[0]) - self._amounts_before(self.landmarks.headline))
            ),
            "in_state": len(members) == 1 and self._is_in_state(values[0]),
            "crossed_out": takes_struck(index.document, [index.elements[i] for i in some], spread(values, 4)),
            **self._rows(members),
        }

    def _rows(self, members: Members) -> Mapping[str, float]:
        """A list's field has one value in each of a run of like rows, and those hold much of the page."""
        index = self.index
        if len(members) < 2:
            return _NO_ROWS
        pairs = spread(range(len(members) - 1), 5)
        heights = sorted(index.climb(members[place], members[place + 1]) for place in pairs)
        height, some = max(heights[-2 if len(heights) > 2 else -1] - 1, 0), spread(members, 200)
        above = some
        for _ in range(height):
            above = [i and index.parents[i] for i in above]
        rows = dict(zip(above, some, strict=True))
        share = len(some) / len(members)
        beside = sum(self._with_text[family] for family in {index.families[row] for row in rows})
        row, member = list(rows.items())[len(rows) // 2]
        return {
            "row_fill": min(len(rows) / share / (beside or 1), 1),
            "rows_text": min(index.length_of(rows) / share / (len(index.text) or 1), 1),
            "rows_alike": max(Counter(map(index.tag_paths.__getitem__, rows)).values()) / len(rows),
            "per_row": log1p(len(some) / len(rows)),
            "row_place": (index.starts[member] - index.starts[row]) / (index.lengths[row] or 1),
        }

    @cached_property
    def _with_text(self) -> Counter[int]:
        return Counter(compress(self.index.families, self.index.lengths))

    def _is_in_card(self, i: int) -> bool:
        known, unknown = self._in_card, []
        while i not in known:
            unknown.append(i)
            i = self.index.parents[i]
        found = known[i]
        for each in reversed(unknown):
            known[each] = found = found or self._is_card(each)
        return found

    def _is_card(self, i: int) -> bool:
        """A card is one of several like siblings, each with a link and a picture. The page's own item is on none."""
        index = self.index
        return (
            index.siblings_alike[i] >= _CARDS
            and all(bisect_right(each, index.lasts[i]) > bisect_left(each, i) for each in (self._links, self._images))
            and not index.holds(i, self.landmarks.headline)
        )

    @cached_property
    def _buy_buttons(self) -> list[int]:
        """The first few after the headline."""
        index = self.index
        controls = (i for i in index.tagged("button", "input", "form") if i >= self.landmarks.headline)
        return list(islice((i for i in controls if index.namings[i].words & BUY_WORDS and not self._is_in_card(i)), 2))

    def _amounts_before(self, i: int) -> int:
        """The text is searched only as far as anyone asks."""
        start, known = self.index.starts[i], self._amounts
        while (not known or known[-1] < start) and (found := next(self._more_amounts, None)):
            known.append(found.start())
        return bisect_left(known, start)

    @cached_property
    def _state(self) -> str:
        """What a page tells its scripts and its forms is mostly about its own item."""
        index = self.index
        scripts = (element.text or "" for element in index.document.root.iter("script"))
        given = (value for name in ("value", "content") for value in index.attributes.get(name, {}).values())
        return '" "'.join(["", *given, *scripts, ""])[:_STATE]

    def _is_in_state(self, value: str) -> bool:
        if len(value) < 24 and (whole := whole_number(value)) is not None:
            decimals = _DECIMALS.search(value)
            value = f"{whole}.{decimals[1].rstrip('0')}".rstrip(".") if decimals else max(value.split(), key=len)
        return len(value) > 3 and value[:40] in self._state
