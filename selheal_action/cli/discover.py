"""`selheal discover`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selheal_action.choosers.settings import ChooserSettings
from selheal_action.cli import options
from selheal_action.cli.console import complain, say, write_json
from selheal_action.wording import both_ends

if TYPE_CHECKING:
    from selheal_action.discover.bodies import Body
    from selheal_action.run.init.discover import Discovery

OPENING, ENDING = 60, 36


@click.command("discover")
@click.argument("urls", metavar="FEED | ARTICLE...", nargs=-1, required=True)
@click.option(
    "--articles",
    "most",
    type=click.IntRange(1, 50),
    default=5,
    show_default=True,
    help="How many of the feed's entries to read.",
)
@click.option(
    "--write",
    "path",
    type=options.OUTPUT_FILE,
    help="Create this selector file and its baseline, from the best selector.",
)
@click.option("--render", is_flag=True, help="Load the articles in a browser.")
@options.json_option
@options.chooser_options
def command(
    urls: tuple[str, ...],
    most: int,
    path: Path | None,
    render: bool,
    json_path: Path | None,
    chooser: ChooserSettings,
) -> int:
    """Rank selectors for the body of a site's articles.

    Give an RSS or Atom feed, or the URLs of a few articles from one site.
    """
    from selheal_action.run.init.discover import discover, save
    from selheal_action.run.init.new_files import require_free

    if path:
        require_free(path)
    found = discover(urls, most, path, chooser, render=render)
    rows = [_row(found, body) for body in found.bodies]
    if json_path:
        write_json(json_path, {"candidates": rows, "skipped": found.skipped, "notes": found.notes})
    _show(found, rows)
    if not found.articles:
        complain("No article could be read.")
        return 3
    if not found.bodies or not any(found.bodies[0].hits):
        complain("No selector finds the text of these pages. If a script puts it there, add --render.")
        return 1
    if path:
        say(f"Wrote {path} and its baseline, with {', '.join(save(found, path).fields)}.", colour="green")
    return 0


def _row(found: Discovery, body: Body) -> dict[str, Any]:
    row = {"selector": body.selector.text, "score": round(body.score, 3), "hits": sum(body.hits), "mark": body.mark}
    if found.page.settings.private:
        return row
    hit = [(a.document.address, t) for a, t, h in zip(found.articles, body.texts, body.hits, strict=True) if h]
    text = hit[0][1] if hit else max(body.texts, key=len)
    return row | {"articles": [url for url, _ in hit], "preview": both_ends(text, OPENING, ENDING)}


def _show(found: Discovery, rows: list[dict[str, Any]]) -> None:
    for line in (*(f"Skipped {each}" for each in found.skipped), *found.notes):
        say(line, colour="yellow", err=True)
    if rows:
        say("    score  articles  selector", bold=True)
    for place, row in enumerate(rows, 1):
        hits = f"{row['hits']} of {len(found.articles)}"
        mark = "" if row["mark"] is None else f"  (mark {row['mark']:.1f})"
        say(f"{place:>2}  {row['score']:.3f}  {hits:>8}  {row['selector']}{mark}", bold=place == 1)
        if "preview" in row:
            say(f"{'':21}{row['preview']}")
