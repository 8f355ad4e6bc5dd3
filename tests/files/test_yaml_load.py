import datetime
import gc
import pickle
import tracemalloc
from dataclasses import replace

import pytest

from selheal_action.errors import FileError
from selheal_action.files.paths import baseline_of
from selheal_action.files.source import load_source
from selheal_action.files.spec import CountRange, FieldSpec, PageSpec, Settings
from selheal_action.page.selector import Selector
from tests.support.yaml_files import loaded, refusal, selectors, with_fields

EVERY_KEY = """\
x-owner: {team: data, since: 2024-05-01, shards: [1, 2.5, true, null, "3"]}
pages:
  front:
    urls: [https://news.example/, saved/front.html]
    kind: list
    headers: {Accept-Language: ja}
    encoding: shift_jis
    render: true
    robots: false
    private: true
    min_confidence: 0.9
    x-spider: news
    item: {selector: li.story, optional: true}
    fields:
      headline:
        selector: h3.title
        description: The headline
        many: true
        exclude: [.ad, "#promo"]
        optional: true
        count: 10..30
        pattern: '\\w+'
        examples: [Rain at last, 19.90, no]
        heal: false
        x-type: text
      link: a.more::attr(href)
      next: {xpath: "string(//a[@rel='next']/@href)", scope: page}
  article:
    follow: front.link
    sample: 5
    fields: {body: //article/p}
  blog:
    feed: https://blog.example/atom.xml
    fields: {title: h1}
"""


def css(text):
    return Selector(text, False)


def test_every_key_is_read():
    file = loaded(EVERY_KEY)
    headline = FieldSpec(
        "headline",
        css("h3.title"),
        line=16,
        description="The headline",
        many=True,
        exclude=(css(".ad"), css("#promo")),
        optional=True,
        count=CountRange(10, 30),
        pattern=r"\w+",
        examples=("Rain at last", "19.90", "no"),
        heal=False,
        extras={"x-type": "text"},
    )
    assert file.pages["front"] == PageSpec(
        "front",
        {
            "headline": headline,
            "link": FieldSpec("link", css("a.more::attr(href)"), 26),
            "next": FieldSpec("next", Selector("string(//a[@rel='next']/@href)", True), 27, scope="page"),
        },
        item=FieldSpec("item", css("li.story"), 13, optional=True),
        kind="list",
        urls=("https://news.example/", "saved/front.html"),
        settings=Settings({"Accept-Language": "ja"}, "shift_jis", True, False, True, 0.9),
        line=3,
        extras={"x-spider": "news"},
    )
    article, blog = file.pages["article"], file.pages["blog"]
    assert (article.follow, article.sample, article.fields["body"].selector.is_xpath) == (("front", "link"), 5, True)
    assert (blog.feed, blog.sample, blog.kind, blog.settings) == ("https://blog.example/atom.xml", 3, None, Settings())
    owner = {"team": "data", "since": datetime.date(2024, 5, 1), "shards": [1, 2.5, True, None, "3"]}
    assert file.extras == {"x-owner": owner}


def test_a_file_and_its_errors_can_go_to_another_process():
    file, error = loaded(EVERY_KEY), refusal(with_fields("a: '['\nb: '('"))
    assert pickle.loads(pickle.dumps(file)) == file
    assert list(map(str, pickle.loads(pickle.dumps(error)).more)) == [str(error.more[0])]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("The headline", "The\u00a0headline"),
        lambda text: text + "...\n",
        lambda text: text + "---\n",
        lambda text: text.replace("render: true", "render: Yes").replace("robots: false", "robots: off"),
    ],
)
def test_how_a_file_was_saved_makes_no_difference(save):
    assert replace(loaded(save(EVERY_KEY).encode()), content=b"") == replace(loaded(EVERY_KEY), content=b"")


def test_names_are_what_was_typed():
    found = selectors(with_fields("見出し: h1\nno: td\n2024: b\nprice.net: i\nnull: u"))
    assert [name for _, name in found] == ["見出し", "no", "2024", "price.net", "null"]


@pytest.mark.parametrize(
    ("written", "low", "high"), [("13", 13, 13), ("10..30", 10, 30), ("1..", 1, None), ("..5", 0, 5), ("0", 0, 0)]
)
def test_count(written, low, high):
    file = loaded(with_fields(f"a: {{selector: b, count: {written}}}"))
    assert file.pages["shop"].fields["a"].count == CountRange(low, high)


def test_one_value_stands_for_a_list_of_one():
    field = loaded(with_fields("a: {selector: b, exclude: .ad, examples: 12.50}")).pages["shop"].fields["a"]
    assert (field.exclude, field.examples) == ((css(".ad"),), ("12.50",))


