import subprocess
import sysconfig
from pathlib import Path

import pytest

from selheal_action.page.selector import Selector
from tests.support.tool_pages import STORIES, changed_lines, listing, load, put, skipped

JOBS = """\
name: headlines
url: {url}
filter:
  - css: h2.title  # just these
  - html2text: re
---
name: disk
command: df
---
name: first
url: {url}#2
filter:
  - xpath:
      path: //h2[@class="title"]
      maxitems: 1
  - html2text: re
---
name: old form
url: {url}#3
filter: css:.story .title,html2text:re,strip
"""


def urlwatch(jobs, number):
    files = [f"--{name}={jobs.parent.parent / name}" for name in ("config", "cache", "hooks")]
    command = [Path(sysconfig.get_path("scripts"), "urlwatch"), f"--urls={jobs}", *files, f"--test-filter={number}"]
    return [
        line for line in subprocess.check_output(command, text=True).splitlines() if line and "urlwatch" not in line
    ]


def test_urlwatch_reads_the_repaired_jobs(work, site):
    site["/"] = listing()
    jobs = put(work.root, "urls.yaml", before := JOBS.format(url=site.url()))
    assert work.run("baseline", "urls.yaml").status == 0
    site["/"] = listing().replace('class="title"', 'class="heading"').replace("h2", "h3")
    assert not set(urlwatch(jobs, 1)) & set(STORIES)
    healed = work.run("heal", "urls.yaml")
    assert healed.statuses == dict.fromkeys(["headlines.content", "first.content", "old form.content"], "repaired")
    assert [urlwatch(jobs, number) for number in (1, 3, 4)] == [STORIES, STORIES[:1], STORIES]
    went, came = changed_lines(before, jobs)
    assert len(went) == len(came) == 3
    assert came[0].endswith("  # just these")
    assert came[2].endswith(",html2text:re,strip")


DEFAULTS = "job_defaults:\n  all: {headers: {X-Desk: all}, cookies: {edition: bay}}\n  url: {headers: {X-Desk: url}}\n"


@pytest.mark.parametrize("own", ["", "headers: {X-Own: one}\n"])
def test_job_defaults_give_the_request_that_urlwatch_sends(work, site, own):
    site["/"] = listing()
    config = put(work.root, "urlwatch.yaml", DEFAULTS)
    jobs = put(work.root, "urls.yaml", f"url: {site.url()}\n{own}filter: [css: h2.title]\n")
    (work.root.parent / "config").write_bytes(config.read_bytes())
    urlwatch(jobs, 1)
    assert work.run("baseline", ".").status == 0

    theirs, ours = ([site.requests[n].headers.get(name) for name in ("X-Desk", "X-Own", "Cookie")] for n in (0, -1))
    assert ours == theirs == ([None, "one", "edition=bay"] if own else ["url", None, "edition=bay"])


def test_webchanges_merges_a_jobs_headers_with_the_defaults(tmp_path):
    put(tmp_path, "config.yaml", "job_defaults: {browser: {headers: {X-A: '1', X-B: '2'}}, url: {data: q}}")
    job = "name: a\nurl: https://a.example/\nuse_browser: true\nheaders: {x-a: own}\nfilters: [css: h1]\n"
    assert load(tmp_path, "jobs.yaml", job).pages["a"].settings.headers == {"x-a": "own", "X-B": "2"}


@pytest.mark.parametrize(("default", "why"), [("method: POST", "method"), ("filter: [css: h2]", "job_defaults")])
def test_a_default_that_cannot_be_followed_is_named(tmp_path, default, why):
    put(tmp_path, "urlwatch.yaml", f"job_defaults:\n  url:\n    {default}\n")
    jobs = "name: a\nurl: https://a.example/\nfilter: [css: h1]\n---\nname: b\nurl: https://b.example/\n"
    assert why in "".join(skipped(load(tmp_path, "urls.yaml", jobs)).values())


