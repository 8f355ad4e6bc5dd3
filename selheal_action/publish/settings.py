"""What the user asks of a pull request, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol


class Clock(Protocol):
    """The `time` module is one."""

    def monotonic(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


@dataclass(frozen=True)
class PullRequestSettings:
    base: str | None = None
    """None stands for the repository's default branch."""
    labels: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    draft: bool = False
    sign_commits: bool = False


@dataclass
class Published:
    pull_requests: list[str] = field(default_factory=list)
    """The URLs of those that are open after the run."""
    dashboard: str | None = None
    events: list[str] = field(default_factory=list)
    """What was done, a sentence each."""
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """What could not be published, each with its fix. While there is none, people have been told everything."""

    def add(self, other: Published) -> None:
        self.pull_requests += other.pull_requests
        self.dashboard = other.dashboard or self.dashboard
        self.events += other.events
        self.warnings += other.warnings
        self.failures += other.failures
