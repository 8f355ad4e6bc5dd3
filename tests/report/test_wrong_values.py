"""What each report says of a selector that matches the wrong thing."""

import html
import re
from pathlib import Path

import pytest

from selheal_action.choosers.decision import local_decision
from selheal_action.page.selector import Selector
from selheal_action.repair.results import Proposal, Suggestion
from selheal_action.report import markdown, terminal
from selheal_action.run.results import FieldResult, FileResult, RunResult
from selheal_action.wording import preview
from tests.support import newsroom
from tests.support.workspace import Workspace

SHARED = "https://static.shop.example/catalogue/spring-collection/kitchen-and-dining/pictures/large/original/v2/"


@pytest.fixture
def work(tmp_path):
    workspace = Workspace.recorded(tmp_path)
    workspace.save(newsroom.front_page(extra_div=True))
    return workspace


@pytest.mark.parametrize("command", [["check"], ["heal", "--dry-run"]])
def test_todays_values_are_under_the_old_with_few_reasons(work, command):
    outcome = work.run(*command)
    row = outcome.rows["front.publisher"]
    assert set(row["broken_values"]) - set(newsroom.front_values()["publisher"])
    before, now = (re.escape(row[key][0][:8]) for key in ("before_values", "broken_values"))
    assert re.search(f'before  "{before}.*\n +now  "{now}', outcome.output)
    assert all(len(each["reasons"]) <= 3 for each in outcome.rows.values())


def test_the_review_page_has_them(work, tmp_path):
    row = work.run("heal", "--report-html", tmp_path / "review.html").rows["front.publisher"]
    shown = re.findall(r"<b>Now</b>.*?</ul>", html.unescape((tmp_path / "review.html").read_text("utf-8")), re.DOTALL)
    assert any(row["broken_values"][0] in each for each in shown)


def test_a_private_page_shows_none(work):
    work.edit("    fields:", "    private: true\n    fields:")
    row = work.run("check").rows["front.publisher"]
    assert (row["status"], row["broken_values"]) == ("broken", [])


def file_with(status, before, now):
    row = FieldResult("shop", "image", 3, status, "img", "a img", 1, 1, 1, before_values=before, broken_values=now)
    return FileResult(Path("shop.yml"), (row,))


def texts(before, now):
    return (
        "\n".join(line.text for line in terminal.lines(RunResult([file_with("broken", before, now)]))),
        markdown.pull_request_body(file_with("repaired", before, now)),
        next(markdown.troubles(file_with("review", before, now).fields))[1],
    )


def test_long_values_are_cut_where_they_agree():
    for text in texts((SHARED[:88] + "/kettle.jpg",), (SHARED[:88] + "/blank.gif",)):
        assert "kettle.jpg" in text and "blank.gif" in text and "https://" in text


def test_a_value_that_the_site_cut_short_shows_its_end():
    shown = terminal.samples(
        ["Harbour wall repairs are to begin before the…", "Ferry fares stay frozen until next summer", "B"]
    )
    assert ' the…"' in shown and 'summer"' in shown and "begin" not in shown


def test_samples_that_differ_only_far_in_still_differ():
    names = ("kettle", "teapot", "grater")
    shown = preview([[f"{SHARED}{SHARED}{name}.jpg?{'w=800&' * 30}" for name in names]])
    assert all(name in each and len(each) < 110 for name, each in zip(names, shown, strict=True))
    assert all(name in terminal.samples(shown) for name in names)


def test_a_long_value_that_has_not_changed_is_shown_as_it_was(tmp_path):
    source = "pages:\n  front:\n    url: front.html\n    fields:\n      text: p\n"
    row = Workspace.recorded(tmp_path, source, f"<h1>Tea</h1><p>{'Tea is served. ' * 20}</p>").run("check")
    assert row.rows["front.text"]["before_values"] == row.rows["front.text"]["after_values"] != []


def decision(confidence, objection=None):
    best = Suggestion(Selector.parse("b"), confidence, 1, reasons=("it is the page's headline",), objection=objection)
    return local_decision(Proposal((best,), 0.9, ("it overlaps another field", "it lies elsewhere")))


def test_a_refusal_gives_only_what_decided_it():
    assert decision(0.99, "its values are struck out").reasons == ("the suggestion's values are struck out",)
    assert decision(0.5).reasons[1:] == ("the suggestion overlaps another field",)
    assert decision(0.99).held("jev picked another").reasons == ("jev picked another",)
