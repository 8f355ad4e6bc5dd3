"""A baseline as JSON: sorted, with one line for each thing that is known about a field."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from selheal_action.errors import FileError
from selheal_action.files import writing
from selheal_action.files.baseline import Baseline
from selheal_action.files.typos import CONFLICT_MARKER

FORMAT = 1
# The file, "pages", a page, "fields", a field and its profile are spread over lines. Whatever is deeper takes one.
_SPREAD_LEVELS = 6
# Page text that a terminal or a diff would act on or hide: C1 controls, line separators, direction marks, surrogates.
_UNSEEN = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_RECORD_AGAIN = "Restore it from git, or delete it and run `selheal baseline`."


def dumps(baseline: Baseline) -> bytes:
    text = _layout({"format": FORMAT, **_data(baseline)}, 0) + "\n"
    return _UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def read(path: Path) -> tuple[bytes | None, Baseline]:
    """The file's content and what it says: None and an empty baseline when there is no file."""
    content = writing.read(path)
    return content, Baseline() if content is None else loads(content, path)


def loads(content: bytes, path: Path) -> Baseline:
    data = _json(content, path)
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise FileError(path, None, f"this is not a baseline: it has no format number. {_RECORD_AGAIN}")
    if data["format"] > FORMAT:
        formats = f"the baseline has format {data['format']}, and this selheal reads format {FORMAT}"
        raise FileError(path, None, f"{formats}. Upgrade selheal.")
    try:
        baseline: Baseline = _reader(Baseline)(data)
    except _Misfit as misfit:
        place = ".".join(reversed(misfit.keys))
        raise FileError(path, None, f"the baseline is damaged at {place}. {_RECORD_AGAIN}") from None
    return baseline


def _json(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        text = content.decode(errors="replace")
        if marker := CONFLICT_MARKER.search(text):
            advice = "Take either side whole (`git checkout --ours` or `--theirs`), then run `selheal baseline`."
            line = text.count("\n", 0, marker.start()) + 1
            raise FileError(path, line, f"the baseline holds merge-conflict markers. {advice}") from None
        raise FileError(path, getattr(error, "lineno", None), f"the baseline is not JSON. {_RECORD_AGAIN}") from None


def _data(value: Any) -> Any:
    """Dataclasses as dictionaries, less the attributes that are at their defaults."""
    if is_dataclass(value):
        defaults = {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(value)}
        return {name: _data(getattr(value, name)) for name in defaults if getattr(value, name) != defaults[name]}
    if isinstance(value, dict):
        return {key: _data(entry) for key, entry in value.items()}
    return [_data(entry) for entry in value] if isinstance(value, list | tuple) else value


def _layout(value: Any, level: int) -> str:
    if not (isinstance(value, dict) and value and level < _SPREAD_LEVELS):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, allow_nan=False)
    indent = "  " * level
    lines = [f"{indent}  {_layout(key, level)}: {_layout(value[key], level + 1)}" for key in sorted(value)]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


class _Misfit(Exception):
    """JSON that does not have the type that a baseline needs there."""

    def __init__(self) -> None:
        self.keys: list[str] = []


@cache
def _reader(hint: Any) -> Callable[[Any], Any]:
    """A function that checks JSON against a type and builds it. Each is made once, for `check` reads many files."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if isinstance(hint, type) and is_dataclass(hint):
        return _dataclass_reader(hint)
    if origin is Literal:
        return lambda data: _require(data, data in arguments)
    if origin is UnionType and type(None) in arguments and len(arguments) == 2:
        present = _reader(next(argument for argument in arguments if argument is not type(None)))
        return lambda data: None if data is None else present(data)
    if origin is list:
        one = _reader(arguments[0])
        return lambda data: list(map(one, _require(data, type(data) is list)))
    if origin is dict:
        one = _reader(arguments[1])
        return lambda data: {key: _at(key, one, entry) for key, entry in _require(data, type(data) is dict).items()}
    allowed = {str: (str,), int: (int,), float: (int, float), bool: (bool,)}.get(origin)
    return (lambda data: data if type(data) in allowed else _require(data, False)) if allowed else lambda data: data


def _dataclass_reader(kind: type) -> Callable[[Any], Any]:
    readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}

    def build(data: Any) -> Any:
        _require(data, type(data) is dict)
        try:
            return kind(**{name: _at(name, readers[name], entry) for name, entry in data.items() if name in readers})
        except TypeError:
            raise _Misfit from None

    return build


def _at(key: str, read: Callable[[Any], Any], data: Any) -> Any:
    try:
        return read(data)
    except _Misfit as misfit:
        misfit.keys.append(key)
        raise


def _require(data: Any, fits: bool) -> Any:
    if not fits:
        raise _Misfit
    return data
