"""What speaks for a place in a list's records being the field whose example it holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from math import log

from selheal_action.discover.places import Places
from selheal_action.elements import labels
from selheal_action.elements.index import identity
from selheal_action.elements.landmarks import HEADINGS, HIDDEN
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Candidate
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import most_prices, rough_shape, shape_distance, spread
from selheal_action.elements.visibility import is_struck
from selheal_action.page.accessor import CONTENT, DATETIME, HREF, OWN, SRC, TEXT, Accessor
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.locate import Sighted, doubt_about
from selheal_action.ranking.examples.sightings import typed
from selheal_action.vocabulary.fields import PLURAL_ROLES

# How many of a place's members are compared with the example: by their shape, and in cheaper ways.
_SHAPES, _COMPARED = 24, 200
_WRAPPERS = 3
# Words that stand by this share of a place's values, but not by all, are the label of only some.
_OFTEN = 0.3
# In logs: a wider place may have a few more values to a row, and still be the same field.
_AS_MANY = 0.2

Rivals = set[tuple[int, str]]
"""The elements that show the other fields' examples, each with the attribute if it is in one."""


def place_options(places: Places, wanted: WantedField) -> list[Sighted]:
    """The places that hold the most of a field's examples."""
    index, found = places.index, []
    others = (each for example, seen in places.shown.items() if example not in wanted.examples for each in seen)
    rivals = {(index.cores[i], accessor.attribute) for i, accessor in others}
    for candidate, held in places.holding(wanted).items():
        example = min(held, key=held.__getitem__)
        signs = _own(places, wanted, example, held[example], candidate.accessor) | _extent(places, wanted, candidate)
        signs |= _likeness(places, candidate, held[example]) | _run(places, wanted, candidate, held[example], rivals)
        signs |= _company(places, candidate, held[example], rivals)
        signs["takes a neighbour"] *= not signs["a whole run"]
        signs["a box around several fields"] = signs["holds another field"] and signs["more than the example"] > 0
        found.append(Sighted(candidate, signs, len(held), doubt_about(index, wanted, held)))
    found = [each for each in found if not _takes_another(places, wanted, each)] or found
    if wanted.role in PLURAL_ROLES:
        found = [each for each in found if each.evidence["several"]] or found
    cores = [set(identity(index, *each.candidate)) for each in found]
    return [each._replace(evidence=each.evidence | _left_out(n, found, cores)) for n, each in enumerate(found)]


def _takes_another(places: Places, wanted: WantedField, option: Sighted) -> bool:
    """Whether it has the only elements that show another field's example, and reads them in the same way."""
    if not option.evidence["holds another's example"]:
        return False
    cores, (members, accessor) = places.index.cores, option.candidate
    own = {(cores[i], accessor.attribute) for i in members}
    others = (seen for example, seen in places.shown.items() if seen and example not in wanted.examples)
    return any(all((cores[i], way.attribute) in own for i, way in seen) for seen in others)


def _own(places: Places, wanted: WantedField, example: str, seen: int, accessor: Accessor) -> dict[str, float]:
    """Of the elements that show the example, which is the field's."""
    index, regions = places.index, places.profiler.landmarks.regions
    element, value = index.elements[seen], index.value(seen, accessor)

    def suggests(found: frozenset[str]) -> bool:
        return bool(words(wanted.name) & found) or wanted.role in roles_in(found)

    near = [index.namings[index.parents[seen]].words, words(labels.label(element)), words(labels.column(element))]
    shortest = min(len(index.value(*each)) for each in places.shown[example])
    is_former = wanted.role == "former" and is_struck(index.elements[index.cores[seen]])
    return {
        "found": 1,
        "an attribute": bool(accessor.attribute),
        "a usual attribute": accessor in (HREF, SRC, CONTENT, DATETIME),
        "only its own text": accessor == OWN,
        "only its own price": accessor == OWN and most_prices([value]) > 0,
        "a heading": accessor == TEXT and any(index.tags[i] in HEADINGS for i in index.shell(seen)),
        "more than the example": log(len(value) / shortest) if len(value) > shortest > 0 else 0,
        "named so": suggests(index.namings[seen].words) or is_former,
        "in a part named so": any(map(suggests, near)),
        "hidden": bool(regions[seen] & ~regions[places.owner[seen]] & HIDDEN),
    }


def _extent(places: Places, wanted: WantedField, candidate: Candidate) -> dict[str, float]:
    values, owners = places.profiler.values(candidate), [places.owner[i] for i in candidate.members]
    filled = len(set(owners))
    several = len(owners) > filled
    return {
        "share of the rows": filled / len(places.members),
        "in every row": filled == len(places.members),
        "in one row": filled == 1,
        "several": several,
        "several, with a singular name": several and not wanted.is_plural,
        "how many to a row": log(len(values) / filled),
        "twice in a row": len(set(zip(owners, values, strict=True))) < len(values),
        "one value throughout": len(set(values)) == 1 < len(values),
        "holds another's example": any(typed(value) in wanted.typed_rivals for value in spread(values, _COMPARED)),
    }


