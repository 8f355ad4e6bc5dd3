"""The links of a page whose URLs have the shape of its own, and so most likely lead to pages of its template."""

from __future__ import annotations

import posixpath
import re
from urllib.parse import parse_qsl, urlsplit

from selheal_action.fetch.links import links
from selheal_action.fetch.results import Fetched
from selheal_action.fetch.targets import Origin, Target
from selheal_action.files.spec import FieldSpec
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector

# Sites mark the links that do something, such as filling a basket, as not to be followed.
_PAGE_LINKS = Selector('//a[not(contains(@rel, "nofollow") or @download or @data-method)]/@href', is_xpath=True)
# A name of this many words is a title. One of fewer may be a command, as `sign-out` is.
_SLUG_WORDS = 3


def links_like_own(source: Fetched, document: Document) -> list[Target]:
    own, matches = url_shape(source.url), _PAGE_LINKS.matches(document.root)
    found = links(source, document, FieldSpec("link", _PAGE_LINKS), matches, source.target.settings)
    return [target for target in found if url_shape(target.address) == own]


def url_shape(url: str) -> tuple[object, ...]:
    """Equal for URLs of one origin that differ only in their numbers, codes and titles."""
    parts = urlsplit(url)
    path, suffix = posixpath.splitext(parts.path.rstrip("/"))
    query = sorted((key, _kind(value)) for key, value in parse_qsl(parts.query, keep_blank_values=True))
    return Origin.of(url), *map(_kind, path.split("/")), _kind(suffix), *query


def _kind(part: str) -> str:
    """A plain word stays as it is: it may say what the request does."""
    if part.isdecimal():
        return "/number"
    is_name = any(map(str.isdigit, part)) or len(re.split(r"[-_+]", part)) >= _SLUG_WORDS
    return "/name" if is_name else part
