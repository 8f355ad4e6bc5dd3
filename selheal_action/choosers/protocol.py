"""What a model must do to be a chooser. It only ever picks a label or gives a mark."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from selheal_action.wording import counted

Facts = Mapping[str, Any]
"""Anything that JSON can hold."""

LOWEST_MARK, HIGHEST_MARK = 1, 10
# A failing service may answer with a whole web page.
MESSAGE_LENGTH = 300


@dataclass(frozen=True)
class Question:
    instructions: str
    options: Mapping[str, Any]
    """Each label, and what it stands for."""
    facts: Facts = field(default_factory=dict)
    """What this question adds to the state that all of them share."""


@dataclass(frozen=True)
class Answer:
    """As the model gave it: nothing here has been checked."""

    label: object
    confidence: float | None = None


@dataclass
class Usage:
    dollars_a_million: float | None = None
    """The price of input tokens, for a service that charges."""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, input_tokens: int | None, output_tokens: int | None) -> None:
        self.requests += 1
        self.input_tokens += input_tokens or 0
        self.output_tokens += output_tokens or 0

    def __str__(self) -> str:
        requests = counted(self.requests, "request")
        tokens = f"{requests}, {self.input_tokens:,} input and {self.output_tokens:,} output tokens"
        if self.dollars_a_million is None:
            return tokens
        return f"{tokens}, about ${self.input_tokens * self.dollars_a_million / 1e6:.6f}"


class Chooser(Protocol):
    """Both methods raise ChooserError when the service fails, and give None for an answer that it left out."""

    name: str
    usage: Usage

    def pick(self, state: Facts, questions: Sequence[Question]) -> list[Answer | None]:
        """One label for each question."""

    def mark(self, state: Facts, instructions: str, candidates: Sequence[Facts]) -> list[float | None]:
        """One mark for each candidate, from LOWEST_MARK to HIGHEST_MARK."""


def full_state(state: Facts, questions: Sequence[Question]) -> dict[str, Any]:
    return {**state, **{name: fact for question in questions for name, fact in question.facts.items()}}
