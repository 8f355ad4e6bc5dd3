"""A page's HTML or XML as a tree: the tree that parsel builds, with nothing left out."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html.entities import html5
from typing import TYPE_CHECKING, Any, TypeAlias

from lxml import etree

from selheal_action.errors import LimitError
from selheal_action.page.deadline import within
from selheal_action.page.dialect import Parser
from selheal_action.page.media import holds_xml
from selheal_action.page.parsers import fill_as_html5, fill_as_html_parser, most_left_open
from selheal_action.page.parsers import storable as storable

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

Element: TypeAlias = etree._Element

# A usual page has 150 KB and a few thousand elements. At these limits, parsing takes under 800 MB.
MAX_BYTES = 20_000_000
MAX_ELEMENTS = 300_000
MAX_ATTRIBUTES = 1_000_000
MAX_DEPTH = 2048  # libxml2's own
_MAX_REOPENED = 10 * MAX_ELEMENTS
MAX_PARSE_SECONDS = 10
TOO_LARGE = f"the page is past the limit of {MAX_BYTES // 10**6} MB"
# A larger page is counted before its tree is built, since the tree can take a hundred times the page's size.
_COUNT_FIRST_BYTES = 2 * MAX_ATTRIBUTES
# A smaller page can't be slow. In a larger one, one tag with very many attributes takes quadratic time.
_TIMED_BYTES = 500_000
# On a smaller and shallower tree than this, no ordinary selector is slow.
_HEAVY = f"boolean({{0}}descendant::*[4000]) or boolean({{0}}{'/'.join('*' * 64)})"
_IS_HEAVY, _HAS_HEAVY_CHILD = etree.XPath(_HEAVY.format("")), etree.XPath(_HEAVY.format("*/"))
_DECLARED_ENTITY = re.compile(rb"""<!ENTITY\s+([^\s"'%]+)\s+["']""")
_UNUSUAL_AMPERSAND = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)(?:([^\s&;<>\"']{1,80});)?", re.DOTALL
)


@dataclass(frozen=True, eq=False)
class Document:
    """One address's page. The address is as the selector file or a link gave it, with no secret filled in."""

    address: str
    root: Element
    markup: bytes = field(default=b"", repr=False)
    """The HTML that it was parsed from, as UTF-8. Empty for XML."""
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """What later stages work out once for a document."""
    url: str = field(default="", repr=False)
    """Where it was found after any redirects, without credentials. Empty for a page that is only a file."""


def parse(
    content: bytes | str,
    address: str = "",
    content_type: str | None = None,
    encoding: str | None = None,
    parser: Parser = "libxml2",
) -> Document:
    """Raises LimitError for a page past a limit."""
    if len(content) > MAX_BYTES:
        raise LimitError(TOO_LARGE)
    text = content if isinstance(content, str) else decode(content, content_type, encoding)[1]
    markup = text.removeprefix("\ufeff").encode("utf-8", "replace").replace(b"\0", b"").strip()
    build = _xml_tree if holds_xml(markup, content_type, address) else _html_tree
    if parser != "libxml2" and build is _html_tree:
        return Document(address, within(MAX_PARSE_SECONDS, lambda: _other_tree(markup, parser), "parsing the page"))
    html = markup if build is _html_tree else b""
    if len(markup) < _TIMED_BYTES:
        return Document(address, build(markup), html)
    return Document(address, within(MAX_PARSE_SECONDS, lambda: build(markup), "parsing the page"), html)


def decode(content: bytes, content_type: str | None = None, encoding: str | None = None) -> tuple[str, str]:
    """The encoding and the text, as a browser reads them. `encoding` overrides all but a byte order mark."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(f"text/html; charset={encoding}" if encoding else content_type, content)


def replaced(text: str, replacements: Iterable[tuple[str, str]]) -> str:
    """Raises LimitError before the text grows past a page's limit."""
    for old, new in replacements:
        if len(text) + text.count(old) * (len(new) - len(old)) > MAX_BYTES:
            raise LimitError(TOO_LARGE)
        text = text.replace(old, new)
    return text


def page_elements(element: Element) -> int:
    """How many elements its page had when it was parsed. For a tree from `parse`, that costs nothing to ask."""
    tree = element.getroottree()
    return getattr(tree.parser, "elements", 0) or int(tree.xpath("count(descendant-or-self::*)"))


def heavy_among(elements: Sequence[Element], *, whole_page: bool = False) -> Collection[Element]:
    """Those of one page's elements that have so much below them, or on the page, that a selector could take long."""
    noted, holder = getattr(elements[0].getroottree().parser, "is_heavy", None), elements[0].getparent()
    if noted is False:
        return ()
    if whole_page or (noted and holder is None and len(elements) == 1):
        return set(elements)
    if len(elements) > 1 and holder is not None and not _HAS_HEAVY_CHILD(holder):
        elements = [element for element in elements if element.getparent() is not holder]
    return set(filter(_IS_HEAVY, elements))


def base_href(document: Document) -> str:
    return next((href for element in document.root.iter("base") if (href := element.get("href"))), "")


def is_xml(element: Element) -> bool:
    return isinstance(element.getroottree().parser, _XmlParser)


def after_the_end(element: Element) -> list[Element]:
    """For a page's root, the elements that hold what followed `</html>`."""
    return [] if element.tag != "html" or is_xml(element) else element.findall("html")


def _html_tree(markup: bytes) -> Element:
    if len(markup) > _COUNT_FIRST_BYTES:
        etree.fromstring(markup, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_Counter()))  # type: ignore[call-overload]
    parser = _HtmlParser(encoding="utf-8", huge_tree=True)
    root: Element | None = etree.fromstring(markup, parser)
    _refuse(parser.error_log.filter_from_fatals())
    if root is None:
        return etree.Element("html")
    # libxml2 puts what follows `</html>` in further roots. A reader sees it, so it is kept, where selectors can tell.
    root.extend(list(root.itersiblings("html")))
    return _measured(root, parser)


def _other_tree(markup: bytes, parser: Parser) -> Element:
    size = page_elements(_html_tree(markup))  # which refuses a page that is past a limit
    sized = _HtmlParser()
    root = sized.makeelement("html")
    if parser == "html5":
        fill_as_html5(root, html5_tree(markup, size).root)
    else:
        fill_as_html_parser(root, markup.decode())
    return _measured(root, sized)


def html5_tree(markup: bytes, elements: int) -> LexborHTMLParser:
    """Raises LimitError for a page that would grow too much."""
    from selectolax.lexbor import LexborHTMLParser

    if most_left_open(markup) * elements > _MAX_REOPENED:
        raise LimitError("the page leaves too many formatting tags open for an HTML5 parser")
    return LexborHTMLParser(markup)


def _xml_tree(markup: bytes) -> Element:
    """Mistakes are passed over, as in parsel. No DTD or other file is loaded, and libxml2 limits entities."""
    options: dict[str, Any] = {"encoding": "utf-8", "huge_tree": True, "recover": True, "resolve_entities": "internal"}
    if not markup:
        return etree.Element("html")
    declared = set(_DECLARED_ENTITY.findall(markup))
    markup = _UNUSUAL_AMPERSAND.sub(lambda found: _well_formed(found, declared), markup)
    if len(markup) > _COUNT_FIRST_BYTES:
        etree.fromstring(markup, etree.XMLParser(target=_Counter(), **options))  # type: ignore[call-overload]
    parser = _XmlParser(**options)
    root: Element | None = etree.fromstring(markup, parser)
    _refuse(error for error in parser.error_log if error.type_name in ("ERR_RESOURCE_LIMIT", "ERR_ENTITY_LOOP"))
    if root is None:
        return etree.Element("html")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return _measured(root, parser)


def _well_formed(found: re.Match[bytes], declared: set[bytes]) -> bytes:
    """libxml2 drops a stray `&` or an unknown entity, and after one of those every `&amp;` too."""
    if found[0].startswith(b"<") or found[1] in declared:
        return found[0]
    if text := html5.get(found[0][1:].decode()):
        return b"".join(b"&#%d;" % ord(character) for character in text)
    return b"&amp;" + found[0][1:]


def _refuse(errors: Iterable[etree._LogEntry]) -> None:
    for error in errors:
        if "depth" in error.message:
            raise _too_deep()
        raise LimitError(f"the page can't be read past its line {error.line}: {error.message.strip()}")


def _measured(root: Element, parser: _Sized) -> Element:
    parser.elements, parser.is_heavy = page_elements(root), bool(_IS_HEAVY(root))
    if parser.elements > MAX_ELEMENTS:
        raise _too_many()
    return root


class _Sized:
    """Every element can reach its parser, which makes it the place to note the tree's size."""

    elements = 0
    is_heavy = True


class _HtmlParser(etree.HTMLParser, _Sized):  # type: ignore[type-arg,unused-ignore]
    pass


class _XmlParser(etree.XMLParser, _Sized):  # type: ignore[type-arg,unused-ignore]
    pass


class _Counter:
    """A parser target that builds nothing. Comments and the text between them take memory as elements do."""

    def __init__(self) -> None:
        self.nodes = self.attributes = self.depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.nodes, self.attributes, self.depth = self.nodes + 1, self.attributes + len(attributes), self.depth + 1
        if self.nodes > MAX_ELEMENTS or self.attributes > MAX_ATTRIBUTES:
            raise _too_many()
        if self.depth > MAX_DEPTH:
            raise _too_deep()

    def end(self, tag: str) -> None:
        self.depth -= 1

    def comment(self, text: str) -> None:
        self.start("", {})
        self.end("")

    def close(self) -> None:
        pass


def _too_many() -> LimitError:
    return LimitError(f"the page is past the limit of {MAX_ELEMENTS:,} elements or {MAX_ATTRIBUTES:,} attributes")


def _too_deep() -> LimitError:
    return LimitError(f"the page's elements are nested past the limit of {MAX_DEPTH:,} levels")
