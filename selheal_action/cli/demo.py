"""`selheal demo`."""

from __future__ import annotations

from pathlib import Path

import click

from selheal_action.cli.console import say
from selheal_action.cli.run import run_and_report
from selheal_action.demo import shop
from selheal_action.demo.sandbox import git, serving, temporary_repository
from selheal_action.report import terminal
from selheal_action.report.markdown import pull_request_body, pull_request_title
from selheal_action.run.runner import run
from selheal_action.run.settings import RunSettings

FILE = Path("selectors", "bookshop.yml")
DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command("demo")
def command() -> int:
    """Record a baseline of an invented bookshop, redesign the shop, and heal its selectors.

    It runs on this machine, in a temporary git repository.
    """
    pages = shop.pages(redesigned=False)
    with serving(pages) as url, temporary_repository():
        _step(f"1. A scraper keeps its selectors in {FILE}")
        FILE.parent.mkdir()
        FILE.write_text(shop.SELECTOR_FILE.format(url=url), "utf-8")
        _show(FILE.read_text("utf-8"))

        _step("2. `selheal baseline` records what they find, and both files are committed")
        run_and_report([FILE], RunSettings("baseline"), None)
        git("add", ".")
        git("commit", "--message", "Add the bookshop's selectors")

        _step("3. The shop is redesigned, and stops showing its stock. `selheal heal` repairs what it safely can")
        pages.update(shop.pages(redesigned=True))
        healed = run([FILE], RunSettings("heal"), {}, lambda files, pages: None)
        for text, colour in terminal.lines(healed):
            if not text.startswith(terminal.DETAIL):  # the pull request gives those
                say(text, colour=colour)

        _step("4. `git diff`: only the selectors changed")
        for line in git("diff", "--", FILE.as_posix()).splitlines():
            say(line, colour=DIFF_COLOURS.get(line[:1]))

    _step("5. `selheal heal --pr` would open this pull request")
    _show(f"# {pull_request_title(healed.files[0])}\n\n{pull_request_body(healed.files[0])}")
    say()
    say("To start on a site of your own: selheal init URL --field title='a title on that page'", bold=True)
    return 0 if healed.counts["repaired"] and not healed.errors else 1


def _step(title: str) -> None:
    say()
    say(title, bold=True)
    say()


def _show(text: str) -> None:
    for line in text.splitlines():
        say(line)
