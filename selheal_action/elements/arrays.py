"""An index's lists as NumPy's arrays, for work on all of a page's elements at once."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from selheal_action.elements.index import PageIndex
from selheal_action.page.memo import memoized

Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]


class Arrays:
    def __init__(self, index: PageIndex) -> None:
        self._models = index.models
        self.markups, self.lasts, self.cores = map(integers, (index.markups, index.lasts, index.cores))
        self.starts, self.ends = integers(index.starts), integers(index.ends)
        self.parents = np.maximum(integers(index.parents), 0)
        """The root is its own."""
        self.places, self.of_type = integers(index.places), integers(index.of_type)
        self.tags = self.by_markup(index.tag_numbers.__getitem__, np.int64)
        self.styles = self.by_markup(index.styles.__getitem__, np.int64)

    def by_markup(self, measure: Callable[[int], object], kind: DTypeLike = np.bool_) -> NDArray[Any]:
        """A measure of each element that depends only on its tag and its names."""
        return np.fromiter(map(measure, self._models), kind, len(self._models))[self.markups]


arrays_of = memoized(Arrays)


def integers(numbers: Collection[int]) -> Integers:
    return np.fromiter(numbers, np.int64, len(numbers))
