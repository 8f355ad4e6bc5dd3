"""FiveFilters site configs: lines of `key: value`. A key's XPaths are tried in order, so a repair adds a line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from selheal_action.files.spec import EditResult, Excludes, FieldKey, FieldSpec, PageSpec, Skipped
from selheal_action.files.tools.collector import Collector, Unsupported, Watched, header_name, literal, web_url, xpath
from selheal_action.files.yaml import tree
from selheal_action.page.dialect import Dialect
from selheal_action.page.selector import Selector
from selheal_action.page.xpath_text import without_literals

PAGE = "article"
# Whether each reads its first match, or all of them.
_INDEX = {"title": 0, "body": None, "author": None, "date": 0, "next_page_link": 0}
_SHAPE = re.compile(
    rb"(?:^|\r|\xef\xbb\xbf)[ \t]*(?:test_url|strip_id_or_class|prune|tidy|\w+_page_link"
    rb"|find_string|(?:http_header|replace_string)\(.*?\)"
    rb"|(?:title|body|author|date|strip)(?=[ \t]*:[ \t]*[/(]))[ \t]*:",
    re.MULTILINE,
)
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_CALL = re.compile(r"(\w+)\((.*)\)")
_FEED = re.compile(r"(?i)[/.?=](?:rss2?|feeds?|atom|xml)(?:[/.?&]|$)")

# Unless a config says `tidy: no`, some servers run HTML Tidy first. It turns `b` and `i` into `strong` and `em`, and
# drops comments. It also drops empty elements and adds paragraphs, which shifts positions.
_RENAMED_BY_TIDY = re.compile(r"(?<![\w@.-])(?:b|i|strong|em)(?![\w.(:-])|comment\(")
_SHIFTED_BY_TIDY = re.compile(r"\[\s*\d|\b(?:last|position|count)\(")
_NO = ("no", "false")


class _Directive(NamedTuple):
    line: int
    key: str
    argument: str
    """What stands in the brackets of `http_header(name)` or `replace_string(text)`."""
    value: str


@dataclass(frozen=True)
class SiteConfig:
    path: Path
    content: bytes
    pages: Mapping[str, PageSpec]
    skipped: tuple[Skipped, ...]

    def edit(self, changes: Mapping[FieldKey, Selector], excludes: Excludes | None = None) -> EditResult:
        """A field's new rule goes before its old ones, which older articles may still need."""
        text, excludes = self.content.decode(), excludes or {}
        mark = "\ufeff" * text.startswith("\ufeff")
        lines, refused = _LINE.findall(text.removeprefix(mark)), {}
        for key in {**changes, **excludes}:
            old, stripped = self.pages[PAGE].fields[key[1]], excludes.get(key, ())
            new = changes.get(key, old.selector)
            is_one_line = all(each.text.isprintable() for each in (new, *stripped) if each.text not in text)
            if not is_one_line or (key in changes and old.name == "body" and new.reads_strings):
                refused[key] = f"a site config can't take this as its {old.name}"
                continue
            if (
                key in changes
                and _may_be_tidied(_directives(text.removeprefix(mark)))
                and _depends_on_tidy(new, by_position=True)
            ):
                refused[key] = "the new rule may match other elements after Tidy. With `tidy: no`, it can be written"
                continue
            if new.text != old.selector.text:
                line, ending = lines[old.line - 1]
                opening = line[: len(line) - len(line.partition(":")[2].lstrip())]
                lines[old.line - 1] = f"{opening}{new.text}{ending or lines[0][1]}{line}", ending
            noise = _noise(list(_directives(text.removeprefix(mark))), old.selector.dialect) if stripped else {}
            for (number, before), after in zip(noise.items(), stripped, strict=True):
                if after.text != before.text:
                    lines[number - 1] = f"strip: {after.text}", lines[number - 1][1]
        return EditResult((mark + "".join(map("".join, lines))).encode(), refused)


def recognises(content: bytes) -> bool:
    return _SHAPE.search(content) is not None


def loads(content: bytes, path: Path, defaults: Mapping[str, Any]) -> SiteConfig:
    with tree.blaming(path):
        directives = list(_directives(tree.decode(content).removeprefix("\ufeff")))
    found = Collector()
    with found.attempt(None, PAGE):
        _page(directives, found)
    return SiteConfig(path, content, found.result(defaults)[0], tuple(found.skipped))


def _directives(text: str) -> Iterator[_Directive]:
    for number, (line, _) in enumerate(_LINE.findall(text), 1):
        key, colon, value = map(str.strip, line.partition(":"))
        if colon and not key.startswith("#"):
            call = _CALL.fullmatch(key)
            yield _Directive(number, call[1] if call else key, call[2] if call else "", value)


