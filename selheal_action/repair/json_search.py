"""Where a `json` field's value has gone, judged by its known values, its keys and the object around it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median_low
from typing import NamedTuple

from selheal_action.convert.json_data import as_text, data_in
from selheal_action.convert.leaves import Leaf, leaves
from selheal_action.convert.paths import path_to, positions
from selheal_action.elements.names import words
from selheal_action.files.profile import Profile
from selheal_action.files.spec import FieldSpec, ValueKey
from selheal_action.page.document import Document
from selheal_action.page.selector import Match, Selector, matches_on
from selheal_action.repair.json_fields import json_problem, keys_of, mark, plain_key, recorded, shape, stored
from selheal_action.repair.reading import holders
from selheal_action.repair.results import Suggestion
from selheal_action.repair.sample import Sample, Visit
from selheal_action.scrub import scrub
from selheal_action.wording import SAMPLE_LENGTH

# Three grades of evidence, not a trained model's figures. Only the first is adopted unasked.
SURE, LIKELY, POSSIBLE = 0.97, 0.6, 0.3
# A shorter value, such as 0, 4.5 or EUR, recurs by chance.
TELLING = 5
_SAME_OBJECT = 0.6
_TRIED = 12
_AN_ID = re.compile(r"\d{3}")


class JsonPlace(NamedTuple):
    confidence: float
    selector: Selector
    path: str
    reason: str


def json_suggestions(visit: Visit, name: str, failing: Sequence[Sample], working: Sequence[Sample]) -> list[Suggestion]:
    """Best first. `visit` has the item that the field will be read in."""
    if (old := recorded(visit, name)) is None:
        return []
    documents = [*visit.revisited, *(sample.document for sample in failing)]
    places = [place for document in documents for place in _places(visit, name, old, document)]
    distinct = {(each.selector, each.path): each for each in sorted(places, key=lambda each: each.confidence)}
    best = sorted(distinct.values(), key=lambda each: (-each.confidence, len(each.path)))[:_TRIED]
    by_values: dict[str, Suggestion] = {}
    for place in best:
        suggestion, values = _verified(visit, name, place, failing, working)
        if any(values):
            by_values.setdefault(repr(values), suggestion)
    found = sorted(by_values.values(), key=lambda each: (-each.confidence, each.objection is not None))
    if (sure := sum(each.confidence == SURE for each in found)) > 1:  # different values can't both be right
        found = [replace(each, confidence=min(each.confidence, 1 / sure)) for each in found]
    return found


def has_moved(sample: Sample, name: str) -> bool:
    """Whether an optional field that is on none of today's pages is plainly somewhere else in the data."""
    visit = sample.visit
    if any(each.found[name][1] for each in visit.samples):
        return False
    return any(each.confidence == SURE and not each.objection for each in json_suggestions(visit, name, [sample], []))


def scripts(field: FieldSpec, document: Document) -> dict[Selector, list[Match]]:
    """Selectors that between them reach the document's JSON, with what each matches."""
    found = {}
    for script in document.root.iter("script"):
        name, kind = script.get("id") or "", script.get("type") or ""
        if "ld+json" not in kind and re.fullmatch(r"[A-Za-z_][A-Za-z_-]*", name):
            test = "id", name
        elif re.fullmatch(r"[\w/+.-]*json", kind):
            test = "type", kind
        else:
            continue
        css = "script#{1}" if test[0] == "id" else 'script[{}="{}"]'
        text = ('//script[@{}="{}"]' if field.selector.is_xpath else css).format(*test)
        if field.selector.reads_strings and field.selector.dialect.is_parsel:
            text += "/text()" if field.selector.is_xpath else "::text"
        if (selector := replace(field.selector, text=text)) not in found:
            found[selector] = matches_on(document, selector)
    return found


def leaves_in(document: Document, matches: Sequence[Match]) -> Iterator[Leaf]:
    return (leaf for match in matches for leaf in leaves(data_in(document, match)))


def _places(visit: Visit, name: str, old: Profile, document: Document) -> Iterator[JsonPlace]:
    page, field = visit.page, visit.page.fields[name]
    own = holders(page, name, document)
    sources = {field.selector: own}
    if not page.in_records(name) and all(data_in(document, match) is None for match in own):
        sources = scripts(field, document)
    many = field.many or (max(old.counts) > 1 and not page.in_records(name) and "[" in (field.json or ""))
    judge = _Judge(visit, old, many)
    for selector, matches in sources.items():
        among_others = len(matches) > 1 and not page.in_records(name)
        for leaf in leaves_in(document, matches):
            if graded := judge.grade(leaf):
                yield JsonPlace(graded[0], selector, path_to(leaf, many=many, among_others=among_others), graded[1])


