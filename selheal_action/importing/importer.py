"""The steps of `import`, in order."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from selheal_action.errors import FileError, UsageError
from selheal_action.fetch.targets import Origin
from selheal_action.files import baseline_file, disk
from selheal_action.files.baseline import Baseline, PageBaseline
from selheal_action.files.paths import DEFAULT_FOLDER, baseline_of, project_root
from selheal_action.files.python.code import Code, Missing, Unwritable
from selheal_action.files.rewrite import Rewrite
from selheal_action.files.source import LoadedFile, fields_of, load_file, parse_source
from selheal_action.files.spec import ITEM, FieldKey, PageSpec
from selheal_action.importing import merge
from selheal_action.importing.calls import ADRIFT, CallTree, LeftOut
from selheal_action.importing.credentials import Credentials
from selheal_action.importing.fields import FieldMaker
from selheal_action.importing.locate import Locator, NotTaken
from selheal_action.importing.pages import ImportedPage, PageMaker
from selheal_action.importing.samples import Sampler
from selheal_action.importing.stopping import enough, risk_of_stopping
from selheal_action.importing.trace import Trace, watch
from selheal_action.repair.baseline import record
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.sample import Visit
from selheal_action.run.code_files import sources_naming
from selheal_action.run.init.draft import default_path
from selheal_action.run.init.new_files import require_free


@dataclass
class Imported:
    path: Path
    trace: Trace
    pages: list[PageSpec] = field(default_factory=list)
    """Those that the run showed, as the file now has them. With none, nothing was written."""
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_scraper(command: Sequence[str], path: Path | None, patience: int, say: Callable[[str], None]) -> Imported:
    """`patience` is how many pages may show nothing new while some call has yet to run."""
    if path:
        _existing(path)  # before the crawl, which takes a while
    root = project_root(Path(os.path.realpath(path.parent)) if path else Path.cwd().resolve())
    trace = watch(command, root, enough(patience), partial(risk_of_stopping, command), say)
    path = path or _default_path(trace)
    credentials, old = Credentials(trace), _existing(path)
    with credentials.hidden():
        pages, left_out = _read(trace, root, Path(os.path.realpath(path.parent)), credentials)
        result = Imported(path, trace, left_out=left_out)
        if pages:
            _save(result, merge.with_known_names(pages, old) if old else pages, old)
        return result


def _default_path(trace: Trace) -> Path:
    """The file that this code was imported to for this site, or else one that is named for the site."""
    urls = [page.request.url for page in trace.pages if page.request and page.request.url.startswith("http")]
    scripts = [call.stack[0].path.name for page in trace.pages for call in page.calls[:1]]
    files = {call.stack[0].path for page in trace.pages for call in page.calls}
    for source in sources_naming(files, DEFAULT_FOLDER):
        origins = {Origin.of(url) for page in source.pages.values() for url in page.urls}
        if origins & (set(map(Origin.of, urls)) or {None}):
            return source.path
    return default_path(next(iter(urls + scripts), "site"))


def _existing(path: Path) -> LoadedFile | None:
    if not path.exists():
        require_free(path)
        return None
    old = load_file(path)
    if not any(spec.source for spec in fields_of(old.source).values()):
        raise FileError(
            path, None, "the file exists, and was not written by `selheal import`. Name another with --write."
        )
    return old


def _read(trace: Trace, root: Path, folder: Path, credentials: Credentials) -> tuple[list[ImportedPage], list[LeftOut]]:
    tree, sampler = CallTree(Locator(trace.files)), Sampler(root, folder, credentials)
    for page in trace.pages:
        try:
            sampler.add(page)
        except NotTaken as error:
            for call in page.calls:
                tree.leave_out(call, str(error))
    for call in trace.strays:
        tree.leave_out(call, ADRIFT)
    for sample in sampler.pages.values():
        tree.add(sample)
    pages = PageMaker(trace, tree, FieldMaker(tree, folder), credentials).pages(list(sampler.pages.values()))
    taken = (each.sites[-1] for page in pages for each in page.fields.values())
    return pages, tree.left_out(taken, {page.parser for page in trace.pages})


def _save(result: Imported, pages: list[ImportedPage], old: LoadedFile | None) -> None:
    path, gone = result.path, _gone(pages, old) if old else []
    content = merge.selector_file(pages, old, gone)
    try:
        source = parse_source(content, path)
    except FileError as error:
        raise UsageError(f"nothing was written, since the file would not load: {error.problem}") from None
    known = old.baseline.pages if old else {}
    baselines = {name: page for name, page in known.items() if name in source.pages}
    for page in (page for page in pages if page.spec.name in source.pages):
        visit = Visit(
            source.pages[page.spec.name], [sample.document for sample in page.samples], known.get(page.spec.name)
        )
        baselines[visit.page.name] = _baseline(visit, list(page.fields), result.notes)
        result.pages.append(visit.page)
    for name, page_baseline in baselines.items():
        entries = {own: entry for own, entry in page_baseline.fields.items() if own in source.pages[name].all_fields}
        baselines[name] = replace(page_baseline, fields=entries)
    result.notes += [f"Removed {'.'.join(key)}, whose selector is no longer in the code." for key in gone]
    baseline = baseline_file.dumps(Baseline(baselines))
    if old:
        Rewrite(old.source.content, old.baseline_content, content, baseline).write(path)
    else:
        disk.replace(path, content, None)
        disk.replace(baseline_of(path), baseline, None)
    for key, difference in load_file(path).out_of_step().items():
        result.notes.append(f"{'.'.join(key)} was not seen to work, so it stays as it was, though {difference}.")


def _gone(pages: Sequence[ImportedPage], old: LoadedFile) -> list[FieldKey]:
    """A field that merely did not run, or is broken today, stays."""
    seen, gone = {(page.spec.name, name) for page in pages for name in page.fields}, []
    for key, spec in fields_of(old.source).items():
        try:
            if spec.source and key not in seen:
                Code(old.source.path, old.code).binding(spec)
        except Unwritable as error:
            gone += [key] * isinstance(error, Missing)
    inside = (key for key in fields_of(old.source) if (key[0], ITEM) in gone and key not in seen)
    return list(dict.fromkeys([*gone, *(key for key in inside if old.source.pages[key[0]].in_records(key[1]))]))


def _baseline(visit: Visit, seen: Sequence[str], notes: list[str]) -> PageBaseline:
    """An entry is replaced only for an edited selector that still finds its field."""
    if (old := visit.baseline) is None:
        return record(visit)
    today, diagnoses, entries = record(visit), diagnose(visit), dict(old.fields)
    for name in seen:
        if diagnoses[name].status == "broken" and name in entries:
            advice = f"If its values are right, run `selheal baseline --force --only {visit.page.name}.{name}`"
            notes.append(
                f"{visit.page.name}.{name} keeps its baseline, against which {diagnoses[name].reasons[0]}. {advice}."
            )
        elif name not in entries or entries[name].selector != today.fields[name].selector:
            entries[name] = today.fields[name]
    return replace(old, fields=entries)
