"""The `type` and `next` that a first selector file proposes, where its page plainly calls for them.

They are comments, since either changes what a scraper gets.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from selheal_action.convert.fields import converted
from selheal_action.convert.locales import Unreadable
from selheal_action.fetch.links import site
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import Document
from selheal_action.page.selector import Match, Selector
from selheal_action.repair.reading import read
from selheal_action.vocabulary.money import AMOUNT

NEXT = "next_page"
# What HTML and the common themes call that link.
_NEXT_LINKS = ('a[rel~="next"]', 'link[rel~="next"]', "a.next", "li.next > a")
# A longer text says more than a price or a date, and a type would throw that away.
_SHORT = 20
_GIVES = {"price": "a number", "date": "an ISO 8601 date", "url": "an absolute URL"}
_HAS_TIME = re.compile(r"\d:\d\d")


def type_hints(page: PageSpec, document: Document) -> dict[str, str]:
    """Never `number`: digits alone may as well be an id or a postcode."""
    matches = read(page, document).matches
    types = {name: _type(page, field, matches[name], document) for name, field in page.fields.items()}
    return {name: f"With type: {kind}, extract gives {_GIVES[kind]}" for name, kind in types.items() if kind}


def next_hint(page: PageSpec, document: Document) -> bytes:
    """Lines to follow a first file's last field."""
    if page.kind != "list" or NEXT in page.fields or not (selector := _next_link(document)):
        return b""
    return (
        "      # For `extract --crawl` to read every page, uncomment these two lines and run `selheal baseline`.\n"
        f"      # {NEXT}: {{selector: '{selector}', scope: page, optional: true}}\n"
        f"    # next: {NEXT}\n"
    ).encode()


def _type(page: PageSpec, field: FieldSpec, matches: Sequence[Match], document: Document) -> str | None:
    texts = [match.value.strip() for match in matches]
    if not texts or (page.kind != "list" and len(texts) > 1 and not field.many):
        return None
    if field.selector.attribute in ("href", "src"):
        typed = replace(field, type="url" if document.url else None)
    elif max(map(len, texts)) > _SHORT or any(map(_HAS_TIME.search, texts)):
        return None
    else:
        typed = replace(field, type="price" if all(map(_is_only_an_amount, texts)) else "date")
    with suppress(Unreadable):
        converted(typed, matches, document, page.settings.locale)
        return typed.type
    return None


def _is_only_an_amount(text: str) -> bool:
    return AMOUNT.search(text) is not None and not any(map(str.isalpha, AMOUNT.sub("", text)))


def _next_link(document: Document) -> Selector | None:
    for selector in (Selector.parse(f"{css}::attr(href)") for css in _NEXT_LINKS):
        hrefs = {match.value.strip() for match in selector.matches(document.root)}
        if len(hrefs) == 1 and not (href := hrefs.pop()).startswith("#") and document.url:
            with suppress(ValueError):
                if site(urljoin(document.url, href)) == site(document.url):
                    return selector
    return None
