"""Which of a page's proposals become repairs."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from selheal_action.choosers.asking import FieldOptions, Option, pick_fields
from selheal_action.choosers.decision import Decision, local_decision, lowest_carried, verified, weigh
from selheal_action.choosers.protocol import Chooser
from selheal_action.choosers.settings import OPTIONS_A_FIELD, ChooserSettings
from selheal_action.choosers.together import reconcile
from selheal_action.errors import ChooserError
from selheal_action.repair.results import Proposal, Suggestion
from selheal_action.repair.sample import Visit

RECORDS = "the elements that each hold one whole record of the page's main list"


@dataclass(frozen=True)
class Decisions:
    fields: dict[str, Decision]
    notes: tuple[str, ...] = ()
    """About the chooser, not about one field: tokens, cost and failures. Each begins with the page's name."""


def decide(
    visit: Visit,
    proposals: Mapping[str, Proposal],
    settings: ChooserSettings,
    rejected: Collection[tuple[str, str]] = (),
) -> Decisions:
    """A decision for each proposal. `rejected` holds a field's name and a new selector that a person turned down."""
    local, undecided = {}, {}
    for name, proposal in proposals.items():
        left = tuple(each for each in proposal.suggestions if (name, each.selector.text) not in rejected)
        if left[:1] == proposal.suggestions[:1]:
            undecided[name] = replace(proposal, suggestions=left)
            local[name] = local_decision(proposal)
        else:
            local[name] = _after_rejection(proposal.suggestions[0], left)
    decisions = Decisions(local)
    if any(map(verified, undecided.values())) and (chooser := settings.connect()):
        decisions = _consult(chooser, visit, undecided, local)
    notes = tuple(f"{visit.page.name}: {note}" for note in decisions.notes)
    return Decisions(reconcile(visit, proposals, decisions.fields), notes)


def _after_rejection(best: Suggestion, left: Sequence[Suggestion]) -> Decision:
    """A person's no to the best candidate is no evidence for the next, which is only suggested."""
    reason = f"{best.selector} was offered in a pull request that a person closed"
    return Decision(False, left[0], (reason, *left[0].reasons)) if left else Decision(False, None, (reason,))


def _consult(
    chooser: Chooser, visit: Visit, proposals: Mapping[str, Proposal], local: Mapping[str, Decision]
) -> Decisions:
    decisions = dict(local)
    if visit.page.settings.private:
        return Decisions(decisions, (f"{chooser.name} was not asked, since the page is private",))
    asked = {name: proposal for name, proposal in proposals.items() if verified(proposal)}
    notes = []
    for name, pick in pick_fields(chooser, [_wanted(visit, *entry) for entry in asked.items()]).items():
        if isinstance(pick, ChooserError):
            notes.append(f"the local result stands: {pick}")
            decisions[name] = local[name].noting(notes[-1])
        else:
            decisions[name] = weigh(local[name], pick, verified(asked[name]), chooser.name, _floor(visit, asked[name]))
    if chooser.usage.requests:
        notes.append(f"{chooser.name}: {chooser.usage}")
    return Decisions(decisions, tuple(dict.fromkeys(notes)))


def _floor(visit: Visit, proposal: Proposal) -> float:
    """The user's own `min_confidence` is a promise, and no model lowers it."""
    return lowest_carried(proposal.threshold) if visit.page.settings.min_confidence is None else proposal.threshold


def _wanted(visit: Visit, name: str, proposal: Proposal) -> FieldOptions:
    field = visit.page.all_fields[name]
    description = field.description or (RECORDS if field is visit.page.item else "")
    options = [Option(each.selector.text, each.count, each.values) for each in verified(proposal)[:OPTIONS_A_FIELD]]
    known = visit.baseline.fields.get(name) if visit.baseline else None
    # Another article's values lead a model astray.
    if known and known.profile.values and proposal.same_values:
        return FieldOptions(name, description, options, known.profile.values[0], known.profile.counts[0])
    return FieldOptions(name, description, options)
