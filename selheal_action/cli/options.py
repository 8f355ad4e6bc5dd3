"""Arguments and options that several commands share. Each is a decorator, and names the parameter that it passes."""

from __future__ import annotations

from pathlib import Path

import click

from selheal_action.run.scope import Only

DEFAULT_FOLDER = Path("selectors")
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def _saved_pages(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, tuple[Path, ...]]:
    pages: dict[str, tuple[Path, ...]] = {}
    for text in given:
        name, _, file = text.partition("=")
        if not name or not file:
            raise click.BadParameter(f"write NAME=FILE, such as front=saved/front.html, not {text!r}.")
        pages[name] = (*pages.get(name, ()), Path(str(INPUT_FILE.convert(file, param, ctx))))
    return pages


# paths: tuple[Path, ...], never empty
paths_argument = click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path), callback=lambda ctx, param, paths: paths or (DEFAULT_FOLDER,)
)
# only: Only
only_option = click.option(
    "--only",
    multiple=True,
    metavar="PAGE.FIELD",
    callback=lambda ctx, param, names: Only(names),
    help="Just this field, or just this PAGE. May be repeated.",
)
# saved_pages: dict[str, tuple[Path, ...]]
page_option = click.option(
    "--page",
    "saved_pages",
    multiple=True,
    metavar="NAME=FILE",
    callback=_saved_pages,
    help="Read page NAME from a file that your scraper saved. May be repeated.",
)
# json_path: Path | None
json_option = click.option("--json", "json_path", type=OUTPUT_FILE, help="Also write the report to this file, as JSON.")
