"""`selheal import`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from selheal_action.cli import options
from selheal_action.cli.console import complain, say
from selheal_action.fetch.secrets import names
from selheal_action.wording import counted, shortened

if TYPE_CHECKING:
    from selheal_action.importing.importer import Imported

CODE_LENGTH = 80
NO_CALLS = (
    "No selector call was seen. The command must run Python on code in this repository, with parsel, Scrapy, "
    "Beautiful Soup or lxml.html. Python's -I and -E options, and containers, keep selheal from watching."
)


@click.command("import", context_settings={"allow_interspersed_args": False})
@click.argument("scraper", nargs=-1, required=True, metavar="-- COMMAND")
@click.option("--write", "path", type=options.OUTPUT_FILE, help="The selector file.  [default: selectors/SITE.yml]")
@click.option(
    "--patience",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    metavar="PAGES",
    help="Stop a crawl after this many pages with nothing new, even if some calls have not run.",
)
def command(scraper: tuple[str, ...], path: Path | None, patience: int) -> int:
    """Run a Python scraper once, and write a selector file and baseline for the selectors in its code.

    The scraper is not changed, and needs no selheal. Importing again keeps your names, settings and baselines.

    \b
    selheal import -- scrapy crawl news
    selheal import --write selectors/shop.yml -- python scrape.py
    """
    from selheal_action.importing.importer import import_scraper

    imported = import_scraper(scraper, path, patience, lambda note: say(note, colour="yellow", err=True))
    _show(imported)
    if not imported.pages:
        complain("No call could be taken, so nothing was written." if imported.left_out else NO_CALLS)
        return 1
    fields = sum(len(page.all_fields) for page in imported.pages)
    say(f"Wrote {imported.path} and its baseline, with {counted(fields, 'selector')}.", colour="green")
    written = (text for page in imported.pages for text in (*page.urls, *page.settings.headers.values()))
    if needed := sorted(name for name in set().union(*map(names, written)) if name not in os.environ):
        say(f"The scraper sent credentials, which were not kept. Before `selheal check`, set {', '.join(needed)}.")
    return 0


def _show(imported: Imported) -> None:
    say()
    if imported.trace.stopped:
        say("The scraper was stopped early, so its own output is not whole.")
    elif imported.trace.status:
        say(
            f"The scraper failed, with status {imported.trace.status}. This is what it did until then.", colour="yellow"
        )
    for page in imported.pages:
        say(
            f"{page.name}: " + (f"the links of {'.'.join(page.follow)}" if page.follow else ", ".join(page.urls)),
            bold=True,
        )
        width = max(map(len, page.all_fields))
        for name, field in page.all_fields.items():
            say(f"  {name:<{width}}  {field.selector}" + "  (checked, but not repaired)" * (not field.heal))
    if imported.left_out:
        say(f"Left out {counted(len(imported.left_out), 'call')}:", bold=True)
    for path, line, code, reason in imported.left_out:
        say(f"  {os.path.relpath(path)}:{line}: {shortened(code, CODE_LENGTH)}: {reason}", colour="yellow")
    for note in imported.notes:
        say(note, colour="yellow")
