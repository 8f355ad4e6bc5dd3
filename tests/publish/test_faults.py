"""Refusals, limits, other hosts, and where the token may go."""

import base64
import json
import re
import sys
import time

import pytest

from selheal_action.errors import UsageError
from selheal_action.publish.forges.github import GitHub
from selheal_action.publish.forges.location import Location, locate
from tests.support.forges import BASELINE, BRANCH, DOWN, FILE, shop_page
from tests.support.github import git, refusal
from tests.support.server import Site

FORK = {"id": 2, "full_name": "stranger/scrapers"}


def redesign(team):
    team.site["/books"] = shop_page(title="h2.product-name")


def fails_with(team, fix, **environment):
    """The message names the fix, and the repair is reported all the same."""
    redesign(team)
    output = team.heal("--json", "report.json", status=1, **environment).output
    assert fix in output
    assert json.loads((team.checkout / "report.json").read_text())["fields"][0]["status"] == "repaired"
    return output


@pytest.mark.parametrize("permission", ["contents", "pull-requests"])
def test_a_missing_permission_is_named(on_github, github, permission):
    github.permissions.remove(permission)
    fails_with(on_github, f"`{permission}: write`")


def test_the_issues_permission_matters_only_when_there_is_something_to_tell(on_github, github):
    github.permissions.remove("issues")
    redesign(on_github)
    on_github.heal(status=0)
    on_github.site["/maps"] = DOWN
    fails_with(on_github, "`issues: write`")


def test_actions_may_not_create_pull_requests(on_github, github):
    github.may_create_pull_requests = False
    fails_with(on_github, "Allow GitHub Actions to create and approve pull requests")
    assert "`books.title` has a repair" in on_github.dashboard["body"]
    github.may_create_pull_requests = True
    on_github.heal()
    assert (on_github.offered(), on_github.issues()) == (["books.title"], [])


def test_a_protected_branch(team):
    team.forge.protect()
    fails_with(team, "from branch protection")


def test_the_pattern_that_it_advises_exempts_its_branches(on_github, github):
    github.protect()
    advised = re.search(r"Exempt the branches (\S+)", fails_with(on_github, "Exempt"))[1]
    github.protect(exempt=advised)
    on_github.heal()
    assert on_github.offered() == ["books.title"]


@pytest.mark.parametrize(
    "said",
    [
        "refusing to allow a GitHub App to create or update workflow `ci.yml` without `workflows` permission",
        "refusing to allow a Personal Access Token to create or update workflow `ci.yml` without `workflow` scope",
    ],
)
def test_a_refusal_over_workflow_files(on_github, github, said):
    github.refuse_pushes(said)
    fails_with(on_github, "Delete the branch")


def test_a_rule_that_requires_signatures_is_met_through_the_api(on_github, github):
    github.require_signatures()
    fails_with(on_github, "--sign-commits")
    on_github.clone("--depth=1")
    on_github.heal("--sign-commits")
    assert on_github.changed_files() == [BASELINE, FILE]
    before = github.activity()
    on_github.heal("--sign-commits")
    assert github.activity() == before
    on_github.site["/maps"] = shop_page(title="h2.product-name")
    on_github.heal("--sign-commits")
    assert on_github.offered() == ["books.title", "maps.title"]


def test_an_unsigned_pull_request_is_signed_once_that_is_asked_for(on_github):
    redesign(on_github)
    on_github.heal()
    on_github.heal("--sign-commits")
    on_github.visit(BRANCH)
    assert "\ngpgsig " in on_github.git("cat-file", "commit", "HEAD")


def test_a_signed_commit_keeps_the_lease(on_github, monkeypatch):
    sign = GitHub.signed_commit

    def overtaken(*arguments):
        on_github.git("push", "origin", f"main:refs/heads/{BRANCH}")
        return sign(*arguments)

    monkeypatch.setattr(GitHub, "signed_commit", overtaken)
    redesign(on_github)
    assert "left as it is" in on_github.heal("--sign-commits").output
    assert on_github.tip() == on_github.tip("main")


def test_a_commit_that_the_forge_will_not_sign_is_not_pushed(team):
    redesign(team)
    assert "commit.gpgSign" in team.heal("--sign-commits", status=1, GITHUB_TOKEN=team.forge.own_token).output
    assert team.tip() == ""


EXTRAS = ["--label", "selectors", "--reviewer", "reviewer"]


def extras_of(pull):
    return [label["name"] for label in pull["labels"]] + [user["login"] for user in pull["requested_reviewers"]]


def test_labels_and_reviewers_wait_until_github_knows_the_pull_request(on_github, github):
    github.lag = 8
    redesign(on_github)
    on_github.heal(*EXTRAS)
    assert extras_of(on_github.pull) == ["selectors", "reviewer"]


