"""A selector that still matches is `ok` only if what was constant about its field still is."""

import json
import re
from dataclasses import replace

import pytest

from selheal_action.files.spec import Settings
from selheal_action.repair.page_kind import shows_notice
from selheal_action.repair.rules.changes import CHANGES
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.rules.weighing import changes, is_fault
from tests.support import shop
from tests.support.mending import mend, mend_visit, page, statuses, visit

PRICE = '<span class="price">$price</span>'
RECORDS = page(shop.FIELDS, "li.product", kind="list")
TEXT = [
    f"The {thing} was tried over a long wet week in the hills, and did better than we had hoped."
    for thing in shop.THINGS
]


def listed(name, old, new, before=shop.CARD, spec=RECORDS):
    return spec, shop.listing(before), shop.listing(before.replace(old, new), day=3), name


def rows(name, old, new, count=-1):
    return RECORDS, shop.listing(count=12), shop.listing(count=12, day=3).replace(old, new, count), name


def product(buy, title="Copper kettle", head=""):
    about = "".join(f"<p>{line}</p>" for line in TEXT[:8])
    html = shop.frame(
        f'<div class="item"><h2>{title}</h2><div class="buy">{buy}</div><div class="about">{about}</div></div>'
    )
    return html.replace("</head>", head + "</head>")


def bought(selector, before, after):
    return page({"title": "main h2", "value": selector}, kind="detail"), product(before), product(after), "value"


def story(*blocks):
    return shop.frame(f"<article>{''.join(blocks)}</article>")


def body(lines, name="text"):
    return f'<div class="{name}">' + "".join(f"<p>{line}</p>" for line in lines) + "</div>"


def told(after):
    return page({"body": ".text p"}, kind="detail"), story(body(TEXT[:9])), after, "body"


def facts(*pairs, day=0):
    return "".join(f"<div><span>{label}</span> <b>{value + day} mm</b></div>" for label, value in pairs)


def linked(day, link):
    return shop.listing(shop.CARD.replace("$link", link), day=day).replace("/products/", "")


def data(thing):
    return product("", head=f'<script type="application/ld+json">{json.dumps(thing)}</script>')


def priced(shown):
    return product(f"<b>{shown}</b>", head='<meta property="product:price:amount" content="19.50">')


def introduced(text):
    return RECORDS, shop.listing(), shop.listing(day=3, holder=text + '<ul class="products">$rows</ul>'), "name"


def codes(*labels):
    lines = ("".join(f"<span>{label}: {n}K{n * 7}</span>" for label in labels) for n in range(20, 29))
    return shop.frame("".join(f"<p>{line}</p>" for line in lines))


def sections(tag, day):
    return f"<h3>About</h3><{tag}>{TEXT[day]} {TEXT[day + 1]}</{tag}><h3>Care</h3><p>{TEXT[day + 2] * 2}</p>"


def tile(item):
    return "<article><h4><a href='{link}'>{name}</a></h4><b>{price}</b><i>{added}</i></article>".format(**item)


def teasers(cut):
    lines = (f"{line[:70]}…" if place < cut else line[: 30 + place] for place, line in enumerate(TEXT[:12]))
    return shop.frame("<ul>" + "".join(f"<li>{line}</li>" for line in lines) + "</ul>")


PHOTO = shop.CARD.replace("$badge", '<img src="/photos$link.jpg">')
PHOTOS = page({"image": "img::attr(src)"}, "li.product")


def photos(attributes):
    return re.sub(r'src="(/photos[^"]+)"', attributes, shop.listing(PHOTO, day=3), count=3)


