"""From a field's example values to all of its elements on a document."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from math import exp
from typing import NamedTuple

from selheal_action.elements.candidates import candidate_sets
from selheal_action.elements.index import PageIndex
from selheal_action.elements.labels import LABEL_LENGTH
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Candidate, Profiler
from selheal_action.elements.roles import roles_in
from selheal_action.page.accessor import OWN, TEXT, Accessor
from selheal_action.ranking.examples.evidence import WantedField, evidence, is_copy, outgrown
from selheal_action.ranking.examples.sightings import DISTINCTIVE, Sighting, any_way, sightings, typed
from selheal_action.ranking.examples.weights import WEIGHTS
from selheal_action.ranking.ranked import Ranked
from selheal_action.wording import counted

# An example such as "1" is all over a large page. Past this many of its sets, the largest stand for the rest.
_MOST_OPTIONS = 200
# The most confidence that these doubts allow, so that a person has to look.
_DOUBTED = 0.6
_APART = "another of the examples is elsewhere on the page"
_PART = "an example is only part of its value"
_ASIDE = "it lies in what looks like a sidebar, menu or teaser"


class Sighted(NamedTuple):
    candidate: Candidate
    evidence: dict[str, float]
    held: int = 0
    """How many of the examples it holds."""
    doubt: str | None = None


def options(profiler: Profiler, wanted: WantedField, allows: Callable[[Accessor], bool] = any_way) -> list[Sighted]:
    """The candidates that hold the most examples."""
    index = profiler.index
    sought = {example: sightings(index, example, allows) for example in wanted.examples}
    held: dict[Candidate, dict[str, int]] = {}
    for example, (places, _) in sought.items():
        for candidate, member in _next_links(index, places) if wanted.role == "next" else _holding(profiler, places):
            held.setdefault(candidate, {})[example] = member
    most = max(map(len, held.values()), default=0)
    found = []
    for candidate in sorted((c for c in held if len(held[c]) == most), key=lambda c: -len(c.members))[:_MOST_OPTIONS]:
        whole = all(sought[example][1] for example in held[candidate])
        signs = evidence(profiler, wanted, candidate, min(held[candidate].values()), whole=whole)
        found.append(Sighted(candidate, signs, most, doubt_about(index, wanted, held[candidate], allows)))
    return compared(found)


def doubt_about(
    index: PageIndex, wanted: WantedField, held: Collection[str], allows: Callable[[Accessor], bool] = any_way
) -> str | None:
    """Why a person should look at a candidate that holds these of the examples."""
    sought = {example: sightings(index, example, allows) for example in wanted.examples}
    if any(places and example not in held for example, (places, _) in sought.items()):
        return _APART
    return _PART if any(len(typed(example)) < DISTINCTIVE and not sought[example][1] for example in held) else None


def compared(found: list[Sighted]) -> list[Sighted]:
    """With the evidence that comes from the other options."""
    signs = {each.candidate: each.evidence for each in found}
    more = (outgrown(signs, x.candidate) | {"an aside's copy": x.held and is_copy(signs, x.candidate)} for x in found)
    return [each._replace(evidence=each.evidence | added) for each, added in zip(found, more, strict=True)]


def rank(
    profiler: Profiler, found: list[Sighted], weights: Mapping[str, float] = WEIGHTS, *, least: float = 0.01
) -> list[Ranked]:
    """The options share the odds with the chance that the example has left the field, and is now only a teaser."""
    odds = [exp(sum(weights.get(name, 0) * value for name, value in each.evidence.items())) for each in found]
    total = 1 + sum(odds)
    groups: dict[object, list[tuple[float, Sighted]]] = {}
    for chance, option in sorted(zip(odds, found, strict=True), key=lambda pair: -pair[0]):
        groups.setdefault(outcome(profiler, option.candidate), []).append((chance / total, option))
    located = []
    for group in groups.values():
        option = group[0][1]
        confidence = sum(chance for chance, _ in group) * (_DOUBTED if option.doubt else 1)
        located.append(
            Ranked(option.candidate, round(confidence, 3), partial(tuple, tuple(_reasons(option, confidence))))
        )
    located.sort(key=lambda each: -each.confidence)
    return located[:1] + [each for each in located[1:] if each.confidence >= least]


def outcome(profiler: Profiler, candidate: Candidate) -> object:
    """Equal for candidates that are as good as each other. A short value may be in two places by chance."""
    values = tuple(profiler.values(candidate))
    if sum(map(len, values)) >= DISTINCTIVE:
        return values
    return values, tuple(profiler.index.cores[i] for i in candidate.members)


def _holding(profiler: Profiler, places: set[Sighting]) -> Iterator[tuple[Candidate, int]]:
    for accessor in sorted({accessor for _, accessor in places}):
        showing = {i for i, other in places if other == accessor}
        for members in candidate_sets(profiler.index, accessor):
            if seen := showing.intersection(members):
                yield Candidate(members, accessor), min(seen)


def _next_links(index: PageIndex, places: set[Sighting]) -> Iterator[tuple[Candidate, int]]:
    """A page has one next page. A numbered link leads there only today, so one that says so is taken, or the last."""

    def says_so(i: int) -> bool:
        marked = (index.elements[j] for j in (index.parents[i], *range(i, min(index.lasts[i], i + 3) + 1)))
        names = [value for element in marked for key, value in element.items() if key != "href"]
        return "next" in roles_in(words(" ".join([index.value(i)[:LABEL_LENGTH], *names])))

    for i, accessor in [each for each in sorted(places) if says_so(each[0])] or sorted(places)[-1:]:
        yield Candidate((i,), accessor), i


def teaser(option: Sighted) -> str | None:
    """An example in a selector file may be days old, and its story left only among the most read."""
    signs = option.evidence
    return (
        _ASIDE
        if signs["in a sidebar"] or signs["in a menu"] or (signs["in an aside"] and not signs["named so"])
        else None
    )


def _reasons(option: Sighted, confidence: float) -> Iterator[str]:
    others = len(option.candidate.members) - option.held
    where = (
        "" if option.candidate.accessor in (TEXT, OWN) else f" in the {option.candidate.accessor.attribute} attribute"
    )
    examples = "the example" if option.held == 1 else counted(option.held, "example")
    if option.held:
        yield f"it holds {examples}{where}" + (f", and {counted(others)} of the same kind" if others > 0 else "")
    if option.evidence.get("in every row"):
        yield "it has one value in each row of the list"
    if option.doubt:
        yield option.doubt
    elif option.held and confidence < _DOUBTED:
        yield "other elements would fit too, and more examples would tell them apart"