@pytest.mark.parametrize("fault", ["lag", "death"])
def test_the_next_run_adds_lost_labels_and_reviewers_but_not_removed_ones(on_github, github, monkeypatch, fault):
    redesign(on_github)
    with monkeypatch.context() as patch:
        if fault == "death":
            patch.setattr(GitHub, "add_labels", lambda *_: sys.exit(137))
        github.lag = 600
        on_github.heal(*EXTRAS, status=137 if fault == "death" else 0)
    assert extras_of(on_github.pull) == []
    on_github.site["/maps"] = shop_page(title="h2.product-name")
    on_github.heal(*EXTRAS)
    assert (extras_of(on_github.pull), len(on_github.offered())) == (["selectors", "reviewer"], 2)

    github.items[0].update(labels=[], requested_reviewers=[])
    before = github.activity()
    on_github.heal(*EXTRAS)
    assert github.activity() == before


def test_a_reviewer_who_can_never_be_asked_is_tried_once(on_github):
    redesign(on_github)
    assert ["not asked" in on_github.heal("--reviewer", "stranger").output for _ in range(2)] == [True, False]


def test_the_dashboard_is_written_before_a_limit_can_strike(on_github, github):
    github.interruptions = [("POST /pulls", refusal(403, "A secondary rate limit.", **{"Retry-After": "1800"}))]
    on_github.site["/maps"] = DOWN
    fails_with(on_github, "rate limit was reached")
    assert "`maps` could not be checked" in on_github.dashboard["body"]


def test_the_pull_request_goes_where_the_branch_goes(team):
    redesign(team)
    team.heal(GITHUB_REPOSITORY="team/workflows")
    assert team.offered() == ["books.title"]


def test_a_remote_that_pushes_to_another_repository_is_refused(on_github, github):
    git(on_github.checkout, "remote", "set-url", "--push", "origin", github.site.url("/me/scrapers.git"))
    with pytest.raises(UsageError, match="pushes to me/scrapers"):
        on_github.heal()


def test_a_branch_in_the_way(team):
    team.git("push", "origin", "main:refs/heads/selheal")
    fails_with(team, "Rename the branch `selheal`")


def test_a_wrong_token(team):
    assert "expired0123" not in fails_with(team, "GITHUB_TOKEN is wrong or has expired", GITHUB_TOKEN="expired0123")


def test_a_wrong_repository_or_address(team):
    git(team.checkout, "remote", "set-url", "origin", team.forge.remote.replace("team/", "team/missing-"))
    fails_with(team, "Check the remote's URL")
    with Site(default="<h1>Sign in</h1>") as other:
        fails_with(team, "does not answer like an API", GITHUB_API_URL=other.origin)


@pytest.mark.parametrize(("token", "said"), [(None, "set GITHUB_TOKEN"), ("ghp_one\ntwo", "Set it to the token alone")])
def test_an_unusable_token_stops_the_run_before_it_fetches(on_github, token, said):
    on_github.site.requests.clear()
    with pytest.raises(UsageError, match=said):
        on_github.heal(GITHUB_TOKEN=token)
    assert on_github.site.requests == []


def test_without_git_it_says_so(on_github, tmp_path):
    with pytest.raises(UsageError, match="needs git"):
        on_github.heal(PATH=str(tmp_path))


def test_its_options_need_pr(on_github):
    assert "need --pr" in on_github.selheal("heal", "--draft").output


def test_a_short_rate_limit_and_a_server_error_are_waited_out(on_github, github):
    limited = refusal(403, "You have exceeded a secondary rate limit.", **{"Retry-After": "0"})
    github.interruptions = [("POST /pulls", limited), ("GET /pulls", refusal(502, "Bad Gateway"))]
    redesign(on_github)
    on_github.heal()
    assert (on_github.offered(), github.interruptions) == (["books.title"], [])


def test_a_long_rate_limit_ends_the_requests(on_github, github):
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 1800)}
    github.interruptions = [("POST /pulls", refusal(403, "API rate limit exceeded for installation.", **headers))]
    fails_with(on_github, "rate limit was reached, and resets in about")
    assert github.calls[-1] == "POST /pulls"
    on_github.heal()
    assert on_github.offered() == ["books.title"]


@pytest.mark.parametrize("others", [150, 3000])
def test_a_rejection_is_found_behind_many_pull_requests_in_few_requests(on_github, github, others):
    redesign(on_github)
    on_github.heal()
    on_github.close(on_github.pull)
    for number in range(others):
        github.add(head=f"feature-{number}", state="closed")
    github.calls.clear()
    on_github.heal(status=1)
    assert on_github.pulls() == []
    assert github.calls.count("GET /pulls") == 2