def test_a_quoted_pattern_keeps_its_spaces():
    assert loaded(with_fields("a: {selector: b, pattern: ' EUR'}")).pages["shop"].fields["a"].pattern == " EUR"


@pytest.mark.parametrize("value", ["h1", "td.x", "'#x'", "//td[1]", "a::attr(href)", "{selector: b}"])
def test_a_field_named_like_a_key_of_the_users_own_is_not_lost(value):
    error = refusal(with_fields(f"y: .y\nx-axis: {value}"))
    assert (error.line, "x-axis: selheal skips" in error.problem) == (6, True)


def test_a_page_named_like_a_key_of_the_users_own_is_not_lost():
    assert "If this is a page" in refusal(with_fields("a: b") + "  x-files: {url: a.html, fields: {a: b}}").problem


@pytest.mark.parametrize("value", ["a note on example.com", "3", "&price span.price", "{owner: data}"])
def test_a_note_or_an_anchor_may_stand_among_the_fields(value):
    assert selectors(with_fields(f"y: .y\nx-note: {value}")) == {("shop", "y"): ".y"}


def test_anchors_aliases_and_merge_keys():
    text = """
        x-first: &first {selector: h1, optional: true}
        x-second: &second {selector: h2, heal: false}
        pages:
          x-shared: &shared
            fields:
              a: &heading h3
              b: *heading
              c: {<<: [*first, *second]}
              d: {selector: h4, <<: *first}
          shop: {<<: *shared, url: shop.html}
    """
    assert list(selectors(text).values()) == ["h3", "h3", "h1", "h4"]
    fields = loaded(text).pages["shop"].fields
    assert (fields["b"].line, fields["c"].optional, fields["c"].heal) == (8, True, False)


