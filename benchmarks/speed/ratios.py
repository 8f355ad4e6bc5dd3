"""Each aim for speed, as a ratio of two costs measured in this one run. Every function yields table rows."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import mkdtemp
from time import process_time

from benchmarks.speed import pages
from benchmarks.speed.sites import sites
from benchmarks.speed.timing import SELHEAL, Cost, cost

Row = tuple[str, ...]
HEADER = ("Work", "selheal", "Beside", "Ratio", "Aim")
PAGES_A_SITE = 10


def project(scratch: Path, addresses: list[str], pages_a_file: int, html: Path) -> Path:
    """A folder of selector files for these addresses, with their baselines. `html` is moved in, as `pages`."""
    folder = Path(mkdtemp(dir=scratch))
    (folder / "selectors").mkdir()
    for start in range(0, len(addresses), pages_a_file):
        source = pages.selector_file(addresses[start : start + pages_a_file])
        (folder / "selectors" / f"site-{start}.yml").write_text(source, "utf-8")
    (folder / "addresses.txt").write_text("\n".join(address.removeprefix("../") for address in addresses), "utf-8")
    (folder / "pages").mkdir()
    for file in html.iterdir():
        (folder / "pages" / file.name).hardlink_to(file)
    cost(folder, SELHEAL, "baseline")
    return folder


def listings(scratch: Path, count: int) -> Path:
    folder = scratch / f"listings-{count}"
    if not folder.exists():
        folder.mkdir()
        for number in range(count):
            (folder / f"{number}.html").write_text(pages.listing(number), "utf-8")
    return folder


def saved_project(scratch: Path, count: int, pages_a_file: int) -> Path:
    return project(scratch, [f"../pages/{n}.html" for n in range(count)], pages_a_file, listings(scratch, count))


def live(scratch: Path, count: int) -> Iterator[Row]:
    html = listings(scratch, count)
    with sites(-(-count // PAGES_A_SITE), html) as origins:
        addresses = [f"{origins[number // PAGES_A_SITE]}/{number}.html" for number in range(count)]
        folder = project(scratch, addresses, PAGES_A_SITE, html)
        ours, loop = cost(folder, SELHEAL, "check"), _floor(folder)
        tenth = cost(folder, SELHEAL, "check", *sorted(map(str, folder.glob("selectors/*.yml")))[::10])
    work = f"`check`, {count:,} live pages on {len(origins)} sites; a sequential httpx and lxml loop"
    yield work, f"{ours.seconds:.1f} s", f"{loop.seconds:.1f} s", f"{loop.seconds / ours.seconds:.1f}x as fast", "≥ 5"
    yield ratio("Its CPU time", ours.cpu, loop.cpu, "{:.1f} s", "")
    work = "Its largest process; that of a run on a tenth of the pages"
    yield ratio(work, ours.megabytes, tenth.megabytes, "{:.0f} MB", "flat, < 500 MB")


def saved(scratch: Path, count: int) -> Iterator[Row]:
    for pages_a_file in (PAGES_A_SITE, 1):
        folder = saved_project(scratch, count, pages_a_file)
        ours, loop = cost(folder, SELHEAL, "check", repeats=2), _floor(folder, repeats=2)
        work = f"`check`, {count:,} saved pages, {pages_a_file} a file, CPU time; lxml parsing and selecting"
        yield ratio(work, ours.cpu, loop.cpu, "{:.1f} s", "≤ 3")


def api(scratch: Path, count: int) -> Iterator[Row]:
    """Runs last, and imports late: a child process's peak memory is never less than this one's."""
    import selheal_action

    for work, size in (("150 KB", 1), ("1.5 MB", 10)):
        folder = single(scratch, pages.listing(0, size=size))
        page = selheal_action.load(folder / "selectors" / "site-0.yml")["page0"]
        others = [pages.listing(seed, size=size) for seed in range(1, 1 + 200 // size)]
        ours, theirs = (_cpu_for_each(read, others) for read in (page.extract, _with_parsel))
        yield ratio(f"`Page.extract` in a loop, CPU time for a {work} page; parsel", ours, theirs, "{:.1f} ms", "≤ 1.5")


def _with_parsel(html: str) -> list[dict[str, str | None]]:
    from parsel import Selector

    queries = {name: css if "::" in css else f"{css}::text" for name, css in pages.FIELDS.items()}
    return [{name: row.css(css).get() for name, css in queries.items()} for row in Selector(html).css(pages.ITEM)]


def _cpu_for_each(read: Callable[[str], object], texts: list[str]) -> float:
    """In milliseconds, once what loads on first use has loaded."""
    read(texts[0])
    started = process_time()
    for text in texts:
        assert read(text)
    return 1000 * (process_time() - started) / len(texts)


def start(scratch: Path, count: int) -> Iterator[Row]:
    folder = saved_project(scratch, 20, 1)
    imports = cost(folder, sys.executable, "-c", "import lxml.html, ruamel.yaml, click", repeats=9)
    for command, work in (("lint", "`lint`, 20 files with saved pages"), ("--help", "`--help`")):
        ours = cost(folder, SELHEAL, command, repeats=9)
        yield ratio(f"{work}; importing lxml, ruamel.yaml and click", ours.seconds, imports.seconds, "{:.2f} s", "≤ 3")


def growth(scratch: Path, count: int) -> Iterator[Row]:
    for work, key, small in (("a 1.5 MB page; a 150 KB one", "size", 1), ("5,000 rows; 500", "rows", 500)):
        less, more = (one_page(scratch, {key: amount}) for amount in (small, small * 10))
        for command in ("check", "heal"):
            yield ratio(f"`{command}`, {work}", more[command].seconds, less[command].seconds, "{:.2f} s", "≤ 12")
            yield ratio("Its memory", more[command].megabytes, less[command].megabytes, "{:.0f} MB", "≤ 12")


def one_page(scratch: Path, shape: dict[str, int]) -> dict[str, Cost]:
    """`check` on a healthy page of this shape, and `heal` after its redesign."""
    folder = single(scratch, pages.listing(0, redesigned=False, **shape))
    check = cost(folder, SELHEAL, "check", repeats=3)
    (folder / "pages" / "0.html").write_text(pages.listing(0, redesigned=True, **shape), "utf-8")
    files = {path: path.read_bytes() for path in (folder / "selectors").iterdir()}
    heal = cost(folder, SELHEAL, "heal", repeats=2, before=lambda: [p.write_bytes(old) for p, old in files.items()])
    return {"check": check, "heal": heal}


def single(scratch: Path, html: str) -> Path:
    source = Path(mkdtemp(dir=scratch))
    (source / "0.html").write_text(html, "utf-8")
    return project(scratch, ["../pages/0.html"], 1, source)


def _floor(folder: Path, repeats: int = 1) -> Cost:
    return cost(folder, sys.executable, "-m", "benchmarks.speed.floor", "addresses.txt", repeats=repeats)


def ratio(work: str, ours: float, beside: float, unit: str, aim: str) -> Row:
    return work, unit.format(ours), unit.format(beside), f"{ours / beside:.1f}", aim
