"""The kinds of value in a selector file. Each reads a node, and describes itself in JSON Schema."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from w3lib.encoding import resolve_encoding

from selheal_action.files import patterns
from selheal_action.files.spec import CodePlace, CountRange
from selheal_action.files.yaml.tree import Node
from selheal_action.files.yaml.typos import LONGEST_LINE, quoted
from selheal_action.page.text import tidy

T = TypeVar("T")
Schema = dict[str, Any]

# Enough to outvote a few odd pages; more would only burden the site.
MAX_SAMPLE = 50
SCALAR: Schema = {"type": ["string", "number", "boolean"]}
# YAML 1.1's words too, since the user's scraper may read the file with PyYAML.
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SURROGATE = re.compile("[\ud800-\udfff]")
_PLACE = re.compile(r"(?![A-Za-z]:|/)([^\x00-\x1f\\]+\.py):([\w.]*(?:#[1-9][0-9]{0,4})?)")
_COUNT = re.compile(r"([0-9]{0,9}) *\.\. *([0-9]{0,9})|([0-9]{1,9})")
# A # with no space after it, up to the line's end or to a comment that is plainly one.
_CUT = re.compile(r"(?: *:)? +#[^\s#][^\r\n]*?(?= +#[ #]| *(?:[\r\n]|$))")


@dataclass(frozen=True)
class ValueType(Generic[T]):
    read: Callable[[Node], T]
    schema: Schema


def value(**schema: Any) -> Callable[[Callable[[Node], T]], ValueType[T]]:
    return lambda read: ValueType(read, schema)


def uncut(node: Node) -> str | None:
    """The value with the rest of its line, where YAML took for a comment a # that may belong to it."""
    node = node.written
    if node.style or not (cut := _CUT.match(node.file_text, node.end, node.end + LONGEST_LINE)):
        return None
    return f"{node.value}{cut[0]}" if node.value else cut[0].lstrip(" :")


def cut_advice(node: Node, whole: str) -> str:
    otherwise = " If it is a comment, put a space after the #." if node.value else ""
    return f"YAML reads an unquoted # as a comment: write {quoted(whole)}.{otherwise}"


@value(**SCALAR)
def text(node: Node) -> str:
    if isinstance(node.value, str):
        if _SURROGATE.search(node.value):
            raise node.mistake("the text holds half of a surrogate pair. Type the character itself.")
        return "" if node.is_null else node.value.strip()
    found, as_typed = "a list" if isinstance(node.value, list) else "a mapping", node.as_typed
    advice = f" To mean the text, write {quoted(as_typed)}." if node.style and "\n" not in as_typed else ""
    raise node.mistake(f"one piece of text belongs here, and YAML reads this as {found}.{advice}")


@value(**SCALAR)
def prose(node: Node) -> str:
    """Text in which a # may well stand, as in `Order #12`."""
    found = text.read(node)
    if whole := uncut(node):
        raise node.mistake(cut_advice(node, whole))
    return found


@value(**SCALAR)
def required_text(node: Node) -> str:
    if not (found := prose.read(node)):
        raise node.mistake("the value is missing.")
    return found


description = ValueType(lambda node: tidy(prose.read(node)), SCALAR)


@value(type="integer", minimum=0)
def index(node: Node) -> int:
    if not re.fullmatch(r"[0-9]{1,6}", found := required_text.read(node)):
        raise node.mistake("write a whole number. The first match is 0.")
    return int(found)


@value(type="string", pattern=r"\.py:")
def place(node: Node) -> CodePlace:
    if (found := _PLACE.fullmatch(text.read(node))) is None:
        raise node.mistake("write FILE.py:NAME, with the path from this file's folder, or run `selheal import` again.")
    return CodePlace(found[1], found[2])


def several(one: ValueType[T]) -> ValueType[tuple[T, ...]]:
    """A list, or a single value that stands for a list of one."""

    def read(node: Node) -> tuple[T, ...]:
        if node.is_null and not uncut(node):
            return ()
        return tuple(map(one.read, node.value if isinstance(node.value, list) else [node]))

    return ValueType(read, {"anyOf": [one.schema, {"type": "array", "items": one.schema}]})


