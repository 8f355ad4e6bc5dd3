"""Crawl loopback shops of two sizes, and compare the peak memory. Linux only: `python -m benchmarks.crawl`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.paged_shop import FILE, shop
from tests.support.server import Site

PADDING = 1300  # paragraphs, which make a page of 100 KB
MAIN = "from selheal_action.cli.main import main; main()"


def measure(products: int) -> str:
    with tempfile.TemporaryDirectory() as folder, Site(default=shop(products, 20, PADDING)) as site:
        path = Path(folder, "shop.yml")
        path.write_text(FILE.format(url=site.url("/list")), encoding="utf-8")
        command = [sys.executable, "-c", MAIN, "extract", "--crawl", "--format=jsonl", path]
        start = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            skus = sorted(int(json.loads(line)["sku"]) for line in process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
        whole = "whole" if skus == list(range(products)) and status == 0 else "NOT WHOLE"
        seconds = time.monotonic() - start
        return f"{len(site.requests)} requests, {whole}, peak {usage.ru_maxrss / 1024:.0f} MB, {seconds:.0f} s"


if __name__ == "__main__":
    for size in (200, 1000):
        print(f"{size} products: {measure(size)}")
