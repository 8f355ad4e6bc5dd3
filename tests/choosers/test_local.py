import pickle
import sys
from dataclasses import replace

import click
import pytest
from click.testing import CliRunner

from selheal_action.choosers.decide import decide
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.cli import options
from selheal_action.errors import UsageError
from selheal_action.page.document import parse
from selheal_action.repair.baseline import record
from tests.choosers.cases import adopted, proposal, visit
from tests.support import newsroom

LOCAL = ChooserSettings()


def title(offer, rejected=()):
    return decide(visit(title="h1"), {"title": offer}, LOCAL, rejected).fields["title"]


def test_a_suggestion_at_the_threshold_is_adopted():
    decision = title(proposal(("h2", 0.9), doubts=("a doubt",)))
    assert (decision.adopted, decision.confidence, decision.chooser) == (True, 0.9, "local")
    assert decision.reasons == ("evidence",)


def test_one_below_it_is_only_suggested():
    decision = title(proposal(("h2", 0.8), doubts=("a doubt",)))
    assert (decision.adopted, decision.suggestion.selector.text) == (False, "h2")
    assert decision.reasons == (
        "confidence 0.80 is below the 0.90 that a repair needs",
        "a doubt",
    )


def test_no_confidence_outweighs_an_objection():
    decision = title(proposal(("h2", 1.0, "it fails the pattern")))
    assert (decision.adopted, decision.reasons[0]) == (False, "the suggestion fails the pattern")


def test_a_field_without_suggestions_says_why():
    decision = title(proposal(doubts=("it is gone",)))
    assert (decision.adopted, decision.confidence, decision.reasons) == (False, None, ("it is gone",))


def test_a_rejected_repair_is_not_offered_and_its_runner_up_keeps_its_own_confidence():
    decision = title(proposal(("h2", 0.97), ("h3", 0.02)), rejected={("title", "h2")})
    assert (decision.adopted, decision.suggestion.selector.text, decision.confidence) == (False, "h3", 0.02)
    assert "h2 was offered in a pull request that a person closed" in decision.reasons


def test_a_runner_up_is_never_adopted_however_sure():
    assert not title(proposal(("h2", 0.99), ("h3", 0.99)), rejected={("title", "h2")}).adopted
    assert not title(proposal(("h2", 0.99, "an objection"), ("h3", 0.99))).adopted


def test_a_rejection_binds_only_its_own_field_and_selector():
    assert title(proposal(("h2", 0.97)), rejected={("title", "h3"), ("other", "h2")}).adopted


@pytest.mark.parametrize(
    ("item", "needs", "expected"),
    [
        (("li.new", 0.95), "li.new", {"item": "li.new", "title": "h2"}),
        (("li.new", 0.5), "li.new", {}),
        (("li.new", 0.95), "li.other", {}),
        (("li.new", 0.95), None, {}),
        (("li.new", 0.5), None, {"title": "h2"}),
    ],
)
def test_a_field_is_adopted_only_with_the_item_that_it_was_written_for(item, needs, expected):
    proposals = {"item": proposal(item), "title": proposal(("h2", 0.95), needs=needs)}
    assert adopted(decide(visit(item="li.old", title="h1"), proposals, LOCAL)) == expected


def test_rejecting_the_item_holds_its_fields():
    proposals = {"item": proposal(("li.new", 0.95)), "title": proposal(("h2", 0.95), needs="li.new")}
    assert adopted(decide(visit(item="li.old", title="h1"), proposals, LOCAL, {("item", "li.new")})) == {}


@pytest.mark.parametrize(("records", "expected"), [("main li", {"item": "main li"}), ("nav li", {})])
def test_an_item_alone_is_adopted_only_if_a_field_works_in_it(records, expected):
    before = visit(newsroom.front_page(), item=newsroom.ITEM_SELECTOR, time="time")
    after = replace(before, documents=[parse(newsroom.front_page(rehash=True))], baseline=record(before))
    assert adopted(decide(after, {"item": proposal((records, 0.99))}, LOCAL)) == expected


def test_unless_they_shared_one_before():
    proposals = dict.fromkeys("ab", proposal(("h3", 0.99)))
    assert adopted(decide(visit(a="h1", b="h1"), proposals, LOCAL)) == {"a": "h3", "b": "h3"}


def test_two_fields_may_swap_selectors():
    proposals = {"a": proposal(("h2", 0.99)), "b": proposal(("h1", 0.99))}
    assert adopted(decide(visit(a="h1", b="h2"), proposals, LOCAL)) == {"a": "h2", "b": "h1"}


def test_nothing_is_sent_even_with_a_key_at_hand(jev, ollama):
    assert title(proposal(("h2", 0.8))).chooser == "local"
    assert jev.bodies == ollama.bodies == []


def settings_from(*arguments):
    command = click.command()(options.chooser_options(lambda chooser: chooser))
    return CliRunner().invoke(command, arguments, standalone_mode=False, catch_exceptions=False).return_value


def test_the_options_become_settings_that_can_go_to_another_process():
    settings = settings_from("--chooser", "ollama", "--model", "other:1b", "--chooser-timeout", "5")
    assert pickle.loads(pickle.dumps(settings)) == ChooserSettings("ollama", "other:1b", 5)
    assert settings_from() == LOCAL
    assert settings.wanted > LOCAL.wanted


def test_a_model_without_a_chooser_is_bad_usage():
    with pytest.raises(UsageError, match="add --chooser"):
        settings_from("--model", "other:1b")


def test_a_missing_sdk_names_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "typesafe_sdk", None)
    with pytest.raises(UsageError, match="pip install typesafe-sdk"):
        settings_from("--chooser", "jev")
