import pytest

from selheal_action.files.spec import CountRange, FieldSpec, PageSpec
from selheal_action.page.accessor import HREF, OWN
from selheal_action.page.document import parse
from selheal_action.page.selector import Selector
from selheal_action.repair.sample import Visit
from selheal_action.repair.search import from_examples as locate
from tests.discover import pages
from tests.support import newsroom

NAMES = [lamp["name"] for lamp in pages.LAMPS]


def best(html, *examples, name="name", old=".gone", kind="list", **keys):
    field = FieldSpec(name, Selector.parse(old), examples=examples, **keys)
    sample = Visit(PageSpec("page", {name: field}, kind=kind, urls=("page.html",)), [parse(html)]).samples[0]
    found = locate(sample, name)
    return (sample.profiler.values(found[0].candidate), found[0]) if found else ([], None)


def test_one_example_stands_for_the_list_and_not_for_the_sidebar_that_repeats_it():
    values, located = best(pages.shop(), "Dune table lamp")
    assert values == NAMES
    assert located.confidence > 0.8


@pytest.mark.parametrize("name", ["headline", "publisher", "time"])
def test_a_list_in_sections_with_generated_classes(name):
    values = newsroom.front_values()[name]
    assert best(newsroom.front_page(), values[7], name=name)[0] == values


@pytest.mark.parametrize("typed", ["Baker's pendant", "BAKER’S  PENDANT", "Ｂａｋｅｒ's\u00a0pendant"])
def test_an_example_as_people_type_it(typed):
    assert best(pages.shop(), typed)[0] == NAMES


def test_an_example_that_is_left_only_in_the_sidebar_is_doubted():
    assert best(pages.shop(), "Zephyr desk lamp")[1].confidence < 0.7


def test_a_short_value_in_two_like_places_is_doubted():
    html = "<main><h1>Soup</h1><div><b class=one>4</b> cups</div><p><i class=two>4</i> bowls</p></main>"
    assert best(html, "4", kind="detail")[1].confidence < 0.7


def test_part_of_a_value_is_found_and_doubted():
    values, located = best(pages.shop(), "89.00", name="price")
    assert values == [lamp["price"] for lamp in pages.LAMPS]
    assert located.confidence <= 0.6
    assert "only part" in located.reasons()[-1]


def test_digits_inside_another_number_are_no_example():
    assert best(pages.shop(), "9.0", name="price") == ([], None)


def test_the_old_selectors_dialect_is_kept():
    assert best(pages.shop(), "/lamps/arc", name="link") == ([], None)
    values, located = best(pages.shop(), "https://shop.example/lamps/arc", name="link", old="//b/@data-url")
    assert (values, located.candidate.accessor) == ([lamp["link"] for lamp in pages.LAMPS], HREF)
    assert best(pages.shop(), NAMES[2], old=".gone::text")[1].candidate.accessor == OWN


def test_the_users_count_binds():
    assert len(best(pages.shop(), "Arc floor lamp", count=CountRange(3, 3))[0]) == 3


def test_the_opening_of_a_text_stands_for_all_of_it():
    html = pages.story(1, "".join(f"<p>{text}</p>" for text in pages.paragraphs(1)), commenters=3)
    values, _ = best(html, pages.paragraphs(1)[0][:50] + "…", name="body", kind="detail")
    assert " ".join(values) == " ".join(pages.paragraphs(1))
