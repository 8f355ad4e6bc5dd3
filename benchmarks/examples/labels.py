"""A corpus's labelled fields, each with one example value as a person would copy it from the page."""

import gzip
import hashlib
import json
import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

from selheal_action.errors import SelectorError
from selheal_action.page.document import Document, parse
from selheal_action.page.selector import Match, Selector
from selheal_action.page.text import tidy
from selheal_action.repair.shapes import squash

LONG, EXCERPT = 200, 80


@dataclass
class Label:
    name: str
    description: str
    example: str
    selector: Selector
    answers: list[list[Match]]
    is_prose: bool

    def accepts(self, values):
        got = [squash(value) for value in values]
        return any(same_prose("".join(got), "".join(want)) if self.is_prose else got == want for want in self.wanted)

    @cached_property
    def wanted(self):
        return [[squash(match.value) for match in answer] for answer in self.answers]


@dataclass
class Page:
    case: str
    kind: str
    document: Document
    labels: list[Label]


def pages(folder, *, held_out):
    """The first page on each side of each case. A quarter of the sites are held out."""
    for path in sorted(folder.glob("*/case.json")):
        case = json.loads(path.read_text(encoding="utf-8"))
        if held_out != (hashlib.md5(case["site"].encode()).digest()[0] % 4 == 3):
            continue
        for side in ("before", "after"):
            document = parse(gzip.decompress((path.parent / case[side][0]["file"]).read_bytes()).decode())
            labels = (label(name, field, side, document) for name, field in case["fields"].items())
            yield Page(f"{case['id']} {side}", case["kind"], document, [each for each in labels if each])


def label(name, field, side, document):
    try:
        selectors = [Selector.parse(text) for text in ([field["selector"]] if side == "before" else field["truth"])]
    except SelectorError:
        return None
    answers = [selector.matches(document.root) for selector in selectors]
    if not answers or not answers[0]:
        return None
    value = tidy(random.Random(answers[0][0].value).choice(answers[0]).value)
    return Label(
        name,
        field["description"],
        value[:EXCERPT] if len(value) > LONG else value,
        selectors[0],
        answers,
        field["match"] != "exact",
    )


@lru_cache(maxsize=256)
def same_prose(one, other):
    """An F1 of 0.9 over runs of four characters."""
    if min(len(one), len(other)) < 0.8 * max(len(one), len(other)):
        return False
    a, b = runs(one), runs(other)
    return 2 * (a & b).total() / (a.total() + b.total()) >= 0.9


@lru_cache(maxsize=16)
def runs(text):
    return Counter(zip(text, text[1:], text[2:], text[3:], strict=False))
