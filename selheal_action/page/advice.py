"""Why a selector matches nothing on a page that seems to have what it names."""

from __future__ import annotations

import re
from collections.abc import Iterable

from selheal_action.page import pasted
from selheal_action.page.document import Document, is_xml
from selheal_action.page.selector import Selector, name_test

_STRING = r""""[^"]*"|'[^']*'"""
_NAME = r"[^\W\d][\w-]*+"
# Whatever is no element's or attribute's name is matched too, so that it is passed over.
_XPATH_NAME = re.compile(rf"{_STRING}|(?P<at>@)?(?P<name>[^\W\d][\w.-]*+)(?!\s*(?:\(|:))|[\w.-]+")
_CSS_NAME = re.compile(rf"{_STRING}|(?P<at>\[\s*|::attr\()?(?P<name>{_NAME})|(?:[.#|=]|\\.|:(?!:attr\())[\w-]*")


def advice(selector: Selector, document: Document) -> str | None:
    if is_xml(document.root):
        respelled = _as_xml_spells_it(selector, document)
        return respelled and f"the page is XML, where a name's case and namespace count: it would be {respelled}"
    if selector.matches_after_the_end(document.root):
        return "what it names comes after the page's </html>, where parsel looks only with an XPath that starts with //"
    return pasted.advice(selector, document)


def _as_xml_spells_it(selector: Selector, document: Document) -> str | None:
    elements = list(document.root.iter("*"))
    tags = _spellings(str(element.tag) for element in elements)
    attributes = _spellings(name for element in elements for name in element.attrib if "{" not in name)

    def respell(found: re.Match[str]) -> str:
        names = (attributes if found["at"] else tags).get((found["name"] or "").lower())
        if not names or found["name"] in names:
            return found[0]
        return (found["at"] or "") + name_test(names[0], xpath=selector.is_xpath)

    text = (_XPATH_NAME if selector.is_xpath else _CSS_NAME).sub(respell, selector.text)
    return None if text == selector.text else text


def _spellings(names: Iterable[str]) -> dict[str, list[str]]:
    """Names with no namespace come first."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(set(names), key=lambda name: ("{" in name, name)):
        spellings.setdefault(name.rpartition("}")[2].lower(), []).append(name)
    return spellings
