"""CSS as XPath, with parsel's `::text` and `::attr()`. Importing parsel itself would take a fifth of a hook's time."""

from __future__ import annotations

import re

import cssselect

_HTML, _XML = cssselect.HTMLTranslator(), cssselect.GenericTranslator()
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
# Escapes, strings and comments are matched whole, so that the punctuation in them is passed over.
_PUNCTUATION = re.compile(
    r"""\\.|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|/\*.*?(?:\*/|$)|:not\(|[()]|,\s*""", re.I | re.S
)


def css_to_xpath(css: str, *, xml: bool = False) -> str:
    """Raises cssselect.SelectorError. In XML, the case of a name counts."""
    paths = (_translate(each, _XML if xml else _HTML) for each in cssselect.parse(split_negations(css)))
    return " | ".join(f"descendant-or-self::{path}" for path in paths)


def _translate(selector: cssselect.Selector, translator: cssselect.GenericTranslator) -> str:
    path, pseudo = translator.selector_to_xpath(selector, prefix=""), selector.pseudo_element
    if pseudo is None:
        return path
    # In `p ::text` and `p ::attr(id)`, the `p` itself is read too, and not only the elements in it.
    if path.endswith("::*/*"):
        path = path.removesuffix("/*")
    if isinstance(pseudo, cssselect.FunctionalPseudoElement):
        return f"{path}/{_attribute_step(pseudo)}"
    if pseudo != "text":
        raise cssselect.ExpressionError(f"The pseudo-element ::{pseudo} is unknown")
    return (
        path.removesuffix("*") + "text()"
        if path == "*" or path.endswith("/descendant-or-self::*")
        else f"{path}/text()"
    )


def _attribute_step(pseudo: cssselect.FunctionalPseudoElement) -> str:
    if pseudo.name != "attr":
        raise cssselect.ExpressionError(f"The pseudo-element ::{pseudo.name}() is unknown")
    if [token.type for token in pseudo.arguments] not in (["IDENT"], ["STRING"]):
        raise cssselect.ExpressionError("::attr() takes the name of one attribute")
    name = str(pseudo.arguments[0].value)
    return f"@{name}" if _PLAIN_NAME.fullmatch(name) else f"@*[name() = {_XML.xpath_literal(name)}]"


def branches(css: str) -> list[str]:
    """The parts of a list such as `h1, h2`."""
    parts, start, depth = [], 0, 0
    for found in _PUNCTUATION.finditer(css):
        depth += (found[0].lower() in ("(", ":not(")) - (found[0] == ")")
        if found[0][0] == "," and not depth:
            parts.append(css[start : found.start()].strip())
            start = found.end()
    return [*parts, css[start:].strip()]


def split_negations(css: str) -> str:
    """`:not(a, b)`, which cssselect does not parse, as `:not(a):not(b)`."""
    opened: list[str] = []

    def rewrite(found: re.Match[str]) -> str:
        token = found[0].lower()
        if token in ("(", ":not("):
            opened.append(token)
        elif token == ")":
            del opened[-1:]
        return "):not(" if token[0] == "," and opened[-1:] == [":not("] else found[0]

    return _PUNCTUATION.sub(rewrite, css)
