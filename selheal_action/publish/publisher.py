"""`heal --pr`: learn what pull requests have said before the run, and publish its result afterwards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from selheal_action.errors import PublishError
from selheal_action.files.item_repairs import inseparable
from selheal_action.files.paths import baseline_of
from selheal_action.files.spec import FieldKey
from selheal_action.publish import dashboard
from selheal_action.publish.branches import version_at
from selheal_action.publish.checkout import Checkout
from selheal_action.publish.dashboard import DashboardUpdate
from selheal_action.publish.forges.location import locate, read_token
from selheal_action.publish.forges.rest import RestClient
from selheal_action.publish.pull_requests import BranchMoved, PullRequests
from selheal_action.publish.remote_state import RemoteState, look_up
from selheal_action.publish.settings import Published, PullRequestSettings
from selheal_action.publish.versions import Version, key_of
from selheal_action.run.results import FieldResult, FileResult, History, RunResult


class Publisher:
    """A forge that can't be reached does not stop the run: its repairs are still reported, and the failure after."""

    def __init__(self, settings: PullRequestSettings, paths: Sequence[Path], shard: str | None = None) -> None:
        self._settings, self._shard = settings, shard
        self._published = Published()
        self._resources = ExitStack()
        self._states: dict[Path, RemoteState] = {}
        self._dashboard = DashboardUpdate(
            lambda name: version_at(self._checkout, self._base_commit, self._checkout.root / name)
        )
        token = read_token()
        self._checkout = self._resources.enter_context(closing(Checkout(paths[0].parent if paths else Path())))
        try:
            location = locate(self._checkout.url)
            if location.serves(self._checkout.url):
                self._checkout.authorize(token)
            self._forge = location.connect(self._resources.enter_context(closing(RestClient(location.api, token))))
            self._base = settings.base or self._forge.default_branch
            self._base_commit, self._states = look_up(self._checkout, self._forge, self._base, paths)
        except PublishError as error:
            self._published.failures.append(str(error))

    @property
    def histories(self) -> dict[Path, History]:
        return {path: state.history for path, state in self._states.items()}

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
        current = look_up(self._checkout, self._forge, self._base, active)[1] if active else {}
        for file in files:
            self._publish_file(file, current.get(file.path) or self._states[file.path])
        other_base = self._base != self._forge.default_branch
        name = ", ".join([self._base] * other_base + [f"shard {self._shard}"] * bool(self._shard))
        try:
            dashboard.update(self._forge, name, self._dashboard.entries, self._dashboard.supersedes, self._published)
        except PublishError as error:
            problems = self._published.failures if self._dashboard.entries else self._published.warnings
            problems.append(f"The dashboard issue is not up to date: {error}")

    def _publish_file(self, file: FileResult, state: RemoteState) -> None:
        if state.pull:
            self._published.pull_requests.append(state.pull.url)
        local, earlier = _local_version(file), self._states[file.path]
        if file.error and local.same_text(state.base):
            self._dashboard.add_error(state.name, file.error)
        checked = self._whole_records(self._true_of_base(file, local, earlier), earlier)
        if not checked:
            return
        try:
            if state.moved_since(earlier):
                raise BranchMoved
            self._settle(file, state, checked)
        except BranchMoved:
            self._published.events.append(f"{file.path}: left as it is, since a person or another run just changed it.")
        if state.base == earlier.base:
            whole_file = not file.partial and local.same_text(state.base)
            self._dashboard.add_checked(state.name, checked.values(), whole_file=whole_file)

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

    def _settle(self, file: FileResult, state: RemoteState, checked: Mapping[FieldKey, FieldResult]) -> None:
        pulls = PullRequests(self._checkout, self._forge, self._base, self._settings, self._published)
        repaired = Version(file.path, file.rewrite.content, file.rewrite.baseline) if file.rewrite else state.base
        try:
            left = pulls.settle(state, checked, repaired)
            action = "Apply it there yourself" if state.pull else "Delete that branch to get a pull request"
            why = f"a person has worked on the branch `{state.branch}`, so selheal leaves it alone. {action}"
        except PublishError as error:
            self._published.failures.append(f"{file.path}: {error}")
            left, why = [field for field in checked.values() if field.status == "repaired"], str(error)
        else:
            self._published.warnings += [f"{file.path}: {f.page}.{f.field} has a repair, but {why}." for f in left]
        self._dashboard.add_waiting(state.name, left, why)


def _local_version(file: FileResult) -> Version:
    if file.rewrite:
        return Version(file.path, file.rewrite.old_content, file.rewrite.old_baseline)
    return Version(file.path, *(p.read_bytes() if p.is_file() else None for p in (file.path, baseline_of(file.path))))
