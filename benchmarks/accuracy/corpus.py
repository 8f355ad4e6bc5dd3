"""A corpus folder: one subfolder a case, with case.json and the pages from before and after a redesign."""

import copy
import gzip
import hashlib
import json
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from benchmarks.accuracy import edits
from selheal_action.elements.shapes import squash
from selheal_action.files.spec import FieldSpec
from selheal_action.page.document import Document, parse
from selheal_action.page.selector import Selector
from selheal_action.page.text import tidy

PROSE_F1 = 0.9


@dataclass(frozen=True)
class Labelled:
    """One field on one page, with every selector that yields an accepted answer. With none, the field is gone."""

    name: str
    description: str
    prose: bool
    answers: tuple[str, ...]
    optional: bool = False

    def spec(self, selector=None):
        return FieldSpec(
            self.name, Selector.parse(selector or self.answers[0]), description=self.description, optional=self.optional
        )


@dataclass(frozen=True)
class Side:
    paths: tuple
    fields: tuple[Labelled, ...]

    def documents(self):
        return [parse(gzip.decompress(path.read_bytes()).decode(), path.name) for path in self.paths]


@dataclass(frozen=True)
class Case:
    id: str
    site: str
    kind: str
    content: str
    before: Side
    after: Side

    @property
    def is_article(self):
        """A story or a recipe: a page of prose, with nothing for sale."""
        fields = self.before.fields
        return self.kind == "detail" and any(f.prose for f in fields) and not any("price" in f.name for f in fields)

    def fold(self, folds):
        """All of a site's cases share a fold."""
        return hashlib.md5(self.site.encode()).digest()[0] % folds


def load(folder):
    return [_case(path) for path in sorted(folder.glob("*/case.json"))]


def _case(path):
    data = json.loads(path.read_text(encoding="utf-8"))

    def side(name, answers):
        fields = (
            Labelled(n, f["description"], f["match"] == "text", answers(f), f.get("optional", False))
            for n, f in data["fields"].items()
        )
        return Side(tuple(path.parent / page["file"] for page in data.get(name, ())), tuple(fields))

    before, after = side("before", lambda f: (f["selector"],)), side("after", lambda f: tuple(f.get("truth", ())))
    return Case(data["id"], data["site"], data["kind"], data["content"], before, after)


class Answer:
    """An accepted list of values, and the elements that they come from."""

    def __init__(self, matches, prose):
        self.matches = matches
        self.elements = [match.element for match in matches]
        self.shown = [tidy(match.value) for match in matches]
        self.values = _plain(self.shown)
        self.prose = prose

    @cached_property
    def _grams(self):
        return _grams(self.values)

    def agreement(self, values):
        """1 for the same values, spacing and case aside. For prose, the F1 over character 4-grams."""
        if not self.prose:
            return float(len(values) == len(self.values) and _plain(values) == self.values)
        if not 0.8 < sum(len(v) - v.count(" ") for v in values) / self._grams.total() < 1.25:
            return 0.0
        grams = _grams(_plain(values))
        return 2 * (grams & self._grams).total() / (grams.total() + self._grams.total())


def answers(field, document):
    found = (Selector.parse(selector).matches(document.root) for selector in field.answers)
    return [Answer(matches, field.prose) for matches in found if matches]


def another_item(fields, document, rng):
    """The same layout with other values."""
    root = copy.deepcopy(document.root)
    values = [value for field in fields for answer in answers(field, document)[:1] for value in answer.shown]
    edits.reword(root, values, rng)
    return Document("another", root)


def _plain(values):
    return [squash(unicodedata.normalize("NFKC", value)) for value in values]


def _grams(values):
    text = "".join(values)
    return Counter(text[i : i + 4] for i in range(max(1, len(text) - 3)))
