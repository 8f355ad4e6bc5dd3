"""What holds for Jev and Ollama alike."""

import json
from dataclasses import replace

import pytest

from selheal_action.choosers.decide import decide
from selheal_action.choosers.prompts import FieldOptions, Option, Pick, mark_bodies, pick_fields
from selheal_action.errors import ChooserError
from selheal_action.files.spec import Settings
from selheal_action.repair.baseline import record
from tests.choosers.cases import adopted, proposal, visit
from tests.support.models import holding


def title(model, offer, **spec):
    return decide(visit(title="h1", **spec), {"title": offer}, model.settings).fields["title"]


def test_agreement_leaves_our_own_confidence_in_place(model):
    model.pick = holding("h2")
    decision = title(model, proposal(("h2", 0.95), ("h3", 0.01)))
    assert (decision.adopted, decision.confidence, decision.chooser) == (True, 0.95, model.name)
    assert decision.chooser_confidence == {"jev": 0.42, "ollama": None}[model.name]


@pytest.mark.parametrize(
    ("confidence", "threshold", "carried"), [(0.8, 0.9, True), (0.7, 0.9, False), (0.49, 0.55, False)]
)
def test_agreement_carries_only_a_borderline_repair(model, confidence, threshold, carried):
    model.pick = holding("h2")
    decision = title(model, proposal(("h2", confidence), threshold=threshold))
    assert (decision.adopted, decision.confidence) == (carried, confidence)


def test_agreement_never_lowers_the_users_own_min_confidence(model):
    model.pick = holding("h2")
    assert not title(model, proposal(("h2", 0.89)), settings=Settings(min_confidence=0.9)).adopted


@pytest.mark.parametrize(("picked", "reason"), [("h3", "picked another candidate, h3"), ("h9", "none of the")])
def test_disagreement_sends_a_sure_repair_to_review(model, picked, reason):
    model.pick = holding(picked)
    decision = title(model, proposal(("h2", 0.99), ("h3", 0.01)))
    assert (decision.adopted, decision.suggestion.selector.text, decision.chooser_confidence) == (False, "h2", None)
    assert reason in decision.reasons[0]


def test_where_the_ranker_is_lost_the_pick_is_suggested_but_not_adopted(model):
    model.pick = holding("h3")
    decision = title(model, proposal(("h2", 0.3), ("h3", 0.2)))
    assert (decision.adopted, decision.suggestion.selector.text, decision.confidence) == (False, "h3", 0.2)


def test_what_failed_verification_or_was_rejected_is_not_offered(model):
    model.pick = holding("p.injected", "p.closed")
    offer = proposal(("p.injected", 0.99, "it fails the pattern"), ("p.closed", 0.9), ("h3", 0.01))
    decisions = decide(visit(title="h1"), {"title": offer}, model.settings, {("title", "p.closed")})
    assert adopted(decisions) == {}
    assert b"h3" in model.bodies[0] and b"p.injected" not in model.bodies[0] and b"p.closed" not in model.bodies[0]


@pytest.mark.parametrize(("objection", "rejected"), [("an objection", ()), (None, {("title", "h2")})])
def test_agreement_does_not_carry_a_runner_up(model, objection, rejected):
    model.pick = holding("h3")
    offer = proposal(("h2", 0.99, objection), ("h3", 0.95))
    assert adopted(decide(visit(title="h1"), {"title": offer}, model.settings, rejected)) == {}


def test_a_model_that_always_takes_the_first_option_carries_nothing(model):
    assert not title(model, proposal(("a", 0.89))).adopted


def test_a_page_takes_one_request_whose_tokens_are_reported(model):
    model.pick = holding("h2", "h4")
    proposals = {"a": proposal(("h2", 0.95)), "b": proposal(("h4", 0.95)), "gone": proposal()}
    decisions = decide(visit(a="h1", b="h3", gone="h5"), proposals, model.settings)
    assert adopted(decisions) == {"a": "h2", "b": "h4"}
    assert len(model.bodies) == 1
    assert decisions.notes[0].startswith(f"front: {model.name}: 1 request, ")
    assert decisions.fields["gone"].chooser == "local"


