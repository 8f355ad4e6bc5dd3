"""A field whose value has moved into JSON or a longer text: the `json` or `regex` that gives it back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from statistics import median_low

from selheal_action.convert.fields import captured, meanings
from selheal_action.convert.json_data import as_text
from selheal_action.convert.leaves import Leaf
from selheal_action.convert.locales import Unreadable
from selheal_action.convert.paths import path_to
from selheal_action.elements.names import words
from selheal_action.files.patterns import capture
from selheal_action.files.profile import Profile
from selheal_action.files.spec import ValueKey, ValueKeys
from selheal_action.page.accessor import TEXT
from selheal_action.page.selector import Selector
from selheal_action.page.text import tidy
from selheal_action.repair.diagnose import problems_on
from selheal_action.repair.json_search import LIKELY, TELLING, leaves_in, scripts
from selheal_action.repair.merged_label import merged_label
from selheal_action.repair.results import Suggestion
from selheal_action.repair.rewriting import successor
from selheal_action.repair.sample import Sample, Visit
from selheal_action.repair.selector_style import style_for
from selheal_action.scrub import scrub
from selheal_action.wording import SAMPLE_LENGTH, preview
from selheal_action.writer.write import Selection

_TRIED = 24
_LONGEST_TEXT = 200
# Narrowest first. The last takes anything up to what follows.
_GROUPS = (r"(\d+)", r"(\d+(?:[.,]\d+)*)", r"([\w-]+)", r"(.+?)")
Option = tuple[Selector, ValueKeys]


def recovery(visit: Visit, name: str, samples: Sequence[Sample], found: Sequence[Suggestion]) -> Suggestion | None:
    """It must pass the checks on each of today's pages."""
    field, old = visit.page.fields[name], visit.profiles.get(name)
    if not old or not old.values or field.source or field.fallbacks is not None or not visit.page.dialect.is_parsel:
        return None
    selectors = [field.selector, *(each.selector for each in found)]
    options = chain(_without_label(visit, name, samples, selectors), _with_known(visit, name, samples, selectors))
    for option, reason in options:
        if all(values := [_values(sample, name, option) for sample in samples]):
            count, shown = median_low(map(len, values)), preview(values)
            return Suggestion(option[0], LIKELY, count, shown, (reason,), None, (), option[1], is_new_step=True)
    return None


def gained_label(visit: Visit, name: str, selector: Selector, samples: Sequence[Sample]) -> str | None:
    trial = replace(visit, page=visit.page.with_selectors({name: selector}))
    labels = (merged_label(visit, name, Sample(trial, each.document).found[name][1]) for each in samples)
    return next(filter(None, labels), None)


def _without_label(
    visit: Visit, name: str, samples: Sequence[Sample], selectors: Sequence[Selector]
) -> Iterator[tuple[Option, str]]:
    for selector in selectors:
        if (label := gained_label(visit, name, selector, samples)) and scrub(label) == label:
            yield (selector, (ValueKey("regex", rf"{re.escape(label)}\s*(.*\S)"),)), "this regex leaves the label out"


def _with_known(
    visit: Visit, name: str, samples: Sequence[Sample], selectors: Sequence[Selector]
) -> Iterator[tuple[Option, str]]:
    """Those that give back values that the baseline knows."""
    field, old = visit.page.fields[name], visit.profiles[name]
    whole = (value for values in old.values for value in values if len(value) < SAMPLE_LENGTH)
    given = (capture(field.regex, value) if field.regex else value for value in whole)
    if not (known := {value for value in given if len(value) >= TELLING}):
        return
    pages = [Sample(visit, document) for document in (*visit.revisited, *(each.document for each in samples))]
    options = (
        (page, option)
        for page in pages
        for finder in (_in_text(page, name, old, known, selectors), _in_json(page, name, old, known))
        for option in finder
    )
    for page, option in islice(options, _TRIED):
        there = _values(page, name, option)
        recalled = sum(value in known or _means_one_of(known, value, page, name) for value in there)
        is_enough = recalled >= min(len(known) / len(old.values), len(there) or 1) / 2
        if is_enough and (max(old.counts) > 1) == (len(there) > 1):
            yield option, f"with this {option[1][0].key} it gives values that the baseline knows"


def _means_one_of(known: set[str], text: str, sample: Sample, name: str) -> bool:
    """Data has 1127.37 and 2026-04-03, where the page showed `1.127,37 €` and `3 April 2026`."""
    kind = _type_of(sample, name)
    if kind is None or not (meant := meanings(text, kind, sample.document)):
        return False
    return any(meant & meanings(value, kind, sample.document) for value in known)


