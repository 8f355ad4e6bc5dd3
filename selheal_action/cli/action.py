"""What `action.yml` runs: its inputs, which arrive as HEAL_* variables, become a `selheal` command."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

import click

from selheal_action.cli.main import main
from selheal_action.cli.publish import TOLD
from selheal_action.errors import SelhealError
from selheal_action.files.paths import DEFAULT_FOLDER, selector_files
from selheal_action.files.source import load_source


@click.group()
def action() -> None:
    pass


@action.command()
def extras() -> None:
    """Print the extras that the run will need. A bad input or file is left for the run itself to report."""
    needed = {_input("chooser")} & {"jev", "ollama"}
    with suppress(SelhealError):
        for path in selector_files(map(Path, _paths())):
            with suppress(SelhealError):
                needed |= {"render" for page in load_source(path).pages.values() if page.settings.render}
    click.echo(" ".join(sorted(needed)))


@action.command()
@click.pass_context
def run(ctx: click.Context) -> None:
    """Red when selheal could not do its job, or when something needs a person and no one was told."""
    try:
        main(arguments(), prog_name="selheal", parent=ctx)
    except SystemExit as stop:
        if not (stop.code in (1, 3) and ctx.meta.get(TOLD)):
            raise


def arguments() -> list[str]:
    names = ["shard", "memory"]
    if _choice("mode", "pr", "check") == "check":
        command = ["check"]
    else:
        names += ["chooser", "model", "base", "report-html"]
        command = ["heal", "--pr", *["--draft"] * (_choice("draft", "true", "false") == "true")]
        command += [f"--{name}={item}" for name in ("label", "reviewer") for item in _items(f"{name}s", "[,\n]")]
    return [*command, *(f"--{name}={_input(name)}" for name in names if _input(name)), "--", *_paths()]


def _input(name: str) -> str:
    return os.environ.get(f"HEAL_{name.upper().replace('-', '_')}", "").strip()


def _choice(name: str, *allowed: str) -> str:
    if _input(name).lower() not in allowed:
        raise click.UsageError(f"The input `{name}` must be {' or '.join(allowed)}, not {_input(name)!r}.")
    return _input(name).lower()


def _items(name: str, separator: str) -> list[str]:
    return [item.strip() for item in re.split(separator, _input(name)) if item.strip()]


def _paths() -> list[str]:
    return _items("paths", "\n") or [str(DEFAULT_FOLDER)]


if __name__ == "__main__":
    action()
