import pytest

from selheal_action.fetch.results import Fetched, examine
from selheal_action.fetch.targets import Target
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import Document
from selheal_action.page.outline import Outline
from selheal_action.page.selector import Selector
from tests.support.server import Reply, redirect

PAGE = b"<h1>Hello</h1><p>A page.</p>"


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(status=401), "login"),
        (Reply(status=403), "bot check"),
        (Reply("<form><input type=password></form>", 403), "login"),
        (Reply(status=429), "bot check"),
        (Reply(status=503), "maintenance"),
        (Reply("<form id=challenge-form></form>", 503), "bot check"),
        (Reply(status=503, headers={"cf-mitigated": "challenge"}), "bot check"),
        (Reply(status=202, headers={"x-amzn-waf-action": "challenge"}), "bot check"),
        (Reply(PAGE, 404), "not found"),
        (Reply(PAGE, 500), "error page"),
        (Reply(status=302), "error page"),
        (Reply(status=204), "error page"),
        (Reply(b"%PDF", headers={"Content-Type": "application/pdf"}), "not a page"),
        (Reply(b'{"a": 1}', headers={"Content-Type": "application/json"}), "not a page"),
        (redirect("/"), "redirect"),
        (redirect("/en-gb/index.html?gone=1"), "redirect"),
        (redirect("/users/sign_in"), "login"),
        (redirect("/kirjaudu?next=%2Fnews%2F1"), "login"),
        (redirect("/consent?id=1"), "consent"),
        (redirect("/sorry/index"), "bot check"),
        (redirect("/maintenance.html"), "maintenance"),
    ],
)
def test_an_answer_that_is_not_the_page_is_unchecked_with_its_kind(site, fetcher, reply, kind):
    site.default, site["/news/1"] = PAGE, reply
    assert examine(fetcher.fetch(Target(site.url("/news/1")))).kind == kind


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("/news/1", "/news/1/"),
        ("/1", "/help/how-to-login"),
        ("/1", "/docs/auth/tokens"),
        ("/index.html", "/"),
        ("/", "/en/"),
        ("/login", "/login/"),
        ("/old", "/new?from=/old"),
    ],
)
def test_an_ordinary_redirect_is_followed(site, fetcher, start, end):
    site[start], site[end] = redirect(end, 301), PAGE
    assert fetcher.fetch(Target(site.url(start))).content == PAGE


def examined(html, *selectors, usual=None):
    page = PageSpec("page", {text: FieldSpec(text, Selector.parse(text)) for text in selectors})
    return examine(Fetched(Target("page.html"), html.encode(), None, "page.html"), usual, page)


def test_a_shell_is_enough_for_fields_that_read_its_data():
    shell = "<title>Shop</title><div id=root></div><script id=data>{}</script>"
    assert isinstance(examined(shell, "script#data::text"), Document)
    assert examined(shell, "script#data::text", "title", "h1").kind == "script-only shell"


def test_a_collapsed_page_is_real_only_when_selectors_of_its_own_still_fit():
    html, usual = "<h1 class=name>Kettle</h1><p class=maker>Acme</p>", Outline(900, 120, 8000)
    assert isinstance(examined(html, "h1.name", ".maker", ".gone", usual=usual), Document)
    assert examined(html, "h1", "p::text", ".gone", usual=usual).kind == "error page"