END = "</ul></main>"
# The page, its markup before and after, and the field. Each of these changes is a fault by itself.
FAULTS = {
    "unfilled": bought(".buy p", "<p>In stock</p>", "<p>{{ stock.text }}</p>"),
    "blank": listed("price", "$price", "–"),
    "digitless": bought(".buy b", "<b>$19.50</b>", "<b>Ladataan</b>"),
    "zero": listed("price", "$price", "$$0.00"),
    "whole": (RECORDS, shop.listing(), shop.listing(shop.CARD.replace("$price", "$was")).replace(".00<", "<"), "price"),
    "epoch": listed("added", "$added", "1970-01-01"),
    "lost letters": listed("name", "$name", "Caf?s $name"),
    "stand-in": (
        PHOTOS,
        shop.listing(PHOTO),
        shop.listing(PHOTO.replace('.jpg">', '-8.jpg" data-src="/full$link.jpg">'), day=3),
        "image",
    ),
    "echo": listed("name", "$name", "<b>$name, in blue</b> <i>$name</i>"),
    "cut title": listed("name", ">$name", ' title="$name, waterproof">$name, water'),
    "first label": bought(".buy b", "<b>$19.50</b>", "<p>Toimitus: <b>$4.90</b></p>"),
    "first unit": listed("price", PRICE, f"<p>{PRICE} / kk</p>"),
    "records left": rows("name", END, "".join(map(tile, shop.products(3, 40))) + END),
    "not email": bought(".buy i", "<i>desk@kettles.example</i>", "<i>[address protected]</i>"),
    "whole elsewhere": listed("name", ">$name", ' title="$name and more">$name…'),
    "ellipses": rows("name", " for the trail", "..."),
    "ellipsis": bought(".buy p", "<p>In stock</p>", "<p>Chargement…</p>"),
    "long ellipsis": bought(".buy p", f"<p>{TEXT[0]} {TEXT[1]}</p>", f"<p>{TEXT[2]} {TEXT[3][:50]}…</p>"),
    "garbled": listed("name", "$name", "CafÃ© $name"),
    "dead URL": listed("link", "$link", "javascript:show($added)"),
    "one path": (RECORDS, shop.listing(), linked(3, "/go?to=$link"), "link"),
    "one host": (RECORDS, linked(0, "https://s$link.example/"), linked(3, "/out/$link"), "link"),
    "twice": listed("name", "$name", "<b>$name</b><i>$name</i>"),
    "list twice": bought(".buy li", "<ul><li>Lid<li>Spout<li>Whistle</ul>", "<ul><li>Lid<li>Spout<li>Whistle</ul>" * 2),
    "one value": listed("name", "$name", "See this product"),
    "same everywhere": (
        page({"title": "main h2"}, kind="detail"),
        [product("", title) for title in ("Copper kettle", "Oiled tarp")],
        [product("", "Our summer offers")] * 2,
        "title",
    ),
    "other JSON": (
        page({"data": "script::text"}, kind="detail"),
        data({"@type": "Product", "name": "Kettle"}),
        data({"@type": "Organization", "name": "Trail Supply"}),
        "data",
    ),
    "same text cut": told(story(body(TEXT[:2]))),
    "glued": bought(".buy b", "<b>$19.50</b>", "<b>$19<sup>50</sup></b>"),
    "cut number": bought(".buy b", "<b>$19.50</b>", "<b>$19</b><small>.50</small>"),
    "hidden inside": listed("name", "$name", '<span style="display: none">zz</span> $name'),
    "grown": listed("added", "$added", "<b>$added</b> <small>(4 days ago)</small>"),
    "hidden": rows("name", '<li class="product">', '<li class="product" hidden>', 1),
    "label moved": bought(
        ".buy div:first-child b", facts(("Width", 120), ("Height", 75)), facts(("Depth", 90), ("Width", 120), day=3)
    ),
    "label of another": bought(
        ".buy div:first-child b", facts(("Width", 120), ("Height", 75)), facts(("Height", 75), day=3)
    ),
    "new label by place": bought(".buy div:first-child b", facts(("Width", 120)), facts(("Depth", 120), day=3)),
    "new label": bought(".buy b", facts(("Width", 120)), facts(("Depth", 120), day=3)),
    "new opening": (page({"code": "main span:first-child"}, kind="list"), codes("SKU", "MFR"), codes("MFR"), "code"),
    "newcomer": bought(".buy b", "<b>$19.50</b>", "<p><b>$16.25</b> ilman veroa</p><p><i>$19.50</i></p>"),
    "undercut": bought(".buy b", "<b>$19.50</b>", "<b>$19.50</b> <i>$14.50</i>"),
    "in a phrase": bought(".buy b", "<b>$19.50</b>", "<p>Free delivery over <b>$49.00</b></p>"),
    "another item": bought(".buy b", "<b>$19.50</b>", '<div><a href="/p/2">Steel kettle</a> <b>$12.00</b></div>'),
    "contradicted": (page({"price": ".buy b"}, kind="detail"), priced("$19.50"), priced("$24.00"), "price"),
    "badge": (
        page({"name": "li.product h3 > :first-child"}),
        shop.listing(shop.CARD.replace("$name", "<b>$name</b>")),
        shop.listing(shop.CARD.replace("$name", "$badge<b>$name</b>"), day=3),
        "name",
    ),
    "introduced": introduced("<p>Haulla ei löytynyt mitään.</p><h2>Katso myös</h2>"),
    "many rows left": rows("name", '<li class="product">', '<li class="ware">', 6),
    "rows left": rows("name", '<li class="product">', '<li class="ware">', 3),
    "numbers left": rows("price", 'span class="price"', 'span class="offer"', 2),
    "texts left": rows("name", 'h3 class="product-name"', 'h3 class="headline"', 2),
    "prose left": told(story(body(TEXT[9:11]), "<div>Advert</div>", body(TEXT[:7], "rest"))),
    "prose before": bought(".buy p:first-of-type", sections("p", 0), sections("span", 8)),
    "gated": told(story(body(TEXT[10:12]), '<div class="wall"><a href="/tilaa">Tilaa nyt</a></div>')),
    "bare rows": rows("name", END, '<li class="product"><a><h3 class="product-name">Tents</h3></a></li>' + END),
    "offsite rows": rows(
        "name",
        END,
        '<li class="product paid"><a class="product-link" href="https://ads.example/7">'
        '<h3 class="product-name">A mattress for the ages</h3></a><span class="added">2026-01-01</span></li>' + END,
    ),
}
# These happen to healthy sites too often to decide alone.
HINTS = {
    "repeated": (
        RECORDS,
        shop.listing(),
        re.sub(r'name">[^<]+', 'name">Gift card', shop.listing(day=3), count=3),
        "name",
    ),
    "new heading": introduced("<h2>Autumn</h2>"),
    "new line": introduced("<p>Delivery is free this week.</p>"),
}
ORDINARY = {
    "other products": listed("price", "", ""),
    "a short list": (RECORDS, shop.listing(), shop.listing(count=1, day=3), "name"),
    "another currency": (RECORDS, shop.listing(), shop.listing(day=3).replace("$", "CHF "), "price"),
    "dates in words": listed("added", "$added", "Today"),
    "two rows sold out": rows("price", '<span class="price">$', '<span class="gone">Sold out</span><span hidden>', 2),
    "a sale": bought(".buy b", "<b>$19.50</b>", "<s>$19.50</s> Now <b>$14.50</b>"),
    "postage": bought(".buy b", "<b>$19.50</b>", "<b>$19.50</b> plus postage <i>$4.90</i>"),
    "no photo yet": (PHOTOS, shop.listing(PHOTO), photos('src="/photos/none.jpg"'), "image"),
    "a round price": bought(".buy b", "<b>$19.50</b>", "<b>$20</b>"),
    "other stock": bought("#stock", '<p id="stock">In stock</p>', '<p id="stock">Back in June</p>'),
    "a shorter story": told(story(body(TEXT[10:13]))),
    "a longer code": bought(
        ".buy b", "<b>No. #K2504 Maker #1549</b>", "<b>No. #KX4 Maker #K1 RETRO OR EVO 4 UNITS</b>"
    ),
    "a badge in a price": bought(".buy b::text", "<b>$19.50</b>", "<b>$14.50 <i>-18%</i></b>"),
    "more tags": bought(".buy a", "<p><a>Kitchen</a></p>", "<p>" + "".join(f"<a>{t}</a> " for t in shop.THINGS[:5])),
    "more texts that reach the cut": (page({"text": "main li"}, kind="list"), teasers(2), teasers(11), "text"),
    "a repeated line in a plain list": bought(
        ".buy li",
        *(
            "<ul><li>" + "<li>".join(lines) + "</ul>"
            for lines in (shop.THINGS[:6], ["salt", *shop.THINGS[6:9], "salt", "oil"])
        ),
    ),
    "a label that says the same": bought(".buy b", "<b>$19.50</b>", "Price: <b>$14.50</b>"),
    "one day's rows": (
        RECORDS,
        re.sub(r"2026-(\d\d)-(\d\d)", r"\2/\1/2026", shop.listing()),
        re.sub(r"2026-\d\d-\d\d", "29/03/2026", shop.listing(day=3)),
        "added",
    ),
    "a promotion among the rows": rows(
        "name", END, '<li class="promo"><a href="/club"><h3>Join the club</h3></a><b>Save more</b></li>' + END
    ),
    "a new heading": HINTS["new heading"],
    "a new line": HINTS["new line"],
}


