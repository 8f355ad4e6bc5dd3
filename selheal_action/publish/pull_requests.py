"""A pull request's life: opened, left alone, updated in place, and withdrawn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from selheal_action.errors import PublishError
from selheal_action.files.spec import FieldKey
from selheal_action.publish import branches
from selheal_action.publish.checkout import Checkout
from selheal_action.publish.forges.base import Forge, PullRequest
from selheal_action.publish.forges.rest import ApiError
from selheal_action.publish.hidden_data import HIDDEN_LIMIT, pack, repack
from selheal_action.publish.remote_state import PullRequestData, RemoteState, repair_of
from selheal_action.publish.settings import Published, PullRequestSettings
from selheal_action.publish.versions import Version, key_of
from selheal_action.report.markdown import pull_request_body, pull_request_title
from selheal_action.run.results import FieldResult, FileResult, Repair
from selheal_action.wording import SAMPLES

WARNING = "> [!WARNING]"
OUTDATED = (
    f"{WARNING}\n> Don't merge this: these repairs no longer work, and selheal has found no others. "
    "The old selectors don't work either. The dashboard issue has the details.\n\n"
)
RECOVERED = "selheal closed this, since the selectors on the base branch work. If they break again, it opens another."
DROPPED = "selheal closed this, since every repair in it was dropped."
DUPLICATE = "selheal closed this, since another run opened the same pull request at the same moment."


class BranchMoved(Exception):
    """A person or another run changed things while this run worked. The next run starts from there."""


@dataclass
class PullRequests:
    checkout: Checkout
    forge: Forge
    base: str
    settings: PullRequestSettings

    def settle(self, state: RemoteState, checked: Mapping[FieldKey, FieldResult], repaired: Version) -> Published:
        """Bring a file's pull request in line with what was `checked`."""
        # An optional field that is absent today is `ok`, but has not been seen to work.
        checked = {key: f for key, f in checked.items() if f.status != "ok" or f.after_count or f.after_values}
        rows = _rows(state, checked, branches.committed_rows(self.checkout, state.tip) if state.tip else {})
        if any(field.status == "repaired" for field in checked.values()) or (rows and state.pull):
            return self._offer(state, rows, checked, repaired)
        return self._withdraw(state, state.pull, checked) if state.pull else Published()

    def _offer(
        self,
        state: RemoteState,
        rows: Sequence[FieldResult],
        checked: Mapping[FieldKey, FieldResult],
        repaired: Version,
    ) -> Published:
        others = [field for field in checked.values() if field.status != "repaired"]
        shown = FileResult(Path(state.name), (*rows, *others), has_code=bool(state.base.code))
        owed = state.data if state.pull else self.settings
        repairs, renewed = frozenset(map(repair_of, rows)), _renewed(checked)
        dropped = [repair for repair in state.data.dropped if repair not in renewed]
        data = _within_limit(PullRequestData(list(rows), dropped, owed.labels, owed.reviewers))
        title, body = pull_request_title(shown), pull_request_body(shown) + pack(data)
        must_push = repairs != state.pushed or renewed or self._is_outdated(state)
        if must_push:
            self._push(state, rows, repaired, title, kept=(repairs & state.pushed) - renewed)
        if not (pull := state.pull):
            pull, event = self._open(state.branch, title, body), "Opened"
        else:
            holds_again = pull.body.startswith(WARNING) and any(f.status == "repaired" for f in checked.values())
            must_edit = holds_again or renewed or _claims(rows) != _claims(state.data.rows)
            if must_edit:
                self.forge.edit_pull_request(pull, body, title=title)
                pull = replace(pull, body=body)
            event = "Updated" if must_push or must_edit else "Still open:"
        return Published([pull.url], events=[f"{event} {pull.url}"], warnings=self._label_and_ask(pull, data))

    def _is_outdated(self, state: RemoteState) -> bool:
        lacks_signature = self.settings.sign_commits and not (state.tip and self.checkout.commit(state.tip).is_signed)
        return lacks_signature or state.made_from != state.base.digest

    def _push(
        self, state: RemoteState, rows: Sequence[FieldResult], repaired: Version, title: str, kept: Iterable[Repair]
    ) -> None:
        """The `kept` repairs have the baseline entries that are on the branch, so an update shows only what is new."""
        origins = dict.fromkeys(map(repair_of, rows), repaired) | dict.fromkeys(kept, state.on_branch or repaired)
        version = state.base.with_repairs(origins)
        signer = self.forge if self.settings.sign_commits else None
        commit = branches.write_commit(self.checkout, state.base_commit, state.base, version, title, rows, signer)
        if not self.checkout.push(commit, state.branch, expected=state.tip):
            raise BranchMoved

    def _open(self, branch: str, title: str, body: str) -> PullRequest:
        pull = self.forge.open_pull_request(branch, self.base, title, body, draft=self.settings.draft)
        if pull is None:
            raise BranchMoved
        if self.forge.older_duplicates(pull):
            self.forge.edit_pull_request(pull, DUPLICATE, close=True)
            raise BranchMoved
        return pull

    def _label_and_ask(self, pull: PullRequest, data: PullRequestData) -> list[str]:
        """Returns warnings. What may yet succeed stays in the data, for the next run."""
        unlabelled = _attempt(self.forge.add_labels, pull, data.labels) if data.labels else None
        # One at a time, since a wrong name would void the whole request.
        unasked = {name: _attempt(self.forge.request_review, pull, name) for name in data.reviewers}
        left = replace(
            data,
            labels=data.labels if _may_pass(unlabelled) else (),
            reviewers=tuple(name for name, error in unasked.items() if _may_pass(error)),
        )
        if left != data:  # if this fails, the next run only asks again
            _attempt(self.forge.edit_pull_request, pull, repack(pull.body, left))
        losses = {f"{name} was not asked to review": error for name, error in unasked.items()}
        losses[f"{pull.url} was not labelled"] = unlabelled
        return [f"{loss}: {error}" for loss, error in losses.items() if error]

    def _withdraw(self, state: RemoteState, pull: PullRequest, checked: Mapping[FieldKey, FieldResult]) -> Published:
        """It has no repair left to offer, but closes only if its fields were seen to work, or are not wanted."""
        offered = {*map(repair_of, state.data.rows), *state.pushed} - state.rejected
        keys = [key_of(repair) for repair in offered if key_of(repair) in state.base.fields]
        statuses = {checked[key].status if key in checked else "unchecked" for key in keys}
        if statuses <= {"ok"} and state.base.pages:
            body = (RECOVERED if offered else DROPPED) + pack(PullRequestData(dropped=state.data.dropped))
            self.forge.edit_pull_request(pull, body, close=True)
            error = _attempt(partial(self.checkout.push, None, state.branch, expected=state.tip))
            warnings = [f"{state.branch} was not deleted: {error}"] if error else []
            return Published(events=[f"Closed {pull.url}"], warnings=warnings)
        if statuses - {"ok", "unchecked"} and not pull.body.startswith(WARNING):
            self.forge.edit_pull_request(pull, OUTDATED + pull.body)
            return still_open(state, events=[f"Marked as out of date: {pull.url}"])
        return still_open(state)


