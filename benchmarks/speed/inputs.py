"""Large inputs at two sizes. Time should grow no faster than the input does, and memory should stay under 500 MB."""

from __future__ import annotations

import csv
import gzip
import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import pages
from benchmarks.speed.ratios import Row, ratio
from benchmarks.speed.timing import SELHEAL, Cost, cost

SITE = "https://shop.example"
PICTURES_A_PAGE, PICTURE_BYTES = 5, 40_000


def rows(scratch: Path, _pages: int) -> Iterator[Row]:
    for work, measure, small in (
        ("`heal --known`, 100,000 rows; 10,000", _known, 10_000),
        ("`baseline --from`, a 1 GB WARC; 100 MB", _warc, 10**8),
    ):
        costs = []
        for size in (small, 10 * small):
            with TemporaryDirectory(dir=scratch) as folder:
                costs.append(measure(Path(folder), size))
        less, more = costs
        yield ratio(f"{work}, CPU time", more.cpu, less.cpu, "{:.1f} s", "≤ 12")
        yield ratio("Its memory", more.megabytes, less.megabytes, "{:.0f} MB", "< 500 MB")


def _known(folder: Path, size: int) -> Cost:
    """The redesigned page still shows the last of the rows. The command fails unless it repairs every field."""
    (folder / "0.html").write_text(pages.listing(0, redesigned=True), "utf-8")
    (folder / "site.yml").write_text(pages.selector_file(["0.html"]), "utf-8")
    with (folder / "known.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(pages.FIELDS)
        for seed in reversed(range(size // pages.ROWS)):
            writer.writerows(pages.offers_of(seed, pages.ROWS))
    return cost(folder, SELHEAL, "heal", "site.yml", "--known", "known.csv")


def _warc(folder: Path, size: int) -> Cost:
    """A crawl of pages with their pictures, compressed record by record. The wanted page is the last."""
    html, picture = pages.listing(0).encode(), random.Random(0).randbytes(PICTURE_BYTES)
    with (folder / "crawl.warc.gz").open("wb") as file:
        for number in count():
            file.write(_exchange(f"/offers/{number}", "text/html", html))
            file.writelines(_exchange(f"/{number}-{n}.jpg", "image/jpeg", picture) for n in range(PICTURES_A_PAGE))
            if file.tell() >= size:
                break
    (folder / "site.yml").write_text(pages.selector_file([f"{SITE}/offers/{number}"]), "utf-8")
    return cost(folder, SELHEAL, "baseline", "site.yml", "--from", "crawl.warc.gz")


def _exchange(path: str, media_type: str, body: bytes) -> bytes:
    request = f"GET {path} HTTP/1.1\r\nHost: {SITE.removeprefix('https://')}\r\n\r\n"
    response = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}\r\n\r\n"
    records = _record("request", path, request.encode()), _record("response", path, response.encode() + body)
    return b"".join(gzip.compress(record, compresslevel=int(media_type == "text/html")) for record in records)


def _record(kind: str, path: str, block: bytes) -> bytes:
    head = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:{kind}:{path}>\r\nWARC-Date: 2026-01-10T00:00:00Z\r\n"
        f"WARC-Target-URI: {SITE}{path}\r\nContent-Type: application/http; msgtype={kind}\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"
