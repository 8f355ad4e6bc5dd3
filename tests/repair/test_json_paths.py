import json

import pytest
from click.testing import CliRunner

import selheal_action as api
from selheal_action.cli.main import main
from selheal_action.files.yaml.value_keys import set_value_keys

LD = 'script[type="application/ld+json"]'
PRICE = f"price:\n        selector: {LD}\n        json: offers.price  # net\n"


def offer(**keys):
    return {"@type": "Offer", "priceCurrency": "EUR", "availability": "InStock", **keys}


def lamp(**keys):
    other = {"@type": "Product", "name": "Shade", "offers": offer(price="7.50")}
    return {"@type": "Product", "name": "Lamp", "offers": offer(price="119.90"), "isRelatedTo": other} | keys


def script(data, attributes='type="application/ld+json"'):
    return f"<script {attributes}>{json.dumps(data)}</script>"


@pytest.fixture
def heal(tmp_path, monkeypatch):
    """Record a field on one body, and heal it on another. Gives its row, its value now, and the file."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    file, page = tmp_path / "site.yml", tmp_path / "page.html"

    def run(field, before, after, *options):
        file.write_text(f"pages:\n  p:\n    url: page.html\n    fields:\n      title: h1\n      {field}")
        for body, command in ((before, ["baseline"]), (after, ["heal", "--json", "out.json", *options])):
            page.write_text(f"<h1>Lamp</h1>{body}<footer>{'<p>We sell lamps to the whole town.</p>' * 20}</footer>")
            CliRunner().invoke(main, ["--traceback", *command, "site.yml"], catch_exceptions=False)
        row = json.loads((tmp_path / "out.json").read_text())["fields"][1]
        assert (CliRunner().invoke(main, ["check", "site.yml"]).exit_code == 0) == (row["status"] != "review")
        value = api.load(file)["p"].extract(page.read_text())[0][row["field"]] if row["status"] != "review" else None
        return row, value, file.read_text()

    return run


@pytest.mark.parametrize(
    ("after", "price"),
    [
        (script({"@graph": [{"@type": "WebSite", "name": "Shop"}, lamp(offers=offer(price="99.00"))]}), "99.00"),
        (script(lamp(offers=[offer(price="99.00")])), "99.00"),
        (script(lamp(offers=offer(amount="119.90"))), "119.90"),
        (script(lamp(offers=offer(price={"value": "119.90"}))), "119.90"),
        (script({"props": lamp()}, 'id="__NEXT_DATA__" type="application/json"'), "119.90"),
    ],
    ids=["graph", "list", "renamed", "nested", "another script"],
)
def test_a_path_is_repaired(heal, after, price):
    row, value, text = heal(PRICE, script(lamp()), after)

    assert (row["status"], value) == ("repaired", price)
    assert "# net" in text and row["new_keys"]["json"] != "offers.price"


@pytest.mark.parametrize(
    "offers",
    [None, offer(), offer(listPrice="150.00"), [offer(price="5.00"), offer(price="6.00")]],
    ids=["only a related product's is left", "gone", "another price", "one of several"],
)
def test_a_doubtful_path_is_not_adopted(heal, offers):
    row, _, text = heal(PRICE, script(lamp()), script(lamp(offers=offers)))

    assert row["status"] == "review" and PRICE in text


SIZES = f"sizes:\n        selector: {LD}\n        json: offers[].sku\n        many: true\n"
SKUS = ["LAMP-SMALL", "LAMP-MEDIUM", "LAMP-LARGE"]


def offers(key="sku", skus=SKUS):
    return [offer(**{key: each}) for each in skus]


@pytest.mark.parametrize(
    ("after", "skus"),
    [
        ({"@graph": [{"@type": "WebSite", "name": "Shop"}, lamp(offers=offers(skus=["A1", "B2"]))]}, ["A1", "B2"]),
        (lamp(offers={"@type": "AggregateOffer", "offers": offers()}), SKUS),
        (lamp(offers=offers("code")), SKUS),
        ({"data": lamp(offers=offers(skus=["A1"]))}, ["A1"]),
        (lamp(offers=[], isRelatedTo={"@type": "Product", "offers": offers(skus=["SHADE-1", "SHADE-2"])}), None),
    ],
    ids=["graph", "nested", "renamed", "one is left", "only a related product's are left"],
)
def test_a_path_to_many_values_is_repaired_to_all_of_them(heal, after, skus):
    assert heal(SIZES, script(lamp(offers=offers())), script(after))[1] == skus


@pytest.mark.parametrize("price", ["7.50", "119.90"])
@pytest.mark.parametrize(
    "after",
    [
        lambda other: {"item": {"name": "Lamp", "unit": "m"}, "related": other},
        lambda other: {"item": {"name": "Lamp", "unit": "m", "related": other}},
    ],
    ids=["beside it", "inside it"],
)
def test_a_related_item_that_is_new_today_is_not_taken_for_it(heal, after, price):
    def item(name, price):
        return {"name": name, "unit": "m", "price": price}

    field = f"price:\n        selector: {LD}\n        json: item.price\n"

    row, _, _ = heal(field, script({"item": item("Lamp", "119.90")}), script(after(item("Shade", price))))

    assert row["status"] == "review"


def test_a_string_of_json_that_becomes_an_object_is_broken(heal):
    text = '{"page": "lamp"}'
    row, value, _ = heal(PRICE, script(lamp(offers=offer(price=text))), script(lamp(offers=offer(price={"raw": text}))))

    assert (row["status"], value) == ("repaired", text)


def test_an_optional_field_is_broken_when_it_has_moved_and_not_when_it_is_absent(heal):
    field = f"{PRICE}        optional: true\n"

    assert heal(field, script(lamp()), script(lamp(offers=None)))[0]["status"] == "ok"
    assert heal(field, script(lamp()), script({"data": lamp()}))[1] == "119.90"


def test_a_private_page_is_repaired_with_none_of_its_text_stored(heal, tmp_path):
    _, value, _ = heal(f"{PRICE}    private: true\n", script(lamp()), script({"data": lamp()}))

    stored = (tmp_path / "site.lock.json").read_text()
    assert value == "119.90" and "119.90" not in stored and "availability" not in stored


@pytest.mark.parametrize(
    ("after", "key"),
    [('<p class="facts">In stock. SKU: 10124570, boxed</p>', "regex"), (script(lamp(sku="10124570")), "json")],
)
def test_a_new_key_waits_for_a_person(heal, after, key):
    field, before = "sku: .sku\n", '<p>SKU: <span class="sku">10124570</span></p>'

    row, _, text = heal(field, before, after)
    assert (row["status"], list(row["suggestions"][0]["keys"])) == ("review", [key]) and field in text

    row, value, _ = heal(field, before, after, "--accept", "p.sku")
    assert (row["status"], value) == ("repaired", "10124570")


SKU = '<p><b>SKU:</b> <span class="sku">10124570</span></p>'
PRICED = '<p class="cost">1.127,37 €</p>'


@pytest.mark.parametrize(
    ("field", "before", "after", "value"),
    [
        ("v: .sku", SKU, '<p><span class="sku">SKU: 10124570</span></p>', "10124570"),
        ("v: .sku", SKU, '<p><span class="sku">SKU: 20987654</span></p>', "20987654"),
        ("v: .sku", SKU, '<p><span class="sku-code">SKU: 20987654</span></p>', "20987654"),
        (
            r"v: {selector: .sku, regex: 'SKU (\d+)'}",
            "<p class=sku>SKU 1012457</p>",
            "<p class=sku>No 1012457</p>",
            "1012457",
        ),
        ("v: {selector: .cost, type: price}", PRICED, script(lamp(offers=offer(price=1127.37))), 1127.37),
        ("v: .cost", PRICED, script(lamp(offers=offer(price="1127.37"))), "1127.37"),
        (
            "v: {selector: i, type: date}",
            "<i>3 May 2026</i>",
            script({"dateline": 1, "date": "2026-05-03"}),
            "2026-05-03",
        ),
    ],
    ids=["label", "another item's label", "label and class", "another label", "price", "price as text", "date"],
)
def test_a_value_is_recovered_with_a_persons_pick(heal, field, before, after, value):
    row, _, text = heal(f"{field}\n", before, after)
    assert row["status"] == "review" and text.endswith(f"{field}\n")

    assert heal(f"{field}\n", before, after, "--accept", "p.v")[1] == value


@pytest.mark.parametrize(
    ("field", "before", "after"),
    [("v: .v", "A brass lamp", "Review: A tall lamp"), ("v: {selector: .v, type: number}", "120", "Watts: 60")],
)
def test_a_titles_colon_and_a_typed_fields_label_are_no_break(heal, field, before, after):
    assert heal(f"{field}\n", f"<p class=v>{before}</p>", f"<p class=v>{after}</p>")[0]["status"] == "ok"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: b > c  # note", "a: {selector: b > c, regex: (\\d+)}  # note"),
        ("a: {selector: b, many: true}", "a: {selector: b, regex: (\\d+), many: true}"),
        (
            "a:\r\n    selector: b # note\r\n    many: true",
            "a:\r\n    selector: b # note\r\n    regex: (\\d+)\r\n    many: true",
        ),
        ("a: &same {selector: b}\r\n   z: *same", None),
    ],
)
def test_a_key_is_added_in_the_fields_own_style(before, after):
    head = "pages:\r\n p:\r\n  fields:\r\n   "

    edited = set_value_keys(f"{head}{before}\r\n".encode(), {("p", "a"): (("regex", r"(\d+)"),)})

    assert (edited.content.decode(), bool(edited.refused)) == (f"{head}{after or before}\r\n", after is None)


def test_the_same_way_in_another_script_is_not_taken_for_it(heal):
    field = f"price:\n        selector: {LD}\n        json: \"[@][?name=='Lamp'].offers.price\"\n"
    other = script({"@type": "Event", "name": "Fair", "offers": offer(price="5.00")})

    row, _, _ = heal(field, script(lamp()) + other, script(lamp(offers=None)) + other)

    assert row["status"] == "review"


def test_the_same_way_in_a_thing_of_another_type_is_not_taken_for_it(heal):
    def thing(kind, **seller):
        return {
            "@type": kind,
            "name": "Lamp",
            "seller": {"@type": "Organization", "name": "Lux", "city": "Ulm"} | seller,
        }

    field = f"price:\n        selector: {LD}\n        json: seller.price\n"
    after = script(thing("Product")) + script({"@graph": [thing("Service", price="9.90")]})

    assert heal(field, script(thing("Product", price="119.90")), after)[0]["status"] == "review"
