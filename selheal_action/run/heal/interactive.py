"""`heal --interactive` for one page: a person's picks stand in for the chooser's decisions."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from selheal_action.choosers.decision import Decision
from selheal_action.files.spec import ITEM
from selheal_action.repair.results import Proposal
from selheal_action.run.results import FieldResult
from selheal_action.run.task import Task

Describe = Callable[[str, Proposal, Decision], FieldResult]


def ask(
    task: Task, proposals: Mapping[str, Proposal], advice: Mapping[str, Decision], describe: Describe
) -> dict[str, Decision]:
    """The item comes first, and the fields that are written for it are asked about only if it is picked."""
    decisions: dict[str, Decision] = {}
    for name in filter(proposals.__contains__, task.page.all_fields):
        proposal, item = proposals[name], decisions.get(ITEM)
        picked_item = item.suggestion.selector if item and item.adopted and item.suggestion else None
        if proposal.needs not in (None, picked_item):
            decisions[name] = advice[name].held("it is written for a new item that was not picked")
        else:
            decisions[name] = _pick(task, describe(name, proposal, advice[name]), advice[name])
    return decisions


def _pick(task: Task, row: FieldResult, advice: Decision) -> Decision:
    if not (task.settings.picker and row.suggestions):
        return advice
    picked = task.settings.picker(task.path, row, advice.suggestion if advice.adopted else None)
    return Decision(True, picked, picked.reasons, "person") if picked else advice.held("no suggestion was picked")
