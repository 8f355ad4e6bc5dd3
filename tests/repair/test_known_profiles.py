from math import isnan

import pytest

from selheal_action.files.spec import FieldSpec, Settings
from selheal_action.page.selector import Selector
from selheal_action.ranking.model import load_ranker
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.known import profile_from_values
from selheal_action.repair.known_rows import KnownRows
from selheal_action.repair.known_visit import with_known
from selheal_action.repair.propose import propose
from tests.support import shop
from tests.support.mending import page, visit


def profile(selector, values, name="field", **more):
    return profile_from_values(FieldSpec(name, Selector.parse(selector)), values, **more)


def test_a_partial_profile_has_the_values_shape_and_no_place():
    found = profile(".cost", ["£12.00", "£9.50"], count=20)
    assert (found.counts, found.masks, found.values) == ([20], ["£9.9"], [["£12.00", "£9.50"]])
    assert found.traits["priced"] == found.traits["partial"] == 1
    assert isnan(found.traits["position"])


def test_a_price_as_a_number_does_not_say_how_the_page_wrote_it():
    assert isnan(profile(".cost", ["12.0", "9.5"], name="price").traits["priced"])
    assert profile(".won", ["12", "9"], name="won").traits["priced"] == 0


@pytest.mark.parametrize(
    "selector",
    [
        "ul.results > li.card h2.story-title:not(.advert)::text",
        "//ul[@class='results']/li[has-class('card')]//h2[contains(@class, 'story-title')][not(@id='advert')]/text()",
    ],
)
def test_the_old_selector_gives_tags_and_words(selector):
    found = profile(selector, ["A title"])
    assert (found.way, found.tags, found.ancestry, found.names) == ("own", ["h2"], ["li", "ul"], [".story-title"])
    assert (found.words, found.near_words) == (["story", "title"], ["card", "result"])


def test_a_sibling_is_a_label_and_no_ancestor():
    found = profile("dl.facts dt:contains('Weight') + dd", ["2 kg"])
    assert (found.label, found.tags, found.ancestry) == ("Weight", ["dd"], ["dl"])


def test_the_item_stands_above_its_fields():
    found = profile("a::attr(href)", ["/p/1"], item=Selector.parse("li.product"))
    assert (found.way, found.ancestry, found.near_words) == ("@href", ["li"], ["product"])


def test_a_repair_from_examples_alone_needs_more_confidence():
    spec = page({"name": {"selector": ".gone", "examples": tuple(shop.column("name")[:2])}}, kind="list")
    today = visit(spec, None, shop.listing())

    assert propose(today, diagnose(today))["name"].threshold == 0.89 > load_ranker().threshold


def test_a_list_with_no_baseline_needs_more_confidence_unless_the_file_says_otherwise():
    def needed(before, **keys):
        spec = page(shop.FIELDS, kind="list", **keys)
        renamed = shop.listing(shop.CARD.replace("product-name", "heading"), day=3)
        today = with_known(visit(spec, before, renamed), KnownRows({"name": shop.column("name")}))
        return propose(today, diagnose(today))["name"].threshold

    assert needed(shop.listing()) < needed(None) == 0.89
    assert needed(None, settings=Settings(min_confidence=0.8)) == 0.8
