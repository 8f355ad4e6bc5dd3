"""A person's picks stand in for the chooser's decisions: typed at a prompt, named by `--accept`, or ticked."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from selheal_action.choosers.decision import Decision, adopted_selectors
from selheal_action.files.item_repairs import orphans
from selheal_action.files.spec import ITEM
from selheal_action.repair.results import Proposal, Suggestion
from selheal_action.run.results import PERSON, WORTH_SHOWING, FieldResult, choice_of, repair_key
from selheal_action.run.task import PageTask

Describe = Callable[[str, Proposal, Decision], FieldResult]

NOT_PICKED = "no suggestion was picked"
STALE = "the ticked suggestion is no longer available, so nothing was adopted"
SEVERAL = "more than one box was ticked, so nothing was adopted"


def is_picked(task: PageTask, name: str) -> bool:
    """Whether a person chose for this field before the run."""
    return task.accepted(name) is not None or bool(task.ticks(name))


def is_ticked(task: PageTask, name: str, selector: str) -> bool:
    """A tick is only a digest. So it can pick a selector that this run has at hand, and can't supply one."""
    return task.ticks(name) == {repair_key(task.page.name, name, task.page.all_fields[name].selector.text, selector)}


def with_picks(
    task: PageTask, proposals: Mapping[str, Proposal], advice: Mapping[str, Decision], describe: Describe
) -> dict[str, Decision]:
    """The item comes first, and a field that is written for it can be picked only if the item is adopted."""
    decisions: dict[str, Decision] = {}
    for name in filter(proposals.__contains__, task.page.all_fields):
        proposal, decision, item = proposals[name], advice[name], adopted_selectors(decisions).get(ITEM)
        is_open = bool(task.settings.picker) or is_picked(task, name)
        if (is_open or decision.adopted) and (held := orphans(task.page, {name: proposal.needs}, item)):
            decision = decision.held(held[name])
        elif is_open:
            decision = _decision(task, describe(name, proposal, decision), decision)
        decisions[name] = decision
    return decisions


def _decision(task: PageTask, row: FieldResult, advice: Decision) -> Decision:
    picked: Suggestion | str
    if is_picked(task, row.field):
        picked = _picked_before(task, row)
    elif task.settings.picker and row.suggestions:
        picked = task.settings.picker(task.path, row, advice.suggestion if advice.adopted else None) or NOT_PICKED
    else:
        return advice
    return advice.held(picked) if isinstance(picked, str) else Decision(True, picked, picked.reasons, PERSON)


def _picked_before(task: PageTask, row: FieldResult) -> Suggestion | str:
    """Or why there is none. No one is here to read an objection, so it stands."""
    if number := task.accepted(row.field):
        found = [each for each in row.suggestions[number - 1 : number] if each.confidence >= WORTH_SHOWING]
        missing = f"--accept found no suggestion {number} with a confidence of {WORTH_SHOWING} or more"
    else:
        found = [each for each in row.suggestions if is_ticked(task, row.field, choice_of(each))]
        missing = SEVERAL if len(task.ticks(row.field)) > 1 else STALE
    if not found:
        return missing
    return found[0] if found[0].is_pickable else f"the picked suggestion failed verification: {found[0].objection}"
