import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from selheal_action.files.yaml.edit import edit
from selheal_action.files.yaml.scalars import scalar
from selheal_action.page.selector import Selector
from tests.support.yaml_files import selectors, with_fields


def edited(text, **changes):
    result = edit(text.encode(), {("shop", name): Selector.parse(new) for name, new in changes.items()})
    return result.content.decode(), {name: reason for (_, name), reason in result.refused.items()}


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("a: h1   # why", "h2.b", "a: h2.b   # why"),
        ("a: h1", "#b", 'a: "#b"'),
        ("a: h1", "p #b", 'a: "p #b"'),
        ("a: h1", '[b="c"]', """a: '[b="c"]'"""),
        ("a: h1", "on", 'a: "on"'),
        ("a: 'h1'", "p[b='c']", "a: 'p[b=''c'']'"),
        ('a: "h1"', r'.md\:b[c="d"]', r'a: ".md\\:b[c=\"d\"]"'),
        ("a: {selector: h1, many: true}", "h2, h3", 'a: {selector: "h2, h3", many: true}'),
        ("a: {many: true,selector: h1}", "h2", "a: {many: true,selector: h2}"),
        ("a:\n  selector:\n    ul\n    li\n  many: true", "p", "a:\n  selector:\n    p\n  many: true"),
        ("a: >-  # why\n    ul\n    li\n\n# next\nb: i", "#c", "a: >-  # why\n    #c\n\n# next\nb: i"),
        ("a: |\n  ul\nb: i", "p", "a: |\n  p\nb: i"),
        ("a: &unused h1", "h2", "a: &unused h2"),
        ("a: &unused # why\n  !!str 'h1'", "h2", "a: &unused # why\n  !!str 'h2'"),
        ("b: &x h1\na: *x  # why", "h2", "b: &x h1\na: h2  # why"),
        ("b: &x h1\na: *x #why", "h2", 'b: &x h1\na: "h2" #why'),
        ("b: &x h1\na: {selector: *x}", "h2, h3", 'b: &x h1\na: {selector: "h2, h3"}'),
        ("b: &x {selector: h1}\na: {<<: *x, selector: p}", "h2", "b: &x {selector: h1}\na: {<<: *x, selector: h2}"),
        ("x-b: &x {selector: h1}\na: {<<: *x}", "h2", "x-b: &x {selector: h2}\na: {<<: *x}"),
        ("a: //h1", "//h2[@b='c']/text()", "a: //h2[@b='c']/text()"),
        ("😀: i\na: h1", "p.見出し", "😀: i\na: p.見出し"),
        ("a: h1", "h1", "a: h1"),
    ],
)
@pytest.mark.parametrize(
    "save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()], ids=["lf", "windows"]
)
def test_only_the_selectors_own_characters_change(before, new, after, save):
    assert edited(save(with_fields(before)), a=new) == (save(with_fields(after)), {})


def test_the_item_and_several_fields_change_together():
    before, after = (
        with_fields("a: h1\nb: {selector: p}", "item: li"),
        with_fields("a: b\nb: {selector: i}", "item: tr"),
    )
    assert edited(before, item="tr", a="b", b="i") == (after, {})


def test_fields_that_are_named_like_keys():
    before, after = with_fields("item: a\nxpath: a\nselector: a"), with_fields("item: b\nxpath: i\nselector: u")
    assert edited(before, item="b", xpath="i", selector="u") == (after, {})


def test_the_xpath_key_takes_any_xpath_and_the_selector_key_does_not():
    bare = Selector.parse("@href", xpath=True)
    text = with_fields("a:\n  xpath: a/@href\nb: ./a/@href")
    result = edit(text.encode(), {("shop", "a"): bare, ("shop", "b"): bare})
    assert result.content.decode() == with_fields('a:\n  xpath: "@href"\nb: ./a/@href')
    assert result.refused == {("shop", "b"): "the new selector must stand under the key xpath"}
    assert edited(text, a="a.css") == (text, {"a": "the new selector must stand under the key selector"})


def test_an_anchor_is_edited_when_all_its_users_want_the_same():
    assert edited(with_fields("a: &x h1\nb: *x"), a="h2", b="h2") == (with_fields("a: &x h2\nb: *x"), {})
    assert edited(with_fields("a: &x h1\nb: *x"), a="h2", b="h3") == (with_fields("a: &x h2\nb: h3"), {})
    shared = "x-title: &x h1\n" + with_fields("a: *x\nb: {selector: *x}")
    assert edited(shared, a="h2", b="h2") == (shared.replace("h1", "h2"), {})


