"""A JMESPath that leads to a given value."""

from __future__ import annotations

import json
import re
from typing import Any

from selheal_action.convert.leaves import Leaf

_BARE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def path_to(leaf: Leaf, *, many: bool = False, among_others: bool = False) -> str:
    """With `many`, to its likes in every list on the way. `among_others` says that other scripts are read too.

    A list's member is picked by its type where that tells it apart, since the order of those seldom lasts.
    """
    test = _type_test(leaf.parents[0]) if among_others and leaf.parents else None
    path = f"[@][?{test}] | [0]" if test else ""
    children = (*leaf.parents[1:], leaf.value)
    for step, parent, child in zip(leaf.steps, leaf.parents, children, strict=False):
        if isinstance(step, str):
            path += "." * bool(path) + _name(step)
        elif (test := _type_test(child)) and not _is_one_of_many(parent, child) and (len(parent) > 1 or not many):
            path += f"[?{test}]" + " | [0]" * (not many)
        else:
            path += "[]" if many else f"[{step}]"
    return path or "@"


def positions(leaf: Leaf) -> list[str]:
    """The places in lists on the way to it, where nothing else would pick it out."""
    steps = zip(leaf.steps, leaf.parents, strict=True)
    return [str(step) for step, parent in steps if isinstance(step, int) and _is_one_of_many(parent, parent[step])]


def _is_one_of_many(members: list[Any], member: Any) -> bool:
    """Whether only its place tells it from another."""
    test = _type_test(member)
    return len(members) > 1 and (not test or sum(_type_test(each) == test for each in members) > 1)


def _type_test(data: Any) -> str | None:
    for key in ("@type", "__typename") if isinstance(data, dict) else ():
        if isinstance(name := data.get(key), str) and re.fullmatch(r"[\w:/.#-]+", name):
            return f"{_name(key)}=='{name}'"
    return None


def _name(key: str) -> str:
    return key if _BARE.fullmatch(key) else json.dumps(key, ensure_ascii=not key.isprintable())
