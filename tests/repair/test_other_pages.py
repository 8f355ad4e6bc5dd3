"""A selector is written on one page, and run on another of the same template."""

import parsel
import pytest

from selheal_action.elements.index import PageIndex
from selheal_action.page.document import parse
from selheal_action.writer.write import Selection, Style, write_selector


def read(shown, other, **style):
    """What the selector for the elements marked `wanted` finds on the other page."""
    document = parse(shown)
    index = PageIndex(document)
    selector = write_selector([Selection(index, index.members(document.root.xpath("//*[@wanted]")))], Style(**style))
    page = parsel.Selector(other)
    found = page.xpath(selector.text) if selector.is_xpath else page.css(selector.text)
    return [each.xpath("normalize-space()").get() for each in found]


def table(rows, wanted=None):
    cells = (f"<tr><td>{k}</td><td {'wanted' * (k == wanted)}>{v}</td></tr>" for k, v in rows.items())
    return f"<table>{''.join(cells)}</table>"


@pytest.mark.parametrize("is_xpath", [False, True])
def test_a_label_does_not_match_one_that_starts_with_it(is_xpath):
    shown = table({"Rooms:": "3", "Area:": "70 m²", "Floor:": "2"}, "Area:")
    other = table({"Area of plot:": "900 m²", "Rooms:": "5", "Area:": "140 m²"})

    assert read(shown, other, is_xpath=is_xpath, labels=frozenset({"Area:"}), by_label=True) == ["140 m²"]


@pytest.mark.parametrize("is_xpath", [False, True])
def test_a_row_with_a_longer_label_may_come_and_go(is_xpath):
    shown = table({"List Price:": "€9", "Price:": "€7", "You save:": "€2"}, "Price:")
    style = {"is_xpath": is_xpath, "labels": frozenset({"Price:"})}

    assert read(shown, table({"Price:": "€5", "Postage:": "€1"}), **style) == ["€5"]
    assert read(shown, table({"Size:": "M", "List Price:": "€6", "Price:": "€5"}), **style) == ["€5"]


def test_a_label_that_varies_is_known_by_the_part_that_stayed():
    shown = table({"Size:": "M", "Club Price:": "€7", "Postage:": "€1"}, "Club Price:")

    assert read(shown, table({"Price": "€5", "Postage:": "€1"}), labels=frozenset({"Price"})) == ["€5"]


def test_a_short_word_is_no_label():
    shown = "<div><span>by</span><a wanted>Ann</a></div><div><a>Share</a></div>"
    other = "<div><span>by</span><a>Bo</a></div><div><a>Share</a></div>"
    shown, other = (f'<section class="credit">{each}</section>' for each in (shown, other))
    advert = "<p><span>Baby clothes</span><a>Shop</a></p>"

    assert read(shown, other + advert, labels=frozenset({"by"}), scoped=True) == ["Bo"]


def test_known_words_that_lead_into_the_value_are_its_label():
    shown = "<p>Sent from <b>Leeds</b></p><p>Sold through <b wanted>Leaf</b></p><p>Packed in <b>tins</b></p>"
    other = "<p>Sold through <b>Pot</b></p><p>Packed in <b>bags</b></p>"

    assert read(shown, other, labels=frozenset({"Sold through"})) == ["Pot"]


def test_the_value_s_own_words_are_no_label():
    box = '<div class="buy"><span>Tea</span><span {}>{}</span><span>Post</span></div>'
    style = {"hints": frozenset({"stock"}), "is_xpath": True}

    found = read(box.format("wanted", "In stock"), box.format("", "Sold out"), **style)

    assert found == ["Sold out"]


def test_markup_inside_a_value_is_not_another_value():
    row = "<li><h3>Tea</h3><div><span><span {}>{}</span></span></div></li>"
    shown = row.format("wanted", "4.1") + row.format("wanted", "3.9")
    other = row.format("", "<span>Top</span> 4.9") + row.format("", "3.0")

    assert read(f"<ul>{shown}</ul>", f"<ul>{other}</ul>", many=True) == ["Top 4.9", "3.0"]


def test_a_list_that_was_scoped_stays_out_of_a_dialog():
    links = '<a rel="bookmark" wanted>Assam</a><a rel="bookmark" wanted>Sencha</a>'
    shown = f"<main>{'<div>' * 6}{links}{'</div>' * 6}</main>"
    dialog = '<div role="dialog"><div><a rel="bookmark">Cookies</a></div></div>'

    assert read(shown, dialog + shown, many=True, scoped=True) == ["Assam", "Sencha"]


def test_a_single_value_that_was_scoped_keeps_to_its_kind_of_parent():
    shown = '<div><cite itemprop="creator" wanted>Ann</cite></div>'
    related = '<div><a><cite itemprop="creator">Bo</cite></a></div>'

    assert read(shown, shown + related, scoped=True) == ["Ann"]
