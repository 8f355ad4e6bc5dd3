from pathlib import Path

import pytest
import yaml

from selheal_action.discover.rows import strays
from selheal_action.elements.index import PageIndex
from selheal_action.elements.profiler import Candidate
from selheal_action.page.accessor import TEXT
from selheal_action.page.document import parse
from selheal_action.ranking.examples.evidence import WantedField

NAMES = ["Arc floor lamp", "Birch pendant", "Coil desk light", "Dune table lamp", "Ember sconce", "Fern lantern"]
PRICES = [89.0, 45.5, 12.0, 30.25, 18.75, 64.1]
RECORDS = [{"name": name, "price": price} for name, price in zip(NAMES, PRICES, strict=True)]
FIELDS = ["--field=name=Birch pendant", "--field=price=$12.00"]


def listing(card, before="", after=""):
    shown = (card(number, x["name"], f"${x['price']:.2f}") for number, x in enumerate(RECORDS))
    cards = "".join(f"<li class=card>{each}</li>" for each in shown)
    return f"<body><main><h1>Lamps</h1>{before}<ul class=grid>{cards}</ul>{after}</main>"


def plain(_number, name, price):
    return f"<h2>{name}</h2><span class=price>{price}</span>"


def written():
    return yaml.safe_load(Path("selectors/page.yml").read_bytes())["pages"]["main"]


