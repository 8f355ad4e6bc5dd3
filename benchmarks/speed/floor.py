"""The least that any scraper does with a list of addresses or saved pages: get each in turn, parse it, and select."""

from __future__ import annotations

import sys
from pathlib import Path

import lxml.html
from lxml.cssselect import CSSSelector

from benchmarks.speed.pages import FIELDS, ITEM, ROWS


def main(addresses: list[str]) -> None:
    if addresses[0].startswith("http"):
        import httpx

        client = httpx.Client()
        pages = (client.get(address).content for address in addresses)
    else:
        pages = (Path(address).read_bytes() for address in addresses)
    item = CSSSelector(ITEM)
    fields = [CSSSelector(selector.partition("::")[0]) for selector in FIELDS.values()]
    for page in pages:
        records = [[field(row)[0].text_content() for field in fields] for row in item(lxml.html.fromstring(page))]
        assert len(records) == ROWS


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_text("utf-8").splitlines())
