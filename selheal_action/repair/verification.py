"""What a written selector must pass when it is run, whatever its score and whoever chose it."""

from __future__ import annotations

from collections.abc import Mapping

from selheal_action.files.profile import Profile
from selheal_action.files.spec import ITEM
from selheal_action.repair.candidates import identity
from selheal_action.repair.checks import violation
from selheal_action.repair.faults import SHORT, cut_short, fault
from selheal_action.repair.index import Members, PageIndex
from selheal_action.repair.looking import Look
from selheal_action.repair.problems import underfill
from selheal_action.repair.relations import share_inside
from selheal_action.repair.shapes import spread
from selheal_action.repair.standins import stand_in
from selheal_action.repair.surroundings import path
from selheal_action.repair.survey import Candidate
from selheal_action.repair.ways import OWN

_NEIGHBOURS = 2


def objection(name: str, look: Look, tried: Look) -> str | None:
    """Why a new selector fails. `look` is a document as the old selectors see it, and `tried` as the new one does."""
    matches, old = tried.reading.matches[name], look.visit.profiles.get(name)
    if (found := tried.current.get(name)) is None:
        return "it finds nothing on one of the pages"
    if (failed := violation(tried.page.fields[name], [match.value for match in matches])) or old is None:
        return failed
    settled = {other: look.current[other] for other in look.familiar - {name, ITEM} if other in look.current}
    new, current = look.survey.describe(found), look.current.get(name)
    return (
        fault(old, look.survey, found)
        or takes_another(old, look.survey.index, found, settled)
        or cut_short(old, new)
        or _takes_a_piece(old, look, current, found)
        or stand_in(look, name, found)
        or _swallows_headline(old, new)
        or _only_shortens(old, look, current, found)
        or underfill(tried, name)
        or _splits(old, found, len(matches))
    )


def takes_another(old: Profile, index: PageIndex, own: Candidate, others: Mapping[str, Candidate]) -> str | None:
    """One element can't serve two fields that were apart."""
    for name, other in sorted(others.items()):
        apart = name in old.relations and not any(old.relations[name][:2])
        if apart and own.way == other.way and _shares_most(index, own.members, other.members):
            return f"these are the elements of {name}"
    return None


def _shares_most(index: PageIndex, own: Members, other: Members) -> bool:
    shared = {index.cores[i] for i in own} & {index.cores[i] for i in other}
    return len(shared) * 2 > len(own)


def _takes_a_piece(old: Profile, look: Look, current: Candidate | None, found: Candidate) -> str | None:
    """Where a value is now part own text and part child, the child is no more whole than the rest."""
    if current is None or not cut_short(old, look.survey.describe(current)):
        return None
    inside = share_inside(look.survey.index, found.members, current.members)
    return "it is only the part of each value that moved into a child element" if inside else None


def _only_shortens(old: Profile, look: Look, current: Candidate | None, found: Candidate) -> str | None:
    """One tag or author may be two tomorrow. Siblings in the field's own markup are not told apart by place alone."""
    index = look.survey.index
    if current is None or not set(identity(index, *found)) < set(identity(index, *current)):
        return None
    private, holder = look.page.settings.private, index.climb(current.members[0], current.members[-1])
    unchanged = all(path(index.elements[i], classes=not private) in old.paths for i in spread(current.members, 32))
    return "it drops neighbours in the field's own markup" if unchanged and holder <= _NEIGHBOURS else None


def _swallows_headline(old: Profile, new: Profile) -> str | None:
    swallows = new.traits["holds_headline"] > old.traits["holds_headline"] and old.traits["total"] > SHORT + 1
    return "it takes in the page's headline, and the field did not" if swallows else None


def _splits(old: Profile, found: Candidate, strings: int) -> str | None:
    """A scraper that took one string for each value would now get only its first part."""
    came_whole = old.way != OWN or not old.traits["descendants"]
    if found.way == OWN and strings > len(found.members) and came_whole and old.traits["length"] < SHORT:
        return "its values come in several text nodes each, where they came in one"
    return None
