"""Whether a value is a reduced price."""

from __future__ import annotations

from itertools import islice

from selheal_action.elements.index import PageIndex
from selheal_action.elements.visibility import takes_struck

# A price's box is small, and at most this many steps above it.
_BOX_HEIGHT, _BOX_ELEMENTS, _PRICE_LENGTH = 3, 16, 40


def is_reduced(index: PageIndex, i: int) -> bool:
    """Whether a former price stands in one box with this one."""
    if index.lengths[i] > _PRICE_LENGTH or not any(map(str.isdigit, index.value(i))):
        return False
    boxes = [box for box in islice(index.ancestors(i), _BOX_HEIGHT) if index.lasts[box] - box <= _BOX_ELEMENTS]
    inside = range(boxes[-1], index.lasts[boxes[-1]] + 1) if boxes else ()
    others = [j for j in inside if index.cores[j] == j and not index.holds(j, i) and not index.holds(i, j)]
    return takes_struck(index.document, [index.elements[j] for j in others], [index.value(j) for j in others])
