"""The steps for one page: fetch, judge, and on a break fetch again before believing it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeGuard

from selheal_action.fetch.links import site
from selheal_action.fetch.results import Fetched, Unchecked
from selheal_action.fetch.targets import Target, is_saved
from selheal_action.run.failures import blame, explain
from selheal_action.run.judging import Doubt, judge
from selheal_action.run.rows import unchecked_rows
from selheal_action.run.task import PageResult, Task
from selheal_action.run.visiting import Results, Visitor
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
    from selheal_action.repair.profiling import remembered_addresses

    fetched, ours = {target.address for target in today}, site(today[0].address)
    addresses = remembered_addresses(task.baseline, doubt.broken)
    return [today[0].beside(address) for address in addresses if address not in fetched and site(address) == ours]
