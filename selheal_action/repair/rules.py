"""Faults that rule a set of elements out, whatever its score. They bind detection and repair alike."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping

from selheal_action.elements.backdrop import Backdrop
from selheal_action.elements.candidates import identity
from selheal_action.elements.index import Members, PageIndex
from selheal_action.elements.labels import path
from selheal_action.elements.landmarks import HIDDEN
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.relations import share_inside
from selheal_action.elements.roles import roles_in, vocabulary
from selheal_action.elements.shapes import spread
from selheal_action.files.profile import Profile
from selheal_action.files.spec import ITEM
from selheal_action.page.accessor import OWN
from selheal_action.ranking.evidence import known_values, likeness
from selheal_action.ranking.query import FieldQuery, terms
from selheal_action.repair.checks import violation
from selheal_action.repair.diagnose import underfill
from selheal_action.repair.familiar import has_label
from selheal_action.repair.sample import Sample

# At most one different address in five.
_PLACEHOLDER = 0.2
_SAME_LABEL = 0.8
# As a logarithm, about 150 characters. Longer text has links and emphasis, and comes in pieces, anyway.
SHORT = 5


def fault(old: Profile, profiler: Profiler, candidate: Candidate) -> str | None:
    new = profiler.describe(candidate)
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
    return _relabelled(old, new, profiler.index.text)


def cut_short(old: Profile, new: Profile) -> str | None:
    """These are the field's elements, so no other candidate gains by it, but their values are no longer whole."""
    was_whole = old.accessor == new.accessor == OWN and old.traits["length"] < SHORT and old.traits["own_text"] == 1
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


def stand_in(sample: Sample, name: str, found: Candidate) -> str | None:
    """Why a candidate is something else in the field's place. Earlier values, found again, overrule any such doubt."""
    query, new = sample.queries[name], sample.profiler.describe(found)
    if opposite := _opposite(query, new):
        return f"it is marked as the {opposite} one, and the field was not"
    if known_values(query, new)["found"] >= _KNOWN and len(set(query.earlier[0])) > (len(query.earlier[0]) > 1):
        return None
    return _beside_the_list(sample, query, new, found) or _replaced(sample, query, new, found)


def _named(profile: Profile) -> frozenset[str]:
    """The words on an element, in its label, and around a short value."""
    short = [value for values in profile.values for value in values[:1] if len(value) < 60]
    listed = {"rrp" for name in profile.names if _LIST_PRICE.search(name)}
    return frozenset(profile.words).union(listed, *map(words, (profile.label, profile.column, *short)))


def _opposite(query: FieldQuery, new: Profile) -> str | None:
    kind, marks = _OPPOSITES.get(query.role or "", (None, frozenset()))
    now = _named(new)
    says_both = query.role == "date" and "date" in roles_in(now - {"date", "datetime", "timestamp"})
    return kind if marks & now and not marks & _named(query.profile) and not says_both else None


def _beside_the_list(sample: Sample, query: FieldQuery, new: Profile, found: Candidate) -> str | None:
    old, backdrop = query.profile, query.backdrop
    if not sample.visit.baseline or sample.visit.baseline.kind != "list" or min(max(old.counts), new.counts[0]) < 2:
        return None
    if any(new.traits[region] == 1 > old.traits[region] for region in ("in_aside", "in_nav", "in_footer")):
        return "it lies in a sidebar, menu or footer, and the field did not"
    index, marks, first = sample.profiler.index, sample.profiler.landmarks, found.members[0]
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


def _replaced(sample: Sample, query: FieldQuery, new: Profile, found: Candidate) -> str | None:
    """A redesign renames and rewords everything. Where all else is as it was, a new name means a new thing."""
    old, private = query.profile, sample.page.settings.private
    others = sample.queries.keys() - {query.name}
    in_place = path(sample.profiler.index.elements[found.members[0]], classes=not private) in old.paths
    expected = {*query.described_words, *old.words}
    for what, was, now in changed_labels(old, new):
        reworded = words(now) & (words(was) | expected) or roles_in(words(now)) & (roles_in(words(was)) | {query.role})
        if _still_labels(sample, was) or (in_place and not reworded):
            return f'its {what} is "{now}", and was "{was}"'
    if query.role not in _ONE_OF_SEVERAL or len(others & sample.familiar) * 2 <= len(others) or in_place:
        return None
    gained = terms(new.values[0][:1]) - query.terms if query.role == "price" and query.earlier else frozenset()
    named = {word for word in new.words if len(word) > 3} | gained
    close = _named(new) | {*new.near_words} - {*old.near_words}
    fits = query.role in roles_in(close) or close & expected or new.facts.get(query.role, 0) >= 0.6
    if named and not fits and "time" not in new.tags:
        return "the rest of the page is as it was, and this is named as something else"
    return None


