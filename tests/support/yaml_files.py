"""Small selector files, written in a line or two."""

from pathlib import Path
from textwrap import dedent, indent

import pytest

from selheal_action.errors import FileError
from selheal_action.files.source import parse_source

PATH = Path("no-such-folder", "shop.yml")


def with_fields(fields, page=""):
    """The fields start on line 5, in a page named `shop`."""
    lines = indent(dedent(fields).strip("\n"), " " * 6) + "\n" + indent(dedent(page).strip("\n"), " " * 4)
    return f"pages:\n  shop:\n    url: https://shop.example/\n    fields:\n{lines.rstrip(chr(10))}\n"


def loaded(text):
    return parse_source(text if isinstance(text, bytes) else dedent(text).encode(), PATH)


def refusal(text):
    with pytest.raises(FileError) as caught:
        loaded(text)
    return caught.value


def selectors(text):
    pages = loaded(text).pages.values()
    return {(page.name, name): field.selector.text for page in pages for name, field in page.all_fields.items()}