def _claims(rows: Sequence[FieldResult]) -> set[object]:
    return {(repair_of(row), row.verified_by) for row in rows}


def still_open(state: RemoteState, **said: list[str]) -> Published:
    return Published([state.pull.url] if state.pull else [], None, **said)


def _attempt(step: Callable[..., object], *arguments: object) -> PublishError | None:
    try:
        step(*arguments)
    except PublishError as error:
        return error
    return None


def _may_pass(error: PublishError | None) -> bool:
    return error is not None and not (isinstance(error, ApiError) and error.is_final)


def _renewed(checked: Mapping[FieldKey, FieldResult]) -> set[Repair]:
    """What this run recorded again. An earlier recording of the field looks the same, but holds other values."""
    return {repair_of(field) for field in checked.values() if field.is_recorded_again and not field.kept}


def _rows(
    state: RemoteState, checked: Mapping[FieldKey, FieldResult], committed: Mapping[str, branches.CommittedRow]
) -> list[FieldResult]:
    """Today's repairs, and the offered ones that this run says nothing about. One that is listed keeps its row."""
    judged = {key: field for key, field in checked.items() if field.status != "unchecked"}
    rows = {repair_of(field): field for field in judged.values() if field.status == "repaired"}
    for repair in state.history.offered:
        if key_of(repair) not in judged:
            rows[repair] = FieldResult(
                repair.page, repair.field, 0, "repaired", repair.old, repair.new, new_keys=repair.value_keys
            )
        if repair in rows and not rows[repair].chooser and (facts := committed.get(".".join(key_of(repair)))):
            rows[repair] = replace(rows[repair], confidence=facts.confidence, chooser=facts.chooser)
    today = {repair: row.verified_by for repair, row in rows.items() if key_of(repair) in judged}
    listed = {repair_of(row): row for row in state.data.rows if repair_of(row) in rows.keys() - _renewed(checked)}
    rows |= {repair: replace(row, verified_by=today.get(repair, row.verified_by)) for repair, row in listed.items()}
    order = list(state.base.fields) if rows else []
    return [rows[repair] for repair in sorted(rows, key=lambda repair: order.index(key_of(repair)))]


def _within_limit(data: PullRequestData) -> PullRequestData:
    def shortened(samples: int) -> PullRequestData:
        rows = [
            replace(
                row,
                before_values=row.before_values[:samples],
                broken_values=row.broken_values[:samples],
                after_values=row.after_values[:samples],
                reasons=row.reasons if samples else (),
                suggestions=(),
            )
            for row in data.rows
        ]
        return replace(data, rows=rows)

    return shortened(SAMPLES if len(pack(shortened(SAMPLES))) <= HIDDEN_LIMIT else 0)
