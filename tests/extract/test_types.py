import json
import pickle
import subprocess
import sys

import pytest

import selheal_action as api
from tests.support.server import Site, redirect

PROSE = "<p>" + "Words that make this a page with something to read. " * 12 + "</p>"


def html(body, lang=""):
    return f'<html lang="{lang}"><body><h1>Lamp</h1>{body}{PROSE}</body></html>'


@pytest.fixture
def read(tmp_path):
    def run(body, keys, lang="", settings="", selector=".v"):
        path = tmp_path / "site.yml"
        field = f"{{selector: '{selector}', {keys}}}"
        page = f"{{url: 'https://shop.example.com/a/b', kind: detail, fields: {{v: {field}}}}}"
        path.write_text(f"{settings}\npages:\n  p: {page}\n", encoding="utf-8")
        markup = body if body.startswith("<") else f'<span class="v">{body}</span>'
        return api.load(path)["p"].extract(html(markup, lang))[0]["v"]

    return run


@pytest.mark.parametrize(
    ("kind", "lang", "text", "value"),
    [
        ("price", "", "1.127,37 €", 1127.37),
        ("price", "de", "1.050 €", 1050),
        ("price", "en", "Was £1,050", 1050),
        ("price", "de", "CHF 1’019.50", 1019.5),
        ("price", "", "1\u202f299,00 zł /szt.", 1299.0),
        ("price", "", "€ 1249,--", 1249),
        ("price", "", "₹12,34,567", 1234567),
        ("price", "", "Rs.500", 500),
        ("price", "", "$.99", 0.99),
        ("price", "", "-$5", -5),
        ("price", "ar", "١٢٣٫٥٠ ر.س", 123.5),
        ("price", "", "$0.123", 0.123),
        ("price", "", '<b class="v">173<sup>34</sup> Lei</b>', 173.34),
        ("price", "", '<b class="v"><sup>$</sup> <i>9</i> <sup>05</sup></b>', 9.05),
        ("price", "en", '<b class="v">1.299€<sup>95</sup></b>', 1299.95),
        ("price", "", '<b class="v">1,299<i class="price__cents">95</i></b>', 1299.95),
        ("price", "", '<b class="v">24</b><sup>-20%</sup>', 24),
        ("number", "en", "1.234", 1.234),
        ("number", "de", "1.234", 1234),
        ("number", "", "−4 °C", -4),
        ("number", "", "SKU-123", 123),
        ("number", "", "120 m²", 120),
        ("number", "", "0", 0),
        ("date", "en-GB", "03/04/2026", "2026-04-03"),
        ("date", "en-US", "03/04/2026", "2026-03-04"),
        ("date", "de", "03.04.26", "2026-04-03"),
        ("date", "", "18/03/2016", "2016-03-18"),
        ("date", "en-US", "2026-04-03T23:30:00-05:00", "2026-04-03"),
        ("date", "", "2026-04-03 23:30:00+02", "2026-04-03"),
        ("date", "fr", "3 juin 2026 à 10h30", "2026-06-03"),
        ("date", "ja", "2016年3月8日", "2016-03-08"),
        ("date", "", "Tue, Sept. 3rd, 2024 at 6:33 pm", "2024-09-03"),
        ("date", "fr", "mar. 5 juil. 2022", "2022-07-05"),
        ("date", "ru", "09 октября 2020", "2020-10-09"),
    ],
)
def test_a_value_is_what_the_page_shows(read, kind, lang, text, value):
    assert repr(read(text, f"type: {kind}", lang)) == repr(value)


