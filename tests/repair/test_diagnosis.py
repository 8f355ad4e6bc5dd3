import pytest

from selheal_action.elements.profiler import Profiler
from selheal_action.repair.diagnose import diagnose
from tests.support import shop
from tests.support.mending import mend, page, statuses, visit

SPEC = page(shop.FIELDS, kind="list")
COLUMNS = {"name": "td:nth-child(1)", "added": "td:nth-child(2)", "sold": "td:nth-child(3)"}


def table(order, day=0):
    cells = {"Name": "$name", "Added": "$added", "Last sold": "2025-03-04"}
    head = "".join(f"<th>{name}</th>" for name in order)
    row = "<tr>" + "".join(f"<td>{cells[name]}</td>" for name in order) + "</tr>"
    return shop.listing(row, day=day, holder=f"<table><tr>{head}</tr>$rows</table>")


def recipe(*facts):
    rows = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in facts)
    return shop.frame(f'<article><dl class="facts">{rows}</dl><p>Stir well, and serve it warm.</p></article>')


@pytest.mark.parametrize("count", [1, 3, 9, 40])
def test_a_list_may_change_its_length_and_content(count):
    assert set(statuses(SPEC, shop.listing(), shop.listing(count=count, day=4)).values()) == {"ok"}


def test_new_wrappers_and_classes_around_a_working_selector_change_nothing():
    after = shop.listing(holder='<div class="shelf"><div><ol class="wares">$rows</ol></div></div>', day=2)

    assert set(statuses(SPEC, shop.listing(), after).values()) == {"ok"}


def test_without_a_baseline_a_match_is_new_and_no_match_is_broken():
    assert statuses(page({"name": ".product-name", "size": ".size"}), None, shop.listing()) == {
        "name": "new",
        "size": "broken",
    }


@pytest.mark.parametrize("day", [0, 5])
def test_two_columns_of_dates_that_trade_places_follow_their_headers(day):
    mended = mend(page(COLUMNS), table(["Name", "Added", "Last sold"]), table(["Name", "Last sold", "Added"], day))

    assert mended.values()["added"] == shop.column("added", day=day)
    assert mended.values()["sold"] == ["2025-03-04"] * 9
    assert 'its column header is "Last sold", and was "Added"' in mended.diagnoses["added"].reasons


def test_a_value_that_slid_under_another_label_is_broken():
    spec = page({"prep_time": "dd:nth-of-type(1)"}, kind="detail")

    before, after = recipe(("Prep time", "10 min"), ("Cook time", "25 min")), recipe(("Cook time", "40 min"))

    assert statuses(spec, before, after) == {"prep_time": "broken"}
    assert mend(spec, before, after).adopted == {}


def test_a_selector_that_now_takes_in_the_sidebar_is_narrowed():
    after = shop.listing().replace("<b>", '<b class="product-name">')

    assert mend(SPEC, shop.listing(), after).values()["name"] == shop.column("name")


def test_an_optional_field_that_plainly_moved_is_broken():
    spec = page({"title": "h1", "updated": {"selector": ".updated", "optional": True}}, kind="detail")
    before = shop.frame('<p class="updated">Updated 3 May 2026</p><p>Our range for the summer.</p>')

    assert statuses(spec, before, before.replace('"updated"', '"last-updated"'))["updated"] == "broken"
    assert statuses(spec, before, shop.frame("<p>Our range for the autumn.</p>"))["updated"] == "ok"


def test_a_pasted_tbody_is_named_as_the_cause():
    name = diagnose(visit(page({"name": "table > tbody > tr > td:first-child"}), None, table(["Name", "Added"])))[
        "name"
    ]

    assert "tbody" in " ".join(name.reasons)


def test_a_healthy_page_is_judged_without_indexing_it():
    today = visit(SPEC, shop.listing(), shop.listing(day=1))

    assert {diagnosis.status for diagnosis in diagnose(today).values()} == {"ok"}
    assert not any(isinstance(each, Profiler) for each in today.documents[0].memo.values())
