"""The way out to a terminal or log. Whatever goes through here is safe to show."""

from __future__ import annotations

import click

from selheal_action.report.plain import plain


def say(line: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False) -> None:
    """Print one line, which may hold a page's text."""
    shown = plain(line)
    click.echo(click.style(shown, fg=colour, bold=bold or None) if colour or bold else shown, err=err)


def complain(message: str) -> None:
    """Print an error, of one line or several, on standard error."""
    for line in message.splitlines():
        say(line, colour="red", err=True)
