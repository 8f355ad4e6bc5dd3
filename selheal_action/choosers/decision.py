"""One field's decision: the ranker's own, and what a model's pick does to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from selheal_action.choosers.prompts import Pick
from selheal_action.page.selector import Selector
from selheal_action.repair.results import Proposal, Suggestion
from selheal_action.wording import with_subject

# How far below the threshold a model's agreement can carry a repair. A judgement: no live model has been measured.
BORDERLINE = 0.1
# Below this the ranker itself thinks a suggestion more likely wrong than right.
EVEN_ODDS = 0.5


@dataclass(frozen=True)
class Decision:
    adopted: bool
    suggestion: Suggestion | None
    """What was adopted, or else the best one to show a person."""
    reasons: tuple[str, ...] = ()
    chooser: str = "local"
    chooser_confidence: float | None = None
    """The model's own figure, when it picked this suggestion."""

    @property
    def confidence(self) -> float | None:
        """Always the ranker's calibrated figure, whichever chooser was asked."""
        return self.suggestion.confidence if self.suggestion else None

    def held(self, reason: str) -> Decision:
        """What spoke for the suggestion no longer decides. A cause that had already held it still does."""
        return replace(self, adopted=False, reasons=(reason, *(() if self.adopted else self.reasons[:1])))

    def noting(self, reason: str) -> Decision:
        return replace(self, reasons=(*self.reasons, reason))


def adopted_selectors(decisions: Mapping[str, Decision]) -> dict[str, Selector]:
    return {name: each.suggestion.selector for name, each in decisions.items() if each.adopted and each.suggestion}


def adoptable(proposal: Proposal) -> list[Suggestion]:
    return [
        suggestion for suggestion in proposal.suggestions if suggestion.objection is None and not suggestion.is_new_step
    ]


def local_decision(proposal: Proposal) -> Decision:
    """A runner-up is never adopted: whether there is one depends on options such as --report-html."""
    if not proposal.suggestions:
        return Decision(False, None, proposal.doubts)
    best = proposal.suggestions[0]
    if best.is_new_step:
        return Decision(False, best, (*best.reasons, "your scraper must apply that key too, so only you can accept it"))
    if best.objection is None and best.confidence >= proposal.threshold:
        return Decision(True, best, best.reasons)
    if best.objection:
        return Decision(False, best, (_about_suggestion(best.objection),))
    shown = min(best.confidence, proposal.threshold - 0.01)  # rounding must not make the two equal
    cause = f"confidence {shown:.2f} is below the {proposal.threshold:.2f} that a repair needs"
    return Decision(False, best, (cause, *map(_about_suggestion, proposal.doubts[:1])))


def _about_suggestion(reason: str) -> str:
    return with_subject(reason, "the suggestion")


def lowest_with_agreement(threshold: float) -> float:
    return max(threshold - BORDERLINE, EVEN_ODDS)


def with_pick(local: Decision, pick: Pick, options: Sequence[Suggestion], chooser: str, floor: float) -> Decision:
    """Agreement adopts the ranker's choice from `floor` up. No pick ever adopts anything else."""
    ours, decision = local.suggestion, replace(local, chooser=chooser)
    if pick.index is None:
        return decision.held(f"{chooser} says that none of the candidates is this field")
    theirs = options[pick.index]
    if theirs is ours:
        decision = replace(decision, chooser_confidence=pick.confidence)
        if not local.adopted and theirs.confidence >= floor:
            carried = f"{chooser} picked the same candidate, which decides this borderline case"
            return replace(decision, adopted=True, reasons=(*theirs.reasons, carried))
        return decision.noting(f"{chooser} picked the same candidate")
    if ours and not local.adopted and (ours.objection or ours.confidence < EVEN_ODDS):
        reason = f"{chooser} picked this, but the ranker's first choice is {ours.selector}"
        return Decision(False, theirs, (reason,), chooser, pick.confidence)
    return decision.held(f"{chooser} picked another candidate, {theirs.selector}")
