"""The quick test that a selector still finds what it found: same markup, same labels, same kind of value."""

from __future__ import annotations

from collections.abc import Sequence

from selheal_action.elements import labels
from selheal_action.elements.names import words
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import mask, most_prices, rough_shape, shape_distance, spread
from selheal_action.files.profile import Profile
from selheal_action.page import bulk
from selheal_action.page.accessor import OWN
from selheal_action.page.document import Element
from selheal_action.scrub import scrub
from selheal_action.vocabulary.regions import ASIDE_TAGS

# A list's length may move this much before it is looked at more closely.
_COUNT_FACTOR = 1.8
_SHAPE_DISTANCE = 0.6
_SAMPLED = 4


def is_familiar(
    old: Profile, elements: Sequence[Element], values: Sequence[str] | None, *, private: bool = False
) -> bool:
    """False says only that the ranker must judge. True settles it, so every part of the test is strict.

    An item has no values of its own.
    """
    counts = [count for count in old.counts if count]
    if not min(counts) / _COUNT_FACTOR <= len(elements) <= max(counts) * _COUNT_FACTOR:
        return False
    if not has_usual_markup(old, elements, private=private):
        return False
    middle = elements[len(elements) // 2]
    if any(old.traits[f"in_{region.tag!s}"] == 0 for region in middle.iterancestors(*ASIDE_TAGS)):
        return False
    if old.accessor == OWN and old.traits["descendants"] == 0 and any(map(len, elements)):
        return False
    return values is None or _reads_alike(old, middle, values)


def has_usual_markup(old: Profile, elements: Sequence[Element], *, private: bool) -> bool:
    return all(labels.path(element, classes=not private) in old.paths for element in _each_kind(elements))


def has_usual_tags(old: Profile, elements: Sequence[Element]) -> bool:
    """Whether the same tags lead to them, whatever the state that their classes show."""
    known = {" > ".join(step.partition(".")[0] for step in path.split(" > ")) for path in old.paths}
    return all(labels.path(element, classes=False) in known for element in _each_kind(elements))


def _reads_alike(old: Profile, middle: Element, values: Sequence[str]) -> bool:
    if old.column and scrub(labels.column(middle)) != old.column:
        return False
    if has_label(old) and scrub(labels.label(labels.outermost(middle))) != old.label:
        return False
    if len(values) == 1 and old.values and opening_label(old.values[0][0]) not in ("", opening_label(values[0])):
        return False
    if old.traits["priced"] > 0 and (
        mask(values[0][:40]) not in old.masks or most_prices(values) > old.traits["prices"]
    ):
        return False
    now = rough_shape(values)
    return shape_distance(old.traits, now) < _SHAPE_DISTANCE and now["distinct"] > old.traits["distinct"] * (
        0.7 if now["address"] else 0.3
    )


def _each_kind(elements: Sequence[Element]) -> list[Element]:
    """A spread of them, two neighbours, and one for each class, or tag of parent, that any has."""
    if len(elements) <= _SAMPLED:
        return list(elements)
    kinds = bulk.kinds(bulk.tags(elements), bulk.attributes(elements, "class"), bulk.tags(bulk.parents(elements)))
    classes = dict(zip(kinds, elements, strict=True))
    return list(dict.fromkeys([*elements[:2], *spread(elements, _SAMPLED), *spread(list(classes.values()), 8)]))


def has_label(old: Profile) -> bool:
    """The text before a value may be a label, or just the previous value."""
    if not (label := old.label) or any(map(str.isdigit, label)):
        return False
    return label[-1] in ":：" or "dd" in old.tags or ("td" in old.tags and old.counts[0] == 1) or _names_a_role(label)


def opening_label(value: str) -> str:
    """`Prep` in `Prep: 10 min`."""
    label, colon, _ = value[:24].partition(":")
    return label if colon and not any(map(str.isdigit, label)) and _names_a_role(label) else ""


def _names_a_role(label: str) -> bool:
    return label.count(" ") < 3 and bool(roles_in(words(label)))
