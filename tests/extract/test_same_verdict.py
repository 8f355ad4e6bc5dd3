"""`check`, `heal`, `extract` and `Page.extract` on the same pages."""

import re

import pytest

import selheal_action as selheal
from tests.support import newsroom
from tests.support.paged_shop import page
from tests.support.server import Site
from tests.support.workspace import Workspace

FOLLOWING = "  article: {follow: front.link, sample: 4, fields: {title: article h1, date: article time}}\n"
VIDEO = f"<html><body><h2>Watch</h2><video></video><ul>{'<li><a href=/v>Another clip</a></li>' * 60}</ul></body></html>"
CHALLENGE = '<html><title>Just a moment...</title><body><form id="challenge-form"></form></body></html>'
ODD = "/articles/101"


@pytest.fixture
def site():
    with Site(
        {"/": newsroom.front_page(), **{f"/articles/{n}": newsroom.article_page(n) for n in range(100, 104)}}
    ) as up:
        yield up


@pytest.fixture
def work(tmp_path, site):
    return Workspace.recorded(tmp_path, newsroom.selector_file(site.url(), records=True) + FOLLOWING)


def agreed(work, prepare=lambda: None, options=()):
    """The outcomes of `check` and `extract`, once all three commands are seen to give each field one status."""
    outcomes = []
    for command in (["check"], ["extract"], ["heal", "--dry-run"]):
        prepare()
        outcomes.append(work.run(*command, *options))
    check, extract, heal = outcomes
    found = {name: "broken" if status in ("repaired", "review") else status for name, status in heal.statuses.items()}
    assert check.statuses == extract.statuses == found
    assert all(note in extract.report["notes"] and note in heal.report["notes"] for note in check.report["notes"])
    return check, extract


def articles(extract):
    return re.findall(r'"_url": "[^"]*/articles/(\d+)"', extract.output)


def test_a_page_of_another_kind_is_left_out_with_a_note(work, site):
    site[ODD] = VIDEO
    check, extract = agreed(work)
    assert (check.status, extract.status, articles(extract)) == (0, 3, ["100", "102", "103"])
    assert all(f"left out {site.url(ODD)}: it is another kind" in each.output for each in (check, extract))
    with pytest.raises(selheal.OddPageError):
        selheal.load(work.file)["article"].extract(VIDEO)


def test_one_followed_page_of_the_same_kind_that_lacks_a_field_is_broken_for_all(work, site):
    site[ODD] = html = re.sub("<time.*?</time>", "", newsroom.article_page(101))
    check, extract = agreed(work)
    assert (check.statuses["article.date"], extract.status, articles(extract)) == ("broken", 1, ["100", "102", "103"])
    with pytest.raises(selheal.BrokenFieldError, match=r"^article\.date is broken") as raised:
        selheal.load(work.file)["article"].extract(html)
    assert not isinstance(raised.value, selheal.OddPageError)


def test_a_private_pages_note_has_no_link(work, site):
    work.edit("sample: 4,", "sample: 4, private: true,")
    site[ODD] = VIDEO
    for outcome in agreed(work):
        [note] = outcome.report["notes"]
        assert note["note"] == "article: left out one of its links: it is another kind of page"


def test_a_field_that_broke_on_most_followed_pages_is_broken_for_all(work, site):
    for number in (100, 101, 102):
        site[f"/articles/{number}"] = newsroom.article_page(number, date_span=True)
    check, extract = agreed(work)
    assert (check.statuses["article.date"], extract.status, articles(extract)) == ("broken", 1, ["103"])


def test_a_bad_moment_is_forgiven_by_the_second_fetch(work, site):
    def prepare():
        answers = iter([newsroom.front_page(h3=True)])
        site["/"] = lambda _: next(answers, newsroom.front_page())

    check, extract = agreed(work, prepare)
    assert (check.status, extract.status) == (0, 0)
    assert "worked on the second" in extract.output


def test_the_links_of_a_broken_field_are_not_followed(work, site):
    work.edit(re.search(r"link: .*", work.file.read_text("utf-8"))[0], "link: {selector: 'a::attr(href)', count: 2}")
    check, extract = agreed(work)
    assert (check.statuses["article.title"], articles(extract)) == ("unchecked", [])


def test_a_wall_among_the_followed_pages_is_skipped(work, site):
    site[ODD] = CHALLENGE
    check, extract = agreed(work)
    assert f"skipped {site.url(ODD)}: bot check" in check.output
    assert (extract.status, articles(extract)) == (3, ["100", "102", "103"])


def from_python(loaded, html):
    try:
        loaded.extract(html)
    except selheal.WallError:
        return 3
    except selheal.BrokenFieldError:
        return 1
    return 0


