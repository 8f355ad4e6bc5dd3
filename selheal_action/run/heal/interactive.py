"""`heal --interactive` for one page: a person's picks stand in for the chooser's decisions."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from selheal_action.choosers.decision import Decision, adopted_selectors
from selheal_action.files.item_repairs import orphans
from selheal_action.files.spec import ITEM
from selheal_action.repair.results import Proposal
from selheal_action.run.results import FieldResult
from selheal_action.run.task import PageTask

Describe = Callable[[str, Proposal, Decision], FieldResult]


def ask(
    task: PageTask, proposals: Mapping[str, Proposal], advice: Mapping[str, Decision], describe: Describe
) -> dict[str, Decision]:
    """The item comes first, and the fields that are written for it are asked about only if it is picked."""
    decisions: dict[str, Decision] = {}
    for name in filter(proposals.__contains__, task.page.all_fields):
        proposal, item = proposals[name], adopted_selectors(decisions).get(ITEM)
        if held := orphans(task.page, {name: proposal.needs}, item):
            decisions[name] = advice[name].held(held[name])
        else:
            decisions[name] = _pick(task, describe(name, proposal, advice[name]), advice[name])
    return decisions


def _pick(task: PageTask, row: FieldResult, advice: Decision) -> Decision:
    if not (task.settings.picker and row.suggestions):
        return advice
    picked = task.settings.picker(task.path, row, advice.suggestion if advice.adopted else None)
    return Decision(True, picked, picked.reasons, "person") if picked else advice.held("no suggestion was picked")
