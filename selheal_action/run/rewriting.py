"""From the results of a file's pages to its new bytes, and writing those so that a crash loses nothing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.files import baseline_file, writing
from selheal_action.files.baseline import Baseline, PageBaseline
from selheal_action.files.editing import edit
from selheal_action.files.finding import baseline_of
from selheal_action.files.pair import Pair
from selheal_action.files.spec import ITEM, FieldKey, SelectorFile
from selheal_action.page.selector import Selector
from selheal_action.run.results import Rewrite


def recorded(pair: Pair, pages: Mapping[str, PageBaseline], *, prune: bool) -> Rewrite | None:
    """`prune` drops the entries of pages and fields that the selector file no longer has."""
    merged, specs = {**pair.baseline.pages, **pages}, pair.file.pages
    if prune:
        merged = {
            name: replace(page, fields={f: entry for f, entry in page.fields.items() if f in specs[name].all_fields})
            for name, page in merged.items()
            if name in specs
        }
    if merged == pair.baseline.pages:
        return None
    source = pair.file.source
    return Rewrite(source, pair.baseline_content, source, baseline_file.dumps(Baseline(merged)))


def repaired(pair: Pair, repairs: Mapping[str, PageBaseline]) -> tuple[Rewrite | None, dict[FieldKey, str]]:
    """`repairs` holds only the repaired fields' entries. Also gives those that can't be written, with the reason."""
    file = pair.file
    changes = {
        (page, name): Selector(entry.selector, file.pages[page].all_fields[name].selector.is_xpath)
        for page, baseline in repairs.items()
        for name, entry in baseline.fields.items()
    }
    refused: dict[FieldKey, str] = {}
    while changes := {name: selector for name, selector in changes.items() if name not in refused}:
        edited = edit(file.source, changes)
        if not edited.refused:
            baseline = baseline_file.dumps(_with_repairs(pair.baseline, repairs, changes))
            return Rewrite(file.source, pair.baseline_content, edited.source, baseline), refused
        refused |= _dependants(file, changes, edited.refused) | edited.refused
    return None, refused


def write(path: Path, rewrite: Rewrite) -> None:
    """The baseline goes first: it names each new selector, so the next run can finish if this one ends here."""
    if writing.read(path) != rewrite.old_source:
        raise FileError(path, None, "the file changed during the run, so nothing was written. Run it again.")
    if rewrite.baseline != rewrite.old_baseline:
        writing.replace(baseline_of(path), rewrite.baseline, rewrite.old_baseline)
    if rewrite.source != rewrite.old_source:
        writing.replace(path, rewrite.source, rewrite.old_source)


def _dependants(
    file: SelectorFile, changes: Mapping[FieldKey, Selector], refused: Mapping[FieldKey, str]
) -> dict[FieldKey, str]:
    """An item and its fields were confirmed together, and say nothing of each other alone."""
    found = {}
    for page, name in changes:
        spec = file.pages[page]
        together = [other for other in spec.all_fields if other == ITEM or spec.in_records(other)]
        blocking = [other for other in together if (page, other) in refused]
        if spec.item and (page, ITEM) in changes and name in together and blocking:
            found[page, name] = f"it goes together with the repair of {blocking[0]}, which can't be written"
    return found


def _with_repairs(baseline: Baseline, repairs: Mapping[str, PageBaseline], kept: Iterable[FieldKey]) -> Baseline:
    for page, name in kept:
        baseline = baseline.with_entry(page, name, repairs[page])
    return baseline
