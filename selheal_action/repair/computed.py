"""A field whose XPath computes its value always has one, so it is judged by the paths that it computes from."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from selheal_action.elements.constants.template import class_sample, is_redesigned
from selheal_action.elements.labels import path
from selheal_action.errors import SelectorError
from selheal_action.files.profile import Profile
from selheal_action.page.document import Element
from selheal_action.page.selector import Selector
from selheal_action.page.xpath_text import skeleton
from selheal_action.repair.sample import Sample, Visit

_PATH = re.compile(r"(?:^|(?<=[(,|=<>\s]))(?:[\w@*:./-]|\[ *\]|(?<=text|node)\(\))+(?=$|[\s,)|=<>!+])")
_NO_PATH = re.compile(r"[\d.*-]+|and|or|div|mod")
# To these, nothing is an answer: no reviews, or not in stock.
_ASKS_WHETHER = re.compile(r"\b(?:count|boolean|not|sum)\s*\([\s(]*$")


def with_inputs(profile: Profile, visit: Visit, name: str) -> Profile:
    """For each path that matches on every page: the tags that lead to it, and how many others lie at their end."""
    paths, constants = [], {}
    for number, (source, _) in enumerate(_inputs(visit.page.all_fields[name].selector)):
        found = [_matches(sample, name, source) for sample in visit.samples]
        paths.append(path(found[0][0], classes=False) if all(found) else "")
        if all(found):
            others = (_along(sample, paths[-1]) - len(own) for sample, own in zip(visit.samples, found, strict=True))
            constants[f"others_{number}"] = float(max(others))
    return replace(profile, paths=paths, constants=constants, template=class_sample(visit.documents[0]))


def lost_input(sample: Sample, name: str) -> str | None:
    field, baseline = sample.page.all_fields[name], sample.visit.baseline
    entry = baseline.fields.get(name) if baseline else None
    old = entry.profile if entry and entry.selector == field.selector.text else Profile()
    inputs = _inputs(field.selector)
    empty = [number for number, (source, _) in enumerate(inputs) if not _matches(sample, name, source)]
    for number in empty:
        source, may_be_empty = inputs[number]
        may_be_empty = may_be_empty or field.optional
        if (others := old.constants.get(f"others_{number}")) is None:
            is_lost = not may_be_empty and len(empty) == len(inputs)
        else:
            has_moved = _along(sample, old.paths[number]) > others or is_redesigned(sample.document, old.template)
            is_lost = has_moved or not may_be_empty
        if is_lost:
            return f"it computes its value from {source}, which matches nothing"
    return None


@lru_cache(maxsize=1024)
def _inputs(selector: Selector) -> list[tuple[Selector, bool]]:
    """Each path in it, and whether that may rightly match nothing."""
    inputs, shape = [], skeleton(selector.text)
    for found in _PATH.finditer(shape):
        if not _NO_PATH.fullmatch(found[0]):
            with suppress(SelectorError):
                source = Selector.parse(selector.text[found.start() : found.end()], xpath=True)
                inputs.append((source, bool(_ASKS_WHETHER.search(shape[: found.start()]))))
    return inputs


def _matches(sample: Sample, name: str, source: Selector) -> list[Element]:
    rows = [row.element for row in sample.reading.records] if sample.page.in_records(name) else [sample.document.root]
    return list(dict.fromkeys(element for row in rows for element in source.elements(row)))


def _along(sample: Sample, tags: str) -> int:
    last = tags.rpartition(" > ")[2]
    return sum(each.tag == last and path(each, classes=False) == tags for each in sample.document.root.iter("*"))
