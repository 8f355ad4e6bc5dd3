"""Which of a page's proposals become repairs."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from selheal_action.choosers.decision import (
    Decision,
    adoptable,
    adopted_selectors,
    local_decision,
    lowest_with_agreement,
    with_pick,
)
from selheal_action.choosers.prompts import FieldOptions, Option, pick_fields
from selheal_action.choosers.protocol import Chooser
from selheal_action.choosers.settings import OPTIONS_A_FIELD, ChooserSettings
from selheal_action.errors import ChooserError
from selheal_action.files.item_repairs import orphans
from selheal_action.files.spec import ITEM
from selheal_action.page.selector import Selector
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.results import Proposal, Suggestion
from selheal_action.repair.sample import Visit

RECORDS = "the elements that each hold one whole record of the page's main list"


@dataclass(frozen=True)
class PageDecision:
    fields: dict[str, Decision]
    notes: tuple[str, ...] = ()
    """About the chooser, not about one field: tokens, cost and failures. Each begins with the page's name."""


def decide(
    visit: Visit,
    proposals: Mapping[str, Proposal],
    settings: ChooserSettings,
    rejected: Collection[tuple[str, str]] = (),
) -> PageDecision:
    """A decision for each proposal. `rejected` holds a field's name and a new selector that a person turned down."""
    local, undecided = {}, {}
    for name, proposal in proposals.items():
        left = tuple(each for each in proposal.suggestions if (name, each.label) not in rejected)
        if left[:1] == proposal.suggestions[:1]:
            undecided[name] = replace(proposal, suggestions=left)
            local[name] = local_decision(proposal)
        else:
            local[name] = _after_rejection(proposal.suggestions[0], left)
    decisions = PageDecision(local)
    if any(map(adoptable, undecided.values())) and (chooser := settings.connect()):
        decisions = _consult(chooser, visit, undecided, local)
    notes = tuple(f"{visit.page.name}: {note}" for note in decisions.notes)
    return PageDecision(_consistent(visit, proposals, decisions.fields), notes)


def _after_rejection(best: Suggestion, left: Sequence[Suggestion]) -> Decision:
    """A person's no to the best candidate is no evidence for the next, which is only suggested."""
    reason = f"{best.label} was offered in a pull request that a person closed"
    return Decision(False, left[0] if left else None, (reason,))


def _consult(
    chooser: Chooser, visit: Visit, proposals: Mapping[str, Proposal], local: Mapping[str, Decision]
) -> PageDecision:
    decisions = dict(local)
    if visit.page.settings.private:
        return PageDecision(decisions, (f"{chooser.name} was not asked, since the page is private",))
    asked = {name: proposal for name, proposal in proposals.items() if adoptable(proposal)}
    notes = []
    for name, pick in pick_fields(chooser, [_field_options(visit, *entry) for entry in asked.items()]).items():
        if isinstance(pick, ChooserError):
            notes.append(f"the local result is used: {pick}")
            decisions[name] = local[name].noting(notes[-1])
        else:
            decisions[name] = with_pick(
                local[name], pick, adoptable(asked[name]), chooser.name, _floor(visit, asked[name])
            )
    if chooser.usage.requests:
        notes.append(f"{chooser.name}: {chooser.usage}")
    return PageDecision(decisions, tuple(dict.fromkeys(notes)))


def _floor(visit: Visit, proposal: Proposal) -> float:
    """No model lowers the user's own `min_confidence`."""
    is_users_own = visit.page.settings.min_confidence is not None
    return proposal.threshold if is_users_own else lowest_with_agreement(proposal.threshold)


def _field_options(visit: Visit, name: str, proposal: Proposal) -> FieldOptions:
    field = visit.page.all_fields[name]
    description = field.description or (RECORDS if field is visit.page.item else "")
    options = [Option(each.label, each.count, each.values) for each in adoptable(proposal)[:OPTIONS_A_FIELD]]
    known = visit.baseline.fields.get(name) if visit.baseline else None
    # Another article's values lead a model astray.
    if known and known.profile.values and proposal.same_values:
        return FieldOptions(name, description, options, known.profile.values[0], known.profile.counts[0])
    return FieldOptions(name, description, options)


def _consistent(visit: Visit, proposals: Mapping[str, Proposal], decisions: dict[str, Decision]) -> dict[str, Decision]:
    """Repairs that are each sound alone must also hold together on their page."""
    adopted = adopted_selectors(decisions)
    if visit.page.item and adopted.get(ITEM) == visit.page.item.selector:
        del adopted[ITEM]  # only its exclude changes
    held = orphans(visit.page, {name: proposals[name].needs for name in adopted}, adopted.get(ITEM))
    adopted = {name: selector for name, selector in adopted.items() if name not in held}
    if visit.page.item and ITEM in adopted and not _has_working_field(visit, adopted):
        held[ITEM] = "none of the fields works in these records"
    return decisions | {name: decisions[name].held(reason) for name, reason in held.items()}


def _has_working_field(visit: Visit, adopted: Mapping[str, Selector]) -> bool:
    names = list(filter(visit.page.in_records, visit.page.fields))
    if not names or any(name in adopted for name in names):
        return True
    diagnoses = diagnose(replace(visit, page=visit.page.with_selectors(adopted)))
    return any(diagnoses[name].status != "broken" and diagnoses[name].count for name in names)
