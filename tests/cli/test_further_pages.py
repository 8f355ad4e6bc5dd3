import re

import pytest

from selheal_action.fetch.url_shapes import url_shape
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import parse
from selheal_action.page.selector import Selector
from selheal_action.repair.baseline import record
from selheal_action.repair.further import settled
from selheal_action.repair.results import Proposal, Suggestion
from selheal_action.repair.sample import Visit
from tests.support.server import Site
from tests.support.workspace import Workspace

LAMPS = {101: "Arc floor lamp", 102: "Birch pendant", 103: "Coil desk light", 104: "Dune lamp", 105: "Ember sconce"}
FIELDS = "    fields:\n      name: h1\n      price: .price\n"
OTHERS = [f"/lamps/{number}" for number in LAMPS][1:]


def lamp(number, price="<span class=price>{}</span>", amount=None):
    links = "".join(f"<a href=/lamps/{each}>Lamp</a>" for each in LAMPS)
    actions = "<a href=/basket/101>Buy</a><a rel=nofollow href=/lamps/999>Report</a><a href=/lamps/clear>Clear</a>"
    return (
        f"<title>{LAMPS[number]}</title><body><nav class=menu>{links}{actions}</nav><main class=product>"
        f"<h1>{LAMPS[number]}</h1><div class=buy>{price.format(amount or f'${number - 60}.50')}</div>"
        f"<p class=about>The {LAMPS[number]} is made by hand from brass and linen, and gives a warm light.</p></main>"
    )


def reconsidered(further, *, optional=False):
    price = FieldSpec("price", Selector.parse(".price"), optional=optional)
    page = PageSpec("lamp", {"name": FieldSpec("name", Selector.parse("h1")), "price": price}, urls=("lamp.html",))
    baseline = record(Visit(page, [parse(lamp(105))]))
    visit = Visit(page, [parse(lamp(101, RENAMED))], baseline)
    proposal = Proposal((Suggestion(Selector.parse(".price-now"), 0.8, 1),), 0.9)
    return settled(visit, {"price": proposal}, list(map(parse, further)))["price"], proposal


RENAMED = "<span class=price-now>{}</span>"


def test_a_selector_that_holds_on_further_pages_gains():
    now, _ = reconsidered([lamp(number, RENAMED) for number in (102, 103)])
    assert now.suggestions[0].confidence >= now.threshold
    assert "it holds on 2 further pages of this template" in now.suggestions[0].reasons


@pytest.mark.parametrize(
    ("further", "cause"),
    [
        ([lamp(number, RENAMED, "$41.50") for number in (102, 103)], "it gives the same on 2 further pages"),
        ([lamp(102, RENAMED), lamp(103, "<b class=price-was>{}</b>")], "it does not hold on 1 of 2 further pages"),
    ],
)
def test_template_text_and_a_selector_that_fails_elsewhere_lose(further, cause):
    now, before = reconsidered(further)
    assert now.suggestions[0].confidence <= before.suggestions[0].confidence
    assert cause in now.doubts[0]


def test_the_same_page_again_and_a_page_of_another_template_are_no_evidence():
    now, before = reconsidered([lamp(101, RENAMED), "<body><div class=help><p class=faq>Returns are free.</p></div>"])
    assert now == before


def test_a_page_that_lacks_an_optional_field_is_no_evidence():
    now, before = reconsidered([lamp(102, "")], optional=True)
    assert now == before


@pytest.mark.parametrize(
    ("own", "other", "alike"),
    [
        ("/lamps/101", "/lamps/7", True),
        ("/p/arc-floor-lamp.html", "/p/dune-2.html", True),
        ("/item?id=3&do=view", "/item?do=view&id=41", True),
        ("/item?id=3&do=view", "/item?id=3&do=delete", False),
        ("/lamps/101", "/basket/101", False),
        ("/lamps/101", "/lamps/102?add-to-cart=102", False),
        ("/arc-floor-lamp", "/sign-out", False),
        ("/p/arc-floor-lamp.html", "/p/arc-floor-lamp.pdf", False),
    ],
)
def test_which_urls_have_one_shape(own, other, alike):
    assert (url_shape(f"https://shop.example{own}") == url_shape(f"https://shop.example{other}")) == alike
    assert url_shape(f"https://shop.example{own}") != url_shape(f"https://other.example{own}")


@pytest.fixture
def site():
    with Site() as site:
        site["/"] = "<body><main><ul>" + "".join(f"<li><a href=/lamps/{n}>{x}</a></li>" for n, x in LAMPS.items())
        items = "".join(
            f"<item><title>{x}</title><link>{site.url(f'/lamps/{n}')}</link></item>" for n, x in LAMPS.items()
        )
        site["/feed"] = f"<?xml version='1.0'?><rss version='2.0'><channel>{items}</channel></rss>"
        for number in LAMPS:
            site[f"/lamps/{number}"] = lamp(number)
        yield site


def sources(site):
    front = f"  front:\n    url: {site.url()}\n    fields:\n      link: li a::attr(href)\n"
    return {
        "url": f"pages:\n  lamp:\n    url: {site.url('/lamps/101')}\n{FIELDS}",
        "feed": f"pages:\n  lamp:\n    feed: {site.url('/feed')}\n    sample: 1\n{FIELDS}",
        "follow": f"pages:\n{front}  lamp:\n    follow: front.link\n    sample: 1\n{FIELDS}",
    }


def in_doubt(site, tmp_path, source):
    """Today's page has a bare price, the others a named one too, and `min_confidence` lies just above today's."""
    work = Workspace.recorded(tmp_path, source)
    for path in ("/lamps/101", *OTHERS):
        site[path] = lamp(101, "<i>Ships soon</i> <span class=now>{}</span> <i>with a bulb</i>", "$77.25")
    alone = work.run("heal", "--dry-run").rows["lamp.price"]["confidence"]
    work.edit("  lamp:\n", f"  lamp:\n    min_confidence: {alone + 0.001:.3f}\n")
    for number in list(LAMPS)[1:]:
        site[f"/lamps/{number}"] = lamp(number, "<span class='now price-now' itemprop=price>{}</span>")
    return work, sum(map(site.hits, OTHERS))


@pytest.mark.parametrize("way", ["url", "feed", "follow"])
def test_heal_fetches_three_further_pages_and_they_settle_it(site, tmp_path, way):
    work, hits = in_doubt(site, tmp_path, sources(site)[way])
    outcome = work.run("heal")
    assert outcome.statuses["lamp.price"] == "repaired", outcome.output
    assert "it holds on 3 further pages" in outcome.why("lamp.price")
    assert sum(map(site.hits, OTHERS)) == hits + 3
    assert not any(map(site.hits, ("/basket/101", "/lamps/999", "/lamps/clear")))


def test_check_and_a_private_page_fetch_no_further_page(site, tmp_path):
    work, hits = in_doubt(site, tmp_path, sources(site)["url"])
    work.run("check")
    # A private page has other evidence, and so another confidence.
    work.edit(re.search("min_confidence: .*", work.file.read_text())[0], "min_confidence: 0.999\n    private: true")
    assert work.run("heal").statuses["lamp.price"] == "review"
    assert sum(map(site.hits, OTHERS)) == hits


def test_a_repair_that_is_not_in_doubt_fetches_no_further_page(site, tmp_path):
    work = Workspace.recorded(tmp_path, sources(site)["url"])
    site["/lamps/101"] = lamp(101, RENAMED)
    assert work.run("heal").statuses["lamp.price"] == "repaired"
    assert not any(map(site.hits, OTHERS))
