"""What Home Assistant's `!secret` and `!include` tags stand for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from selheal_action.errors import FileError
from selheal_action.files import disk
from selheal_action.files.tools.home_assistant_folder import MAIN, SECRETS, folders
from selheal_action.files.tools.yaml_file import YamlValue

_PREFIX = "SELHEAL_SECRET_"


def variable(secret: str) -> str:
    """The environment variable that stands for a `!secret`."""
    return _PREFIX + re.sub(r"\W", "_", secret.strip(), flags=re.ASCII).upper()


def secrets(path: Path) -> dict[str, set[str]]:
    """By variable, the values that a file's `!secret` may mean. The nearest `secrets.yaml` that has a name wins."""
    named: dict[str, str] = {}
    for file in (folder / SECRETS for folder in reversed(folders(path))):
        with suppress(FileError):  # whose message may quote a secret
            for document in YamlValue.documents(disk.read(file) or b"", file):
                named |= {name: value.text for name, value in document.entries.items() if value.is_text}
    found: dict[str, set[str]] = {}
    for name, text in named.items():
        found.setdefault(variable(name), set()).add(text)
    return found


class Includes:
    """Follows the `!include` tags, but not out of the configuration's folder. One file is read from memory."""

    def __init__(self, path: Path, documents: list[YamlValue]) -> None:
        self._top = folders(path)[-1]
        self._files = {path.resolve(): documents}
        self.missed: list[YamlValue] = []
        """The tags that lead nowhere, or outside."""

    def main(self) -> list[YamlValue]:
        return self._read(self._top / MAIN) or []

    def expanded(self, value: YamlValue, within: frozenset[Path] = frozenset()) -> Iterator[YamlValue]:
        """A value's items, with what they include in their place."""
        for item in value.items:
            if not item.node.tag.startswith("!include"):
                yield item
                continue
            target = Path(os.path.normpath(item.path.parent / str(item.node.value).strip()))
            for file in [target] if item.node.tag == "!include" else self._within(target):
                if file in within or (documents := self._read(file)) is None:
                    self.missed.append(item)
                    continue
                for document in documents:
                    yield from self.expanded(document, within | {file})

    def _within(self, folder: Path) -> list[Path]:
        if not self._is_inside(folder):
            return [folder]
        files = (file for file in sorted(folder.rglob("*.yaml")) if file.name != SECRETS)
        return [file for file in files if not any(part[0] == "." for part in file.relative_to(folder).parts)]

    def _is_inside(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self._top.resolve())

    def _read(self, file: Path) -> list[YamlValue] | None:
        if (real := file.resolve()) not in self._files:
            if file.name == SECRETS or not self._is_inside(file) or (content := disk.read(file)) is None:
                return None
            self._files[real] = YamlValue.documents(content, file)
        return self._files[real]