class _Judge:
    def __init__(self, visit: Visit, old: Profile, many: bool) -> None:
        self.visit, self.old, self.many = visit, old, many
        self.values = {value for values in old.values for value in values}
        self.openings = {value[:3] for value in self.values}
        self.key = old.ancestry[0] if old.ancestry else ""
        self._objects: dict[int, bool] = {}
        self._keys: dict[str, str] = {}

    def grade(self, leaf: Leaf) -> tuple[float, str] | None:
        if not (keys := leaf.keys) or (graded := self._grade(leaf, keys, as_text(leaf.value))) is None:
            return None
        by_place = not self.many and positions(leaf) != self.old.names
        by_id = any(_AN_ID.search(key) and self._stored(key) not in self.old.ancestry for key in keys)
        outermost = set(self.old.near_words)
        in_another_thing = bool(outermost) and outermost.isdisjoint(stored(self.visit, leaf.types))
        is_held_back = graded[0] > LIKELY and (by_place or by_id or in_another_thing or self._is_detour(leaf))
        return (LIKELY, graded[1]) if is_held_back else graded

    def _is_detour(self, leaf: Leaf) -> bool:
        """Whether the old way is still there, and this one turns off it, as the way to a related product does."""
        old, above = self.old, leaf.objects[:-1]
        if above and self._stored(above[-1][1]) == self.key != self._stored(leaf.keys[-1]):
            above.pop()  # the value has become an object
        turns = [owner for owner, key in above if self._stored(key) not in old.ancestry]
        if any(not keys_of(self.visit, owner).isdisjoint(old.ancestry[1:]) for owner in turns):
            return True
        added = above[: max(len(above) - len(old.ancestry[1:]), 0)] if turns else []
        top = set(old.far_words) - {self.key}
        return any(len(keys_of(self.visit, owner) & top) >= _SAME_OBJECT * len(top) > 0 for owner, _ in added)

    def _grade(self, leaf: Leaf, keys: list[str], text: str) -> tuple[float, str] | None:
        old, own = self.old, self._stored(keys[-1])
        is_known = text[:3] in self.openings and scrub(text)[:SAMPLE_LENGTH] in self.values
        is_under_key = len(keys) > 1 and self._stored(keys[-2]) == self.key
        in_same_object = self._is_same_object(leaf)
        if not (is_known or own == self.key or is_under_key or in_same_object):
            return None
        if not is_known and shape(text) not in old.masks:
            return None
        if self._was_there(leaf) or (in_same_object and own != self.key and own in old.keys):
            return (POSSIBLE, "it holds the same value, but was there before") if is_known else None
        if own == self.key and in_same_object:
            return SURE if self._is_no_twin(leaf) else LIKELY, "it has the same key, in an object like the old one"
        if is_known:
            is_beside = in_same_object or is_under_key or own == self.key
            is_sure = len(text) >= TELLING and is_beside and self._is_no_twin(leaf)
            return SURE if is_sure else LIKELY if is_beside else POSSIBLE, "it holds a value that the baseline knows"
        if is_under_key or (in_same_object and words(keys[-1]) & set(old.words)):
            return LIKELY, "its key is like the old one, and stands in the same place"
        return POSSIBLE, "it has the same key" if own == self.key else "it has a new key in the same object"

    def _is_no_twin(self, leaf: Leaf) -> bool:
        """Where an object like the old one stood elsewhere too, only the way to it tells them apart, if that."""
        way, old = iter(map(self._stored, reversed(leaf.keys))), self.old
        is_on_the_way = all(key in way for key in old.ancestry[1:]) and len(leaf.types) <= old.traits.get("typed", 0)
        return not old.traits.get("doubles") and (is_on_the_way or not old.traits.get("twins"))

    def _was_there(self, leaf: Leaf) -> bool:
        """Whether more of its way's end is that of another value than is the field's. The whole may have moved."""
        others, own = self.old.paths, self.old.kinds
        marks = (mark(leaf, start) for start in range(len(leaf.keys)))
        return next((each in others for each in marks if each in others or each in own), False)

    def _is_same_object(self, leaf: Leaf) -> bool:
        owner = id(next(each for each in reversed(leaf.parents) if isinstance(each, dict)))
        if owner not in self._objects:
            now, before = set(map(self._stored, leaf.siblings)) - {self.key}, set(self.old.keys) - {self.key}
            types = stored(self.visit, leaf.types[-1:])
            same_type = not (types and self.old.tags) or types[0] in self.old.tags
            self._objects[owner] = (
                same_type and bool(before) and len(now & before) >= _SAME_OBJECT * max(len(before), len(now) - 1)
            )
        return self._objects[owner]

    def _stored(self, key: str) -> str:
        if key not in self._keys:
            self._keys[key] = stored(self.visit, [plain_key(key)])[0]
        return self._keys[key]


def _verified(
    visit: Visit, name: str, place: JsonPlace, failing: Sequence[Sample], working: Sequence[Sample]
) -> tuple[Suggestion, list[list[str]]]:
    keys = (ValueKey("json", place.path),) if place.path != visit.page.fields[name].json else ()
    trial = replace(visit, page=visit.page.with_selectors({name: place.selector}).with_value_keys({name: keys}))
    tried = [Sample(trial, sample.document) for sample in failing]
    values = [sample.found[name][1] for sample in tried]
    objections = [json_problem(sample, name) for sample in tried]
    if any(Sample(trial, each.document).found[name][1] != each.found[name][1] for each in working):
        objections.append("it changes the values on a page where the old path works")
    others = (f for other, f in visit.page.fields.items() if other != name)
    if any(
        (f.selector, f.json, f.regex) == (place.selector, place.path, visit.page.fields[name].regex) for f in others
    ):
        objections.append("it is another field's path")
    shown = visit.preview(values)
    count, objection = median_low(map(len, values)), next(filter(None, objections), None)
    return Suggestion(place.selector, place.confidence, count, shown, (place.reason,), objection, (), keys), values
