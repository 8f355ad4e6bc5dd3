"""A label that has become part of a field's values: `10124570` is now `SKU: 10124570`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from selheal_action.elements.shapes import mask, spread
from selheal_action.repair.sample import Visit

_LABELLED = re.compile(r"([^\d:：]{1,24}[:：])\s*(?!//)(.+)")
_SAMPLED = 16


def merged_label(visit: Visit, name: str, values: Sequence[str]) -> str | None:
    """The label that all the values now start with. A `regex` or a `type` leaves it out, so those fields have none.

    A title may start with `Review:` any day. So the label must have stood before the value, or the rest must be a
    known value, or a figure in its usual form.
    """
    field, old = visit.page.fields[name], visit.profiles.get(name)
    if not old or not values or field.regex or field.type or not _LABELLED.fullmatch(values[0]):
        return None
    parts = [_LABELLED.fullmatch(value) for value in spread(values, _SAMPLED)]
    label, rests = parts[0][1] if parts[0] else "", [found[2] for found in parts if found]
    if not all(found and found[1] == label for found in parts):
        return None
    known = {value for each in old.values for value in each}
    if any(map(_LABELLED.match, known)) or any(map(_LABELLED.match, old.masks)):
        return None
    was_its_label = label[:-1].strip().casefold() == old.label.rstrip(":： ").casefold()
    is_figure = old.traits["digits"] > 0.5 and not old.traits["priced"] > 0 and mask(rests[0]) in old.masks
    return label if was_its_label or is_figure or not known.isdisjoint(rests) else None
