"""GitHub, and GitHub Enterprise."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import chain

import httpx

from selheal_action.publish.forges.base import ISSUES, PULLS, Forge, PullRequest
from selheal_action.publish.forges.rest import ApiError


class GitHub(Forge):
    page_size = "per_page", 100

    def older_duplicates(self, pull: PullRequest) -> list[PullRequest]:
        return []  # GitHub refuses the second

    def _pull_request_pages(self, branches: Collection[str], state: str) -> Iterable[httpx.Response]:
        """The whole list, or each branch's own if that takes fewer requests."""
        pages = self._pages("pulls", PULLS, state=state)
        first = next(pages)
        last_page = int(httpx.URL(first.links.get("last", {}).get("url", "")).params.get("page", 1))
        if last_page <= len(branches) + 1:
            return chain([first], pages)
        owner = self._name.partition("/")[0]
        return chain([first], *(self._pages("pulls", PULLS, state=state, head=f"{owner}:{b}") for b in branches))

    def _issue_pages(self, label: str) -> Iterable[httpx.Response]:
        return self._pages("issues", ISSUES, state="all", labels=label)

    def _label(self, name: str) -> str:
        try:
            self._ensure_label(name)
        except ApiError as error:
            if "already_exists" not in error.said:  # another run was quicker
                raise
        return name
