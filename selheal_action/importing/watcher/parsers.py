"""The patches that tell the recorder what parsel, Beautiful Soup and lxml.html are asked."""

from __future__ import annotations

import functools
import io
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .clients import scrapy_download
from .recorder import Recorder, identity

TEXT, OWN_TEXT, FIRST = "text", "own", "first"
_SOUP_TEXT = "get_text getText text string strings stripped_strings decode decode_contents".split()
_UNKNOWN = (object(),)
READS = {
    "Beautiful Soup": dict.fromkeys(_SOUP_TEXT, TEXT),
    "lxml": {"text_content": TEXT, "itertext": TEXT, "text": OWN_TEXT},
}


def patches(recorder: Recorder) -> dict[str, Callable[[Any], None]]:
    found = {"parsel": _parsel, "bs4": _soup, "lxml.etree": _etree, "lxml.html": _html}
    return {name: functools.partial(patch, recorder) for name, patch in found.items()}


def _parsel(recorder: Recorder, parsel: Any) -> None:
    create = parsel.Selector.__init__

    @functools.wraps(create)
    def created(selector: Any, *arguments: Any, **keywords: Any) -> None:
        create(selector, *arguments, **keywords)
        if markup := arguments[0] if arguments else keywords.get("text") or keywords.get("body"):
            response = getattr(selector, "response", None)
            with suppress(Exception):
                if response is not None and response.url != "about:blank":
                    recorder.parsed(selector, response.body, "parsel", scrapy_download(response))
                else:
                    recorder.parsed(selector, markup, "parsel")

    parsel.Selector.__init__ = created
    for owner in (parsel.Selector, parsel.SelectorList):
        for name in ("css", "xpath"):
            _watch_call(recorder, owner, name, _first_argument)
    for name in ("get", "extract_first", "re_first", "attrib"):
        _watch_read(recorder, parsel.SelectorList, name, FIRST)
    for name in ("get", "extract"):
        _watch_read(recorder, parsel.Selector, name, TEXT)


def _soup(recorder: Recorder, bs4: Any) -> None:
    create = bs4.BeautifulSoup.__init__

    @functools.wraps(create)
    def created(soup: Any, markup: Any = "", *arguments: Any, **keywords: Any) -> None:
        markup = markup.read() if hasattr(markup, "read") else markup
        create(soup, markup, *arguments, **keywords)
        with suppress(Exception):
            recorder.parsed(soup, markup, f"bs4 {soup.builder.NAME}")

    bs4.BeautifulSoup.__init__ = created
    for name in ("select", "select_one"):
        _watch_call(recorder, bs4.Tag, name, _first_argument)
    for name in ("find", "find_all", "findAll", "findChild", "findChildren", "__call__"):
        _watch_call(recorder, bs4.Tag, name, _all_arguments)
    for name in _SOUP_TEXT:
        _watch_read(recorder, bs4.Tag, name, TEXT)
    for name in ("__getitem__", "get"):
        _watch_read(recorder, bs4.Tag, name, None)


def _etree(recorder: Recorder, etree: Any) -> None:
    """The class of a compiled XPath can't be patched, so the scraper's own get a subclass."""
    compiled = etree.XPath

    class XPath(compiled):  # type: ignore[misc,valid-type]
        def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
            # lxml.html runs one of its own for each `text_content`.
            is_lxmls = cls is XPath and sys._getframe(1).f_globals.get("__name__") == "lxml.html"
            return compiled(*arguments, **keywords) if is_lxmls else compiled.__new__(cls)

    call = _watched(recorder, compiled.__call__, "compiled", _compiled_text, on=1)
    XPath.__call__ = call
    etree.XPath = XPath


