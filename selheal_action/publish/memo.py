"""What selheal needs to remember about a pull request or dashboard, kept in a comment at the end of its body."""

from __future__ import annotations

import base64
import re
import zlib
from typing import TypeVar

from pydantic import BaseModel

# With the visible text, this stays under GitHub's 65,536 characters.
MEMO_LIMIT = 32_000
UNPACKED_LIMIT = 10_000_000
# A page's text never starts a line, so it can't pass for one.
_MEMO = re.compile(r"^<!-- selheal ([A-Za-z0-9+/=]+) -->\s*$", re.MULTILINE)

Model = TypeVar("Model", bound=BaseModel)


def pack(memo: BaseModel) -> str:
    packed = zlib.compress(memo.model_dump_json(exclude_defaults=True).encode(), 9)
    return f"\n\n<!-- selheal {base64.b64encode(packed).decode()} -->\n"


def unpack(body: str, model: type[Model]) -> Model | None:
    try:
        packed = base64.b64decode(_MEMO.findall(body)[-1])
        return model.model_validate_json(zlib.decompressobj().decompress(packed, UNPACKED_LIMIT))
    except (IndexError, ValueError, zlib.error):
        return None