def _still_labels(sample: Sample, label: str) -> bool:
    index = sample.profiler.index
    return any(tag in ("th", "dt") and index.value(i) == label for i, tag in enumerate(index.tags))


_NEIGHBOURS = 2


def objection(name: str, sample: Sample, tried: Sample) -> str | None:
    """Why a new selector fails. `look` is a document as the old selectors see it, and `tried` as the new one does."""
    matches, old = tried.reading.matches[name], sample.visit.profiles.get(name)
    if (found := tried.current.get(name)) is None:
        return "it finds nothing on one of the pages"
    if (failed := violation(tried.page.fields[name], [match.value for match in matches])) or old is None:
        return failed
    settled = {other: sample.current[other] for other in sample.familiar - {name, ITEM} if other in sample.current}
    new, current = sample.profiler.describe(found), sample.current.get(name)
    return (
        fault(old, sample.profiler, found)
        or takes_another(old, sample.profiler.index, found, settled)
        or cut_short(old, new)
        or _takes_a_piece(old, sample, current, found)
        or stand_in(sample, name, found)
        or _swallows_headline(old, new)
        or _only_shortens(old, sample, current, found)
        or underfill(tried, name)
        or _splits(old, found, len(matches))
    )


def takes_another(old: Profile, index: PageIndex, own: Candidate, others: Mapping[str, Candidate]) -> str | None:
    """One element can't serve two fields that were apart."""
    for name, other in sorted(others.items()):
        apart = name in old.relations and not any(old.relations[name][:2])
        if apart and own.accessor == other.accessor and _shares_most(index, own.members, other.members):
            return f"these are the elements of {name}"
    return None


def _shares_most(index: PageIndex, own: Members, other: Members) -> bool:
    shared = {index.cores[i] for i in own} & {index.cores[i] for i in other}
    return len(shared) * 2 > len(own)


def _takes_a_piece(old: Profile, sample: Sample, current: Candidate | None, found: Candidate) -> str | None:
    """Where a value is now part own text and part child, the child is no more whole than the rest."""
    if current is None or not cut_short(old, sample.profiler.describe(current)):
        return None
    inside = share_inside(sample.profiler.index, found.members, current.members)
    return "it is only the part of each value that moved into a child element" if inside else None


def _only_shortens(old: Profile, sample: Sample, current: Candidate | None, found: Candidate) -> str | None:
    """One tag or author may be two tomorrow. Siblings in the field's own markup are not told apart by place alone."""
    index = sample.profiler.index
    if current is None or not set(identity(index, *found)) < set(identity(index, *current)):
        return None
    private, holder = sample.page.settings.private, index.climb(current.members[0], current.members[-1])
    unchanged = all(path(index.elements[i], classes=not private) in old.paths for i in spread(current.members, 32))
    return "it drops neighbours in the field's own markup" if unchanged and holder <= _NEIGHBOURS else None


def _swallows_headline(old: Profile, new: Profile) -> str | None:
    swallows = new.traits["holds_headline"] > old.traits["holds_headline"] and old.traits["total"] > SHORT + 1
    return "it takes in the page's headline, and the field did not" if swallows else None


def _splits(old: Profile, found: Candidate, strings: int) -> str | None:
    """A scraper that took one string for each value would now get only its first part."""
    came_whole = old.accessor != OWN or not old.traits["descendants"]
    if found.accessor == OWN and strings > len(found.members) and came_whole and old.traits["length"] < SHORT:
        return "its values come in several text nodes each, where they came in one"
    return None