@pytest.mark.parametrize(
    ("html", "status"),
    [(newsroom.article_page(7), 0), (newsroom.article_page(7, date_span=True), 1), (CHALLENGE, 3), ("", 3)],
    ids=["sound", "broken", "wall", "empty"],
)
def test_python_agrees_with_the_commands_on_one_page(work, html, status):
    work.save(html, "one.html")
    check, extract = agreed(work, options=["--only", "article", "--page", "article=selectors/one.html"])
    assert check.status == extract.status == from_python(selheal.load(work.file)["article"], html) == status


def lamps(prices, more=""):
    rows = "".join(f"<li><h2>Lamp {n}</h2><b>{price}</b></li>" for n, price in enumerate(prices))
    return page(f"<ul>{rows}{more}</ul>")


def verdicts(work, html):
    work.save(html)
    check, extract = agreed(work)
    return check.status, extract.status, from_python(selheal.load(work.file)["front"], html)


@pytest.mark.parametrize("keys", ["kind: detail", "item: li", "kind: list"])
def test_a_typed_field_with_two_values_is_broken_for_all(tmp_path, keys):
    fields = "{name: h2, fee: {selector: i, type: price, scope: page}}"
    source = f"pages: {{front: {{url: front.html, {keys}, fields: {fields}}}}}"
    work = Workspace.recorded(tmp_path, source, lamps("123", "<i>5 €</i><i>5,00 €</i>"))
    assert verdicts(work, lamps("123", "<i>6 €</i><i>6,00 €</i>")) == (0, 0, 0)
    assert verdicts(work, lamps("123", "<i>6 €</i><i>7,00 €</i>")) == (1, 1, 1)
    assert "2 different values" in work.run("check").why("front.fee")


COLUMNS = "pages: {front: {url: front.html, fields: {name: h2, price: b}}}"
PRICES = [f"{n},50 €" for n in range(10, 18)]
ASTRAY = lamps(PRICES).replace("<b>17,50 €</b>", "").replace("<b>10,50 €</b>", "<b>10,50 €</b><b>17,50 €</b>")


def test_a_list_that_stops_lining_up_is_broken_for_all(tmp_path):
    work = Workspace.recorded(tmp_path, COLUMNS, lamps(PRICES))
    assert verdicts(work, ASTRAY) == (1, 1, 1)
    assert "don't line up" in work.run("check").why("front.price")
    assert work.run("heal").statuses["front.price"] == "review"


@pytest.mark.parametrize(
    ("source", "html", "advice"),
    [
        (COLUMNS, ASTRAY, "Give the page an item"),
        (COLUMNS.replace("price: b", "link: {selector: 'a::attr(href)', type: url}"), None, "a live url"),
    ],
    ids=["columns that were never rows", "relative links on a saved page"],
)
def test_a_file_that_says_too_little_for_records_has_no_broken_field(tmp_path, source, html, advice):
    html = html or lamps(f"<a href=/p/{n}>See</a>" for n in range(8))
    work = Workspace.recorded(tmp_path, source, html)
    check, extract = agreed(work)
    assert (check.status, extract.status) == (0, 2) and advice in extract.output
    with pytest.raises(selheal.UsageError, match=advice):
        selheal.load(work.file)["front"].extract(html)


def test_a_wall_among_written_urls_gives_one_exit_status(tmp_path, site):
    urls = ", ".join(site.url(f"/articles/{n}") for n in range(100, 103))
    work = Workspace.recorded(tmp_path, f"pages: {{article: {{urls: [{urls}], fields: {{title: article h1}}}}}}")
    site[ODD] = CHALLENGE
    check, extract = agreed(work)
    assert (check.status, extract.status, articles(extract)) == (3, 3, ["100", "102"])


@pytest.mark.parametrize("data", ['{"stories": []}', b"[1, 2]", b"%PDF-1.4"])
def test_python_takes_no_data_for_a_page(work, data):
    with pytest.raises(selheal.WallError, match="not a web page"):
        selheal.load(work.file)["front"].extract(data)


def test_a_shell_whose_data_the_selectors_read_is_a_wall_for_none(tmp_path):
    shell = '<meta name="price" content="12.50"><div id="root"></div><script src="/app.js"></script>'
    source = "pages:\n  front:\n    url: front.html\n    fields:\n      price: meta[name=price]::attr(content)\n"
    work = Workspace.recorded(tmp_path, source, shell)
    assert [each.status for each in agreed(work)] == [0, 0]
    assert selheal.load(work.file)["front"].extract(shell) == [{"price": "12.50"}]
