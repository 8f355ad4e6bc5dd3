"""selheal's speed, as Markdown tables: `python -m benchmarks.speed`, on Linux or macOS with nothing else running."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import commands, inputs, others, ratios

RATIOS = {
    "live": ratios.live,
    "saved": ratios.saved,
    "start": ratios.start,
    "growth": ratios.growth,
    "inputs": inputs.rows,
    "import": others.watched,
    "fivefilters": others.site_configs,
    "api": ratios.api,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[*RATIOS, "commands"], help="may be repeated")
    parser.add_argument("--pages", type=int, default=1000, help="pages in the large runs (default: 1000)")
    options = parser.parse_args()
    parts = options.only or [*RATIOS, "commands"]
    with TemporaryDirectory() as scratch:
        if measures := [measure for name, measure in RATIOS.items() if name in parts]:
            table(ratios.HEADER, (row for measure in measures for row in measure(Path(scratch), options.pages)))
        if "commands" in parts:
            table(commands.HEADER, commands.rows(Path(scratch)))


def table(header: ratios.Row, rows: Iterable[ratios.Row]) -> None:
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


if __name__ == "__main__":
    main()
