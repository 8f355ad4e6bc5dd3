import json

import pytest

from tests.support import newsroom
from tests.support.workspace import Workspace

HEADLINE = newsroom.FRONT_SELECTORS["headline"]


@pytest.fixture
def work(tmp_path):
    return Workspace.recorded(tmp_path)


def test_recording_the_same_page_again_changes_nothing(work):
    before = work.contents()
    outcome = work.run("baseline")
    assert (outcome.status, set(outcome.statuses.values())) == (0, {"ok"})
    assert "3 recorded" in outcome.output
    assert work.contents() == before


def test_an_empty_required_field_is_refused_and_the_others_are_recorded(tmp_path):
    work = Workspace(tmp_path)
    work.save(newsroom.front_page())
    work.write(newsroom.selector_file("front.html").replace(HEADLINE, "p.gone"))
    outcome = work.run("baseline")
    assert (outcome.status, outcome.statuses["front.headline"]) == (1, "broken")
    assert set(work.entries()) == {"publisher", "time"}
    assert work.run("baseline", "--force", "--only", "front.headline").status == 1
    assert set(work.entries()) == {"publisher", "time"}


def test_a_field_that_fails_against_its_baseline_needs_force_with_only(work):
    old = work.entries()
    work.edit(HEADLINE, "footer a")
    refused = work.run("baseline")
    assert refused.status == 1
    assert "--force --only front.headline" in refused.why("front.headline")
    assert work.run("baseline", "--force").status == 2
    assert work.entries()["headline"] == old["headline"]

    assert work.run("baseline", "--force", "--only", "front.headline").status == 0
    assert work.entries()["headline"]["selector"] == "footer a"
    assert work.run("check").status == 0


def test_a_wall_or_a_missing_page_leaves_the_baseline_alone(work):
    before = work.baseline.read_bytes()
    work.save("<title>Just a moment...</title><h1>Checking your browser</h1><p>Verify you are human.</p>")
    assert work.run("baseline").status == 3
    assert work.run("baseline", "--force", "--only", "front").status != 0
    (work.file.parent / "front.html").unlink()
    assert work.run("baseline").status == 3
    assert work.baseline.read_bytes() == before


def test_no_baseline_is_written_when_nothing_works(tmp_path):
    work = Workspace(tmp_path)
    work.write(newsroom.selector_file("missing.html"))
    assert work.run("baseline").status == 3
    assert not work.baseline.exists()


def test_entries_of_removed_fields_and_pages_go_unless_only_is_given(work):
    work.edit("time:", "moment:")
    work.run("baseline", "--only", "front.moment")
    assert set(work.entries()) == {"headline", "publisher", "time", "moment"}
    work.run("baseline")
    assert set(work.entries()) == {"headline", "publisher", "moment"}
    work.edit("front:", "home:")
    work.run("baseline")
    assert list(json.loads(work.baseline.read_bytes())["pages"]) == ["home"]


def test_an_optional_field_that_is_absent_today_keeps_what_is_known_of_it(tmp_path):
    source = newsroom.selector_file("front.html") + "      alert: {selector: p.alert, optional: true}\n"
    front = newsroom.front_page().replace("<footer", '<p class="alert">Storm warning</p><footer')
    work = Workspace.recorded(tmp_path, source, front)
    work.save(newsroom.front_page())
    assert work.run("baseline").status == 0
    assert work.entries()["alert"]["profile"]["values"] == [["Storm warning"]]
    work.edit("pages:", "private: true\npages:")
    work.run("baseline")
    assert "Storm warning" not in work.baseline.read_text("utf-8")
