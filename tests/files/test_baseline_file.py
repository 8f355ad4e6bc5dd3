import json
from pathlib import Path

import pytest

from selheal_action.errors import FileError
from selheal_action.files.baseline import Baseline, FieldBaseline, PageBaseline
from selheal_action.files.baseline_file import dumps, loads, read
from selheal_action.files.profile import Profile
from selheal_action.page.outline import Outline

PATH = Path("shop.lock.json")
TITLE = FieldBaseline("h2", Profile(counts=[2, 1], values=[["見出し", "b"], ["c"]]), replaces="h1")
PRICE = FieldBaseline(".price", Profile(traits={"b": 0.5, "a": 1.0}))


def baseline(**fields):
    return Baseline({"shop": PageBaseline("list", Outline(elements=90, links=7, characters=1200), fields)})


CONTENT = dumps(baseline(title=TITLE, price=PRICE))


def test_it_is_sorted_with_a_line_for_each_thing_known():
    assert CONTENT.decode() == (
        """{
  "format": 1,
  "pages": {
    "shop": {
      "fields": {
        "price": {
          "profile": {
            "traits": {"a": 1.0, "b": 0.5}
          },
          "selector": ".price"
        },
        "title": {
          "profile": {
            "counts": [2, 1],
            "values": [["見出し", "b"], ["c"]]
          },
          "replaces": "h1",
          "selector": "h2"
        }
      },
      "kind": "list",
      "outline": {
        "characters": 1200,
        "elements": 90,
        "links": 7
      }
    }
  }
}
"""
    )


@pytest.mark.parametrize("content", [CONTENT, b"\xef\xbb\xbf" + CONTENT.replace(b"\n", b"\r\n")])
def test_it_reads_back_as_it_was_even_after_a_windows_checkout(content):
    assert loads(content, PATH) == baseline(title=TITLE, price=PRICE)


def test_an_empty_baseline_and_no_file_mean_the_same(tmp_path):
    assert loads(dumps(Baseline()), PATH) == Baseline()
    assert read(tmp_path / PATH) == (None, Baseline())


def test_a_pages_text_can_neither_act_on_a_terminal_nor_pass_for_a_conflict():
    original = baseline(a=FieldBaseline("p", Profile(values=[["\x1b[2J\x9b\u202e\u2028\ud800", "\n<<<<<<< HEAD\n"]])))
    content = dumps(original)
    assert content.isascii() and b"\x1b" not in content and b"\n<" not in content
    assert loads(content, PATH) == original


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (CONTENT.replace(b'  "pages"', b'<<<<<<< HEAD\r\n=======\r\n>>>>>>> b\r\n  "pages"'), 3, "Take either side"),
        (CONTENT.replace(b'"format": 1', b'"format": 2'), None, "format 2, and this selheal reads format 1. Upgrade"),
        (b'{"format": 2, "pages": []}', None, "Upgrade"),
        (CONTENT[:40], 4, "not JSON. Restore it from git"),
        (b"", 1, "not JSON"),
        (b"\xff\xff\xff", None, "not JSON"),
        (b"[" * 100_000, None, "not JSON"),
        (b"[]", None, "no format number"),
        (CONTENT.replace(b"[2, 1]", b'[2, "1"]'), None, "damaged at pages.shop.fields.title.profile.counts."),
        (CONTENT.replace(b"0.5", b"null"), None, "damaged at pages.shop.fields.price.profile.traits.b."),
        (CONTENT.replace(b'"list"', b'"table"'), None, "damaged at pages.shop.kind."),
        (CONTENT.replace(b'"selector": "h2"', b'"other": 1'), None, "damaged at pages.shop.fields.title."),
    ],
    ids=lambda value: "content" if isinstance(value, bytes) else None,
)
def test_a_bad_baseline_says_what_to_do(content, line, words):
    with pytest.raises(FileError) as caught:
        loads(content, PATH)
    assert (caught.value.path, caught.value.line) == (PATH, line)
    assert words in caught.value.problem


def test_evidence_that_a_later_release_adds_within_the_format_is_passed_over():
    data = json.loads(CONTENT)
    data["pages"]["shop"]["fields"]["title"]["profile"]["colour"] = "red"
    assert loads(json.dumps(data).encode(), PATH) == loads(CONTENT, PATH)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / PATH).open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(FileError, match="limit of 100,000,000 bytes"):
        read(tmp_path / PATH)
