"""From a selector file, and its folder's defaults, to what they say."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from selheal_action.files.disk import read
from selheal_action.files.paths import defaults_of
from selheal_action.files.spec import ITEM, EditResult, Excludes, FieldKey, FieldSpec, PageSpec, Skipped
from selheal_action.files.yaml import keys, tree
from selheal_action.files.yaml.edit import edit
from selheal_action.files.yaml.inherit import ParsedPage, settle
from selheal_action.files.yaml.tree import Mistakes, Node
from selheal_action.files.yaml.typos import odd_space
from selheal_action.page.dialect import DIALECTS, Dialect
from selheal_action.page.selector import Selector

T = TypeVar("T")
# A field on one URL takes 5 KB or more to check. With aliases, a few lines can ask for a hundred thousand.
MAX_ALIASED_FIELDS = 20_000
# A note is words, and a selector has a class, an id, an attribute, a path, or a heading or similar tag.
_SELECTOR_SIGN = re.compile(
    r"^[\w-]*(?:[.#\[][^\W\d]|::)|^\(?\.?/|^(?:h[1-6]|a|b|p|li|td|div|span|time|img)(?:$| [>.#\[])"
)


@dataclass(frozen=True)
class SelectorFile:
    path: Path
    content: bytes
    pages: Mapping[str, PageSpec]
    extras: Mapping[str, Any]
    skipped: tuple[Skipped, ...] = ()

    def edit(self, changes: Mapping[FieldKey, Selector], excludes: Excludes | None = None) -> EditResult:
        return edit(self.content, changes, excludes)


def loads(content: bytes, path: Path) -> SelectorFile:
    """Load `content` as if it stood at `path`, under that folder's defaults."""
    defaults = defaults_for(path)
    with tree.blaming(path):
        root = tree.parse(content)
        if root.is_null:
            raise root.mistake("the file is empty. Start it with pages:, or write one with `selheal init`.")
        given, extras = keys.read_keys(root, keys.FILE)
        if "pages" not in given:
            raise root.mistake("the file has no pages. Add the key pages:.")
        parsed, among_pages = _named(given.pop("pages"), _page, "page")
        fields = sum(len(own.page.fields) * max(len(own.page.urls), 1) for own in parsed.values())
        if root.has_aliases and fields > MAX_ALIASED_FIELDS:
            limit = f"the limit of {MAX_ALIASED_FIELDS:,} fields, each counted once for each of its URLs"
            raise root.mistake(f"with its aliases expanded, the file passes {limit}. Split it.")
        return SelectorFile(path, content, settle(parsed, [defaults, given]), extras | among_pages)


def defaults_for(selector_file: Path) -> Mapping[str, Any]:
    if (path := defaults_of(selector_file)) is None:
        return {}
    with tree.blaming(path):
        return _settings(read(path) or b"")


@lru_cache(maxsize=64)
def _settings(content: bytes) -> Mapping[str, Any]:
    root = tree.parse(content)
    return {} if root.is_null else keys.read_keys(root, keys.SETTINGS)[0]


def _named(node: Node, read_one: Callable[[str, Node], T], what: str) -> tuple[dict[str, T], dict[str, Any]]:
    def read_named(name: str, entry: Node) -> T:
        if name != name.strip() or not name or any(character < " " for character in name):
            advice = odd_space(name) or "Write it on one line, with no space at either end."
            raise Mistakes((entry.key_line, f"{name!r} is not a usable name for a {what}. {advice}"))
        if node.style == "{" and entry.start == entry.end:
            raise entry.mistake("between { and }, a comma ends an unquoted value. Put the selector in quotes.")
        return read_one(name, entry)

    found, extras = keys.read_each(node, read_named, f"each {what}'s name and a colon,")
    for name in extras:
        if _would_be_lost(node.entries[name]):
            advice = f"If this is a {what}, rename it. If not, move it to the top of the file."
            raise Mistakes((node.entries[name].key_line, f"{name}: selheal skips a name that starts with x-. {advice}"))
    if not found:
        raise node.mistake(f"no {what} is named here. Add one.")
    return found, extras