def test_nothing_is_sent_when_there_is_nothing_to_pick(model):
    title(model, proposal(("h2", 0.99, "an objection")))
    assert model.bodies == []


def test_nothing_from_a_private_page_is_sent(model):
    private = visit(title="h1", settings=Settings(private=True))
    decisions = decide(private, {"title": proposal(("h2", 0.95))}, model.settings)
    assert model.bodies == []
    assert adopted(decisions) == {"title": "h2"}
    assert decisions.notes == (f"front: {model.name} was not asked, since the page is private",)


@pytest.mark.parametrize("same_values", [True, False])
def test_earlier_values_are_sent_only_when_they_may_be_expected_again(model, same_values):
    before = visit("<h1>Harbour reopens</h1>", title="h1")
    offer = proposal(("h2", 0.95), same_values=same_values)
    decide(replace(before, baseline=record(before)), {"title": offer}, model.settings)
    assert (b"Harbour reopens" in model.bodies[0]) == same_values


def test_an_unoffered_label_spoils_only_its_own_field(model):
    model.pick = lambda instructions, options: "body > *" if '"a"' in instructions else "NONE"
    decisions = decide(
        visit(a="h1", b="h3"), {"a": proposal(("h2", 0.95)), "b": proposal(("h4", 0.95))}, model.settings
    )
    assert adopted(decisions) == {"a": "h2"}
    assert decisions.fields["a"].chooser == "local"
    assert decisions.fields["a"].reasons[-1] == (
        f"the local result is used: {model.name} answered 'body > *', which was not offered"
    )


def test_a_time_out_leaves_the_local_result(model):
    model.hangs, model.settings = True, replace(model.settings, timeout=0.05)
    decision = title(model, proposal(("h2", 0.95)))
    assert (decision.adopted, decision.chooser) == (True, "local")
    assert "did not answer within 0.05 s" in decision.reasons[-1]


@pytest.mark.parametrize("body", [b"<html>a proxy's page</html>", b"[]", b"{}", b""])
@pytest.mark.parametrize("status", [200, 502])
def test_a_reply_that_is_not_the_services_leaves_the_local_result(model, status, body):
    model.failure = status, body
    decision = title(model, proposal(("h2", 0.8)))
    assert (decision.adopted, decision.chooser) == (False, "local")
    assert decision.reasons[-1].startswith(f"the local result is used: {model.name}")


def test_described_fields_are_picked_by_their_place_among_the_options(model):
    model.pick = holding("¥980")
    options = [Option("span.z", 20, ["¥980"]), Option("span.a", 20, ["Kettle"])]
    picks = pick_fields(
        model.settings.connect(), [FieldOptions("値段", "What it costs", options), FieldOptions("b", "", options[1:])]
    )
    assert {name: replace(pick, confidence=None) for name, pick in picks.items()} == {"値段": Pick(0), "b": Pick(None)}
    assert b"What it costs" in model.bodies[0]


def test_all_of_an_articles_candidates_are_marked_in_one_call(model):
    model.mark = lambda candidate: 10 if candidate["text"].endswith("終わり") else 1
    texts = ["本文。" * 5000 + "終わり", *(f"{number} 関連記事" * 900 for number in range(24))]
    assert mark_bodies(model.settings.connect(), "見出し", "要約", texts) == [10] + [1] * 24
    assert len(model.bodies) == 1
    assert "見出し" in json.dumps(model.requests[0], ensure_ascii=False)


@pytest.mark.parametrize("mark", [0, 11])
def test_a_mark_off_the_scale_is_an_error(model, mark):
    model.mark = lambda candidate: mark if candidate["text"] == "b" else 5
    with pytest.raises(ChooserError, match="only 1 of 2 candidates"):
        mark_bodies(model.settings.connect(), "Title", "", ["a", "b"])
