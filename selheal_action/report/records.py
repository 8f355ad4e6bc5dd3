"""Records as JSON, JSON Lines or CSV, in which a page's text stays text."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Literal

from selheal_action.files.typed_json import escaped
from selheal_action.report.plain import inert
from selheal_action.run.results import ORIGIN, FieldValue, Record

Format = Literal["json", "jsonl", "csv"]

# Without it, Excel reads UTF-8 in the machine's own code page.
BYTE_ORDER_MARK = "\ufeff"
# Spreadsheets for East Asian users also start a formula at the full-width signs.
_FORMULA = re.compile(r'[\s"]*[=+\-@＝＋－＠]')
# Where the decimal mark is a comma, a spreadsheet splits at semicolons. It then overlooks the quotes around a value,
# and starts a cell after each of these.
_CELL = re.compile(r"[^;\r\n]+")
_NUMBER = re.compile(r"[+-][.,]?\d+(?:[.,\xa0\u202f]\d+)*(?:[eE][+-]?\d+)?%?")
# Line breaks, and the marks that right-to-left text needs around its numbers, belong to the value.
_STRETCH = re.compile(r"[^\r\n\u061c\u200e\u200f]+")
# What JSON would leave as it is, and a terminal, a CI log or a reader of lines would act on.
_ACTIVE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|#(?=#(?:vso)?\[)")


class RecordWriter:
    """The text piece by piece, so that no record need be kept."""

    def __init__(self, columns: Iterable[str], form: Format) -> None:
        self._columns, self._form = list(dict.fromkeys((*ORIGIN, *columns))), form
        self.count = 0

    def opening(self) -> str:
        """The mark stands before `_page`, bare, so that a reader that does not expect it still finds every field."""
        if self._form == "csv":
            return f"{BYTE_ORDER_MARK}{self._columns[0]},{_line(self._columns[1:])}"
        return "[" if self._form == "json" else ""

    def add(self, record: Record) -> str:
        self.count += 1
        if self._form == "csv":
            return _line(map(record.get, self._columns))
        if self._form == "jsonl":
            return f"{_json(record)}\n"
        return "," * (self.count > 1) + _json([record], indent=2).removeprefix("[").removesuffix("\n]")

    def closing(self) -> str:
        return "\n" * bool(self.count) + "]\n" if self._form == "json" else ""


def render(records: Sequence[Record], columns: Iterable[str], form: Format) -> str:
    writer = RecordWriter(columns, form)
    return "".join([writer.opening(), *map(writer.add, records)]) + writer.closing()


def _json(data: object, indent: int | None = None) -> str:
    return escaped(_ACTIVE, json.dumps(data, ensure_ascii=False, indent=indent))


def _line(values: Iterable[FieldValue]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerow(map(_cell, values))
    return out.getvalue()


def _cell(value: FieldValue) -> str:
    values = value if isinstance(value, list) else [] if value is None else [value]
    text = _STRETCH.sub(lambda found: inert(found[0]), "\n".join(map(str, values)))
    return _CELL.sub(_as_text, text)


def _as_text(cell: re.Match[str]) -> str:
    return f"'{cell[0]}" if _FORMULA.match(cell[0]) and not _NUMBER.fullmatch(cell[0].strip()) else cell[0]
