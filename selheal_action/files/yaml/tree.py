"""YAML as a tree that remembers where each value was written.

Scalars stay text, so `19.90` and `no` mean what was typed. ruamel's own composer is not used, since it forgets where
an alias stood.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import ruamel.yaml
from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.reader import ReaderError

from selheal_action.errors import FileError
from selheal_action.files.yaml.typos import syntax_advice

# A thousand pages of ten fields in their long form take 700 KB and 60,000 values, five levels deep.
MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 40
_CHARACTERS_A_VALUE = 100
# The C parser does not count a BOM, and takes these others for the ends of lines.
_PARSERS_DIFFER = "\ufeff\x85\u2028\u2029"
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Mistakes(Exception):
    """Lines of a file, each with what is wrong there."""

    def __init__(self, *found: tuple[int | None, str]) -> None:
        self.found = found

    def about(self, name: str) -> Mistakes:
        return Mistakes(*((line, f"{name}: {problem}") for line, problem in self.found))


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Mistakes as mistakes:
        first, *more = sorted(mistakes.found, key=lambda found: found[0] or 0)
        raise FileError(path, *first, tuple(FileError(path, *found) for found in more)) from None


@dataclass(slots=True, eq=False)
class Node:
    value: str | list[Node] | dict[str, Node]
    line: int
    start: int
    end: int
    file_text: str = field(repr=False)
    style: str = ""
    """A quote, `|`, `>`, `[` or `{`; empty for a plain scalar or a block collection."""
    target: Node | None = None
    """For an alias, the anchored node whose value it shares."""
    key: Node | None = None
    in_flow: bool = False
    """Whether it stands between brackets or braces."""
    size: int = 1
    """Values in it once its aliases are expanded. A long text counts as several."""
    height: int = 0
    tag: str = ""
    has_aliases: bool = False

    @property
    def written(self) -> Node:
        """The node at which the value is spelled out."""
        return self.target or self

    @property
    def as_typed(self) -> str:
        return self.file_text[self.written.start : self.written.end]

    @property
    def entries(self) -> dict[str, Node]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def is_null(self) -> bool:
        return isinstance(self.value, str) and not (self.style or self.tag) and self.value in _NULLS

    @property
    def key_line(self) -> int:
        return (self.key or self).line

    def mistake(self, problem: str) -> Mistakes:
        return Mistakes((self.line, problem))

    def data(self) -> Any:
        """The value as YAML would load it."""
        if isinstance(self.value, dict):
            return {name: node.data() for name, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.data() for node in self.value]
        return self.value if self.style else _typed(self.value)


def parse(content: bytes) -> Node:
    """Positions count the characters of `content.decode()`, a BOM and each CR included."""
    return _parse(decode(content), _Builder.document)


def parse_stream(content: bytes) -> Node:
    """Another tool's file, as a list of its documents. As in PyYAML, it may have tags, and a later key wins."""
    return _parse(decode(content), _Builder.stream)


def _parse(file_text: str, build: Callable[[_Builder], Node]) -> Node:
    # The C parser is many times as fast, but it rejects `{selector: a::text}`, and the pure one explains errors.
    if not any(character in file_text for character in _PARSERS_DIFFER):
        with suppress(YAMLError, ValueError, Mistakes):
            return build(_Builder(file_text, pure=False))
    try:
        return build(_Builder(file_text, pure=True))
    except MarkedYAMLError as error:
        raise Mistakes(syntax_advice(error, file_text)) from None
    except ReaderError as error:
        line = file_text.count("\n", 0, error.position) + 1
        raise Mistakes((line, f"YAML does not allow the character U+{error.character:04X}. Remove it.")) from None
    except (ValueError, OverflowError, AssertionError) as error:
        # ruamel lets these through for an escape past U+10FFFF and for an unknown %YAML version.
        raise Mistakes((None, f"this is not valid YAML: {error}. Check its escapes and directives.")) from None


