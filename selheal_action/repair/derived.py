"""What several stages need of a document is worked out once, and kept as long as the document is."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from selheal_action.page.document import Document

T = TypeVar("T")


def derived(document: Document, kind: type[T], make: Callable[[], T]) -> T:
    known = document.derived.get(kind)
    if not isinstance(known, kind):
        known = document.derived[kind] = make()
    return known