def test_every_change_has_a_case():
    assert {change.name for change in CHANGES} == FAULTS.keys() | HINTS.keys()


@pytest.mark.parametrize("change", FAULTS | HINTS)
def test_a_change_is_seen(change):
    spec, before, after, name = (FAULTS | HINTS)[change]
    trial = Trial(visit(spec, before, after).samples[0], name)

    assert change in changes(trial)
    assert is_fault([change], trial.is_redesigned) == (change in FAULTS)


@pytest.mark.parametrize("change", FAULTS)
def test_a_rare_change_makes_the_field_broken_and_is_the_reason(change):
    spec, before, after, name = FAULTS[change]
    today = visit(spec, before, after)

    diagnosis = mend_visit(today).diagnoses[name]

    assert diagnosis.status == "broken"
    assert diagnosis.reasons[0] in changes(Trial(today.samples[0], name)).values()


@pytest.mark.parametrize("day", ORDINARY)
def test_an_ordinary_day_is_ok(day):
    spec, before, after, _ = ORDINARY[day]

    assert set(statuses(spec, before, after).values()) == {"ok"}


@pytest.mark.parametrize("change", ["unfilled", "blank", "zero", "whole elsewhere", "garbled", "one value"])
def test_a_repair_is_held_to_the_old_baseline(change):
    spec, before, after, name = FAULTS[change]
    renamed = after.replace('"buy"', '"box"').replace('"price"', '"cost"').replace('"product-name"', '"heading"')

    assert name not in mend(spec, before, renamed).adopted


