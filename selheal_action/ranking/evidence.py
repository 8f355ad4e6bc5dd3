"""The kinds of evidence that a candidate is the field. Each measures, and can say what it saw."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt

from rapidfuzz import fuzz
from rapidfuzz.distance import Postfix, Prefix

from selheal_action.elements.items import ITEM_TRAITS
from selheal_action.elements.landmarks import REGIONS
from selheal_action.elements.names import is_generated, words
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import FIGURES, SHAPE, is_url, spread, squash
from selheal_action.files.profile import Profile
from selheal_action.ranking.query import FieldQuery, caption, key, lasting_name, numbers, terms

Measures = dict[str, float]
# Stands for a measure that does not apply, such as agreement with metadata that the page lacks.
UNKNOWN = -1.0
_FIGURE = re.compile(r"\d[\d.,]*")
_SHORT_NUMBER = re.compile(r"\d[\d.,]{0,2}")
_WHOLE_NUMBER = re.compile(r"\d+(?:[.,]\d+)*[KkM]?")
_SLUG = re.compile(r"\w+(?:[-_]\w+){2,}")
_URL = re.compile(r"(?:(?:https?:)?//([^/]*))?(.*)", re.DOTALL)
_SEARCHED = 40_000
_FACTS = ("title", "summary", "site", "author", "updated", "price", "listed")
_TAGS = {f"is_{tag}": tag for tag in "h1 p a li time td span div img meta title figcaption".split()}


@dataclass(frozen=True)
class Evidence:
    name: str
    measure: Callable[[FieldQuery, Profile], Measures]
    traits: tuple[str, ...] = ()
    """Traits that the ranker sees as they are, and as a change from the baseline's."""


def known_values(query: FieldQuery, new: Profile) -> Measures:
    names = ("found", "familiar", "held", "held_whole", "alike", "snippets", "terms", "numbers", "prefix", "suffix")
    if not query.earlier:
        return dict.fromkeys(names, UNKNOWN)
    values = new.values[0]
    keys = set(map(key, set(values[:1000])))
    text = squash(" ".join(values)[:_SEARCHED])
    old, first = query.earlier[0][0].casefold(), values[0][:100].casefold()
    snippets = query.profile.snippets
    measured = (
        max(len(keys & known) / len(known) for known in query.keys),
        max(len(keys & known) / len(keys) for known in query.keys),
        max(share_held(known, text, values) for known in query.keys),
        float(len(first) > 2 and any(squash(first) in known for known in query.keys[0])),
        fuzz.ratio(old, first) / 100,
        sum(snippet in text for snippet in snippets) / len(snippets) if snippets else UNKNOWN,
        overlap(query.terms, terms(spread(values, 8))),
        overlap(query.numbers, numbers(first)),
        min(Prefix.similarity(old, first), 30) / 30,
        min(Postfix.similarity(old, first), 8) / 8,
    )
    return dict(zip(names, measured, strict=True))


def share_held(known: Collection[str], text: str, values: Sequence[str] = ()) -> float:
    """`text` is the values squashed. A short number must stand alone in them, since `8.2` is in `8.2K` by chance."""
    picked = spread(sorted(known), 12)
    held = [value for value in picked if value[:30] in text]
    if values and (short := set(filter(_SHORT_NUMBER.fullmatch, held))):
        return (len(held) - len(short.difference(_WHOLE_NUMBER.findall(" ".join(values)[:_SEARCHED])))) / len(picked)
    return len(held) / len(picked)


