"""`lint`: all that can be said of selector files and their baselines with no network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from selheal_action.errors import FileError
from selheal_action.fetch.secrets import names
from selheal_action.fetch.targets import is_saved, written
from selheal_action.files.baseline import Baseline, FieldBaseline
from selheal_action.files.paths import baseline_of, repository
from selheal_action.files.source import LoadedFile, Source, load_file
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.accessor import is_computed
from selheal_action.run.git import tracked_baselines
from selheal_action.run.lint.weaknesses import weaknesses
from selheal_action.run.results import FieldResult, FileResult, RunResult, Status
from selheal_action.run.scope import Only
from selheal_action.wording import counted

Level = Literal["broken", "new", "unchecked", "warning"]
_WORST_FIRST: tuple[Status, ...] = ("broken", "new", "unchecked")
_CREDENTIAL_HEADERS = ("authorization", "proxy-authorization", "x-api-key")


class Finding(NamedTuple):
    """About a field, a whole page or the whole file. All but a warning set the status of the fields concerned."""

    level: Level
    message: str
    line: int | None = None
    page: str | None = None
    field: str | None = None

    def concerns(self, page: str, field: str) -> bool:
        return self.page in (None, page) and self.field in (None, field)


@dataclass(frozen=True)
class LintResult:
    result: RunResult
    findings: list[tuple[Path, Finding]]


def lint(paths: Sequence[Path], only: Only) -> LintResult:
    unknown_to_git = untracked(map(baseline_of, paths))
    files = [_file(path, only, is_untracked=baseline_of(path) in unknown_to_git) for path in paths]
    findings = [(result.path, finding) for result, found in files for finding in found]
    return LintResult(RunResult([result for result, _ in files]), findings)


def _file(path: Path, only: Only, *, is_untracked: bool) -> tuple[FileResult, list[Finding]]:
    try:
        file = load_file(path)
    except FileError as error:
        return FileResult(path, error=error), []
    fields = [(page, page.all_fields[name]) for page in file.source.pages.values() for name in only.fields_of(page)]
    found = _file_findings(file.source, file.baseline, fields, only, is_untracked=is_untracked) if fields else ()
    skipped = (Finding("warning", f"{each}.", each.line) for each in file.source.skipped if not only)
    findings = sorted([*found, *skipped, *_stale(file, only)], key=lambda finding: finding.line or 0)
    return FileResult(path, tuple(_row(page, field, findings) for page, field in fields)), findings


def _file_findings(
    source: Source, baseline: Baseline, fields: list[tuple[PageSpec, FieldSpec]], only: Only, *, is_untracked: bool
) -> Iterator[Finding]:
    if not baseline.pages:
        yield Finding("new", f"the baseline {baseline_of(source.path).name} is missing. Run `selheal baseline`.")
    elif is_untracked:
        advice = "so selheal can't repair these selectors in another checkout. Add it, and don't ignore it"
        yield Finding("warning", f"git does not track the baseline {baseline_of(source.path).name}, {advice}.")
    if not only and (left := _left_over(source, baseline)):
        yield Finding(
            "warning",
            f"the baseline still has {', '.join(left)}. Run `selheal baseline` to remove deleted pages and fields.",
        )
    # `baseline` keeps the old entry of an optional field that is absent, so running it again would not help.
    is_renewed = any(entry.profile.template for page in baseline.pages.values() for entry in page.fields.values())
    renewable = [(page, field) for page, field in fields if not (is_renewed and _may_be_absent(page, field))]
    if outdated := sum(_lacks_evidence(baseline, page, field) for page, field in renewable):
        lack = f"the baseline lacks newer evidence for {counted(outdated, 'field')}, so some wrong values could pass"
        yield Finding("warning", f"{lack}. The next `selheal baseline` adds it.")
    for page in {page.name: page for page, _ in fields}.values():
        yield from _credentials(page)
        yield from _on_saved_pages(source, page, only)
    for page, field in fields:
        found: list[tuple[Level, str]] = [("warning", weakness) for weakness in weaknesses(page, field)]
        if baseline.pages:
            known = baseline.pages[page.name].fields if page.name in baseline.pages else {}
            found += _out_of_step(page, field, known.get(field.name))
        yield from (Finding(level, message, field.line, page.name, field.name) for level, message in found)


def _stale(file: LoadedFile, only: Only) -> Iterator[Finding]:
    for (page, name), difference in file.out_of_step().items():
        if only.includes(page, name):
            line = file.source.pages[page].all_fields[name].line
            yield Finding("broken", f"{difference}. Run `selheal import` again.", line, page, name)


def _left_over(source: Source, baseline: Baseline) -> list[str]:
    current = {(page.name, name) for page in source.pages.values() for name in page.all_fields}
    recorded = ((name, field) for name, page in baseline.pages.items() for field in page.fields)
    return [f"{page}.{field}" for page, field in recorded if (page, field) not in current]


def _may_be_absent(page: PageSpec, field: FieldSpec) -> bool:
    return field.optional or bool(page.item and page.item.optional and page.in_records(field.name))


def _lacks_evidence(baseline: Baseline, page: PageSpec, field: FieldSpec) -> bool:
    """A field that had nothing to describe, such as an optional one that was absent, lacks none."""
    entry = baseline.pages[page.name].fields.get(field.name) if page.name in baseline.pages else None
    if entry is None or entry.profile.template:
        return False
    return bool(entry.profile.traits) or is_computed(field.selector)


def _out_of_step(page: PageSpec, field: FieldSpec, entry: FieldBaseline | None) -> Iterator[tuple[Level, str]]:
    if entry is None:
        yield "new", "it has no baseline yet. Run `selheal baseline`."
        return
    if entry.replaces == field.selector.text != entry.selector:
        yield "warning", f"the baseline holds a repair, {entry.selector}, that this file lacks. Run `selheal heal`."
    elif entry.selector != field.selector.text:
        yield "warning", f"the baseline was recorded for {entry.selector}. Run `selheal baseline`."
    if page.settings.private and (any(entry.profile.values) or entry.profile.addresses):
        advice = "Run `selheal baseline` to drop it. Earlier commits keep it"
        yield "broken", f"the page is private, but the baseline holds its text. {advice}."


def _credentials(page: PageSpec) -> Iterator[Finding]:
    for name, value in page.settings.headers.items():
        if name.lower() in _CREDENTIAL_HEADERS and not names(value):
            advice = "Keep it in an environment variable, and write ${SELHEAL_NAME}"
            yield Finding("warning", f"the {name} header's value is in the file. {advice}.", page.line, page.name)


def _on_saved_pages(source: Source, page: PageSpec, only: Only) -> Iterator[Finding]:
    # A URL that is all a variable has no scheme either, and a live site's among saved ones needs the network.
    targets = [t for t in written(page, source.path) if is_saved(t.address) and not names(t.address) and not t.is_feed]
    if not targets:
        return
    from selheal_action.run.lint.saved_pages import try_selectors

    problems, failures = try_selectors(page, targets)
    yield from (Finding("unchecked", f"{problem}.", page.line, page.name) for problem in problems)
    for name, failure in failures.items():
        if only.includes(page.name, name):
            yield Finding("broken", f"{failure}.", page.all_fields[name].line, page.name, name)


def _row(page: PageSpec, field: FieldSpec, findings: list[Finding]) -> FieldResult:
    own = [finding for finding in findings if finding.concerns(page.name, field.name)]
    status: Status = next((level for level in _WORST_FIRST if any(f.level == level for f in own)), "ok")
    return FieldResult(
        page.name, field.name, field.line, status, field.selector.text, reasons=tuple(f.message for f in own)
    )


def untracked(baselines: Iterable[Path]) -> set[Path]:
    """Git is asked once a repository. Outside one, or without git, no baseline is untracked."""
    resolve = cache(Path.resolve)
    real = {path: resolve(path.parent) / path.name for path in baselines}
    tops = {folder: repository(folder) for folder in {path.parent for path in real.values()}}
    listed = {top: names for top in set(tops.values()) if top and (names := tracked_baselines(top)) is not None}
    tracked = {top / name for top, names in listed.items() for name in names}
    return {path for path, place in real.items() if tops[place.parent] in listed and place not in tracked}
