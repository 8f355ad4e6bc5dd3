"""Why, in plain words. A kind of evidence is named only if the ranker's score depends on it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import expm1
from statistics import median_low

import numpy as np

from selheal_action.elements.profiler import Profiler
from selheal_action.elements.shapes import shape_distance
from selheal_action.files.profile import Profile
from selheal_action.ranking.evidence import EVIDENCE, Measures
from selheal_action.ranking.features import RowMeasures, tabulate
from selheal_action.ranking.model import Network, Numbers, Table
from selheal_action.ranking.query import FieldQuery, key
from selheal_action.ranking.shortlist import Shortlist
from selheal_action.wording import counted

# A change in score that multiplies the odds by about 1.5.
_TELLING = 0.4
_MOST = 3
# A report adds one more: why the old selector failed, or on how many pages.
_DECIDING = 2
# Texts are of another length when one is this many times the other.
_LONGER = 1.5
_RIVALS = {
    "none_share": "nothing on the page resembles the field closely, so it may be gone",
    "larger_share": "a larger set of elements fits too, so this may be only part of the field",
    "smaller_share": "a part of it fits too, so this may include more than the field",
    "apart_share": "another part of the page fits too",
}


@dataclass(frozen=True)
class Explanation:
    """Of one row of a shortlist."""

    profiler: Profiler
    scorer: Network
    recurring: Mapping[str, float]
    listed: Shortlist
    row: int
    features: Measures
    """What the reranker saw."""

    def in_favour(self) -> tuple[str, ...]:
        """The evidence on which it beats some rival, the widest margin first."""
        changes = -self._changes(self.listed.table.rows).min(axis=0)
        # A reviewer can check known values at a glance, so they come first whenever they counted.
        changes[0] = np.inf if changes[0] > _TELLING else changes[0]
        reasons = _worded(FOR, changes, self._comparison())
        if self.features["in_step"] > 0.5:
            reasons += ("it fills the records as it did, in step with the other fields",)
        return reasons[:_DECIDING] or ("no other candidate resembles the field as closely",)

    def against(self) -> tuple[str, ...]:
        """What keeps it from certainty. Only the likeliest rival is named, since the rivals exclude each other."""
        rival = max(_RIVALS, key=lambda name: self.features[name])
        doubts = [_RIVALS[rival]] if self.features[rival] > -3 else []
        return (*self._among_fields(), *self._differences(), *doubts)[:_MOST]

    def against_current(self, likelier: Measures | None) -> tuple[str, ...]:
        """For what the selector finds today. `likelier` has the features of a candidate that probably is the field."""
        details = (*self._differences(), *self._among_fields())
        if likelier is None or likelier["is_current"]:
            return details[:_DECIDING] or ("it still matches, but not what it used to",)
        if likelier["holds_current"] > 0.9:
            opening = "it matches only part of the field"
        elif likelier["within_current"] > 0.9:
            opening = "it matches more than the field"
        else:
            opening = "it matches something else, and the field is elsewhere on the page"
        return (opening, *details)[:_DECIDING]

    def _among_fields(self) -> list[str]:
        seen = self.features
        found = {
            "its values look more like another field's": seen["claimed"] > 0.3,
            "it overlaps another field, which it did not": seen["nested"] > 0.5 > seen["claimed"],
            "it does not fill the records as it did": seen["miscounted"] > 0.4 or seen["unaligned"] > 0.2,
        }
        return [reason for reason, holds in found.items() if holds]

    def _differences(self) -> tuple[str, ...]:
        """The evidence on which the field as it was recorded would score higher."""
        seen = self._comparison()
        ideal = replace(seen.old, values=seen.old.values or seen.new.values)
        rows = tabulate(seen.query, [seen.new, ideal], self.recurring, np.zeros((2, 2), dtype=np.float32)).rows
        return _worded(AGAINST, self._changes(self.listed.table.rows[self.row] + rows[1:] - rows[:1])[0], seen)

    def _changes(self, others: Numbers) -> Numbers:
        """For each of the other rows, how the score moves when each kind of evidence in turn is taken from it."""
        names, rows = self.listed.table
        return self.scorer.changes(Table(names, rows[[self.row]]), Table(names, others), [k.name for k in EVIDENCE])

    def _comparison(self) -> Comparison:
        query, new = self.listed.query, self.profiler.describe(self.listed.candidates[self.row])
        return Comparison(query, query.profile, new, RowMeasures(self.listed.table, self.row))


def _worded(wordings: Wordings, changes: Numbers, seen: Comparison) -> tuple[str, ...]:
    telling = [EVIDENCE[place].name for place in np.argsort(-changes, kind="stable") if changes[place] > _TELLING]
    return tuple(filter(None, (wordings[name](seen) for name in telling if name in wordings)))[:_MOST]


_KINDS = {"dated": "dates", "priced": "prices", "duration": "durations", "picture": "images", "address": "URLs"}


@dataclass(frozen=True)
class Comparison:
    query: FieldQuery
    old: Profile
    new: Profile
    measures: RowMeasures

    def quoted(self, text: str) -> str:
        """A baseline without values belongs to a private page, whose text no report may hold."""
        return f' "{text}"' if self.old.values else ""


Wordings = dict[str, Callable[[Comparison], str | None]]


def _values_found(seen: Comparison) -> str | None:
    keys = seen.query.keys
    if seen.measures["found"] > 0:
        new = set(map(key, seen.new.values[0]))
        known = max(keys, key=lambda known: len(known & new) / len(known))
        if len(known) == 1:
            return "the earlier value was found again"
        return f"{len(known & new)} of {len(known)} earlier values found again"
    if max(seen.measures["held"], seen.measures["snippets"]) >= 0.5:
        return "it holds the earlier text"
    return (
        "its values are worded like the earlier ones"
        if max(seen.measures["alike"], seen.measures["terms"]) > 0.5
        else None
    )


def _kind(profile: Profile) -> str:
    if profile.masks and all(re.fullmatch(r"[^@/ ]+@[^@/ ]*", mask) for mask in profile.masks):
        return "e-mail addresses"
    # A URL may hold a date, and `29/03/2026` has the form of one.
    kinds = [kind for trait, kind in _KINDS.items() if profile.traits[trait] > 0.5]
    named = next(iter(reversed(kinds) if profile.accessor.attribute in ("href", "src") else kinds), None)
    return named or ("numbers" if profile.traits["digits"] > 0.5 else "texts")


def _other_shape(seen: Comparison) -> str | None:
    if _kind(seen.new) != _kind(seen.old):
        return f"its values are {_kind(seen.new)}, and were {_kind(seen.old)}"
    now, before = (expm1(profile.traits["length"]) for profile in (seen.new, seen.old))
    if now > _LONGER * before or before > _LONGER * now:
        return f"its values have about {counted(round(now), 'character')}, and had {round(before)}"
    return None


def _same_shape(seen: Comparison) -> str | None:
    if _other_shape(seen) or shape_distance(seen.old.traits, seen.new.traits) > 0.6:
        return None
    kind = _kind(seen.new)
    return f"its values are {'texts of much the same length' if kind == 'texts' else kind}, as before"


def _other_count(seen: Comparison) -> str | None:
    now, before = seen.new.counts[0], median_low(seen.old.counts)
    if seen.measures["same_count"] or now == before or seen.old.traits["listed"] == 1:
        return None
    return f"it gives {counted(now)}, where there {'was' if before == 1 else 'were'} {before}"


def _same_count(seen: Comparison) -> str | None:
    count = 0 if seen.old.traits["listed"] == 1 else seen.new.counts[0]
    return f"it gives {count} values, as before" if seen.measures["same_count"] and count > 1 else None


def _same_names(seen: Comparison) -> str | None:
    kept = sorted({*seen.old.words, *seen.old.near_words} & {*seen.new.words, *seen.new.near_words})
    return f"its markup is still named with {', '.join(kept[:3])}" if kept else None


def _meaning(seen: Comparison) -> str | None:
    places = {"own": "its markup", "label": "its label", "column": "its column", "near": "the markup around it",
              "heading": "the heading above it", "opening": "its opening word"}  # fmt: skip
    named = (
        text for place, text in places.items() if seen.measures[f"role_{place}"] or seen.measures[f"named_{place}"] > 0
    )
    return next((f"{text} names this kind of field" for text in named), None)


def _same_labels(seen: Comparison) -> str | None:
    phrases = {"column": "it is under the same column header", "label": "it follows the same label",
               "heading": "it is under the same heading"}  # fmt: skip
    same = (text + seen.quoted(getattr(seen.new, name)) for name, text in phrases.items() if seen.measures[name] > 0.8)
    return next(same, None)


def _stated(seen: Comparison) -> str | None:
    facts = [fact for fact in (seen.query.role, *seen.query.stated_as) if fact and seen.new.facts.get(fact, 0) >= 0.6]
    return f"it agrees with the {facts[0].replace('_', ' ')} in the page's own metadata" if facts else None


def _same_structure(seen: Comparison) -> str | None:
    shared = [tag for tag in seen.new.tags if tag in seen.old.tags and tag not in ("div", "span")]
    return (
        f"it is still in <{shared[0]}>"
        if shared
        else "it is built like the old element"
        if seen.measures["ancestry"] > 0.6
        else None
    )


def _same_surroundings(seen: Comparison) -> str | None:
    if seen.measures["slot_run"] > 0.7:
        return "it has the same place among the elements around it"
    is_same = max(seen.measures["run_before"], seen.measures["run_after"]) > 0.6
    return "it is next to the same words" if is_same else None


def _place(seen: Comparison) -> str | None:
    traits = seen.new.traits
    if traits["is_headline"]:
        return "it is the page's headline"
    if traits["prose_recall"] > 0.8:
        return "it covers the page's main text"
    return "it has much the same place on the page" if seen.measures["place_distance"] < 0.25 else None


def _complete(seen: Comparison) -> str | None:
    return "it leaves out no element of its kind" if seen.new.traits["path_share"] == 1 < seen.new.counts[0] else None


def _other_labels(seen: Comparison) -> str | None:
    for name, what in (("column", "column header"), ("label", "label")):
        if getattr(seen.old, name) and getattr(seen.new, name) and seen.measures[name] < 0.8:
            now, before = (seen.quoted(getattr(profile, name)) for profile in (seen.new, seen.old))
            return f"its {what} is{now}, and was{before}" if now else f"its {what} has changed"
    return None


def _stated_otherwise(seen: Comparison) -> str | None:
    if 0 <= seen.measures["stated"] < 0.5 <= seen.measures["stated_before"]:
        return "it does not agree with the page's own metadata, as the field did"
    return None


FOR: Wordings = {
    "values": _values_found,
    "shape": _same_shape,
    "count": _same_count,
    "names": _same_names,
    "meaning": _meaning,
    "labels": _same_labels,
    "metadata": _stated,
    "structure": _same_structure,
    "surroundings": _same_surroundings,
    "place": _place,
    "completeness": _complete,
}
AGAINST: Wordings = {
    "values": lambda seen: (
        "the other fields' earlier values are on the page, but it has none of this one's"
        if seen.measures["others_recur"] > 0.6 and seen.measures["held"] == 0
        else None
    ),
    "shape": _other_shape,
    "count": _other_count,
    "names": lambda seen: "its markup shares no name with the old" if seen.measures["close_words"] == 0 else None,
    "labels": _other_labels,
    "backdrop": lambda seen: (
        "the page had this before, when it was not the field"
        if max(seen.measures["old_text"], seen.measures["old_place"]) > 0.5
        else None
    ),
    "metadata": _stated_otherwise,
    "place": lambda seen: "it lies in another part of the page" if seen.measures["place_distance"] > 0.25 else None,
    "completeness": lambda seen: (
        "it leaves out elements of its kind"
        if seen.new.traits["path_share"] < 1 == seen.old.traits["path_share"]
        else None
    ),
}
