import shutil
from pathlib import Path

import pytest

from tests.support import shop
from tests.support.workspace import Workspace

STORIES = ("Rain at last in the north", "A bridge opens", "Prices fall again", "The library stays open late")
ROWS = "".join(
    f'<li class="story"><h3>{title}</h3><a href="/{n}">Read more</a></li>' for n, title in enumerate(STORIES)
)
PAGE = f"<html><title>News</title><body><h1>News</h1><ul>{ROWS}</ul><table><tr><td>12 degrees</td></tr></table>"
SOURCE = """\
pages:
  front:
    url: front.html
    item: li.story
    fields:
      title: h3
      link: a::attr(href)
"""


@pytest.fixture
def work(tmp_path):
    return Workspace.recorded(tmp_path, SOURCE, PAGE)


def test_a_sound_file_takes_one_line_and_nothing_changes(work):
    work.commit()
    before = work.contents()
    outcome = work.run("lint")
    assert (outcome.status, outcome.output) == (0, "1 selector file: 0 problems, 0 warnings\n")
    assert outcome.statuses == {"front.item": "ok", "front.title": "ok", "front.link": "ok"}
    assert work.contents() == before


def test_every_mistake_of_a_bad_file_is_shown_and_the_other_files_are_still_linted(work):
    work.file.with_name("bad.yml").write_text(SOURCE.replace("h3", "#title").replace("a::attr(href)", "a["))
    outcome = work.run("lint")
    assert outcome.status == 2
    assert "bad.yml:6: title: the selector is empty." in outcome.output
    assert "bad.yml:7: link: 'a[' is not valid CSS" in outcome.output
    assert [error["line"] for error in outcome.report["errors"]] == [6, 7]
    assert set(outcome.statuses.values()) == {"ok"}


def test_bad_defaults_are_named_once(work):
    work.file.with_name("other.yml").write_text(SOURCE)
    work.file.with_name("_defaults.yml").write_text("robot: false\n")
    outcome = work.run("lint")
    assert (outcome.status, outcome.output.count("_defaults.yml:1: unknown key")) == (2, 1)


def test_a_baseline_in_conflict_is_a_bad_file(work):
    work.baseline.write_text("<<<<<<< HEAD\n" + work.baseline.read_text("utf-8"), "utf-8")
    outcome = work.run("lint")
    assert outcome.status == 2 and "news.lock.json:1: the baseline holds merge-conflict markers" in outcome.output


def test_a_missing_baseline_is_said_once_and_makes_every_field_new(work):
    work.baseline.unlink()
    outcome = work.run("lint")
    assert (outcome.status, set(outcome.statuses.values())) == (1, {"new"})
    assert outcome.output.count("the baseline news.lock.json is missing") == 1


def test_a_baseline_out_of_step_is_mended_by_the_command_that_lint_names(work):
    work.edit("title: h3", "heading: h3")
    work.edit("a::attr", "li a::attr")
    outcome = work.run("lint")
    assert outcome.status == 1
    assert [(f["level"], f["line"], f["field"], f["message"].split(".")[0]) for f in outcome.report["findings"]] == [
        ("warning", None, None, "the baseline still has front"),
        ("new", 6, "heading", "it has no baseline yet"),
        ("warning", 7, "link", "the baseline was recorded for a::attr(href)"),
    ]
    assert work.run("baseline").status == 0
    assert work.run("lint").report["findings"] == []


def test_a_repair_that_reached_only_the_baseline(work):
    work.baseline.write_bytes(
        work.baseline.read_bytes().replace(b'"selector": "h3"', b'"replaces": "h3", "selector": "h4"')
    )
    outcome = work.run("lint")
    assert outcome.status == 0 and "holds a repair, h4, that this file lacks" in outcome.why("front.title")


def test_text_left_in_the_baseline_of_a_page_that_became_private(work):
    work.write("private: true\n" + SOURCE)
    outcome = work.run("lint")
    assert outcome.status == 1 and "the baseline holds its text" in outcome.why("front.title")
    assert work.run("baseline").status == 0
    assert work.run("lint").status == 0
    assert STORIES[0] not in work.baseline.read_text("utf-8")


@pytest.mark.parametrize("name", ["news", "ニュース [eu]"])
def test_a_baseline_that_git_does_not_track(work, name):
    work.file.rename(work.file.with_stem(name))
    work.baseline.rename(work.baseline.with_name(f"{name}.lock.json"))
    assert "git" not in work.run("lint").output
    (work.root / ".gitignore").write_text("*.json\n")
    work.commit()
    outcome = work.run("lint")
    assert outcome.status == 0 and f"warning: git does not track the baseline {name}.lock.json" in outcome.output
    work.git("add", "--force", "selectors")
    assert work.run("lint").report["findings"] == []


