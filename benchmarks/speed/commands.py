"""Every other way to use selheal, timed as a whole process on a usual page and on one ten times its size."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import rmtree

from benchmarks.speed import pages
from benchmarks.speed.ratios import Row, single
from benchmarks.speed.timing import SELHEAL, Cost, cost

HEADER = ("Work", "150 KB", "1.5 MB", "Ratio")
FILE = "selectors/site-0.yml"
ARTICLES = 3
API = f"""
import pathlib, selheal_action
page, html = selheal_action.load({FILE!r})["page0"], pathlib.Path("pages/0.html").read_bytes()
for _ in range(100):
    assert page.extract(html)
"""


def rows(scratch: Path) -> Iterator[Row]:
    small, large = (dict(_costs(scratch, size)) for size in (1, 10))
    for work in small:
        less, more = small[work].seconds, large[work].seconds
        yield work, f"{less:.2f} s", f"{more:.2f} s", f"{more / less:.1f}"


def _costs(scratch: Path, size: int) -> Iterator[tuple[str, Cost]]:
    folder = single(scratch, pages.listing(0, size=size))
    for number in range(ARTICLES):
        (folder / f"article-{number}.html").write_text(pages.article(number, size=size), "utf-8")
    title, author, *_ = pages.offers_of(0, 1)[0]
    examples = ("--field", f"title={title}", "--field", f"author={author}")
    commands = {
        "`baseline`": (SELHEAL, "baseline"),
        "`extract`": (SELHEAL, "extract"),
        "`init`, two examples": (SELHEAL, "init", "pages/0.html", *examples, "--write", "first/site.yml"),
        f"`discover`, {ARTICLES} articles": (SELHEAL, "discover", *(f"article-{n}.html" for n in range(ARTICLES))),
        "The `selheal-lint` hook's command": (SELHEAL, "lint", FILE),
        "The `selheal-check` hook's command": (SELHEAL, "check", FILE),
        "The `selheal-heal` hook's command, nothing broken": (SELHEAL, "heal", FILE),
        "Python: `load`, then `extract` 100 times": (sys.executable, "-c", API),
    }
    for work, command in commands.items():
        yield work, cost(folder, *command, repeats=3, before=lambda: rmtree(folder / "first", ignore_errors=True))
