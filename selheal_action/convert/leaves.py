"""Each plain value in some JSON, with the way to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

Steps = tuple[str | int, ...]


class Leaf(NamedTuple):
    value: Any
    steps: Steps
    parents: tuple[Any, ...]
    """The object or list that each step is taken in."""

    @property
    def keys(self) -> list[str]:
        return [step for step in self.steps if isinstance(step, str)]

    @property
    def objects(self) -> list[tuple[dict[str, Any], str]]:
        """Each object on the way to it, with the key that is taken there."""
        return [(each, step) for each, step in zip(self.parents, self.steps, strict=True) if isinstance(step, str)]

    @property
    def siblings(self) -> list[str]:
        """The keys of the nearest object around it."""
        return next((list(each) for each in reversed(self.parents) if isinstance(each, dict)), [])

    @property
    def types(self) -> list[str]:
        """What the objects around it say that they are, outermost first."""
        return [name for each in self.parents if (name := type_of(each))]


def type_of(data: Any) -> str:
    """As JSON-LD or GraphQL states it."""
    name = data.get("@type") or data.get("__typename") if isinstance(data, dict) else None
    name = name[0] if isinstance(name, list) else name
    return name.rpartition("/")[2] if isinstance(name, str) else ""


def leaves(data: Any) -> Iterator[Leaf]:
    pending = [Leaf(data, (), ())]
    while pending:
        value, steps, parents = leaf = pending.pop()
        if isinstance(value, dict | list):
            children = list(value.items() if isinstance(value, dict) else enumerate(value))
            pending += (Leaf(child, (*steps, step), (*parents, value)) for step, child in reversed(children))
        elif value is not None and value != "":
            yield leaf
