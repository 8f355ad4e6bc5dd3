"""What a fetch gives. Both outcomes can be sent to another process."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from selheal_action.errors import LimitError, SelhealError
from selheal_action.fetch.content import data_kind
from selheal_action.fetch.page_requests import PageRequest
from selheal_action.fetch.secrets import redact, redact_tree
from selheal_action.fetch.targets import Target, Zone
from selheal_action.files.spec import PageSpec
from selheal_action.page.dialect import Parser
from selheal_action.page.document import Document, decode, parse, replaced
from selheal_action.page.outline import Outline
from selheal_action.page.walls import Wall, WallKind, wall

Cause: TypeAlias = WallKind | Literal["network", "not found", "robots.txt", "refused", "limit", "not a page", "set-up"]
STOPPED = "the run was stopped"
_IN_A_SHELL = ("script", "meta", "link", "title")
_NAMES_SOMETHING = re.compile(r"[.#][^\W\d]|\[\D")


@dataclass(frozen=True)
class Fetched:
    target: Target
    content: bytes = field(repr=False)
    """As it came, so it may echo a secret: read it through `document` or `examine`."""
    content_type: str | None
    url: str = field(repr=False)
    """Where it was found after any redirects, which its links start from. It may hold a secret."""
    zone: Zone | None = None
    rendered: bool = False
    requests: tuple[PageRequest, ...] = ()

    @property
    def address(self) -> str:
        return self.target.address

    def document(self, parser: Parser = "libxml2") -> Document:
        """Raises LimitError for a page past a limit."""
        document = self._parsed(parser)
        if redact_tree(document.root, self.target.secret_names):
            document.memo[as_served] = lambda: self._parsed(parser)
        return document

    def _parsed(self, parser: Parser) -> Document:
        encoding = "utf-8" if self.rendered else self.target.settings.encoding
        content: bytes | str = self.content
        if replacements := self.target.settings.replacements:
            content = replaced(decode(self.content, self.content_type, encoding)[1], replacements)
        document = parse(content, self.address, self.content_type, encoding, parser)
        return replace(document, url=base_url(redact(self.url, self.target.secret_names)))


def base_url(url: str) -> str:
    """What a page's relative links start from. Its query and its `user:password@` are no part of them."""
    found = re.match(r"(https?://)(?:[^/?#]*@)?([^?#]*)", url, re.IGNORECASE)
    return found[1] + found[2] if found else ""


def as_served(document: Document) -> Document:
    """With no secret taken out. Only records, which are the user's own data, are read from it."""
    parse_again: Callable[[], Document] | None = document.memo.get(as_served)
    return parse_again() if parse_again else document


@dataclass(frozen=True)
class Unchecked:
    """Why a URL says nothing about its selectors."""

    address: str
    kind: Cause
    message: str
    """What happened and what to do, without the URL."""

    def __str__(self) -> str:
        return f"{self.address}: {self.message}"


class FetchError(SelhealError):
    """Ends a fetch. The fetcher hands it back as `Unchecked`."""

    def __init__(self, kind: Cause, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message

    def at(self, address: str) -> Unchecked:
        return Unchecked(address, self.kind, redact(self.message))


def require_markup(text: str) -> None:
    if kind := data_kind(text):
        raise FetchError("not a page", f"this is {kind}, not a web page")


def examine(
    result: Fetched | Unchecked, usual: Outline | None = None, page: PageSpec | None = None
) -> Document | Unchecked:
    """The page to judge selectors on, unless the fetch failed, the page is past a limit, or it is a wall."""
    if isinstance(result, Unchecked):
        return result
    try:
        if result.zone is None:  # A live page was tested as it came.
            require_markup(decode(result.content, result.content_type, result.target.settings.encoding)[1])
        document = result.document(page.dialect.parser if page else "libxml2")
        if (found := wall_before(page, document, usual, rendered=result.rendered)) is None:
            return document
    except LimitError as error:
        return Unchecked(result.address, "limit", str(error))
    except FetchError as error:
        return error.at(result.address)
    return Unchecked(result.address, found.kind, found.message)


def wall_before(page: PageSpec | None, document: Document, usual: Outline | None, *, rendered: bool) -> Wall | None:
    """The wall that a document is, unless the page's selectors show that it is none."""
    found = wall(document, usual, rendered=rendered)
    return None if found and found.by_size and page and _still_fits(page, document) else found


def _still_fits(page: PageSpec, document: Document) -> bool:
    """Whether the selectors show that a nearly empty page is the real one.

    They do when two that name a class, id or attribute match, which a bare `h1` would on any wall. They do too when
    all that is required is read from a script's data or a meta tag, for which a shell is enough.
    """
    found = [(field, field.selector.matches(document.root)) for field in page.all_fields.values()]
    required = [matches for field, matches in found if not field.optional]
    if required and all(matches and matches[0].element.tag in _IN_A_SHELL for matches in required):
        return True
    visible = {field.selector.text for field, matches in found if matches and matches[0].element.tag not in _IN_A_SHELL}
    return sum(1 for text in visible if _NAMES_SOMETHING.search(text)) >= 2
