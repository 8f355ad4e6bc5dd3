"""What goes into the commit, and what happens to the user's checkout: nothing."""

from contextlib import closing

import pytest

from selheal_action.publish.branches import branch_name
from selheal_action.publish.checkout import Checkout
from tests.support.forges import BASELINE, BRANCH, FILE, shop_page
from tests.support.github import git


def redesign(team):
    team.site["/books"] = shop_page(title="h2.product-name")


def everything_in(checkout):
    """Every file but git's objects and its note of the remote's branches."""
    files = {path.relative_to(checkout).as_posix(): path for path in checkout.rglob("*") if path.is_file()}
    ours = (".git/objects/", ".git/refs/remotes/origin/selheal/", ".git/logs/refs/remotes/origin/selheal/")
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(ours)}


def rewrite(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


def test_the_users_own_work_is_neither_carried_nor_touched(team):
    checkout = team.checkout
    git(checkout, "switch", "-c", "experiment")
    (checkout / "unpushed.txt").write_text("unpushed")
    rewrite(checkout / FILE, "nightly", "unpushed")
    git(checkout, "add", "--all")
    git(checkout, "commit", "-m", "Not for the remote")
    git(checkout, "tag", "-a", "-m", "Nor this", "private", "HEAD^")
    git(checkout, "config", "push.followTags", "true")
    (checkout / "staged.txt").write_text("staged")
    git(checkout, "add", "staged.txt")
    rewrite(checkout / FILE, "pages:\n", "# uncommitted\npages:\n")
    hook = checkout / ".git/hooks/pre-push"
    hook.write_text("#!/bin/sh\nenv > seen-by-hook.txt\n", newline="\n")
    hook.chmod(0o755)
    before = everything_in(checkout)

    redesign(team)
    team.heal(GIT_INDEX_FILE=".git/index")  # as a hook has it
    assert everything_in(checkout) == before
    assert team.changed_files() == [BASELINE, FILE]
    lines = zip(team.show(branch="main").splitlines(), team.show().splitlines(), strict=True)
    assert [old for old, new in lines if old != new] == ["      title: h3.title  # as printed on the cover"]
    assert team.git("rev-parse", "FETCH_HEAD^") == team.tip("main")
    assert team.git("ls-remote", "--tags", "origin") == ""


def test_a_repair_verified_on_a_page_that_the_base_describes_otherwise_is_not_published(on_github):
    on_github.site["/draft"] = shop_page(title="h2.product-name")
    rewrite(on_github.checkout / FILE, "/books", "/draft")
    assert "nothing was published for books" in on_github.heal(status=1).output
    assert on_github.forge.activity() == []


def test_a_local_mend_does_not_close_the_pull_request(on_github):
    redesign(on_github)
    on_github.heal()
    rewrite(on_github.checkout / FILE, "h3.title", "main h2")
    on_github.heal()
    assert on_github.offered() == ["books.title"]


def test_a_checkout_behind_the_base_does_not_undo_its_changes(on_github):
    on_github.edit("nightly", "hourly")
    redesign(on_github)
    on_github.heal()
    assert "hourly" in on_github.show()


def test_a_shallow_detached_checkout_works_and_stays_shallow(team):
    team.push()
    for markup in ({}, {"price": "b.product-price"}):
        team.clone("--depth=1")
        git(team.checkout, "switch", "--detach")
        team.site["/books"] = shop_page(title="h2.product-name", **markup)
        team.heal()
        team.push()
    assert team.offered() == ["books.title", "books.price"]
    commits = git(team.checkout, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").count("commit")
    assert commits == 3  # the base's tip, the branch as it was found, and as it is now


def test_a_sparse_partial_clone_loses_no_file(on_github, github):
    git(github.bare, "config", "uploadpack.allowFilter", "true")
    on_github.write("elsewhere/big.txt", "not in the checkout")
    on_github.push()
    on_github.clone("--filter=blob:none", "--sparse")
    on_github.git("sparse-checkout", "set", "selectors", cwd=on_github.checkout)
    redesign(on_github)
    on_github.heal()
    on_github.heal()
    assert on_github.changed_files() == [BASELINE, FILE]


def test_it_runs_from_a_subfolder_of_a_worktree(on_github, tmp_path):
    git(on_github.checkout, "worktree", "add", tmp_path / "second")
    on_github.checkout = tmp_path / "second" / "selectors"
    redesign(on_github)
    on_github.heal("shop.yml")
    assert on_github.changed_files() == [BASELINE, FILE]


@pytest.mark.parametrize("stored", ["\n", "\r\n"])
def test_line_endings_stay_as_the_repository_stores_them_under_autocrlf(on_github, stored):
    for name in (FILE, BASELINE):
        on_github.write(name, (on_github.desk / name).read_text(encoding="utf-8").replace("\n", stored))
    on_github.push()
    assert b"\r\n" in (on_github.clone("--config", "core.autocrlf=true") / FILE).read_bytes()
    redesign(on_github)
    on_github.heal()
    for name in (FILE, BASELINE):
        assert on_github.show(name).count("\r\n") == (stored == "\r\n") * on_github.show(name).count("\n")


def test_a_push_needs_the_branch_to_be_where_it_was_seen(team):
    old = team.tip("main")
    team.push()
    team.git("push", "origin", f"main:refs/heads/{BRANCH}")
    theirs = team.tip()
    with closing(Checkout(team.checkout)) as checkout:
        checkout.authorize(team.forge.token)
        refused = [checkout.push(old, BRANCH, expected=seen) for seen in (None, old)]
        assert (refused, checkout.push(None, BRANCH, expected=old), team.tip()) == ([False, False], False, theirs)
        assert checkout.push(old, BRANCH, expected=theirs)
    assert team.tip() == old


def test_the_commit_is_the_users_when_git_knows_them(on_github):
    git(on_github.checkout, "config", "user.email", "ci@example.invalid")
    redesign(on_github)
    on_github.heal()
    on_github.visit(BRANCH)
    assert on_github.git("log", "-1", "--format=%ae %s") == f"ci@example.invalid Repair 1 selector in {FILE}"


def test_branch_names_are_valid_and_distinct(tmp_path):
    files = ["a.yml", "a.yaml", "a/b.yml", "a b.yml", "a-b.yml", "あ.yml", "い.yml", ".ci/a.yml", "x.lock/a.yml"]
    files += ["a..b.yml", "a@{b.yml", "a/.../b.yml", "long/" * 80 + "a.yml", "x" * 146 + ".lock" + "y" * 9 + ".yml"]
    names = [branch_name(file, base) for file in files for base in (None, "release")]
    assert len(set(names)) == len(names)
    for name in names:
        git(tmp_path, "check-ref-format", f"refs/heads/{name}")