def table(columns, *, row_class="r", first=""):
    rows = [[str(100_000 + 7919 * (row * columns + column) % 899_999) for column in range(columns)] for row in range(4)]
    head = "".join(f"<th>Col {chr(97 + column % 26)}{chr(97 + column // 26)}</th>" for column in range(columns))
    body = "".join(f"<tr class={row_class}>{first}<td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return rows, f"<body><h1>Readings</h1><table><tr>{first and '<th>Note</th>'}{head}</tr>{body}</table>"


@pytest.mark.parametrize("kind", [[], ["--kind=list"]])
def test_a_price_is_paired_with_its_own_title_though_cards_show_others(selheal, saved, extracted, kind):
    def card(number, name, price):
        was = f"<span class='amount was'><span class=read>$99.{number}0</span></span>" * (number % 2)
        return f"<h2><a><span>{name}</span></a></h2><span class=amount><span class=read>{price}</span></span>{was}"

    promoted = "<div class=promoted><span>Birch pendant</span><span class=read>$12.00</span></div>"
    selheal("init", saved(listing(card, promoted)), *FIELDS, *kind)
    assert extracted() == RECORDS


def test_a_wrapper_that_holds_more_in_other_rows_is_not_the_field(selheal, saved, extracted):
    def card(number, name, price):
        was = "<span class=was>$99.00</span> " * (number > 3)
        return f"<h2>{name}</h2><div class=prices>{was}<span class=now>{price}</span></div>"

    selheal("init", saved(listing(card)), *FIELDS)
    assert extracted() == RECORDS


@pytest.mark.parametrize("kind", [[], ["--kind=list"]])
def test_examples_from_two_lists_are_refused(selheal, saved, kind):
    rates = "".join(f"<li><span class=rate>{days} days by post</span></li>" for days in range(2, 6))
    page = saved(listing(plain, after=f"<ol class=post>{rates}</ol>"))
    result = selheal("init", page, *FIELDS, "--field=wait=3 days by post", *kind, status=1)
    assert "wait: its values don't line up" in result.output
    assert not Path("selectors").exists()


def test_records_that_each_hold_several_articles_do_not_line_up():
    story = "<article><h2>Story</h2><p>Its summary</p></article>"
    index = PageIndex(parse("<body>" + f"<section>{story * 2}</section>" * 4))
    picks = {"title": Candidate(tuple(index.tagged("h2")), TEXT)}

    def apart(record):
        return strays(index, tuple(index.tagged(record)), [WantedField("title", ["Story"])], picks)

    assert (apart("section"), apart("article")) == (["title"], [])


def test_one_value_amid_another_field_s_many_is_one_row_of_a_group():
    rows = "".join(f"<tr><td><a>File {n}</a></td><td>{'<b>Judge</b>' * (n == 3)}</td></tr>" for n in range(6))
    index = PageIndex(parse("<body>" + f"<table>{rows}</table>" * 4))
    picks = {name: Candidate(tuple(index.tagged(tag)), TEXT) for name, tag in (("file", "a"), ("judge", "b"))}

    wanted = [WantedField(name, [name]) for name in picks]

    assert strays(index, tuple(index.tagged("table")), wanted, picks) == ["judge"]


def test_examples_from_two_articles_are_no_detail_page(selheal, saved):
    lead = "<article class=lead><h2>Harbour wall is mended</h2></article>"
    brief = "<div><article class=brief><span>The ferry sails again in May</span></article></div>"
    page = saved(f"<body><main>{lead}{brief}</main>")

    fields = ["--field=title=Harbour wall is mended", "--field=summary=The ferry sails again in May"]

    assert "line up" in selheal("init", page, *fields, status=1).output


def test_a_list_with_no_rows_is_refused(selheal, saved):
    assert "line up" in selheal("init", saved(listing(plain)), "--field=title=Lamps", "--kind=list", status=1).output


def test_rows_with_no_element_of_their_own_line_up_in_order(selheal, saved, extracted):
    records = [record | {"stock": f"{number + 2} left"} for number, record in enumerate(RECORDS)]
    rows = "".join(
        f"<h2>{x['name']}</h2><p class=price>${x['price']:.2f}</p><p class=left>{x['stock']}</p>" for x in records
    )
    selheal("init", saved(f"<body><main><h1>Lamps</h1>{rows}</main>"), *FIELDS, "--field=stock=4 left")
    assert extracted() == records


def test_the_next_page_is_the_link_that_says_so(selheal, saved, extracted):
    def pager(page):
        numbers = "".join(f"<a href='/lamps?page={number}'>{number}</a>" for number in range(1, 5))
        return f"<div class=pager>{numbers}<a class=forward href='/lamps?page={page + 1}'>Next</a></div>"

    selheal("init", saved(listing(plain, after=pager(1))), *FIELDS, "--field=next_page=/lamps?page=2")
    saved(listing(plain, after=pager(2)))
    assert extracted() == [record | {"next_page": "/lamps?page=3"} for record in RECORDS]
    assert written()["next"] == "next_page"


def test_a_table_of_100_columns_is_read_and_healed(selheal, saved, extracted):
    rows, page = table(100)
    selheal("init", saved(page), *(f"--field=c{column}={value}" for column, value in enumerate(rows[1])))
    expected = [{f"c{column}": value for column, value in enumerate(row)} for row in rows]
    assert extracted() == expected
    saved(table(100, row_class="reading", first="<td>none</td>")[1])
    selheal("heal")
    assert extracted() == expected


def test_no_column_is_too_far_out_to_be_told_from_its_neighbours(selheal, saved, extracted):
    rows, page = table(300)
    selheal("init", saved(page), f"--field=near={rows[1][2]}", f"--field=far={rows[2][280]}", "--kind=list")
    assert extracted() == [{"near": row[2], "far": row[280]} for row in rows]


def test_a_value_that_other_columns_show_too_is_taken_from_the_row_of_the_other_examples(selheal, saved, extracted):
    teams = [("Otters", "3", "1"), ("Herons", "2", "3"), ("Voles", "1", "2"), ("Newts", "0", "4")]
    rows = "".join(f"<tr><td>{'</td><td>'.join(team)}</td></tr>" for team in teams)
    selheal("init", saved(f"<body><table>{rows}</table>"), "--field=team=Herons", "--field=won=2", "--field=lost=3")
    assert [tuple(record.values()) for record in extracted()] == teams
    assert written()["item"]


@pytest.mark.parametrize("row_class", ["entry", "lamp"], ids=["named", "named like its content"])
def test_a_record_that_goes_on_in_the_next_row(selheal, saved, extracted, row_class):
    rows = "".join(
        f"<tr class={row_class}><td><span class=name><a>{x['name']}</a></span></td></tr>"
        f"<tr><td><span class=terms><a>${x['price']:.2f}</a> each</span></td></tr>"
        for x in RECORDS
    )
    selheal("init", saved(f"<body><table>{rows}</table>"), *FIELDS)
    assert extracted() == RECORDS


def test_a_state_that_the_example_s_card_is_in_is_no_part_of_the_field(selheal, saved, extracted):
    def card(number, name, price):
        return f"<h2>{name}</h2><p class='cost {'reduced' * (number < 4)}'><span class=sum>{price}</span></p>"

    selheal("init", saved(listing(card)), *FIELDS)
    assert extracted() == RECORDS


def test_the_start_of_a_long_text_stands_for_that_text_and_not_its_card(selheal, saved, extracted):
    def story(name):
        return f"The {name} is made by hand in our workshop, and comes with a spare bulb and a long cable."

    page = saved(listing(lambda _, name, price: f"{plain(0, name, price)}<p>{story(name)}</p>"))
    selheal("init", page, *FIELDS, f"--field=about={story(NAMES[3])[:40]}")
    assert extracted() == [record | {"about": story(record["name"])} for record in RECORDS]


def test_like_values_in_a_card_are_all_taken_and_not_one_by_its_position(selheal, saved, extracted):
    shades = "Amber Black Coral Denim Ebony Flax Green Hazel Ivory Jade".split()

    def card(number, name, price):
        links = "".join(f"<li><a href=/{x}>{x}</a></li>" for x in shades[number : number + 4])
        return f"{plain(number, name, price)}<ul>{links}</ul>"

    selheal("init", saved(listing(card)), *FIELDS, "--field=shade=Black", "--field=shade_link=/Hazel")
    runs = [shades[number : number + 4] for number in range(len(RECORDS))]
    assert [(x["shade"], x["shade_link"]) for x in extracted()] == [(run, [f"/{x}" for x in run]) for run in runs]


def test_a_figure_is_followed_by_its_unit_where_its_position_varies(selheal, saved, extracted):
    def card(number, name, price):
        facts = [f"{number + 20} cm"] * (number % 2) + [f"{number + 40} watts"] + ["2 kg"] * (number > 2)
        return plain(number, name, price) + f"<div class=facts><span>{'</span><span>'.join(facts)}</span></div>"

    selheal("init", saved(listing(card)), *FIELDS, "--field=power=42 watts")
    assert [record["power"] for record in extracted()] == [f"{number + 40} watts" for number in range(len(RECORDS))]


def test_a_table_s_header_and_pager_are_no_records(selheal, saved, extracted):
    records = [{"name": name, "size": f"{number}5 cm", "stock": f"2{number}"} for number, name in enumerate(NAMES)]
    rows = "".join(f"<tr class=line><td>{'</td><td>'.join(x.values())}</td></tr>" for x in records)
    pager, header = "<tr><td colspan=3>1 2 3</td></tr>", "<tr><td>Lamp</td><td>Size</td><td>Stock</td></tr>"
    selheal(
        "init",
        saved(f"<body><table>{pager}{header}{rows}{pager}</table>"),
        FIELDS[0],
        "--field=size=25 cm",
        "--field=stock=24",
    )
    assert extracted() == records


def test_a_first_row_without_figures_is_still_a_record(selheal, saved, extracted):
    records = [{"name": name, "size": f"{number}5 cm", "stock": f"2{number}"} for number, name in enumerate(NAMES)]
    records[0] |= {"size": "ask", "stock": "none"}
    rows = "".join(f"<tr><td>{'</td><td>'.join(record.values())}</td></tr>" for record in records)
    selheal("init", saved(f"<body><table>{rows}</table>"), FIELDS[0], "--field=size=25 cm", "--field=stock=24")
    assert extracted() == records


def test_cards_that_are_built_otherwise_are_in_the_list(selheal, saved, extracted):
    def card(number, name, price):
        parts = plain(number, name, price)
        return f"<div class=promoted><img src=/{number}.png><div>{parts}</div></div>" if number > 2 else parts

    selheal("init", saved(listing(card)), *FIELDS)
    assert extracted() == RECORDS


def test_a_value_of_the_whole_page_does_not_decide_the_records(selheal, saved, extracted):
    page = listing(plain).replace("<main>", "<div><p class=total>6 lamps found</p></div><div><main>")
    selheal("init", saved(page + "</div><div><p>Free delivery</p></div>"), *FIELDS, "--field=total=6 lamps found")
    assert extracted() == [record | {"total": "6 lamps found"} for record in RECORDS]


def test_entries_that_are_runs_of_labelled_rows_are_not_mixed_into_one_record(selheal, saved, extracted):
    rows = "".join(
        map("<tr><td>Lamp:</td><td>{}</td></tr><tr><td>Cost:</td><td>${:.2f}</td></tr>".format, NAMES, PRICES)
    )
    selheal("init", saved(f"<body><h1>Lamps</h1><table>{rows}</table>"), *FIELDS)
    assert extracted() == RECORDS