def decode(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise Mistakes((None, f"the file is larger than the limit of {MAX_BYTES:,} bytes. Split it."))
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Mistakes((line, "the file is not in UTF-8. Save it with that encoding.")) from None


@lru_cache(maxsize=4096)
def _typed(text: str) -> Any:
    yaml = _safe_yaml()
    scalar = ScalarNode(yaml.resolver.resolve(ScalarNode, text, (True, False)), text)
    try:
        return SafeConstructor(loader=yaml).construct_object(scalar)
    except (ValueError, MarkedYAMLError):
        return text


@cache
def _safe_yaml() -> YAML:
    """Each one takes 10 KB, which a file of many values can't afford for each."""
    return YAML(typ="safe", pure=True)


def _events(file_text: str, pure: bool) -> Iterator[Any]:
    """`YAML` searches the disk for plug-ins and defines a class each time, which costs more than a small file does."""
    if pure or not ruamel.yaml.__with_libyaml__:  # there is no wheel of it for some platforms
        yield from YAML(typ="safe", pure=True).parse(file_text)
    else:
        yield from iter(ruamel.yaml.CBaseLoader(file_text).get_event, None)


class _Builder:
    def __init__(self, file_text: str, *, pure: bool) -> None:
        self.file_text = file_text
        self.events = _events(file_text, pure)
        self.anchors: dict[str, Node] = {}
        self.is_ours = True

    def stream(self) -> Node:
        self.is_ours = False
        starts = (event for event in self.events if isinstance(event, events.DocumentStartEvent))
        documents, size = [], 0
        for _ in starts:
            documents.append(node := self.node(next(self.events), 0))
            if (size := size + node.size) > MAX_VALUES:
                raise node.mistake(f"with its aliases expanded, the file passes the limit of {MAX_VALUES:,} values.")
        return Node([node for node in documents if not node.is_null], 1, 0, len(self.file_text), self.file_text)

    def document(self) -> Node:
        root = Node("", 1, 0, 0, self.file_text)
        for event in self.events:
            if isinstance(event, events.DocumentStartEvent):
                node = self.node(next(self.events), 0)
                if not (node.is_null or root.is_null):
                    raise Mistakes((event.start_mark.line + 1, "a second YAML document starts here. Remove the ---."))
                root = root if node.is_null else node
        return root

    def node(self, event: Any, depth: int) -> Node:
        node = Node("", event.start_mark.line + 1, event.start_mark.index, event.end_mark.index, self.file_text)
        if isinstance(event, events.AliasEvent):
            return self.alias(event.anchor, node)
        if depth > MAX_DEPTH:
            raise node.mistake(f"values are nested deeper than the limit of {MAX_DEPTH}.")
        if event.ctag is not None and str(event.ctag) != "tag:yaml.org,2002:str":
            node.tag = str(event.ctag)
        if node.tag and self.is_ours:
            raise node.mistake(
                "YAML reads an unquoted ! as a tag, and tags are not supported. Put the value in quotes."
            )
        if isinstance(event, events.ScalarEvent):
            node.value, node.style = event.value, event.style or ""
            node.size += len(event.value) // _CHARACTERS_A_VALUE
        else:
            self.collection(node, event, depth)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def alias(self, anchor: str, place: Node) -> Node:
        if (target := self.anchors.get(anchor)) is None:
            raise place.mistake(f"no anchor &{anchor} is complete before this alias. Quote a value that starts with *.")
        return replace(
            target, line=place.line, start=place.start, end=place.end, target=target, key=None, has_aliases=True
        )

    def collection(self, node: Node, opening: Any, depth: int) -> None:
        children = []
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            child = self.node(event, depth + 1)
            child.in_flow = bool(opening.flow_style)
            children.append(child)
            node.size, node.height = node.size + child.size, max(node.height, child.height + 1)
            node.has_aliases |= child.has_aliases
            if node.size > MAX_VALUES or node.height > MAX_DEPTH:
                limits = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
                raise child.mistake(f"with its aliases expanded, the file passes the limit of {limits}.")
        is_mapping = isinstance(opening, events.MappingStartEvent)
        node.value, node.end = _mapping(children, unique=self.is_ours) if is_mapping else children, event.end_mark.index
        node.style = ("{" if is_mapping else "[") if opening.flow_style else ""


def _mapping(children: list[Node], *, unique: bool) -> dict[str, Node]:
    entries: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise key.mistake("YAML reads this as a list or mapping where a name belongs. Put it in quotes.")
        if unique and key.value in entries:
            first = entries[key.value].key_line
            raise key.mistake(f'"{key.value}" is given twice, here and on line {first}. Remove or rename one.')
        value.key = key
        if value.start == value.end:
            # ruamel places a missing value at the next key.
            value.line, value.start, value.end = key.line, key.end, key.end
        entries[key.value] = value
    return _merged(entries.pop("<<")) | entries if "<<" in entries else entries


def _merged(node: Node) -> dict[str, Node]:
    merged: dict[str, Node] = {}
    for file_text in node.value if isinstance(node.value, list) else [node]:
        if not isinstance(file_text.value, dict):
            raise file_text.mistake("<< merges mappings, and this is not one.")
        merged |= {name: value for name, value in file_text.value.items() if name not in merged}
    return merged
