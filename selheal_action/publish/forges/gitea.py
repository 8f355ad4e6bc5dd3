"""Gitea, whose API follows GitHub's in most things."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import httpx

from selheal_action.errors import PublishError
from selheal_action.publish.checkout import Commit, TreeFile
from selheal_action.publish.forges.base import DRAFT, ISSUES, OWN_KEY, PULLS, Forge, PullRequest


class Gitea(Forge):
    page_size = "limit", 50

    def open_pull_request(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> PullRequest | None:
        return super().open_pull_request(branch, base, DRAFT + title if draft else title, body, draft=draft)

    def may_write(self, login: str) -> bool:
        # Gitea tells only an administrator what another person's permission is.
        return any(user["login"] == login for user in self._send("GET", "assignees", ISSUES))

    def signed_commit(self, commit: Commit, base_tree: str, files: Sequence[TreeFile]) -> str:
        raise PublishError(f"Gitea's API can't make a commit without moving a branch. {OWN_KEY}")

    def older_duplicates(self, pull: PullRequest) -> list[PullRequest]:
        """Gitea lets two in when they are opened at the same moment."""
        return [other for other in self.pull_requests([pull.branch], "open") if other.number < pull.number]

    def _pull_request_pages(self, branches: Collection[str], state: str) -> Iterable[httpx.Response]:
        return self._pages("pulls", PULLS, state=state)  # Gitea ignores `head`

    def _issue_pages(self, label: str) -> Iterable[httpx.Response]:
        # Gitea lets runs that start together each make the label, and then lists only issues that have them all.
        copies = len(self._label_ids(label))
        query = {"labels": label} if copies == 1 else {}
        return self._pages("issues", ISSUES, state="all", **query) if copies else ()

    def _label(self, name: str) -> int:
        return self._ensure_label(name)
