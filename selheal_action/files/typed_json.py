"""Dataclasses to JSON's types and back, checked against their annotations. Light enough for a hook to import."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

# Far above any count or measure, and low enough to square in single precision. NaN is not below it either.
_LARGEST = 1e15
_JSON_TYPES: dict[Any, set[type]] = {str: {str}, int: {int}, float: {int, float}, bool: {bool}}


class WrongType(Exception):
    """JSON that does not have the type that belongs there."""

    def __init__(self) -> None:
        self.keys: list[str] = []


def as_data(value: Any) -> Any:
    """Dataclasses as dictionaries, less the attributes that are at their defaults."""
    if type(value) in _JSON_TYPES:
        return value
    if is_dataclass(value):
        defaults = {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(value)}
        return {name: as_data(getattr(value, name)) for name in defaults if getattr(value, name) != defaults[name]}
    if isinstance(value, dict):
        return {key: as_data(entry) for key, entry in value.items()}
    return [as_data(entry) for entry in value] if isinstance(value, list | tuple) else value


def escaped(characters: re.Pattern[str], text: str) -> str:
    """JSON text with these characters written as escapes."""
    return characters.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


@cache
def reader(hint: Any) -> Callable[[Any], Any]:
    """A function that checks JSON against a type and builds it. Each is made once, for `check` reads many files."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if isinstance(hint, type) and is_dataclass(hint):
        return _dataclass_reader(hint)
    if origin is Literal:
        return lambda data: _require(data, data in arguments)
    if origin is UnionType and type(None) in arguments and len(arguments) == 2:
        present = reader(next(argument for argument in arguments if argument is not type(None)))
        return lambda data: None if data is None else present(data)
    if origin is tuple and arguments[1:] == (...,):
        members = _collection_reader(list, arguments[0])
        return lambda data: tuple(members(data))
    if isinstance(hint, type) and hasattr(hint, "_fields"):
        return _named_tuple_reader(hint)
    if origin in (list, dict):
        return _collection_reader(origin, arguments[-1])
    allowed = _JSON_TYPES.get(origin)
    if origin in (int, float):
        return lambda data: _require(data, type(data) in _JSON_TYPES[origin] and _are_in_range([data]))
    return lambda data: _require(data, allowed is None or type(data) in allowed)


def _collection_reader(kind: type, member: Any) -> Callable[[Any], Any]:
    one, allowed = reader(member), _JSON_TYPES.get(member, set())

    def build(data: Any) -> Any:
        _require(data, type(data) is kind)
        # Nearly all of a baseline is flat collections of scalars, which this passes without a call for each.
        entries = data if kind is list else data.values()
        if allowed.issuperset(map(type, entries)) and (int not in allowed or _are_in_range(entries)):
            return data
        return list(map(one, data)) if kind is list else {key: _at(key, one, entry) for key, entry in data.items()}

    return build


def _dataclass_reader(kind: type) -> Callable[[Any], Any]:
    readers = {name: reader(hint) for name, hint in get_type_hints(kind).items()}

    def build(data: Any) -> Any:
        _require(data, type(data) is dict)
        try:
            return kind(**{name: _at(name, readers[name], entry) for name, entry in data.items() if name in readers})
        except TypeError:
            raise WrongType from None

    return build


def _named_tuple_reader(kind: type) -> Callable[[Any], Any]:
    readers = [reader(hint) for hint in get_type_hints(kind).values()]

    def build(data: Any) -> Any:
        _require(data, type(data) is list and len(data) == len(readers))
        return kind(*(read(entry) for read, entry in zip(readers, data, strict=True)))

    return build


def _are_in_range(numbers: Iterable[float]) -> bool:
    return all(map(_LARGEST.__gt__, map(abs, numbers)))


def _at(key: str, read: Callable[[Any], Any], data: Any) -> Any:
    try:
        return read(data)
    except WrongType as wrong:
        wrong.keys.append(key)
        raise


def _require(data: Any, fits: bool) -> Any:
    if not fits:
        raise WrongType
    return data
