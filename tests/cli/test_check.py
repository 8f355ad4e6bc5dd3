import re
import shutil

import pytest

from tests.support import newsroom
from tests.support.workspace import Workspace


@pytest.fixture
def work(tmp_path):
    return Workspace.recorded(tmp_path)


def test_other_stories_on_the_same_layout_are_ok_and_no_file_changes(work):
    work.save(newsroom.front_page(day=5))
    before = work.contents()
    for command in ("check", "heal"):
        outcome = work.run(command)
        assert (outcome.status, outcome.output.splitlines()[0][-6:]) == (0, ": 3 ok")
    assert work.contents() == before


def test_a_break_is_reported_with_its_counts_and_not_repaired(work):
    work.save(newsroom.front_page(rehash=True))
    before = work.contents()
    outcome = work.run("check")
    row = outcome.rows["front.headline"]
    assert (outcome.status, row["status"], row["before_count"], row["broken_count"]) == (1, "broken", 13, 0)
    assert (row["file"], row["line"], row["new_selector"]) == ("selectors/news.yml", 6, None)
    assert work.contents() == before


def test_a_field_with_no_baseline_is_new_and_needs_a_person(work):
    work.baseline.unlink()
    for command in ("check", "heal"):
        outcome = work.run(command)
        assert (outcome.status, set(outcome.statuses.values())) == (1, {"new"})
        assert "selheal baseline" in outcome.output
    assert not work.baseline.exists()


def test_one_bad_file_or_page_does_not_stop_the_others_and_the_worst_status_wins(work):
    folder = work.file.parent
    (folder / "away.yml").write_text("pages: {away: {url: nowhere.html, fields: {title: h1}}}")
    assert work.run("check").status == 3
    (folder / "unrecorded.yml").write_text("pages: {fresh: {url: front.html, fields: {title: h1}}}")
    assert work.run("check").status == 1
    (folder / "bad.yml").write_text("pages:\n  p:\n    url: front.html\n    fields:\n      title: 'h1 >'\n")
    outcome = work.run("check")
    assert outcome.status == 2
    assert "bad.yml:5: " in outcome.output
    assert [(error["file"], error["line"]) for error in outcome.report["errors"]] == [("selectors/bad.yml", 5)]
    assert [outcome.statuses[name] for name in ("away.title", "front.time", "fresh.title")] == [
        "unchecked",
        "ok",
        "new",
    ]


def test_a_damaged_baseline_is_a_bad_file_and_is_not_overwritten(work):
    work.baseline.write_text("<<<<<<< ours\n")
    for command in ("check", "heal", "baseline"):
        outcome = work.run(command)
        assert outcome.status == 2
        assert "news.lock.json:1: " in outcome.output
    assert work.baseline.read_text() == "<<<<<<< ours\n"


def test_a_page_past_a_limit_is_unchecked(work):
    work.save("<div>" * 100_000)
    outcome = work.run("heal")
    assert (outcome.status, set(outcome.statuses.values())) == (3, {"unchecked"})
    assert "limit" in outcome.why("front.time")


def test_only_keeps_just_the_named_fields_and_refuses_an_unknown_one(work):
    assert list(work.run("check", "--only", "front.time").statuses) == ["front.time"]
    assert len(work.run("check", "--only", "front").statuses) == 3
    slip = work.run("check", "--only", "front.tiem")
    assert slip.status == 2
    assert "Did you mean front.time?" in slip.output


def test_page_stands_in_for_the_address(work, tmp_path):
    elsewhere = tmp_path / "from the scraper.html"
    elsewhere.write_text(newsroom.front_page(rehash=True), "utf-8")
    assert work.run("check", "--page", f"front={elsewhere}").statuses["front.time"] == "broken"
    for wrong in (f"frnot={elsewhere}", "front=missing.html", "front"):
        assert work.run("check", "--page", wrong).status == 2


def test_page_is_refused_when_two_files_have_that_page(work):
    shutil.copy(work.file, work.file.with_name("other.yml"))
    outcome = work.run("heal", "--page", "front=selectors/front.html")
    assert outcome.status == 2
    assert "both have this page" in outcome.output


def test_shards_split_the_files_and_a_new_file_moves_none(work):
    def split():
        reports = [work.run("check", "--shard", f"{index}/3").report for index in (1, 2, 3)]
        return [{row["file"] for row in report["fields"]} for report in reports]

    for number in range(11):
        shutil.copy(work.file, work.file.with_name(f"site-{number}.yml"))
    before = split()
    assert all(before)
    assert sum(map(len, before)) == len(set.union(*before)) == 12
    shutil.copy(work.file, work.file.with_name("a-new-one.yml"))
    assert [files - {"selectors/a-new-one.yml"} for files in split()] == before


@pytest.mark.parametrize("shard", ["0/3", "4/3", "3", "a/b", "1/0"])
def test_a_shard_that_makes_no_sense_is_bad_usage(work, shard):
    assert work.run("check", "--shard", shard).status == 2


def test_a_pages_text_cannot_steer_the_terminal(tmp_path):
    front = newsroom.front_page().replace("北浜新聞", "\x1b[2J##[error]")
    work = Workspace.recorded(tmp_path, front=front)
    work.save(newsroom.front_page(rehash=True))
    output = work.run("check").output
    assert "[error]" in output
    assert "\x1b" not in output
    assert "##[" not in output


@pytest.mark.parametrize("option", ["--json", "--report-html"])
def test_a_report_never_overwrites_a_selector_file_or_baseline(work, option):
    before = work.contents()
    for path in (work.file, work.baseline):
        process = work.start("heal", option, str(path))
        assert "a file name for the report" in process.communicate()[0]
        assert process.returncode == 2
    assert work.contents() == before


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999", "1e200", "9" * 400], ids=lambda text: text[:9])
@pytest.mark.parametrize("place", [r'"total": ', r'"counts": \['])
def test_a_baseline_with_an_impossible_number_is_damaged(tmp_path, place, number):
    work = Workspace.recorded(tmp_path)
    work.baseline.write_text(re.sub(rf"({place})[\d.]+", rf"\g<1>{number}", work.baseline.read_text("utf-8")), "utf-8")
    work.save(newsroom.front_page(rehash=True))
    outcome = work.run("heal")
    assert (outcome.status, "the baseline is damaged at pages.front" in outcome.output) == (2, True)
