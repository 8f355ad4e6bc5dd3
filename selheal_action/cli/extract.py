"""`selheal extract`."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import click

from selheal_action.cli import options
from selheal_action.cli.console import complain, say, write_json
from selheal_action.errors import UsageError
from selheal_action.report import json_report
from selheal_action.report.records import Format, render
from selheal_action.run.scope import Only
from selheal_action.run.settings import RunSettings


@click.command("extract")
@options.paths_argument
@click.option("--format", "form", type=click.Choice(get_args(Format)), default="json", show_default=True)
@click.option("--keep-going", is_flag=True, help="Print records with a broken field as null. The status is still 1.")
@click.option("--crawl", is_flag=True, help="Read every next page and every followed link, on Scrapy.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="With --crawl, stop after N records.")
@options.only_option
@options.page_option
@options.json_option
def command(
    paths: tuple[Path, ...],
    form: Format,
    only: Only,
    saved_pages: dict[str, tuple[Path, ...]],
    json_path: Path | None,
    keep_going: bool,
    crawl: bool,
    limit: int | None,
) -> int:
    """Print the records of each page on standard output.

    PATHS are selector files or folders (default: selectors). A URL on which a field is broken gives no records
    and an error, and the others are still printed.
    """
    from selheal_action.run.extract.pages import extract
    from selheal_action.run.scope import named_files

    if limit and not crawl:
        raise UsageError("--limit goes with --crawl.")
    if crawl and (saved_pages or json_path):
        raise UsageError("--crawl goes with neither --page nor --json.")
    files = named_files(paths, only, saved_pages)
    if crawl:
        if find_spec("scrapy") is None:
            raise UsageError("--crawl needs Scrapy: install selheal's `scrapy` extra.")
        from selheal_action.cli.crawl import crawl_files

        return crawl_files(files, only, form, limit, keep_going=keep_going)
    found = extract(files, RunSettings("extract", only, saved_pages, keep_going=keep_going))
    records = [record for page in found.pages for record in page.records]
    # As bytes: the output is UTF-8, with its own line ends, whatever the console's settings are.
    click.echo(render(records, found.columns, form).encode(), nl=False)
    result = found.result
    for file in result.files:
        for note in file.notes:
            complain(f"{file.path}: {note}")
    for error in result.complaints:
        complain(error)
    if result.counts["broken"]:
        say("Run `selheal heal` to repair the broken fields.", err=True)
    if json_path:
        write_json(json_path, json_report.report(result))
    return found.exit_status()