def _type_of(sample: Sample, name: str) -> str | None:
    traits = sample.visit.profiles[name].traits
    return sample.page.fields[name].type or (
        "price" if traits["priced"] > 0.5 else "date" if traits["dated"] > 0.5 else None
    )


def _values(sample: Sample, name: str, option: Option) -> list[str]:
    """Empty unless they pass the checks."""
    page = sample.page.with_selectors({name: option[0]}).with_value_keys({name: option[1]})
    tried = Sample(Visit(replace(page, kind=sample.visit.kind), [sample.document]), sample.document)
    with suppress(Unreadable):
        matches = captured(page.fields[name], tried.reading.matches[name])
        return [] if name in problems_on(tried) else [tidy(match.value) for match in matches]
    return []


def _in_json(sample: Sample, name: str, old: Profile, known: set[str]) -> Iterator[Option]:
    """Keys that are like the field's name come first."""
    if sample.page.in_records(name):
        return
    own = words(name) | words(_type_of(sample, name) or "")

    def is_named(leaf: Leaf) -> bool:
        return not own.isdisjoint(words("".join(leaf.keys[-1:])))

    options = [
        (not is_named(leaf), len(leaf.steps), selector, len(matches) > 1, leaf)
        for selector, matches in scripts(sample.page.fields[name], sample.document).items()
        for leaf in leaves_in(sample.document, matches)
        if (text := tidy(as_text(leaf.value))) in known or (is_named(leaf) and _means_one_of(known, text, sample, name))
    ]
    for *_, selector, among_others, leaf in sorted(options, key=lambda option: option[:2])[: _TRIED // 4]:
        yield selector, (ValueKey("json", path_to(leaf, many=max(old.counts) > 1, among_others=among_others)),)


def _in_text(
    sample: Sample, name: str, old: Profile, known: set[str], selectors: Sequence[Selector]
) -> Iterator[Option]:
    inside = re.compile(rf"(?<![\w.,-])(?:{'|'.join(map(re.escape, sorted(known)))})(?!\w|[.,-]\d)")
    is_shown = any(value in sample.profiler.index.text for value in known)
    for selector in (*selectors, *(_written_for(sample, name, old, inside) if is_shown else ())):
        tried = Sample(Visit(sample.page.with_selectors({name: selector}), [sample.document]), sample.document)
        texts = (tidy(match.value) for match in tried.reading.matches[name] if len(match.value) < _LONGEST_TEXT)
        hit = next(filter(None, map(inside.search, texts)), None)
        if hit and hit[0] != hit.string:
            yield from ((selector, (ValueKey("regex", expression),)) for expression in _expressions(hit))


def _written_for(sample: Sample, name: str, old: Profile, inside: re.Pattern[str]) -> list[Selector]:
    """For a single value, a selector of the shortest text that holds it."""
    if max(old.counts) > 1 or sample.page.in_records(name) or old.accessor.attribute:
        return []
    index, field = sample.profiler.index, sample.page.fields[name]
    texts = {i: index.value(i) for i, element in enumerate(index.elements) if inside.search(element.text or "")}
    holding = [i for i, text in texts.items() if len(text) < _LONGEST_TEXT and inside.search(text)]
    if not (holding := [i for i in holding if index.tags[i] not in ("title", "script", "style")]):
        return []
    selection = Selection(index, (min(holding, key=lambda i: len(texts[i])),))
    style = style_for(field, old, TEXT, many=False, private=False)
    new = successor(sample.visit, name, [selection], [], style, finds_nothing=False)
    return [new.selector] if new else []


def _expressions(hit: re.Match[str]) -> Iterator[str]:
    """The word on either side anchors it, unless that has digits, which are likely to be data too."""
    before, after = hit.string[: hit.start()], hit.string[hit.end() :]
    label, ending = re.search(r"[^\s\d]+(?=\s*$)", before), re.match(r"\s*([^\s\d]+)", after)
    if scrub(hit.string) != hit.string:
        return
    opening = rf"{re.escape(label[0])}\s*" if label else "" if before else "^"
    closing = rf"\s*{re.escape(ending[1])}" if ending else "" if after else "$"
    for group in _GROUPS:
        if re.fullmatch(group, hit[0]):
            yield opening + group + closing * (group == _GROUPS[-1] or not label)
