"""A pull request's life: opened, left alone, updated in place, and withdrawn."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from selheal_action.errors import PublishError
from selheal_action.files.spec import FieldKey
from selheal_action.publish import branches
from selheal_action.publish.checkout import Checkout
from selheal_action.publish.forges.base import Forge, PullRequest
from selheal_action.publish.memo import MEMO_LIMIT, pack
from selheal_action.publish.remote_state import PullRequestMemo, RemoteState, repair_of
from selheal_action.publish.settings import Published, PullRequestSettings
from selheal_action.publish.versions import Version, key_of
from selheal_action.report.markdown import pull_request_body, pull_request_title
from selheal_action.run.results import FieldResult, FileResult, Repair
from selheal_action.wording import SAMPLES

WARNING = "> [!WARNING]"
OUTDATED = (
    f"{WARNING}\n> Don't merge this: selheal no longer stands by these repairs, and has found no others. "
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
    published: Published

    def settle(
        self, state: RemoteState, checked: Mapping[FieldKey, FieldResult], repaired: Version
    ) -> list[FieldResult]:
        """Bring a file's pull request in line with what was `checked`. Returns the repairs that it can't take."""
        # An optional field that is absent today is `ok`, but has not been seen to work.
        checked = {key: f for key, f in checked.items() if f.status != "ok" or f.after_count or f.after_values}
        fresh = [field for field in checked.values() if field.status == "repaired"]
        if state.taken_over:
            return [field for field in fresh if not state.pull or repair_of(field) not in state.pushed]
        rows = _rows(state, checked, branches.confidences(self.checkout, state.tip) if state.tip else {})
        if fresh or (rows and state.pull):
            self._offer(state, rows, checked, repaired)
        elif state.pull:
            self._withdraw(state, state.pull, checked)
        return []

    def _offer(
        self,
        state: RemoteState,
        rows: Sequence[FieldResult],
        checked: Mapping[FieldKey, FieldResult],
        repaired: Version,
    ) -> None:
        others = [field for field in checked.values() if field.status != "repaired"]
        shown = FileResult(Path(state.name), (*rows, *others))
        title, body = pull_request_title(shown), pull_request_body(shown) + _pack_memo(rows, state.memo.dropped)
        repairs = frozenset(map(repair_of, rows))
        must_push = repairs != state.pushed or state.made_from != state.base.digest
        if must_push:
            self._push(state, rows, repaired, title)
        if not (pull := state.pull):
            self._open(state.branch, title, body)
            return
        holds_again = pull.body.startswith(WARNING) and any(f.status == "repaired" for f in checked.values())
        must_edit = holds_again or repairs != set(map(repair_of, state.memo.rows))
        if must_edit:
            self.forge.edit_pull_request(pull, body, title=title)
        self.published.events.append(f"{'Updated' if must_push or must_edit else 'Still open:'} {pull.url}")

    def _push(self, state: RemoteState, rows: Sequence[FieldResult], repaired: Version, title: str) -> None:
        repairs = set(map(repair_of, rows))
        # A repair that is on the branch keeps its baseline entry, so that an update shows only what is new.
        kept = dict.fromkeys(repairs & state.pushed, state.on_branch or repaired)
        version = state.base.with_repairs(dict.fromkeys(repairs, repaired) | kept)
        commit = branches.write_commit(self.checkout, state.base_commit, state.base, version, title, rows)
        if not self.checkout.push(commit, state.branch, expected=state.tip):
            raise BranchMoved

    def _open(self, branch: str, title: str, body: str) -> None:
        pull = self.forge.open_pull_request(branch, self.base, title, body, draft=self.settings.draft)
        if pull is None:
            raise BranchMoved
        if self.forge.older_duplicates(pull):
            self.forge.edit_pull_request(pull, DUPLICATE, close=True)
            raise BranchMoved
        self.published.pull_requests.append(pull.url)
        self.published.events.append(f"Opened {pull.url}")
        if labels := self.settings.labels:
            self._try(f"{pull.url} was not labelled", partial(self.forge.add_labels, pull, labels))
        for reviewer in self.settings.reviewers:  # one at a time, since a wrong name would void the whole request
            self._try(f"{reviewer} was not asked to review", partial(self.forge.request_review, pull, reviewer))

    def _withdraw(self, state: RemoteState, pull: PullRequest, checked: Mapping[FieldKey, FieldResult]) -> None:
        """It has no repair left to offer, but closes only if its fields were seen to work, or are not wanted."""
        offered = {*map(repair_of, state.memo.rows), *state.pushed} - state.rejected
        keys = [key_of(repair) for repair in offered if key_of(repair) in state.base.fields]
        statuses = {checked[key].status if key in checked else "unchecked" for key in keys}
        if statuses <= {"ok"} and state.base.pages:
            body = (RECOVERED if offered else DROPPED) + _pack_memo([], state.memo.dropped)
            self.forge.edit_pull_request(pull, body, close=True)
            self.published.pull_requests.remove(pull.url)
            self.published.events.append(f"Closed {pull.url}")
            delete = partial(self.checkout.push, None, state.branch, expected=state.tip)
            self._try(f"{state.branch} was not deleted", delete)
        elif statuses - {"ok", "unchecked"} and not pull.body.startswith(WARNING):
            self.forge.edit_pull_request(pull, OUTDATED + pull.body)
            self.published.events.append(f"Marked as out of date: {pull.url}")

    def _try(self, loss: str, step: Callable[[], object]) -> None:
        try:
            step()
        except PublishError as error:
            self.published.warnings.append(f"{loss}: {error}")


def _rows(
    state: RemoteState, checked: Mapping[FieldKey, FieldResult], confidences: Mapping[str, float]
) -> list[FieldResult]:
    """Today's repairs, and the offered ones that this run says nothing about. One that is listed keeps its row."""
    judged = {key: field for key, field in checked.items() if field.status != "unchecked"}
    rows = {repair_of(field): field for field in judged.values() if field.status == "repaired"}
    for repair in state.history.offered:
        if key_of(repair) not in judged:
            rows[repair] = FieldResult(repair.page, repair.field, 0, "repaired", repair.old, repair.new)
        if repair in rows and rows[repair].confidence is None:
            rows[repair] = replace(rows[repair], confidence=confidences.get(f"{repair.page}.{repair.field}"))
    rows |= {repair_of(row): row for row in state.memo.rows if repair_of(row) in rows}
    order = list(state.base.fields) if rows else []
    return [rows[repair] for repair in sorted(rows, key=lambda repair: order.index(key_of(repair)))]


def _pack_memo(rows: Sequence[FieldResult], dropped: list[Repair]) -> str:
    def packed(samples: int) -> str:
        kept = [
            replace(
                row,
                before_values=row.before_values[:samples],
                broken_values=row.broken_values[:samples],
                after_values=row.after_values[:samples],
                reasons=row.reasons if samples else (),
                suggestions=(),
            )
            for row in rows
        ]
        return pack(PullRequestMemo(rows=kept, dropped=dropped))

    memo = packed(SAMPLES)
    return memo if len(memo) <= MEMO_LIMIT else packed(0)