def test_a_filter_that_skips_matches_is_not_repaired(tmp_path):
    source = load(tmp_path, "urls.yaml", "name: a\nurl: https://a.example/\nfilter: [css: {selector: tr, skip: 1}]\n")
    assert (list(skipped(source)), source.pages["a"].fields["content"].heal) == (["a.skip"], False)


def test_the_one_line_form_takes_no_comma(tmp_path):
    source = load(tmp_path, "urls.yaml", JOBS.format(url="https://news.example/"))
    edited = source.edit({("old form", "content"): Selector("h2, h3", False)})
    assert edited.content == source.content
    assert "comma" in edited.refused["old form", "content"]


def test_a_selector_that_two_jobs_share_changes_for_both_or_neither(tmp_path):
    job = "url: https://news.example/\nnote: &s h2\nfilters: [{css: {selector: *s, exclude: .ad}}]\n"
    source = load(tmp_path, "jobs.yaml", job)
    assert source.pages["news.example"].fields["content"].exclude[0].text == ".ad"
    edited = source.edit({("news.example", "content"): Selector("h3", False)})
    assert edited.content.decode() == job.replace("*s", "h3")


def test_a_job_with_cookies_is_private_and_a_browser_job_is_rendered(tmp_path):
    jobs = "name: a\nurl: https://a.example/\ncookies: {id: x}\nfilter: css:h1\n---\n"
    jobs += "name: b\nnavigate: https://b.example/\nfilter: css:h1"
    a, b = (page.settings for page in load(tmp_path, "urls.yaml", jobs).pages.values())
    assert (a.headers, a.private, a.render, b.private, b.render) == ({"Cookie": "id=x"}, True, False, False, True)


def test_namesakes_keep_their_names_when_they_change_places(tmp_path):
    a, b = (f"name: shop\nurl: https://{host}.example/\nfilter: css:h1\n" for host in "ab")
    one, two = (load(tmp_path, "urls.yaml", "---\n".join(jobs)).pages for jobs in ((a, b), (b, a)))
    assert len(one) == 2
    assert {name: page.urls for name, page in one.items()} == {name: page.urls for name, page in two.items()}


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ("filter: [beautify, css: h1]", "first filter"),
        ("filter: [element-by-id: main]", "first filter"),
        ("filter: [css: h1]\ndata: q=1", "data"),
        ("filter: [css: h1]\nmethod: POST", "method"),
        ("filter: [css: h1]\nenabled: false", "not enabled"),
        ("filter: [css: 'h1::text']", "lxml's CSS"),
        ("filter: [css: 'a::attr(href)']", "lxml's CSS"),
        ("filter: [xpath: {path: '//a:b', method: xml, namespaces: {a: b}}]", "namespaces"),
        ("filter: [css: h1]\nheaders: {X-Key: '${SELHEAL_KEY}'}", "variable"),
    ],
)
def test_a_job_that_cannot_be_read_is_named(tmp_path, lines, why):
    source = load(tmp_path, "urls.yaml", f"name: a\nurl: https://a.example/\n{lines}\n")
    assert not source.pages
    assert why in skipped(source)["a"]


def test_a_filter_that_another_selector_reads_from_is_not_repaired(tmp_path):
    source = load(tmp_path, "urls.yaml", "name: a\nurl: https://a.example/\nfilter: [css: main, xpath: //h1]\n")
    assert (list(skipped(source)), source.pages["a"].fields["content"].heal) == (["a.xpath"], False)


def test_an_exclude_is_rewritten_in_its_place(tmp_path):
    job = "name: a\nurl: https://a.example/\nfilter:\n- css:\n    selector: main\n    exclude: .ad  # noise\n"
    edited = load(tmp_path, "urls.yaml", job).edit({}, {("a", "content"): (Selector(".promo", False),)})
    assert edited == (job.replace(".ad", ".promo").encode(), {})
