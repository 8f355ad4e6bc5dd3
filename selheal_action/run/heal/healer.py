"""`heal` for one page: keep the known repairs that hold, search for the rest, and confirm what is adopted."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from selheal_action.choosers.decide import decide
from selheal_action.choosers.decision import Decision, adopted_selectors, local_decision
from selheal_action.errors import FileError
from selheal_action.fetch.secrets import redact
from selheal_action.files.spec import ITEM
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector
from selheal_action.repair.baseline import record
from selheal_action.repair.diagnose import diagnose, problems_on
from selheal_action.repair.results import Proposal
from selheal_action.run.failures import explain
from selheal_action.run.heal import picks, resume
from selheal_action.run.heal.confirm import confirm
from selheal_action.run.heal.protect import protected
from selheal_action.run.results import PERSON, FieldResult, choice_of
from selheal_action.run.task import DiagnosedPage, PageResult, PageTask
from selheal_action.scrub import scrub
from selheal_action.wording import with_subject

STILL_HOLDS = "the open pull request's selector still works"
UNFINISHED = "an earlier run found this repair, but stopped before writing it"
CARRIED = "its selector works again once the page's other repairs are in place"
RECORDED = "a person said that today's values are right, so they are its new baseline"
NOISY = "its value now holds noise, which the code would have to leave out"
UNCONFIRMED = "it worked on the first of two fetches, so it is not repaired"


class PageHealer:
    """`page` is the page with the repairs so far in place, and `rows` says what became of each field."""

    def __init__(self, task: PageTask, page: DiagnosedPage, confirmed: Collection[str] | None = None) -> None:
        """When the page was fetched twice, `confirmed` names the fields that were broken the first time too."""
        self.task, self.page = task, page
        self._found = {name: _about_old_selector(task.diagnosed_row(name, page.diagnoses[name])) for name in task.names}
        self._found |= {name: replace(self._found[name], url=self._url(name)) for name in self.broken}
        self._protected = protected(task, page.broken(task.names))
        if confirmed is not None:
            self._protected |= dict.fromkeys(set(self.broken) - set(confirmed), UNCONFIRMED)
        self._spent: dict[str, str] = {}
        """The fields whose pick came to nothing. A later round must not adopt something else in its place."""
        self.rows = dict(self._found)
        self._proposed: tuple[DiagnosedPage, dict[str, Proposal]] | None = None
        self._notes: list[str] = []
        self._error: FileError | None = None

    @property
    def broken(self) -> list[str]:
        return self.page.broken(self.task.names)

    def resume(self) -> None:
        unpicked = {name: row for name, row in self._open().items() if not self.task.accepted(name)}
        self.page, kept = resume.resume(self.page, resume.offered(self.task), unpicked, STILL_HOLDS)
        self.page, finished = resume.resume(self.page, resume.unfinished(self.task), self._open(), UNFINISHED)
        self.rows |= {name: replace(row, kept=True) for name, row in kept.items()} | finished

    def consider(self, revisited: Sequence[Document], memory: Mapping[str, Sequence[str]]) -> None:
        if revisited or memory:
            self.page = replace(self.page, visit=replace(self.page.visit, revisited=revisited, memory=memory))

    def is_in_doubt(self) -> bool:
        """Whether only its confidence would hold a likely repair back."""
        from selheal_action.repair.further import in_doubt

        try:
            return bool(self._open()) and not self._open().keys().isdisjoint(in_doubt(self._proposals()))
        except Exception:  # the search will meet it again, and report it
            return False

    def search(self, further: Sequence[Document]) -> None:
        """One repair can clear the way for another, and what a second `heal` would adopt is adopted now.

        A model or a person is asked only once.
        """
        settings = self.task.settings
        try:
            self._record_again()
            while self.broken and self._round(further) and settings.chooser.name == "local" and not settings.picker:
                pass
            if settings.dashboard:
                self._note_pickable()
        except Exception as error:  # the fields are broken all the same
            self._error = self.task.file_error(error)
            self.rows |= {name: self._found[name].withdrawn(explain(error)) for name in self.broken}

    def result(self) -> PageResult:
        for name, row in self.rows.items():
            if row.status in ("broken", "review") and name not in self.broken:
                self.rows[name] = self.task.diagnosed_row(name, self.page.diagnoses[name]).because(CARRIED)
        repaired = any(row.status == "repaired" for row in self.rows.values())
        baseline = self.page.visit.baseline if repaired else None
        return PageResult(self.rows, baseline, notes=tuple(self._notes), error=self._error)

    def _open(self) -> dict[str, FieldResult]:
        return {name: self._found[name] for name in self.broken if name not in self._protected}

    def _url(self, name: str) -> str | None:
        urls = (sample.document.address for sample in self.page.visit.samples if name in problems_on(sample))
        public = (url for url in urls if url.startswith(("http://", "https://")) and scrub(redact(url)) == url)
        return None if self.task.page.settings.private else next(public, None)

    def _recordable(self) -> list[str]:
        """The broken fields that have values today, and would pass if they had no baseline."""
        names = [name for name in self._open() if self.page.diagnoses[name].count]
        alone = diagnose(replace(self.page.visit, baseline=None)) if names else {}
        return [name for name in names if alone[name].status != "broken"]

    def _record_again(self) -> None:
        olds = {name: self.task.page.all_fields[name].selector for name in self.broken}
        if not (ticked := {name for name, old in olds.items() if picks.is_ticked(self.task, name, old.text)}):
            return
        rows = {name: replace(self._found[name], chooser=PERSON) for name in self._recordable() if name in ticked}
        self.page, recorded = resume.resume(self.page, record(self.page.visit), rows, RECORDED)
        self.rows |= {name: replace(row, broken_values=()) for name, row in recorded.items()}

    def _note_pickable(self) -> None:
        recordable = self._recordable()
        for name in self._open():
            row = self.rows[name]
            verified = [choice_of(each) for each in row.suggestions if each.is_pickable]
            own = [row.old_selector] * (name in recordable)
            self.rows[name] = replace(row, pickable=(*(text for text in verified if text != row.old_selector), *own))

    def _proposals(self) -> dict[str, Proposal]:
        from selheal_action.repair.propose import propose  # loads numpy, which a healthy run does without

        if self._proposed is None or self._proposed[0] is not self.page:
            proposals = propose(self.page.visit, dict(self.page.diagnoses), self.task.settings.wanted)
            self._proposed = self.page, {name: proposals[name] for name in self.broken}
        return self._proposed[1]

    def _round(self, further: Sequence[Document]) -> bool:
        from selheal_action.repair.further import settled

        proposals = settled(self.page.visit, self._proposals(), further)
        decisions = self._decide(proposals)
        fields = self.page.visit.page.all_fields
        excludes = {name: each.suggestion.exclude for name, each in decisions.items() if each.suggestion}
        keys = {name: each.suggestion.value_keys for name, each in decisions.items() if each.suggestion}
        adopted = {
            n: new
            for n, new in adopted_selectors(decisions).items()
            if new != fields[n].selector or excludes[n] or keys[n]
        }
        suited, unsuited = self._fitted(adopted, excludes)
        self.page, failed = confirm(self.page, suited, record, excludes, keys)
        failed |= unsuited
        for name, decision in decisions.items():
            # Confidence is calibrated on a page as it broke. Half repaired, it looks as if the rest had been removed.
            if name not in adopted and self.rows[name].status == "review" and self.rows[name].new_selector:
                continue
            row = self._row(name, proposals[name], decision)
            if name in failed:
                row = row.withdrawn(failed[name])
            elif name in adopted:
                row = replace(row, status="repaired", after_count=self.page.diagnoses[name].count)
                row = replace(row, new_selector=suited[name].text)
            if row.status == "review" and row.suggestions and picks.is_picked(self.task, name):
                self._spent[name] = "a person's pick for it was not adopted"
            self.rows[name] = row
        return len(failed) < len(adopted)

    def _fitted(
        self, adopted: dict[str, Selector], excludes: Mapping[str, Sequence[Selector]]
    ) -> tuple[dict[str, Selector], dict[str, str]]:
        if not any(self.task.page.all_fields[name].source for name in adopted):
            return adopted, {}
        from selheal_action.run.heal.fit import fitted

        unwanted = {each for each in resume.rejected(self.task) if not picks.is_picked(self.task, each[0])}
        noisy = {name: NOISY for name in adopted if excludes[name] and self.task.page.all_fields[name].source}
        clean = {name: new for name, new in adopted.items() if name not in noisy}
        suited, unsuited = fitted(self.task, self.page.visit, clean, unwanted)
        return suited, unsuited | noisy

    def _decide(self, proposals: Mapping[str, Proposal]) -> dict[str, Decision]:
        held = {
            name: local_decision(proposals[name]).held(why)
            for name, why in (self._protected | self._spent).items()
            if name in proposals
        }
        free = {name: proposal for name, proposal in proposals.items() if name not in held}
        advised = dict(free)
        if ITEM in free and picks.is_picked(self.task, ITEM):  # so that the fields within it are judged on their merits
            advised[ITEM] = replace(free[ITEM], threshold=0)
        decided = decide(self.page.visit, advised, self.task.settings.chooser, resume.rejected(self.task))
        self._notes += decided.notes
        return held | picks.with_picks(self.task, free, decided.fields, self._row)

    def _row(self, name: str, proposal: Proposal, decision: Decision) -> FieldResult:
        row = replace(self._found[name].decided(*decision.reasons), status="review")
        if (best := decision.suggestion) is None:
            return row
        rejected = resume.rejected(self.task)
        others = (each for each in proposal.suggestions if each != best and (name, each.label) not in rejected)
        return replace(
            row,
            new_selector=best.selector.text,
            new_exclude=tuple(each.text for each in best.exclude),
            new_keys=best.value_keys,
            after_count=best.count,
            after_values=best.values,
            confidence=decision.confidence,
            chooser=decision.chooser,
            chooser_confidence=decision.chooser_confidence,
            suggestions=(best, *others),
        )


def _about_old_selector(row: FieldResult) -> FieldResult:
    reasons = (with_subject(why, "the old selector") for why in row.reasons)
    return replace(row, reasons=tuple(reasons)) if row.status == "broken" else row
