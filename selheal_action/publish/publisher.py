"""`heal --pr`: learn what pull requests have said before the run, and publish its result afterwards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from selheal_action.errors import PublishError
from selheal_action.files.item_repairs import inseparable
from selheal_action.files.paths import baseline_of
from selheal_action.files.spec import FieldKey
from selheal_action.publish.branches import version_at
from selheal_action.publish.checkout import Checkout
from selheal_action.publish.dashboard import Dashboard, DashboardUpdate
from selheal_action.publish.forges.location import locate, read_token
from selheal_action.publish.forges.rest import RestClient
from selheal_action.publish.pull_requests import BranchMoved, PullRequests, still_open
from selheal_action.publish.remote_state import RemoteState, look_up, repair_of
from selheal_action.publish.settings import Clock, Published, PullRequestSettings
from selheal_action.publish.ticks import field_digest
from selheal_action.publish.versions import Version, key_of
from selheal_action.run.results import FieldResult, FileResult, History, RunResult


class Publisher:
    """A forge that can't be reached does not stop the run: its repairs are still reported, and the failure after."""

    def __init__(self, settings: PullRequestSettings, paths: Sequence[Path], shard: str | None, clock: Clock) -> None:
        self._settings = settings
        self._published = Published()
        self._resources = ExitStack()
        self._states: dict[Path, RemoteState] = {}
        self._update = DashboardUpdate(
            lambda name: version_at(self._checkout, self._base_commit, self._checkout.root / name)
        )
        token = read_token()
        self._checkout = self._resources.enter_context(closing(Checkout(paths[0].parent if paths else Path())))
        try:
            location = locate(self._checkout.url, self._checkout.push_url)
            if location.serves(self._checkout.url):
                self._checkout.authorize(token)
            client = self._resources.enter_context(closing(RestClient(location.api, token, clock)))
            self._forge = location.connect(client)
            self._base = settings.base or self._forge.default_branch
            self._base_commit, self._states = look_up(self._checkout, self._forge, self._base, paths)
            parts = [self._base] * (self._base != self._forge.default_branch) + [f"shard {shard}"] * bool(shard)
            self._dashboard = Dashboard(self._forge, ", ".join(parts))
            with suppress(PublishError):  # the update meets the same refusal, and reports it
                self._update.ticked, self._published.warnings = self._dashboard.read_ticks()
        except PublishError as error:
            self._published.failures.append(str(error))

    @property
    def histories(self) -> dict[Path, History]:
        return {path: replace(state.history, ticks=self._ticks(state)) for path, state in self._states.items()}

    def _ticks(self, state: RemoteState) -> dict[FieldKey, frozenset[str]]:
        if not (ticked := self._update.ticked):
            return {}
        digests = {key: field_digest(state.name, *key) for key in state.base.fields}
        return {key: frozenset(tick.repair for tick in ticked if tick.field == each) for key, each in digests.items()}

    def publish(self, result: RunResult) -> Published:
        with self._resources:
            try:
                if not self._published.failures:
                    self._publish(result.files)
            except PublishError as error:
                self._published.failures.append(str(error))
        return self._published

    def _publish(self, files: Sequence[FileResult]) -> None:
        # A run takes a while, and meanwhile people merge, close and commit.
        active = [file.path for file in files if file.rewrite or self._states[file.path].pull]
        states = self._states | (look_up(self._checkout, self._forge, self._base, active)[1] if active else {})
        checked = [self._take_in(file, states[file.path]) for file in files]
        if active and self._update.entries:
            # What is known already goes first, since pull requests may use up the rate limit.
            with suppress(PublishError):  # the update below meets the same refusal, and reports it
                self._published.add(self._dashboard.update(self._update.entries, lambda entry: False))
        for file, rows in zip(files, checked, strict=True):
            state = states[file.path]
            self._published.add(self._settle(file, state, rows) if rows else still_open(state))
        try:
            self._published.add(
                self._dashboard.update(self._update.entries, self._update.supersedes, self._update.answered)
            )
        except PublishError as error:
            problems = self._published.failures if self._update.entries else self._published.warnings
            problems.append(f"The dashboard issue is not up to date: {error}")

    def _take_in(self, file: FileResult, state: RemoteState) -> dict[FieldKey, FieldResult]:
        """The results that may be published. Those that need a person are noted for the dashboard."""
        local, earlier = _local_version(file), self._states[file.path]
        if file.error and local.same_text(state.base):
            self._update.add_error(state.name, file.error)
        checked = self._whole_records(self._true_of_base(file, local, earlier), earlier)
        if checked and state.base == earlier.base:
            whole_file = not file.partial and local.same_text(state.base)
            self._update.add_checked(state.name, checked.values(), whole_file=whole_file)
        return checked

    def _true_of_base(self, file: FileResult, local: Version, state: RemoteState) -> dict[FieldKey, FieldResult]:
        """The results of the pages that the checkout and the base describe alike. The rest say nothing of the base."""
        pages = {field.page for field in file.fields}
        differing = set() if local.same_text(state.base) else {p for p in pages if not local.same_page(state.base, p)}
        if untold := sorted({field.page for field in file.fields if field.page in differing and field.status != "ok"}):
            self._published.failures.append(
                f"{file.path}: nothing was published for {', '.join(untold)}, whose selectors or baseline here are not "
                f"those on the remote's {self._base}. Push your changes, pull theirs, or name your branch with --base."
            )
        return {key_of(field): field for field in file.fields if field.page not in differing}

    def _whole_records(self, checked: dict[FieldKey, FieldResult], state: RemoteState) -> dict[FieldKey, FieldResult]:
        """The repairs of an item and its fields hold only together, so a check of some of them says nothing."""
        left_out = {key_of(repair) for repair in state.history.offered} - checked.keys()
        specs = [state.base.pages[page] for page in {page for page, _ in checked}]
        pages = {p.name for p in specs if any((p.name, name) in left_out for name in inseparable(p, p.all_fields))}
        self._published.warnings += [
            f"{state.name}: nothing was published for {page}, since --only left out some of its open repairs."
            for page in sorted(pages)
        ]
        return {key: field for key, field in checked.items() if field.page not in pages}

    def _settle(self, file: FileResult, state: RemoteState, checked: Mapping[FieldKey, FieldResult]) -> Published:
        repairs = [field for field in checked.values() if field.status == "repaired"]
        repaired = Version(file.path, file.rewrite.content, file.rewrite.baseline) if file.rewrite else state.base
        try:
            if state.moved_since(self._states[file.path]):
                raise BranchMoved
            if state.taken_over:
                return self._hold_back(file, state, repairs)
            return PullRequests(self._checkout, self._forge, self._base, self._settings).settle(
                state, checked, repaired
            )
        except BranchMoved:
            why = "a person or another run just changed it"
            self._update.add_waiting(state.name, [f for f in repairs if self._update.was_ticked(state.name, f)], why)
            return still_open(state, events=[f"{file.path}: left as it is, since {why}."])
        except PublishError as error:
            self._update.add_waiting(state.name, repairs, str(error))
            return still_open(state, failures=[f"{file.path}: {error}"])

    def _hold_back(self, file: FileResult, state: RemoteState, repairs: Sequence[FieldResult]) -> Published:
        left = [field for field in repairs if not state.pull or repair_of(field) not in state.pushed]
        action = "Apply it there yourself" if state.pull else "Delete that branch to get a pull request"
        why = f"a person has worked on the branch `{state.branch}`, so selheal does not change it. {action}"
        self._update.add_waiting(state.name, left, why)
        return still_open(state, warnings=[f"{file.path}: {f.page}.{f.field} has a repair, but {why}." for f in left])


def _local_version(file: FileResult) -> Version:
    def read(path: Path) -> bytes | None:
        return path.read_bytes() if path.is_file() else None

    if file.rewrite:
        return Version(file.path, file.rewrite.old_content, file.rewrite.old_baseline).with_code(read)
    return Version(file.path, read(file.path), read(baseline_of(file.path))).with_code(read)
