"""The two things that a model is asked, in the same words for every chooser, and the checks on its answers."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass

from selheal_action.choosers.protocol import HIGHEST_MARK, LOWEST_MARK, Answer, Chooser, Facts, Question
from selheal_action.errors import ChooserError
from selheal_action.page.text import tidy
from selheal_action.wording import SAMPLES, both_ends

NONE = "NONE"
# Cutting by bytes keeps a request to about 3 KB a field in any script.
SAMPLE_BYTES = 120
TEXT_BYTES = 900
OPENING, ENDING = 240, 120

MARKING = (
    "How well does this candidate hold the body of the article in the state: all of the body, and nothing else, "
    "such as navigation, ads, comments or links to other articles?"
)


@dataclass(frozen=True)
class Option:
    selector: str
    count: int
    values: Sequence[str]


@dataclass(frozen=True)
class FieldOptions:
    """A field, and the candidates for it."""

    name: str
    description: str
    options: Sequence[Option]
    earlier_values: Sequence[str] = ()
    earlier_count: int | None = None


@dataclass(frozen=True)
class Pick:
    index: int | None
    """Into the field's options. None when the model says that none of them is the field."""
    confidence: float | None = None


def pick_fields(chooser: Chooser, fields: Sequence[FieldOptions]) -> dict[str, Pick | ChooserError]:
    """Ask about all of a page's fields at once. A field with no usable answer gets the error that says why."""
    labels = [_labels(field.options) for field in fields]
    try:
        answers = chooser.pick({"task": "Find fields on a web page."}, list(map(_question, fields, labels)))
    except ChooserError as error:
        return {field.name: error for field in fields}
    return {
        field.name: _checked(chooser, answer, offered)
        for field, answer, offered in zip(fields, answers, labels, strict=True)
    }


def mark_bodies(chooser: Chooser, title: str, summary: str, texts: Sequence[str]) -> list[float]:
    """Mark each text from 1 to 10 as one article's body, in one call. Raises ChooserError unless all get a mark."""
    if not texts:
        return []
    state = {"article": {"title": _cut(title, TEXT_BYTES), "summary": _cut(summary, TEXT_BYTES)}}
    marks = chooser.mark(state, MARKING, [_excerpt(tidy(text)) for text in texts])
    usable = [mark for mark in marks if mark is not None and LOWEST_MARK <= mark <= HIGHEST_MARK]
    if len(usable) < len(texts):
        raise ChooserError(f"{chooser.name} gave a mark from 1 to 10 to only {len(usable)} of {len(texts)} candidates")
    return usable


def _labels(options: Sequence[Option]) -> dict[str, int | None]:
    """Models lean towards the first option, so it is NONE, and the order of the rest says nothing of their rank."""
    order = sorted(range(len(options)), key=lambda index: options[index].selector)
    return {NONE: None, **{f"C{number}": index for number, index in enumerate(order, 1)}}


def _question(field: FieldOptions, labels: dict[str, int | None]) -> Question:
    instructions = f'Which option holds the field "{field.name}"?'
    if field.description:
        instructions += f" The field is: {_cut(field.description, TEXT_BYTES)}"
    options = {
        label: "No option holds this field." if index is None else _described(field.options[index])
        for label, index in labels.items()
    }
    if not field.earlier_values:
        return Question(instructions, options)
    earlier = {"matches": field.earlier_count, "values": _samples(field.earlier_values)}
    return Question(instructions, options, {f'"{field.name}" before the page changed': earlier})


def _described(option: Option) -> Facts:
    return {"selector": _cut(option.selector, TEXT_BYTES), "matches": option.count, "values": _samples(option.values)}


def _excerpt(text: str) -> Facts:
    return {"characters": len(text), "text": both_ends(text, OPENING, ENDING)}


def _samples(values: Sequence[str]) -> list[str]:
    return [_cut(value, SAMPLE_BYTES) for value in values[:SAMPLES]]


def _cut(text: str, size: int) -> str:
    return tidy(text).encode(errors="replace")[:size].decode(errors="ignore")


def _checked(chooser: Chooser, answer: Answer | None, offered: dict[str, int | None]) -> Pick | ChooserError:
    if answer is None:
        return ChooserError(f"{chooser.name} gave no answer for this field")
    if not isinstance(answer.label, str) or answer.label not in offered:
        return ChooserError(f"{chooser.name} answered {reprlib.repr(answer.label)}, which was not offered")
    if answer.confidence is not None and not 0 <= answer.confidence <= 1:
        return ChooserError(f"{chooser.name} gave a confidence of {answer.confidence:g}, which is not from 0 to 1")
    return Pick(offered[answer.label], answer.confidence)
