"""From a page's links to the pages that they lead to."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from selheal_action.fetch.results import Fetched
from selheal_action.fetch.secrets import redact, restore
from selheal_action.fetch.targets import Origin, Target, is_saved
from selheal_action.files.patterns import capture
from selheal_action.files.spec import FieldSpec, Settings
from selheal_action.page.document import Document, base_href
from selheal_action.page.selector import Match

_LOOKS_LIKE_URL = re.compile(r"(?:https?://|\.{0,2}/)\S+")


def links(
    source: Fetched, document: Document, field: FieldSpec, matches: Iterable[Match], settings: Settings
) -> list[Target]:
    """The distinct pages that a field's matches lead to, in order, to be fetched with the following page's settings."""
    base = base_href(document)
    found = (link(source, _link_in(field, match), settings, base) for match in matches)
    return list({target.address: target for target in found if target}.values())


def link(source: Fetched, href: str, settings: Settings, base: str = "") -> Target | None:
    """None for what is no other page: a fragment, a script, a mail address, or a file named by a site."""
    known = source.target.secret_names
    href, base = (restore(text.strip(), known) for text in (href, base))
    if not href or href.startswith("#"):
        return None
    try:
        url = _resolve(source.url, base, href)
    except ValueError:
        return None
    if url is None or url == source.url:
        return None
    via = source.target.via or source.address
    max_zone = source.target.max_zone if source.zone is None else source.zone
    return Target(redact(url, known), settings, source.target.folder, via, max_zone, known)


def sample(targets: Sequence[Target], size: int) -> list[Target]:
    """The first few from the site that most of them are on: one set of selectors can't fit several sites."""
    sites = [site(target.address) for target in targets]
    most = Counter(sites).most_common(1)
    return [target for target, name in zip(targets, sites, strict=True) if name == most[0][0]][:size]


def site(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].lower().removeprefix("www.") if Origin.of(url) else ""


def _resolve(page: str, base: str, href: str) -> str | None:
    url = urldefrag(urljoin(urljoin(page, base), href)).url
    if Origin.of(url):
        return url
    if not (is_saved(page) and is_saved(url)) or url.startswith("//"):
        return None
    # Joined as paths, because urljoin drops the `..` that a saved page's own path may start with.
    folder = posixpath.dirname(posixpath.join(posixpath.dirname(page.replace("\\", "/")), base))
    path = unquote(urlsplit(href).path)
    return posixpath.normpath(posixpath.join(folder, path)) if path else None


def _link_in(field: FieldSpec, match: Match) -> str:
    if field.regex:
        return capture(field.regex, match.value)
    return match.value if field.json or field.selector.reads_strings else _href(match)


def _href(match: Match) -> str:
    """A bare selector's link: the element's own, the one around it, the first inside it, or its text."""
    element = match.element
    for anchor in (element, *element.iterancestors("a"), *element.iterdescendants("a")):
        if href := anchor.get("href"):
            return href
    return match.value if _LOOKS_LIKE_URL.fullmatch(match.value) else ""