def choice(*words: str) -> ValueType[str]:
    def read(node: Node) -> str:
        if (word := text.read(node)) not in words:
            raise node.mistake(f'"{word}" is not allowed. Write {" or ".join(words)}.')
        return word

    return ValueType(read, {"enum": list(words)})


@value(type="boolean")
def flag(node: Node) -> bool:
    if (word := text.read(node)).lower() not in _TRUTH:
        raise node.mistake(f'"{word}" is not allowed. Write true or false.')
    return _TRUTH[word.lower()]


@value(type="integer", minimum=1, maximum=MAX_SAMPLE)
def sample(node: Node) -> int:
    if not re.fullmatch("[0-9]{1,9}", number := text.read(node)) or not 1 <= int(number) <= MAX_SAMPLE:
        raise node.mistake(f'"{number}" is not allowed. Write a whole number from 1 to {MAX_SAMPLE}.')
    return int(number)


@value(type="number", minimum=0, maximum=1)
def probability(node: Node) -> float:
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", number := text.read(node)) or float(number) > 1:
        raise node.mistake(f'"{number}" is not allowed. Write a number from 0 to 1, such as 0.95.')
    return float(number)


@value(type=["integer", "string"], minimum=0, pattern=f"^(?:{_COUNT.pattern})$")
def count(node: Node) -> CountRange:
    found = _COUNT.fullmatch(node.value.strip()) if isinstance(node.value, str) else None
    if not found or not any(found.groups()):
        raise node.mistake("this is not a count. Write a number or a range, such as 13, 10..30 or 1..")
    low, high = (found[3], found[3]) if found[3] else (found[1], found[2])
    if high and int(low or 0) > int(high):
        raise node.mistake(f"the range runs backwards. Write {high}..{low}.")
    return CountRange(int(low or 0), int(high) if high else None)


@value(type=["string", "number"])
def pattern(node: Node) -> str:
    expression = required_text.read(node)
    if node.style in ("'", '"'):
        expression = str(node.value)
    if "\b" in expression:
        raise node.mistake(r"YAML reads \b between double quotes as a backspace. Use single quotes.")
    try:
        patterns.compiled(expression)
    except ValueError as error:
        raise node.mistake(f"{quoted(expression)} is not a usable regular expression: {error}.") from None
    return expression


@value(type="string")
def json_path(node: Node) -> str:
    import jmespath

    path = required_text.read(node)
    try:
        jmespath.search(path, {})
    except jmespath.exceptions.JMESPathTypeError:
        pass  # only this empty data is of the wrong type
    except (ValueError, RecursionError) as error:
        cause = str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":.")
        advice = """Start it with no $, and put a key with @ or - in double quotes, as in '"@graph"[0].name'."""
        raise node.mistake(f"{quoted(path)} is not valid JMESPath: {cause}. {advice}") from None
    return path


@value(type="string", pattern="^[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*$")
def locale(node: Node) -> str:
    from babel import Locale, UnknownLocaleError

    tag = required_text.read(node)
    try:
        Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise node.mistake(f'"{tag}" is not a known locale. Write one such as de, en-GB or pt-BR.') from None
    return tag


_texts = several(required_text)


@value(**_texts.schema)
def examples(node: Node) -> tuple[str, ...]:
    found = _texts.read(node)
    if node.style == "[" and isinstance(node.value, list):
        for left, right in zip(node.value, node.value[1:], strict=False):
            if re.fullmatch(r"\d,\d", node.file_text[left.end - 1 : right.start + 1]):
                whole = quoted(f"{left.value},{right.value}")
                raise left.mistake(f"YAML splits this at its comma. Write {whole}, or put a space after the comma.")
    return found


@value(type="string")
def encoding(node: Node) -> str:
    name = required_text.read(node)
    if not (name.isprintable() and resolve_encoding(name)):
        raise node.mistake(f'"{name}" is not a known encoding. Write one such as utf-8, shift_jis or windows-1252.')
    return name
