"""What selheal needs of a forge: pull requests and issues, over the REST calls that GitHub and Gitea share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import httpx

from selheal_action.publish.checkout import Commit, TreeFile
from selheal_action.publish.forges.rest import ApiError, RestClient

CONTENTS, PULLS, ISSUES = "contents: write", "pull-requests: write", "issues: write"
DRAFT = "WIP: "  # before a title; Gitea has no other mark for a draft
OWN_KEY = "Leave out --sign-commits, and give git a key of your own with `commit.gpgSign`."
GITEA_ACTIONS_USER = -2
LABEL_COLOUR = "ededed"


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    title: str
    body: str
    is_open: bool
    author: str
    is_by_bot: bool
    """Whether its author is a workflow or an App, which no person can sign in as."""


@dataclass(frozen=True)
class PullRequest(Issue):
    branch: str
    base: str
    is_merged: bool


class Forge(ABC):
    page_size: tuple[str, int]
    """The query parameter for it, and the most that the forge gives."""
    write_gap = 0
    """The seconds that it asks for between writes."""

    def __init__(self, client: RestClient, name: str) -> None:
        self._client, client.write_gap = client, self.write_gap
        repository = client.send("GET", f"/repos/{name}", CONTENTS).json()
        self._name: str = repository["full_name"]  # the new one, if it was renamed
        self._id, self._is_fork = repository["id"], repository["fork"]
        self.default_branch: str = repository["default_branch"]

    def pull_requests(self, branches: Collection[str], state: str = "all") -> list[PullRequest]:
        """Those from these branches of this repository, oldest first. A fork's are never among them."""
        listed = _items(self._pull_request_pages(branches, state))
        found = {p["number"]: _pull_request(p) for p in listed if (p["head"]["repo"] or {}).get("id") == self._id}
        return [found[number] for number in sorted(found) if found[number].branch in branches]

    def open_pull_request(self, branch: str, base: str, title: str, body: str, *, draft: bool) -> PullRequest | None:
        """None when the branch has one already."""
        try:
            return _pull_request(
                self._send("POST", "pulls", PULLS, title=title, body=body, head=branch, base=base, draft=draft)
            )
        except ApiError as error:
            if error.status == 409 or "A pull request already exists" in error.said:
                return None
            raise

    def edit_pull_request(self, pull: PullRequest, body: str, *, title: str | None = None, close: bool = False) -> None:
        changes = {"state": "closed"} if close else {}
        if title:
            changes["title"] = DRAFT + title if pull.title.startswith(DRAFT) else title
        self._send("PATCH", f"pulls/{pull.number}", PULLS, body=body, **changes)

    def add_labels(self, pull: PullRequest, names: Sequence[str]) -> None:
        self._send("POST", f"issues/{pull.number}/labels", PULLS, labels=[self._label(name) for name in names])

    def request_review(self, pull: PullRequest, reviewer: str) -> None:
        organisation, _, name = reviewer.removeprefix("@").rpartition("/")
        request = {"team_reviewers" if organisation else "reviewers": [name]}
        self._send("POST", f"pulls/{pull.number}/requested_reviewers", PULLS, **request)

    def issues(self, label: str) -> list[Issue]:
        """Open and closed, oldest first."""
        listed = _items(self._issue_pages(label))
        labelled = (i for i in listed if any(each["name"].casefold() == label for each in i["labels"]))
        found = {i["number"]: Issue(*_issue(i)) for i in labelled if not i.get("pull_request")}
        return [found[number] for number in sorted(found)]

    def open_issue(self, title: str, body: str, label: str) -> Issue:
        return Issue(*_issue(self._send("POST", "issues", ISSUES, title=title, body=body, labels=[self._label(label)])))

    def edit_issue(self, issue: Issue, body: str, *, is_open: bool) -> None:
        state = {} if is_open == issue.is_open else {"state": "open" if is_open else "closed"}
        self._send("PATCH", f"issues/{issue.number}", ISSUES, body=body, **state)

    @abstractmethod
    def may_write(self, login: str) -> bool:
        """Whether this person has write access to the repository."""

    @abstractmethod
    def signed_commit(self, commit: Commit, base_tree: str, files: Sequence[TreeFile]) -> str:
        """The id of a commit that the forge makes and signs. `files` are what its tree changes in `base_tree`."""

    @abstractmethod
    def older_duplicates(self, pull: PullRequest) -> list[PullRequest]:
        """The open ones from the same branch that came before it."""

    @abstractmethod
    def _pull_request_pages(self, branches: Collection[str], state: str) -> Iterable[httpx.Response]:
        """A list that holds at least the pull requests from these branches."""

    @abstractmethod
    def _issue_pages(self, label: str) -> Iterable[httpx.Response]:
        """A list that holds at least the issues with this label."""

    @abstractmethod
    def _label(self, name: str) -> str | int:
        """What stands for the label in a request. It is made if it is missing."""

    def _ensure_label(self, name: str) -> int:
        """Its id."""
        ids = self._label_ids(name)
        return ids[0] if ids else int(self._send("POST", "labels", ISSUES, name=name, color=LABEL_COLOUR)["id"])

    def _label_ids(self, name: str) -> list[int]:
        labels = _items(self._pages("labels", ISSUES))
        return [label["id"] for label in labels if label["name"].casefold() == name.casefold()]

    def _send(self, method: str, path: str, permission: str, **body: object) -> Any:
        return self._client.send(method, f"/repos/{self._name}/{path}", permission, json=body or None).json()

    def _pages(self, path: str, permission: str, **params: object) -> Iterator[httpx.Response]:
        return self._client.pages(f"/repos/{self._name}/{path}", permission, **dict([self.page_size]), **params)


def _items(pages: Iterable[httpx.Response]) -> Iterator[Any]:
    return (item for page in pages for item in page.json() if item)


def _issue(data: Any) -> tuple[int, str, str, str, bool, str, bool]:
    user = data["user"] or {}
    is_by_bot = user.get("type") == "Bot" or user.get("id") == GITEA_ACTIONS_USER
    text = data["html_url"], data["title"], data["body"] or ""
    return data["number"], *text, data["state"] == "open", user.get("login", "ghost"), is_by_bot


def _pull_request(data: Any) -> PullRequest:
    head = data["head"]
    # Once the branch is deleted, Gitea keeps its name only in the label.
    branch = head["label"] if head["ref"].startswith("refs/pull/") else head["ref"]
    return PullRequest(*_issue(data), branch, data["base"]["ref"], bool(data["merged_at"]))
