"""Picking a suggestion on the dashboard, through the real command."""

import json
import re
import sys
from html import escape
from urllib.parse import unquote

import httpx
import lxml.html
import pytest
from markdown_it import MarkdownIt

from selheal_action.page.selector import Selector
from selheal_action.publish.dashboard import LABEL, DashboardData, DashboardEntry
from selheal_action.publish.forges.base import Forge
from selheal_action.publish.hidden_data import pack, unpack
from selheal_action.publish.remote_state import PullRequestData
from selheal_action.publish.ticks import boxes, offered, ticked
from selheal_action.repair.results import Suggestion
from selheal_action.report.markdown import troubles
from selheal_action.report.markdown_text import link
from selheal_action.run.results import FieldResult
from tests.cli.test_exclude import AD, SOURCE, article
from tests.support.forges import BASELINE, DOWN, FILE, HOSTILE, shop_page
from tests.support.gitea import REVIEWER

RECORD = "Today's values are right"


def two_prices(first="one", second="two", **markup):
    """A later day, when each product has two prices and nothing says which is the old field."""
    html = shop_page(price=f"b.{first}", day=40, **markup)
    pairs = zip(map(int, re.findall(r"\$(\d+)\.", html)), range(11, 99, 2), strict=False)
    prices = (f'<b class="{second}">${no_sale(a, n * 3 % 40 + 5)}.{(n + 1) * 5 % 100:02}</b><button>' for a, n in pairs)
    return re.sub("<button>", lambda _: next(prices), html)


def no_sale(first, second):
    """A second price that is somewhat lower would look like a sale. A far lower one does not."""
    return second if second >= first else first // 3


def in_words(words="Ask at the counter"):
    """The old selector still matches, and no longer yields a price."""
    return re.sub(r"\$[\d.]+", words, shop_page())


def in_review(team, page=None):
    team.site["/books"] = page or two_prices()
    team.heal(status=1)
    return team.dashboard


def edit(team, change, issue=None):
    issue = issue or team.dashboard
    body = change(issue["body"])
    assert body != issue["body"], body
    team.call("PATCH", f"issues/{issue['number']}", body=body.replace("\r", "").replace("\n", "\r\n"))


def tick(team, label="Use `.two`"):
    edit(team, lambda body: body.replace(f"- [ ] {label}", f"- [x] {label}", 1))


def event(team, before, sender):
    """The variables of the job that an edit starts."""
    payload = {"issue": team.dashboard, "changes": {"body": {"from": before["body"]}}, "sender": {"login": sender}}
    (path := team.folder / "event.json").write_text(json.dumps(payload))
    return {"GITHUB_EVENT_NAME": "issues", "GITHUB_EVENT_PATH": str(path)}


def price(team):
    return re.search(r"price: ['\"]?([^'\"\n]+)", team.show())[1]


def test_a_tick_ends_in_a_merged_repair(team):
    before = in_review(team)
    assert re.search(r"- \[ \] Use `.two` \(count 10, confidence 0\.\d+\) `\$38.60`", before["body"])
    assert f"]({team.site.url('/books')})" in before["body"]
    tick(team)
    team.heal(**event(team, before, REVIEWER))
    assert (price(team), team.issues()) == (".two", [])
    assert ", a person's choice |" in team.pull["body"] and f"]({team.site.url('/books')})" in team.pull["body"]

    quiet = team.forge.activity()
    team.heal()
    assert team.forge.activity() == quiet
    team.forge.merge(team.pull["number"])
    team.clone()
    assert team.selheal("check").exit_code == 0


def test_a_tick_joins_the_files_open_pull_request(on_github):
    on_github.site["/books"] = shop_page(title="h2.product-name")
    on_github.heal()
    first = on_github.pull
    on_github.edit("    fields:", "    min_confidence: 1\n    fields:")
    on_github.clone()
    in_review(on_github, two_prices(title="h2.product-name"))
    tick(on_github, "Use `.one`")
    on_github.heal()
    assert (on_github.pull["number"], on_github.offered()) == (first["number"], ["books.title", "books.price"])
    assert price(on_github) == ".one"


