"""When every name changes, the words and the siblings around a field still say which it is."""

import re
from zlib import crc32

from selheal_action.files.spec import Settings
from tests.support import shop
from tests.support.mending import mend, page, statuses, visit

THREAD = (
    '<li class="thread"><h3 class="name">$name</h3><div class="who"><b class="day">$added</b></div>'
    '<div class="who"><b class="day">$later</b></div></li>'
)


def hashed(html):
    return re.sub(r'class="([^"]+)"', lambda name: f'class="css-{crc32(name[1].encode()):x}"', html)


def threads(day, card=THREAD):
    html = shop.listing(card.replace("$later", "LATER"), day=day)
    later = iter(shop.column("added", day=day + 7))
    return re.sub("LATER", lambda _: next(later), html)


def item(name, colour, finish):
    return shop.frame(
        f'<div class="item"><h2 class="name">{name}</h2><p class="a">Comes in <b class="v">{colour}</b> this year.</p>'
        f'<p class="b">Ask the maker for <b class="w">{finish}</b> at no cost.</p></div>'
    )


def test_a_baseline_has_the_words_on_either_side_and_the_place_among_siblings():
    spec = page({"colour": ".v", "finish": ".w"})
    one, other = (
        visit(spec, each, each).profiles for each in (item("Pot", "red", "matt"), item("Kettle", "tan", "oil"))
    )

    assert one["colour"].text_before[:2] == other["colour"].text_before[:2] != one["finish"].text_before[:2]
    assert one["colour"].text_after[:3] == other["colour"].text_after[:3] != one["finish"].text_after[:3]
    assert one["colour"].slots[:2] == ["2/3", "2/2"]


def test_a_private_page_keeps_the_place_and_none_of_the_words():
    spec = page({"colour": ".v"}, settings=Settings(private=True))

    known = visit(spec, item("Kettle", "copper", "satin"), item("Pot", "red", "matt")).profiles["colour"]

    assert (known.text_before, known.text_after, known.slots[0]) == ([], [], "2/3")


def test_the_words_around_tell_two_like_values_apart():
    spec = page({"name": ".name", "finish": ".w"}, kind="detail")

    mended = mend(spec, item("Copper kettle", "copper", "satin"), hashed(item("Enamel teapot", "yellow", "gloss")))

    assert mended.values()["finish"] == ["gloss"]


def test_the_second_of_two_like_columns_is_still_the_second():
    spec = page({"name": ".name", "last": ".who + .who .day"}, kind="list")

    mended = mend(spec, threads(0), hashed(threads(3)))

    assert mended.values(suggested=True)["last"] == shop.column("added", day=10)


def test_the_earlier_values_beat_the_same_values_with_a_bullet():
    before = shop.listing('<li class="thing">$name</li>')
    after = shop.listing('<li class="thing-row"><i>•</i> <div><p>$name</p></div></li>')

    assert mend(page({"name": ".thing"}), before, after).values()["name"] == shop.column("name")


def test_a_title_that_icons_have_joined_is_broken():
    icons = "".join(f"<a href='/{n}'><svg><title>{name}</title></svg></a>" for n, name in enumerate(shop.THINGS))
    before = item("Copper kettle", "copper", "satin")

    assert statuses(page({"title": "title"}), before, before.replace("</main>", icons + "</main>")) == {
        "title": "broken"
    }


def test_a_box_that_held_more_on_the_baseline_s_page_is_not_selected():
    def heading(inside):
        aside = "".join(f'<p><span data-kind="text"><span>{name}</span></span></p>' for name in shop.THINGS)
        return shop.frame(f'<section><header><div class="top">{inside}</div></header>{aside}</section>')

    name = '<{0} data-kind="text"><span>{1}</span></{0}>'.format
    before = heading("<b>Trail Supply</b>" + name("h2", "Copper kettle for the trail"))

    mended = mend(page({"name": "section h2"}), before, heading(name("span", "Enamel teapot for the trail")))

    branded = heading("<b>Trail Supply</b>" + name("span", "Brass lantern for the trail"))
    assert mended.values(branded, suggested=True)["name"] == ["Brass lantern for the trail"]
