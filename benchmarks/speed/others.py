"""What selheal costs on other people's scrapers and files. Every function yields table rows."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.speed import pages
from benchmarks.speed.ratios import Row, ratio
from benchmarks.speed.sites import sites
from benchmarks.speed.timing import SELHEAL, Cost, cost

LIBRARIES = {"lxml": ("`lxml.html`", 100), "parsel": ("parsel", 100), "soup": ("Beautiful Soup", 30)}
SITE_CONFIG = """\
title: //main/h1
body: //div[@class='story-body']
body: //div[@id='story-{n}']
{strips}
prune: no
test_url: {origin}/article.html
"""


def watched(scratch: Path, count: int) -> Iterator[Row]:
    """The pages are in memory, so nothing dilutes the cost. Its output is redirected, so no crawl is stopped."""
    for library, (name, rounds) in LIBRARIES.items():
        folder = Path(mkdtemp(dir=scratch))
        (folder / "page.html").write_text(pages.listing(0), "utf-8")
        shutil.copy(Path(__file__).with_name("scraper.py"), folder)
        scraper = (sys.executable, "scraper.py", library, str(rounds))
        for _ in range(5):
            cost(folder, *scraper)
            shutil.rmtree(folder / "selectors", ignore_errors=True)
            whole = cost(folder, SELHEAL, "import", "--", *scraper)
        seconds = list(map(float, (folder / "seconds.txt").read_text("utf-8").split()))
        alone, under = min(seconds[::2]), min(seconds[1::2])
        yield ratio(
            f"A scraper's CPU time under `import`, {name}, {rounds} pages; alone", under, alone, "{:.2f} s", "≤ 1.5"
        )
        yield "selheal's own CPU time, besides", f"{whole.cpu - seconds[-1]:.2f} s", "", "", ""


def site_configs(scratch: Path, count: int) -> Iterator[Row]:
    less, more = (_lint(scratch, files) for files in (200, 2000))
    yield ratio("`lint`, 2,000 FiveFilters files with baselines, CPU time; 200", more.cpu, less.cpu, "{:.1f} s", "≤ 12")
    yield ratio("Its memory", more.megabytes, less.megabytes, "{:.0f} MB", "< 500 MB")


def _lint(scratch: Path, files: int) -> Cost:
    """Each file has rules of its own, so that none is compiled only once."""
    folder = Path(mkdtemp(dir=scratch))
    (configs := folder / "selectors").mkdir()
    (folder / "article.html").write_text(pages.article(0), "utf-8")
    with sites(1, folder) as (origin,):
        for n in range(files):
            strips = "\n".join(f"strip: //div[@class='ad-{n}-{k}']\nstrip_id_or_class: box-{n}-{k}" for k in range(3))
            (configs / f"{n}.example.txt").write_text(SITE_CONFIG.format(n=n, strips=strips, origin=origin), "utf-8")
        cost(folder, SELHEAL, "baseline", "selectors/0.example.txt")
    for n in range(1, files):
        shutil.copy(configs / "0.example.lock.json", configs / f"{n}.example.lock.json")
    cost(folder, "git", "init")
    cost(folder, "git", "add", "selectors")
    cost(folder, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "Add configs")
    return cost(folder, SELHEAL, "lint", repeats=2)
