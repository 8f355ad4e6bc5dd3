import base64
import html
from urllib.parse import quote

import pytest
from lxml import etree

from selheal_action.fetch.links import link
from selheal_action.fetch.secrets import redact
from selheal_action.fetch.targets import Target
from selheal_action.files.spec import Settings
from tests.support.network import PUBLIC, FakeInternet, hasty_fetcher
from tests.support.server import Reply, redirect

SECRET = "tok3n-Value-9f2"
KEYED = Settings({"X-Key": "${SELHEAL_KEY}", "Cookie": "s=${SELHEAL_KEY}", "Accept-Language": "de"})


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", SECRET + "\n")


def heard(site):
    return "".join(f"{request.path} {request.headers}" for request in site.requests)


def test_secrets_are_filled_into_the_address_and_headers_but_not_the_result(site, fetcher):
    site["/"] = "<p>Hello</p>"
    result = fetcher.fetch(Target(site.url("/?k=${SELHEAL_KEY}"), KEYED))
    assert (site.requests[-1].path, site.requests[-1].headers["X-Key"]) == (f"/?k={SECRET}", SECRET)
    assert SECRET not in repr(result)


def test_a_secret_that_is_not_set_is_named(site, fetcher):
    result = fetcher.fetch(Target(site.url(), Settings({"X-Key": "${SELHEAL_MISSING}"})))
    assert ("SELHEAL_MISSING is not set" in result.message, site.requests) == (True, [])


def test_a_secret_that_cannot_be_sent_is_not_quoted(site, fetcher, monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", "one\ntwo")
    assert "two" not in fetcher.fetch(Target(site.url(), KEYED)).message


def test_no_secret_follows_a_redirect_to_another_origin(site, other, fetcher):
    site["/a"] = redirect(other.url(f"/b?back={quote(SECRET)}"), **{"Set-Cookie": f"echo={SECRET}"})
    assert fetcher.fetch(Target(site.url("/a?k=${SELHEAL_KEY}"), KEYED)).content == b"<p>Another origin</p>"
    assert SECRET not in heard(other)
    assert other.requests[-1].headers["Accept-Language"] == "de"


def test_a_login_in_the_address_stays_with_its_origin(site, other, fetcher):
    site["/"] = redirect(other.url("/b"))
    fetcher.fetch(Target(f"http://me:${{SELHEAL_KEY}}@127.0.0.1:{site.port}/"))
    assert site.requests[-1].headers["Authorization"] == "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()
    assert "authorization" not in heard(other).lower()


def test_a_plain_cookie_follows_a_redirect_within_the_site_and_a_secret_does_not(site):
    site["/"], site["/www"] = redirect("http://www.shop.test/www"), "<p>Hello</p>"
    with hasty_fetcher(FakeInternet(site, {"shop.test": [[PUBLIC]], "www.shop.test": [[PUBLIC]]})) as fetcher:
        fetcher.fetch(Target("http://shop.test/", Settings({"Cookie": "agreed=1", "X-Key": "${SELHEAL_KEY}"})))
    assert (site.requests[-1].headers["Cookie"], site.requests[-1].headers["X-Key"]) == ("agreed=1", None)


def test_a_link_carries_its_pages_secrets_within_the_origin_only(site, other, fetcher, monkeypatch):
    monkeypatch.setenv("SELHEAL_UNRELATED", "another-sites-key")
    site.default = "<p>Hello</p>"
    source = fetcher.fetch(Target(site.url("/${SELHEAL_KEY}/list"), KEYED))
    targets = [link(source, href, KEYED) for href in ("1?x=${SELHEAL_UNRELATED}", other.url("/2?k=${SELHEAL_KEY}"))]
    for target in targets:
        fetcher.fetch(target)
    assert (site.requests[-1].path.partition("?")[0], site.requests[-1].headers["X-Key"]) == (f"/{SECRET}/1", SECRET)
    assert "another-sites-key" not in heard(site)
    assert (other.hits("/2"), SECRET in heard(other), SECRET in repr(targets)) == (1, False, False)


def test_a_link_that_echoes_a_secret_works_for_a_page_that_has_none_of_its_own(site, fetcher, monkeypatch):
    monkeypatch.setenv("SELHEAL_BASE", site.origin)
    site.default = "<p>Hello</p>"
    target = link(fetcher.fetch(Target(site.url(), KEYED)), redact(site.url(f"/1?k={SECRET}")), Settings())
    assert fetcher.fetch(target).url == site.url(f"/1?k={SECRET}")


def test_a_page_without_the_secret_does_not_get_the_session_that_it_opened(site, fetcher):
    site["/in"], site["/home"] = redirect("/home", **{"Set-Cookie": "session=1"}), lambda r: str(r.headers["Cookie"])
    assert b"session=1" in fetcher.fetch(Target(site.url("/in"), KEYED)).content
    assert fetcher.fetch(Target(site.url("/home"))).content == b"None"


def test_an_echoed_secret_never_reaches_the_tree(site, fetcher, monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", secret := "a&b/c+d=Secret42")
    echoes = [
        html.escape(secret),
        quote(secret, ""),
        quote(quote(secret, "")),
        base64.b64encode(secret.encode()).decode(),
    ]
    body = "".join(f"<a href='/?{echo}' @x='{echo}' {{y='{echo}'>\x01{echo}</a>{echo}<!--{echo}-->" for echo in echoes)
    site["/"] = body.encode("utf-16")
    shown = etree.tostring(fetcher.fetch(Target(site.url(), KEYED)).document().root, encoding="unicode")
    assert ("Secret42" in shown, echoes[-1][:12] in shown, "${SELHEAL_KEY}" in shown) == (False, False, True)


def test_a_class_that_happens_to_equal_a_setting_still_matches(site, fetcher, monkeypatch):
    monkeypatch.setenv("SELHEAL_SHELF", "books")
    site["/books"] = f"<ul class='books {SECRET}'></ul>"
    root = fetcher.fetch(Target(site.url("/${SELHEAL_SHELF}"))).document().root
    assert root.find(".//ul").get("class") == "books ${SELHEAL_KEY}"


def test_a_message_holds_no_secret(site, fetcher):
    site["/a"], site.default = redirect(f"/{SECRET}/login"), "<p>Log in</p>"
    assert fetcher.fetch(Target(site.url("/a"), KEYED)).message.endswith("/${SELHEAL_KEY}/login")


def test_a_message_holds_no_short_secret_either(site, fetcher, monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", "403")
    site["/a"], site["/b"], site.default = redirect("/u/403/login"), Reply(status=403), "<p>Log in</p>"
    messages = [fetcher.fetch(Target(site.url(path), KEYED)).message for path in ("/a", "/b")]
    assert messages == ["login: the site redirected to ***", "bot check: the site answered HTTP 403"]


def test_redact_hides_the_token_inside_a_value_and_githubs_and_changes_nothing_twice(monkeypatch):
    monkeypatch.setenv("SELHEAL_AUTH", "Bearer abcd1234efgh")
    monkeypatch.setenv("SELHEAL_WORD", "heal")
    monkeypatch.setenv("GITHUB_TOKEN", "ghs_0123456789")
    once = redact("Bearer x, abcd1234efgh, ghs_0123456789")
    assert ("abcd" in once, "ghs_" in once, once.startswith("Bearer x"), redact(once)) == (False, False, True, once)
