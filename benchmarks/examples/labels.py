"""A corpus's labelled fields, each with one example value as a person would copy it from the page."""

import random
from dataclasses import dataclass, replace

from benchmarks.accuracy import corpus
from selheal_action.page.document import Document
from selheal_action.page.selector import Selector

LONG, EXCERPT = 200, 80


@dataclass
class Label:
    name: str
    description: str
    example: str
    selector: Selector
    answers: list[corpus.Answer]

    def accepts(self, values):
        return any(answer.agreement(values) >= corpus.PROSE_F1 for answer in self.answers)


@dataclass
class Page:
    case: str
    kind: str
    document: Document
    labels: list[Label]


def pages(folder, *, held_out, kind=None):
    """The first page on each side of each case. A quarter of the sites are held out."""
    for case in corpus.load(folder):
        if held_out == (case.fold(4) == 3) and kind in (None, case.kind):
            for name, side in (("before", case.before), ("after", case.after)):
                for document in replace(side, paths=side.paths[:1]).documents():
                    labels = (label(field, document) for field in side.fields)
                    yield Page(f"{case.id} {name}", case.kind, document, [each for each in labels if each])


def label(field, document):
    if not (answers := corpus.answers(field, document)):
        return None
    return Label(field.name, field.description, example_of(answers[0]), field.spec().selector, answers)


def example_of(answer, turn=0):
    value = random.Random(answer.shown[0] + "." * turn).choice(answer.shown)
    return value[:EXCERPT] if len(value) > LONG else value
