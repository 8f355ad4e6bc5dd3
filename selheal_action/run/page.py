"""The steps for one page: fetch, judge, and on a break fetch again before believing it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard

from lxml import etree

from selheal_action.fetch.links import site
from selheal_action.fetch.results import Fetched, Unchecked, examine
from selheal_action.fetch.targets import Target, is_saved
from selheal_action.page.document import Document
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.sample import Visit
from selheal_action.run import memory
from selheal_action.run.failures import blame, explain
from selheal_action.run.fetching import Results, Visited, Visitor, follow, open_page
from selheal_action.run.heal.confirm import Judged
from selheal_action.run.results import Snapshot
from selheal_action.run.rows import diagnosed_row, unchecked_rows
from selheal_action.run.task import PageResult, Task
from selheal_action.run.workers import Workers


def run_page(task: Task, followed: Sequence[Target] | None, visitor: Visitor, workers: Workers) -> PageResult:
    """Whatever goes wrong, the page gets its rows and the run goes on."""
    try:
        return _run(task, visitor.fetch(task.path, task.page, followed), visitor, workers)
    except Exception as error:
        return PageResult(unchecked_rows(task, [explain(error)]), error=blame(task, error))


def _run(task: Task, results: Results, visitor: Visitor, workers: Workers) -> PageResult:
    given = task.page.name in task.settings.saved_pages
    live = [] if given else [result.target for result in results if _is_live(result)]
    outcome = workers.call(judge, task, results, final=not live)
    while isinstance(outcome, Doubt):
        again = visitor.threads.map(lambda result: _fetch_again(result, visitor), results)
        revisited = visitor.threads.map(visitor.fetcher.fetch, _remembered(task, outcome, live))
        outcome = workers.call(judge, task, again, final=True, doubt=outcome, revisited=revisited)
    return outcome


def _is_live(result: Fetched | Unchecked) -> TypeGuard[Fetched]:
    return isinstance(result, Fetched) and not is_saved(result.url)


def _fetch_again(result: Fetched | Unchecked, visitor: Visitor) -> Fetched | Unchecked:
    return visitor.fetcher.fetch(result.target, again=True) if _is_live(result) else result


def _remembered(task: Task, doubt: Doubt, today: Sequence[Target]) -> list[Target]:
    """The detail pages that the baseline's values came from. On those, a repair can look for the very same values."""
    if task.settings.command != "heal" or task.baseline is None:
        return []
    from selheal_action.repair.baseline import remembered_addresses

    fetched, ours = {target.address for target in today}, site(today[0].address)
    addresses = remembered_addresses(task.baseline, doubt.broken)
    return [today[0].beside(address) for address in addresses if address not in fetched and site(address) == ours]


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
        from selheal_action.run.baseline import record_page

        result = record_page(task, visit, page.diagnoses)
    elif task.settings.command == "heal" and broken:
        from selheal_action.run.heal.healing import Healing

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
