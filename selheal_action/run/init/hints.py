"""The `type` and `next` that a first selector file gets, where its page plainly calls for them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from selheal_action.elements.names import words
from selheal_action.elements.roles import roles_in
from selheal_action.fetch.links import site
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import Document
from selheal_action.page.selector import Match, Selector
from selheal_action.repair.reading import failed_check, read
from selheal_action.vocabulary.money import AMOUNT

NEXT = "next_page"
# What HTML and the common themes call that link.
_NEXT_LINKS = ('a[rel~="next"]', 'link[rel~="next"]', "a.next", "li.next > a")
# A longer text says more than a price or a date, and a type would throw that away.
_SHORT = 20
# A whole year, with figures alone or a month's name. `1.2.26` may be a version, and `3 May 2026 Gala` is a title.
_ONLY_A_DATE = re.compile(
    r"\d{4}\D ?\d\d?\D ?\d\d?\D?|(?:\d\d?\W ?\d\d?\W ?|\d\d?\w{,2}\W+\w+\W+|\w+\W+\d\d?\w{,2}\W+)\d{4}"
)


def with_hints(page: PageSpec, document: Document) -> PageSpec:
    """Never `type: number`: digits alone may as well be an id or a postcode."""
    if page.kind == "list":
        page = _with_next(page, document)
    matches = read(page, document).matches
    return replace(page, fields={name: _typed(page, f, matches[name], document) for name, f in page.fields.items()})


def _with_next(page: PageSpec, document: Document) -> PageSpec:
    """The field is required, or a crawl would end at the first page, unnoticed, on the day that the link is renamed."""
    selector, matches = _next_link(document), read(page, document).matches
    link = {match.value for match in selector.matches(document.root)} if selector else None
    for name, field in page.fields.items():
        hrefs = {match.value for match in matches[name]}
        is_one_link = field.selector.attribute == "href" and not page.in_records(name) and len(hrefs) == 1
        if is_one_link and (hrefs == link or "next" in roles_in(words(name))):
            return replace(page, next=name)
    if selector is None or NEXT in page.fields:
        return page
    return replace(page, next=NEXT, fields={**page.fields, NEXT: FieldSpec(NEXT, selector, scope="page")})


def _typed(page: PageSpec, field: FieldSpec, matches: Sequence[Match], document: Document) -> FieldSpec:
    texts = [match.value.strip() for match in matches]
    if not texts:
        return field
    if field.selector.attribute in ("href", "src"):
        typed = replace(field, type="url" if document.url else None)
    elif max(map(len, texts)) > _SHORT:
        return field
    elif all(map(_ONLY_A_DATE.fullmatch, texts)):
        typed = replace(field, type="date")
    else:
        typed = replace(field, type="price" if _are_amounts(texts) else None)
    tried = replace(page, fields={**page.fields, field.name: typed})
    return field if failed_check(tried, page.kind or "detail", field.name, matches, document) else typed


def _are_amounts(texts: Sequence[str]) -> bool:
    """With no word beside them, and in one currency, since the type leaves that out."""
    currencies = {re.sub(r"[\d\s.,'’–-]", "", text) for text in texts}
    is_bare = not any(character.isalpha() for text in texts for character in AMOUNT.sub("", text))
    return len(currencies) == 1 and is_bare and all(map(AMOUNT.search, texts))


def _next_link(document: Document) -> Selector | None:
    for selector in (Selector.parse(f"{css}::attr(href)") for css in _NEXT_LINKS):
        hrefs = {match.value.strip() for match in selector.matches(document.root)}
        if len(hrefs) == 1 and not (href := hrefs.pop()).startswith("#") and document.url:
            with suppress(ValueError):
                if site(urljoin(document.url, href)) == site(document.url):
                    return selector
    return None
