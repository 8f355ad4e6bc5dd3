"""The quick test that a selector still finds what it found: same markup, same labels, same kind of value."""

from __future__ import annotations

from collections.abc import Sequence

from selheal_action.files.profile import Profile
from selheal_action.page.document import Element
from selheal_action.repair import surroundings
from selheal_action.repair.shapes import shape, shape_distance, spread

# A list's length may move this much before it is looked at more closely.
_COUNT_FACTOR = 1.8
_SHAPE_DISTANCE = 0.6
_SAMPLED = 5


def is_familiar(old: Profile, elements: Sequence[Element], values: Sequence[str], *, private: bool = False) -> bool:
    """False says only that the ranker must judge. True settles it, so every part of the test is strict."""
    if not old.traits or not min(old.counts) / _COUNT_FACTOR <= len(elements) <= max(old.counts) * _COUNT_FACTOR:
        return False
    # Neighbours too, so that an even spread can't fall on every second element only.
    sample = dict.fromkeys([*elements[:2], *spread(elements, _SAMPLED)])
    if any(surroundings.path(element, classes=not private) not in old.paths for element in sample):
        return False
    middle = elements[len(elements) // 2]
    if old.column and surroundings.column(middle) != old.column:
        return False
    return shape_distance(old.traits, shape(values)) < _SHAPE_DISTANCE
