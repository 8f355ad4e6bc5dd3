"""What selheal needs to remember about a pull request or dashboard, kept in a comment at the end of its body."""

from __future__ import annotations

import base64
import json
import re
import zlib
from typing import TypeVar, cast

from selheal_action.files.typed_json import WrongType, as_data, reader

# With the visible text, this stays under GitHub's 65,536 characters.
HIDDEN_LIMIT = 32_000
UNPACKED_LIMIT = 10_000_000
# A page's text never starts a line, so it can't pass for one.
_COMMENT = re.compile(r"^<!-- selheal ([A-Za-z0-9+/=]+) -->\s*$", re.MULTILINE)

Data = TypeVar("Data")


def pack(data: object) -> str:
    packed = zlib.compress(json.dumps(as_data(data), ensure_ascii=False, separators=(",", ":")).encode(), 9)
    return f"\n\n<!-- selheal {base64.b64encode(packed).decode()} -->\n"


def repack(body: str, data: object) -> str:
    return _COMMENT.sub("", body).rstrip() + pack(data)


def unpack(body: str, kind: type[Data]) -> Data | None:
    try:
        packed = base64.b64decode(_COMMENT.findall(body)[-1])
        data = json.loads(zlib.decompressobj().decompress(packed, UNPACKED_LIMIT))
        return cast(Data, reader(cast(type, kind))(data))
    except (IndexError, ValueError, RecursionError, zlib.error, WrongType):
        return None
