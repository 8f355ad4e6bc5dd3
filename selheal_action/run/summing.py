"""The results of a file's pages, as one result for the file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from selheal_action.files.baseline import PageBaseline
from selheal_action.files.pair import Pair
from selheal_action.run import resuming, rewriting
from selheal_action.run.results import FieldResult, FileResult
from selheal_action.run.rows import withdrawn
from selheal_action.run.task import PageResult, Task
from selheal_action.run.workers import Workers


def sum_up(pair: Pair, pages: Sequence[tuple[Task, PageResult]], workers: Workers) -> FileResult:
    """`pages` has every page of the file. One that was not visited has no rows."""
    results = [result for _, result in pages]
    rows = {(row.page, row.field): row for result in results for row in result.rows.values()}
    partial = len(rows) < sum(len(task.page.all_fields) for task, _ in pages)
    rewrite = None
    settings = pages[0][0].settings
    if settings.command == "baseline":
        recorded = {task.page.name: result.baseline for task, result in pages if result.baseline}
        rewrite = workers.call(rewriting.recorded, pair, recorded, prune=not settings.only)
    elif repairs := {task.page.name: found for task, result in pages if (found := _repairs(task, result))}:
        rows |= {name: _kept_standing(row, repairs.get(row.page)) for name, row in rows.items()}
        rewrite, refused = workers.call(rewriting.repaired, pair, repairs)
        rows |= {name: withdrawn(rows[name], why) for name, why in refused.items() if name in rows}
    return FileResult(
        pair.file.path,
        tuple(rows.values()),
        error=next((result.error for result in results if result.error), None),
        rewrite=rewrite,
        partial=partial,
        snapshots=tuple(snapshot for result in results for snapshot in result.snapshots),
        notes=tuple(note for result in results for note in result.notes),
    )


def _repairs(task: Task, result: PageResult) -> PageBaseline | None:
    """Today's repairs, and the open pull request's for fields that were not judged: an outage takes none back."""
    offered = resuming.offered(task)
    judged = {name for name, row in result.rows.items() if row.status != "unchecked"}
    entries = {name: entry for name, entry in offered.fields.items() if name not in judged} if offered else {}
    if new := result.baseline:
        entries |= {name: new.fields[name] for name, row in result.rows.items() if row.status == "repaired"}
    page = result.baseline or offered
    return replace(page, fields=entries) if page and entries else None


def _kept_standing(row: FieldResult, repairs: PageBaseline | None) -> FieldResult:
    if row.status == "unchecked" and repairs and row.field in repairs.fields:
        return replace(row, new_selector=repairs.fields[row.field].selector, standing=True)
    return row
