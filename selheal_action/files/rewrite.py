"""The new bytes of a source, its baseline and its Python, and writing those so that a crash loses nothing."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from selheal_action.errors import FileError
from selheal_action.files import baseline_file, disk
from selheal_action.files.baseline import Baseline, PageBaseline
from selheal_action.files.item_repairs import inseparable
from selheal_action.files.paths import baseline_of
from selheal_action.files.source import LoadedFile, Source, fields_of
from selheal_action.files.spec import EditResult, FieldKey, ValueKeys
from selheal_action.files.yaml.load import SelectorFile
from selheal_action.files.yaml.value_keys import set_value_keys
from selheal_action.page.selector import XPATH_OPENINGS, Selector

if TYPE_CHECKING:
    from selheal_action.files.python.code import StringEdit


class FieldChange(NamedTuple):
    selector: str
    baseline: PageBaseline
    """It holds the field's new entry."""


class Replaced(NamedTuple):
    path: Path
    old: bytes | None
    new: bytes


@dataclass(frozen=True)
class Rewrite:
    """A source and its baseline, before and after."""

    old_content: bytes
    old_baseline: bytes | None
    content: bytes
    baseline: bytes
    strings: tuple[StringEdit, ...] = ()
    """What changes in Python. It is applied as the files stand, since other selector files may share them."""

    def write(self, path: Path) -> list[Replaced]:
        """All of it or none. The baseline goes first: it names each new selector, so the next run can finish."""
        if disk.read(path) != self.old_content:
            raise FileError(path, None, "the file changed during the run, so nothing was written. Run it again.")
        steps = [Replaced(baseline_of(path), self.old_baseline, self.baseline), *self._code(path)]
        done: list[Replaced] = []
        try:
            for step in (*steps, Replaced(path, self.old_content, self.content)):
                if step.new != step.old:
                    disk.replace(step.path, step.new, step.old)
                    done.append(step)
        except FileError:
            if self.strings:
                undo(done)
            raise
        return done

    def _code(self, path: Path) -> list[Replaced]:
        from selheal_action.files.python.code import Unwritable, applied

        old = {each.path: disk.read(each.path) or b"" for each in self.strings}
        try:
            return [Replaced(file, old[file], new) for file, new in applied(self.strings, old).items()]
        except Unwritable as error:
            raise FileError(path, None, f"{error}, so nothing was written. Run it again.") from None


def undo(done: Sequence[Replaced]) -> None:
    """Last first, so that what is left at any moment is a state that the next run can finish."""
    for path, old, new in reversed(done):
        if old is None:
            path.unlink(missing_ok=True)
        else:
            disk.replace(path, old, new)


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
    from selheal_action.files.python.code import Code  # which `check` does without

    source, baseline, fields = file.source, file.baseline, fields_of(file.source)
    selectors = {
        key: Selector(change.selector, fields[key].selector_from(change.selector).is_xpath)
        for key, change in changes.items()
    }
    written = {key: change.baseline.fields[key[1]].exclude for key, change in changes.items()}
    excludes = {key: tuple(Selector(t, t.startswith(XPATH_OPENINGS)) for t in texts) for key, texts in written.items()}
    refused: dict[FieldKey, str] = {}
    while selectors := {key: selector for key, selector in selectors.items() if key not in refused}:
        changed = {key: new for key, new in selectors.items() if new.text != fields[key].selector.text}
        edited = source.edit(changed, {key: excludes[key] for key in selectors if excludes[key]})
        new_keys = {key: fields[key].lacks(changes[key].baseline.fields[key[1]].value_keys) for key in selectors}
        edited = _with_value_keys(source, edited, {key: new for key, new in new_keys.items() if new})
        strings, unwritable = Code(source.path, file.code).edits(fields, changed)
        if not (failed := edited.refused | unwritable):
            for key in selectors:
                baseline = baseline.with_entry(*key, changes[key].baseline)
            return replace(_rewrite(file, edited.content, baseline), strings=tuple(strings)), refused
        refused |= failed | _refused_with(source, selectors, failed)
    return None, refused


def _with_value_keys(source: Source, edited: EditResult, changes: Mapping[FieldKey, ValueKeys]) -> EditResult:
    if not changes or edited.refused:
        return edited
    if isinstance(source, SelectorFile):
        return set_value_keys(edited.content, changes)
    return EditResult(edited.content, dict.fromkeys(changes, "only selheal's own selector files have json and regex"))


def _refused_with(source: Source, changed: Collection[FieldKey], refused: Collection[FieldKey]) -> dict[FieldKey, str]:
    found: dict[FieldKey, str] = {}
    for page, blocking in refused:
        group = inseparable(source.pages[page], [name for owner, name in changed if owner == page])
        reason = f"it goes together with the repair of {blocking}, which can't be written"
        found = {(page, name): reason for name in group if blocking in group and (page, name) not in refused} | found
    return found


def _rewrite(file: LoadedFile, content: bytes, baseline: Baseline) -> Rewrite:
    return Rewrite(file.source.content, file.baseline_content, content, baseline_file.dumps(baseline))
