"""Credentials and e-mail addresses, through whole runs."""

import json
import re

import pytest

from tests.support import newsroom, shop
from tests.support.server import Reply, Site
from tests.support.workspace import Workspace

NAMES = "annika.berg bruno.costa chiara.dahl dmitri.engel edith.falk farid.gallo greta.holm hamid.ito".split()
ROW = (
    '<li class="person"><h3 class="name">{name}</h3><p class="{one}">{user}@firm.example</p>'
    '<p class="{two}">desk.{user}@firm.example</p><a class="{three}" href="/files/{n}?token=t0k3n{n}x&amp;v=2">CV</a>'
    '<p class="about">{filler} write to {user}@firm.example about it, or else call the desk.</p></li>'
)
FIELDS = "{name: .name, mail: .mail, desk: .desk, file: 'a.file::attr(href)', about: .about}"
STAFF = f"pages:\n  front:\n    url: front.html\n    fields: {FIELDS}\n"


def staff(one="mail", two="desk", three="file", row=ROW):
    """Each `about` has its e-mail address at another place, so that some lie where a sample is cut."""
    rows = (
        row.format(name=f"Person {n}", user=user, n=n, one=one, two=two, three=three, filler="word " * (15 + n))
        for n, user in enumerate(NAMES)
    )
    return shop.frame(f"<h2>Signed in as zoe.young@firm.example</h2><ul>{''.join(rows)}</ul>")


def everything(work, *outcomes):
    files = [work.baseline, *(work.root / "out").rglob("*.*")]
    return "".join([*(path.read_text("utf-8") for path in files), *(f"{o.output}{o.report}" for o in outcomes)])


def test_a_pages_mail_addresses_and_tokens_are_in_nothing_shown_or_stored(tmp_path):
    work = Workspace.recorded(tmp_path, STAFF, staff())
    checked = work.run("check", "--memory", "out/memory")
    before = everything(work, checked)
    work.save(staff("a", "b", "c"))
    healed = work.run("heal", "--memory", "out/memory", "--report-html", "out/review.html")
    assert (checked.status, healed.status, healed.statuses["front.mail"]) == (0, 0, "repaired")
    shown = before + everything(work, healed)
    assert re.findall("|".join([*(name[:6] for name in NAMES), "zoe.y", "firm.ex", "t0k3n"]), shown) == []
    assert "/files/1?token=***&v=2" in before


def test_scrubbed_values_are_known_again_and_told_apart(tmp_path):
    work = Workspace.recorded(tmp_path, STAFF, staff())
    swapped = ROW.replace(">desk.{user}", ">{user}").replace('{one}">{user}', '{one}">desk.{user}')
    work.save(staff("a", "b", row=swapped))
    healed = work.run("heal")
    assert [healed.rows[f"front.{name}"]["new_selector"][-2:] for name in ("mail", "desk")] == [".b", ".a"]


def test_mail_addresses_are_not_called_urls(tmp_path):
    work = Workspace.recorded(tmp_path, STAFF.replace(FIELDS, "{mail: .mail}"), staff())
    work.save(
        staff(row='<li class="person"><h3 class="name">{name}</h3><p class="mail">Sales team</p></li>').replace(
            "Sales", "Desk", 4
        )
    )
    why = work.run("heal").why("front.mail")
    assert ("e-mail addresses" in why, "URLs" in why) == (True, False), why


def test_a_field_beside_a_mail_address_stays_ok(tmp_path):
    page = shop.frame("<dl><dt>zoe.young@firm.example:</dt><dd class=role>Head of sales</dd></dl>")
    work = Workspace.recorded(tmp_path, "pages: {front: {url: front.html, fields: {role: .role}}}", page)
    assert (work.run("check").status, "zoe" in work.baseline.read_text()) == (0, False)


def test_records_stay_exact(tmp_path):
    work = Workspace.recorded(tmp_path, STAFF, staff())
    for form in ("json", "csv"):
        output = work.run("extract", "--format", form).output
        assert f'"{NAMES[1]}@firm.example"' in output and '"/files/1?token=t0k3n1x&v=2"' in output


@pytest.mark.parametrize("private", ["", "private: false\n"])
def test_a_credential_typed_into_a_url_is_sent_and_never_shown(tmp_path, private):
    with Site({"/a": newsroom.article_page(100)}) as site:
        url = site.url("/a?api_key=k3y-value&page=2").replace("//", "//zoe:pa55word@")
        work = Workspace.recorded(tmp_path, private + newsroom.selector_file(articles=[url]))
        outcomes = [work.run("extract")]
        site["/a"] = newsroom.article_page(100, rehash=True)
        outcomes.append(work.run("heal", "--report-html", "out/review.html"))
        site["/a"] = Reply(status=403)
        outcomes.append(work.run("check"))
    assert {request.path for request in site.requests} == {"/robots.txt", "/a?api_key=k3y-value&page=2"}
    assert re.findall("zoe|pa55|k3y", everything(work, *outcomes)) == []
    assert f"http://***@127.0.0.1:{site.port}/a?api_key=***&page=2: bot check" in outcomes[-1].output