@pytest.mark.parametrize("value", ["Ask at the counter on floor $added", "https://shop.example$link"])
def test_a_text_that_only_has_a_digit_is_no_price(value):
    assert statuses(*listed("price", "$price", value)[:3])["price"] == "broken"


def test_a_few_placeholders_that_hide_the_real_url_are_a_fault():
    assert statuses(PHOTOS, shop.listing(PHOTO), photos(r'src="/grey.jpg" data-src="\1"'))["image"] == "broken"


@pytest.mark.parametrize("added", ["<sup>95</sup>", "<i>$12.50</i>"])
def test_a_price_that_gains_its_cents_or_another_price_in_a_child_is_a_fault(added):
    assert statuses(*bought(".buy b::text", "<b>$19</b>", f"<b>$14{added}</b>")[:3])["value"] == "broken"


@pytest.mark.parametrize("value", ["%STOCK_TEXT%", "product.stock.in_store"])
def test_the_name_of_a_text_in_its_place_is_a_fault(value):
    assert statuses(*bought(".buy p", "<p>In stock</p>", f"<p>{value}</p>")[:3])["value"] == "broken"


def test_a_labelled_price_beside_a_lower_one_is_a_fault():
    after = "<p>Catalogue price: <b>$19.50</b></p><strong>$14.50</strong>"

    assert statuses(*bought(".buy b", "<b>$19.50</b>", after)[:3])["value"] == "broken"


def test_a_label_that_only_shares_a_word_is_another_label():
    def dates(*labels):
        return "".join(f"<p>Valid {label} <b id={label}>0{n}-04-2026</b></p>" for n, label in enumerate(labels, 3))

    assert "value" not in mend(*bought("#until", dates("from", "until"), dates("from"))[:3]).adopted


