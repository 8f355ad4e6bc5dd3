"""What earlier pull requests said, as `heal --pr` passes it to a run."""

from dataclasses import replace

import pytest

from selheal_action.files import baseline_file
from selheal_action.run.results import History, Repair
from selheal_action.run.runner import run
from selheal_action.run.scope import Only
from selheal_action.run.settings import RunSettings
from tests.support import newsroom
from tests.support.workspace import Workspace


def heal(work, history, **settings):
    before = work.contents()
    result = run([work.file], RunSettings("heal", write=False, **settings), {work.file: history}, lambda *_: None)
    assert work.contents() == before
    return result.files[0]


def repairs(result):
    return frozenset(Repair(row.page, row.field, row.old_selector, row.new_selector) for row in result.fields)


@pytest.fixture
def work(tmp_path):
    work = Workspace.recorded(tmp_path, newsroom.selector_file("front.html", records=True))
    work.save(newsroom.front_page(rehash=True))
    return work


@pytest.fixture
def first(work):
    return heal(work, History())


@pytest.fixture
def offer(work, first):
    return History(repairs(first), baseline_file.loads(first.rewrite.baseline, work.baseline))


def test_offered_repairs_stand_unchanged_while_the_content_moves_on(work, first, offer):
    work.save(newsroom.front_page(rehash=True, day=5))
    second = heal(work, offer)
    assert {(row.status, row.kept) for row in second.fields} == {("repaired", True)}
    assert second.rewrite == first.rewrite


def test_an_outage_or_only_takes_no_offered_repair_back(work, first, offer):
    assert heal(work, offer, only=Only(("front.item", "front.time"))).rewrite == first.rewrite
    (work.file.parent / "front.html").unlink()
    outage = heal(work, offer)
    assert {(row.status, row.kept) for row in outage.fields} == {("unchecked", True)}
    assert outage.rewrite == first.rewrite


def test_the_old_selectors_working_again_leaves_nothing_to_offer(work, offer):
    work.save(newsroom.front_page())
    result = heal(work, offer)
    assert ({row.status for row in result.fields}, result.rewrite) == ({"ok"}, None)


@pytest.mark.parametrize("selector", ["p.stale", "p >"])
def test_an_offered_repair_that_does_not_hold_is_searched_for_again(work, offer, selector):
    entries = offer.offered_baseline.pages["front"].fields
    entries["headline"] = replace(entries["headline"], selector=selector)
    rows = {row.field: row for row in heal(work, offer).fields}
    assert (rows["headline"].status, rows["headline"].kept, rows["headline"].after_count) == ("repaired", False, 13)
    assert rows["item"].kept


def test_a_rejected_repair_is_not_adopted_even_from_an_unfinished_run(work, first):
    rejected = frozenset(repair for repair in repairs(first) if repair.field == "time")
    for _ in range(2):
        result = heal(work, History(rejected=rejected))
        assert rejected.isdisjoint(repairs(result))
        assert result.fields[0].status == "repaired"
        work.baseline.write_bytes(first.rewrite.baseline)
