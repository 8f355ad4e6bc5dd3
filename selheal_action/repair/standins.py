"""When a field is gone, its nearest look-alike scores well: shipping for the price, or best sellers for the results.

Such losses are too rare in real redesigns for the ranker to learn, so these rules say what gives a stand-in away.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from selheal_action.files.profile import Profile
from selheal_action.repair.evidence import known_values
from selheal_action.repair.faults import changed_labels
from selheal_action.repair.landmarks import HIDDEN
from selheal_action.repair.looking import Look
from selheal_action.repair.names import words
from selheal_action.repair.quarry import Quarry, terms
from selheal_action.repair.roles import roles_in, vocabulary
from selheal_action.repair.surroundings import path
from selheal_action.repair.survey import Candidate

_KNOWN = 0.5
# A page is likely to show other values of these kinds, and of just the same shape.
_ONE_OF_SEVERAL = frozenset({"price", "date", "updated", "author", "total_time", "prep_time", "cook_time", "next"})
_OPPOSITES = {
    "date": ("updated", frozenset(vocabulary("updated"))),
    "next": ("previous", frozenset("prev previous back zurück précédent anterior назад".split())),
    "price": ("former", frozenset(vocabulary("former")) - {"regular"}),
}
_SUGGESTED = re.compile(
    r"also like|recommend|popular|related|similar|best.?sell|recently viewed|most read|trending|empf[oe]hl|beliebt|"
    r"ähnlich|recomm?[ae]nd|aimerez|gustar|consigliat|похож|рекоменд|おすすめ|人気|関連|ランキング|推荐|热门|추천|인기",
    re.IGNORECASE,
)
_NO_RESULTS = re.compile(
    r"\b(?:no|0) \w*\s?(?:results|matches|\w+ (?:were )?(?:found|match))|nothing (?:found|match)|"
    r"keine (?:treffer|ergebnisse)|aucun résultat|(?:sin|no hay) resultados|nessun risultato|nenhum resultado|"
    r"не найдено|見つかりません|該当する\w+はありません|没有找到|결과가 없",
    re.IGNORECASE,
)
_LIST_PRICE = re.compile(r"\blist[-_]?price", re.IGNORECASE)
_NOTICE_REACH = 400


def stand_in(look: Look, name: str, found: Candidate) -> str | None:
    """Why a candidate is something else in the field's place. Earlier values, found again, overrule any such doubt."""
    quarry, new = look.quarries[name], look.survey.describe(found)
    if opposite := _opposite(quarry, new):
        return f"it is marked as the {opposite} one, and the field was not"
    if known_values(quarry, new)["found"] >= _KNOWN and len(set(quarry.samples[0])) > (len(quarry.samples[0]) > 1):
        return None
    return _beside_the_list(look, quarry, new, found) or _replaced(look, quarry, new, found)


def _named(profile: Profile) -> frozenset[str]:
    """The words on an element, in its label, and around a short value."""
    short = [value for values in profile.values for value in values[:1] if len(value) < 60]
    listed = {"rrp" for name in profile.names if _LIST_PRICE.search(name)}
    return frozenset(profile.words).union(listed, *map(words, (profile.label, profile.column, *short)))


def _opposite(quarry: Quarry, new: Profile) -> str | None:
    kind, marks = _OPPOSITES.get(quarry.role or "", (None, frozenset()))
    now = _named(new)
    says_both = quarry.role == "date" and "date" in roles_in(now - {"date", "datetime", "timestamp"})
    return kind if marks & now and not marks & _named(quarry.profile) and not says_both else None


def _beside_the_list(look: Look, quarry: Quarry, new: Profile, found: Candidate) -> str | None:
    old, backdrop = quarry.profile, quarry.backdrop
    if not look.visit.baseline or look.visit.baseline.kind != "list" or min(max(old.counts), new.counts[0]) < 2:
        return None
    if any(new.traits[region] == 1 > old.traits[region] for region in ("in_aside", "in_nav", "in_footer")):
        return "it lies in a sidebar, menu or footer, and the field did not"
    index, marks, first = look.survey.index, look.survey.landmarks, found.members[0]
    row = [first, *index.ancestors(first)][max(index.climb(first, found.members[1]) - 1, 0)]
    heading = "" if (above := marks.heading_above(row)) is None else index.value(above)
    # The list itself may always have been called "Most popular".
    if _SUGGESTED.search(heading) and backdrop and not backdrop.showed(heading) and not _SUGGESTED.search(old.heading):
        return "it lies under a new heading of recommendations"
    for notice in _NO_RESULTS.finditer(index.text, max(index.starts[row] - _NOTICE_REACH, 0), index.starts[row]):
        holder = bisect_right(index.starts, notice.start()) - 1
        if not marks.regions[holder] & HIDDEN and not backdrop.showed(index.value(holder)):
            return "the page says that there are no results"
    return None


def _replaced(look: Look, quarry: Quarry, new: Profile, found: Candidate) -> str | None:
    """A redesign renames and rewords everything. Where all else is as it was, a new name means a new thing."""
    old, private = quarry.profile, look.page.settings.private
    others = look.quarries.keys() - {quarry.name}
    in_place = path(look.survey.index.elements[found.members[0]], classes=not private) in old.paths
    expected = {*quarry.described_words, *old.words}
    for what, was, now in changed_labels(old, new):
        reworded = words(now) & (words(was) | expected) or roles_in(words(now)) & (roles_in(words(was)) | {quarry.role})
        if _still_labels(look, was) or (in_place and not reworded):
            return f'its {what} is "{now}", and was "{was}"'
    if quarry.role not in _ONE_OF_SEVERAL or len(others & look.familiar) * 2 <= len(others) or in_place:
        return None
    gained = terms(new.values[0][:1]) - quarry.terms if quarry.role == "price" and quarry.samples else frozenset()
    named = {word for word in new.words if len(word) > 3} | gained
    close = _named(new) | {*new.near_words} - {*old.near_words}
    fits = quarry.role in roles_in(close) or close & expected or new.facts.get(quarry.role, 0) >= 0.6
    if named and not fits and "time" not in new.tags:
        return "the rest of the page is as it was, and this is named as something else"
    return None


def _still_labels(look: Look, label: str) -> bool:
    index = look.survey.index
    return any(tag in ("th", "dt") and index.value(i) == label for i, tag in enumerate(index.tags))
