"""Every key of a selector file, once. Loading and the JSON Schema both come from these tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from selheal_action.files.yaml import selectors, urls, values
from selheal_action.files.yaml.tree import Mistakes, Node
from selheal_action.files.yaml.typos import odd_space
from selheal_action.files.yaml.values import ValueType
from selheal_action.page.dialect import DIALECTS, Dialect

T = TypeVar("T")
USERS_OWN = "x-"
SELECTOR_KEYS = ("selector", "xpath")
URL_KEYS = ("url", "urls", "feed", "follow")


class Key(NamedTuple):
    value: ValueType[Any]
    meaning: str


def _part(**schema: Any) -> ValueType[Node]:
    """A value that is itself made of keys, and is read when its turn comes."""
    return ValueType(lambda node: node, schema)


def _named_parts(definition: str) -> ValueType[Node]:
    part = {"$ref": f"#/definitions/{definition}"}
    return _part(type="object", minProperties=1, patternProperties={f"^{USERS_OWN}": {}}, additionalProperties=part)


FIELD = {
    "selector": Key(selectors.selector, "CSS, with ::text and ::attr(name), or XPath when it starts with /, ./ or (."),
    "xpath": Key(selectors.xpath, "Any XPath."),
    "description": Key(values.description, "What the field is, in your words."),
    "many": Key(values.flag, "Read every match in a record, not just the first."),
    "index": Key(values.index, "Read only this match, counted from 0."),
    "scope": Key(values.choice("item", "page"), "With page, the field is read outside the records."),
    "exclude": Key(values.several(selectors.selector), "Selectors for noise inside the value."),
    "optional": Key(values.flag, "Absence is normal."),
    "count": Key(values.count, "Matches on a page: 13, 10..30 or 1.."),
    "pattern": Key(values.pattern, "A regular expression that is searched for in each value."),
    "json": Key(values.json_path, "A JMESPath into the JSON that the selected script or attribute holds."),
    "regex": Key(values.pattern, "A regular expression. Its first group, or else its whole match, is the value."),
    "type": Key(values.choice("number", "price", "date", "url"), "What extract turns the value into."),
    "examples": Key(values.examples, "Values on today's page, for a field that has no baseline."),
    "heal": Key(values.flag, "With false, a break is reported and never repaired."),
    "source": Key(values.several(values.place), "Where the selector stands in Python, as `selheal import` wrote it."),
}
SETTINGS = {
    "headers": Key(urls.headers, "Request headers. A value may hold ${SELHEAL_NAME}; null drops an inherited one."),
    "encoding": Key(values.encoding, "The page's encoding, where it declares none or a wrong one."),
    "locale": Key(values.locale, "How numbers and dates are written, such as de or en-GB. By default, as lang says."),
    "render": Key(values.flag, "Load the page in Chromium."),
    "robots": Key(values.flag, "With false, robots.txt is not consulted."),
    "private": Key(values.flag, "Keep the page's text out of baselines, reports and remote requests."),
    "min_confidence": Key(values.probability, "The confidence that a repair needs to be adopted."),
}
PAGE = {
    "url": Key(urls.url, "A URL, or the path of a saved page relative to this file."),
    "urls": Key(values.several(urls.url), "Several URLs with one layout."),
    "feed": Key(urls.url, "An RSS or Atom feed whose entries are sampled."),
    "follow": Key(ValueType(values.text.read, {"type": "string"}), "PAGE.FIELD: the field whose links are sampled."),
    "sample": Key(values.sample, "How many URLs feed or follow takes."),
    "next": Key(values.required_text, "The field that links to a list's next page, for extract --crawl."),
    "kind": Key(values.choice("list", "detail"), "Rows of records, or one item for each URL. Inferred when left out."),
    "dialect": Key(values.choice(*DIALECTS), "The library, and its parser, under whose rules the selectors are read."),
    "item": Key(_part(allOf=[{"$ref": "#/definitions/field"}]), "The records of a list. Fields are read inside each."),
    "fields": Key(_named_parts("field"), "Each field's name, and its selector or long form."),
    **SETTINGS,
}
FILE = {"pages": Key(_named_parts("page"), "Each page's name, and its keys."), **SETTINGS}

_HOMES = (("a field", FIELD), ("a page", PAGE), ("a selector file", FILE))
# Two swapped letters in a word of four leave it this alike. Less alike, it is another word.
_MISSPELT = 0.75
# Words from other tools, which no comparison of spellings would find.
_SYNONYMS = {
    "css": "selector",
    "re": "regex",
    "jmespath": "json",
    "required": "optional",
    "multiple": "many",
    "type": "kind",
}


@cache
def field_keys(dialect: Dialect) -> Mapping[str, Key]:
    return FIELD | {"selector": FIELD["selector"]._replace(value=selectors.in_dialect(dialect))}


def read_keys(node: Node, keys: Mapping[str, Key]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values of the known keys, and of the user's own."""

    def read(name: str, entry: Node) -> Any:
        if name not in keys:
            raise Mistakes((entry.key_line, _unknown(name, entry, node, keys)))
        try:
            return keys[name].value.read(entry)
        except Mistakes as mistakes:
            raise mistakes if name in SELECTOR_KEYS else mistakes.about(name) from None

    return read_each(node, read, f"keys such as {next(iter(keys))}:")


def read_each(node: Node, read: Callable[[str, Node], T], expected: str) -> tuple[dict[str, T], dict[str, Any]]:
    """Read a mapping to its end, so that one run shows every mistake. The user's own keys are returned apart."""
    if not isinstance(node.value, dict):
        found = "nothing" if node.is_null else "a list" if isinstance(node.value, list) else "text"
        raise node.mistake(f"expected {expected} and found {found}. Check the indentation and the space after a colon.")
    known, extras, found_wrong = {}, {}, list[tuple[int | None, str]]()
    for name, entry in node.value.items():
        try:
            if name.startswith(USERS_OWN):
                extras[name] = entry.data()
            else:
                known[name] = read(name, entry)
        except Mistakes as mistakes:
            found_wrong += mistakes.found
    if found_wrong:
        raise Mistakes(*found_wrong)
    return known, extras


def nearest(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    return get_close_matches(name.lower(), known, n=1, cutoff=0)[0]


def _unknown(name: str, entry: Node, parent: Node, keys: Mapping[str, Key]) -> str:
    opening = f'unknown key "{name}".'
    if advice := odd_space(name):
        return f"{opening} {advice}"
    if parent.style == "{" and entry.start == entry.end:
        if re.match(rf"(?:{'|'.join(keys)}):", name):
            return f"{opening} Put a space after the colon."
        return f"{opening} Between {{ and }}, a comma ends an unquoted value: put the value in quotes."
    synonym = _SYNONYMS.get(name)
    if home := next((home for home, table in _HOMES if name in table), None):
        otherwise = f' Here, you may mean "{synonym}".' if synonym in keys else ""
        return f"{opening} It belongs to {home}: check its indentation.{otherwise}"
    from difflib import get_close_matches

    meant = [synonym] if synonym in keys else get_close_matches(name.lower(), keys, n=1, cutoff=_MISSPELT)
    hint = f'The nearest known key is "{meant[0]}".' if meant else f"The keys here are {', '.join(keys)}."
    return f"{opening} {hint} Start a key of your own with {USERS_OWN}."
