"""One field on one document, measured for what should stay constant."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import starmap

from selheal_action.elements.constants import leftovers, markup
from selheal_action.elements.constants.values import json_keys, url_measures, value_measures
from selheal_action.elements.labels import column, grid_column, paired
from selheal_action.elements.privacy import label_digest
from selheal_action.elements.shapes import is_url, spread
from selheal_action.files.profile import UNKNOWN_FIELD, Profile
from selheal_action.page import bulk
from selheal_action.page.accessor import Accessor
from selheal_action.page.document import Document, Element
from selheal_action.page.memo import memoized
from selheal_action.repair.sample import Sample
from selheal_action.scrub import scrub
from selheal_action.vocabulary.money import AMOUNT

_SAMPLED, _KINDS = 3, 8
_PROSE = 150
_OPENING = re.compile(r"[^\W\d_][^\d:：]{1,24}[:：](?!//)")


class Observation:
    """`sample` says where the records and the other fields are."""

    def __init__(
        self, sample: Sample, name: str, elements: Sequence[Element], values: Sequence[str], accessor: Accessor
    ) -> None:
        self.sample, self.name, self.elements, self.values, self.accessor = sample, name, elements, values, accessor

    @cached_property
    def measures(self) -> dict[str, float]:
        """A measure that does not apply to such a field is left out."""
        # Of the page's other fields, only a list's measures depend on where they are.
        fields = () if len(self.elements) == 1 or self.is_prose else self.sample.page.all_fields.values()
        selectors = tuple((each.selector, each.exclude) for each in fields)
        key = (self.name, self.accessor, tuple(self.elements), tuple(self.values), selectors)
        if key not in (known := _measured(self.sample.document)):
            known[key] = self._measure()
        return known[key]

    def _measure(self) -> dict[str, float]:
        values, elements = self.values, self.elements
        found = value_measures(values) | self._of_elements()
        if self.accessor.kind == "text":
            found["unclosed"] = any(markup.holds_the_next(each) for each in elements if len(each))
        if self.accessor.attribute and is_url(values[len(values) // 2]):
            found |= url_measures(values)
        if self.accessor.attribute == "src":
            found["stand_in"] = markup.is_stand_in(elements[-1], values[-1])
        if self.is_prose:
            found |= leftovers.prose_measures(elements, values) | {"brevity": 1 / sum(map(len, values))}
        elif len(elements) > 1:
            found |= leftovers.row_measures(
                self.rows, elements, values, self.accessor, lambda each: each in self._taken
            )
            found |= _of_rows(self.sample, tuple(self.rows))
        if self.is_price:
            some = spread(list(zip(elements, values, strict=True)), _KINDS)
            found["undercut"] = sum(starmap(markup.is_undercut, some)) / len(some)
            found["amounts"] = min(map(markup.amounts_in, self.boxes))
        if len(elements) == 1 and not self.is_prose:
            found["follows_link"] = markup.follows_link(elements[0])
        return found

    @cached_property
    def _taken(self) -> set[Element]:
        others = (self.sample.found[name][0] for name in self.sample.page.fields if name != self.name)
        return {element for found in others for element in found} - set(self.elements)

    @cached_property
    def is_prose(self) -> bool:
        """One long text, or the paragraphs of one."""
        values, elements = self.values, self.elements
        together = len(elements) == 1 or elements[0].getparent() is elements[1].getparent()
        is_text = not self.accessor.attribute and elements[0].tag not in ("script", "li", "tr", "td")
        return is_text and together and sum(map(len, values)) > _PROSE and max(map(len, values)) > _PROSE / 2

    @cached_property
    def is_price(self) -> bool:
        value = self.values[len(self.values) // 2]
        return len(value) < 40 and AMOUNT.search(value) is not None

    @cached_property
    def rows(self) -> list[Element]:
        return leftovers.rows_of(self.elements)

    @cached_property
    def boxes(self) -> list[Element]:
        """Around a few of the values, what a reader takes in with each."""
        return list(spread(self.rows, _SAMPLED)) if len(self.elements) > 1 else [markup.box_of(self.elements[0])]

    @cached_property
    def labels(self) -> dict[str, str]:
        """To compare with the baseline's."""
        old = self._old.labels
        return {place: _in_form_of([old.get(place, "")], text) for place, text in self.labels_to_store.items()}

    @property
    def keys(self) -> list[str]:
        return [_in_form_of(self._old.keys, key) for key in self.keys_to_store]

    @property
    def _old(self) -> Profile:
        return self.sample.visit.profiles.get(self.name, UNKNOWN_FIELD)

    @cached_property
    def labels_to_store(self) -> dict[str, str]:
        """Those that most of the values share. What another field reads is content, and no label."""
        if self.accessor.attribute or self.is_prose:
            return {}
        some = spread(self.elements, _SAMPLED)
        before, after = zip(*map(paired, some), strict=True)
        content = {values[0] for name, (_, values) in self.sample.found.items() if values and name != self.name}
        header = column(some[0]) or grid_column(some[0]) if len(some) > 1 else ""
        found = {"before": _shared(before), "after": _shared(after)}
        found = {place: text for place, text in found.items() if text not in content and not re.search(r"\d{2}", text)}
        found["column"] = "" if header == self.values[0] else header
        found["opening"] = _shared_opening(spread(self.values, _KINDS))
        return {place: self.stored(text) for place, text in found.items() if text}

    @property
    def keys_to_store(self) -> list[str]:
        return [self.stored(key) for key in json_keys(self.values[0])]

    def stored(self, text: str) -> str:
        """As a baseline keeps it."""
        return label_digest(scrub(text)) if self.sample.page.settings.private else scrub(text)

    def _of_elements(self) -> dict[str, float]:
        """Elements in the same markup measure alike, so one of each kind stands for the rest."""
        if self.accessor.attribute:
            return {}
        kinds = _kinds(self.elements)
        counts, places = Counter(kinds), dict(zip(kinds, range(len(kinds)), strict=True))
        shares: dict[str, float] = {}
        chosen = spread(counts.most_common(), _KINDS)
        total = sum(count for _, count in chosen)
        for kind, count in chosen:
            measured = markup.element_measures(self.elements[places[kind]], self.values[places[kind]])
            shares = {name: shares.get(name, 0) + value * count / total for name, value in measured.items()}
        return shares


@memoized
def _measured(_document: Document) -> dict[Hashable, dict[str, float]]:
    """A repair measures the same elements to verify them, to record them and to confirm them."""
    return {}


@memoized
def _of_rows(_sample: Sample, rows: tuple[Element, ...]) -> dict[str, float]:
    """A list's fields mostly have the same rows."""
    return leftovers.odd_rows(rows) | leftovers.lead_measures(rows)


def _in_form_of(old: Sequence[str], text: str) -> str:
    """A page that was private when it was recorded has only digests."""
    return digest if old and (digest := label_digest(text)) in old else text


def _kinds(elements: Sequence[Element]) -> list[tuple[object, ...]]:
    levels = bulk.generations(elements, 2)
    marks = (bulk.attributes(level, name) for level in levels for name in ("class", "style", "hidden"))
    return bulk.kinds(list(map(len, elements)), *marks)


def _shared_opening(values: Sequence[str]) -> str:
    """`SKU:`, where several different values start with it."""
    opening = _OPENING.match(values[0])
    is_shared = opening and len(set(values)) >= _SAMPLED and all(value.startswith(opening[0]) for value in values)
    return opening[0] if opening and is_shared else ""


def _shared(texts: Sequence[str]) -> str:
    return texts[0] if len(set(texts)) == 1 else ""
