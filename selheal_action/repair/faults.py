"""Faults that rule a set of elements out, whatever its score. They bind detection and repair alike."""

from __future__ import annotations

from selheal_action.files.profile import Profile
from selheal_action.repair.backdrop import Backdrop
from selheal_action.repair.evidence import likeness
from selheal_action.repair.familiar import has_label
from selheal_action.repair.survey import Candidate, Survey

# At most one different address in five.
_PLACEHOLDER = 0.2
_SAME_LABEL = 0.8


def fault(old: Profile, survey: Survey, candidate: Candidate) -> str | None:
    new = survey.describe(candidate)
    before, now = old.traits, new.traits
    if now["nested"] and not before["nested"]:
        return "its matches lie inside one another, so values come twice"
    if before["address"] > 0.5 and before["distinct"] > 0.5 and now["distinct"] <= _PLACEHOLDER:
        return "its addresses are nearly all the same one, as placeholders are"
    if before["prices"] and now["struck"] and not before["struck"]:
        return "it takes in a price that is struck out or marked as the former one"
    if before["priced"] > 0.5 and now["prices"] > max(before["prices"], 1):
        return "a value holds two prices, where there was one"
    return _relabelled(old, new)


def _relabelled(old: Profile, new: Profile) -> str | None:
    """A label may be reworded. One that the page already had, for something else, was not."""
    if not old.backdrop:
        return None
    pairs = {
        "column header": (old.column, new.column) if old.traits["count"] > 1 else ("", ""),
        "label": (old.label, new.label) if has_label(old) and has_label(new) else ("", ""),
    }
    for what, (was, now) in pairs.items():
        if (
            was
            and 0 <= likeness(was, now) < _SAME_LABEL
            and now not in new.values[0]
            and Backdrop(old.backdrop).showed(now)
        ):
            return f'its {what} is "{now}", and was "{was}"'
    return None
