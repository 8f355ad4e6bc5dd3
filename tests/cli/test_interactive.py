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
    assert (set(outcome.statuses.values()), outcome.output.count("Adopt which")) == ({status}, questions)


def test_input_that_ends_early_writes_nothing(tmp_path):
    work = broken(tmp_path)
    before = work.contents()
    assert work.run("heal", "--interactive", typed="1\n").status == 130
    assert work.contents() == before
