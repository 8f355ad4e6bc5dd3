import re

import pytest

from tests.support import newsroom
from tests.support.workspace import Workspace, with_two_times


def broken(tmp_path, *, records=False):
    work = Workspace.recorded(tmp_path, newsroom.selector_file("front.html", records=records))
    work.save(newsroom.front_page(rehash=True))
    return work


def test_the_picked_suggestion_is_adopted_even_when_it_is_not_the_first(tmp_path):
    work = broken(tmp_path)
    work.save(with_two_times())
    outcome = work.run("heal", "--interactive", "--only", "front.time", typed="9\n2\n")
    selector, values = re.search(r"^  2\) (.*)  \(count.*\n(.*)", outcome.output, re.MULTILINE).groups()
    row = outcome.rows["front.time"]
    assert (row["status"], row["new_selector"], row["chooser"]) == ("repaired", selector, "person")
    assert row["after_values"][0] in values
    assert work.run("check", "--only", "front.time").status == 0


def test_enter_takes_the_advice_and_s_skips(tmp_path):
    outcome = broken(tmp_path).run("heal", "--interactive", typed="\ns\n\n")
    assert (outcome.status, list(outcome.statuses.values())) == (1, ["repaired", "review", "repaired"])


def test_a_pick_must_pass_the_users_own_checks(tmp_path):
    work = broken(tmp_path)
    work.edit(f"'{newsroom.FRONT_SELECTORS['time']}'", f"{{selector: '{newsroom.FRONT_SELECTORS['time']}', count: 99}}")
    before = work.contents()
    assert work.run("heal", "--interactive", "--only", "front.time", typed="1\n").statuses == {"front.time": "review"}
    assert work.contents() == before


@pytest.mark.parametrize(("typed", "status", "questions"), [("1\n" * 5, "repaired", 5), ("s\n", "review", 1)])
def test_the_fields_are_asked_about_only_once_an_item_is_picked(tmp_path, typed, status, questions):
    outcome = broken(tmp_path, records=True).run("heal", "--interactive", typed=typed)
    assert (set(outcome.statuses.values()), outcome.output.count("Which one do you want")) == ({status}, questions)


def test_input_that_ends_early_writes_nothing(tmp_path):
    work = broken(tmp_path)
    before = work.contents()
    assert work.run("heal", "--interactive", typed="1\n").status == 130
    assert work.contents() == before


def undecided(tmp_path):
    work = broken(tmp_path)
    work.save(with_two_times())
    return work


@pytest.mark.parametrize(("accepted", "typed"), [("front.time", "1\n"), ("front.time=2", "2\n")])
def test_accept_takes_the_suggestion_that_has_that_number_at_the_prompt(tmp_path, accepted, typed):
    work = undecided(tmp_path)
    asked = work.run("heal", "--dry-run", "--interactive", "--only", "front.time", typed=typed).rows["front.time"]
    outcome = work.run("heal", "--accept", accepted)
    row = outcome.rows["front.time"]
    assert (outcome.status, row["new_selector"], row["chooser"]) == (0, asked["new_selector"], "person")
    assert work.run("check").status == 0
    before = work.contents()
    assert (work.run("heal", "--accept", accepted).status, work.contents()) == (0, before)


def test_accept_takes_no_hopeless_suggestion_and_nothing_in_its_place(tmp_path):
    work = broken(tmp_path)
    outcome = work.run("heal", "--accept", "front.time=5")
    assert list(outcome.statuses.values()).count("repaired") == 2
    assert (outcome.status, outcome.statuses["front.time"]) == (1, "review")


def test_an_accepted_item_brings_the_repairs_of_its_fields(tmp_path):
    work = broken(tmp_path, records=True)
    outcome = work.run("heal", "--accept", "front.item")
    assert set(outcome.statuses.values()) == {"repaired"}
    assert [name for name, row in outcome.rows.items() if row["chooser"] == "person"] == ["front.item"]


def test_fields_are_not_repaired_for_an_item_whose_pick_failed(tmp_path):
    outcome = broken(tmp_path, records=True).run("heal", "--accept", "front.item=2")
    assert set(outcome.statuses.values()) == {"review"}
    assert "found no suggestion 2" in outcome.why("front.item")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["front.tiem"], "Did you mean front.time?"),
        (["front"], "no selector file has such a field"),
        (["front.time=0"], "N from 1 to 5"),
        (["front.time=time"], "N from 1 to 5"),
        (["front.time", "--accept", "front.time=2"], "only one suggestion"),
        (["front.time", "--only", "front.headline"], "--only leaves this field out"),
    ],
)
def test_a_mistaken_accept_is_named(tmp_path, options, said):
    outcome = broken(tmp_path).run("heal", "--accept", *options)
    assert outcome.status == 2 and said in outcome.output


def test_accept_does_not_reach_a_namesake_in_another_file(tmp_path):
    work = undecided(tmp_path)
    work.file.with_name("twin.yml").write_bytes(work.file.read_bytes())
    assert "Name one of the files" in work.run("heal", "--accept", "front.time").output
