"""Faults that rule a set of elements out whatever its score. They bind detection and repair alike."""

from __future__ import annotations

from selheal_action.files.profile import Profile
from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.survey import Candidate, Survey


def fault(old: Profile, survey: Survey, candidate: Candidate) -> str | None:
    before, now = old.traits, survey.describe(candidate).traits
    if now["nested"] and not before["nested"]:
        return "its matches lie inside one another, so values come twice"
    if before["priced"] > 0.5 or before["prices"] == 1:
        if now["struck"] and not before["struck"]:
            return "it takes in a price that is struck out or marked as the former one"
        if now["prices"] > max(before["prices"], 1):
            return "a value holds two prices, where there was one"
    return None


def takes_another(old: Profile, index: PageIndex, own: Candidate, others: dict[str, Candidate]) -> str | None:
    """One element can't serve two fields that were apart."""
    for name, other in others.items():
        apart = name not in old.relations or not any(old.relations[name][:2])
        if apart and own.way == other.way and _shares_most(index, own.members, other.members):
            return f"these are the elements of {name}"
    return None


def _shares_most(index: PageIndex, own: Members, other: Members) -> bool:
    shared = {index.cores[i] for i in own} & {index.cores[i] for i in other}
    return len(shared) * 2 > len(own)
