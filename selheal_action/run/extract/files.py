"""`extract`: the records of every address on which the selectors can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from selheal_action.errors import BrokenFieldError, FileError, LimitError, SelectorError
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.files.pair import load_pair
from selheal_action.repair.baseline import kind_of
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.sample import Visit
from selheal_action.run.extract.records import records
from selheal_action.run.fetching import Visited, Visitor, visits
from selheal_action.run.results import ORIGIN, FieldResult, FileResult, Record
from selheal_action.run.rows import diagnosed_row, unchecked_rows
from selheal_action.run.settings import RunSettings
from selheal_action.run.task import Task
from selheal_action.run.threads import Threads


@dataclass
class Extraction:
    """One selector file's records, and why any are missing."""

    path: Path
    columns: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    rows: dict[tuple[str, str], FieldResult] = field(default_factory=dict)
    broken: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    error: FileError | None = None

    @property
    def result(self) -> FileResult:
        return FileResult(self.path, tuple(self.rows.values()), self.error, notes=(*self.broken, *self.unchecked))


def extract(paths: Sequence[Path], settings: RunSettings) -> list[Extraction]:
    threads = Threads()
    with Fetcher() as fetcher:
        visitor = Visitor(fetcher, threads, settings.saved_pages)
        return threads.map(lambda path: _file(path, visitor, settings), paths)


def exit_status(extractions: Sequence[Extraction]) -> int:
    """As for `check`, except that a field with no baseline needs nobody."""
    if any(each.error for each in extractions):
        return 2
    if any(each.broken for each in extractions):
        return 1
    return 3 if any(each.unchecked for each in extractions) else 0


def _file(path: Path, visitor: Visitor, settings: RunSettings) -> Extraction:
    found = Extraction(path)
    try:
        for visited in visits(load_pair(path), visitor, settings.only):
            baseline = visited.visit.baseline if visited.visit else None
            _page(found, Task(path, visited.page, baseline, settings), visited)
    except FileError as error:
        found.error = error
    except (SelectorError, LimitError) as error:  # from a followed field, which `visits` reads itself
        found.error = FileError(path, None, str(error))
    return found


def _page(found: Extraction, task: Task, visited: Visited) -> None:
    page, problems = task.page, list(visited.problems)
    names = [name for name in task.names if name in page.fields]
    found.columns += names
    try:
        if visited.visit:
            _documents(found, task, visited.visit, names)
    except LimitError as error:
        problems.append(str(error))
    except SelectorError as error:
        found.error = FileError(task.path, page.line, f"{page.name}: {error}")
    found.unchecked += [f"{page.name} was not read: {problem}" for problem in problems]
    for name, row in unchecked_rows(task, problems).items():
        found.rows.setdefault((page.name, name), row)


def _documents(found: Extraction, task: Task, visit: Visit, names: Sequence[str]) -> None:
    """Each is judged alone: `check` may excuse an odd page out, but its record would be empty."""
    page, kind = task.page, kind_of(visit)
    for document in visit.documents:
        alone = replace(visit, documents=[document])
        diagnoses = diagnose(alone)
        for name in task.names:
            if (page.name, name) not in found.rows or diagnoses[name].status == "broken":
                found.rows[page.name, name] = diagnosed_row(task, name, diagnoses[name])
        origin: Record = dict(zip(ORIGIN, (page.name, document.address), strict=True))
        try:
            found.records += [origin | record for record in records(alone, kind, diagnoses, names)]
        except BrokenFieldError as error:
            # A private page's links are part of its text.
            shown = document.address in page.urls or not page.settings.private
            found.broken += [f"{line} ({document.address})" if shown else line for line in str(error).split("\n")]
