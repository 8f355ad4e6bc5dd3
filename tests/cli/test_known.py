"""`heal --known`, with no baseline."""

import csv
import json

import pytest

from tests.support import league, old_shop, shop
from tests.support.workspace import Workspace

TODAY = old_shop.front(day=3, redesigned=True)
FIELDS = ("name", "price", "link")


def other_rows(count):
    """Products that are long gone, and the best sellers, which the sidebar still shows."""
    gone = [{"name": f"{p['name']} no. {n}", "price": p["price"], "link": f"/products/{n + 9000}"}
            for n, p in enumerate(shop.products(count, 5))]  # fmt: skip
    return gone + shop.products(6, 30)


@pytest.fixture
def work(tmp_path):
    work = Workspace(tmp_path)
    work.write(old_shop.selectors("front.html"))
    work.save(TODAY)
    return work


def heal(work, rows, *more, fields=FIELDS):
    with (work.root / "old.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, fields, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return work.run("heal", "--known", "old.csv", *more)


def repaired(outcome):
    rows = outcome.rows.values()
    return {row["field"]: (row["after_count"], row["after_values"][0]) for row in rows if row["status"] == "repaired"}


RIGHT = {name: (9, shop.column(name, day=3)[0]) for name in ("name", "price")}


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(shop.products(day=3), id="today's"),
        pytest.param(shop.products(day=0), id="none of today's"),
        pytest.param(other_rows(250) + shop.products(day=3), id="among stale ones"),
        pytest.param(other_rows(250), id="only stale ones and the sidebar's"),
        pytest.param([{**p, "price": f"${n}.10"} for n, p in enumerate(shop.products(day=3))], id="old prices"),
    ],
)
def test_earlier_rows_repair_a_list(work, rows):
    outcome = heal(work, rows)
    assert repaired(outcome) == RIGHT
    assert outcome.statuses["front.link"] == "new"
    assert work.run("check", "--only", "front.price").status == 0


def test_stale_rows_change_nothing_about_a_repair(work):
    today = shop.products(20, 3)
    work.save(shop.listing(old_shop.REDESIGNED, count=20, day=3))
    few, many = (heal(work, rows, "--dry-run").rows for rows in (today, other_rows(20_000) + today * 3))
    assert [(row["new_selector"], row["confidence"]) for row in many.values()] == [
        (row["new_selector"], row["confidence"]) for row in few.values()
    ]


def test_cleaned_values_are_found_again(work):
    work.save(TODAY.replace("product-link", "go"))
    rows = [
        {**p, "price": float(p["price"][1:]), "link": f"https://shop.example{p['link']}"} for p in shop.products(day=3)
    ]
    (work.root / "old.json").write_text(json.dumps(rows))
    outcome = work.run("heal", "--known", "old.json")
    assert repaired(outcome) == RIGHT | {"link": (9, "/products/1060")}
    assert "9 of 9 earlier values" in outcome.why("front.price") and "9 of 9" in outcome.why("front.link")


def test_rows_tell_apart_two_columns_of_the_same_values(work):
    work.write("pages:\n  table:\n    url: front.html\n    fields: {team: .team, won: .won, lost: .lost}\n")
    work.save(shop.frame(league.table()))
    rows = [dict(zip(league.COLUMNS, row, strict=True)) for row in zip(*league.COLUMNS.values(), strict=True)]
    best = {row["field"]: row["after_values"] for row in heal(work, rows, fields=league.COLUMNS).rows.values()}
    assert best == {name: values[:3] for name, values in league.COLUMNS.items()}


def test_a_detail_page_goes_by_its_own_row_and_not_by_its_teasers(work):
    work.write("pages:\n  product:\n    url: front.html\n    fields: {name: h2.product-title, price: p.price}\n")
    own = {"name": "Cast iron trivet", "price": "$61.00"}
    work.save(old_shop.product(own, redesigned=True))
    outcome = heal(work, [*other_rows(250), {**own, "name": "Cast iron trivet – café"}])
    assert repaired(outcome) == {"name": (1, "Cast iron trivet – café"), "price": (1, "$61.00")}


def test_a_detail_page_of_a_new_item_is_not_taken_for_a_list_of_its_known_teasers(work):
    work.write("pages:\n  product:\n    url: front.html\n    fields: {name: h1.name, price: p.price}\n")
    own = '<h1>Cast iron trivet</h1><p class="cost">$61.00</p><p>Made to last for many seasons.</p>'
    work.save(TODAY.replace("<h1>New in</h1>", own).replace("<title>New in", "<title>Cast iron trivet"))
    outcome = heal(work, shop.products(day=3))
    assert (outcome.status, repaired(outcome)) == (2, {})
    assert "Add `kind: list` or `kind: detail`" in outcome.output
    work.edit("    fields", "    kind: detail\n    fields")
    rows = heal(work, shop.products(day=3) + shop.products(), "--dry-run").rows
    assert rows["product.name"]["after_values"] == ["Cast iron trivet"]


def test_a_list_that_is_gone_is_not_repaired_to_the_sidebar(work):
    work.save(shop.frame("<p>We are restocking our shelves, and there will be new things here on Monday.</p>"))
    assert repaired(heal(work, other_rows(250))) == {}


def test_records_are_found_again_with_their_item(work):
    work.edit("    fields:", "    item: li.product\n    fields:")
    work.save(TODAY.replace('"product"', '"tile"'))
    assert repaired(heal(work, shop.products(day=3))).keys() == {"item", "name", "price"}


def test_what_extract_wrote_can_be_read_back(work):
    work.save(old_shop.front(day=3))
    (work.root / "old.csv").write_text(work.start("extract", "--format", "csv").communicate()[0], "utf-8")
    work.save(TODAY)
    assert repaired(work.run("heal", "--known", "old.csv")) == RIGHT


def test_a_private_page_shows_none_of_the_values(work):
    work.edit("pages:", "private: true\npages:")
    outcome = heal(work, shop.products(day=3))
    assert outcome.statuses["front.name"] == "repaired"
    assert "for the trail" not in outcome.output + json.dumps(outcome.report) + work.baseline.read_text("utf-8")


def test_a_file_with_no_fields_column_is_an_error(work):
    outcome = heal(work, [{"title": "A kettle"}], fields=["title"])
    assert outcome.status == 2 and "named as a field: name, price, link" in outcome.output


def test_one_sites_output_is_not_used_for_another(work):
    work.file.with_name("other.yml").write_bytes(work.file.read_bytes())
    outcome = heal(work, shop.products())
    assert outcome.status == 2 and "Name one of the files" in outcome.output


@pytest.mark.parametrize("name", ["name", "price"])
def test_250_examples_do_as_well_as_3(work, name):
    current = shop.column(name, day=3)[:3]
    for examples in (current, [row[name] for row in other_rows(241)] + current):
        field = {"selector": ".gone", "examples": examples}
        work.write(json.dumps({"pages": {"front": {"url": "front.html", "fields": {name: field}}}}))
        assert repaired(work.run("heal", "--dry-run")) == {name: RIGHT[name]}


def test_with_no_evidence_the_report_names_every_route(work):
    why = work.run("heal").why("front.name")
    assert all(route in why for route in ("--known FILE", "--archive", "--page NAME=FILE", "--from PATH", "examples"))