def test_selectors_are_run_against_saved_pages(work):
    work.edit("title: h3", "title: h2")
    work.edit("link: a::attr(href)", "link: {selector: a::attr(href), count: 9}")
    work.write(work.file.read_text() + "      heat: {selector: table > tbody > tr > td, scope: page}\n")
    outcome = work.run("lint")
    assert outcome.status == 1
    assert "news.yml:6: broken: front.title: on front.html, the selector finds nothing." in outcome.output
    assert "it gives 4 values, and count asks for 9" in outcome.why("front.link")
    assert "Without it, it matches: table tr > td" in outcome.why("front.heat")


def test_a_broken_item_is_not_blamed_on_its_fields(work):
    work.edit("li.story", "li.card")
    assert work.run("lint").statuses == {"front.item": "broken", "front.title": "ok", "front.link": "ok"}


def test_one_odd_page_among_the_saved_ones_is_no_failure(work):
    work.save(PAGE, "second.html")
    work.save(PAGE.replace("h3", "p"), "odd.html")
    work.edit("url: front.html", "urls: [front.html, second.html, odd.html]")
    assert work.run("lint").status == 0


def test_a_missing_saved_page_could_not_be_checked(work):
    work.edit("front.html", "gone.html")
    outcome = work.run("lint")
    assert (outcome.status, set(outcome.statuses.values())) == (3, {"unchecked"})


def test_a_credential_that_is_written_out_is_named_but_not_shown(work):
    work.write("private: false\nheaders: {Authorization: Bearer hunter2}\n" + SOURCE)
    outcome = work.run("lint")
    assert "the Authorization header's value is in the file" in outcome.output
    assert "hunter2" not in outcome.output + str(outcome.report)


def test_only(work):
    work.edit("title: h3", "title: h2")
    outcome = work.run("lint", "--only", "front.link")
    assert (outcome.status, outcome.statuses, outcome.report["findings"]) == (0, {"front.link": "ok"}, [])
    assert work.run("lint", "--only", "front.lnk").status == 2


def test_a_baseline_stands_for_its_selector_file_once(work):
    assert work.run("lint", work.baseline, "selectors/news.yml").output.startswith("1 selector file:")


def test_lint_needs_no_secret_and_loads_neither_the_model_nor_the_http_stack(work):
    live = "pages: {a: {url: '${SELHEAL_URL}', fields: {b: c}}, d: {feed: 'https://a.invalid/', fields: {e: f}}}"
    work.file.with_name("live.yml").write_text(live)
    heavy = ("numpy", "httpx", "httpcore", "ssl", "pydantic", "git", "jinja2", "feedparser")
    process = work.start("lint", prelude=f"import sys; sys.modules.update(dict.fromkeys({heavy}))")
    output = process.communicate()[0]
    assert (process.returncode, output.splitlines()[-1]) == (1, "2 selector files: 1 problem, 0 warnings"), output


def test_a_released_baseline_gets_one_warning_until_it_is_recorded_again(tmp_path):
    work, tests = Workspace(tmp_path), Path(__file__).parents[1]
    shutil.copytree(tests / "files" / "format-1", work.file.parent, dirs_exist_ok=True)
    shutil.copytree(tests.parent / "selectors" / "pages", work.file.parent / "pages")
    outcome = work.run("lint")
    assert (outcome.status, outcome.output.count("The next `selheal baseline` adds it")) == (0, 1)
    assert work.run("baseline").status == 0
    assert "lacks newer evidence" not in work.run("lint").output


def test_a_new_baseline_lacks_nothing_for_an_absent_or_computed_field(tmp_path):
    more = "      badge: {selector: .badge, optional: true}\n      links: {xpath: count(.//a)}\n"
    assert "0 warnings" in Workspace.recorded(tmp_path, SOURCE + more, PAGE).run("lint").output


def test_the_warning_goes_though_an_optional_field_is_absent_that_day(tmp_path):
    source = "pages: {front: {url: front.html, fields: {price: .price, badge: {selector: .badge, optional: true}}}}"
    work = Workspace.recorded(tmp_path, source, shop.listing(count=9).replace('class="badge"', "", 4))
    work.baseline.write_text(work.baseline.read_text().replace('"template"', '"unknown"'))
    assert "lacks newer evidence" in work.run("lint").output
    work.save(shop.listing(shop.CARD.replace("$badge", "")))
    assert work.run("baseline").status == 0
    assert "lacks newer evidence" not in work.run("lint").output
    assert "Only a few left" in work.baseline.read_text()
