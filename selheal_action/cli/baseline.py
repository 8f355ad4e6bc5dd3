"""`selheal baseline`."""

from __future__ import annotations

from pathlib import Path

import click

from selheal_action.cli import options
from selheal_action.errors import UsageError
from selheal_action.run.scope import Only
from selheal_action.run.settings import RunSettings


@click.command("baseline")
@options.paths_argument
@options.only_option
@click.option("--force", is_flag=True, help="With --only: replace a field's baseline even though it fails against it.")
@options.page_option
@click.option(
    "--from",
    "recordings",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Read old pages from a HAR, WARC or WACZ file, a vcrpy cassette or Scrapy's HTTP cache. May be repeated.",
)
@options.archive_options
@options.json_option
def command(
    paths: tuple[Path, ...],
    only: Only,
    force: bool,
    saved_pages: dict[str, tuple[Path, ...]],
    recordings: tuple[Path, ...],
    archive: str | None,
    json_path: Path | None,
) -> int:
    """Record what each field looks like while it works, in a baseline beside its selector file.

    PATHS are selector files or folders (default: selectors). Commit the baselines.
    """
    from selheal_action.cli.run import files_to_run, run_and_report

    if force and not only:
        raise UsageError("--force would hide every break at once: name the field with --only PAGE.FIELD.")
    if recordings and archive:
        raise UsageError("use --from or --archive, not both.")
    settings = RunSettings("baseline", only, saved_pages, force=force, recordings=recordings, archive=archive)
    return run_and_report(files_to_run(paths, settings), settings, json_path).exit_status()
