import pytest

from selheal_action.files.paths import baseline_of
from selheal_action.files.source import load_source
from selheal_action.publish.remote_state import repair_of
from selheal_action.publish.versions import Version
from selheal_action.report.markdown import pull_request_body
from selheal_action.run.results import FieldResult, FileResult
from tests.support.workspace import Workspace

PARAGRAPHS = [
    f"<p>On day {n} the council met again to talk about the harbour wall, and the ferry that can't land.</p>"
    for n in range(6)
]
AD = '<div class="ad">Anzeige: Jetzt günstig fliegen</div>'
SOURCE = """pages:
  front:
    url: front.html
    fields:
      title: h1
      body:
        selector: div.body
        exclude: {exclude}  # noise
"""


def article(noise, box="body"):
    text = "".join([*PARAGRAPHS[:3], noise, *PARAGRAPHS[3:]])
    return (
        '<!DOCTYPE html><html><head><title>Harbour</title></head><body><nav><a href="/">Home</a></nav>'
        f'<main><h1>The harbour wall</h1><div class="{box}">{text}</div></main><footer>The Post</footer></body></html>'
    )


def recorded(folder, noise=AD, exclude=".ad"):
    return Workspace.recorded(folder, SOURCE.format(exclude=exclude), article(noise))


@pytest.mark.parametrize(("old", "new"), [(".ad", ".promo"), ("[.share, .ad]", "[.share, .promo]")])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (AD, '<aside class="promo">Anzeige: Jetzt günstig fliegen</aside>'),
        (AD, '<div class="promo">Anzeige: Neue Sofas für den ganzen Winter</div>'),
        ('<div class="ad"><b class="slot">航空券</b></div>', '<div class="promo"><b class="slot">ソファ</b></div>'),
    ],
)
def test_a_renamed_ad_is_noticed_and_its_exclude_rewritten_in_place(tmp_path, before, after, old, new):
    work = recorded(tmp_path, before, old)
    work.save(article(after))

    assert work.run("check").statuses["front.body"] == "broken"
    outcome = work.run("heal")

    assert outcome.statuses["front.body"] == "repaired"
    assert "div.body (exclude: " in outcome.output
    assert outcome.rows["front.body"]["new_exclude"][-1] == ".promo"
    assert work.file.read_text("utf-8") == SOURCE.format(exclude=new)
    assert work.run("check").status == 0


def test_the_report_quotes_the_noise_that_is_back(tmp_path):
    work = recorded(tmp_path)
    work.save(article(AD.replace('"ad"', '"promo"')))

    assert 'is still there: "Anzeige: Jetzt günstig fliegen"' in work.run("check").output


@pytest.mark.parametrize("other", ["", '<blockquote class="pull">We can wait no longer</blockquote>'])
def test_a_day_with_no_ad_is_ordinary_and_the_ad_is_not_forgotten(tmp_path, other):
    work = recorded(tmp_path)
    work.save(article(other))
    assert work.run("check").status == 0

    work.run("baseline")
    work.save(article(AD.replace('"ad"', '"promo"')))

    assert work.run("check").statuses["front.body"] == "broken"


@pytest.mark.parametrize(
    "noise", ['<div class="box">Tickets für den Zoo im Mai</div>', "<p>Anzeige: Jetzt günstig fliegen</p>"]
)
def test_noise_that_is_uncertain_or_has_only_a_place_goes_to_review(tmp_path, noise):
    work = recorded(tmp_path)
    work.save(article(noise))

    assert work.run("heal").statuses["front.body"] == "review"
    assert work.file.read_text("utf-8") == SOURCE.format(exclude=".ad")


def test_a_selector_and_its_exclude_are_repaired_together(tmp_path):
    work = recorded(tmp_path)
    work.save(article(AD.replace('"ad"', '"promo"'), box="story-body"))

    work.run("heal")

    body = load_source(work.file).pages["front"].fields["body"]
    assert (body.selector.text, body.exclude_texts) == (".story-body", (".promo",))


def test_a_pull_request_shows_the_new_exclude_and_can_carry_it_to_another_base(tmp_path):
    work = recorded(tmp_path)

    def version():
        return Version(work.file, work.file.read_bytes(), baseline_of(work.file).read_bytes())

    base = version()
    work.save(article(AD.replace('"ad"', '"promo"')))
    work.run("heal")
    row = FieldResult(
        "front", "body", 7, "repaired", "div.body", "div.body", old_exclude=(".ad",), new_exclude=(".promo",)
    )

    assert version().repairs_to(base, ()) == {repair_of(row)}
    assert base.with_repairs({repair_of(row): version()}).content == version().content
    assert "div.body (exclude: .promo)" in pull_request_body(FileResult(work.file, (row,)))


def test_an_accepted_suggestion_brings_its_exclude(tmp_path):
    work = recorded(tmp_path)
    work.save(article('<div class="box">Tickets für den Zoo im Mai</div>'))

    assert work.run("heal", "--accept", "front.body").status == 0
    assert work.file.read_text("utf-8") == SOURCE.format(exclude=".box")
