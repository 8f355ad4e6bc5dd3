from pathlib import Path

import pytest

import selheal_action as api
from selheal_action.files.source import load_source
from tests.support.paged_shop import page
from tests.support.server import Site

NEXT = '<a rel="next" href="?page=2">More</a>'


@pytest.fixture
def init(project, selheal):
    """The page that `init` writes for a list with these values, and its first record."""

    def run(values, *options, after=""):
        cards = "".join(f'<li><h2>Lamp {"abcdef"[n]}</h2><b class="v">{each}</b></li>' for n, each in enumerate(values))
        markup = page(f"<ul>{cards}</ul>{after}")
        with Site({"/": markup}) as site:
            selheal("init", site.url(), "--field=name=Lamp a", f"--field=v={values[0]}", *options)
            assert selheal("check").exit_code == 0
        (path,) = Path("selectors").glob("*.yml")
        return load_source(path).pages["main"], api.load(path)["main"].extract(markup)[0]

    return run


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("1.21{},50 €", 1211.5),
        ("1{}.04.2026", "2026-04-11"),
        ("1{}. März 2026", "2026-03-11"),
        ("481{}", "4811"),
        ("1.{}.26", "1.1.26"),
        ("Gala {}. Mai 2026", "Gala 1. Mai 2026"),
        ("ab {}9 €", "ab 19 €"),
    ],
)
def test_a_value_gets_a_type_only_if_that_loses_nothing(init, form, value):
    assert init([form.format(n) for n in range(1, 6)])[1] == {"name": "Lamp a", "v": value}


def test_prices_in_several_currencies_stay_text(init):
    assert init(["$15", "€16", "$17", "$18"])[1]["v"] == "$15"


@pytest.mark.parametrize(("options", "name"), [([], "next_page"), (["--field=more=?page=2"], "more")])
def test_a_list_with_a_next_link_is_ready_to_crawl(init, options, name):
    written, record = init(["red", "green", "blue", "black"], *options, after=NEXT)

    assert (written.next, written.fields[name].optional, list(record)) == (name, False, ["name", "v", name])
    assert record[name] == f"{written.urls[0]}?page=2"
