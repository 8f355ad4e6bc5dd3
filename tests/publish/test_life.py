"""A pull request's life, through the real command, on the GitHub stand-in and on a real Gitea."""

import os
import subprocess
import sys

import pytest

from selheal_action.publish.forges.base import Forge
from tests.support.forges import BASELINE, BRANCH, DOWN, FILE, shop_page

REDESIGN = {"title": "h2.product-name", "price": "b.product-price"}
ANOTHER = {"title": "p.heading", "price": "em.amount"}


def break_books(team, **markup):
    team.site["/books"] = shop_page(**markup or REDESIGN)


def open_one(team, **markup):
    break_books(team, **markup)
    team.heal()
    return team.pull


def during_the_run(team, act):
    """Do something after selheal has looked at the forge, and before it publishes."""
    page, pending = team.site.pages["/books"], [act]

    def answer(request):
        while pending:
            pending.pop()()
        return page

    team.site["/books"] = answer


def test_a_broken_selector_becomes_a_pull_request_and_check_passes_once_it_is_merged(team):
    break_books(team)
    assert team.selheal("check").exit_code == 1
    output = team.heal().output

    pull = team.pull
    assert pull["html_url"] in output
    assert (pull["title"], pull["head"]["ref"], pull["base"]["ref"]) == (
        f"Repair 2 selectors in {FILE}",
        BRANCH,
        "main",
    )
    assert pull["body"].startswith("| Field | Old selector | New selector | Last good | Broken | After | Confidence |")
    assert "| 10 | 0 | 10 |" in pull["body"]
    assert team.changed_files() == [BASELINE, FILE]
    assert "# as printed on the cover" in team.show()
    assert team.issues("all") == []

    team.forge.merge(pull["number"])
    team.clone()
    assert team.selheal("check").exit_code == 0
    team.heal()
    assert team.pulls() == []


def test_a_healthy_run_publishes_nothing(team):
    team.heal()
    assert team.forge.activity() == []


def test_a_rerun_is_silent_while_the_offered_selectors_hold(team):
    pull = open_one(team)
    before = team.forge.activity()
    break_books(team, **REDESIGN, day=3)
    team.write("scraper.py", "print('the base has moved on')\n")
    team.push()
    team.clone("--depth=1")
    assert pull["html_url"] in team.heal().output
    assert team.forge.activity() == before


def test_a_new_repair_updates_it_in_place(team):
    first = open_one(team, title=REDESIGN["title"])
    assert team.offered() == ["books.title"]
    break_books(team)
    team.heal()
    assert team.pull["number"] == first["number"]
    assert team.offered() == ["books.title", "books.price"]
    assert first["body"].splitlines()[2] == team.pull["body"].splitlines()[2]
    assert team.pull["title"].startswith("Repair 2 selectors")
    assert team.show().count("span.price") == 1
    assert team.git("rev-parse", "FETCH_HEAD^") == team.tip("main")


@pytest.mark.parametrize(("name", "old", "new"), [(FILE, "nightly", "hourly"), (BASELINE, "{", "{ ")])
def test_a_change_to_its_files_on_the_base_rebuilds_it(team, name, old, new):
    first = open_one(team)
    team.edit(old, new, name=name)
    team.clone()
    team.heal()
    assert team.pull["number"] == first["number"]
    assert ("hourly" in team.show()) == (name == FILE)
    assert team.git("rev-parse", "FETCH_HEAD^") == team.tip("main")
    assert team.offered() == ["books.title", "books.price"]


def test_an_update_keeps_the_repairs_of_a_page_that_is_down(team):
    open_one(team)
    repaired_books = team.show().partition("maps:")[0]
    team.site["/books"], team.site["/maps"] = DOWN, shop_page(**REDESIGN)
    team.heal(status=3)
    assert team.offered() == ["books.title", "books.price", "maps.title", "maps.price"]
    assert team.show().startswith(repaired_books)


@pytest.mark.parametrize("how", ["commit", "amend"])
def test_a_branch_that_a_person_has_committed_to_is_never_overwritten(team, how):
    pull = open_one(team, title=REDESIGN["title"])
    team.visit(BRANCH)
    team.write("notes.txt", "Checked by hand.\n")
    team.git("add", "notes.txt")
    team.git("commit", *(["--amend", "--no-edit"] if how == "amend" else ["-m", "Add notes"]))
    team.git("push", "--force", "origin", "HEAD")
    theirs = team.tip()

    break_books(team)
    team.heal()
    assert "`books.price` has a repair" in team.dashboard["body"]
    assert "books.title" not in team.dashboard["body"]
    team.site["/books"] = shop_page()
    team.heal()
    assert team.pull["body"] == pull["body"]
    team.close(pull)
    break_books(team, **ANOTHER)
    team.heal()
    assert "Delete that branch" in team.dashboard["body"]
    assert (team.tip(), team.pulls()) == (theirs, [])