@pytest.mark.parametrize(
    ("kind", "lang", "text", "why"),
    [
        ("number", "", "1.234", "set locale"),
        ("number", "nonsense", "1,234", "set locale"),
        ("price", "en", "1.299 €", "set locale"),
        ("price", "en", "$5 - $9", "several numbers"),
        ("price", "en", "Sold out", "no number"),
        ("price", "en", "20% off", "percentage"),
        ("price", "nl", "18 09", "not grouped"),
        ("price", "", '<b class="v">24<sup>1</sup></b>', "separate elements"),
        ("price", "", '<b class="v"><i>24</i><i>95</i></b>', "separate elements"),
        ("number", "", '<b class="v">10<sup>23</sup></b>', "separate elements"),
        ("price", "", '<b class="v">$399</b><sup>99</sup>', "selector leaves out"),
        ("price", "en-GB", "85p", "pence"),
        ("price", "", "2,5 mln zł", "million"),
        ("date", "en-US", "03.04.2026", "set locale"),
        ("price", "de", "1,2 Mio. €", "million"),
        ("price", "ja", "1.5万円", "million"),
        ("number", "", "1.2k", "million"),
        ("number", "", "1½ cups", "fraction"),
        ("number", "", "9" * 5000, "limit"),
        ("price", "", '<i class="v">$1</i><i class="v">$2</i>', "2 different values"),
        ("date", "en", "03/04/2026", "set locale"),
        ("date", "en", "Yesterday", "one day, month and year"),
        ("date", "en", "March 19 - 20, 2016", "one day, month and year"),
        ("date", "en", "31/02/2026", "no such day"),
        ("date", "th", "3/4/2569", "no such day"),
        ("url", "", "Read more", "no URL"),
    ],
    ids=lambda each: each[:20],
)
def test_a_value_that_would_be_a_guess_is_refused(read, kind, lang, text, why):
    with pytest.raises(api.BrokenFieldError, match=why):
        read(text, f"type: {kind}", lang)


def test_the_locale_setting_overrules_the_language(read):
    assert read("1.299 €", "type: price", "en", "locale: de") == 1299
    assert read("$3.499", "type: price", "", "locale: en") == 3.499


def test_a_language_that_another_value_belies_settles_nothing(read):
    with pytest.raises(api.BrokenFieldError, match="set locale"):
        read('<i class="v">18/03/2016</i><i class="v">03/04/2016</i>', "type: date, many: true", "en-US")


def test_json_then_regex_then_type(read):
    data = {"offers": [{"price": 1.234, "text": "SKU: 17,  boxed"}, {"price": 0}], "weight": "1.250"}
    body = f"<script>not json</script><script>{json.dumps(data)}</script>"

    def value(keys):
        return read(body, keys, "de", selector="script")

    assert value("json: 'offers[].price', type: price, many: true") == [1.234, 0]
    assert value("json: 'offers[0].price'") == "1.234"
    assert value("json: 'offers[0].text'") == "SKU: 17,  boxed"
    assert value(r"json: 'offers[0].text', regex: 'SKU: (\d+)', pattern: '^\d+$', type: number") == 17
    for keys, why in [("json: cost", "finds nothing"), ("json: weight, type: number", "set locale")]:
        with pytest.raises(api.BrokenFieldError, match=why):
            value(keys)


@pytest.mark.parametrize("href", ["javascript:go()", "data:image/gif;base64,AA", "#top", "http://[x"])
def test_what_is_no_link_is_no_url(read, href):
    with pytest.raises(api.BrokenFieldError, match="no http or https URL"):
        read(f'<a href="{href}">x</a>', "type: url", selector="a::attr(href)")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fields: {a: {selector: b, json: '$.a'}}", "not valid JMESPath"),
        ("fields: {a: {selector: b, regex: '('}}", "not a usable regular expression"),
        ("fields: {a: {selector: b, type: money}}", "Write number or price or date or url"),
        ("fields: {a: b}, locale: klingon", "not a known locale"),
        ("fields: {a: b}, item: {selector: li, type: url}", "an item has no value"),
        ("fields: {a: b}, method: POST", "The keys here are url, urls"),
        ("fields: {a: b}, type: list", 'you may mean "kind"'),
    ],
)
def test_a_mistake_in_these_keys_is_named(tmp_path, line, message):
    (tmp_path / "s.yml").write_text(f"pages: {{p: {{url: p.html, {line}}}}}")

    with pytest.raises(api.FileError, match=message):
        api.load(tmp_path / "s.yml")