def _likeness(places: Places, candidate: Candidate, seen: int) -> dict[str, float]:
    """Whether the other members are of a kind with the one that shows the example."""
    index, accessor = places.index, candidate.accessor
    others = spread([i for i in candidate.members if i != seen], _COMPARED)
    if not others:
        return {}
    example, values = index.value(seen, accessor), [index.value(i, accessor) for i in others]
    own_shape, is_text, is_price = rough_shape([example]), accessor == TEXT, most_prices([example]) > 0
    kinds: dict[str, Callable[[int], object]] = {
        "classes": lambda i: index.styles[i],
        "parent": lambda i: index.signatures[index.parents[i]],
        "position": lambda i: places.paths[i].positions,
        "wrappers": lambda i: is_text and tuple(index.tags[j] for j in index.shell(i)[:_WRAPPERS]),
        "children": lambda i: is_text and len(index.elements[index.cores[i]]) > 0,
    }
    sides = [(side, text) for side, text in enumerate(places.wordings[seen]) if text and is_text]
    worded = (sum(places.wordings[i][side] == text for i in others) / len(others) for side, text in sides)
    return {f"same {name}": len({kind(i) for i in (seen, *others)}) == 1 for name, kind in kinds.items()} | {
        "in other columns": any(places.columns[i] != places.columns[seen] for i in others),
        "an odd value": min(max(shape_distance(own_shape, rough_shape([x])) for x in spread(values, _SHAPES)), 2),
        "more prices": is_price and most_prices(values) > most_prices([example]),
        "some struck out": is_price and len({is_struck(index.elements[index.cores[i]]) for i in (seen, *others)}) > 1,
        "labels differ": any(_OFTEN < share < 1 for share in worded),
    }


def _run(places: Places, wanted: WantedField, candidate: Candidate, seen: int, rivals: Rivals) -> dict[str, float]:
    """Like elements in one record, of which no other field wants any, may be one field with several values."""
    index, (members, accessor), path = places.index, candidate, places.paths[seen]
    repeats = not places.columns[seen] and len(places.at(path.tags, accessor)) > len(places.counts(path.tags, accessor))
    run = tuple(i for i in places.at(path.tags, accessor) if _differ_by_state(places, i, seen)) if repeats else ()
    longest = max(Counter(places.owner[i] for i in run).values(), default=0)
    is_free = longest > 1 and rivals.isdisjoint((index.cores[i], accessor.attribute) for i in run)
    if not is_free or run != members:
        return {"a whole run": 0, "one of a run": is_free and len({places.owner[i] for i in members}) == len(members)}
    return {
        "a whole run": 1,
        "a long run": longest > 2,
        "a run, with a plural name": wanted.is_plural,
        "a run of words": not any(map(str.isdigit, index.value(seen, accessor))),
        "a run in a list": any(
            index.tags[i] == "li" and i > places.owner[seen] for i in (seen, *index.ancestors(seen))
        ),
    }


def _company(places: Places, candidate: Candidate, seen: int, rivals: Rivals) -> dict[str, float]:
    """What else the records hold. Two kinds of element that some record has side by side are two fields.

    Two that never meet may be one field in two states, as a price is on sale and off it.
    """
    index, (members, accessor), own = places.index, candidate, places.paths[seen].classes
    kinds = {places.paths[i].classes: i for i in members if places.paths[i].classes != own}
    homes = places.counts(own, accessor).keys()
    inside = (
        (j, TEXT.attribute) for i in spread(members, _COMPARED) for j in range(index.cores[i] + 1, index.lasts[i] + 1)
    )
    return {
        "takes a neighbour": any(not homes.isdisjoint(places.counts(kind, accessor)) for kind in kinds),
        "same but for states": all(_differ_by_state(places, i, seen) for i in kinds.values()),
        "holds another field": accessor == TEXT and not rivals.isdisjoint(inside),
    }


def _differ_by_state(places: Places, i: int, j: int) -> bool:
    """Whether two elements have the same tags up to their records, and at no step wholly different classes."""
    index = places.index
    if places.paths[i].tags != places.paths[j].tags:
        return False
    while places.paths[i].classes != places.paths[j].classes:
        one, other = index.namings[i].classes, index.namings[j].classes
        if one and other and set(one).isdisjoint(other):
            return False
        i, j = index.parents[i], index.parents[j]
    return True


def _left_out(number: int, found: Sequence[Sighted], cores: Sequence[set[int]]) -> dict[str, float]:
    """Whether another place has all of this one, and fills more rows with what may be the same field."""
    own = found[number]
    fuller = [n for n, x in enumerate(found) if x.evidence["share of the rows"] > own.evidence["share of the rows"]]
    wider = [
        signs
        for n in fuller
        if found[n].candidate.accessor == own.candidate.accessor
        and cores[number] < cores[n]
        and (signs := found[n].evidence)["how many to a row"] <= own.evidence["how many to a row"] + _AS_MANY
        and not (signs["takes a neighbour"] or signs["in other columns"] or signs["holds another's example"])
    ]
    return {
        "fills fewer than another": bool(fuller),
        "leaves out a variant": bool(wider),
        "leaves out a state": any(signs["same but for states"] for signs in wider),
    }
