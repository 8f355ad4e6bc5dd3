"""What each kind of evidence saw, in plain words. A wording gives None when it has nothing true to say."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import expm1

from selheal_action.files.profile import Profile
from selheal_action.repair.checks import counted
from selheal_action.repair.evidence import Measures
from selheal_action.repair.quarry import Quarry, key
from selheal_action.repair.shapes import shape_distance

_KINDS = {"dated": "dates", "priced": "prices", "duration": "durations", "picture": "images", "address": "addresses"}


@dataclass(frozen=True)
class Seen:
    quarry: Quarry
    old: Profile
    new: Profile
    measures: Measures

    def quoted(self, text: str) -> str:
        """A baseline without values belongs to a private page, whose text no report may hold."""
        return f' "{text}"' if self.old.values else ""


Wordings = dict[str, Callable[[Seen], str | None]]


def _values_found(seen: Seen) -> str | None:
    measures, keys = seen.measures, seen.quarry.keys
    if measures["found"] > 0:
        new = set(map(key, seen.new.values[0]))
        known = max(keys, key=lambda known: len(known & new) / len(known))
        if len(known) == 1:
            return "the earlier value was found again"
        return f"{len(known & new)} of {len(known)} earlier values found again"
    if max(measures["held"], measures["snippets"]) >= 0.5:
        return "it holds the earlier text"
    return "its values are worded like the earlier ones" if max(measures["alike"], measures["terms"]) > 0.5 else None


def _kind(profile: Profile) -> str:
    named = next((kind for trait, kind in _KINDS.items() if profile.traits[trait] > 0.5), None)
    if named is None and profile.traits["digits"] > 0.5:
        return "numbers"
    return named or f"texts of about {counted(round(expm1(profile.traits['length'])), 'character')}"


def _same_shape(seen: Seen) -> str | None:
    if shape_distance(seen.old.traits, seen.new.traits) > 0.6:
        return None
    return f"its values have the same shape as before: {_kind(seen.new)}"


def _same_count(seen: Seen) -> str | None:
    return f"it yields {counted(seen.new.counts[0])}, as before" if seen.measures["same_count"] else None


def _same_names(seen: Seen) -> str | None:
    kept = sorted({*seen.old.words, *seen.old.near_words} & {*seen.new.words, *seen.new.near_words})
    return f"its markup is still named with {', '.join(kept[:3])}" if kept else None


def _meaning(seen: Seen) -> str | None:
    places = {"own": "its markup", "label": "its label", "column": "its column", "near": "the markup around it",
              "heading": "the heading above it", "opening": "its opening word"}  # fmt: skip
    named = (
        text for place, text in places.items() if seen.measures[f"role_{place}"] or seen.measures[f"named_{place}"] > 0
    )
    return next((f"{text} names this kind of field" for text in named), None)


def _same_labels(seen: Seen) -> str | None:
    phrases = {"column": "it is under the same column header", "label": "it follows the same label",
               "heading": "it is under the same heading"}  # fmt: skip
    same = (text + seen.quoted(getattr(seen.new, name)) for name, text in phrases.items() if seen.measures[name] > 0.8)
    return next(same, None)


def _stated(seen: Seen) -> str | None:
    facts = [fact for fact in (seen.quarry.role, *seen.quarry.stated_as) if fact and seen.new.facts.get(fact, 0) >= 0.6]
    return f"it agrees with the {facts[0].replace('_', ' ')} in the page's own metadata" if facts else None


def _same_structure(seen: Seen) -> str | None:
    shared = [tag for tag in seen.new.tags if tag in seen.old.tags and tag not in ("div", "span")]
    return (
        f"it is still in <{shared[0]}>"
        if shared
        else "it is built like the old element"
        if seen.measures["ancestry"] > 0.6
        else None
    )


def _place(seen: Seen) -> str | None:
    traits = seen.new.traits
    if traits["is_headline"]:
        return "it is the page's headline"
    if traits["prose_recall"] > 0.8:
        return "it covers the page's main text"
    return "it has much the same place on the page" if seen.measures["place_distance"] < 0.25 else None


def _complete(seen: Seen) -> str | None:
    return "it leaves out no element of its kind" if seen.new.traits["path_share"] == 1 else None


def _other_labels(seen: Seen) -> str | None:
    for name, what in (("column", "column header"), ("label", "label")):
        if getattr(seen.old, name) and getattr(seen.new, name) and seen.measures[name] < 0.8:
            return f"its {what} is{seen.quoted(getattr(seen.new, name))}, and was{seen.quoted(getattr(seen.old, name))}"
    return None


def _stated_otherwise(seen: Seen) -> str | None:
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
    "place": _place,
    "completeness": _complete,
}
AGAINST: Wordings = {
    "values": lambda seen: (
        "the other fields' earlier values are on the page, but it has none of this one's"
        if seen.measures["others_recur"] > 0.6 and seen.measures["held"] == 0
        else None
    ),
    "shape": lambda seen: (
        f"its values are {_kind(seen.new)}, and were {_kind(seen.old)}" if _kind(seen.new) != _kind(seen.old) else None
    ),
    "count": lambda seen: (
        None
        if seen.measures["same_count"]
        else f"it yields {counted(seen.new.counts[0])}, where there were {max(seen.old.counts)}"
    ),
    "names": lambda seen: "its markup shares no name with the old" if seen.measures["close_words"] == 0 else None,
    "labels": _other_labels,
    "backdrop": lambda seen: (
        "the page had this before, when it was not the field"
        if max(seen.measures["old_text"], seen.measures["old_place"]) > 0.5
        else None
    ),
    "metadata": _stated_otherwise,
    "place": lambda seen: "it lies in another part of the page" if seen.measures["place_distance"] > 0.25 else None,
    "completeness": lambda seen: "it leaves out elements of its kind" if seen.new.traits["path_share"] < 1 else None,
}
