import pytest

from tests.support import newsroom
from tests.support.server import Reply, Site
from tests.support.workspace import Workspace

ARTICLE_FIELDS = "".join(f"      {name}: '{selector}'\n" for name, selector in newsroom.ARTICLE_SELECTORS.items())
TOKEN = "s3cr3t-t0ken-value"


def publish(site, *, day=0, **changes):
    site["/"] = newsroom.front_page(day=day, **changes)
    for number in range(80, 113):
        site[f"/articles/{number}"] = newsroom.article_page(number, **changes)


@pytest.fixture
def site():
    with Site() as site:
        publish(site)
        yield site


def following(site):
    front = newsroom.selector_file(site.url(), records=True)
    return f"{front}  article:\n    follow: front.link\n    fields:\n{ARTICLE_FIELDS}"


def test_a_healthy_page_is_fetched_once_and_a_broken_one_twice(site, tmp_path):
    work = Workspace.recorded(tmp_path, newsroom.selector_file(site.url()))
    assert (work.run("heal").status, site.hits("/")) == (0, 2)
    publish(site, rehash=True)
    assert set(work.run("heal").statuses.values()) == {"repaired"}
    assert site.hits("/") == 4


@pytest.mark.parametrize(("second", "status"), [(newsroom.front_page(), "ok"), (Reply("Gone", 404), "unchecked")])
def test_a_break_that_a_second_fetch_does_not_confirm_is_not_repaired(site, tmp_path, second, status):
    work = Workspace.recorded(tmp_path, newsroom.selector_file(site.url()))
    before = work.contents()
    site["/"] = [newsroom.front_page(rehash=True), second]
    assert set(work.run("heal").statuses.values()) == {status}
    assert work.contents() == before


def test_an_address_that_fails_is_named(site, tmp_path):
    addresses = [site.url(f"/articles/{number}") for number in (100, 101, 102)]
    work = Workspace.recorded(tmp_path, newsroom.selector_file(articles=addresses))
    site["/articles/101"] = Reply("Gone", 404)
    outcome = work.run("check")
    assert (outcome.status, set(outcome.statuses.values())) == (3, {"unchecked"})
    assert addresses[1] in outcome.output
    assert addresses[1] in outcome.report["notes"][0]["note"]


def test_a_broken_link_is_repaired_before_it_is_followed_and_remembered_articles_are_revisited(site, tmp_path):
    work = Workspace.recorded(tmp_path, following(site))
    publish(site, rehash=True, day=1)
    checked = work.run("check")
    assert (checked.statuses["front.link"], checked.statuses["article.title"]) == ("broken", "unchecked")
    assert "front.link" in checked.why("article.title")

    site["/articles/101"] = Reply("Gone", 404)
    site.requests.clear()
    healed = work.run("heal")
    assert [healed.statuses[name] for name in ("front.link", "article.title", "article.body")] == ["repaired"] * 3
    assert [site.hits(f"/articles/{number}") for number in (96, 100, 101, 103)] == [2, 1, 1, 0]
    assert healed.report["notes"] == []


def test_a_remembered_address_on_another_site_is_not_fetched(site, tmp_path):
    work = Workspace.recorded(tmp_path, newsroom.selector_file(articles=[site.url("/articles/100")]))
    with Site({"/moved": newsroom.article_page(101, rehash=True)}) as other:
        work.edit(site.url("/articles/100"), other.url("/moved"))
        site.requests.clear()
        work.run("heal")
    assert other.hits("/moved") == 2
    assert site.requests == []


def test_only_a_following_page_still_gets_its_links(site, tmp_path):
    work = Workspace.recorded(tmp_path, following(site))
    assert work.run("check", "--only", "article.title").statuses == {"article.title": "ok"}


def test_a_feeds_first_entries_are_the_sample(site, tmp_path):
    items = "".join(f"<item><link>{site.url(f'/articles/{n}')}</link></item>" for n in range(100, 105))
    site["/feed"] = Reply(f'<rss version="2.0"><channel>{items}</channel></rss>', headers={"Content-Type": "text/xml"})
    source = f"pages:\n  article:\n    feed: {site.url('/feed')}\n    sample: 2\n    fields:\n{ARTICLE_FIELDS}"
    work = Workspace.recorded(tmp_path, source)
    assert [site.hits(f"/articles/{number}") for number in (100, 101, 102)] == [1, 1, 0]
    site["/feed"] = Reply("Gone", 404)
    assert work.run("check").status == 3


def everything_shown_and_written(work, site, tmp_path):
    outside = tmp_path / "outside"
    outcomes = [work.run("check", "--memory", outside)]
    publish(site, rehash=True)
    site["/articles/101"] = Reply("Gone", 404)
    outcomes += [work.run("check"), work.run("heal", "--memory", outside, "--report-html", outside / "review.html")]
    assert outcomes[-1].statuses["front.link"] in ("repaired", "review")
    written = [path.read_text("utf-8") for path in (work.baseline, *outside.iterdir())]
    return "".join([*written, *(f"{outcome.output}{outcome.report}" for outcome in outcomes)])


def test_a_private_page_shows_neither_its_text_nor_its_links(site, tmp_path, monkeypatch):
    monkeypatch.setenv("SELHEAL_TOKEN", TOKEN)
    work = Workspace.recorded(tmp_path, "headers: {Authorization: 'Bearer ${SELHEAL_TOKEN}'}\n" + following(site))
    shown = everything_shown_and_written(work, site, tmp_path)
    texts = [*newsroom.PLACES, *newsroom.PUBLISHERS, *newsroom.front_values()["link"], TOKEN]
    assert [text for text in texts if text in shown] == []


def test_a_secret_that_a_public_page_echoes_is_redacted(site, tmp_path, monkeypatch):
    monkeypatch.setenv("SELHEAL_TOKEN", TOKEN)
    monkeypatch.setattr(newsroom, "PUBLISHERS", [TOKEN, "北浜新聞"])
    publish(site)
    work = Workspace.recorded(
        tmp_path, "private: false\n" + newsroom.selector_file(site.url("/?k=${SELHEAL_TOKEN}"), records=True)
    )
    shown = everything_shown_and_written(work, site, tmp_path)
    assert "北浜新聞" in shown
    assert TOKEN not in shown
