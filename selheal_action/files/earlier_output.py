"""`--known FILE`: what a scraper wrote before it broke, as CSV, JSON or JSON Lines."""

from __future__ import annotations

import ast
import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

from w3lib.encoding import read_bom

from selheal_action.errors import FileError
from selheal_action.page.text import tidy

MAX_OUTPUT_BYTES = 50_000_000
MAX_ROWS = 300_000
# Workbooks, gzip, Parquet and SQLite.
_NOT_TEXT = (b"PK\3\4", b"\xd0\xcf", b"\x1f\x8b", b"PAR1", b"SQLite format")
_DELIMITERS = ",;\t|"
# A title, a note or Excel's `sep=` may stand above the header.
_ABOVE_HEADER = 30
_PAGE_COLUMN = "_page"
_NO_VALUE = frozenset({"None", "null", "NULL", "nan", "NaN", "#N/A"})
# Brackets and commas, and the comments and Markdown fences that pasted text comes with.
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]]|(?:```|//|#).*)*+")
_IS_JSON = re.compile(_BETWEEN_OBJECTS.pattern + r'\{\s*["}]')
# A spreadsheet is kept from reading text as a formula or a number by an apostrophe, or by `="..."`.
_GUARDED = re.compile(r"""'(\s*[=+\-@].*)|="(.*)\"""", re.DOTALL)

Cells = Mapping[str, object]


@dataclass(frozen=True, eq=False)
class Output:
    """The rows that have a value for one of some fields. Several values are on a line each."""

    columns: dict[str, list[str]]
    pages: list[str]
    """The page that each row names. It is empty for a row that names none."""
    titles: frozenset[str]

    def of_page(self, page: str) -> dict[str, list[str]]:
        """The cells of each field that has any."""
        own = list(map({page, ""}.__contains__, self.pages))
        return {name: cells for name, column in self.columns.items() if any(cells := list(compress(column, own)))}

    def has_titles_of(self, page: str) -> bool:
        return any(_plain(f"{page}.{name}") in self.titles for name in self.columns)


def read_output(path: Path, fields: Collection[str], page: str = "") -> Output:
    """A column's title is a field's name, with or without `page` before it. Raises FileError."""
    names = _Names(fields, page)
    columns: dict[str, list[str]] = {name: [] for name in fields}
    pages: list[str] = []
    known: dict[str, str] = {}
    for number, row in enumerate(_rows(path, names), 1):
        if number > MAX_ROWS:
            raise FileError(path, None, f"this is past the limit of {MAX_ROWS:,} rows. Keep the newest")
        cells = {name: _text(row.get(name)) for name in fields}
        if any(cells.values()) and isinstance(owner := row.get(_PAGE_COLUMN), str | None):
            pages.append(known.setdefault(owner, owner) if owner else "")
            for name, cell in cells.items():
                columns[name].append(known.setdefault(cell, cell) if len(cell) < 12 else cell)
    return Output(columns, pages, frozenset(names.seen))


class _Names:
    def __init__(self, fields: Collection[str], page: str) -> None:
        self._fields = {_plain(spelling): name for name in fields for spelling in (f"{page}.{name}", name)}
        self.seen: set[str] = set()

    def field_for(self, title: str) -> str | None:
        self.seen.add(plain := _plain(title))
        return self._fields.get(plain)


def _rows(path: Path, names: _Names) -> Iterator[Cells]:
    """Each row's cells, by the name of their field."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_OUTPUT_BYTES + 1)
    except OSError as error:
        raise FileError(path, None, f"can't be read: {error.strerror}") from None
    if len(content) > MAX_OUTPUT_BYTES:
        raise FileError(path, None, f"this is past the limit of {MAX_OUTPUT_BYTES // 10**6} MB. Keep the newest rows")
    if content.startswith(_NOT_TEXT):
        raise FileError(path, None, "this is not text. Save it as CSV, JSON or JSON Lines")
    encoding, mark = read_bom(content)
    text = io.TextIOWrapper(io.BytesIO(content[len(mark or b"") :]), encoding or "utf-8")
    try:
        is_json = _IS_JSON.match(text.read(4096))
        text.seek(0)
        yield from _json_rows(path, text.read(), names) if is_json else _csv_rows(path, text, names)
    except UnicodeDecodeError:
        raise FileError(path, None, 'this is not in UTF-8. In a spreadsheet, save it as "CSV UTF-8"') from None


def _json_rows(path: Path, text: str, names: _Names) -> Iterator[Cells]:
    """One object at a time, so that lines, an array, and the arrays of several runs end to end are all the same."""
    decoder, at = json.JSONDecoder(strict=False), 0
    fields: dict[str, str | None] = {_PAGE_COLUMN: _PAGE_COLUMN}

    def rows_in(value: object) -> Iterator[Cells]:
        if isinstance(value, dict):
            fields.update({key: names.field_for(key) for key in value.keys() - fields.keys()})
            yield {name: cell for key, cell in value.items() if (name := fields[key])}
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            if isinstance(inner, dict | list):
                yield from filter(None, rows_in(inner))

    while (at := _BETWEEN_OBJECTS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(text, at)
            yield from rows_in(value)
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, getattr(error, "pos", at)) + 1
            raise FileError(path, line, f"this is not valid JSON: {getattr(error, 'msg', 'it is too deep')}") from None


def _csv_rows(path: Path, text: io.TextIOWrapper, names: _Names) -> Iterator[Cells]:
    """The header is the row that names the most fields, which settles the delimiter too."""
    csv.field_size_limit(MAX_OUTPUT_BYTES)
    opening = [line[:100_000] for line in islice(text, _ABOVE_HEADER)]
    headers = [(_cells(line, each), number, each) for number, line in enumerate(opening) for each in _DELIMITERS]
    if not headers:
        return
    header, above, delimiter = max(
        headers, key=lambda each: (len({*map(_plain, filter(names.field_for, each[0]))}), -each[1], len(each[0]))
    )
    fields = [_PAGE_COLUMN if title == _PAGE_COLUMN else names.field_for(title) for title in header]
    if twice := next((name for name in fields if name and fields.count(name) > 1), None):
        raise FileError(path, above + 1, f"two columns are named {twice}. Rename or remove one")
    text.seek(0)
    for cells in csv.reader(islice(text, above + 1, None), delimiter=delimiter, skipinitialspace=True):
        # Each run that appends to a file writes the header again. In a row that is too long, the cells have slipped.
        if cells not in (header, ["```"]) and not any(map(str.strip, cells[len(header) :])):
            yield {name: cell for name, cell in zip(fields, cells, strict=False) if name}


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def _text(cell: object) -> str:
    if isinstance(cell, str):
        cell = cell.strip()
        if cell[:2] in ("['", '["', "[]"):  # a list, as Python's csv module and pandas write one
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return _text(ast.literal_eval(cell))
        guarded = _GUARDED.fullmatch(cell)
        return "" if cell in _NO_VALUE else (guarded[1] or guarded[2]).strip() if guarded else cell
    if isinstance(cell, list):
        return "\n".join(filter(None, (tidy(_text(each)) for each in cell)))
    return _text(str(cell)) if isinstance(cell, int | float) and not isinstance(cell, bool) else ""
