"""`selheal heal`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from selheal_action.choosers.settings import ChooserSettings
from selheal_action.cli import options
from selheal_action.cli.console import say, write_report
from selheal_action.cli.picker import accept_option, pick
from selheal_action.cli.publish import Publication, pull_request_options
from selheal_action.errors import UsageError
from selheal_action.publish.settings import PullRequestSettings
from selheal_action.run.results import RunResult
from selheal_action.run.scope import Only, Shard
from selheal_action.run.settings import RunSettings


@click.command("heal")
@options.paths_argument
@click.option("--dry-run", is_flag=True, help="Show the repairs, and write none.")
@click.option("--interactive", "-i", is_flag=True, help="Pick each repair from the top suggestions.")
@accept_option
@click.option("--verify", metavar="COMMAND", help="Run this with the repairs in place, and drop them if it fails.")
@options.only_option
@options.page_option
@click.option(
    "--known",
    type=options.INPUT_FILE,
    help="Use the scraper's earlier output, as CSV, JSON or JSON Lines, with columns named as the fields.",
)
@options.archive_options
@options.json_option
@click.option(
    "--report-html",
    type=options.OUTPUT_FILE,
    callback=options.report_path,
    help="Write an HTML file that shows each repair on its page.",
)
@options.shard_option
@options.memory_option
@options.ranker_option
@options.chooser_options
@pull_request_options
def command(
    paths: tuple[Path, ...],
    dry_run: bool,
    interactive: bool,
    accepted: dict[str, int],
    verify: str | None,
    only: Only,
    saved_pages: dict[str, tuple[Path, ...]],
    known: Path | None,
    archive: str | None,
    json_path: Path | None,
    report_html: Path | None,
    shard: Shard | None,
    memory: Path | None,
    ranker: Path | None,
    chooser: ChooserSettings,
    pr: PullRequestSettings | None,
) -> int:
    """Check every selector, repair the broken ones, and rewrite the selector files and baselines.

    PATHS are selector files or folders (default: selectors). A repair that is not safe is only suggested.
    """
    from selheal_action.cli.run import files_to_run, run_and_report

    if pr and dry_run:
        raise UsageError("--dry-run opens no pull request: leave out --pr or --dry-run.")
    settings = RunSettings(
        "heal",
        only,
        saved_pages,
        write=not (dry_run or pr),
        known=known,
        verify=verify,
        archive=archive,
        memory=memory,
        ranker=ranker,
        chooser=chooser,
        snapshots=report_html is not None,
        picker=pick if interactive else None,
        accepted=accepted,
        dashboard=pr is not None,
    )
    files = files_to_run(paths, settings, shard)
    if known:
        from selheal_action.run.known import require_one_owner

        require_one_owner(known, files)
    publication = Publication(pr, files, str(shard) if shard else None)
    result = run_and_report(files, settings, json_path, publication.histories)
    if report_html:
        from selheal_action.report.html import review_page

        write_report(report_html, review_page(result))
    _advise(result, dry_run, interactive)
    return publication.finish(result, result.exit_status(held_back=dry_run))


def _advise(result: RunResult, dry_run: bool, interactive: bool) -> None:
    if dry_run and result.counts["repaired"]:
        say("This was a dry run: no repair was written.")
    if any(file.written for file in result.files):
        code = sorted({os.path.relpath(e.path) for file in result.files if file.rewrite for e in file.rewrite.strings})
        say(f"Commit each repaired selector file together with {' and '.join(['its baseline', *code])}.")
    if not interactive and any(row.status == "review" and row.suggestions for f in result.files for row in f.fields):
        say("Run `selheal heal --interactive` to pick among the suggestions, or take one with `--accept PAGE.FIELD`.")