def test_a_page_with_a_typed_cookie_keeps_its_text_to_itself(tmp_path):
    with Site({"/": newsroom.front_page()}) as site:
        work = Workspace.recorded(tmp_path, "headers: {Cookie: s=1}\n" + newsroom.selector_file(site.url()))
        site["/"] = newsroom.front_page(rehash=True)
        shown = everything(work, work.run("heal", "--report-html", "out/review.html"))
    assert [text for text in newsroom.PLACES if text in shown] == []


@pytest.mark.parametrize(("value", "path"), [("2024", "/"), ("2024", "/${SELHEAL_X}"), ("Copper", "/${SELHEAL_X}")])
def test_a_variables_value_is_not_rewritten_in_records(tmp_path, monkeypatch, value, path):
    monkeypatch.setenv("SELHEAL_X", value)
    fields = "{name: .product-name, added: {selector: .added, pattern: '^\\d{4}-'}}"
    with Site(default=shop.listing().replace("2026", "2024")) as site:
        work = Workspace.recorded(tmp_path, f"pages: {{a: {{url: '{site.url(path)}', fields: {fields}}}}}")
        first = json.loads(work.run("extract").output)[0]
        assert '"Copper kettle for the trail","2024-01-01"' in work.run("extract", "--format", "csv").output
    assert (first["name"], first["added"]) == ("Copper kettle for the trail", "2024-01-01")


def test_a_link_that_happens_to_hold_a_variables_value_is_followed_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setenv("SELHEAL_SHELF", "articles")
    with Site({"/": newsroom.front_page()}, default=newsroom.article_page(100)) as site:
        front = newsroom.selector_file(site.url(), records=True)
        Workspace.recorded(tmp_path, front + "  article: {follow: front.link, fields: {title: h1}}\n")
    assert site.hits("/articles/100") == 1


def test_a_page_that_became_private_is_not_quoted_while_its_old_baseline_lasts(tmp_path):
    page = shop.frame("<h2>Account</h2><dl><dt>Balance:</dt><dd class=sum>$12.50</dd><dt>Limit:<dd>$90.00</dl>")
    work = Workspace.recorded(tmp_path, "pages: {front: {url: front.html, fields: {price: .sum}}}", page)
    work.edit("pages:", "headers: {Cookie: s=1}\npages:")
    assert (work.run("check").status, work.run("lint").status) == (0, 1)
    shown = ""
    for changed in (
        page.replace("=sum>$12.50", "=x>$31.20"),
        page.replace("Balance:", "Overdraft:").replace("Limit", "Balance").replace("12.50", "31.20"),
    ):
        work.save(changed)
        shown += str(work.run("heal", "--dry-run").report)
    assert re.findall("Balance|Overdraft|Account|12.50", shown) == []
    work.save(page)
    assert (work.run("baseline").status, work.run("lint").status, "12.50" in work.baseline.read_text()) == (0, 0, False)


@pytest.mark.parametrize("today", ["broken", "unchecked"])
def test_a_page_that_became_private_loses_the_text_of_fields_that_cannot_be_recorded(tmp_path, today):
    page = shop.frame('<h2>Account</h2><dl><dt>Holder:</dt><dd class="who user-janedoe">Jane Doe</dd></dl>')
    work = Workspace.recorded(tmp_path, "pages: {front: {url: front.html, fields: {name: .who}}}", page)
    work.edit("pages:", "headers: {Cookie: s=1}\npages:")
    work.save(page.replace("who ", "") if today == "broken" else "{}")
    assert work.run("baseline").statuses == {"front.name": today}
    assert re.findall("[Jj]ane|Holder|Account", work.baseline.read_text()) == []
    work.save(page)
    assert (work.run("lint").status, work.run("check").status) == (0, 0)


PRODUCT = (
    "<dl><dt>Maker:</dt><dd>AB-1234</dd><dt>Stockcode:</dt><dd>CD-5678</dd></dl><p>Only <b class=n>4</b> left</p>"
    '<script type="application/ld+json">'
    '{"@type":"Product","offers":{"@type":"Offer","price":"12.00","shelf":2}}</script>'
)
SWITCHED = """pages:
  front:
    url: front.html
    private: {}
    fields:
      code: dd:nth-of-type(2)
      left: .n
      data: script::text
      price: {{selector: script, json: offers.price}}
"""


@pytest.mark.parametrize("private", [False, True])
def test_a_change_of_private_breaks_no_field_and_hides_no_break(tmp_path, private):
    work = Workspace.recorded(tmp_path, SWITCHED.format(not private), shop.frame(PRODUCT))
    work.write(SWITCHED.format(private))
    assert work.run("check").status == 0
    work.save(shop.frame(PRODUCT.replace("<dl>", "<dl><dt>Batch:</dt><dd>EF-9012</dd>")))
    assert work.run("check").statuses["front.code"] == "broken"
    work.save(shop.frame(PRODUCT))
    assert work.run("baseline").status == 0
    assert [word in work.baseline.read_text() for word in ("Stockcode", "shelf")] == [not private] * 2