def value_shape(query: FieldQuery, new: Profile) -> Measures:
    old = query.profile
    return {
        "mask": max(fuzz.ratio(mask, new.masks[0]) for mask in old.masks) / 100,
        "masks": overlap(old.masks, new.masks),
        "same_unit": _unit(query.earlier[0][0]) == _unit(new.values[0][0]) if query.earlier else UNKNOWN,
        **_url_shape(query.earlier[0][0] if query.earlier else "", new.values[0][len(new.values[0]) // 2]),
        "same_way": old.accessor == new.accessor,
        "reads_attribute": bool(new.accessor.attribute),
    }


def _unit(value: str) -> str:
    return _FIGURE.sub("", squash(value[:30])) if _FIGURE.search(value[:30]) else ""


def _url_shape(old: str, new: str) -> Measures:
    if not (is_url(old) and is_url(new)):
        return dict.fromkeys(("url_folder", "url_shape", "url_host"), UNKNOWN)
    (old_host, old_path), (new_host, new_path) = (_URL.fullmatch(url[:100]).groups() for url in (old, new))  # type: ignore[union-attr]
    return {
        "url_folder": old_path.lstrip("./").partition("/")[0] == new_path.lstrip("./").partition("/")[0],
        "url_shape": fuzz.ratio(*(_SLUG.sub("-", _FIGURE.sub("9", path)) for path in (old_path, new_path))) / 100,
        "url_host": old_host == new_host,
    }


def count(query: FieldQuery, new: Profile) -> Measures:
    counts = query.profile.counts
    return {
        "same_count": new.counts[0] in counts,
        "same_multiplicity": (max(counts) > 1) == (new.counts[0] > 1),
    }


def markup_names(query: FieldQuery, new: Profile) -> Measures:
    old = query.profile
    old_close, new_close = {*old.words, *old.near_words}, {*new.words, *new.near_words}
    return {
        "names": overlap(old.names, new.names),
        "generated_names": any(name[0] == "." and is_generated(name[1:]) for name in set(old.names) & set(new.names)),
        "words": overlap(old.words, new.words),
        "words_kept": share(old.words, new_close),
        "near_words": overlap(old.near_words, new.near_words),
        "close_words": overlap(old_close, new_close),
        "all_words": overlap({*old_close, *old.far_words}, {*new_close, *new.far_words}),
        "inner_words": overlap(old.inner_words, new.inner_words),
        # A name that is on these elements and no others says far more than one that is all over the page.
        "sole_name": max(
            (new.rarity.get(n, 0) for n in new.names if lasting_name(n) in query.lasting_names), default=0
        ),
        "sole_word": max((new.rarity.get(word, 0) for word in old.words), default=UNKNOWN),
        "sole_asked": max((new.rarity.get(word, 0) for word in query.name_words), default=UNKNOWN),
        "sole_role": max(
            (new.rarity.get(w, 0) for w in new.words if query.role in roles_in(frozenset([w]))), default=0
        ),
        "words_inside": share(old.words, new.inner_words),
    }


def meaning(query: FieldQuery, new: Profile) -> Measures:
    """Whether the words on and around a candidate name this field, or another kind."""
    opening = words(new.values[0][0][:24]) if len(new.values[0][0]) < 60 else frozenset()
    places = {
        "own": frozenset(new.words),
        "near": frozenset(new.near_words),
        "far": frozenset(new.far_words),
        "inner": frozenset(new.inner_words),
        "label": words(new.label),
        "column": words(new.column),
        "beside": words(new.beside),
        "heading": words(new.heading),
        "opening": opening,
    }
    old = query.profile
    expected = roles_in(frozenset(old.words + old.near_words)) | {query.role}
    measures: Measures = {}
    for place, found in places.items():
        measures |= _meaning_in(place, found, query.role, expected, query.name_words)
    close = places["own"] | places["label"] | places["column"] | opening
    measures["described"] = min(len(query.described_words & (close | places["near"])), 3)
    measures["superseded"] = len((roles_in(close) - expected) & {"updated", "former"})
    measures["timed_otherwise"] = len((roles_in(close) - {query.role}) & {"total_time", "prep_time", "cook_time"})
    return measures


@lru_cache(maxsize=1024)
def _meaning_in(
    place: str, found: frozenset[str], role: str | None, expected: frozenset[str | None], name: frozenset[str]
) -> Measures:
    """A field's candidates have many of their surroundings in common."""
    roles = roles_in(found)
    return {
        f"role_{place}": role in roles,
        f"other_role_{place}": min(len(roles - expected - {"body", "link"}), 2),
        f"named_{place}": share(name, found),
    }


def labels(query: FieldQuery, new: Profile) -> Measures:
    old, said = query.profile, caption(new)
    return {
        "label": likeness(old.label, new.label),
        "column": likeness(old.column, new.column),
        "heading": likeness(old.heading, new.heading),
        "label_moved_in": likeness(old.label, new.values[0][0][: len(old.label)]),
        "label_moved_out": likeness(new.label, query.earlier[0][0][: len(new.label)] if query.earlier else ""),
        "column_words": overlap(words(old.column) | query.described_words, words(new.column)),
        "labelled": bool(new.label),
        "beside": likeness(old.beside, new.beside),
        "caption": overlap(query.caption, said),
        "caption_kept": share(query.caption, said),
        "caption_in_names": share(query.caption, {word[:3] for word in new.words}),
        "names_in_caption": share(said, {word[:3] for word in old.words}),
        "asked": overlap(query.asked, said),
        "caption_asked": share(said, query.asked | query.caption),
        "same_caption": bool(said) and said == query.caption,
    }


def metadata(query: FieldQuery, new: Profile) -> Measures:
    facts, role = new.facts, query.role or ""
    expected = {role, *query.stated_as}
    return {
        "stated": facts.get(role, UNKNOWN),
        "stated_before": query.profile.facts.get(role, UNKNOWN),
        "stated_as_before": max((facts.get(fact, UNKNOWN) for fact in query.stated_as), default=UNKNOWN),
        "stated_otherwise": max((score for fact, score in facts.items() if fact not in expected), default=UNKNOWN),
        **{f"stated_{fact}": facts.get(fact, UNKNOWN) for fact in _FACTS},
    }


def already_there(query: FieldQuery, new: Profile) -> Measures:
    """Whether the page had this text, this place or this label before, when they were not the field's."""
    backdrop, old = query.backdrop, query.profile
    if not backdrop:
        return dict.fromkeys(("old_text", "old_place", "old_label"), UNKNOWN)
    values = spread(new.values[0], 6)
    changed = (
        now for was, now in ((old.label, new.label), (old.column, new.column)) if was and likeness(was, now) < 0.8
    )
    return {
        "old_text": sum(map(backdrop.showed, values)) / len(values),
        "old_place": sum(map(backdrop.had_place, new.places)) / (len(new.places) or 1),
        "old_label": any(map(backdrop.showed, changed)),
    }


def structure(query: FieldQuery, new: Profile) -> Measures:
    old = query.profile
    return {
        "tags": overlap(old.tags, new.tags),
        "core_tag": old.tags[:1] == new.tags[:1],
        "ancestry": fuzz.ratio(old.tags + old.ancestry, new.tags + new.ancestry) / 100,
        "same_ancestry": Prefix.similarity(old.ancestry, new.ancestry) / 8,
        **{name: tag in new.tags for name, tag in _TAGS.items()},
    }


def surroundings(query: FieldQuery, new: Profile) -> Measures:
    old = query.profile
    same = [was == now for was, now in zip(old.slots, new.slots, strict=False)]
    return {
        "text_before": overlap(set(old.text_before), set(new.text_before)),
        "text_after": overlap(set(old.text_after), set(new.text_after)),
        "run_before": _run(old.text_before, new.text_before),
        "run_after": _run(old.text_after, new.text_after),
        "slot": any(same[:1]) if old.slots else UNKNOWN,
        "slots": sum(same) / len(old.slots) if old.slots else UNKNOWN,
        "slot_run": _run(old.slots, new.slots),
        "attributes": overlap(old.attributes, new.attributes),
    }


def _run(old: Sequence[Hashable], new: Sequence[Hashable]) -> float:
    """How far they are the same, from the nearest outwards."""
    return sqrt(Prefix.similarity(old, new) / max(len(old), 4)) if old else UNKNOWN


def no_measures(_query: FieldQuery, _new: Profile) -> Measures:
    return {}


def overlap(one: Collection[Hashable], other: Collection[Hashable]) -> float:
    if not one:
        return UNKNOWN
    return len(set(one).intersection(other)) / sqrt(len(one) * len(other)) if other else 0.0


def share(wanted: Collection[str], found: Collection[str]) -> float:
    return sum(map(found.__contains__, wanted)) / len(wanted) if wanted else UNKNOWN


def likeness(old: str, new: str) -> float:
    if not old or not new:
        return UNKNOWN if not old else UNKNOWN / 2
    return fuzz.ratio(old.casefold().rstrip(":： "), new.casefold().rstrip(":： ")) / 100


_WITHIN = (
    "descendants own_text link_share paragraph_share noise_share heading_level heading_within wrapped_in_link width"
)
_WHERE = (
    "depth asides hidden fills_parent repeated position extent from_headline is_headline holds_headline echoes "
    "climb_from_headline climb_to_headline from_prose past_prose climb_from_prose prose_recall prose_precision"
)
_LIKE_IT = [f"{kind}_{measure}" for kind in ("style", "path", "tag_path", "family") for measure in ("purity", "share")]
_EARLIER = [f"{kind}_earlier" for kind in ("style", "path", "tag_path", "family")]
_TEXT_SHARES = ("span_text_share", "holder_text_share", "region_text_share")
EVIDENCE = (
    Evidence("values", known_values),
    Evidence("shape", value_shape, (*SHAPE, *FIGURES)),
    Evidence("count", count, ("count", "total")),
    Evidence("names", markup_names),
    Evidence("meaning", meaning),
    Evidence("labels", labels),
    Evidence("metadata", metadata),
    Evidence("backdrop", already_there),
    Evidence("structure", structure, tuple(_WITHIN.split())),
    Evidence("surroundings", surroundings),
    Evidence("place", no_measures, (*_WHERE.split(), *(f"in_{region}" for region in REGIONS))),
    Evidence("item", no_measures, ITEM_TRAITS),
    Evidence(
        "completeness",
        no_measures,
        ("parents", "density", "odd_first", "odd_last", *_TEXT_SHARES, *_LIKE_IT, *_EARLIER),
    ),
)
