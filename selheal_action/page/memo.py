"""What several steps need of a document is worked out once, and kept as long as the document is."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar


class HasMemo(Protocol):
    @property
    def memo(self) -> dict[Hashable, Any]: ...


Owner = TypeVar("Owner", bound=HasMemo)
P = ParamSpec("P")
T = TypeVar("T")
_UNKNOWN = object()


def memoized(work: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Like `functools.cache`, but a result lives in the first argument's `memo`, and is freed with it."""

    @wraps(work)
    def once(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (work, *args, *kwargs.items())
        if (found := owner.memo.get(key, _UNKNOWN)) is _UNKNOWN:
            found = owner.memo[key] = work(owner, *args, **kwargs)
        return found  # type: ignore[no-any-return]

    return once
