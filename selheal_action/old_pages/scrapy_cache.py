"""Scrapy's HTTP cache, a folder for each request. Its pickles are never opened."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from w3lib.http import headers_raw_to_dict

from selheal_action.old_pages.copies import decompressed
from selheal_action.old_pages.exchange import Exchange
from selheal_action.page.document import MAX_BYTES

_MOST_METADATA = 100_000


def is_cached_request(files: Collection[str]) -> bool:
    return {"meta", "response_headers", "response_body"} <= {*files}


def cache_exchanges(folder: Path) -> Iterator[Exchange]:
    meta = ast.literal_eval(_read(folder, "meta")[:_MOST_METADATA].decode())
    if meta["method"] == "GET":
        raw = headers_raw_to_dict(_read(folder, "response_headers"))
        headers = ((name.decode("latin-1"), values[-1].decode("utf-8", "replace")) for name, values in raw.items())
        body = partial(_read, str(folder), "response_body")
        yield Exchange.of(meta["url"], meta["status"], meta["timestamp"], headers, body)


def _read(folder: Path | str, name: str) -> bytes:
    """With HTTPCACHE_GZIP, every file is compressed once more."""
    with Path(folder, name).open("rb") as file:
        return decompressed(file.read(MAX_BYTES + 1), "")
