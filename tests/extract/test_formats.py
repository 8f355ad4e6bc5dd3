import csv
import io
import json

import pytest

from selheal_action.report.records import render

ACTIVE = "a\x1b[2Jb\x9b\u202e\u2028 ##[error]x\n::error::y"


def cell(value, name="a"):
    header, row = csv.reader(io.StringIO(render([{name: value}], [name], "csv"), newline=""))
    return header[2], row[2]


@pytest.mark.parametrize("value", ["=1+1", "+A1", "-1+2", "-", "@SUM(A1)", "  =1", "＝1+1"])
def test_a_formula_stays_text(value):
    assert cell(value, name=value) == (f"'{value}", f"'{value}")


@pytest.mark.parametrize("value", ["a;=1+1;b", "a\n=1+1;", "-1.5\r=1", 'a;"=1+1";', "a; @A1;", ["a", "+A1"]])
def test_no_formula_starts_where_a_spreadsheet_splits_at_semicolons(value):
    text = render([{"a": value}], ["a"], "csv")
    cells = [each.lstrip('" ') for row in csv.reader(io.StringIO(text, newline=""), delimiter=";") for each in row]
    assert not any(each.startswith(("=", "+", "@")) for each in cells)
    assert any(each.startswith("'") for each in cells)


@pytest.mark.parametrize(
    "value",
    [
        "-1\n-2; -3",
        'a, "b"; c',
        "one\ntwo",
        "1+1=2",
        "-1.5",
        "+1",
        "-1.234,50",
        "-2e-3",
        "-12%",
        "見出し",
        "\u200f١٢ ر.س",
    ],
)
def test_any_other_value_is_as_it_was(value):
    assert cell(value)[1] == value


def test_lists_and_absent_values_have_a_cell():
    assert [cell(value)[1] for value in (["a", "b"], [], None, ["=1"])] == ["a\nb", "", "", "'=1"]


def test_no_records_still_give_a_valid_file():
    assert [render([], ["a"], form) for form in ("json", "jsonl", "csv")] == ["[]\n", "", '\ufeff_page,"_url","a"\r\n']


@pytest.mark.parametrize("form", ["json", "jsonl", "csv"])
def test_nothing_acts_on_a_terminal_or_a_log(form):
    text = render([{"a": ACTIVE}], ["a"], form)
    assert not any(sign in text for sign in ("\x1b", "\x9b", "\u202e", "\u2028", "##[", "\n::"))


def test_json_is_exact_all_the_same():
    assert json.loads(render([{"a": ACTIVE}], ["a"], "jsonl")) == {"a": ACTIVE}
