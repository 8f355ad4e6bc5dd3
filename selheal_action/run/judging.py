"""From a page's fetched bytes to its result. This is the part of a run that a worker process does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lxml import etree

from selheal_action.fetch.results import examine
from selheal_action.page.document import Document
from selheal_action.repair.diagnosis import diagnose
from selheal_action.repair.visit import Visit
from selheal_action.run import memory
from selheal_action.run.confirming import Judged
from selheal_action.run.results import Snapshot
from selheal_action.run.rows import diagnosed_row, unchecked_rows
from selheal_action.run.task import PageResult, Task
from selheal_action.run.visiting import Results, Visited, follow, open_page


@dataclass(frozen=True)
class Doubt:
    """These fields are broken on a live page, which may just be having a bad moment."""

    broken: tuple[str, ...]


def judge(
    task: Task, results: Results, *, final: bool, doubt: Doubt | None = None, revisited: Results = ()
) -> PageResult | Doubt:
    """Unless this look at the page is `final`, a break gives a Doubt, to be passed back with a second fetch."""
    afresh = task.settings.force and task.page.name in task.settings.only.names
    visited = open_page(task.page, task.baseline, results, any_size=afresh)
    if visited.visit is None:
        return PageResult(unchecked_rows(task, visited.problems))
    visit = replace(visited.visit, ranker=task.settings.ranker)
    page = found = Judged(visit, diagnose(visit))
    broken = page.broken(task.names)
    if task.settings.command == "baseline":
        from selheal_action.run.recording import record_page

        result = record_page(task, visit, page.diagnoses)
    elif task.settings.command == "heal" and broken:
        from selheal_action.run.healing import Healing

        healing = Healing(task, page, doubt.broken if doubt else None)
        healing.resume()
        if healing.broken and not final:
            return Doubt(tuple(broken))
        healing.search(_documents(task, revisited), memory.recall(task))
        result, page = healing.result(), healing.page
        result = replace(result, snapshots=_snapshots(task, page.visit, result))
    elif broken and not final:
        return Doubt(tuple(broken))
    else:
        result = PageResult({name: diagnosed_row(task, name, page.diagnoses[name]) for name in task.names})
    notes = [*_notes(visited, found, doubt), *_remember(task, found)]
    notes = [f"{task.page.name}: {note}" for note in notes]
    return replace(_with_links(task, visited, page, result), notes=(*notes, *result.notes))


def _documents(task: Task, results: Results) -> list[Document]:
    usual = task.baseline.outline if task.baseline else None
    return [found for result in results if isinstance(found := examine(result, usual, task.page), Document)]


def _notes(visited: Visited, page: Judged, doubt: Doubt | None) -> list[str]:
    passing = [name for name in doubt.broken if not page.broken([name])] if doubt else []
    flaky = [f"{', '.join(passing)} failed on the first fetch, and worked on the second"] if passing else []
    return [*(f"skipped {problem}" for problem in visited.problems), *flaky]


def _remember(task: Task, page: Judged) -> Sequence[str]:
    try:
        if all(diagnosis.status == "ok" for diagnosis in page.diagnoses.values()):
            memory.remember(task, page.visit)
    except OSError as error:
        return [f"memory was not written: {error}"]
    return ()


def _with_links(task: Task, visited: Visited, page: Judged, result: PageResult) -> PageResult:
    """A broken field's matches lead nobody knows where, so they are not followed."""
    forced = {name for name, row in result.rows.items() if row.status == "ok"}
    broken = set(page.broken(page.diagnoses)) - forced
    followers = [each for each in task.followers if each.follow and each.follow[1] not in broken]
    return replace(result, links={each.name: follow(page.visit, visited.sources, each) for each in followers})


def _snapshots(task: Task, visit: Visit, result: PageResult) -> tuple[Snapshot, ...]:
    if not task.settings.snapshots or task.page.settings.private:
        return ()
    suggested = {name: row.suggestions[0].selector for name, row in result.rows.items() if row.suggestions}
    page = visit.page.with_selectors(suggested)
    return tuple(
        Snapshot(page, each.address, etree.tostring(each.root.getroottree(), method="html", encoding="unicode"))
        for each in visit.documents
    )
