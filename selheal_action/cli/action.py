"""What `action.yml` runs: its inputs, which arrive as HEAL_* variables, become a `selheal` command."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from selheal_action.cli.main import main
from selheal_action.cli.publish import TOLD
from selheal_action.errors import SelhealError
from selheal_action.files.paths import DEFAULT_FOLDER, repository, selector_files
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
        with _trusting_workspace():
            main(arguments(), prog_name="selheal", parent=ctx)
    except SystemExit as stop:
        if not (stop.code in (1, 3) and ctx.meta.get(TOLD)):
            raise


def arguments() -> list[str]:
    names = ["shard", "memory"]
    if _choice("mode", "pr", "check") == "check":
        command = ["check"]
    else:
        names += ["chooser", "model", "base", "report-html", "verify"]
        command = ["heal", "--pr"]
        command += [f"--{name}" for name in ("draft", "sign-commits") if _choice(name, "true", "false") == "true"]
        if (archive := _input("archive")).lower() not in ("", "false"):
            command += ["--archive" if archive.lower() == "true" else f"--archive-url={archive}"]
        command += [f"--{name}={item}" for name in ("label", "reviewer") for item in _items(f"{name}s", "[,\n]")]
    return [*command, *(f"--{name}={_input(name)}" for name in names if _input(name)), "--", *_paths()]


@contextmanager
def _trusting_workspace() -> Iterator[None]:
    """In a container the runner's user owns the checkout, and git refuses it to any other.

    Some releases of git read `safe.directory` only from a global file, so the run gets one that includes the user's.
    """
    workspace, own = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), os.environ.get("GIT_CONFIG_GLOBAL")
    usual = [f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/git/config", "~/.gitconfig"]
    tops = {repository(Path(path).resolve()) for path in _paths()}
    entries = [("include", "path", path) for path in ([own] if own else usual)]
    entries += [("safe", "directory", top.as_posix()) for top in tops if top and top.is_relative_to(workspace)]
    text = "".join(f"[{section}]\n{key} = {json.dumps(value, ensure_ascii=False)}\n" for section, key, value in entries)
    with tempfile.TemporaryDirectory() as folder:
        (settings := Path(folder, "gitconfig")).write_text(text, encoding="utf-8")
        os.environ["GIT_CONFIG_GLOBAL"] = str(settings)
        try:
            yield
        finally:
            del os.environ["GIT_CONFIG_GLOBAL"]
            os.environ.update({"GIT_CONFIG_GLOBAL": own} if own else {})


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
