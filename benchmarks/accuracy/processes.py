"""Work spread over every core."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

_shared = []


def spread(function, *arguments, shared=None):
    """Like `map`. What is `shared` goes to each process once, and is passed as the first argument."""
    with ProcessPoolExecutor(initializer=_share, initargs=(shared,)) as pool:
        return list(pool.map(function if shared is None else partial(_with_shared, function), *arguments))


def _share(shared):
    _shared.append(shared)


def _with_shared(function, *arguments):
    return function(_shared[-1], *arguments)
