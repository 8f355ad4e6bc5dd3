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
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-][.,]?\d+(?:[.,\xa0\u202f]\d+)*(?:[eE][+-]?\d+)?%?")
# Line breaks, and the marks that right-to-left text needs around its numbers, belong to the value.
_STRETCH = re.compile(r"[^\r\n\u061c\u200e\u200f]+")
# What JSON would leave as it is, and a terminal, a CI log or a reader of lines would act on.
_ACTIVE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|#(?=#(?:vso)?\[)")


def render(records: Sequence[Record], columns: Iterable[str], form: Format) -> str:
    if form == "csv":
        return _csv(records, list(dict.fromkeys((*ORIGIN, *columns))))
    if form == "jsonl":
        return "".join(f"{_json(record)}\n" for record in records)
    return _json(records, indent=2) + "\n"


def _json(data: object, indent: int | None = None) -> str:
    return escaped(_ACTIVE, json.dumps(data, ensure_ascii=False, indent=indent))


def _csv(records: Sequence[Record], columns: Sequence[str]) -> str:
    """The mark stands before `_page`, bare, so that a reader that does not expect it still finds every field."""
    out = io.StringIO()
    out.write(f"{BYTE_ORDER_MARK}{columns[0]},")
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(map(_cell, columns[1:]))
    writer.writerows([_cell(record.get(column)) for column in columns] for record in records)
    return out.getvalue()


def _cell(value: FieldValue) -> str:
    values = value if isinstance(value, list) else [] if value is None else [value]
    text = _STRETCH.sub(lambda found: inert(found[0]), "\n".join(map(str, values)))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
