"""Which tool a file belongs to, by its shape. A plain selector file costs one search, and loads no reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selheal_action.errors import FileError
from selheal_action.files.tools.home_assistant_folder import MAIN, SECRETS, folders

if TYPE_CHECKING:
    from selheal_action.files.tools.fivefilters import SiteConfig
    from selheal_action.files.tools.yaml_file import Reader, ToolFile

TEXT_SUFFIX = ".txt"
_OURS = re.compile(rb"""(?:^|\xef\xbb\xbf|\A\s*\{\s*)["']?pages["']?[ \t]*:""", re.MULTILINE)
# Every tool's file has one of these keys, or includes a file that does.
_MAYBE_THEIRS = re.compile(rb"""\b(?:channel|filters?|select|select_list)["']?[ \t]*:|!include""")


def is_selector_file(content: bytes) -> bool:
    return _OURS.search(content) is not None


def load(content: bytes, path: Path, defaults: Callable[[], Mapping[str, Any]]) -> ToolFile | SiteConfig | None:
    """None for a file of no other tool. Raises FileError."""
    if path.suffix.lower() == TEXT_SUFFIX:
        from selheal_action.files.tools import fivefilters

        return fivefilters.loads(content, path, defaults())
    if reader := _reader(content, path):
        from selheal_action.files.tools.yaml_file import ToolFile

        return ToolFile.loads(content, path, reader, defaults())
    return None


def belongs_to_a_tool(content: bytes, path: Path) -> bool:
    """Raises FileError for YAML that may be a tool's, and is not valid."""
    if path.suffix.lower() == TEXT_SUFFIX:
        from selheal_action.files.tools import fivefilters

        return fivefilters.recognises(content)
    return _reader(content, path) is not None


def files_of(content: bytes, path: Path) -> list[Path]:
    """The files of another tool that this one stands for: none, itself, or those that it includes."""
    if path.name == SECRETS:
        return []
    try:
        if b"!include" in content and path.suffix.lower() != TEXT_SUFFIX:
            from selheal_action.files.tools import home_assistant, yaml_file

            if (documents := yaml_file.YamlValue.documents(content, path)) and (
                files := home_assistant.files(documents)
            ):
                return files
        return [path] * belongs_to_a_tool(content, path)
    except FileError:
        return [path]  # so that loading it says what is wrong


def is_among_others(path: Path) -> bool:
    """Whether it is in a Home Assistant configuration, where most YAML holds no selector."""
    return (folders(path)[-1] / MAIN).is_file()


def secrets_of(path: Path) -> dict[str, set[str]]:
    """By environment variable, the values that a tool keeps apart from this file."""
    if not any((folder / SECRETS).is_file() for folder in folders(path)):
        return {}
    from selheal_action.files.tools import home_assistant_tags

    return home_assistant_tags.secrets(path)


def _reader(content: bytes, path: Path) -> Reader | None:
    if is_selector_file(content) or not _MAYBE_THEIRS.search(content):
        return None
    from selheal_action.files.tools import home_assistant, html2rss, urlwatch, yaml_file

    documents = yaml_file.YamlValue.documents(content, path)
    return next((tool.read for tool in (html2rss, urlwatch, home_assistant) if tool.recognises(documents)), None)
