"""Further pages of a template as evidence on a suggestion that is held back only for its confidence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from selheal_action.elements.constants.template import class_sample, is_redesigned
from selheal_action.files.spec import ITEM
from selheal_action.page.document import Document
from selheal_action.ranking.query import key
from selheal_action.ranking.shortlist import fingerprint
from selheal_action.repair.results import Proposal
from selheal_action.repair.rules.table import objection
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Sample, Visit
from selheal_action.repair.search import search
from selheal_action.repair.suggest import UNRANKED, pooled
from selheal_action.wording import counted

# A suggestion that is more likely wrong than right is not worth the requests.
_LIKELY = 0.5
# Without this many pages, each sure by itself, one in six of the repairs that they carried was wrong.
_FEWEST = 2


class _Showing(NamedTuple):
    """How a new selector does on one further page."""

    confidence: float
    values: Sequence[str]
    fails: bool


def in_doubt(proposals: Mapping[str, Proposal]) -> list[str]:
    """An item is as sure as its surest field, and a new `exclude` does not rest on the ranker."""
    best = {name: each.suggestions[0] for name, each in proposals.items() if each.suggestions and name != ITEM}
    likely = (name for name, each in best.items() if _LIKELY <= each.confidence < proposals[name].threshold)
    return [name for name in likely if not best[name].objection and not best[name].exclude]


def settled(visit: Visit, proposals: Mapping[str, Proposal], documents: Sequence[Document]) -> dict[str, Proposal]:
    """The proposals, with the confidence of those in doubt as it is over today's pages and the further ones."""
    found = dict(proposals)
    samples = [Sample(visit, document) for document in documents if _is_another_of(visit, document)]
    for name in in_doubt(proposals) if samples else ():
        if name in visit.profiles:
            found[name] = _reconsidered(visit, name, proposals[name], samples)
    if (item := found.get(ITEM)) and item.suggestions:
        inside = [x.suggestions[0].confidence for name, x in found.items() if x.needs and x != proposals[name]]
        confidence = max([item.suggestions[0].confidence, *inside])
        found[ITEM] = replace(item, suggestions=(replace(item.suggestions[0], confidence=confidence),))
    return found


def _is_another_of(visit: Visit, document: Document) -> bool:
    """Whether it has the template of one of today's pages, and is not just one of them under another URL."""
    is_alike = any(not is_redesigned(document, class_sample(own)) for own in visit.documents)
    text = Sample(visit, document).profiler.index.text
    return is_alike and all(text != sample.profiler.index.text for sample in visit.samples)


def _reconsidered(visit: Visit, name: str, proposal: Proposal, samples: Sequence[Sample]) -> Proposal:
    best, *others = proposal.suggestions
    selectors = {name: best.selector} | ({ITEM: proposal.needs} if proposal.needs else {})
    trial = replace(visit, page=visit.page.with_selectors(selectors))
    showings = [x for sample in samples if (x := _showing(sample, Sample(trial, sample.document), name))]
    if not showings:
        return proposal
    pages, against = counted(len(showings), "further page"), None
    confidences = [each.confidence for each in showings]
    if failed := sum(each.fails for each in showings):
        against = f"it does not hold on {failed} of {pages} of this template"
    elif _is_template_text(trial, name, showings):
        against = f"it gives the same on {pages}, as a template's own text does"
        confidences = [UNRANKED] * len(showings)
    confidence = pooled([*[best.confidence] * len(visit.documents), *confidences])
    may_rise = not against and len(showings) >= _FEWEST and min(confidences) >= proposal.threshold
    best = replace(best, confidence=round(confidence if may_rise else min(confidence, best.confidence), 3))
    if against:
        return replace(proposal, suggestions=(best, *others), doubts=(against, *proposal.doubts))
    best = replace(best, reasons=(*best.reasons, f"it holds on {pages} of this template"))
    return replace(proposal, suggestions=(best, *others))


def _showing(sample: Sample, tried: Sample, name: str) -> _Showing | None:
    """None where the page seems to lack an optional field."""
    first = next(iter(search(sample, name)), None)
    if name not in tried.current:
        is_absent = sample.page.fields[name].optional and (first is None or first.confidence < _LIKELY)
        return None if is_absent else _Showing(UNRANKED, (), True)
    mark = fingerprint(sample.profiler, tried.current[name])
    if first is None or fingerprint(sample.profiler, first.candidate) != mark or objection(Trial(sample, name, tried)):
        return _Showing(UNRANKED, (), True)
    return _Showing(first.confidence, tried.found[name][1], False)


def _is_template_text(trial: Visit, name: str, showings: Sequence[_Showing]) -> bool:
    """A field may have one value all over a site, as a brand does, but then the baseline has it too."""
    everywhere = [*(sample.found[name][1] for sample in trial.samples), *(each.values for each in showings)]
    known = {key(value) for values in trial.profiles[name].values for value in values}
    return all(values == everywhere[0] for values in everywhere) and key(everywhere[0][0]) not in known
