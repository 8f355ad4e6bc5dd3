"""A baseline as JSON: sorted, with one line for each thing that is known about a field."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from selheal_action.errors import FileError
from selheal_action.files import disk
from selheal_action.files.baseline import Baseline
from selheal_action.files.typed_json import WrongType, as_data, escaped, reader
from selheal_action.scrub import scrub_data

FORMAT = 1
# The file, "pages", a page, "fields", a field and its profile are spread over lines. Whatever is deeper takes one.
_SPREAD_LEVELS = 6
# Page text that a terminal or a diff would act on or hide: C1 controls, line separators, direction marks, surrogates.
_UNSEEN = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_ONE_LINE = json.JSONEncoder(ensure_ascii=False, sort_keys=True, allow_nan=False)
_RECORD_AGAIN = "Restore it from git, or delete it and run `selheal baseline`."


def dumps(baseline: Baseline) -> bytes:
    text = _layout({"format": FORMAT, **scrub_data(as_data(baseline))}, 0) + "\n"
    return escaped(_UNSEEN, text).encode()


def read(path: Path) -> tuple[bytes | None, Baseline]:
    """The file's content and what it says: None and an empty baseline when there is no file."""
    content = disk.read(path)
    return content, Baseline() if content is None else loads(content, path)


def loads(content: bytes, path: Path) -> Baseline:
    data = _json(content, path)
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise FileError(path, None, f"this is not a baseline: it has no format number. {_RECORD_AGAIN}")
    if data["format"] > FORMAT:
        formats = f"the baseline has format {data['format']}, and this selheal reads format {FORMAT}"
        raise FileError(path, None, f"{formats}. Upgrade selheal.")
    try:
        baseline: Baseline = reader(Baseline)(data)
    except WrongType as wrong:
        place = ".".join(reversed(wrong.keys))
        raise FileError(path, None, f"the baseline is damaged at {place}. {_RECORD_AGAIN}") from None
    return baseline


def _json(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        if line := disk.conflict_line(content.decode(errors="replace")):
            advice = "Take either side whole (`git checkout --ours` or `--theirs`), then run `selheal baseline`."
            raise FileError(path, line, f"the baseline holds merge-conflict markers. {advice}") from None
        raise FileError(path, getattr(error, "lineno", None), f"the baseline is not JSON. {_RECORD_AGAIN}") from None


def _layout(value: Any, level: int) -> str:
    if not (isinstance(value, dict) and value and level < _SPREAD_LEVELS):
        return _ONE_LINE.encode(value)
    indent = "  " * level
    lines = [f"{indent}  {_layout(key, level)}: {_layout(value[key], level + 1)}" for key in sorted(value)]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