def test_a_persons_correction_stands_and_once_merged_frees_the_branch(team):
    pull = open_one(team, title=REDESIGN["title"])
    offered = next(line for line in team.show().splitlines() if "cover" in line)
    team.edit(offered, "      title: main h2.product-name", branch=BRANCH)
    before = team.forge.activity()
    team.heal()
    assert team.forge.activity() == before

    team.forge.merge(pull["number"])
    team.clone()
    break_books(team)
    team.heal()
    assert team.offered() == ["books.price"]
    assert "main h2.product-name" in team.show()


def test_a_commit_made_during_a_run_is_not_overwritten(team):
    open_one(team, title=REDESIGN["title"])
    break_books(team)
    during_the_run(team, lambda: team.edit("nightly", "hourly", branch=BRANCH))
    assert "left as it is" in team.heal().output
    assert team.tip() == team.git("rev-parse", "HEAD")


@pytest.mark.parametrize("end", ["close", "merge"])
def test_one_that_ends_during_a_run_is_not_opened_again(team, end):
    pull = open_one(team)
    during_the_run(team, lambda: team.close(pull) if end == "close" else team.forge.merge(pull["number"]))
    team.heal()
    assert team.pulls() == []


@pytest.mark.parametrize("delete_branch", [False, True])
def test_a_rejected_repair_is_not_offered_again_but_a_different_one_is(team, delete_branch):
    team.close(open_one(team))
    if delete_branch:
        team.git("push", "origin", "--delete", BRANCH)
    team.heal(status=1)
    assert team.pulls() == []
    assert "`books.title`" in team.dashboard["body"]

    break_books(team, **ANOTHER)
    team.heal()
    assert team.offered() == ["books.title", "books.price"]
    assert team.issues() == []


def test_reopening_takes_a_rejection_back(team):
    pull = open_one(team)
    team.close(pull)
    team.call("PATCH", f"pulls/{pull['number']}", state="open")
    team.heal()
    assert team.pull["body"] == pull["body"]


def tick(team, field):
    body = team.pull["body"].replace(f"- [ ] Drop `{field}`", f"- [x] Drop `{field}`")
    team.call("PATCH", f"pulls/{team.pull['number']}", body=body.replace("\n", "\r\n"))


def test_a_ticked_repair_is_dropped_for_good(team):
    pull = open_one(team)
    tick(team, "books.price")
    team.heal(status=1)
    assert team.offered() == ["books.title"]
    assert team.show().count("span.price") == 2

    team.forge.merge(pull["number"])
    team.clone()
    team.heal(status=1)
    assert team.pulls() == []


def test_dropping_the_last_repair_closes_it(team):
    open_one(team, title=REDESIGN["title"])
    tick(team, "books.title")
    for _ in range(2):
        team.heal(status=1)
        assert team.pulls() == []


def test_a_repair_that_a_person_took_out_before_merging_does_not_come_back(team):
    pull = open_one(team)
    offered = next(line for line in team.show().splitlines() if "cover" in line)
    team.edit(offered, "      title: h3.title", branch=BRANCH)
    team.forge.merge(pull["number"])
    team.clone()
    team.heal(status=1)
    assert team.pulls() == []


def test_it_closes_when_the_old_selectors_work_again_and_that_is_no_rejection(team):
    first = open_one(team)
    team.site["/books"] = shop_page(day=1)
    team.heal()
    assert (team.pulls(), team.tip()) == ([], "")
    break_books(team)
    team.heal()
    assert team.pull["number"] != first["number"]
    assert team.offered() == ["books.title", "books.price"]


WALL = "<title>Just a moment...</title><h1>Checking your browser</h1><p>Verify you are human to continue.</p>"


@pytest.mark.parametrize("outage", [DOWN, WALL], ids=["error", "wall"])
def test_an_outage_never_closes_it(team, outage):
    pull, tip = open_one(team), team.tip()
    team.site["/books"] = outage
    team.heal(status=3)
    assert (team.pull["body"], team.tip()) == (pull["body"], tip)


def test_an_optional_field_that_is_absent_today_does_not_close_it(on_github):
    on_github.edit("price: span.price", "price: {selector: span.price, optional: true}")
    on_github.site["/books"] = shop_page().replace('<span class="price">', "<span hidden>", 7)
    on_github.selheal("baseline", "--force", "--only", "books.price", cwd=on_github.desk)
    on_github.push()
    on_github.clone()
    on_github.site["/books"] = on_github.site.pages["/books"].replace('"price"', '"product-price"')
    on_github.heal()
    break_books(on_github, price=None, day=20)
    assert "4 ok" in on_github.heal().output
    assert on_github.offered() == ["books.price"]


