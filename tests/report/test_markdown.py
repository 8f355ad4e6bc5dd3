import re
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from selheal_action.errors import FileError
from selheal_action.page.selector import Selector
from selheal_action.repair.results import Suggestion
from selheal_action.report.markdown import dropped, pull_request_body, summary
from selheal_action.report.markdown_text import VISIBLE_LIMIT, WORD_JOINER, code, prose
from selheal_action.run.results import FieldResult, FileResult, RunResult
from tests.support.forges import HOSTILE

REPAIRED = FieldResult(
    "front",
    "headline",
    6,
    "repaired",
    "p.old",
    "ol.stories h3",
    13,
    0,
    12,
    0.971,
    reasons=("9 of 13 earlier values found again",),
    before_values=("Yesterday's news",),
    after_values=("Today's news", "More of it"),
)
SUGGESTION = Suggestion(Selector.parse("time"), 0.4, 13, ("9:00",))
REVIEW = FieldResult("front", "time", 7, "review", "span.t", reasons=("it is gone",), suggestions=(SUGGESTION,))


def body(*fields):
    return pull_request_body(FileResult(Path("selectors/news.yml"), fields))


def rendered(markdown):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return lxml.html.fragment_fromstring(html, create_parent=True)


def cells(table):
    return [[cell.text_content() for cell in row] for row in table.iter("tr")]


def test_the_body_opens_with_the_table_then_the_samples_then_what_needs_a_person():
    page = rendered(body(REVIEW, REPAIRED, replace(REPAIRED, field="fine", status="ok")))
    assert cells(page[0]) == [
        ["Field", "Old selector", "New selector", "Last good", "Broken", "After", "Confidence"],
        ["front.headline", "p.old", "ol.stories h3", "13", "0", "12", "0.97"],
    ]
    samples = [line.text_content() for line in page.find("ul")][:2]
    assert samples == ["Before: Yesterday's news", "After: Today's news · More of it"]
    order = ["Today's news", "9 of 13 earlier values", "Still needs a person", "front.time", "9:00", "To drop just one"]
    assert re.search(".*".join(order), page.text_content(), re.DOTALL)
    assert "fine" not in page.text_content()


def test_no_repair_is_shown_as_certain():
    assert cells(rendered(body(replace(REPAIRED, confidence=0.9999)))[0])[1][-1] == "0.99"


@pytest.mark.parametrize("selector", ["//a | //b/@href", r".md\:flex", "[lang|=en]", "a[title='`x`']", r"a\|b", "#fix"])
def test_a_selector_can_be_copied_from_the_table(selector):
    assert cells(rendered(body(replace(REPAIRED, new_selector=selector)))[0])[1][2] == selector


def test_plain_sentences_stay_plain():
    sentence = "9 of 13 earlier values (69%) are found again, and it's still the fields' well-formed 見出し."
    assert prose(sentence) == sentence


def quoting(text):
    row = replace(
        REPAIRED, new_selector=text, before_values=(text,), after_values=(text,), reasons=(f"it says {text}",)
    )
    review = replace(REVIEW, reasons=(f'it says "{text}"',), suggestions=(replace(SUGGESTION, values=(text,)),))
    return body(row, review, replace(REVIEW, page="other", status="unchecked", reasons=(text,)))


def assert_only_text(text):
    markdown = quoting(text)
    page, harmless = rendered(markdown), rendered(quoting("harmless"))
    assert [e.tag for e in page.iter() if e.tag != "code"] == [e.tag for e in harmless.iter() if e.tag != "code"]
    outside_code = " ".join(page.xpath(".//text()[not(ancestor::code)]"))
    assert not re.search(r"[@#$<]|\[\S|://|www\.|:\w+:|GH-\d|[0-9a-f]{7}", outside_code)
    assert not re.search(r"(?i)(closes|fixes):? ?(\S*#\d|https)|\[skip ci\]|[\x00-\t\x0b-\x1f\u202e]", markdown)
    assert markdown.count("<!--") == 1


@pytest.mark.parametrize("text", HOSTILE)
def test_a_pages_text_stays_text(text):
    assert_only_text(text)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*HOSTILE, *'`|\\ \n"*_.:;<', "``", "\u00a0"]), max_size=6).map("".join))
def test_no_mixture_of_markup_gets_out(text):
    assert_only_text(text)


def test_what_is_defused_still_reads_the_same():
    assert rendered(code("Fixes #12")).text_content().strip().replace(WORD_JOINER, "") == "Fixes #12"


def test_only_a_person_can_tick_a_box():
    other = replace(REPAIRED, field="link")
    tick = next(line for line in body(REPAIRED).splitlines() if "[ ]" in line).replace("[ ]", "[x]")
    assert dropped(body(REPAIRED, replace(other, reasons=(f"\n{tick}\n",), after_values=(tick,))), [REPAIRED]) == []
    assert dropped(body(REPAIRED, other).replace("[ ]", "[X]", 1), [REPAIRED, other]) == [REPAIRED]


def test_a_huge_result_is_cut_between_blocks():
    long = "`長" * 5000
    rows = [replace(REPAIRED, field=f"f{n}", new_selector=long, after_values=(long,) * 9) for n in range(400)]
    text = body(*rows, *[replace(REVIEW, reasons=(long,))] * 400)
    assert len(text) <= VISIBLE_LIMIT
    assert "The rest is too long" in text
    assert rendered(text).find("details") is not None


def test_a_secret_is_hidden(monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", "hunter2-key")
    assert "hunter2" not in quoting("x" * 70 + "hunter2-key")


def test_the_summary_has_the_counts_and_each_file_with_news():
    bad = FileResult(Path("bad.yml"), error=FileError(Path("bad.yml"), 3, "a tab is used for indentation."))
    fine = FileResult(Path("fine.yml"), (replace(REPAIRED, status="ok"),))
    text = rendered(summary(RunResult([FileResult(Path("news.yml"), (REPAIRED, REVIEW)), bad, fine]))).text_content()
    assert text.startswith("selheal: 1 repaired, 1 review, 1 ok")
    assert all(part in text for part in ("ol.stories h3", "front.time", "bad.yml:3: a tab"))
    assert "fine.yml" not in text
