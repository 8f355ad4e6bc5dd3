"""Visits and proposals written out in full, so that these tests don't move when the ranker is retrained."""

from selheal_action.files.spec import FieldSpec, PageSpec, Settings
from selheal_action.page.document import parse
from selheal_action.page.selector import Selector
from selheal_action.repair.results import Proposal, Suggestion
from selheal_action.repair.sample import Visit


def page(item=None, settings=None, **selectors):
    fields = {name: FieldSpec(name, Selector.parse(text)) for name, text in selectors.items()}
    records = FieldSpec("item", Selector.parse(item)) if item else None
    return PageSpec("front", fields, records, settings=settings or Settings())


def visit(html="<p>text</p>", **spec):
    return Visit(page(**spec), [parse(html)])


def suggestion(selector, confidence, objection=None):
    return Suggestion(Selector.parse(selector), confidence, 3, (f"value of {selector}",), ("evidence",), objection)


def proposal(*suggestions, needs=None, threshold=0.9, **others):
    needed = Selector.parse(needs) if needs else None
    return Proposal(tuple(suggestion(*each) for each in suggestions), threshold, needs=needed, **others)


def adopted(decisions):
    return {name: each.suggestion.selector.text for name, each in decisions.fields.items() if each.adopted}
