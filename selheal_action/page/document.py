"""A page's HTML as a tree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from lxml import etree
from w3lib.encoding import html_to_unicode

Element: TypeAlias = etree._Element


@dataclass(frozen=True, eq=False)
class Document:
    """One address's page. The address is as the selector file or a link gave it, with no secret filled in."""

    address: str
    root: Element


def parse(content: bytes | str, address: str = "", content_type: str | None = None) -> Document:
    text = content if isinstance(content, str) else html_to_unicode(content_type, content)[1]
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = etree.fromstring(text.encode("utf-8", "replace"), parser)
    return Document(address, etree.Element("html") if root is None else root)
