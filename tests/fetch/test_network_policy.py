"""Nothing here dials the addresses that it names: the resolver and the transport are fakes."""

import pytest

from selheal_action.fetch.feeds import entries
from selheal_action.fetch.links import link
from selheal_action.fetch.targets import Target
from selheal_action.files.spec import Settings
from tests.support.network import OTHER_PUBLIC, PUBLIC, FakeInternet, hasty_fetcher
from tests.support.server import redirect

INSIDE = [
    "127.0.0.1", "0.0.0.0", "10.1.2.3", "192.168.0.9", "172.16.0.9", "100.64.0.9", "169.254.0.9", "224.0.0.9",
    "[::1]", "[::]", "[fe80::9]", "[fd00::9]", "[::ffff:10.1.2.3]", "[64:ff9b::a01:203]", "[2002:a01:203::]",
    "intranet.test", "localhost", "app.localhost", "wiki", "wiki.internal", "news.test@10.1.2.3",
]  # fmt: skip


@pytest.fixture
def internet(site):
    site.default = "<p>Hello</p>"
    names = {"news.test": [[PUBLIC]], "cdn.test": [[OTHER_PUBLIC]], "intranet.test": [["10.0.0.7"]]}
    return FakeInternet(site, names)


@pytest.fixture
def fetcher(internet):
    with hasty_fetcher(internet) as fetcher:
        yield fetcher


@pytest.mark.parametrize("host", INSIDE)
def test_a_public_site_cannot_lead_inside(site, internet, fetcher, host):
    inside = f"http://{host}/admin"
    site["/moved"], site["/feed"] = (
        redirect(inside),
        f"<rss><channel><item><link>{inside}</link></item></channel></rss>",
    )
    front = Target("http://news.test/")
    targets = [
        Target("http://news.test/moved"),
        link(fetcher.fetch(front), inside, Settings()),
        entries(fetcher.fetch(Target("http://news.test/feed")))[0].target,
        front.beside(inside),
    ]
    assert {fetcher.fetch(target).kind for target in targets} == {"refused"}
    assert (set(internet.dialled), site.hits("/admin")) == ({PUBLIC}, 0)


def test_a_public_site_cannot_lead_to_a_file(site, fetcher, tmp_path):
    (tmp_path / "page.html").write_text("<p>Mine</p>")
    address, front = (tmp_path / "page.html").as_uri(), Target("http://news.test/", folder=tmp_path)
    site["/moved"] = redirect(address)
    assert link(fetcher.fetch(front), address, Settings()) is None
    targets = [Target("http://news.test/moved"), front.beside("page.html"), front.beside(address)]
    assert {fetcher.fetch(target).kind for target in targets} == {"refused"}


def test_robots_txt_cannot_lead_inside(site, internet, fetcher):
    site["/robots.txt"] = redirect("http://intranet.test/admin")
    assert fetcher.fetch(Target("http://news.test/")).content
    assert set(internet.dialled) == {PUBLIC}


def test_an_intranet_may_link_within_itself_but_not_by_way_of_a_public_site(site, fetcher):
    site["/out"], site["/back"] = redirect("http://cdn.test/back"), redirect("http://intranet.test/admin")
    front = fetcher.fetch(Target("http://intranet.test/"))
    assert fetcher.fetch(link(front, "/news/1", Settings())).content
    assert fetcher.fetch(link(front, "/out", Settings())).kind == "refused"
    assert fetcher.fetch(link(front, "http://169.254.0.9/", Settings())).kind == "refused"


def test_a_link_does_not_get_the_result_of_a_private_page_that_the_user_named(fetcher):
    assert fetcher.fetch(Target("http://intranet.test/")).content
    assert fetcher.fetch(Target("http://news.test/").beside("http://intranet.test/")).kind == "refused"


@pytest.mark.parametrize("answers", [[[PUBLIC], ["10.0.0.7"]], [["10.0.0.7", PUBLIC]]], ids=["rebinding", "mixed"])
def test_a_name_cannot_turn_private(site, internet, fetcher, answers):
    internet.names["shifty.test"] = answers
    site["/"] = redirect("http://shifty.test:8080/admin")
    fetcher.fetch(Target("http://shifty.test/"))
    assert set(internet.dialled) == {PUBLIC}


def test_a_name_that_is_unknown_when_checked_cannot_be_private_when_used(site, internet, fetcher):
    internet.names["shifty.test"] = [[], ["10.0.0.7"]]
    site["/"] = redirect("http://shifty.test/admin")
    assert fetcher.fetch(Target("http://news.test/")).kind == "refused"
    assert set(internet.dialled) == {PUBLIC}


def test_the_guard_holds_behind_a_proxy(site, internet, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://proxy.test:3128")
    site["http://only-the-proxy-knows.test/"] = redirect("http://intranet.test/admin")
    with hasty_fetcher(internet) as fetcher:
        assert fetcher.fetch(Target("http://only-the-proxy-knows.test/")).kind == "refused"
    assert set(internet.dialled) == {"proxy.test"}


@pytest.mark.parametrize(
    "url", ["http://only-the-proxy-knows.test/", "https://only-the-proxy-knows.test/", "http://cdn.test/"]
)
def test_a_proxy_is_not_asked_for_a_name_that_it_may_resolve_to_a_private_address(site, internet, monkeypatch, url):
    monkeypatch.setenv("all_proxy", "http://proxy.test:3128")
    site["http://news.test/"] = redirect(url)
    with hasty_fetcher(internet) as fetcher:
        assert "SELHEAL_TRUST_PROXY=1" in fetcher.fetch(Target("http://news.test/")).message
    assert {request.path for request in site.requests} == {"http://news.test/robots.txt", "http://news.test/"}


@pytest.mark.parametrize(
    ("host", "trust"), [("www.news.test", ""), (OTHER_PUBLIC, ""), ("only-the-proxy-knows.test", "1")]
)
def test_a_proxy_is_asked_for_the_written_site_an_ip_address_or_anything_if_trusted(
    site, internet, monkeypatch, host, trust
):
    monkeypatch.setenv("http_proxy", "http://proxy.test:3128")
    monkeypatch.setenv("SELHEAL_TRUST_PROXY", trust)
    site["http://news.test/"] = redirect(f"http://{host}/")
    with hasty_fetcher(internet) as fetcher:
        assert fetcher.fetch(Target("http://news.test/")).url == f"http://{host}/"


def test_a_proxy_is_asked_for_a_public_name_under_https(site, internet, monkeypatch):
    monkeypatch.setenv("all_proxy", "http://proxy.test:3128")
    site["http://news.test/"] = redirect("https://cdn.test/")
    with hasty_fetcher(internet) as fetcher:
        assert fetcher.fetch(Target("http://news.test/")).kind == "network"  # this proxy opens no tunnels
