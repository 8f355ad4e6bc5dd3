import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parsel import Selector

from selheal_action.files.source import load_source
from tests.support import newsroom
from tests.support.workspace import Workspace, with_two_times

HEADLINE = newsroom.FRONT_SELECTORS["headline"]
REDESIGNED = newsroom.front_page(rehash=True)


@pytest.fixture
def work(tmp_path):
    work = Workspace.recorded(tmp_path)
    work.save(REDESIGNED)
    return work


def selector_of(work, name):
    return load_source(work.file).pages["front"].all_fields[name].selector.text


def test_the_rewritten_file_yields_the_stories_in_the_users_own_scraper(work):
    outcome = work.run("heal")
    assert (outcome.status, set(outcome.statuses.values())) == (0, {"repaired"})
    row = outcome.rows["front.headline"]
    assert (row["before_count"], row["broken_count"], row["after_count"], row["chooser"]) == (13, 0, 13, "local")
    assert (row["old_selector"], row["new_selector"]) == (HEADLINE, selector_of(work, "headline"))
    assert row["reasons"][0] == "the old selector matches nothing"
    found = Selector(REDESIGNED).css(row["new_selector"]).xpath("string()").getall()
    assert found == newsroom.front_values()["headline"]
    assert work.run("check").status == 0


def test_an_item_is_repaired_together_with_its_fields(tmp_path):
    work = Workspace.recorded(tmp_path, newsroom.selector_file("front.html", records=True))
    work.save(REDESIGNED)
    before = work.contents()
    for alone in ("front.item", "front.headline"):
        assert work.run("heal", "--only", alone).statuses == {alone: "review"}
    assert work.contents() == before
    assert set(work.run("heal").statuses.values()) == {"repaired"}
    assert work.run("check").status == 0


def test_a_dry_run_reports_the_repairs_writes_none_and_needs_a_person(work):
    before = work.contents()
    outcome = work.run("heal", "--dry-run")
    assert (outcome.status, set(outcome.statuses.values())) == (1, {"repaired"})
    assert work.contents() == before


def test_only_repairs_just_that_field_and_keeps_the_other_entries(work):
    old = work.entries()
    assert work.run("heal", "--only", "front.time").statuses == {"front.time": "repaired"}
    assert selector_of(work, "headline") == HEADLINE
    assert work.entries()["headline"] == old["headline"]


def test_heal_false_gets_a_suggestion_and_no_repair(work):
    work.edit(f"'{HEADLINE}'", f"{{selector: '{HEADLINE}', heal: false}}")
    outcome = work.run("heal")
    assert (outcome.status, outcome.statuses["front.headline"], outcome.statuses["front.time"]) == (
        1,
        "review",
        "repaired",
    )
    assert outcome.rows["front.headline"]["new_selector"]
    assert "heal: false" in outcome.why("front.headline")
    assert selector_of(work, "headline") == HEADLINE


@pytest.mark.parametrize("history", ["no repository", "no commit", "committed"])
def test_a_persons_uncommitted_selector_is_not_overwritten_until_it_is_committed(work, history):
    if history == "no commit":
        work.git("init", "--quiet")
    if history == "committed":
        work.commit()
    work.edit(HEADLINE, "p.my-guess")
    outcome = work.run("heal")
    assert (outcome.statuses["front.headline"], outcome.statuses["front.time"]) == ("review", "repaired")
    assert "not committed" in outcome.why("front.headline")
    assert selector_of(work, "headline") == "p.my-guess"
    work.commit()
    assert work.run("heal").statuses["front.headline"] == "repaired"


def test_a_repair_that_is_not_committed_yet_is_no_persons_change(work):
    work.commit()
    work.run("heal")
    work.save(newsroom.front_page(h3=True))
    assert work.run("heal").statuses["front.headline"] == "repaired"


def test_taking_back_a_committed_repair_is_a_persons_change(work):
    work.run("heal")
    work.commit()
    work.edit(selector_of(work, "headline"), HEADLINE)
    assert work.run("heal").statuses["front.headline"] == "review"
    assert selector_of(work, "headline") == HEADLINE


def test_an_edit_that_would_change_another_page_goes_to_review(tmp_path):
    source = newsroom.selector_file("front.html").replace("headline: '", "headline: &shared '")
    work = Workspace(tmp_path)
    work.save(newsroom.front_page(), "archive.html")
    work.save(newsroom.front_page())
    work.write(source + "  archive:\n    url: archive.html\n    fields:\n      headline: *shared\n")
    work.run("baseline")
    old = work.entries()
    work.save(REDESIGNED)
    outcome = work.run("heal")
    assert [outcome.statuses[name] for name in ("front.headline", "archive.headline")] == ["review", "ok"]
    assert "anchor" in outcome.why("front.headline")
    assert work.entries()["headline"] == old["headline"]
    assert work.entries()["time"] != old["time"]


def test_the_review_page_shows_the_fetched_page(work, tmp_path):
    review = tmp_path / "reports" / "review.html"
    work.save(with_two_times())
    outcome = work.run("heal", "--report-html", review)
    assert newsroom.ranking_headlines()[0] in review.read_text("utf-8")
    assert len(outcome.rows["front.time"]["suggestions"]) >= 2


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(
    records=st.booleans(),
    change=st.fixed_dictionaries(
        {"rehash": st.booleans(), "extra_div": st.booleans(), "h3": st.booleans(), "day": st.integers(0, 5)}
    ),
    removed=st.sampled_from(["", "time", "span"]),
)
def test_healing_twice_changes_nothing_more(tmp_path_factory, records, change, removed):
    work = Workspace.recorded(tmp_path_factory.mktemp("twice"), newsroom.selector_file("front.html", records=records))
    page = Selector(newsroom.front_page(**change))
    page.css(f"main {removed or 'nothing'}").drop()
    work.save(page.get())
    first, healed = work.run("heal"), work.contents()
    second = work.run("heal")
    assert work.contents() == healed
    assert second.statuses == {name: status.replace("repaired", "ok") for name, status in first.statuses.items()}
