"""The CSS of lxml, Beautiful Soup and Nokogiri: as XPath that matches what they match, and as they spell it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import cssselect
from cssselect import ExpressionError, parser
from cssselect.xpath import XPathExpr
from lxml import etree

from selheal_action.page.css import branches, split_negations
from selheal_action.page.dialect import Dialect

_ATTRIBUTE = re.compile(r"::attr\(([^()\s]+)\)$")
_CONTAINS = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(:contains\()""")
_DESCENT = "/descendant-or-self::*/"


def with_attribute(css: str, attribute: str | None) -> str:
    """A tool's selector and the attribute that it reads next, as one selector."""
    return ", ".join(f"{branch}::attr({attribute})" for branch in branches(css)) if attribute else css


def without_attribute(css: str) -> str:
    """What the tool itself is given."""
    return ", ".join(_ATTRIBUTE.sub("", branch) for branch in branches(css)) if _ATTRIBUTE.search(css) else css


def spelled(css: str, dialect: Dialect) -> str:
    """parsel's CSS in the dialect's own words, where it has others."""
    if dialect.library == "Beautiful Soup":
        return _CONTAINS.sub(lambda found: ":-soup-contains(" if found[1] else found[0], css)
    return css.removeprefix(":scope ") if dialect.library == "Nokogiri" else css


def translate(css: str, dialect: Dialect, *, in_record: bool, xml: bool) -> str:
    """Raises cssselect.SelectorError for what the library refuses, and for what XPath can't say."""
    attributes = {found and found[1] for found in map(_ATTRIBUTE.search, branches(css))}
    if len(attributes) > 1:
        raise ExpressionError("every part of a list must read the same attribute")
    paths = _LIBRARIES[dialect.library](without_attribute(css), in_record, xml)
    name = attributes.pop()
    step = f"/@*[name() = {cssselect.GenericTranslator.xpath_literal(name)}]" if name else ""
    return " | ".join(path + step for path in paths)


def _trees(css: str) -> list[Any]:
    selectors = cssselect.parse(css)
    if any(selector.pseudo_element for selector in selectors):
        raise ExpressionError("::text and other pseudo-elements are parsel's alone")
    return [selector.parsed_tree for selector in selectors]


def _first(tree: Any) -> Any:
    return _first(tree.selector) if isinstance(tree, parser.CombinedSelector) else tree


def _text_argument(function: parser.Function) -> str:
    if function.argument_types() not in (["STRING"], ["IDENT"]):
        raise ExpressionError(f":{function.name}() takes one string")
    return str(function.arguments[0].value)


class _IgnoringCase(cssselect.GenericTranslator):
    def xpath_contains_function(self, xpath: XPathExpr, function: parser.Function) -> XPathExpr:
        wanted = _text_argument(function).lower()
        letters = "".join(sorted(letter for letter in set(wanted) if len(letter.upper()) == 1))
        upper, lower, text = map(self.xpath_literal, (letters.upper(), letters, wanted))
        return xpath.add_condition(f"contains(translate(., {upper}, {lower}), {text})")


class _LxmlHtml(_IgnoringCase, cssselect.HTMLTranslator):
    pass


def _lxml(css: str, in_record: bool, xml: bool) -> list[str]:
    translator = _IgnoringCase() if xml else _LxmlHtml()
    return [f"descendant-or-self::{translator.xpath(tree)}" for tree in _trees(css)]


def _place_of_type(context: Any, from_the_end: bool) -> float:
    element = context.context_node
    return 1.0 + sum(1 for _ in element.itersiblings(element.tag, preceding=not from_the_end))


etree.FunctionNamespace(None)["place-of-type"] = _place_of_type


def _in_series(place: str, function: parser.Function) -> str:
    step, start = parser.parse_series(function.arguments)
    return f"({place} - {start}) * {step} >= 0 and ({place} - {start}) mod {step} = 0" if step else f"{place} = {start}"


class _Soup(cssselect.HTMLTranslator):
    """`-of-type` needs no tag. XPath 1.0 can't compare two elements' tags, so a function of ours counts."""

    def xpath_pseudo(self, pseudo: parser.Pseudo) -> XPathExpr:
        first, last = "place-of-type(false()) = 1", "place-of-type(true()) = 1"
        conditions = {"first-of-type": first, "last-of-type": last, "only-of-type": f"{first} and {last}"}
        if pseudo.ident in conditions and (xpath := self.xpath(pseudo.selector)).element == "*":
            return xpath.add_condition(conditions[pseudo.ident])
        return super().xpath_pseudo(pseudo)

    def xpath_function(self, function: parser.Function) -> XPathExpr:
        if (
            function.name in ("nth-of-type", "nth-last-of-type")
            and (xpath := self.xpath(function.selector)).element == "*"
        ):
            return xpath.add_condition(_in_series(f"place-of-type({str('last' in function.name).lower()}())", function))
        return super().xpath_function(function)

    def xpath__soup_contains_function(self, xpath: XPathExpr, function: parser.Function) -> XPathExpr:
        return self.xpath_contains_function(xpath, function)

    def xpath__soup_contains_own_function(self, xpath: XPathExpr, function: parser.Function) -> XPathExpr:
        return xpath.add_condition(f"text()[contains(., {self.xpath_literal(_text_argument(function))})]")


