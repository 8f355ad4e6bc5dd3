"""A selector file, its baseline and its Python as they stand in the checkout, the base, or a pull request's branch."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from selheal_action.errors import FileError, PublishError
from selheal_action.files import baseline_file
from selheal_action.files.baseline import Baseline, FieldBaseline
from selheal_action.files.digests import digest
from selheal_action.files.paths import baseline_of
from selheal_action.files.python.code import applied
from selheal_action.files.python.places import code_paths
from selheal_action.files.rewrite import FieldChange, apply_repairs
from selheal_action.files.source import LoadedFile, Source, fields_of, parse_source, places_in
from selheal_action.files.spec import FieldKey, FieldSpec, PageSpec, ValueKeys
from selheal_action.run.results import FieldResult, Repair


def key_of(about: Repair | FieldResult) -> FieldKey:
    return about.page, about.field


@dataclass(frozen=True)
class Version:
    """A file that is missing or unusable has no pages."""

    path: Path
    content: bytes | None
    baseline_content: bytes | None
    code: Mapping[Path, bytes] = field(default_factory=dict)

    def with_code(self, read: Callable[[Path], bytes | None]) -> Version:
        """With the Python files that it names."""
        if not (self.source and (paths := code_paths(self.path, places_in(self.source)))):
            return self
        return replace(self, code={path: content for path in paths.values() if (content := read(path)) is not None})

    @cached_property
    def out_of_step(self) -> dict[FieldKey, str]:
        return self._loaded(self.source).out_of_step() if self.source else {}

    def _loaded(self, source: Source) -> LoadedFile:
        return LoadedFile(source, self.baseline_content, self.baseline, self.code)

    @cached_property
    def source(self) -> Source | None:
        try:
            return parse_source(self.content, self.path) if self.content else None
        except FileError:
            return None

    @property
    def pages(self) -> Mapping[str, PageSpec]:
        return self.source.pages if self.source else {}

    @cached_property
    def baseline(self) -> Baseline:
        try:
            return (
                baseline_file.loads(self.baseline_content, baseline_of(self.path))
                if self.baseline_content
                else Baseline()
            )
        except FileError:
            return Baseline()

    @cached_property
    def fields(self) -> dict[FieldKey, FieldSpec]:
        return fields_of(self.source) if self.source else {}

    @property
    def digest(self) -> str:
        return digest(self.content, self.baseline_content, *self.code.values())

    def same_text(self, other: Version) -> bool:
        """Line endings aside, which git may change on checkout."""
        pairs = ((self.content, other.content), (self.baseline_content, other.baseline_content))
        is_same = all((ours or b"").splitlines() == (theirs or b"").splitlines() for ours, theirs in pairs)
        return is_same and self.out_of_step.keys() == other.out_of_step.keys()

    def same_page(self, other: Version, name: str) -> bool:
        """Whether what was verified on this page of one version holds for the other too."""
        return (
            name in self.pages
            and name in other.pages
            and _placeless(self.pages[name]) == _placeless(other.pages[name])
            and self.baseline.pages.get(name) == other.baseline.pages.get(name)
            and all(page != name for page, _ in self.out_of_step.keys() ^ other.out_of_step.keys())
        )

    def entry(self, key: FieldKey) -> FieldBaseline | None:
        page = self.baseline.pages.get(key[0])
        return page.fields.get(key[1]) if page else None

    def replaced(self, key: FieldKey) -> str | None:
        """The selector that this field's last repair took the place of."""
        return entry.replaces if (entry := self.entry(key)) else None

    def repairs_to(self, base: Version, recorded: Collection[FieldKey]) -> frozenset[Repair]:
        """The repairs in this version that the base lacks. Where a person corrected one, it has their selector.

        `recorded` names the fields that were recorded again, since the files don't show which side changed an entry.
        """
        olds = {key: spec.selector.text for key, spec in base.fields.items()}
        newer = {key for key in recorded if self.entry(key) not in (None, base.entry(key))}
        repairs = (
            Repair(*key, olds[key], spec.selector.text, self._new_exclude(key, base), self._new_keys(key, base))
            for key, spec in self.fields.items()
            if key in olds and (key in newer or self.replaced(key) == olds[key])
        )
        return frozenset(
            each for each in repairs if each.old != each.new or each.exclude or each.value_keys or key_of(each) in newer
        )

    def _new_exclude(self, key: FieldKey, base: Version) -> tuple[str, ...]:
        entry, texts = self.entry(key), self.fields[key].exclude_texts
        return texts if entry and entry.exclude and texts != base.fields[key].exclude_texts else ()

    def _new_keys(self, key: FieldKey, base: Version) -> ValueKeys:
        entry = self.entry(key)
        return base.fields[key].lacks(self.fields[key].value_keys) if entry and entry.value_keys else ()

    def baseline_for(self, repairs: Collection[Repair]) -> Baseline:
        """Just these repairs' entries. A person's correction is in the selector file alone, so it is filled in."""
        pages = {repair.page: replace(self.baseline.pages[repair.page], fields={}) for repair in repairs}
        for repair in repairs:
            entry = self.baseline.pages[repair.page].fields[repair.field]
            pages[repair.page].fields[repair.field] = replace(
                entry, selector=repair.new, exclude=repair.exclude, value_keys=repair.value_keys
            )
        return Baseline(pages)

    def with_repairs(self, repairs: Mapping[Repair, Version]) -> Version:
        """This version with nothing changed but these selectors, and the entries that their own versions have."""
        if self.source is None:
            raise PublishError("it is missing or unusable on the base branch. Run `selheal lint` there.")
        changes = {key_of(r): FieldChange(r.new, version.baseline.pages[r.page]) for r, version in repairs.items()}
        rewrite, refused = apply_repairs(self._loaded(self.source), changes)
        for (page, name), reason in refused.items():
            raise PublishError(f"{page}.{name} can't be edited on the base branch: {reason}")
        if self.baseline_content and not self.baseline.pages:
            raise PublishError("its baseline on the base branch is empty or unusable. Run `selheal lint` there.")
        if rewrite is None:
            return self
        newline = b"\r\n" if b"\r\n" in (self.baseline_content or b"") else b"\n"
        code = {**self.code, **applied(rewrite.strings, self.code)}
        return Version(self.path, rewrite.content, rewrite.baseline.replace(b"\n", newline), code)


def _placeless(page: PageSpec) -> tuple[object, ...]:
    return replace(page, line=0, item=None, fields={}), {n: replace(f, line=0) for n, f in page.all_fields.items()}
