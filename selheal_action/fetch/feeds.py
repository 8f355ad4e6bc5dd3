"""The entries of an RSS or Atom feed."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from typing import Any

from selheal_action.errors import LimitError
from selheal_action.fetch.links import link
from selheal_action.fetch.results import Fetched, FetchError, Unchecked, examine
from selheal_action.fetch.secrets import redact
from selheal_action.fetch.targets import Target, is_saved
from selheal_action.page.document import parse
from selheal_action.page.text import tidy, visible_text

# feedparser is pure Python, and needs about a second for each megabyte of entries.
MAX_FEED_BYTES = 10_000_000
MAX_FEED_TAGS = 300_000
# Real feeds declare entities for single characters. A long one, used many times, fills the memory.
_LONG_ENTITY = re.compile(rb"""<!ENTITY\s+[^\s"']+\s+(?:"[^"]{33}|'[^']{33})""")


@dataclass(frozen=True)
class Entry:
    target: Target
    title: str
    summary: str
    """Plain text, as the title is."""


def entries(feed: Fetched | Unchecked) -> list[Entry] | Unchecked:
    """The entries that lead to a page, in the feed's order: at least one, or else why there is none."""
    if isinstance(feed, Unchecked):
        return feed
    try:
        parsed = _parse(feed)
        found = {entry.target.address: entry for item in parsed.entries if (entry := _entry(feed, item))}
    except LimitError as error:
        return Unchecked(feed.address, "limit", str(error))
    except FetchError as error:
        return error.at(feed.address)
    if found:
        return list(found.values())
    if parsed.get("version"):
        return Unchecked(feed.address, "not found", "the feed has no entry that links to a page")
    if isinstance(page := examine(feed), Unchecked):
        return page
    offered = page.root.xpath("string(//link[contains(@type, 'rss') or contains(@type, 'atom')]/@href)")
    own = link(feed, offered, feed.target.settings)
    hint = f". The page names its feed: {own.address}" if own else ""
    return Unchecked(feed.address, "not a page", f"this is not an RSS or Atom feed{hint}")


def _parse(feed: Fetched) -> Any:
    import feedparser  # type: ignore[import-untyped,unused-ignore]

    if len(feed.content) > MAX_FEED_BYTES or feed.content.count(b"<") > MAX_FEED_TAGS:
        raise LimitError(f"the feed is past the limit of {MAX_FEED_BYTES // 10**6} MB or {MAX_FEED_TAGS:,} tags")
    if _LONG_ENTITY.search(feed.content.replace(b"\0", b"")):
        raise LimitError("the feed declares an XML entity that is past the limit of 32 characters")
    headers = {"content-type": feed.content_type or "application/xml"}
    if not is_saved(feed.url):
        headers["content-location"] = feed.url
    # Given bytes or a string, feedparser would try them as a file name or a URL.
    stream = io.BytesIO(feed.content.lstrip())
    try:
        return feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # It forgives most damage, and fails on the rest in many ways.
        raise FetchError("not a page", f"the feed is damaged and can't be read ({type(error).__name__})") from None


def _entry(feed: Fetched, item: Any) -> Entry | None:
    target = link(feed, item.get("feedburner_origlink") or item.get("link") or "", feed.target.settings)
    return Entry(target, _text(item, "title"), _text(item, "summary")) if target else None


def _text(item: Any, key: str) -> str:
    text = item.get(key) or ""
    is_plain = item.get(f"{key}_detail", {}).get("type") == "text/plain"
    return redact(tidy(text) if is_plain else visible_text(parse(text, content_type="text/html").root))