def _page(directives: Sequence[_Directive], found: Collector) -> None:
    given: dict[str, list[_Directive]] = {}
    for each in directives:
        given.setdefault(each.key, []).append(each)
    last = {key: each[-1].value.lower() for key, each in given.items()}
    if last.get("requires_login") in ("yes", "true"):
        raise Unsupported("it needs a login")
    if last.get("single_page_link"):
        raise Unsupported("its rules are for the page that single_page_link leads to")
    if last.get("tidy") in ("yes", "true"):
        raise Unsupported("its rules are for the page as Tidy rewrites it")
    if not any(last.get(key) for key in _INDEX):
        raise Unsupported("it has no title, body, author or date rule")
    if not (tests := _tests(directives, found)):
        raise Unsupported("it has no test_url of an article")
    dialect = Dialect("PHP", "libxml2" if last.get("parser", "libxml") == "libxml" else "html5")
    fields = []
    for name in _INDEX:
        if rules := [rule for rule in given.get(name, ()) if rule.value]:
            with found.attempt(rules[0].line, f"{PAGE}.{name}"):
                field = _field(name, rules, dialect)
                if _may_be_tidied(directives) and any(
                    map(_depends_on_tidy, (field.selector, *(field.fallbacks or ())))
                ):
                    raise Unsupported(
                        "a rule names b, i, strong, em or a comment, which Tidy changes, and there is no `tidy: no`"
                    )
                fields.append(Watched(_body(field, directives, tests) if name == "body" else field))
    headers = {header_name(each.argument): literal(each.value) for each in given.get("http_header", ())}
    page = PageSpec(PAGE, {}, kind="detail", urls=tuple(tests), line=given["test_url"][0].line, dialect=dialect)
    found.add(page, fields, headers=headers, replacements=_replacements(directives))


def _may_be_tidied(directives: Iterable[_Directive]) -> bool:
    return ["", *(each.value.lower() for each in directives if each.key == "tidy")][-1] not in _NO


def _depends_on_tidy(rule: Selector, *, by_position: bool = False) -> bool:
    """A person who counted elements tried the rule on their server. A new rule was tried only here."""
    text = without_literals(rule.text)
    return bool(_RENAMED_BY_TIDY.search(text) or (by_position and _SHIFTED_BY_TIDY.search(text)))


def _tests(directives: Sequence[_Directive], found: Collector) -> dict[str, list[str]]:
    """Each article's URL, and the texts that its body must hold."""
    tests: dict[str, list[str]] = {}
    texts: list[str] = []
    for each in directives:
        if each.key == "test_url":
            texts = []
            with found.attempt(each.line, "test_url"):
                if _FEED.search(each.value):
                    raise Unsupported("it looks like a feed, not an article")
                texts = tests.setdefault(web_url(each.value), texts)
        elif each.key == "test_contains" and each.value:
            with found.attempt(each.line, "test_contains"):
                if re.search(r"<|&#?\w+;", each.value):
                    raise Unsupported("it holds markup")
                texts.append(each.value)
    return tests


def _field(name: str, rules: Sequence[_Directive], dialect: Dialect) -> FieldSpec:
    first, *later = (xpath(rule.value, dialect, _INDEX[name]) for rule in rules)
    optional = name not in ("title", "body")
    # The tool reads a link's href, and a repair is judged by its text.
    heal = name != "next_page_link"
    return FieldSpec(name, first, rules[0].line, optional=optional, heal=heal, fallbacks=tuple(later))


def _noise(directives: Sequence[_Directive], dialect: Dialect) -> dict[int, Selector]:
    """By line, the elements that are stripped from the body."""
    found = {}
    for each in directives:
        if each.key == "strip" and each.value:
            found[each.line] = xpath(each.value, dialect)
        elif each.key == "strip_id_or_class" and (name := re.sub("['\"]", "", each.value)):
            found[each.line] = xpath(f"//*[contains(@class, '{name}') or contains(@id, '{name}')]", dialect)
    return {line: selector for line, selector in found.items() if not selector.reads_strings}


def _body(field: FieldSpec, directives: Sequence[_Directive], tests: Mapping[str, list[str]]) -> FieldSpec:
    given = {each.key for each in directives}
    # The text may be on a later page of the article.
    contains = {} if "next_page_link" in given else {url: tuple(texts) for url, texts in tests.items() if texts}
    return replace(
        field,
        exclude=tuple(_noise(directives, field.selector.dialect).values()),
        examples=tuple(text for texts in contains.values() for text in texts),
        contains=contains,
        # These change the tree before the body is looked for, so a new rule can't be verified.
        heal=given.isdisjoint(("wrap_in", "dissolve", "move_into")),
    )


def _replacements(directives: Sequence[_Directive]) -> tuple[tuple[str, str], ...]:
    finds, replaces = [], []
    for each in directives:
        if each.key == "find_string" or (each.key == "replace_string" and each.argument):
            finds.append(each.argument or each.value)
        if each.key == "replace_string":
            replaces.append(each.value)
    # The tool ignores them all when they don't pair up.
    return tuple(pair for pair in zip(finds, replaces, strict=True) if pair[0]) if len(finds) == len(replaces) else ()
