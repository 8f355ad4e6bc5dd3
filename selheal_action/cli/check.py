"""`selheal check`."""

from __future__ import annotations

from pathlib import Path

import click

from selheal_action.cli import options
from selheal_action.cli.console import say
from selheal_action.cli.publish import Publication
from selheal_action.run.scope import Only, Shard
from selheal_action.run.settings import RunSettings


@click.command("check")
@options.paths_argument
@options.only_option
@options.page_option
@options.json_option
@options.shard_option
@options.memory_option
@options.ranker_option
def command(
    paths: tuple[Path, ...],
    only: Only,
    saved_pages: dict[str, tuple[Path, ...]],
    json_path: Path | None,
    shard: Shard | None,
    memory: Path | None,
    ranker: Path | None,
) -> int:
    """Fetch the pages and test every selector against its baseline. Changes no selector file or baseline.

    PATHS are selector files or folders (default: selectors).
    """
    from selheal_action.cli.run import files_to_run, run_and_report

    settings = RunSettings("check", only, saved_pages, write=False, memory=memory, ranker=ranker)
    result = run_and_report(files_to_run(paths, settings, shard), settings, json_path)
    if result.counts["broken"]:
        say("Run `selheal heal` to repair what is broken.")
    return Publication().finish(result, result.exit_status())
