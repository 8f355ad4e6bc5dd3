"""Picking a suggestion: `heal --accept`, and the question that `heal --interactive` asks about each broken field."""

from __future__ import annotations

import re
from pathlib import Path

import click

from selheal_action.cli.console import say
from selheal_action.repair.results import Suggestion
from selheal_action.report.terminal import samples
from selheal_action.run.results import FieldResult
from selheal_action.run.settings import PICKED_FROM
from selheal_action.wording import rounded

SKIP = "s"


def _accepted(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, int]:
    accepted: dict[str, int] = {}
    for text in given:
        if not (found := re.fullmatch(rf"([^=]+)(?:=([1-{PICKED_FROM}]))?", text)):
            raise click.BadParameter(f"write PAGE.FIELD, or PAGE.FIELD=N with N from 1 to {PICKED_FROM}, not {text!r}.")
        name, number = found[1], int(found[2] or 1)
        if accepted.setdefault(name, number) != number:
            raise click.BadParameter(f"{name} can take only one suggestion.")
    return accepted


# accepted: dict[str, int]
accept_option = click.option(
    "--accept",
    "accepted",
    multiple=True,
    metavar="PAGE.FIELD[=N]",
    callback=_accepted,
    help="Apply this field's best suggestion, or its Nth. May be repeated.",
)


def pick(path: Path, row: FieldResult, advised: Suggestion | None) -> Suggestion | None:
    say(f"{path}:{row.line}: {row.page}.{row.field} is broken", bold=True)
    say(f"     {row.old_selector}  (count {row.before_count or 0} before, {row.broken_count or 0} now)")
    _values(row.before_values, row, "before ")
    _values(row.broken_values, row, "now    ")
    choices = {str(number): suggestion for number, suggestion in enumerate(row.suggestions, start=1)}
    for number, suggestion in choices.items():
        facts = f"count {suggestion.count}; confidence {rounded(suggestion.confidence)}"
        say(f"  {number}) {suggestion.label}  ({facts})", colour="cyan")
        _values(suggestion.values, row)
        if suggestion.objection:
            say(f"       but {suggestion.objection}", colour="yellow")
    default = next((number for number, suggestion in choices.items() if suggestion == advised), SKIP)
    try:
        answer = click.prompt(
            "Which one do you want (s to skip)?", type=click.Choice([*choices, SKIP]), default=default
        )
    except click.Abort:
        raise KeyboardInterrupt from None  # an Exception would end only this page
    say()
    return choices.get(answer)


def _values(values: tuple[str, ...], row: FieldResult, label: str = "") -> None:
    if values:
        say(f"       {label}{samples(values, row.values)}")
