"""When a field is gone, its nearest look-alike scores well: shipping for the price, or best sellers for the results.

Such losses are too rare in real redesigns for the ranker to learn, so these rules say what gives a stand-in away.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from math import expm1

from selheal_action.elements.backdrop import place_digests
from selheal_action.elements.landmarks import HIDDEN
from selheal_action.elements.names import words
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import is_url, mask, spread
from selheal_action.files.profile import Profile
from selheal_action.ranking.evidence import known_values
from selheal_action.ranking.query import caption, terms
from selheal_action.repair.page_kind import shows_notice
from selheal_action.repair.results import ONLY_ORDER
from selheal_action.repair.rules.changes import A_FEW
from selheal_action.repair.rules.trial import Trial
from selheal_action.vocabulary.fields import CROWDED_ROLES, OPPOSITES
from selheal_action.vocabulary.regions import ASIDE_TAGS, NO_RESULTS, RECOMMENDATIONS

_KNOWN = 0.5
# As a logarithm, about 90 characters.
_TWIN_LENGTH = 4.5
# In characters.
_A_WORD, _SENTENCE = 16, 100
_LIST_PRICE = re.compile(r"\blist[-_]?price", re.IGNORECASE)
_LINK_TEXT = re.compile(r"""\ba(?::contains\(|\[[^\]@'"]*)["'](?P<text>[^"']+)["'][)\]]*(?:::attr\(href\)|/@href)$""")
_NOTICE_REACH = 400


def content_gone(trial: Trial) -> str | None:
    return "the page's content is gone, and a notice is in its place" if shows_notice(trial.sample) else None


def opposite(trial: Trial) -> str | None:
    role = trial.query.role
    kind, marks = OPPOSITES.get(role or "", (None, frozenset()))
    now, before = _named(trial.new), _named(trial.old) | trial.query.name_words
    says_both = role == "date" and "date" in roles_in(now - {"date", "datetime", "timestamp"})
    if marks & now and not marks & before and not says_both:
        return f"it is marked as the {kind} one, and the field was not"
    return None


def in_a_sidebar(trial: Trial) -> str | None:
    old, now = trial.old, [tag for tag in ASIDE_TAGS if trial.new.traits[f"in_{tag}"] == 1]
    moved = any(old.traits[f"in_{tag}"] != 1 and tag not in old.ancestry for tag in now)
    return "it lies in a sidebar, menu or footer, and the field did not" if moved and _is_new_list(trial) else None


def recommendations(trial: Trial) -> str | None:
    if (
        not _may_be_suggestions(trial)
        or (above := trial.sample.profiler.landmarks.heading_above(_first_row(trial))) is None
    ):
        return None
    heading, backdrop = trial.index.value(above), trial.query.backdrop
    # The list itself may always have been called "Most popular".
    is_unseen = (backdrop and not backdrop.showed(heading)) or trial.old.traits["partial"] == 1
    is_new = is_unseen and not RECOMMENDATIONS.search(trial.old.heading)
    if trial.is_redesigned and heading == trial.index.value(trial.sample.profiler.landmarks.headline):
        return None
    return "it lies under a new heading of recommendations" if is_new and RECOMMENDATIONS.search(heading) else None


def another_list(trial: Trial) -> str | None:
    """The field's heading is still on the page, and this is under one that was there too, for something else."""
    if not _is_new_list(trial) or trial.is_redesigned:
        return None
    index, marks, last = trial.index, trial.sample.profiler.landmarks, trial.candidate.members[-1]
    above = marks.heading_above(row := _first_row(trial))
    if above is None or above != marks.heading_above(trial.candidate.members[0]):
        return None  # its rows have headings of their own
    heading, before = index.value(above), trial.old.heading
    elsewhere = (i for i in marks.headings if not row <= i <= last and index.tags[i] == index.tags[above])
    if heading != before and trial.query.backdrop.showed(heading) and before in map(index.value, elsewhere):
        return "it is another list, which the page had before, under its own heading"
    return None


def no_results(trial: Trial) -> str | None:
    if not _may_be_suggestions(trial):
        return None
    index, regions = trial.index, trial.sample.profiler.landmarks.regions
    start = index.starts[_first_row(trial)]
    for notice in NO_RESULTS.finditer(index.text, max(start - _NOTICE_REACH, 0), start):
        holder = bisect_right(index.starts, notice.start()) - 1
        if not regions[holder] & HIDDEN and not trial.query.backdrop.showed(index.value(holder)):
            return "the page says that there are no results"
    return None


def named_otherwise(trial: Trial) -> str | None:
    """A redesign renames everything. Where all else is as it was, a new name means a new thing."""
    old, new, query, sample = trial.old, trial.new, trial.query, trial.sample
    others = sample.queries.keys() - {trial.name}
    if query.role not in CROWDED_ROLES or not trial.has_baseline or len(others & sample.familiar) * 2 <= len(others):
        return None
    gained = terms(new.values[0][:1]) - query.terms if query.role == "price" and query.earlier else frozenset()
    named = {word for word in new.words if len(word) > 3} | gained
    close = _named(new) | {*new.near_words} - {*old.near_words}
    fits = query.role in roles_in(close) or not close.isdisjoint({*query.described_words, *old.words})
    fits = fits or new.facts.get(query.role, 0) >= 0.6 or "time" in new.tags
    if named and not fits and not trial.is_in_place and not _has_known_values(trial):
        return "the rest of the page is as it was, and this is named as something else"
    return None


def other_rows(trial: Trial) -> str | None:
    """Two columns may hold much the same values, as games won and lost do. Earlier rows tell which is which."""
    theirs = trial.sample.visit.in_rows.get(trial.sample.document, {}).get(trial.name)
    if theirs and theirs.isdisjoint(trial.index.cores[i] for i in trial.candidate.members) and _has_known_values(trial):
        return "it has the earlier values, but not in the rows that they belong to"
    return None


def on_a_card(trial: Trial) -> str | None:
    """A page's own heading is not one of a run of links to other pages, even if an earlier value is."""
    old, now = trial.old, trial.new.traits
    was_heading = "h1" in old.tags and max(old.counts) == 1 and not old.traits["repeated"] > 0
    is_link = now["wrapped_in_link"] or "a" in trial.new.tags
    if was_heading and is_link and len(trial.values) / now["path_share"] > 2 and not now["is_headline"]:
        return "it is the name of another item, among several links"
    return None


def page_title(trial: Trial) -> str | None:
    """A site adds its own name to the `title`, or a slogan."""
    if (
        trial.offered is None
        or "title" not in trial.new.tags
        or not trial.has_baseline
        or trial.old.traits["in_head"] > 0
    ):
        return None
    is_more = trial.values[0] != trial.index.value(trial.sample.profiler.landmarks.headline)
    if is_more and "title" not in trial.old.tags and not _has_known_values(trial):
        return "it is the page's title element, and the field was in the page's text"
    return None


def another_attribute(trial: Trial) -> str | None:
    """A lazy image's real URL moves out of `src`. While the old attribute varies more, nothing has moved."""
    was, now = trial.old.accessor.attribute, trial.candidate.accessor.attribute
    if not (trial.offered and was and now) or was == now or len(trial.values) < 3:
        return None
    kept = [element.get(was, "") for element in trial.elements]
    if all(map(is_url, kept)) and len(set(kept)) > len(set(trial.values)):
        return f"it reads {now}, though {was} is still there, with more different values"
    return None


def another_link(trial: Trial) -> str | None:
    """The old selector told a row's links apart by their text, as `PDF` from `HTML`."""
    wanted = _LINK_TEXT.search(trial.query.field.selector.text)
    if not (trial.offered and wanted) or len(trial.values) < 2 or _has_known_values(trial):
        return None
    texts = [trial.index.value(i).casefold() for i in spread(trial.candidate.members, 8)]
    if len(set(texts)) == 1 and texts[0] and wanted["text"].casefold() not in texts[0]:
        return "its links have another text than the old selector asked for"
    return None


def one_of_two(trial: Trial) -> str | None:
    """Each row had two values in this markup, such as its first and last author. Either may be the one that is left."""
    old = trial.old
    had_twins = old.traits["path_share"] <= 0.5 and max(old.counts) > 3 and old.traits["density"] < 0.9
    if not (trial.offered and had_twins and trial.new.traits["path_share"] == 1 and trial.is_in_place):
        return None
    is_labelled = any(trial.observed.labels.get(place) == text for place, text in trial.old_labels.items())
    return None if is_labelled or _has_known_values(trial) else "the rows had two such values, and now have one"


def an_explanation(trial: Trial) -> str | None:
    """A tooltip or a help text stands by the field's label, and may well name its earlier value."""
    was, now = expm1(trial.old.traits["longest"]), min(map(len, trial.values), default=0)
    if trial.offered and was <= _A_WORD and now > _SENTENCE and trial.new.traits["sentence"] > 0.5:
        return "its values are sentences, where they were a word or two"
    return None


def only_order(trial: Trial) -> str | None:
    """Two new elements of one shape stand side by side, and nothing but their order says which is the field."""
    old, new, query = trial.old, trial.new, trial.query
    if not (trial.offered and trial.has_baseline) or new.tags == old.tags or new.traits["length"] > _TWIN_LENGTH:
        return None
    if trial.sample.visit.revisited:  # the values on a remembered page tell them apart
        return None
    names = frozenset(new.words + new.near_words) - {*old.near_words}
    is_named = query.role in roles_in(names) or not names.isdisjoint({*old.words, *query.described_words})
    is_stated = max(new.facts.values(), default=0) >= 0.6 or new.traits["is_headline"]
    if is_named or is_stated or caption(new) & (query.caption | query.asked) or _has_known_values(trial):
        return None
    some = spread(trial.candidate.members, 5)
    taken = {*trial.candidate.members, *(i for each in trial.others.values() for i in each.members)}
    return ONLY_ORDER if sum(_has_twin(trial, member, taken) for member in some) * 2 > len(some) else None


def _has_twin(trial: Trial, member: int, taken: set[int]) -> bool:
    """A twin that the page already had was not the field. Without a backdrop, any may be new."""
    index, accessor = trial.index, trial.candidate.accessor
    own = index.shell(member)[-1]
    element = index.elements[own]
    for twin in index.members(each for each in (element.getprevious(), element.getnext()) if each is not None):
        value = index.value(twin)
        if not value or accessor.attribute or not taken.isdisjoint(index.shell(twin)):
            continue
        is_alike = index.tags[twin] == index.tags[own] and mask(value) == mask(index.value(member, accessor))
        if is_alike and not trial.query.backdrop.had_place(place_digests(index, [twin], accessor)[0]):
            return True
    return False


def _has_known_values(trial: Trial) -> bool:
    """Earlier values, found again, overrule any doubt about a name or a place."""
    earlier = trial.query.earlier
    return known_values(trial.query, trial.new)["found"] >= _KNOWN and len(set(earlier[0])) > (len(earlier[0]) > 1)


def _is_new_list(trial: Trial) -> bool:
    baseline = trial.sample.visit.baseline
    is_list = baseline is not None and baseline.kind == "list" and max(trial.old.counts, default=0) > 1
    is_list = is_list or trial.old.traits["listed"] == 1
    return is_list and len(trial.candidate.members) > 1 and not _has_known_values(trial)


def _may_be_suggestions(trial: Trial) -> bool:
    """A redesign brings new headings and filters. Under those, a full list is still the list."""
    return _is_new_list(trial) and (len(trial.values) <= A_FEW or not trial.is_redesigned)


def _first_row(trial: Trial) -> int:
    first, second = trial.candidate.members[:2]
    return [first, *trial.index.ancestors(first)][max(trial.index.climb(first, second) - 1, 0)]


def _named(profile: Profile) -> frozenset[str]:
    """The words on an element, in its label, and around a short value."""
    short = [value for values in profile.values for value in values[:1] if len(value) < 60]
    listed = {"rrp" for name in profile.names if _LIST_PRICE.search(name)}
    label = "" if any(map(str.isdigit, profile.label)) else profile.label  # `Was $20` is the value before this one
    return frozenset(profile.words).union(listed, *map(words, (label, profile.column, *short)))