def test_a_broken_item_is_offered_with_its_fields_and_is_then_left_alone(on_github):
    on_github.edit("    fields:", "    item: li.product\n    fields:")
    on_github.selheal("baseline", cwd=on_github.desk)
    on_github.push()
    on_github.clone()
    pages = [shop_page(**REDESIGN, day=day).replace('li class="product"', 'li class="card"') for day in (0, 4)]
    on_github.site["/books"] = pages[0]
    on_github.heal()
    assert on_github.offered() == ["books.item", "books.title", "books.price"]
    before = on_github.forge.activity()
    on_github.site["/books"] = pages[1]
    on_github.heal()
    for field in ("books.title", "books.item"):
        assert "nothing was published for books" in on_github.selheal("heal", "--pr", "--only", field).output
    assert on_github.forge.activity() == before


def test_a_repair_outside_the_item_is_kept_when_a_run_leaves_it_out(on_github):
    on_github.edit(
        "    fields:", "    item: li.product\n    fields:\n      heading: {selector: main > h1, scope: page}"
    )
    on_github.selheal("baseline", cwd=on_github.desk)
    on_github.push()
    on_github.clone()
    for markup, only in (({}, "books"), ({"price": "b.product-price"}, "books.price")):
        on_github.site["/books"] = shop_page(**markup).replace("<h1>", "<div><h1>").replace("</h1>", "</h1></div>")
        assert "nothing was published" not in on_github.heal("--only", only).output
    assert sorted(on_github.offered()) == ["books.heading", "books.price"]


def test_a_run_on_some_fields_leaves_the_others_repairs(team):
    pull, tip = open_one(team), team.tip()
    team.site["/books"] = shop_page()
    team.heal("--only", "maps")
    assert (team.pull["body"], team.tip()) == (pull["body"], tip)
    team.heal("--only", "books.title")
    assert team.offered() == ["books.price"]


def test_one_that_no_longer_holds_says_so_until_it_does(team):
    pull = open_one(team, price=REDESIGN["price"])
    break_books(team, price=None)
    for _ in range(2):
        team.heal(status=1)
        assert team.pull["body"].count("Don't merge this") == 1
    break_books(team, price=REDESIGN["price"])
    team.heal()
    assert team.pull["body"] == pull["body"]


def test_it_closes_when_a_person_has_mended_the_base(team):
    open_one(team, title=REDESIGN["title"])
    team.edit("h3.title", "main h2")
    team.clone()
    team.heal()
    assert team.pulls() == []


@pytest.mark.parametrize("step", ["open_pull_request", "edit_pull_request"])
def test_a_run_that_died_after_its_push_is_finished_by_the_next(team, monkeypatch, step):
    if step == "edit_pull_request":
        open_one(team, title=REDESIGN["title"])
    break_books(team)
    with monkeypatch.context() as dying:
        dying.setattr(Forge, step, lambda *_, **__: sys.exit(137))
        team.heal(status=137)
    pushed = team.tip()
    team.clone()
    team.heal()
    assert team.offered() == ["books.title", "books.price"]
    assert team.tip() == pushed != ""
    assert "–" not in team.pull["body"].split("\n\n")[0]


def test_two_runs_at_once_make_one_pull_request_and_one_dashboard(team):
    team.site["/books"], team.site["/maps"] = shop_page(**REDESIGN), DOWN
    team.forge.write_gap = 0  # these two keep real time, and each its own
    command = [sys.executable, "-c", "from selheal_action.cli.main import main; main()", "heal", "--pr"]
    # With one date both runs write the same commit, so that neither push is refused and both go on to open.
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2027-01-01T00:00:00Z")
    folders = [team.clone(), team.clone()]
    runs = [subprocess.Popen(command, cwd=folder, env=os.environ | team.environment | dates) for folder in folders]
    assert [run.wait() for run in runs] == [3, 3]
    assert team.offered() == ["books.title", "books.price"]
    assert "`maps`" in team.dashboard["body"]
    before = team.forge.activity()
    team.heal(status=3)
    assert team.forge.activity() == before


def test_labels_reviewers_and_draft(team):
    break_books(team, title=REDESIGN["title"])
    options = "--draft --label selectors --label bot --reviewer nobody-here --reviewer reviewer".split()
    assert "nobody-here was not asked to review" in team.heal(*options).output
    break_books(team)
    team.heal(*options)
    assert team.pull["draft"]
    assert {label["name"] for label in team.pull["labels"]} == {"selectors", "bot"}
    assert [reviewer["login"] for reviewer in team.pull["requested_reviewers"]] == ["reviewer"]


def test_each_base_has_its_own_pull_request(team):
    team.git("push", "origin", "main:release")
    open_one(team)
    team.heal("--base", "release")
    assert [pull["base"]["ref"] for pull in team.pulls()] == ["main", "release"]
    assert "no branch 'missing'" in team.heal("--base", "missing", status=1).output


def test_each_selector_file_has_its_own_pull_request_whatever_its_name(team):
    name = "selectors/本屋 ..one.yaml"
    team.add_file(name)
    team.clone()
    break_books(team)
    team.heal()
    branches = {pull["title"].partition(" in ")[2]: pull["head"]["ref"] for pull in team.pulls()}
    assert team.changed_files(branches[name]) == [name.replace(".yaml", ".lock.json"), name]
    assert branches[FILE] == BRANCH
