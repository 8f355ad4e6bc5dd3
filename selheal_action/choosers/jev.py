"""TypeSafe's Jev, through its own SDK."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import typesafe_sdk as sdk
from typesafe_sdk.constants import API_KEY_ENV

from selheal_action.choosers.protocol import LOWEST_MARK, MESSAGE_LENGTH, Answer, Facts, Question, Usage, full_state
from selheal_action.errors import ChooserError

T = TypeVar("T")

# The price of input tokens in 2026. Output tokens are free.
DOLLARS_A_MILLION = 0.042
# The service's limits, in tokens: a whole request, and its state with its longest question.
REQUEST_TOKENS, QUESTION_TOKENS = 64_000, 32_000
# A published request had 3.5 bytes a token, so this errs towards splitting.
BYTES_A_TOKEN = 2
# One level for each mark, from the lowest.
RUBRIC = (
    "None of the body",
    "A trace of the body",
    "A little of the body",
    "Part of the body, amid much else",
    "About half of the body",
    "Most of the body, amid much else",
    "Most of the body, and little else",
    "All of the body, and some other text",
    "All of the body, and a stray line or two",
    "All of the body, and nothing else",
)
ADVICE = {
    401: f"refused the key: check {API_KEY_ENV}",
    403: f"refused the key: check {API_KEY_ENV}",
    429: "is limiting the rate of requests: try again later",
    529: "is overloaded: try again later",
}


class TooLargeError(ChooserError):
    """A request is past the service's limits."""


class Jev:
    name = "jev"

    def __init__(self, model: str | None = None, timeout: float | None = None) -> None:
        self.model, self.timeout, self.usage = model, timeout, Usage(DOLLARS_A_MILLION)

    def pick(self, state: Facts, questions: Sequence[Question]) -> list[Answer | None]:
        def ask(part: Sequence[Question]) -> list[sdk.Answer | None]:
            choices = [sdk.Choice(instructions=each.instructions, criteria=each.options) for each in part]
            return self._request(full_state(state, part), choices)

        answers = _in_parts(ask, questions)
        return [Answer(a.choice, a.confidence) if isinstance(a, sdk.ChoiceAnswer) else None for a in answers]

    def mark(self, state: Facts, instructions: str, candidates: Sequence[Facts]) -> list[float | None]:
        scores = [
            sdk.Score(instructions={"question": instructions, "candidate": dict(each)}, criteria=RUBRIC)
            for each in candidates
        ]
        answers = _in_parts(lambda part: self._request(state, part), scores)
        return [LOWEST_MARK + a.score if isinstance(a, sdk.ScoreAnswer) else None for a in answers]

    def _request(self, state: Facts, questions: Sequence[sdk.Choice | sdk.Score]) -> list[sdk.Answer | None]:
        shared, own = _tokens(state), [_tokens(question.model_dump()) for question in questions]
        if shared + sum(own) > REQUEST_TOKENS or shared + max(own) > QUESTION_TOKENS:
            raise TooLargeError("the question is too large for jev")
        named = {f"q{number}": question for number, question in enumerate(questions, 1)}
        key = os.environ.get(API_KEY_ENV, "").strip()
        if not key:
            raise ChooserError(f"jev needs a key: set {API_KEY_ENV}")
        try:
            with sdk.TypeSafeClient(api_key=key, model=self.model, timeout=self.timeout) as client:
                reply = client.system_one(state=dict(state), questions=named)
        except (sdk.TypeSafeError, ValueError) as error:
            raise _translated(error, key) from None
        self.usage.add(reply.usage.input_tokens, reply.usage.output_tokens)
        return [reply.answers.get(name) for name in named]


def _in_parts(ask: Callable[[Sequence[T]], list[sdk.Answer | None]], questions: Sequence[T]) -> list[sdk.Answer | None]:
    """Halve a request until it fits, by our estimate and by the service's own count."""
    try:
        return ask(questions)
    except TooLargeError:
        if len(questions) == 1:
            raise
    half = len(questions) // 2
    return _in_parts(ask, questions[:half]) + _in_parts(ask, questions[half:])


def _tokens(content: Any) -> int:
    return len(json.dumps(content, ensure_ascii=False).encode()) // BYTES_A_TOKEN


def _translated(error: Exception, key: str) -> ChooserError:
    if isinstance(error, sdk.TypeSafeAPITimeoutError):
        return ChooserError(f"jev did not answer within {error.timeout} s: try a longer --chooser-timeout")
    if isinstance(error, sdk.TypeSafeAPIError):
        if error.status == 413 or (error.status == 400 and "max_tokens_exceeded" in str(error.body)):
            return TooLargeError(f"the question is too large for jev (HTTP {error.status})")
        if error.status in ADVICE:
            return ChooserError(f"jev {ADVICE[error.status]} (HTTP {error.status})")
    return ChooserError(f"jev failed: {str(error).replace(key, '***')[:MESSAGE_LENGTH]}")