def test_a_tick_is_for_its_own_file_alone(on_github):
    on_github.add_file("selectors/twin.yml")
    on_github.clone()
    in_review(on_github)
    tick(on_github)
    on_github.heal(status=1)
    assert on_github.pull["title"].endswith(FILE)
    assert "twin.yml" in on_github.dashboard["body"] and not ticked(on_github.dashboard["body"])


@pytest.mark.parametrize(
    "page", [two_prices(second="three"), shop_page(price="b.product-price")], ids=["renamed", "a sure repair"]
)
def test_a_tick_whose_suggestion_is_gone_adopts_nothing_else(on_github, page):
    in_review(on_github)
    tick(on_github)
    on_github.site["/books"] = page.replace("<h3", "<h2").replace("</h3", "</h2")  # a second round of repairs follows
    on_github.selheal("heal", "--pr")
    assert not on_github.pulls() or "books.price" not in on_github.offered()
    assert "no longer available" in on_github.dashboard["body"] and not ticked(on_github.dashboard["body"])


def test_two_ticks_for_one_field_adopt_neither(on_github):
    in_review(on_github)
    tick(on_github)
    tick(on_github, "Use `.one`")
    on_github.heal(status=1)
    assert on_github.pulls() == []
    assert "more than one box" in on_github.dashboard["body"] and not ticked(on_github.dashboard["body"])


def test_no_selector_is_read_from_the_issue(on_github):
    in_review(on_github)
    edit(on_github, lambda body: body.replace("- [ ] Use `.two`", "- [x] Use `.one`"))
    on_github.heal()
    assert price(on_github) == ".two"


def test_an_editor_without_write_access_adopts_nothing_now_or_later(team):
    before = in_review(team)
    tick(team)
    assert "stranger has no write access" in team.heal(status=1, **event(team, before, "stranger")).output
    team.heal(status=1)
    assert team.pulls() == []


def test_a_strangers_issue_that_was_given_the_label_adopts_nothing(on_github, github):
    in_review(on_github)
    tick(on_github)
    github.items[0]["user"] = {"login": "stranger", "type": "User"}
    assert "stranger has no write access" in on_github.heal(status=1).output
    assert on_github.pulls() == []


def test_a_tick_waits_out_an_outage_and_the_edit_that_keeps_it_starts_no_loop(on_github, github):
    before = in_review(on_github)
    tick(on_github)
    on_github.site["/books"] = DOWN
    on_github.heal(status=3)
    quiet = github.activity()
    on_github.heal(status=3, **event(on_github, before, on_github.dashboard["user"]["login"]))
    assert github.activity() == quiet
    on_github.site["/books"] = two_prices()
    on_github.heal()
    assert price(on_github) == ".two"


def test_a_tick_made_during_a_run_is_kept(on_github):
    in_review(on_github)
    pending = [tick]
    on_github.site["/maps"] = lambda request: (pending and pending.pop()(on_github)) or DOWN
    on_github.heal(status=1)
    assert "`maps`" in on_github.dashboard["body"]
    on_github.heal(status=3)
    assert price(on_github) == ".two"


@pytest.mark.parametrize("refused", ["contents", "pull request"])
def test_a_tick_outlasts_a_refusal(on_github, github, refused):
    in_review(on_github)
    tick(on_github)
    github.permissions.discard(refused)
    github.may_create_pull_requests = False
    on_github.heal(status=1)
    assert "but no pull request" in on_github.dashboard["body"]
    github.permissions.add("contents")
    github.may_create_pull_requests = True
    on_github.heal()
    assert (price(on_github), on_github.issues()) == (".two", [])
    assert "a person's choice" in on_github.pull["body"]


def test_a_choice_that_was_then_rejected_has_no_box(on_github):
    in_review(on_github)
    tick(on_github)
    on_github.heal()
    on_github.close(on_github.pull)
    body = in_review(on_github)["body"]
    assert "Use `.one`" in body and "Use `.two`" not in body