@pytest.mark.parametrize(
    ("fields", "other"),
    [
        ("a: &x h1\nb: *x", "shop.b"),
        ("a: &x {selector: h1}\nb: *x", "shop.b"),
        ("b: &x {selector: h1}\na: {<<: *x, optional: true}", "shop.b"),
        ("a: &x h1\nb: {selector: p, exclude: [*x]}", "shop.b.exclude.0"),
        ("a: &x {selector: h1}\nx-mine: {<<: *x}", "shop.x-mine"),
    ],
)
def test_a_change_that_would_reach_another_use_is_refused_and_the_rest_are_made(fields, other):
    text, refused = edited(with_fields(f"{fields}\nc: i"), a="h2", c="u")
    assert text == with_fields(f"{fields}\nc: u")
    assert refused == {
        "a": f"its selector, on line 5, is shared through a YAML anchor with {other}, which would change too"
    }


@pytest.mark.parametrize(("name", "new"), [("gone", "p"), ("a", "p.a\u3000b"), ("a", "p.a\\ ")])
def test_what_would_not_load_again_is_refused(name, new):
    text, refused = edited(with_fields("a: h1\nb: i"), **{name: new}, b="u")
    assert (text, list(refused)) == (with_fields("a: h1\nb: u"), [name])


def test_a_block_scalar_that_cannot_hold_the_selector_is_left_alone():
    before = with_fields("a: |\n  h1")
    text, refused = edited(before, a="p,\nb")
    assert (text, list(refused)) == (before, ["a"])


TRICKY = st.text(" #:,'[]{}&*!|>%@`-?é😀\t\x85\u2028\ufeff\u202ea0", max_size=6)
NEW_SELECTORS = st.one_of(
    st.sampled_from(
        ["p", "no", "#a", "a #b", ".a", ".inf", "*", "a, b", "a::text", r".md\:a", "[a]", "//a[1]", "(//a)"]
    ),
    st.builds('{}[title="{}"]{}'.format, st.sampled_from(["", "a", "#b"]), TRICKY, st.sampled_from(["", "::text"])),
)
# OLD marks the selector, and the brackets the most that an edit may replace.
FORMS = [
    " «OLD»",
    " '«OLD»'   # it's \"why\"",
    ' "«OLD»"',
    " &aN «OLD»",
    " {selector: «OLD», many: true}",
    ' { optional: yes ,\n          selector: "«OLD»" }',
    "\n        # why\n        selector:   «OLD»\n        description: OLD é😀\n",
    "\n        «OLD»",
    " «*shared»",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(FORMS), min_size=1, max_size=4), st.data(), NEW_SELECTORS, st.booleans(), st.booleans())
def test_an_edit_changes_one_scalar_and_nothing_else(forms, data, new, crlf, bom):
    chosen = data.draw(st.integers(0, len(forms) - 1))
    forms = [form if n == chosen else form.replace("«", "").replace("»", "") for n, form in enumerate(forms)]
    lines = [
        f"      f{n}:{form.replace('&aN', f'&a{n}').replace('OLD', f'p.old{n}')}\n" for n, form in enumerate(forms)
    ]
    marked = "\ufeff" * bom + "---\n# é😀\n" + with_fields("first: &shared h1") + "".join(lines)
    head, old, tail = marked.replace("\n", "\r\n" if crlf else "\n").replace("»", "«").split("«")
    before = head + old + tail

    after, refused = edited(before, **{f"f{chosen}": new})

    assert not refused
    quote = 1 if head[-1] in "'\"" else 0  # an escape may need the other kind
    assert after.startswith(head[: len(head) - quote]) and after.endswith(tail[quote:])
    assert selectors(after.encode()) == selectors(before.encode()) | {("shop", f"f{chosen}"): new}
    for read in (yaml.safe_load, YAML(typ="safe", pure=True).load):
        expected = read(before)
        fields, name = expected["pages"]["shop"]["fields"], f"f{chosen}"
        fields[name] = fields[name] | {"selector": new} if isinstance(fields[name], dict) else new
        assert read(after) == expected


@settings(max_examples=300)
@given(st.one_of(st.text(max_size=8), TRICKY, st.text("0123456789.:_-+eExXoO~=<nNaulyY", max_size=5)), st.booleans())
def test_any_text_reads_back_the_same_in_both_versions_of_yaml(text, in_flow):
    written = scalar(text, in_flow=in_flow)
    document = f"{{a: {written}}}" if in_flow else f"a: {written}"
    assert yaml.safe_load(document) == YAML(typ="safe", pure=True).load(document) == {"a": text}
