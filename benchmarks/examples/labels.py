"""A corpus's labelled fields, each with one example value as a person would copy it from the page."""

import random
from dataclasses import dataclass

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


def pages(folder, *, held_out):
    """The first page on each side of each case. A quarter of the sites are held out."""
    for case in corpus.load(folder):
        if held_out == (case.fold(4) == 3):
            for name, side in (("before", case.before), ("after", case.after)):
                document = side.documents()[0]
                labels = (label(field, document) for field in side.fields)
                yield Page(f"{case.id} {name}", case.kind, document, [each for each in labels if each])


def label(field, document):
    if not (answers := corpus.answers(field, document)):
        return None
    value = random.Random(answers[0].shown[0]).choice(answers[0].shown)
    example = value[:EXCERPT] if len(value) > LONG else value
    return Label(field.name, field.description, example, field.spec().selector, answers)
