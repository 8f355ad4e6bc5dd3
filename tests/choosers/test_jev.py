import pytest

from selheal_action.choosers.decide import decide
from selheal_action.choosers.prompts import FieldOptions, Option, Pick, pick_fields
from selheal_action.choosers.settings import OPTIONS_A_FIELD, ChooserSettings
from tests.choosers.cases import proposal, visit
from tests.support.models import KEY, holding

JEV = ChooserSettings("jev")
MOST_BYTES = 11_000


def fallback():
    """Why the local result stood."""
    decisions = decide(visit(title="h1"), {"title": proposal(("h2", 0.95))}, JEV)
    decision = decisions.fields["title"]
    assert (decision.adopted, decision.chooser, decision.chooser_confidence) == (True, "local", None)
    assert decisions.notes[0] == f"front: {decision.reasons[-1]}"
    return decision.reasons[-1].removeprefix("the local result is used: ")


def wordy(name):
    """As many options as a field gets, each with the longest values, in a script of three bytes a character."""
    values = ["長" * 500] * 13
    options = [Option(f"main section ul li div.{name}-{n} p", 13, values) for n in range(OPTIONS_A_FIELD)]
    return FieldOptions(name, "The headline of each story", options, values, 13)


def test_three_fields_fit_in_the_budget_whatever_their_values(jev):
    pick_fields(JEV.connect(), [wordy(name) for name in ("headline", "publisher", "time")])
    assert len(jev.bodies[0]) <= MOST_BYTES


def test_the_cost_follows_from_the_tokens_that_the_service_counted(jev):
    jev.tamper = lambda reply: reply["usage"].update(input_tokens=12_541, output_tokens=12)
    notes = decide(visit(title="h1"), {"title": proposal(("h2", 0.95))}, JEV).notes
    assert notes == ("front: jev: 1 request, 12,541 input and 12 output tokens, about $0.000527",)


def test_the_model_can_be_pinned(jev):
    for settings in JEV, ChooserSettings("jev", "jev-1.14.0"):
        pick_fields(settings.connect(), [wordy("a")])
    assert [request["model"] for request in jev.requests] == ["jev-latest", "jev-1.14.0"]


@pytest.mark.parametrize(("bytes_a_token", "refusals"), [(3.5, False), (1, True)])
def test_a_request_past_the_limits_is_split(jev, bytes_a_token, refusals):
    jev.bytes_a_token, fields = bytes_a_token, [wordy(f"f{number}") for number in range(100)]
    jev.pick = holding(*(field.options[number % 5].selector for number, field in enumerate(fields)))
    chooser = JEV.connect()
    assert list(pick_fields(chooser, fields).values()) == [Pick(number % 5, 0.42) for number in range(100)]
    assert chooser.usage.requests > 1
    assert (len(jev.bodies) > chooser.usage.requests) == refusals


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (413, "the question is too large for jev (HTTP 413)"),
        (429, "jev is limiting the rate of requests: try again later (HTTP 429)"),
        (529, "jev is overloaded: try again later (HTTP 529)"),
    ],
)
def test_a_refusal_is_reported_plainly(jev, status, expected):
    jev.failure = status, {"detail": "No"}
    assert fallback() == expected


def test_a_bad_key_is_reported_and_not_shown(jev, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "wrong-key")
    assert fallback() == "jev refused the key: check TYPESAFE_API_KEY (HTTP 401)"


def test_a_key_that_the_service_repeats_is_not_shown(jev):
    jev.failure = 402, {"detail": f"No credit left for {KEY}"}
    assert "No credit left" in fallback() and KEY not in fallback()


def test_without_a_key_nothing_is_sent(jev, monkeypatch):
    monkeypatch.delenv("TYPESAFE_API_KEY")
    assert fallback() == "jev needs a key: set TYPESAFE_API_KEY"
    assert jev.bodies == []


def test_a_missing_answer_is_reported(jev):
    jev.tamper = lambda reply: reply["answers"].clear()
    assert fallback() == "jev gave no answer for this field"


def test_an_impossible_confidence_is_reported(jev):
    jev.tamper = lambda reply: reply["answers"]["q1"].update(confidence=7.0)
    assert fallback() == "jev gave a confidence of 7, which is not from 0 to 1"
