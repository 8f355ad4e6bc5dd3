"""Where a broken field may be on one document: the ranker's finalists, or what holds the user's examples."""

from __future__ import annotations

from selheal_action.elements.profiler import Candidate
from selheal_action.elements.shapes import shape_distance
from selheal_action.files.spec import ITEM
from selheal_action.page.accessor import TEXT, accessor_of
from selheal_action.page.document import Document
from selheal_action.page.memo import memoized
from selheal_action.page.selector import Match, Selector
from selheal_action.ranking.model import load_ranker
from selheal_action.ranking.rank import Ranking
from selheal_action.ranking.ranked import Ranked
from selheal_action.ranking.rerank import nearly_the_same
from selheal_action.repair.reading import failed_check
from selheal_action.repair.rules.table import objection, rules_out
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Sample

# Examples age. What holds one must still be the kind of value that the baseline knows.
_SAME_KIND = 1.0


def ranking(sample: Sample) -> Ranking:
    return _ranking(sample.document, sample)


@memoized
def _ranking(_document: Document, sample: Sample) -> Ranking:
    """Kept with the document, as all that holds its index is, so that they are freed together."""
    ranker = load_ranker(sample.visit.ranker)
    return Ranking(
        sample.profiler,
        ranker,
        sample.queries,
        sample.current,
        sample.familiar,
        lambda name, candidate: rules_out(Trial(sample, name, candidate)),
    )


def search(sample: Sample, name: str, most: int = 1) -> list[Ranked]:
    """Likeliest first. What the selector finds today is not among them."""
    ranked = _from_baseline(sample, name, most) if name in sample.visit.profiles else []
    if not sample.page.all_fields[name].examples or (ranked and ranked[0].confidence >= _threshold(sample)):
        return ranked
    return max(ranked, from_examples(sample, name), key=lambda found: found[0].confidence if found else -1)


def is_elsewhere(sample: Sample, name: str, *, plainly: bool = False, least: float | None = None) -> bool:
    """The ranker expects a field to be there. For one that may be absent, its old name, label or value must be too."""
    if name not in sample.visit.profiles or not (finalists := ranking(sample).finalists(name)):
        return False
    best = finalists[0]
    sure = best.confidence >= (least or _threshold(sample)) and not best.is_current
    return sure and (best.recognised or not plainly) and not objection(Trial(sample, name, best.candidate))


def _threshold(sample: Sample) -> float:
    return ranking(sample).ranker.threshold


def _from_baseline(sample: Sample, name: str, most: int) -> list[Ranked]:
    index, found = sample.profiler.index, list[Ranked]()
    for each in ranking(sample).finalists(name, most):
        if not each.is_current:
            # Different values can't both be right, so a runner-up has only what the others leave.
            taken = sum(f.confidence for f in found if not nearly_the_same(index, f.candidate, each.candidate))
            found.append(each._replace(confidence=min(each.confidence, max(1 - taken, 0))))
    return found


def from_examples(sample: Sample, name: str) -> list[Ranked]:
    """Best first, in the old selector's dialect. Empty where the document shows none of the field's examples."""
    from selheal_action.ranking.examples.evidence import WantedField
    from selheal_action.ranking.examples.locate import options, rank, teaser
    from selheal_action.repair.known import telling_examples

    page, field, profiler = sample.page, sample.page.all_fields[name], sample.profiler
    if field.contains:
        from selheal_action.repair.articles import around_sentence

        return around_sentence(sample, name)
    old = sample.visit.profiles.get(name)
    repeats = None if page.kind is None and not sample.visit.is_sampled else page.kind == "list"
    if page.item:
        repeats = name == ITEM or page.in_records(name)
    elif old:
        repeats = False if max(old.counts) == 1 else repeats
    trusted = (other for other in sample.current if other in sample.familiar or other not in sample.visit.profiles)
    companions = [sample.current[other].members for other in trusted if other != name and repeats is not False]
    examples = {other: telling_examples(page, each, profiler) for other, each in page.all_fields.items()}
    rivals = [example for other in page.fields for example in examples[other]]
    wanted = WantedField(
        name, examples[name], field.description, repeats, [m for m in companions if len(m) > 1], rivals
    )
    bare = accessor_of(field.selector) == TEXT
    found = options(profiler, wanted, lambda accessor: (accessor == TEXT) == bare)
    allowed = (each for each in found if _passes_checks(sample, name, each.candidate))
    return [
        each
        for each in rank(profiler, [each._replace(doubt=each.doubt or teaser(each)) for each in allowed])
        if old is None or not shape_distance(old.traits, profiler.describe(each.candidate).traits) >= _SAME_KIND
    ]


def _passes_checks(sample: Sample, name: str, candidate: Candidate) -> bool:
    index, accessor = sample.profiler.index, candidate.accessor
    matches = [Match(index.elements[i], index.value(i, accessor)) for i in candidate.members]
    reads_alike = Selector(f"*::attr({accessor.attribute})" if accessor.attribute else "*", is_xpath=False)
    page = sample.page.with_selectors({name: reads_alike})
    return not failed_check(page, sample.visit.kind, name, matches, sample.document)
