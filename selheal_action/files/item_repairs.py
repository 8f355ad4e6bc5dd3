"""An item and the fields that are read within it are repaired together."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from selheal_action.files.spec import ITEM, PageSpec
from selheal_action.page.selector import Selector


def orphans(page: PageSpec, written_for: Mapping[str, Selector | None], item: Selector | None) -> dict[str, str]:
    """The repairs that were verified in other records than those of the adopted `item`, each with the reason.

    Here and in `written_for`, None stands for the item that the page already has.
    """
    return {
        name: "it is written for "
        + (f"the new item {needed}, which was not adopted" if needed else "the old item, which was replaced")
        for name, needed in written_for.items()
        if page.in_records(name) and needed != item
    }


def inseparable(page: PageSpec, repaired: Collection[str]) -> list[str]:
    """A new item and its repaired fields. They are confirmed as one, so from then on all are kept or none is."""
    if not (page.item and ITEM in repaired):
        return []
    return [name for name in page.all_fields if name in repaired and (name == ITEM or page.in_records(name))]