def _soup(css: str, in_record: bool, xml: bool) -> list[str]:
    """A match lies inside the record, though the selector may name the record and what is around it."""
    translator, paths = _Soup(xhtml=xml), []
    for tree in _trees(split_negations(css)):
        if not in_record:
            paths.append(f"descendant-or-self::{translator.xpath(tree)}")
        elif getattr(_first(tree), "ident", None) == "scope":
            paths.append(f"self::{translator.xpath(tree)}" if _descends(tree) else "self::*[false()]")
        elif isinstance(tree, parser.CombinedSelector):
            # cssselect looks from an element to its ancestors only inside :not().
            unlike = translator.xpath(parser.Negation(parser.Element(), tree))
            paths.append(f"descendant::{translator.xpath(tree.subselector)}[not({unlike.condition})]")
        else:
            paths.append(f"descendant::{translator.xpath(tree)}")
    return paths


def _descends(tree: Any) -> bool:
    """Whether its first combinator leads inside."""
    if not isinstance(tree, parser.CombinedSelector):
        return False
    return _descends(tree.selector) if isinstance(tree.selector, parser.CombinedSelector) else tree.combinator in " >"


class _Nokogiri(cssselect.GenericTranslator):
    """A position is XPath's own, so it counts among whatever the step has reached."""

    _PSEUDO = {  # noqa: RUF012
        "first": "position() = 1",
        "last": "position() = last()",
        "first-of-type": "position() = 1",
        "last-of-type": "position() = last()",
        "only-of-type": "last() = 1",
        "empty": "not(node())",
    }
    _JOINTS = {" ": _DESCENT, ">": "/", "+": "/following-sibling::*[1]/self::", "~": "/following-sibling::"}  # noqa: RUF012

    def path(self, tree: Any) -> str:
        if isinstance(tree, parser.CombinedSelector):
            return self.path(tree.selector) + self._JOINTS[tree.combinator] + self.path(tree.subselector)
        if str(getattr(tree, "ident", None) or getattr(tree, "name", "")).endswith("-of-type"):
            return f"{self.xpath(tree.selector)}[{self._position(tree)}]"
        return str(self.xpath(tree))

    def xpath_pseudo(self, pseudo: parser.Pseudo) -> XPathExpr:
        if pseudo.ident in ("first-child", "last-child", "only-child", "root"):
            return super().xpath_pseudo(pseudo)
        return self.xpath(pseudo.selector).add_condition(self._position(pseudo))

    def xpath_function(self, function: parser.Function) -> XPathExpr:
        if function.name == "contains" and function.argument_types() != ["STRING"]:
            raise ExpressionError("the text in :contains() needs quotes")
        if function.name in ("nth-child", "nth-last-child", "contains"):
            return super().xpath_function(function)
        return self.xpath(function.selector).add_condition(self._position(function))

    def _position(self, tree: parser.Pseudo | parser.Function) -> str:
        if isinstance(tree, parser.Pseudo):
            if tree.ident not in self._PSEUDO:
                raise ExpressionError(f"it has no :{tree.ident}")
            return self._PSEUDO[tree.ident]
        if tree.name not in ("eq", "nth", "gt", "nth-of-type", "nth-last-of-type"):
            raise ExpressionError(f"it has no :{tree.name}()")
        if tree.name == "gt":
            return f"position() > {parser.parse_series(tree.arguments)[1]}"
        return _in_series("(last() - position() + 1)" if "last" in tree.name else "position()", tree)

    def xpath_negation(self, negation: parser.Negation) -> XPathExpr:
        inner = negation.subselector
        if isinstance(inner, parser.CombinedSelector) or ((own := self.xpath(inner)).element != "*" and own.condition):
            raise ExpressionError(":not() takes a tag or conditions, but not both, and no combinator")
        return super().xpath_negation(negation)

    def xpath_relation(self, relation: parser.Relation) -> XPathExpr:
        (combinator, inner), *more = relation.arguments
        if more:
            raise ExpressionError(":has() takes no list")
        inside = f".{self._JOINTS[str(combinator.value)]}{self.path(inner.parsed_tree)}"
        return self.xpath(relation.selector).add_condition(inside)

    def xpath_matching(self, matching: Any) -> XPathExpr:
        raise ExpressionError("it has no :is() or :where()")

    xpath_specificityadjustment = xpath_matching


def _nokogiri(css: str, in_record: bool, xml: bool) -> list[str]:
    """A selector starts inside the record, unless it opens with a combinator."""
    translator, paths = _Nokogiri(), []
    for number, branch in enumerate(branches(css)):
        if branch[:1] in (">", "+", "~") and not number:
            (tree,) = _trees(f"* {branch}")
            paths.append(f"self::{translator.path(tree)}")
            continue
        (tree,) = _trees(branch)
        path = translator.path(tree)
        paths += [f"self::{path}"] * (not in_record and path.startswith(("*", "html"))) + [_DESCENT[1:] + path]
    return paths


_LIBRARIES: dict[str, Callable[[str, bool, bool], list[str]]] = {
    "lxml": _lxml,
    "Beautiful Soup": _soup,
    "Nokogiri": _nokogiri,
}
