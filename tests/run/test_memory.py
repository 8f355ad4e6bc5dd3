from contextlib import chdir

import pytest

from selheal_action.files.source import load_file
from selheal_action.run.memory import recall
from selheal_action.run.settings import RunSettings
from selheal_action.run.task import PageTask
from tests.support import newsroom
from tests.support.workspace import Workspace


@pytest.fixture
def work(tmp_path):
    work = Workspace.recorded(tmp_path)
    work.save(newsroom.front_page(day=5))
    work.commit()
    assert work.run("heal", "--memory", "cache").status == 0
    return work


def remembered(work):
    loaded = load_file(work.file)
    settings = RunSettings("heal", memory=work.root / "cache")
    with chdir(work.root):
        return recall(PageTask(work.file, loaded.source.pages["front"], loaded.baseline.pages["front"], settings))


def test_a_healthy_run_is_remembered_outside_git(work):
    assert remembered(work)["headline"] == newsroom.front_values(5)["headline"]
    assert work.git("status", "--porcelain") == ""


def test_a_page_with_any_broken_field_is_not_remembered(work):
    before = remembered(work)
    work.save(newsroom.front_page(day=9, h3=True))
    assert work.run("check", "--memory", "cache", "--only", "front.time").status == 0
    assert remembered(work) == before


def test_memory_is_forgotten_when_its_baseline_entry_changes(work):
    work.run("baseline", "--only", "front.headline")
    assert set(remembered(work)) == {"publisher", "time"}


def test_a_page_that_becomes_private_is_forgotten(work):
    work.edit("pages:", "private: true\npages:")
    work.run("check", "--memory", "cache")
    assert list((work.root / "cache").glob("*.json")) == []


@pytest.mark.parametrize("damage", ["", "[1]", "7", '{"a'])
def test_damaged_memory_costs_nothing(work, damage):
    next((work.root / "cache").glob("*.json")).write_text(damage)
    assert remembered(work) == {}


def test_memory_that_cannot_be_written_is_only_a_note(work):
    outcome = work.run("check", "--memory", "selectors/front.html/cache")
    assert outcome.status == 0
    assert "memory was not written" in outcome.output