def _html(recorder: Recorder, html: Any) -> None:
    class Tree(html.etree._ElementTree):  # type: ignore[misc]
        pass

    parse, build = html.parse, html.document_fromstring
    latest: list[Any] = []

    @functools.wraps(build)
    def built(html: Any, *arguments: Any, **keywords: Any) -> Any:
        """The scraper may keep only the `body`, so the root is kept for it, until the next page needs the memory."""
        latest.clear()
        latest.append(root := build(html, *arguments, **keywords))
        with suppress(Exception):
            recorder.parsed(root, html, "lxml")
        return root

    @functools.wraps(parse)
    def parsed(source: Any, *arguments: Any, **keywords: Any) -> Any:
        if hasattr(source, "read"):
            markup, url = source.read(), getattr(source, "url", None)
            keywords = keywords if len(arguments) > 1 else {"base_url": url, **keywords}
            source = io.StringIO(markup) if isinstance(markup, str) else io.BytesIO(markup)
        tree = parse(source, *arguments, **keywords)
        with suppress(Exception):
            markup = source.getvalue() if hasattr(source, "read") else Path(source).read_bytes()
            watched = Tree()
            watched._setroot(tree.getroot())
            recorder.parsed(watched, markup, "lxml")
            recorder.hold(tree.getroot(), recorder.known[identity(watched)])
            return watched
        return tree

    html.parse = parsed
    html.document_fromstring = built
    _watch_call(recorder, Tree, "xpath", _first_argument)
    _watch_call(recorder, html.HtmlElement, "cssselect", _first_argument)
    html.HtmlElement.xpath = _watched_xpath(recorder, html.HtmlElement.xpath)
    for name, how in (*READS["lxml"].items(), ("get", None)):
        _watch_read(recorder, html.HtmlElement, name, how)


def _first_argument(arguments: Any, keywords: Any) -> Any:
    return arguments[1] if len(arguments) > 1 else next(iter(keywords.values()))


def _all_arguments(arguments: Any, keywords: Any) -> Any:
    return [arguments[1:], keywords]


def _compiled_text(arguments: Any, _: Any) -> Any:
    return getattr(arguments[0], "css", arguments[0].path)


def _watch_call(recorder: Recorder, owner: Any, name: str, query: Callable[..., Any]) -> None:
    if hasattr(owner, name):
        setattr(owner, name, _watched(recorder, getattr(owner, name), name, query))


def _watched(recorder: Recorder, original: Any, name: str, query: Callable[..., Any], on: int = 0) -> Any:
    """`on` is the number of the argument that is searched. What a library calls meanwhile is its own affair.

    Most calls are a loop's later rounds, which must cost next to nothing.
    """
    state, known, spent = recorder.state, recorder.known, recorder.spent

    @functools.wraps(original)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        if state.inside:
            return original(*arguments, **keywords)
        state.inside = True
        try:
            result = original(*arguments, **keywords)
            try:
                page = spent.get((arguments[-1], not result)) if type(arguments[-1]) is str else None
                if page is None or known.get(identity(arguments[0]), _UNKNOWN)[0] is not page:
                    recorder.called(sys._getframe(1), arguments[on], name, query(arguments, keywords), result)
            except Exception:
                pass
            return result
        finally:
            state.inside = False

    return watched


def _watched_xpath(recorder: Recorder, original: Any) -> Any:
    """lxml's own is so quick that the general wrapper would be felt. It makes no watched call, so it needs less."""
    state, known, spent = recorder.state, recorder.known, recorder.spent

    @functools.wraps(original)
    def watched(element: Any, _path: Any, **keywords: Any) -> Any:
        result = original(element, _path, **keywords) if keywords else original(element, _path)
        if not state.inside and spent.get((_path, not result)) is not known.get(identity(element), _UNKNOWN)[0]:
            with suppress(Exception):
                recorder.called(sys._getframe(1), element, "xpath", _path, result)
        return result

    return watched


def _watch_read(recorder: Recorder, owner: Any, name: str, how: str | None) -> None:
    """With no `how`, the first argument names an attribute."""
    original, known, state = getattr(owner, name, None), recorder.known, recorder.state
    if original is None:
        return
    read = original if callable(original) else original.__get__

    def watched(thing: Any, *arguments: Any, **keywords: Any) -> Any:
        if identity(thing) not in known or state.inside:
            return read(thing, *arguments, **keywords)
        try:  # noqa: SIM105
            recorder.read(thing, how or f"@{arguments[0]}")
        except Exception:
            pass
        state.inside = how != FIRST
        try:
            return read(thing, *arguments, **keywords)
        finally:
            state.inside = False

    def got(thing: Any) -> Any:
        return watched(thing) if identity(thing) in known else read(thing)

    setattr(owner, name, watched if callable(original) else property(got, original.__set__, original.__delete__))