@pytest.mark.parametrize("fault", ["zero", "blank", "dead URL"])
def test_spoilt_values_with_no_better_place_get_no_suggestion(fault):
    spec, before, after, name = FAULTS[fault]

    decision = mend(spec, before, after).decisions[name]

    assert (decision.suggestion, decision.reasons) == (None, ("nothing else on the page is more like the field",))


def test_an_icon_is_a_label():
    def degrees(*icons):
        return "".join(f'<p><img alt="{icon}"><b>{len(icons) + 10}°</b></p>' for icon in icons)

    assert statuses(*bought(".buy p:first-child b", degrees("max", "min"), degrees("min"))[:3])["value"] == "broken"


def test_the_header_of_a_grid_that_is_no_table_is_followed():
    def grid(*headers):
        lines = (f"<div class=row><p>{t}</p><p>{n + 11}</p><p>{n + 31}</p></div>" for n, t in enumerate(shop.THINGS))
        return shop.frame(f"<div class=head>{''.join(f'<p>{each}</p>' for each in headers)}</div>{''.join(lines)}")

    spec = page({"wins": ".row p:nth-child(2)"}, kind="list")

    assert statuses(spec, grid("Team", "Wins", "Losses"), grid("Team", "Wins", "Losses"))["wins"] == "ok"
    assert statuses(spec, grid("Team", "Wins", "Losses"), grid("Team", "Losses", "Wins"))["wins"] == "broken"


def test_a_notice_in_the_text_s_own_markup_is_not_the_text():
    spec = page({"title": "article h2", "by": ".by", "body": ".text p"}, kind="detail")
    before = story("<h2>A wet week</h2><p class=by>By the desk</p>", body(TEXT[:9]))

    assert set(statuses(spec, before, story("<h2>Ei saatavilla</h2>", body(["Juttu on poistettu."]))).values()) == {
        "broken"
    }


def test_records_that_were_rebuilt_make_the_item_broken():
    spec, before, after, _ = FAULTS["records left"]

    assert mend(spec, before, after).diagnoses["item"].reasons[0].startswith("3 records beside its matches")


def test_a_badge_in_the_field_s_own_markup_is_a_fault():
    name = '<h3 class="product-name">'
    after = shop.listing(day=3).replace(name, f"{name}New</h3>{name}", 3)

    assert statuses(RECORDS, shop.listing(), after)["name"] == "broken"


def test_the_whole_part_of_a_split_price_is_no_repair():
    split = re.sub(
        r'<span class="price">\$(\d+)\.(\d+)</span>', r"<p><b>\1</b><sup>\2</sup><i>$</i></p>", shop.listing()
    )

    assert "price" not in mend(RECORDS, shop.listing(), split).adopted


def test_records_that_the_item_now_misses_make_it_broken():
    spec, before, after, _ = FAULTS["rows left"]

    assert mend(spec, before, after).diagnoses["item"].reasons[0].startswith("3 records beside its matches")


def test_a_private_page_notices_a_changed_header_and_keeps_no_word_of_it():
    spec = page({"wins": "td:nth-child(2)"}, kind="list", settings=Settings(private=True))

    def league(*headers):
        cells = "".join(
            f"<tr><td>{name}</td><td>{n + 11}</td><td>{n + 31}</td></tr>" for n, name in enumerate(shop.THINGS)
        )
        return shop.frame(f"<table><tr>{''.join(f'<th>{each}</th>' for each in headers)}</tr>{cells}</table>")

    today = visit(spec, league("Team", "Wins", "Losses"), league("Team", "Losses", "Wins"))

    assert mend_visit(today).diagnoses["wins"].reasons == ("its column header has changed",)
    assert len(today.baseline.fields["wins"].profile.labels["column"]) == len("#00")


def test_a_baseline_without_constants_takes_none_of_them_for_zero():
    spec, _, after, name = FAULTS["ellipses"]
    today = visit(spec, after, after)
    entry = today.baseline.fields[name]
    today.baseline.fields[name] = replace(entry, profile=replace(entry.profile, constants={}, template=[]))

    assert mend_visit(today).diagnoses[name].status == "ok"


