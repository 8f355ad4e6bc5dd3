"""A page's text on a real forge. How Markdown is escaped is tested with the reports."""

from html import escape

import httpx
import lxml.html
import pytest

from selheal_action.report.markdown_text import WORD_JOINER
from tests.support.forges import shop_page
from tests.support.gitea import REVIEWER, eventually

# Short enough to be quoted whole.
TEXT = f" @{REVIEWER} closes #1 https://example.invalid <img src=x> ~~x~~ `"


def hostile_shop(**markup):
    return shop_page(**markup, suffix=escape(TEXT)).replace("Add to basket", escape(TEXT))


@pytest.mark.gitea
def test_on_gitea_it_links_mentions_and_closes_nothing(on_gitea, gitea):
    on_gitea.call("POST", "issues", title="Someone's issue")
    on_gitea.site["/books"] = hostile_shop()
    on_gitea.selheal("baseline", "--force", "--only", "books.title", cwd=on_gitea.desk)
    on_gitea.push()
    on_gitea.clone()
    on_gitea.site["/books"] = hostile_shop(title="h2.product-name", price=None)
    on_gitea.heal(status=1)

    pull = on_gitea.pull
    for address in (pull["html_url"], on_gitea.issues()[1]["html_url"]):
        (shown,) = lxml.html.fromstring(httpx.get(address).text).cssselect(".first .render-content")
        assert shown.xpath(".//img | .//h1 | .//del") == []
        assert set(shown.xpath(".//a[not(@class='anchor')]/@href")) == {on_gitea.site.url("/books")}
    assert TEXT in pull["body"].replace(WORD_JOINER, "")

    squash = {"Do": "squash", "MergeTitleField": pull["title"], "MergeMessageField": pull["body"]}
    merge = f"{gitea.api}/repos/{gitea.repository}/pulls/{pull['number']}/merge"
    eventually(lambda: httpx.post(merge, json=squash, headers=bearer(gitea.own_token), timeout=60).is_success)
    # Pushes and notices are each handled in turn, so once these two have acted, the pull request's have been read.
    later = on_gitea.call("POST", "issues", title="Later", body=f"@{REVIEWER}")
    on_gitea.visit("main")
    on_gitea.git("commit", "--allow-empty", "-m", f"Closes #{later['number']}")
    on_gitea.git("push", "origin", "main")
    eventually(lambda: on_gitea.call("GET", f"issues/{later['number']}")["state"] == "closed")
    assert on_gitea.call("GET", "issues/1")["state"] == "open"
    mentions = f"{gitea.api}/repos/{gitea.repository}/issues?state=all&mentioned_by={REVIEWER}"
    assert [issue["title"] for issue in httpx.get(mentions).json()] == ["Later"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}
