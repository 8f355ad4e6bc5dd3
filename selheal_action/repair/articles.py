"""An article's body, from one of its sentences."""

from __future__ import annotations

from selheal_action.elements.index import PageIndex
from selheal_action.elements.profiler import Candidate
from selheal_action.page.accessor import TEXT
from selheal_action.ranking.examples.sightings import sightings
from selheal_action.ranking.ranked import Ranked
from selheal_action.repair.sample import Sample

# A sentence shows where the body is, but not where it ends, so a person has to look.
_CONFIDENCE = 0.5
# A holder with this much more prose has further sections of the article, and not just a byline or a footer.
_MORE_PROSE = 1.5
_PAGE = ("html", "body")


def around_sentence(sample: Sample, name: str) -> list[Ranked]:
    index, texts = sample.profiler.index, sample.page.fields[name].contains.get(sample.document.address, ())
    holders = [i for text in texts for i, _ in sightings(index, text, TEXT.__eq__)[0] if index.lengths[i]]
    innermost = [i for i in holders if not any(j != i and index.holds(i, j) for j in holders)]
    bodies = [_body(index, i) for i in innermost if index.tags[i] not in (*_PAGE, "title", "script")]
    if not bodies:
        return []
    candidate = Candidate((max(bodies, key=lambda i: _prose(index, i)),), TEXT)
    reasons, doubts = ("it holds the file's test text",), ("with no baseline, nothing says where the body ends",)
    return [Ranked(candidate, _CONFIDENCE, lambda: reasons, lambda: doubts)]


def _body(index: PageIndex, i: int) -> int:
    for holder in (j for j in index.ancestors(i) if index.tags[j] not in _PAGE):
        if index.tags[i] == "p" or _prose(index, holder) > _MORE_PROSE * _prose(index, i):
            i = holder
    return i


def _prose(index: PageIndex, i: int) -> int:
    return sum(index.lengths[j] for j in range(i, index.lasts[i] + 1) if index.tags[j] == "p")