def test_a_field_may_be_named_item_on_a_page_without_one():
    assert selectors(with_fields("item: h1")) == {("shop", "item"): "h1"}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "the file is empty"),
        ("- pages", 1, "found a list"),
        ("render: true", 1, "has no pages"),
        ("pages: {}", 1, "no page is named"),
        ("page: {}", 1, 'The nearest known key is "pages"'),
        ("pages:\n  a:\n    fields: {b: c}", 2, "a: add one of the keys url, urls, feed or follow"),
        ("pages:\n  a:\n    url: a.html", 2, "a: the page has no fields"),
        ("pages:\n  a:\n    urls: []\n    fields: {b: c}", 3, "urls is empty"),
        ("pages:\n  a:\n    url: file:///etc/a\n    fields: {b: c}", 3, "file: URLs are not fetched"),
        ("pages:\n  a:\n    url: https:/a.example\n    fields: {b: c}", 3, "no valid host"),
        ("pages:\n  a:\n    url: https://a.example:8o/\n    fields: {b: c}", 3, "no valid host"),
        (with_fields("a: b", "feed: https://a.example/"), 6, "url and feed are both given"),
        (with_fields("a: b", "sample: 2"), 6, "sample goes with feed or follow"),
        (with_fields("a: b", "sample: 0"), 6, "from 1 to 50"),
        (with_fields("a: b", "kind: lists"), 6, "Write list or detail"),
        (with_fields("a: b", "kind: detail\nitem: li"), 6, "a page with an item is a list"),
        (with_fields("a: b", "min_confidence: 95"), 6, "from 0 to 1"),
        (with_fields("a: b", "encoding: klingon"), 6, "not a known encoding"),
        (with_fields("a: b", "headers: {Accept: a, b}"), 6, "quote a value that has commas"),
        (with_fields("a: b", 'headers: {A: "b\\r\\nC: d"}'), 6, "line break"),
        (with_fields("a: b", "headers: {Accept: a, accept: b}"), 6, "given twice"),
        (with_fields("a: b", "optional: true"), 6, "It belongs to a field"),
        (with_fields("a: b\nitem: c", "item: li"), 6, "item: this name is taken"),
        (with_fields("a: b\nc: d\na: e"), 7, '"a" is given twice, here and on line 5'),
        (with_fields("a:\n  selecter: b"), 6, 'a: unknown key "selecter". The nearest known key is "selector"'),
        (with_fields("a: {css: b}"), 5, 'The nearest known key is "selector"'),
        (with_fields("a: {description: b}"), 5, "add one of the keys selector or xpath"),
        (with_fields("a: {selector: b, xpath: c}"), 5, "both given"),
        (with_fields("a: {selector: b, optional: maybe}"), 5, "Write true or false"),
        (with_fields("a: {selector: b, count: 10-30}"), 5, "such as 13, 10..30"),
        (with_fields("a: {selector: b, count: 30..10}"), 5, "Write 10..30"),
        (with_fields("a: {selector: b, pattern: '('}"), 5, "not a usable regular expression"),
        (with_fields("a: {<<: b}"), 5, "merges mappings"),
        (with_fields("a: !!python/name:os.system b"), 5, "tags are not supported"),
        (with_fields('"a\\nb": c'), 5, "not a usable name"),
        (with_fields('a: "\\ud800"'), 5, "surrogate"),
        (with_fields("a: b\x00"), 5, "U+0000"),
        (with_fields("a: b") + "\tc: d\n", 6, "does not allow a tab"),
        (with_fields("a: b") + "\u00a0\u00a0c: d\n", 6, "U+00A0 only looks like a space"),
        (with_fields("a:\u00a0b\nc: d"), 5, "U+00A0 only looks like a space"),
        ("```yaml\n" + with_fields("a: b") + "```\n", 1, "code fence"),
        (with_fields("a: b") + "     c: d\n", 6, "Check its indentation"),
        (with_fields("a: b") + "---\npages: {}\n", 6, "a second YAML document"),
        (with_fields("a: b") + "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n", 6, "merge-conflict markers"),
        (with_fields("é: b").encode("cp1252"), 5, "not in UTF-8"),
        (with_fields("a: b").encode("utf-16"), 1, "not in UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, line, words):
    error = refusal(text)
    assert words in error.problem
    assert str(error) == f"{error.path}:{line}: {error.problem}"


def test_every_mistake_among_the_fields_is_reported_at_once():
    error = refusal(with_fields("a: '['\nb: h1\nc: {selector: p, cuont: 1, many: 2}"))
    assert [each.line for each in (error, *error.more)] == [5, 7, 7]


def test_aliases_that_multiply_are_refused_before_they_are_expanded():
    levels = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    assert "limit of 200,000 values" in refusal("\n".join(["x-0: &a0 text", *levels])).problem


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x-a: " + "[" * 5000, "limit of 40"),
        ("x-0: &a0 b\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 2000)), "40 levels"),
        ("x-a: &a [*a]", "no anchor &a is complete"),
        ("#" * 2_000_001, "limit of 2,000,000 bytes"),
    ],
    ids=["nesting", "nesting by aliases", "an alias within itself", "size"],
)
def test_limits(text, words):
    assert words in refusal(text).problem


def test_a_missing_file_and_a_folder_are_errors(tmp_path):
    (tmp_path / "folder.yml").mkdir()
    with pytest.raises(FileError, match="no such selector file"):
        load_source(tmp_path / "shop.yml")
    with pytest.raises(FileError, match="not an ordinary file"):
        load_source(tmp_path / "folder.yml")


def test_two_files_may_not_share_a_baseline(tmp_path):
    for name in ("shop.yml", "shop.yaml"):
        (tmp_path / name).write_text(with_fields("a: b"))
    with pytest.raises(FileError, match=r"share its baseline with shop\.yaml"):
        load_source(tmp_path / "shop.yml")


def test_a_path_with_spaces_and_dots_has_its_baseline_beside_it(tmp_path):
    path = tmp_path / "my shop.example.com.yaml"
    path.write_text(with_fields("a: b"))
    assert baseline_of(load_source(path).path) == tmp_path / "my shop.example.com.lock.json"


@pytest.mark.parametrize(("urls", "fields", "pages"), [(1, 300, 300), (300, 1, 300), (300, 300, 1)])
def test_aliases_and_urls_cannot_multiply_a_small_file_into_a_huge_run(urls, fields, pages):
    page = f"urls: {[f'{n}.html' for n in range(urls)]}, fields: {dict.fromkeys(map(str, range(fields)), 'a')}"
    text = f"x-page: &page {{{page}}}\npages:\n" + "".join(f"  p{n}: *page\n" for n in range(pages))
    assert "limit of 20,000" in refusal(text).problem


def test_aliases_cannot_multiply_a_long_value():
    assert "limit of" in refusal(f"x-a: &a {'a' * 2000}\nx-b: &b [{'*a, ' * 100}]\nx-c: [{'*b, ' * 100}]").problem


def test_the_users_own_values_take_little_memory_however_often_aliases_repeat_them():
    text = f"x-a: &a {list(range(5000))}\nx-b: [*a, *a, *a]\n{with_fields('a: b')}"
    gc.disable()  # The command line seldom lets it run.
    tracemalloc.start()
    try:
        assert loaded(text).extras["x-b"][2][-1] == 4999
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()
        gc.enable()