def _would_be_lost(node: Node) -> bool:
    """Whether a key of the user's own is written like a page or field, and has no anchor for others to use."""
    if node.file_text.startswith("&", node.start):
        return False
    if isinstance(node.value, str):
        return bool(_SELECTOR_SIGN.match(node.value))
    return not node.entries.keys().isdisjoint((*keys.SELECTOR_KEYS, "fields"))


def _page(name: str, node: Node) -> ParsedPage:
    try:
        given, extras = keys.read_keys(node, keys.PAGE)
        _check_page(node, given)
    except Mistakes as mistakes:
        raise mistakes.about(name) from None
    dialect = DIALECTS[given.get("dialect", "parsel")]
    fields, among_fields = _named(given["fields"], partial(_field, dialect), "field")
    if ITEM in given and ITEM in fields:
        raise Mistakes((fields[ITEM].line, f"{ITEM}: this name is taken by the page's own item. Rename the field."))
    page = PageSpec(
        name,
        fields,
        item=_field(dialect, ITEM, given[ITEM]) if ITEM in given else None,
        urls=(given["url"],) if "url" in given else tuple(dict.fromkeys(given.get("urls", ()))),
        line=node.key_line,
        extras=extras | among_fields,
        dialect=dialect,
        **{key: given[key] for key in ("kind", "feed", "sample", "next") if key in given},
    )
    if page.next:
        _check_next(page, page.next, node.entries["next"])
    return ParsedPage(page, {key: given[key] for key in keys.SETTINGS if key in given}, node.entries.get("follow"))


def _check_page(node: Node, given: Mapping[str, Any]) -> None:
    key, entries = _one_of(node, keys.URL_KEYS), node.entries
    if "fields" not in given:
        raise Mistakes((node.key_line, "the page has no fields. Add the key fields:."))
    if not given[key]:
        raise entries[key].mistake(f"{key} is empty. Fill it in.")
    if "sample" in given and key not in ("feed", "follow"):
        raise entries["sample"].mistake(f"sample goes with feed or follow, and this page has {key}. Remove it.")
    if ITEM in given:
        _check_item(given[ITEM])
    if ITEM in given and given.get("kind") == "detail":
        raise entries["kind"].mistake("a page with an item is a list. Write kind: list, or remove the item.")


def _check_next(page: PageSpec, name: str, node: Node) -> None:
    if name not in page.fields:
        nearest = keys.nearest(name, list(page.fields))
        raise node.mistake(
            f'{page.name}: next names a field, and the page has no "{name}". The nearest is "{nearest}".'
        )
    if page.in_records(name):
        raise node.mistake(f"{page.name}: the next page's link is outside the records. Give {name} scope: page.")


def _check_item(node: Node) -> None:
    for key in ("json", "regex", "type"):
        if isinstance(node.value, dict) and key in node.entries:
            raise node.entries[key].mistake(f"{ITEM}: an item has no value, so it takes no {key}. Move it to a field.")


def _field(dialect: Dialect, name: str, node: Node) -> FieldSpec:
    known = keys.field_keys(dialect)
    try:
        if not isinstance(node.value, dict):
            return FieldSpec(name, known["selector"].value.read(node), node.line)
        given, extras = keys.read_keys(node, known)
        key = _one_of(node, keys.SELECTOR_KEYS)
        selector = replace(given.pop(key), index=given.pop("index", None))
        return FieldSpec(name, selector, node.value[key].line, extras=extras, **given)
    except Mistakes as mistakes:
        raise mistakes.about(name) from None


def _one_of(node: Node, names: tuple[str, ...]) -> str:
    entries = node.entries
    present = [name for name in entries if name in names]
    if not present:
        raise Mistakes((node.key_line, f"add one of the keys {', '.join(names[:-1])} or {names[-1]}."))
    if len(present) > 1:
        raise entries[present[1]].mistake(f"{present[0]} and {present[1]} are both given. Keep one.")
    return present[0]
