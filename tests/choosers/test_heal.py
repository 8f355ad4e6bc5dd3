"""The choosers through the real command, on the news site's front page."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from lxml import html

from selheal_action.cli.main import main
from tests.choosers.test_jev import MOST_BYTES
from tests.support import newsroom
from tests.support.models import holding

FIELDS = list(newsroom.FRONT_SELECTORS)


@pytest.fixture
def heal(tmp_path, monkeypatch):
    """Heal after all three changes, and give the exit status and the report's rows."""
    monkeypatch.chdir(tmp_path)
    Path("news.yml").write_text(newsroom.selector_file("front.html"), encoding="utf-8")
    Path("front.html").write_text(newsroom.front_page(), encoding="utf-8")
    assert CliRunner().invoke(main, ["baseline", "news.yml"]).exit_code == 0
    Path("front.html").write_text(newsroom.front_page(rehash=True, extra_div=True, h3=True, day=1), encoding="utf-8")

    def run(*options):
        result = CliRunner().invoke(main, ["--traceback", "heal", "news.yml", "--json", "report.json", *options])
        return result, json.loads(Path("report.json").read_text(encoding="utf-8"))["fields"]

    return run


def knowing(instructions, options):
    """A model that is right."""
    (name,) = (name for name in FIELDS if f'"{name}"' in instructions)
    right = {"matches": 13, "values": newsroom.front_values(1)[name][:3]}
    return next(label for label, option in options.items() if label != "NONE" and right.items() <= option.items())


def test_three_fields_are_repaired_with_one_small_request(heal, model):
    model.pick = knowing
    result, rows = heal("--chooser", model.name)
    assert result.exit_code == 0
    assert [(row["status"], row["after_count"], row["chooser"]) for row in rows] == [("repaired", 13, model.name)] * 3
    (body,) = model.bodies
    assert len(body) <= MOST_BYTES
    assert f"{model.name}: 1 request" in result.output


def test_a_model_that_wants_the_sidebar_changes_no_selector(heal, model):
    model.pick = holding(*newsroom.ranking_headlines())
    result, rows = heal("--chooser", model.name)
    assert (result.exit_code, [row["status"] for row in rows]) == (1, ["review"] * 3)
    assert Path("news.yml").read_text(encoding="utf-8") == newsroom.selector_file("front.html")


def test_an_overloaded_service_leaves_the_local_repairs(heal, jev):
    jev.failure = 529, {"detail": "Overloaded"}
    result, rows = heal("--chooser", "jev")
    assert (result.exit_code, [(row["status"], row["chooser"]) for row in rows]) == (0, [("repaired", "local")] * 3)
    assert "the local result is used: jev is overloaded" in result.output


def test_the_review_page_boxes_what_heal_adopted(heal):
    heal("--report-html", "review.html")
    shown = html.document_fromstring(html.parse("review.html").find(".//iframe").get("srcdoc"))
    values = newsroom.front_values(1)
    expected = sorted(value for name in FIELDS for value in values[name])
    assert sorted(element.text_content() for element in shown.find_class("adopted")) == expected
