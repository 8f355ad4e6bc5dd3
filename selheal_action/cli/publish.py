"""`--pr` and its options, and what a run tells GitHub Actions."""

from __future__ import annotations

import functools
import os
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from selheal_action.cli.console import complain, say
from selheal_action.errors import UsageError
from selheal_action.publish.settings import Published, PullRequestSettings
from selheal_action.run.results import History, RunResult

TOLD = "selheal.told"
"""In the click context's `meta`: whether everything that needs a person is in a pull request or on the dashboard."""


def pull_request_options(command: Callable[..., int]) -> Callable[..., int]:
    """Passes `pr: PullRequestSettings | None`."""

    @click.option("--pr", is_flag=True, help="Open pull requests, and don't change the working tree.")
    @click.option("--base", metavar="BRANCH", help="The branch to merge into.  [default: the repository's default]")
    @click.option("--label", "labels", multiple=True, metavar="NAME", help="Label new pull requests. May be repeated.")
    @click.option(
        "--reviewer",
        "reviewers",
        multiple=True,
        metavar="LOGIN",
        help="Request this user's or ORG/TEAM's review. May be repeated.",
    )
    @click.option("--draft", is_flag=True, help="Open pull requests as drafts.")
    @click.option("--sign-commits", is_flag=True, help="Have GitHub sign the commits, with a bot's token.")
    @functools.wraps(command)
    def with_settings(*, pr: bool, **others: Any) -> int:
        settings = PullRequestSettings(**{each.name: others.pop(each.name) for each in fields(PullRequestSettings)})
        if not pr and settings != PullRequestSettings():
            raise click.UsageError("--base, --label, --reviewer, --draft and --sign-commits need --pr.")
        return command(pr=settings if pr else None, **others)

    return with_settings


class Publication:
    """Made before a run, for its `histories`, and finished after it. Without `pr` it only tells GitHub Actions.

    The click context's `obj`, if there is one, is the clock that waits between requests.
    """

    def __init__(
        self, pr: PullRequestSettings | None = None, files: Sequence[Path] = (), shard: str | None = None
    ) -> None:
        self._publisher = None
        self.histories: dict[Path, History] = {}
        if pr:
            if not shutil.which("git"):
                raise UsageError("--pr needs git on PATH. Install it; in a container, before the checkout step.")
            from selheal_action.publish.publisher import Publisher

            self._publisher = Publisher(pr, files, shard, clock=click.get_current_context().obj or time)
            self.histories = self._publisher.histories

    def finish(self, result: RunResult, status: int) -> int:
        """Call it once the result has been reported. Returns the exit status: `status`, unless publishing failed."""
        published = self._publisher.publish(result) if self._publisher else None
        if published:
            _show(published)
            click.get_current_context().meta[TOLD] = not published.failures
        if os.environ.get("GITHUB_ACTIONS") == "true":
            _tell_actions(result, published)
        return 1 if published and published.failures and status != 2 else status


def _show(published: Published) -> None:
    for event in published.events:
        say(event, bold=True)
    for warning in published.warnings:
        say(warning, colour="yellow", err=True)
    for failure in published.failures:
        complain(failure)


def _tell_actions(result: RunResult, published: Published | None) -> None:
    from selheal_action.publish import actions

    actions.write_results(result, published)
    for command in actions.annotate(result, published):
        click.echo(command, err=True)
