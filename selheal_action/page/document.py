"""A page's HTML as a tree."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TypeAlias

from lxml import etree
from w3lib.encoding import html_to_unicode

Element: TypeAlias = etree._Element

MAX_BYTES = 32_000_000
TOO_LARGE = f"the page is past the limit of {MAX_BYTES // 10**6} MB"
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class Document:
    """One address's page. The address is as the selector file or a link gave it, with no secret filled in."""

    address: str
    root: Element


def storable(text: str) -> str:
    """lxml parses control characters, but refuses to be given them."""
    return _CONTROLS.sub(" ", text)


def parse(
    content: bytes | str, address: str = "", content_type: str | None = None, encoding: str | None = None
) -> Document:
    content_type = f"text/html; charset={encoding}" if encoding else content_type
    text = content if isinstance(content, str) else html_to_unicode(content_type, content)[1]
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = etree.fromstring(text.encode("utf-8", "replace"), parser)
    return Document(address, etree.Element("html") if root is None else root)