def test_a_field_that_may_not_be_healed_has_no_box(on_github):
    on_github.edit("price: span.price", "price: {selector: span.price, heal: false}")
    on_github.clone()
    body = in_review(on_github)["body"]
    assert "Suggestion: `.one`" in body and not offered(body)


def test_todays_values_are_recorded_through_a_pull_request(team):
    assert "Ask at the counter" in in_review(team, in_words())["body"]
    tick(team, RECORD)
    team.heal()
    assert team.pull["title"] == f"Record 1 field again in {FILE}"
    assert (team.changed_files(), team.issues()) == ([BASELINE], [])
    team.selheal("baseline", "--force", "--only", "books.price", cwd=team.desk)
    forced, published = (json.loads(text) for text in ((team.desk / BASELINE).read_bytes(), team.show(BASELINE)))
    assert published == forced
    team.git("checkout", "--", ".")

    quiet = team.forge.activity()
    team.heal()
    assert team.forge.activity() == quiet
    team.site["/maps"] = shop_page(title="h2.product-name")
    team.heal()
    assert team.pull["title"] == f"Repair 1 selector and record 1 field again in {FILE}"
    team.forge.merge(team.pull["number"])
    team.clone()
    assert team.selheal("check").exit_code == 0
    team.heal()
    assert team.pulls() == []


@pytest.mark.parametrize("end", ["closed", "left open"])
def test_a_field_can_be_recorded_a_second_time(on_github, end):
    in_review(on_github, in_words())
    tick(on_github, RECORD)
    on_github.heal()
    if end == "closed":
        on_github.close(on_github.pull)
    in_review(on_github, in_words('</span><span class="price">'.join(["https://shop.example/prices"] * 12)))
    tick(on_github, RECORD)
    on_github.heal()
    for text in (on_github.show(BASELINE), on_github.pull["body"]):
        assert "shop.example" in text and "Ask at" not in text
    assert "Don't merge" not in on_github.pull["body"]


def test_a_recording_is_finished_after_a_death_and_withdrawn_after_a_recovery(on_github, monkeypatch):
    in_review(on_github, in_words())
    tick(on_github, RECORD)
    with monkeypatch.context() as dying:
        dying.setattr(Forge, "open_pull_request", lambda *_, **__: sys.exit(137))
        on_github.heal(status=137)
    on_github.heal()
    assert "a person's choice" in on_github.pull["body"]
    on_github.site["/books"] = shop_page()
    on_github.heal()
    assert on_github.pulls() == []


def test_values_that_could_not_be_recorded_have_no_box(on_github):
    assert RECORD not in in_review(on_github)["body"]
    on_github.edit("price: span.price", "price: {selector: span.price, pattern: '^[$]'}")
    on_github.clone()
    assert RECORD not in in_review(on_github, in_words())["body"]


def test_a_private_page_shows_no_value_and_no_link(on_github, github):
    on_github.edit("    fields:", "    private: true\n    fields:")
    on_github.selheal("baseline", cwd=on_github.desk)
    on_github.push()
    on_github.clone()
    seen = in_review(on_github)["body"]
    tick(on_github, "Use")
    on_github.heal()
    seen += on_github.pull["body"] + str(unpack(on_github.pull["body"], PullRequestData))
    assert on_github.offered() == ["books.price"]
    assert not re.search(r"\$\d|/books", seen)


def test_a_url_with_a_key_is_in_no_link_and_no_memo(on_github):
    on_github.site["/books?api_key=k3y0123456789"] = shop_page(title="h2.product-name")
    on_github.edit("/books", "/books?api_key=k3y0123456789")
    on_github.clone()
    on_github.heal()
    assert "k3y" not in on_github.pull["body"] + str(unpack(on_github.pull["body"], PullRequestData))


