"""Whose conventions a page's numbers and dates follow."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from selheal_action.page.document import Document

if TYPE_CHECKING:
    from babel import Locale


class Unreadable(ValueError):
    """Why a value fails its field's `regex` or `type`. It never quotes the value."""


def language_of(document: Document) -> Locale | None:
    tag = (document.root.get("lang") or document.root.get("xml:lang") or "").strip()
    return find_locale(tag) or find_locale(tag.replace("_", "-").partition("-")[0])


@lru_cache(maxsize=64)
def find_locale(tag: str) -> Locale | None:
    from babel import Locale, UnknownLocaleError

    try:
        return None if tag.lower() in ("und", "root") else Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None
