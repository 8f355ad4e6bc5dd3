"""A wrong repair is worse than none."""

import pytest

from selheal_action.files.spec import CountRange, Settings
from tests.support import shop
from tests.support.mending import mend, page

SPECS = pytest.mark.parametrize(
    "spec", [page(shop.FIELDS, kind="list"), page(shop.FIELDS, "li.product", kind="list")], ids=["fields", "records"]
)
PRICE = '<span class="price">$price</span>'
RENAMED = shop.CARD.replace('"price"', '"cost"')
SPLITS = [
    '<span class="price"><del>$was</del> <ins>$price</ins></span>',
    '<span class="price price-was">$was</span><span class="price price-now">$price</span>',
    '<s class="price">$was</s><span class="sale">$price</span>',
    '<span class="was">Was $was</span><span class="now">$price</span>',
]


@SPECS
@pytest.mark.parametrize("day", [0, 3])
@pytest.mark.parametrize("gone", [PRICE, '<span class="added">$added</span>'])
def test_a_removed_field_is_not_repaired_and_the_others_are_left_alone(spec, gone, day):
    mended = mend(spec, shop.listing(), shop.listing(shop.CARD.replace(gone, ""), day=day))

    (decision,) = mended.decisions.values()
    assert not decision.adopted
    assert decision.reasons


@SPECS
def test_an_empty_list_is_not_repaired_to_the_sidebar(spec):
    mended = mend(spec, shop.listing(), shop.frame('<p class="none">Nothing matches your search.</p>'))

    assert set(mended.decisions) == set(spec.all_fields)
    assert mended.adopted == {}


@SPECS
@pytest.mark.parametrize("day", [0, 3])
@pytest.mark.parametrize("split", SPLITS)
def test_a_split_price_is_noticed_and_the_price_to_pay_is_put_forward(spec, split, day):
    mended = mend(spec, shop.listing(), shop.listing(shop.CARD.replace(PRICE, split), day=day))

    assert mended.diagnoses["price"].status == "broken"
    suggestion = mended.decisions["price"].suggestion
    assert mended.values(suggested=True)["price"] == shop.column("price", day=day), suggestion


@SPECS
def test_a_split_price_that_is_named_as_the_price_to_pay_is_repaired(spec):
    split = '<del class="price-was">$was</del><span class="price-now">$price</span>'

    mended = mend(spec, shop.listing(), shop.listing(shop.CARD.replace(PRICE, split)))

    assert mended.values()["price"] == shop.column("price")


@pytest.mark.parametrize("currency", ["CHF ", "", "₺", "Rs. "])
@pytest.mark.parametrize("name", ["price", "cost"])
@pytest.mark.parametrize("struck", ["<del>$price</del>", '<b style="text-decoration: line-through">$price</b>'])
def test_a_struck_out_price_is_seen_in_any_currency(currency, name, struck):
    on_sale = shop.CARD.replace(PRICE, f'<span class="{name}">{struck}</span>')
    before, after = (shop.listing(card).replace("$", currency) for card in (shop.CARD, on_sale))

    mended = mend(page(shop.FIELDS, "li.product"), before, after)

    assert mended.diagnoses["price"].status == "broken"
    assert mended.adopted == {}


@pytest.mark.parametrize(("name", "adopted"), [("price", False), ("was_price", True)])
def test_a_repair_from_an_example_is_verified_like_any_other(name, adopted):
    spec = page({name: {"selector": ".gone", "examples": ("$49.00",)}}, kind="detail")

    mended = mend(spec, None, shop.frame('<p><del class="was-price">$49.00</del> <b class="now">$39.00</b></p>'))

    assert mended.decisions[name].suggestion.selector.text == ".was-price"
    assert (name in mended.adopted) == adopted


def test_one_reduced_price_among_many_is_noticed():
    price, was = shop.products()[5]["price"], shop.products()[5]["was"]
    reduced = shop.listing().replace(f">{price}<", f"><del>{was}</del> {price}<")

    assert mend(page(shop.FIELDS), shop.listing(), reduced).diagnoses["price"].status == "broken"


@pytest.mark.parametrize(
    ("check", "words"), [({"count": CountRange(9, 9)}, "count asks for 9"), ({"pattern": r"^\$[1-5]\d"}, "pattern")]
)
def test_the_user_s_own_checks_bind_a_repair(check, words):
    spec = page({**shop.FIELDS, "price": {"selector": ".price", **check}})

    decision = mend(spec, shop.listing(), shop.listing(RENAMED, count=11)).decisions["price"]

    assert not decision.adopted
    assert words in decision.reasons[0]


def test_min_confidence_can_hold_back_any_repair():
    strict = page(shop.FIELDS, settings=Settings(min_confidence=1.01))

    assert list(mend(page(shop.FIELDS), shop.listing(), shop.listing(RENAMED)).adopted) == ["price"]
    assert mend(strict, shop.listing(), shop.listing(RENAMED)).adopted == {}


def test_lazy_loading_placeholders_are_not_the_images():
    spec = page({**shop.FIELDS, "image": "img.photo::attr(src)"})
    eager = shop.CARD.replace("$badge", '<img class="photo" src="/photos$link.jpg">')
    lazy = shop.CARD.replace("$badge", '<img class="photo" src="/photos/grey.jpg" data-src="/photos$link.jpg">')

    mended = mend(spec, shop.listing(eager), shop.listing(lazy))

    assert mended.values()["image"] == [f"/photos{link}.jpg" for link in shop.column("link")]
    assert (
        "it reads the data-src attribute, where the old selector read the src attribute"
        in mended.decisions["image"].reasons
    )


def test_a_field_with_no_baseline_and_no_examples_says_what_it_needs():
    decision = mend(page(shop.FIELDS), None, shop.listing(RENAMED)).decisions["price"]

    assert (decision.suggestion, "add examples" in decision.reasons[0]) == (None, True)


@pytest.mark.parametrize("other", [".gone-too", "main h2"], ids=["broken", "working"])
def test_two_fields_with_no_baseline_never_end_on_the_same_elements(other):
    examples = ("Copper kettle",)
    spec = page({"a": {"selector": ".gone", "examples": examples}, "b": {"selector": other, "examples": examples}})

    mended = mend(spec, None, shop.frame("<h2>Copper kettle</h2>"))

    assert "a" not in mended.adopted
    assert mended.decisions["a"].reasons[0] == "these are the elements of b"
