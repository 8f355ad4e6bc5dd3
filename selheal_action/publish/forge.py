"""A repository's pull requests and issues, on GitHub or Gitea. Every difference between the two is in this file."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import httpx

from selheal_action.publish.api import Api, Refusal
from selheal_action.publish.locating import Location

PULLS, ISSUES = "pull-requests: write", "issues: write"
GITHUB_PAGE, GITEA_PAGE = 100, 50  # the most that each gives
GITEA_DRAFT = "WIP: "
LABEL_COLOUR = "ededed"


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    title: str
    body: str
    is_open: bool


@dataclass(frozen=True)
class PullRequest(Issue):
    branch: str
    base: str
    is_merged: bool


class Forge:
    def __init__(self, api: Api, location: Location) -> None:
        self._api, self._is_gitea = api, location.is_gitea
        self._page_size = {"limit": GITEA_PAGE} if self._is_gitea else {"per_page": GITHUB_PAGE}
        repository = api.send("GET", f"/repos/{location.repository}", "contents: write").json()
        self._name: str = repository["full_name"]  # the new one, if it was renamed
        self._id = repository["id"]
        self.default_branch: str = repository["default_branch"]

    def pull_requests(self, branches: Collection[str], state: str = "all") -> list[PullRequest]:
        """Those from these branches of this repository, oldest first. A fork's are never among them."""
        pages = self._pages("pulls", PULLS, state=state)
        first = next(pages)
        last_page = int(httpx.URL(first.links.get("last", {}).get("url", "")).params.get("page", 1))
        if last_page > len(branches) + 1 and not self._is_gitea:  # Gitea ignores `head`
            owner = self._name.partition("/")[0]
            pages = chain.from_iterable(self._pages("pulls", PULLS, state=state, head=f"{owner}:{b}") for b in branches)
        listed = _items(chain([first], pages))
        found = {p["number"]: _pull_request(p) for p in listed if (p["head"]["repo"] or {}).get("id") == self._id}
        return [found[number] for number in sorted(found) if found[number].branch in branches]

    def open_pull_request(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> PullRequest | None:
        """None when the branch has one already."""
        title = GITEA_DRAFT + title if draft and self._is_gitea else title
        try:
            return _pull_request(
                self._send("POST", "pulls", PULLS, title=title, body=body, head=branch, base=base, draft=draft)
            )
        except Refusal as refusal:
            if refusal.status == 409 or "A pull request already exists" in refusal.said:
                return None
            raise

    def rivals(self, pull: PullRequest) -> list[PullRequest]:
        """Older open ones from the same branch. Gitea lets two in when they are opened at the same moment."""
        others = self.pull_requests([pull.branch], "open") if self._is_gitea else []
        return [other for other in others if other.number < pull.number]

    def edit_pull_request(self, pull: PullRequest, body: str, *, title: str | None = None, close: bool = False) -> None:
        changes = {"state": "closed"} if close else {}
        if title:
            changes["title"] = GITEA_DRAFT + title if pull.title.startswith(GITEA_DRAFT) else title
        self._send("PATCH", f"pulls/{pull.number}", PULLS, body=body, **changes)

    def add_labels(self, pull: PullRequest, names: Sequence[str]) -> None:
        self._send("POST", f"issues/{pull.number}/labels", PULLS, labels=[self._label(name) for name in names])

    def request_review(self, pull: PullRequest, reviewer: str) -> None:
        organisation, _, name = reviewer.removeprefix("@").rpartition("/")
        request = {"team_reviewers" if organisation else "reviewers": [name]}
        self._send("POST", f"pulls/{pull.number}/requested_reviewers", PULLS, **request)

    def issues(self, label: str) -> list[Issue]:
        """Open and closed, oldest first."""
        # Gitea lets runs that start together each make the label, and then lists only issues that have them all.
        copies = len(self._label_ids(label)) if self._is_gitea else 1
        query = {"labels": label} if copies == 1 else {}
        listed = _items(self._pages("issues", ISSUES, state="all", **query)) if copies else ()
        labelled = (i for i in listed if any(each["name"].casefold() == label for each in i["labels"]))
        found = {i["number"]: Issue(*_issue(i)) for i in labelled if not i.get("pull_request")}
        return [found[number] for number in sorted(found)]

    def open_issue(self, title: str, body: str, label: str) -> Issue:
        return Issue(*_issue(self._send("POST", "issues", ISSUES, title=title, body=body, labels=[self._label(label)])))

    def edit_issue(self, issue: Issue, body: str, *, is_open: bool) -> None:
        state = {} if is_open == issue.is_open else {"state": "open" if is_open else "closed"}
        self._send("PATCH", f"issues/{issue.number}", ISSUES, body=body, **state)

    def _label(self, name: str) -> str | int:
        """Make it if it is missing. In a request, GitHub wants its name and Gitea its id."""
        if not (ids := self._label_ids(name)):
            try:
                ids = [self._send("POST", "labels", ISSUES, name=name, color=LABEL_COLOUR)["id"]]
            except Refusal as refusal:
                if "already_exists" not in refusal.said:  # another run was quicker
                    raise
        return ids[0] if self._is_gitea else name

    def _label_ids(self, name: str) -> list[int]:
        labels = _items(self._pages("labels", ISSUES))
        return [label["id"] for label in labels if label["name"].casefold() == name.casefold()]

    def _send(self, method: str, path: str, permission: str, **body: object) -> Any:
        return self._api.send(method, f"/repos/{self._name}/{path}", permission, json=body).json()

    def _pages(self, path: str, permission: str, **params: object) -> Iterator[httpx.Response]:
        return self._api.pages(f"/repos/{self._name}/{path}", permission, **self._page_size, **params)


def _items(pages: Iterable[httpx.Response]) -> Iterator[Any]:
    return (item for page in pages for item in page.json() if item)


def _issue(data: Any) -> tuple[int, str, str, str, bool]:
    return data["number"], data["html_url"], data["title"], data["body"] or "", data["state"] == "open"


def _pull_request(data: Any) -> PullRequest:
    head = data["head"]
    # Once the branch is deleted, Gitea keeps its name only in the label.
    branch = head["label"] if head["ref"].startswith("refs/pull/") else head["ref"]
    return PullRequest(*_issue(data), branch, data["base"]["ref"], bool(data["merged_at"]))
