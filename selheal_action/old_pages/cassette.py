"""vcrpy's cassettes, in YAML or JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ruamel.yaml import YAML

from selheal_action.errors import FileError
from selheal_action.old_pages.exchange import Exchange, spooled

# A cassette is loaded whole, which takes a dozen times its size.
MAX_CASSETTE_BYTES = 30_000_000


def cassette_exchanges(path: Path, spool: IO[bytes]) -> Iterator[Exchange]:
    if path.stat().st_size > MAX_CASSETTE_BYTES:
        raise FileError(path, None, f"this is past the limit of {MAX_CASSETTE_BYTES // 10**6} MB for a cassette")
    content = path.read_bytes()
    cassette = json.loads(content) if path.suffix.lower() == ".json" else YAML(typ="safe").load(content)
    for interaction in cassette["interactions"]:
        request, response = interaction["request"], interaction["response"]
        if request["method"].upper() == "GET":
            headers = (
                (name, each[-1] if isinstance(each, list) else each) for name, each in response["headers"].items()
            )
            body = response["body"]["string"] or b""
            read = spooled(spool, body.encode() if isinstance(body, str) else body)
            yield Exchange.of(request["uri"], response["status"]["code"], 0, headers, read)