SHOP = """pages:
  shop:
    url: {}
    item: li
    fields:
      name: a
      link: {{selector: 'a::attr(href)', type: url}}
      price: {{selector: .price, type: price}}
"""


def shop(*prices, mark="price"):
    rows = (f'<li><a href="p/{i}">Lamp {i}</a> <b class="{mark}">{price}</b></li>' for i, price in enumerate(prices))
    return html(f"<ul>{''.join(rows)}</ul>", "de")


def test_a_url_starts_from_where_the_page_was_found_and_has_no_password(project, selheal):
    with Site({"/": redirect("/new/"), "/new/": shop("0 €", "1.050 €")}) as site:
        project(shop=SHOP.format(site.url().replace("//", "//me:hunter2@")))
        found = selheal("extract", "--format", "csv").stdout

    assert f'"{site.url("/new/p/0")}","0"' in found and '"1050"' in found and "hunter2" not in found


def test_keep_going_gives_a_broken_field_as_null(project, selheal):
    project(shop=SHOP.format("https://shop.example.com/"), today=shop("5 €", "Auf Anfrage"))
    saved = ("--page", "shop=selectors/today.html")

    strict, lenient = selheal("extract", *saved), selheal("extract", "--keep-going", *saved)

    assert (strict.exit_code, json.loads(strict.stdout)) == (1, [])
    assert lenient.exit_code == 1 and "type: price fails on 1 of 2 values" in lenient.stderr
    assert [(row["name"], row["price"]) for row in json.loads(lenient.stdout)] == [("Lamp 0", None), ("Lamp 1", None)]


def test_the_error_carries_the_broken_fields_and_the_rest(project):
    project(shop=SHOP.format("https://shop.example.com/"))

    with pytest.raises(api.BrokenFieldError) as raised:
        api.load("selectors/shop.yml")["shop"].extract(shop("5 €", mark="cost"), url="https://b.example.com/x/")

    error = pickle.loads(pickle.dumps(raised.value))
    assert error.fields == {"price": "it matches nothing"}
    assert error.records == [{"name": "Lamp 0", "link": "https://b.example.com/x/p/0", "price": None}]


@pytest.mark.parametrize(("later", "is_repaired"), [("{} €", True), ("{} - 99 €", False)])
def test_a_candidate_that_fails_the_type_is_no_repair(project, selheal, tmp_path, later, is_repaired):
    project(shop=SHOP.format("today.html"), today=shop(*(f"{n} €" for n in range(10, 18))))
    selheal("baseline")
    project(today=shop(*map(later.format, range(10, 18)), mark="cost"))

    selheal("heal")

    assert (".cost" in (tmp_path / "selectors/shop.yml").read_text()) is is_repaired


def test_a_path_that_leads_into_another_object_is_broken(project, selheal):
    nodes = [{"@type": "Product", "name": "Lamp", "sku": "7"}, {"@type": "Organization", "name": "Shop", "logo": "/l"}]
    file = "pages:\n  p: {url: today.html, fields: {name: {selector: script, json: '[0].name'}}}"
    project(site=file, today=html(f"<script>{json.dumps(nodes)}</script>"))
    assert [selheal("baseline").exit_code, selheal("check").exit_code] == [0, 0]

    project(today=html(f"<script>{json.dumps(nodes[::-1])}</script>"))

    assert "another type of object" in selheal("check").output


def test_a_file_without_these_keys_loads_none_of_their_libraries(project):
    project(site="pages:\n  p: {url: today.html, fields: {name: h1}}")
    code = (
        f"import sys, selheal_action as s; s.load('selectors/site.yml')['p'].extract({html('')!r});"
        "sys.exit(bool({'babel', 'jmespath', 'scrapy'} & set(sys.modules)))"
    )

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
