"""The way out to a terminal, a log or a report file. Whatever goes through here is safe to show."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from selheal_action.fetch.secrets import redactor
from selheal_action.files import disk
from selheal_action.report.plain import plain
from selheal_action.scrub import scrub, scrub_data

# A run that ends sooner shows no progress at all.
QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.1


def say(line: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False) -> None:
    """Print one line, which may hold a page's text."""
    shown = plain(line)
    click.echo(click.style(shown, fg=colour, bold=bold or None) if colour or bold else shown, err=err)


def complain(message: str) -> None:
    """Print an error, of one line or several, on standard error."""
    for line in message.splitlines():
        say(line, colour="red", err=True)


def write_report(path: Path, text: str) -> None:
    disk.overwrite(path, text.encode("utf-8", "backslashreplace"))


def write_json(path: Path, data: Any) -> None:
    redact = redactor()
    shown = scrub_data(data, lambda text: scrub(redact(text)), redact)
    write_report(path, json.dumps(shown, indent=2, ensure_ascii=False) + "\n")


@contextmanager
def progress(*, hidden: bool = False) -> Iterator[Callable[[str], None]]:
    """A function that shows how far a long run has come, on one line of a terminal's standard error."""
    due, width = time.monotonic() + QUIET_SECONDS, 0
    hidden = hidden or not sys.stderr.isatty()

    def show(text: str) -> None:
        nonlocal due, width
        if not hidden and time.monotonic() >= due:
            due, width = time.monotonic() + REDRAW_SECONDS, max(width, len(text))
            click.echo(f"\r{text:{width}}", nl=False, err=True)

    try:
        yield show
    finally:
        hidden = True
        if width:
            click.echo(f"\r{'':{width}}\r", nl=False, err=True)
