"""The new bytes of a source and its baseline, and writing those so that a crash loses nothing."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from selheal_action.errors import FileError
from selheal_action.files import baseline_file, disk
from selheal_action.files.baseline import Baseline, PageBaseline
from selheal_action.files.item_repairs import inseparable
from selheal_action.files.paths import baseline_of
from selheal_action.files.source import LoadedFile, Source
from selheal_action.files.spec import FieldKey
from selheal_action.page.selector import XPATH_OPENINGS, Selector


class FieldChange(NamedTuple):
    selector: str
    baseline: PageBaseline
    """It holds the field's new entry."""


@dataclass(frozen=True)
class Rewrite:
    """A source and its baseline, before and after."""

    old_content: bytes
    old_baseline: bytes | None
    content: bytes
    baseline: bytes

    def write(self, path: Path) -> None:
        """The baseline goes first: it names each new selector, so the next run can finish if this one ends here."""
        if disk.read(path) != self.old_content:
            raise FileError(path, None, "the file changed during the run, so nothing was written. Run it again.")
        if self.baseline != self.old_baseline:
            disk.replace(baseline_of(path), self.baseline, self.old_baseline)
        if self.content != self.old_content:
            disk.replace(path, self.content, self.old_content)


def record_pages(file: LoadedFile, pages: Mapping[str, PageBaseline], *, prune: bool) -> Rewrite | None:
    """`prune` drops the entries of pages and fields that the source no longer has."""
    merged, specs = {**file.baseline.pages, **pages}, file.source.pages
    if prune:
        merged = {
            name: replace(page, fields={f: entry for f, entry in page.fields.items() if f in specs[name].all_fields})
            for name, page in merged.items()
            if name in specs
        }
    return None if merged == file.baseline.pages else _rewrite(file, file.source.content, Baseline(merged))


def apply_repairs(
    file: LoadedFile, changes: Mapping[FieldKey, FieldChange]
) -> tuple[Rewrite | None, dict[FieldKey, str]]:
    """Also gives the changes that can't be written, each with its reason. With none left, there is no rewrite."""
    source, baseline = file.source, file.baseline
    selectors = {
        (page, name): Selector(change.selector, source.pages[page].all_fields[name].selector.is_xpath)
        for (page, name), change in changes.items()
    }
    written = {key: change.baseline.fields[key[1]].exclude for key, change in changes.items()}
    excludes = {key: tuple(Selector(t, t.startswith(XPATH_OPENINGS)) for t in texts) for key, texts in written.items()}
    refused: dict[FieldKey, str] = {}
    while selectors := {key: selector for key, selector in selectors.items() if key not in refused}:
        fields = {key: source.pages[key[0]].all_fields[key[1]] for key in selectors}
        changed = {key: new for key, new in selectors.items() if new.text != fields[key].selector.text}
        edited = source.edit(changed, {key: excludes[key] for key in selectors if excludes[key]})
        if not edited.refused:
            for key in selectors:
                baseline = baseline.with_entry(*key, changes[key].baseline)
            return _rewrite(file, edited.content, baseline), refused
        refused |= edited.refused | _refused_with(source, selectors, edited.refused)
    return None, refused


def _refused_with(source: Source, changed: Collection[FieldKey], refused: Collection[FieldKey]) -> dict[FieldKey, str]:
    found: dict[FieldKey, str] = {}
    for page, blocking in refused:
        group = inseparable(source.pages[page], [name for owner, name in changed if owner == page])
        reason = f"it goes together with the repair of {blocking}, which can't be written"
        found = {(page, name): reason for name in group if blocking in group and (page, name) not in refused} | found
    return found


def _rewrite(file: LoadedFile, content: bytes, baseline: Baseline) -> Rewrite:
    return Rewrite(file.source.content, file.baseline_content, content, baseline_file.dumps(baseline))