ITEM = page({"title": "main h2", "price": ".buy b"}, kind="detail")
NOTICES = [
    "<div><h2>Tuotetta ei ole saatavilla</h2><p>Kokeile hakua tai palaa etusivulle.</p></div>",
    '<div class="item"><h2>該当の商品はございません</h2><p>トップページから改めてお探しください。</p></div>',
    '<div class="item"><h2>Sorry, that has gone</h2><p>Delivery is free over <b>$50.00</b> this week.</p></div>',
    '<div class="item"><h2>This product is no longer available</h2><a href="/">Home</a></div>',
]


@pytest.mark.parametrize("notice", NOTICES)
def test_a_notice_in_the_site_s_frame_is_neither_ok_nor_repaired(notice):
    mended = mend(ITEM, product("<b>$19.50</b>"), shop.frame(notice))

    assert {diagnosis.status for diagnosis in mended.diagnoses.values()} == {"broken"}
    assert mended.adopted == {}


def test_a_product_that_has_sold_out_keeps_its_title():
    assert statuses(ITEM, product("<b>$19.50</b>"), product("Sold out", "Oiled tarp"))["title"] == "ok"


@pytest.mark.parametrize(
    ("third", "status"),
    [(shop.frame(NOTICES[0]), "ok"), (product("<b>$19.50 $14.50</b>"), "broken"), (product("Sold out"), "broken")],
    ids=["notice", "two prices", "no price"],
)
def test_a_sampled_page_is_left_out_only_if_it_is_another_kind_of_page(third, status):
    healthy = [product(f"<b>${n}9.50</b>", thing) for n, thing in enumerate(shop.THINGS[:3], 1)]

    assert statuses(replace(ITEM, urls=(), feed="feed.xml"), healthy, [*healthy[:2], third])["price"] == status


OPTIONAL = page({"title": "h2", "price": {"selector": ".buy b", "optional": True}}, kind="detail")


def test_an_optional_field_may_be_absent_from_a_page_that_is_as_it_was():
    assert statuses(OPTIONAL, product("<b>$19.50</b>"), product("Sold out"))["price"] == "ok"


def test_an_optional_field_that_a_redesign_emptied_is_broken():
    redesigned = product("<i>$24.00</i>", "Oiled tarp").replace('class="', 'class="v2-')

    assert statuses(OPTIONAL, product("<b>$19.50</b>"), redesigned)["price"] == "broken"


@pytest.mark.parametrize(
    ("xpath", "after", "status"),
    [
        ("count(//li[@class='review'])", "<ol><li class='opinion'>Fine</li></ol>", "broken"),
        ("count(//li[@class='review'])", "<ol></ol>", "ok"),
        ("concat(//li[@class='review'], ' ', //h1)", "<ol></ol>", "broken"),
        ("string-length(//li[@class='review']) * 2", "<ol><li class='review'>Poor</li></ol>", "ok"),
    ],
)
def test_a_computed_value_is_judged_by_the_paths_that_it_comes_from(xpath, after, status):
    spec = page({"reviews": f"({xpath})"})

    assert statuses(spec, shop.frame("<ol><li class='review'>Good</li></ol>"), shop.frame(after))["reviews"] == status


def test_records_may_share_the_heading_of_their_group():
    spec = page({"name": "h3", "group": "./ancestor::main/h1"}, "li.product")

    assert set(statuses(spec, shop.listing(), shop.listing(day=3)).values()) == {"ok"}


def test_a_title_that_a_redesign_moved_into_a_box_of_its_own_is_no_notice():
    spec = page({"title": "h1.name", "price": ".buy b"}, kind="detail")
    about = "".join(f"<p>{line}</p>" for line in TEXT)
    before = f'<body><main><div class="item"><h1 class="name">Copper kettle</h1><p class="buy"><b>$19.50</b></p>{about}'
    after = '<body><main><header><h1>Copper kettle</h1></header><p class="price">$19.50</p>' + about[:600]

    assert not shows_notice(visit(spec, before, after).samples[0])


def test_the_first_row_of_a_table_with_no_header_is_no_header():
    def table(day):
        row = "<tr><td>$name, as tried over a long wet week</td><td>$price</td></tr>"
        return shop.listing(row, day=day, holder="<table>$rows</table>")

    assert statuses(page({"price": "td:nth-child(2)"}), table(0), table(3)) == {"price": "ok"}
