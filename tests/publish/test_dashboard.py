import pytest

from selheal_action.publish import dashboard
from selheal_action.publish.dashboard import Dashboard, DashboardEntry
from selheal_action.publish.forges.location import Location
from selheal_action.publish.forges.rest import RestClient
from tests.support.forges import DOWN, FILE, SELECTORS, shop_page
from tests.support.github import answer

OTHER = "selectors/other.yml"


def test_it_is_one_issue_that_is_updated_closed_and_reopened(team):
    team.site["/books"] = shop_page(price=None)
    team.heal(status=1)
    first = team.dashboard
    assert "`books.price` (`span.price`) needs review" in first["body"]

    team.site["/maps"] = DOWN
    team.heal(status=1)
    assert team.dashboard["body"].count("The page `maps` could not be checked") == 1

    team.site["/books"] = team.site["/maps"] = shop_page()
    team.heal()
    assert team.issues() == []

    team.site["/maps"] = DOWN
    team.heal(status=3)
    assert [issue["number"] for issue in team.issues("all")] == [team.dashboard["number"]] == [first["number"]]
    assert "books" not in team.dashboard["body"]


def test_the_same_trouble_on_another_day_is_no_news(team):
    team.site["/books"] = shop_page(price=None)
    team.heal(status=1)
    before = team.forge.activity()
    team.site["/books"] = shop_page(price=None, day=2)
    team.heal(status=1)
    assert team.forge.activity() == before


def test_closed_by_a_person_it_reopens_only_for_something_else(team):
    team.site["/books"] = DOWN
    team.heal(status=3)
    team.close(team.dashboard)
    team.heal(status=3)
    assert team.issues() == []
    team.site["/maps"] = DOWN
    team.heal(status=3)
    assert "`maps`" in team.dashboard["body"]


@pytest.mark.parametrize("part", [[OTHER], ["--only", "books.title"], ["--only", "maps"]])
def test_a_run_on_a_part_leaves_what_it_says_of_the_rest(team, part):
    team.add_file(OTHER, SELECTORS.replace("/books", "/maps"))
    team.clone()
    team.site["/books"] = shop_page(price=None)
    team.heal(status=1)
    before = team.dashboard["body"]
    team.site["/books"] = shop_page()
    team.heal(*part)
    assert team.dashboard["body"] == before


def test_an_outage_does_not_hide_a_field_in_review(on_github):
    on_github.site["/books"] = shop_page(price=None)
    on_github.heal(status=1)
    on_github.site["/books"] = DOWN
    on_github.heal(status=3)
    assert "`books.price`" in on_github.dashboard["body"]


@pytest.mark.parametrize("removed", ["field", "file"])
def test_what_was_removed_from_the_base_leaves_it(on_github, removed):
    on_github.add_file(OTHER, SELECTORS.replace("/books", "/maps"))
    on_github.clone()
    on_github.site["/books"] = shop_page(price=None)
    on_github.heal(status=1)
    if removed == "field":
        on_github.edit("      price: span.price\n", "")
    else:
        on_github.git("rm", "selectors/shop.*")
        on_github.push()
    on_github.clone()
    on_github.heal()
    assert on_github.issues() == []


def test_a_bad_file_is_listed_and_its_pull_request_is_left_open(on_github):
    on_github.site["/books"] = shop_page(title="h2.product-name")
    on_github.heal()
    on_github.edit("fields:", "feilds:")
    on_github.clone()
    on_github.heal(status=2)
    assert f"{FILE}:5" in on_github.dashboard["body"]
    assert on_github.offered() == ["books.title"]
    on_github.edit("feilds:", "fields:")
    on_github.clone()
    on_github.heal()
    assert on_github.issues() == []


def test_shards_share_no_issue_and_no_branch(team):
    names = [FILE, *(f"selectors/site-{number}.yml" for number in range(3))]
    for name in names[1:]:
        team.add_file(name)
    team.clone()
    team.site["/books"], team.site["/maps"] = shop_page(title="h2.product-name"), DOWN
    for shard in ("1/2", "2/2"):
        team.heal("--shard", shard, status=3)
    first, second = team.issues()
    assert (first["title"], second["title"]) == ("selheal dashboard (shard 1/2)", "selheal dashboard (shard 2/2)")
    assert all((name in first["body"]) != (name in second["body"]) for name in names)
    assert len(team.pulls()) == len(names)

    team.site["/maps"] = shop_page()
    team.heal("--shard", "1/2")
    assert team.dashboard["body"] == second["body"]


def test_of_two_opened_at_once_the_first_is_kept(on_github, github):
    on_github.site["/maps"] = DOWN
    on_github.heal(status=3)
    first = on_github.dashboard
    github.add(first["title"], first["body"], labels=first["labels"])
    on_github.heal(status=3)
    assert on_github.dashboard == first


def test_one_that_is_not_yet_in_githubs_list_is_not_opened_twice(on_github, github):
    github.interruptions = [("GET /issues", answer([])) for _ in range(9)]
    on_github.site["/books"], on_github.site["/maps"] = shop_page(title="h2.product-name"), DOWN
    assert on_github.heal(status=3).output.count("the dashboard:") == len(on_github.issues()) == 1


def test_a_strangers_copy_is_not_the_dashboard(on_github, github):
    on_github.site["/maps"] = DOWN
    on_github.heal(status=3)
    copy = dict(github.add("selheal dashboard", on_github.dashboard["body"]))
    on_github.site["/maps"] = shop_page()
    on_github.heal()
    assert on_github.issues() == [copy]


@pytest.mark.gitea
def test_it_is_found_when_two_runs_have_each_made_its_label(on_gitea):
    for _ in range(2):
        on_gitea.call("POST", "labels", name=dashboard.LABEL, color="ededed")
    on_gitea.call("POST", "issues", title="Someone's issue")
    on_gitea.site["/maps"] = DOWN
    for _ in range(2):
        on_gitea.heal(status=3)
    assert [issue["title"] for issue in on_gitea.issues("all")] == ["Someone's issue", "selheal dashboard"]


def test_a_thousand_sites_in_trouble_fit_and_none_is_forgotten(github):
    api = RestClient(github.api, github.token, github.clock)
    forge = Location(github.api, github.repository).connect(api)
    entries = [
        DashboardEntry(f"selectors/site-{n}.yml", "front", "title", "", f"- {pow(7, 400 + n, 10**200):x} 見出し")
        for n in range(1000)
    ]
    Dashboard(forge, "").update(entries, lambda entry: True)
    assert "The rest is too long" in github.items[0]["body"]
    Dashboard(forge, "").update([], lambda entry: entry.file != "selectors/site-999.yml")
    api.close()
    assert github.items[0]["state"] == "open"
    assert "site-999.yml" in github.items[0]["body"]
