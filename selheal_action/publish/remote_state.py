"""Each selector file's state on the remote: its base, its branch, and what its pull requests have said."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from selheal_action.errors import PublishError
from selheal_action.files.spec import FieldKey
from selheal_action.publish import branches
from selheal_action.publish.checkout import Checkout
from selheal_action.publish.forges.base import Forge, PullRequest
from selheal_action.publish.hidden_data import unpack
from selheal_action.publish.versions import Version, key_of
from selheal_action.report.markdown import dropped
from selheal_action.run.results import FieldResult, History, Repair


@dataclass
class PullRequestData:
    """The repairs that a pull request lists. One that selheal closed itself has no rows, so that it rejects nothing."""

    rows: list[FieldResult] = field(default_factory=list)
    dropped: list[Repair] = field(default_factory=list)
    labels: tuple[str, ...] = ()
    """Those that it has yet to be given. One that a person takes off later is no longer here, and so stays off."""
    reviewers: tuple[str, ...] = ()
    """Those who have yet to be asked."""


@dataclass(frozen=True)
class RemoteState:
    name: str
    """The selector file's path in the repository."""
    branch: str
    base_commit: str
    base: Version
    pull: PullRequest | None
    """The open one."""
    data: PullRequestData
    rejected: frozenset[Repair]
    tip: str | None = None
    on_branch: Version | None = None
    made_from: str | None = None
    taken_over: bool = False
    """Whether the branch holds a person's work."""
    recorded: frozenset[FieldKey] = frozenset()
    """The fields that the branch records again."""

    @property
    def pushed(self) -> frozenset[Repair]:
        return self.on_branch.repairs_to(self.base, self.recorded) if self.on_branch else frozenset()

    @property
    def history(self) -> History:
        offered = self.pushed - self.rejected
        return History(offered, self.on_branch.baseline_for(offered) if self.on_branch else None, self.rejected)

    def moved_since(self, earlier: RemoteState) -> bool:
        ours, theirs = ((s.base, s.tip, s.pull and s.pull.number, s.rejected) for s in (self, earlier))
        return ours != theirs


def repair_of(row: FieldResult) -> Repair:
    return Repair(row.page, row.field, row.old_selector, row.new_selector or "", row.new_exclude, row.new_keys)


def look_up(checkout: Checkout, forge: Forge, base: str, paths: Iterable[Path]) -> tuple[str, dict[Path, RemoteState]]:
    """The base's commit, and each file's state."""
    other_base = None if base == forge.default_branch else base
    names = {path: branches.branch_name(checkout.name(path), other_base) for path in paths}
    pulls: dict[str, list[PullRequest]] = {branch: [] for branch in names.values()}
    for found in forge.pull_requests(pulls):
        pulls[found.branch].append(found)
    refs = checkout.remote_refs(f"refs/heads/{base}", f"refs/heads/{branches.PREFIX}*")
    if not (base_commit := refs.get(f"refs/heads/{base}")):
        raise PublishError(f"The remote has no branch {base!r}. Push it, or name another with --base.")
    tips = {branch: tip for branch in pulls if (tip := refs.get(f"refs/heads/{branch}"))}
    checkout.fetch([base_commit], history=True)
    checkout.fetch(tips.values(), history=False)
    states = {}
    for path, branch in names.items():
        version = branches.version_at(checkout, base_commit, path)
        pull = next((pull for pull in pulls[branch] if pull.is_open), None)
        data = _read_data(pull) if pull else PullRequestData()
        rejected = _rejected(pulls[branch], version) - set(map(repair_of, data.rows)) | set(data.dropped)
        state = RemoteState(checkout.name(path), branch, base_commit, version, pull, data, rejected)
        states[path] = _with_tip(checkout, state, tips[branch], pulls[branch], base) if branch in tips else state
    return base_commit, states


def _with_tip(checkout: Checkout, state: RemoteState, tip: str, pulls: Sequence[PullRequest], base: str) -> RemoteState:
    made_from = branches.made_from(checkout, tip)
    if made_from is None and not state.pull and _was_merged(checkout, tip, pulls):
        return replace(state, tip=tip)
    taken_over = made_from is None or (state.pull is not None and state.pull.base != base)
    on_branch = branches.version_at(checkout, tip, state.base.path)
    state = replace(state, tip=tip, on_branch=on_branch, made_from=made_from, taken_over=taken_over)
    state = replace(state, recorded=_recorded(checkout, state, tip))
    undone = set(map(repair_of, state.data.rows)) - state.pushed if taken_over else set()
    return replace(state, rejected=state.rejected | undone)


def _recorded(checkout: Checkout, state: RemoteState, tip: str) -> frozenset[FieldKey]:
    if state.made_from is None:
        return frozenset(key_of(row) for row in state.data.rows if row.is_recorded_again)
    if not state.pull and state.made_from != state.base.digest:
        return frozenset()  # a leftover branch, whose entries are older than the base's
    names = {name for name, row in branches.committed_rows(checkout, tip).items() if row.is_recorded_again}
    return frozenset(key for key in state.base.fields if ".".join(key) in names)


def _was_merged(checkout: Checkout, tip: str, pulls: Sequence[PullRequest]) -> bool:
    """Whether all the work on a leftover branch went into the base, so that the name is free again."""
    # Asked of git, since Gitea's API gives a merged pull request the branch's head of today.
    refs = [f"refs/pull/{pull.number}/head" for pull in pulls if pull.is_merged]
    return bool(refs) and tip in checkout.remote_refs(*refs).values()


def _read_data(pull: PullRequest) -> PullRequestData:
    """Its data, with the repairs whose boxes are ticked moved to the dropped."""
    data = unpack(pull.body, PullRequestData) or PullRequestData()
    return replace(data, dropped=[*data.dropped, *map(repair_of, dropped(pull.body, data.rows))])


def _rejected(pulls: Iterable[PullRequest], base: Version) -> frozenset[Repair]:
    rejected = set()
    for pull in pulls:
        if not pull.is_open:
            data = _read_data(pull)
            repairs = map(repair_of, data.rows)
            rejected |= {*data.dropped, *(r for r in repairs if not pull.is_merged or _was_undone(r, base))}
    return frozenset(rejected)


def _was_undone(repair: Repair, base: Version) -> bool:
    """Whether a merged repair reached the baseline, but a person put the old selector back in the selector file."""
    spec = base.fields.get(key_of(repair))
    return spec is not None and spec.selector.text == repair.old == base.replaced(key_of(repair))