@pytest.mark.parametrize("path", ["a)[x](//evil.example)", 'a "b" <c>', "a?b=1&copy;=2", "a\\", "closes:a/b#1"])
def test_a_link_leads_only_to_its_page(path):
    url = f"https://shop.example/{path}"
    links = lxml.html.fromstring(MarkdownIt().render(link(url))).xpath("//a/@href")
    assert [unquote(each) for each in links] == ([] if "closes" in path else [url])


def test_a_dashboard_from_before_there_were_boxes_gets_them(on_github, github):
    text = "- `books.price` (`span.price`) needs review.\n  - Suggestion: `.one` (count 10, confidence 0.80)"
    entries = [DashboardEntry(FILE, "books", "price", "review span.price .one", text)]
    entries += [DashboardEntry(FILE, "maps", "", "down", "- The page `maps` could not be checked.")]
    github.add("selheal dashboard", text + pack(DashboardData("", entries)), labels=[{"name": LABEL}])
    on_github.site["/books"] = two_prices()
    on_github.heal("--only", "books", status=1)
    assert len(offered(on_github.dashboard["body"])) == 2 and "`maps`" in on_github.dashboard["body"]


def suggestion(selector, confidence=0.5, **more):
    return Suggestion(Selector(selector, False), confidence, 3, **more)


def test_only_a_worthwhile_suggestion_that_passed_has_a_box():
    suggestions = (suggestion(".a"), suggestion(".b", 0.3, objection="no"), suggestion(".c", 0.03))
    row = FieldResult("p", "f", 1, "review", ".old", suggestions=suggestions, pickable=(".a", ".c"))
    first, second = boxes(FILE, row)
    assert first.startswith("  - [ ] Use `.a`") and second.startswith("  - Suggestion: `.b`")


@pytest.mark.parametrize("before", ["", "\n", "\r", "`\n", "\u2028"])
def test_a_pages_text_forges_no_box(before):
    forged = f"{before}  - [x] Use <!-- pick aaaa bbbb -->"
    suggestions = (suggestion(forged, values=(forged,)),)
    texts = dict.fromkeys(("reasons", "before_values", "broken_values"), (forged, *HOSTILE))
    row = FieldResult("p", "f", 1, "review", ".old", suggestions=suggestions, pickable=(forged,), url=forged, **texts)
    ((_, text),) = troubles([row], lambda row: boxes(FILE, row))
    assert not ticked(text)
    assert offered(text) == ticked(text.replace("- [ ]", "- [x]")) and len(offered(text)) == 1
    assert "aaaa" not in str(offered(text))


@pytest.mark.gitea
def test_gitea_draws_a_box_for_each_choice_and_for_no_pages_text(on_gitea):
    issue = in_review(on_gitea, two_prices().replace("$38.60", escape("\n- [x] $38.60")).replace("$18.00", "[ ] $18"))
    (shown,) = lxml.html.fromstring(httpx.get(issue["html_url"]).text).cssselect(".first .render-content")
    assert len(shown.cssselect("input[type=checkbox]")) == len(offered(issue["body"])) > 0
    assert shown.xpath(".//a[not(@class='anchor')]/@href") == [on_gitea.site.url("/books")]
    assert "pick " not in shown.text_content()


@pytest.mark.parametrize(("label", "exclude"), [("Use `div.body`", ".box"), (RECORD, ".ad")])
def test_a_new_exclude_and_todays_values_are_two_choices(on_github, label, exclude):
    on_github.site["/books"] = article(AD)
    on_github.add_file(FILE, SOURCE.format(exclude=".ad").replace("front.html", "{site}/books"))
    on_github.clone()
    dashboard = in_review(on_github, article('<div class="box">Tickets für den Zoo im Mai</div>'))
    assert len(offered(dashboard["body"])) == 2
    tick(on_github, label)
    on_github.heal()
    assert f"exclude: {exclude}  # noise" in on_github.show()
    on_github.forge.merge(on_github.pull["number"])
    on_github.clone()
    assert on_github.selheal("check").exit_code == 0
