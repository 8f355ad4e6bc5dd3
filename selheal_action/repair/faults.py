"""Faults that rule a set of elements out, whatever its score. They bind detection and repair alike."""

from __future__ import annotations

from selheal_action.files.profile import Profile
from selheal_action.repair.backdrop import Backdrop
from selheal_action.repair.evidence import likeness
from selheal_action.repair.familiar import has_label
from selheal_action.repair.names import words
from selheal_action.repair.roles import roles_in
from selheal_action.repair.survey import Candidate, Survey
from selheal_action.repair.ways import OWN

# At most one different address in five.
_PLACEHOLDER = 0.2
_SAME_LABEL = 0.8
# As a logarithm, about 150 characters. Longer text has links and emphasis, and comes in pieces, anyway.
SHORT = 5


def fault(old: Profile, survey: Survey, candidate: Candidate) -> str | None:
    new = survey.describe(candidate)
    before, now = old.traits, new.traits
    if now["nested"] and not before["nested"]:
        return "its matches lie inside one another, so values come twice"
    repeats = now["distinct"] <= _PLACEHOLDER or (now["icon"] - before["icon"] > 0.4 and now["distinct"] < 0.7)
    if before["address"] > 0.5 and before["distinct"] > 0.5 and repeats:
        return "many of its addresses are the same one, as placeholders are"
    if before["prices"] and now["struck"] and not before["struck"]:
        return "it takes in a price that is struck out or marked as the former one"
    if before["priced"] > 0.5 and now["prices"] > max(before["prices"], 1):
        return "a value holds two prices, where there was one"
    return _relabelled(old, new, survey.index.text)


def cut_short(old: Profile, new: Profile) -> str | None:
    """These are the field's elements, so no other candidate gains by it, but their values are no longer whole."""
    was_whole = old.way == new.way == OWN and old.traits["length"] < SHORT and old.traits["own_text"] == 1
    return (
        "part of its text is in child elements, which it does not read"
        if was_whole and new.traits["own_text"] < 1
        else None
    )


def _relabelled(old: Profile, new: Profile, page_text: str) -> str | None:
    """A label may be reworded. One that the page already had, for something else, was not."""
    for what, was, now in changed_labels(old, new):
        is_synonym = was not in page_text and roles_in(words(was)) & roles_in(words(now))
        if Backdrop(old.backdrop).showed(now) and not is_synonym:
            return f'its {what} is "{now}", and was "{was}"'
    return None


def changed_labels(old: Profile, new: Profile) -> list[tuple[str, str, str]]:
    """What has changed of its column header and its label: which, and the text before and now."""
    pairs = [("column header", old.column, new.column)] if max(old.counts) > 1 else []
    pairs += [("label", old.label, new.label)] if has_label(old) and has_label(new) else []
    return [
        (what, was, now)
        for what, was, now in pairs
        if 0 <= likeness(was, now) < _SAME_LABEL
        and now not in new.values[0]
        and not any(was in values for values in old.values)
    ]
