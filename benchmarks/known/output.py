"""What a scraper would have written out for some pages."""

import csv
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from selheal_action.elements.shapes import spread
from selheal_action.files.earlier_output import read_output
from selheal_action.repair.known_rows import KnownRows
from selheal_action.repair.sample import Visit
from selheal_action.vocabulary.money import AMOUNT

SITE = "https://www.example.com/"


def columns_of(page, documents, *, cleaned=False):
    """A row for each record of a list, and for each detail page. Several values in one cell are on a line each."""
    columns = {name: [] for name in page.fields}
    for sample in Visit(page, documents).samples:
        found = {name: sample.found[name][1] for name in page.fields}
        if cleaned:
            found = {name: [_cleaned(page.fields[name], value) for value in values] for name, values in found.items()}
        cells = _records(sample, found) if page.kind == "list" else {n: ["\n".join(v)] for n, v in found.items()}
        for name in columns:
            columns[name] += cells[name]
    return columns


def rows_of(page, documents, *, cleaned=False, most=None):
    columns = columns_of(page, documents, cleaned=cleaned)
    return KnownRows({name: list(spread(cells, most)) if most else cells for name, cells in columns.items()})


def through_csv(columns):
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "output.csv")).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return KnownRows(read_output(path, columns).of_page("page"))


def _records(sample, found):
    """The commonest length is the list's. Another field's values go to the nearest row, and a lone one to every row."""
    numbers = sample.profiler.index.numbers
    places = {name: [numbers.get(element, 0) for element in sample.found[name][0]] for name in found}
    lengths = [len(values) for values in found.values()]
    spine = max(places.values(), key=lambda each: (len(each) > 1, lengths.count(len(each)), len(each)))
    cells = {}
    for name, values in found.items():
        if len(values) in (1, len(spine)):
            cells[name] = values * (len(spine) // len(values))
            continue
        rows = [[] for _ in spine]
        for place, value in zip(places[name], values, strict=True):
            rows[min(range(len(spine)), key=lambda row: abs(spine[row] - place))].append(value)
        cells[name] = ["\n".join(row) for row in rows]
    return cells


def _cleaned(field, value):
    if field.selector.attribute in ("href", "src"):
        return urljoin(SITE, value)
    if "price" in field.name and len(amounts := AMOUNT.findall(value)) == 1:
        digits = re.sub(r"[^\d.,]", "", amounts[0]).strip(".,")
        whole, cents = (found[1], found[2]) if (found := re.fullmatch(r"(.*)[.,](\d\d?)", digits)) else (digits, 0)
        return str(float(f"{re.sub('[.,]', '', whole)}.{cents}"))
    return value
