"""A tool's YAML file as a source: finding one's way in it, and changing just its selectors."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selheal_action.files.spec import EditResult, Excludes, FieldKey, PageSpec, Skipped
from selheal_action.files.tools.collector import Collector, Unsupported, header_name, literal
from selheal_action.files.yaml import tree
from selheal_action.files.yaml.edit import Route, edit_scalars
from selheal_action.page.selector import Selector


@dataclass(frozen=True)
class YamlValue:
    """A node, with its file and the way to it from the top."""

    node: tree.Node
    path: Path
    route: Route = ()

    @classmethod
    def documents(cls, content: bytes, path: Path) -> list[YamlValue]:
        with tree.blaming(path):
            return cls(tree.parse_stream(content), path).items

    @property
    def line(self) -> int:
        return self.node.line

    @property
    def entries(self) -> dict[str, YamlValue]:
        """Those that are not null."""
        found = self.node.entries.items()
        return {key: YamlValue(node, self.path, (*self.route, key)) for key, node in found if not node.is_null}

    @property
    def items(self) -> list[YamlValue]:
        """A list's items. Anything else stands for a list of one."""
        if not isinstance(self.node.value, list):
            return [self]
        return [YamlValue(node, self.path, (*self.route, i)) for i, node in enumerate(self.node.value)]

    def __contains__(self, key: str) -> bool:
        return key in self.node.entries

    def get(self, *keys: str) -> YamlValue | None:
        """The first of these that is given."""
        found = ((key, self.node.entries.get(key)) for key in keys)
        return next(
            (YamlValue(node, self.path, (*self.route, key)) for key, node in found if node and not node.is_null), None
        )

    @property
    def is_text(self) -> bool:
        return isinstance(self.node.value, str) and not self.node.tag

    @property
    def text(self) -> str:
        if not self.is_text:
            raise Unsupported(f"its {self.route[-1]} is {self.node.tag or 'a list or a mapping'}, not plain text")
        return str(self.node.value).strip()

    def text_of(self, *keys: str) -> str:
        return found.text if (found := self.get(*keys)) else ""

    def label(self, *keys: str) -> str:
        """The first of these that is plain text."""
        return next((found.text for key in keys if (found := self.get(key)) and found.is_text), "")

    def flag(self, key: str, *, default: bool = False) -> bool:
        return self.text_of(key).lower() in ("true", "yes", "on") if self.get(key) else default

    def number(self, key: str) -> int:
        if not re.fullmatch(r"[0-9]{0,6}", text := self.text_of(key)):
            raise Unsupported(f"its {key} is not a whole number from 0 up")
        return int(text or 0)

    def pairs(self, key: str) -> Iterator[tuple[str, YamlValue]]:
        if found := self.get(key):
            if not isinstance(found.node.value, dict):
                raise Unsupported(f"its {key} are not written out as a mapping")
            yield from found.entries.items()

    def headers(self, read: Callable[[YamlValue], str] = lambda value: literal(value.text)) -> dict[str, str]:
        return {header_name(name): read(value) for name, value in self.pairs("headers")}


Reader = Callable[[list[YamlValue], Collector], None]
"""Given a file's documents, it adds their pages to the collector."""


@dataclass(frozen=True)
class ToolFile:
    path: Path
    content: bytes
    pages: Mapping[str, PageSpec]
    skipped: tuple[Skipped, ...]
    reader: Reader

    @classmethod
    def loads(cls, content: bytes, path: Path, reader: Reader, defaults: Mapping[str, Any]) -> ToolFile:
        reader(YamlValue.documents(content, path), found := Collector())
        return cls(path, content, found.result(defaults)[0], tuple(found.skipped), reader)

    def edit(self, changes: Mapping[FieldKey, Selector], excludes: Excludes | None = None) -> EditResult:
        self.reader(YamlValue.documents(self.content, self.path), found := Collector())
        slots = found.result({})[1]
        wanted = [(key, slots[key].exclude, new.text) for key, (new,) in (excludes or {}).items()]
        refused = {}
        for key, selector in changes.items():
            old = self.pages[key[0]].all_fields[key[1]]
            try:
                if selector.text == old.selector.text:
                    continue
                if key not in slots:
                    raise Unsupported("the file gives it no selector that could be changed")
                new = old.with_selector(selector).selector
                if new.attribute != old.selector.attribute and not new.is_xpath:
                    raise Unsupported("the new selector reads another attribute")
                wanted.append((key, slots[key].route, slots[key].spell(new)))
            except Unsupported as reason:
                refused[key] = str(reason)
        edited = edit_scalars(self.content, wanted, tree.parse_stream)
        return EditResult(edited.content, refused | edited.refused)