def test_a_rejection_is_found_on_a_fork(on_github, github):
    github.is_fork = True
    redesign(on_github)
    on_github.heal()
    on_github.close(on_github.pull)
    for number in range(300):
        github.add(head=f"feature-{number}", state="closed")
    on_github.heal(status=1)
    assert on_github.pulls() == []


@pytest.mark.gitea
def test_a_rejection_is_found_on_giteas_second_page(on_gitea, monkeypatch):
    monkeypatch.setattr("selheal_action.publish.forges.gitea.Gitea.page_size", ("limit", 2))
    redesign(on_gitea)
    on_gitea.heal()
    on_gitea.close(on_gitea.pull)
    on_gitea.git("push", "origin", *(f"main:refs/heads/feature-{number}" for number in range(3)))
    for number in range(3):
        on_gitea.call("POST", "pulls", title="A feature", head=f"feature-{number}", base="main")
    on_gitea.heal(status=1)
    assert BRANCH not in [pull["head"]["ref"] for pull in on_gitea.pulls()]


@pytest.mark.parametrize("repository", [FORK, None], ids=["fork", "deleted fork"])
def test_a_forks_pull_request_of_the_same_name_counts_for_nothing(on_github, github, repository):
    redesign(on_github)
    on_github.heal()
    ours = on_github.pull
    github.items.clear()
    github.add(ours["title"], ours["body"], BRANCH, repository=repository, state="closed")
    on_github.heal()
    assert on_github.offered() == ["books.title"]


def test_the_forge_and_repository_are_found_from_the_remote(team):
    redesign(team)
    team.heal(GITHUB_API_URL=None, GITHUB_REPOSITORY=None)
    assert team.offered() == ["books.title"]


@pytest.mark.parametrize(
    ("remote", "api"),
    [
        ("https://github.com/team/my.scrapers", "https://api.github.com"),
        ("https://github.com/team/my.scrapers.git/", "https://api.github.com"),
        ("git@github.com:team/my.scrapers.git", "https://api.github.com"),
        ("ssh://ssh.github.com:443/team/my.scrapers.git", "https://api.github.com"),
        ("https://example.ghe.com/team/my.scrapers.git", "https://api.example.ghe.com"),
    ],
)
def test_githubs_remotes(remote, api):
    assert locate(remote) == Location(api, "team/my.scrapers")


@pytest.mark.parametrize(
    "remote",
    ["https://example.com/a/b", "http://github.com/a/b", "https://github.com:8443/a/b", "git@github.com:a/b", "/a/b"],
)
def test_git_gets_the_token_only_for_the_apis_own_site(remote):
    location = Location("https://api.github.com", "a/b")
    assert location.serves("https://github.com/a/b.git")
    assert not location.serves(remote)


@pytest.mark.parametrize("api_is_named", [True, False])
def test_a_remote_on_another_site_never_gets_the_token(on_github, github, api_is_named):
    with Site() as other:
        git(on_github.checkout, "remote", "set-url", "origin", other.url("/team/scrapers.git"))
        result = on_github.selheal("heal", "--pr", GITHUB_API_URL=github.api if api_is_named else None)
    assert result.exit_code != 0
    assert other.requests
    assert not any("Authorization" in request.headers for request in other.requests)


def test_the_credentials_that_a_checkout_left_are_replaced_not_doubled(on_github, github, tmp_path):
    left = tmp_path / "credentials.config"
    left.write_text(f'[http "{github.site.origin}/"]\nextraheader = AUTHORIZATION: basic cmVhZDpvbmx5\n')
    git(on_github.checkout, "config", "includeIf.gitdir:**.path", left)
    redesign(on_github)
    on_github.heal()
    assert on_github.offered() == ["books.title"]


def test_the_token_is_in_no_output_argument_file_or_page_request(on_github, github, tmp_path):
    github.interruptions = [("POST /pulls", refusal(422, f"A proxy that echoes: Bearer {github.token}"))]
    files = {name: str(tmp_path / name) for name in ("GIT_TRACE", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    output = fails_with(on_github, "A proxy that echoes", GITHUB_ACTIONS="true", **files)
    assert "git push" in (tmp_path / "GIT_TRACE").read_text()  # it lists each process's arguments

    seen = [output, *(str(request.headers) + request.path for request in on_github.site.requests), str(github.items)]
    seen += [path.read_text(errors="replace") for path in tmp_path.rglob("*") if path.is_file()]
    for secret in (github.token, base64.b64encode(f"x-access-token:{github.token}".encode()).decode()):
        assert not any(secret in text for text in seen)
