"""GitHub, and GitHub Enterprise."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import httpx

from selheal_action.errors import PublishError
from selheal_action.publish.checkout import Commit, TreeFile
from selheal_action.publish.forges.base import CONTENTS, ISSUES, OWN_KEY, PULLS, Forge, PullRequest
from selheal_action.publish.forges.rest import ApiError


class GitHub(Forge):
    page_size = "per_page", 100
    write_gap = 1

    def may_write(self, login: str) -> bool:
        # Here a maintainer has `write`, and a triager `read`.
        return self._send("GET", f"collaborators/{login}/permission", CONTENTS)["permission"] in ("admin", "write")

    def signed_commit(self, commit: Commit, base_tree: str, files: Sequence[TreeFile]) -> str:
        entries = [{"path": f.name, "mode": f.mode, "type": "blob", "sha": self._blob(f.content)} for f in files]
        tree = self._send("POST", "git/trees", CONTENTS, base_tree=base_tree, tree=entries)["sha"]
        # With an author or a committer named, GitHub would not sign it.
        made = self._send("POST", "git/commits", CONTENTS, message=commit.message, tree=tree, parents=commit.parents)
        if not made["verification"]["verified"]:
            raise PublishError(f"GitHub signs commits only for a workflow's or an App's token. {OWN_KEY}")
        return str(made["sha"])

    def older_duplicates(self, pull: PullRequest) -> list[PullRequest]:
        return []  # GitHub refuses the second

    def _pull_request_pages(self, branches: Collection[str], state: str) -> Iterable[httpx.Response]:
        """The whole list, or each branch's own if that takes fewer requests."""
        pages = self._pages("pulls", PULLS, state=state)
        first = next(pages)
        last_page = int(httpx.URL(first.links.get("last", {}).get("url", "")).params.get("page", 1))
        if last_page <= len(branches) + 1 or self._is_fork:  # on a fork, the `head` filter can find nothing
            return chain([first], pages)
        owner = self._name.partition("/")[0]
        return chain([first], *(self._pages("pulls", PULLS, state=state, head=f"{owner}:{b}") for b in branches))

    def _issue_pages(self, label: str) -> Iterable[httpx.Response]:
        return self._pages("issues", ISSUES, state="all", labels=label)

    def _blob(self, content: bytes) -> str:
        return str(
            self._send("POST", "git/blobs", CONTENTS, content=b64encode(content).decode(), encoding="base64")["sha"]
        )

    def _label(self, name: str) -> str:
        try:
            self._ensure_label(name)
        except ApiError as error:
            if "already_exists" not in error.said:  # another run was quicker
                raise
        return name
