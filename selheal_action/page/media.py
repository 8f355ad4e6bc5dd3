"""Whether a page is XML or HTML. Where there is a `Content-Type`, the answer is Scrapy's."""

from __future__ import annotations

import re

_XML_TYPES = ("application/xml", "text/xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml")
_HTML_TYPES = ("text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml")
_XML_SUFFIXES = (".xml", ".rss", ".atom", ".rdf")
_DECLARATION = re.compile(rb"<\?xml\s")
_FIRST_NAME = re.compile(rb"(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:!doctype\s+)?([^\s/>\[]+)", re.IGNORECASE | re.DOTALL)
# The elements that lxml's list of HTML's own lacks.
_NEWER_TAGS = frozenset({"main", "template", "picture", "dialog", "search", "slot", "noscript"})


def holds_xml(markup: bytes, content_type: str | None, address: str) -> bool:
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if media_type in _XML_TYPES + _HTML_TYPES:
        return media_type in _XML_TYPES
    is_declared = bool(_DECLARATION.match(markup))
    if media_type.startswith("text/"):
        return is_declared
    # A saved page has lost its header, and `.html` is often just the name that it was saved under.
    first = _FIRST_NAME.match(markup)
    if first is None or first[1].lower() in (b"html", b"head", b"body"):
        return False
    return is_declared or address.lower().endswith(_XML_SUFFIXES) or _is_foreign_root(first[1], markup)


def _is_foreign_root(name: bytes, markup: bytes) -> bool:
    """Whether one element holds it all, and is neither HTML's own nor a custom element, as `rss` does."""
    if b"-" in name or not re.search(rb"</%b\s*>(?:\s*<!--.*-->)?\Z" % re.escape(name), markup[-2000:], re.DOTALL):
        return False
    from lxml.html.defs import tags

    return name.decode().lower() not in tags | _NEWER_TAGS
