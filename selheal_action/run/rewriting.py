"""From the results of a file's pages to its new bytes, and writing those so that a crash loses nothing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.files import baseline_file, writing
from selheal_action.files.baseline import Baseline, PageBaseline
from selheal_action.files.editing import edit
from selheal_action.files.finding import BASELINE_SUFFIX
from selheal_action.files.loading import load
from selheal_action.files.spec import ITEM, SelectorFile
from selheal_action.page.selector import Selector
from selheal_action.run.results import Rewrite

Name = tuple[str, str]


@dataclass(frozen=True)
class Loaded:
    file: SelectorFile
    baseline_content: bytes | None
    baseline: Baseline


def load_pair(path: Path) -> Loaded:
    file = load(path)
    return Loaded(file, *baseline_file.read(file.baseline_path))


def recorded(loaded: Loaded, pages: Mapping[str, PageBaseline], *, prune: bool) -> Rewrite | None:
    """`prune` drops the entries of pages and fields that the selector file no longer has."""
    merged, specs = {**loaded.baseline.pages, **pages}, loaded.file.pages
    if prune:
        merged = {
            name: replace(page, fields={f: entry for f, entry in page.fields.items() if f in specs[name].all_fields})
            for name, page in merged.items()
            if name in specs
        }
    if merged == loaded.baseline.pages:
        return None
    source = loaded.file.source
    return Rewrite(source, loaded.baseline_content, source, baseline_file.dumps(Baseline(merged)))


def repaired(loaded: Loaded, repairs: Mapping[str, PageBaseline]) -> tuple[Rewrite | None, dict[Name, str]]:
    """`repairs` holds only the repaired fields' entries. Also gives those that can't be written, with the reason."""
    file = loaded.file
    changes = {
        (page, name): Selector(entry.selector, file.pages[page].all_fields[name].selector.is_xpath)
        for page, baseline in repairs.items()
        for name, entry in baseline.fields.items()
    }
    refused: dict[Name, str] = {}
    while changes := {name: selector for name, selector in changes.items() if name not in refused}:
        edited = edit(file.source, changes)
        if not edited.refused:
            baseline = baseline_file.dumps(_with_entries(loaded.baseline, repairs, changes))
            return Rewrite(file.source, loaded.baseline_content, edited.source, baseline), refused
        refused |= _dependants(file, changes, edited.refused) | edited.refused
    return None, refused


def write(path: Path, rewrite: Rewrite) -> None:
    """The baseline goes first: it names each new selector, so the next run can finish if this one ends here."""
    if writing.read(path) != rewrite.old_source:
        raise FileError(path, None, "the file changed during the run, so nothing was written. Run it again.")
    if rewrite.baseline != rewrite.old_baseline:
        writing.replace(path.with_suffix(BASELINE_SUFFIX), rewrite.baseline, rewrite.old_baseline)
    if rewrite.source != rewrite.old_source:
        writing.replace(path, rewrite.source, rewrite.old_source)


def _dependants(file: SelectorFile, changes: Mapping[Name, Selector], refused: Mapping[Name, str]) -> dict[Name, str]:
    """An item and its fields were confirmed together, and say nothing of each other alone."""
    found = {}
    for page, name in changes:
        spec = file.pages[page]
        together = [other for other in spec.all_fields if other == ITEM or spec.in_records(other)]
        blocking = [other for other in together if (page, other) in refused]
        if spec.item and (page, ITEM) in changes and name in together and blocking:
            found[page, name] = f"it goes together with the repair of {blocking[0]}, which can't be written"
    return found


def _with_entries(old: Baseline, repairs: Mapping[str, PageBaseline], kept: Mapping[Name, Selector]) -> Baseline:
    pages = dict(old.pages)
    for page, new in repairs.items():
        if entries := {name: entry for name, entry in new.fields.items() if (page, name) in kept}:
            pages[page] = replace(new, fields=(pages[page].fields if page in pages else {}) | entries)
    return Baseline(pages)
