"""New selectors for a field's `exclude`, where the noise that it left out is back in the value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low

from selheal_action.page.selector import Selector
from selheal_action.repair.items import matched_records
from selheal_action.repair.noise import leaks
from selheal_action.repair.results import Suggestion
from selheal_action.repair.sample import Sample, Visit
from selheal_action.writer.write import Selection, Style, either, write

# Judgements, not measurements: no corpus of renamed ads exists.
_RECOGNISED, _RESEMBLES = 0.95, 0.5
# A selector that goes by place or by a word would take real content out on a day with no ad.
_NOT_BY_NAME = re.compile(r":(?:nth|first|last|not|contains)|[+]|\[\d|last\(|position\(|not\(|contains\(\.|sibling")
_NO_SELECTOR = "its exclude no longer matches the noise, and no name tells that from the content"


def with_new_exclude(suggestion: Suggestion, visit: Visit, name: str) -> Suggestion:
    """`visit` has the documents that count. The suggestion is unchanged if its values have no such noise."""
    old = visit.page.all_fields[name].exclude
    if not old:
        return suggestion
    trial = replace(visit, page=visit.page.with_selectors({name: suggestion.selector}))
    found = [leak for sample in trial.samples for leak in leaks(sample, name)]
    if not found:
        return suggestion
    new = list(old)
    for place in {leak.place for leak in found}:
        if (selector := _write(trial.samples, name, place)) is None:
            return replace(suggestion, confidence=min(suggestion.confidence, _RESEMBLES), objection=_NO_SELECTOR)
        new[place] = selector
    mended = replace(trial, page=trial.page.with_excludes({name: tuple(new)}))
    values, is_sure = [sample.found[name][1] for sample in mended.samples], all(leak.is_sure for leak in found)
    return replace(
        suggestion,
        exclude=tuple(new),
        confidence=min(suggestion.confidence, _RECOGNISED if is_sure else _RESEMBLES),
        count=median_low(map(len, values)),
        values=visit.preview(values),
        reasons=(*suggestion.reasons, *["the noise is known by its text, its name or its parts"] * is_sure),
    )


def _write(samples: Sequence[Sample], name: str, place: int) -> Selector | None:
    page, selections = samples[0].page, []
    old = page.all_fields[name].exclude[place]
    for sample in samples:
        noise = [element for leak in leaks(sample, name) if leak.place == place for element in leak.elements]
        records = matched_records(sample) if page.in_records(name) else None
        selections += [Selection(sample.profiler.index, sample.profiler.index.members(noise), records)] * bool(noise)
    new = write(selections, Style(old.is_xpath, many=True, private=page.settings.private, exact=True, is_item=True))
    if new is None or _NOT_BY_NAME.search(new.text) or not new.is_portable:
        return None
    still_matches = any(old.elements(sample.document.root) for sample in samples)
    return Selector(either([*[old.text] * still_matches, new.text], is_xpath=old.is_xpath), old.is_xpath)
