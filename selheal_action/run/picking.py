"""`heal --interactive` for one page: a person's picks stand in for the chooser's decisions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from selheal_action.choosers.decision import Decision, local_decision
from selheal_action.files.spec import ITEM
from selheal_action.page.selector import Selector
from selheal_action.repair.diagnosis import diagnose
from selheal_action.repair.findings import Proposal
from selheal_action.run.confirming import Judged
from selheal_action.run.results import FieldResult
from selheal_action.run.task import Task

Describe = Callable[[str, Proposal, Decision], FieldResult]


def ask(
    task: Task, page: Judged, proposals: Mapping[str, Proposal], advice: Mapping[str, Decision], describe: Describe
) -> tuple[dict[str, Decision], dict[str, Proposal]]:
    """The decisions, and the proposals that they were picked from. The item comes first: its fields rest on it."""
    spec, shown, decisions = page.visit.page, dict(proposals), dict(advice)
    item = None
    if spec.item and ITEM in shown:
        picked = decisions[ITEM] = _pick(task, describe(ITEM, shown[ITEM], advice[ITEM]), advice[ITEM])
        item = picked.suggestion.selector if picked.adopted and picked.suggestion else None
    inside = list(filter(spec.in_records, shown))
    if item and any(shown[name].needs != item for name in inside):
        again = _propose_within(task, page, item)
        shown |= {name: again.get(name, Proposal((), 1.0)) for name in inside}
        decisions |= {name: local_decision(shown[name]) for name in inside}
    for name in filter(shown.__contains__, spec.fields):
        if name in inside and item is None and shown[name].needs:
            decisions[name] = decisions[name].held("it is written for a new item, and none was picked")
        else:
            decisions[name] = _pick(task, describe(name, shown[name], decisions[name]), decisions[name])
    return decisions, shown


def _pick(task: Task, row: FieldResult, advice: Decision) -> Decision:
    if not (task.settings.picker and row.suggestions):
        return advice
    picked = task.settings.picker(task.path, row, advice.suggestion if advice.adopted else None)
    return Decision(True, picked, picked.reasons, "person") if picked else advice.held("no suggestion was picked")


def _propose_within(task: Task, page: Judged, item: Selector) -> dict[str, Proposal]:
    from selheal_action.repair.proposals import propose

    visit = replace(page.visit, page=page.visit.page.with_selectors({ITEM: item}))
    diagnoses = diagnose(visit)
    return propose(visit, diagnoses | {ITEM: replace(diagnoses[ITEM], status="ok")}, task.settings.wanted)
