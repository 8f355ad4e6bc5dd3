"""`baseline` for one page: record the fields that work, and keep what is known of those that don't."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from selheal_action.elements.privacy import as_private
from selheal_action.files.baseline import FieldBaseline, PageBaseline
from selheal_action.repair.baseline import record
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.results import Diagnosis
from selheal_action.repair.sample import Visit
from selheal_action.run.results import FieldResult
from selheal_action.run.task import PageResult, PageTask


def record_page(task: PageTask, visit: Visit, diagnoses: Mapping[str, Diagnosis]) -> PageResult:
    known = visit.baseline.fields if visit.baseline else {}
    alone = diagnoses
    if known and any(diagnoses[name].status == "broken" for name in task.names):
        alone = diagnose(replace(visit, baseline=None))
    rows = {name: _row(task, name, diagnoses[name], alone[name]) for name in task.names}
    accepted = [name for name, row in rows.items() if row.status == "ok"]
    if not accepted:
        return PageResult(rows)
    today = record(visit)
    entries = {name: _entry(task, known.get(name), today.fields[name]) for name in accepted}
    return PageResult(rows, replace(today, fields=known | entries))


def to_store(task: PageTask, result: PageResult) -> PageBaseline | None:
    """A page that has become private loses its old text, even from the entries that could not be recorded today."""
    page = result.baseline or task.baseline
    if page is None or not task.page.settings.private:
        return page
    return replace(page, fields={n: replace(f, profile=as_private(f.profile)) for n, f in page.fields.items()})


def _row(task: PageTask, name: str, diagnosis: Diagnosis, alone: Diagnosis) -> FieldResult:
    """`alone` is the field judged with no baseline: empty, or failing the user's own checks, it is never recorded."""
    if diagnosis.status != "broken":
        return task.diagnosed_row(name, replace(diagnosis, status="ok", reasons=()))
    if alone.status == "broken":
        return task.diagnosed_row(name, alone).because("not recorded")
    if task.settings.force:
        return task.diagnosed_row(name, replace(alone, status="ok", reasons=("its old baseline was replaced",)))
    advice = f"not recorded: if today's values are right, add --force --only {task.page.name}.{name}"
    return task.diagnosed_row(name, diagnosis).because(advice)


def _entry(task: PageTask, old: FieldBaseline | None, new: FieldBaseline) -> FieldBaseline:
    if old is None or task.settings.force:
        return new
    # An optional field that is absent today would otherwise lose all that could repair it later.
    profile = new.profile if any(new.profile.counts) or not any(old.profile.counts) else old.profile
    return FieldBaseline(new.selector, profile, old.replaces if old.selector == new.selector else None)
