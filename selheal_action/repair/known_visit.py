"""A visit with a scraper's earlier output as evidence."""

from __future__ import annotations

from dataclasses import replace
from statistics import fmean

from selheal_action.errors import UsageError
from selheal_action.files.spec import Kind
from selheal_action.repair.known import PickedRows, shows_a_list
from selheal_action.repair.known_rows import KnownRows, in_step
from selheal_action.repair.sample import Visit
from selheal_action.repair.search import ranking

# When the fields are found with this mean confidence both ways, either choice could make a wrong repair.
_CONVINCING = 0.8
# Any page has a headline and a first link, so a list that is hard to find trails by a little.
_LEEWAY = 0.1
EITHER_KIND = "the earlier rows fit both a list on this page and its own item. Add `kind: list` or `kind: detail`"


def with_known(visit: Visit, known: KnownRows) -> Visit:
    """Raises UsageError when only the user can say what kind of page it is."""
    if not known.columns:
        return visit
    page, sample = visit.page, visit.samples[0]
    if kind := page.kind or (visit.baseline and visit.baseline.kind):
        return _taken_as(kind, visit, known)
    if not shows_a_list(page, known, sample.profiler):
        return _taken_as("detail", visit, known)
    listed = _taken_as("list", visit, known)
    if page.item:
        return listed
    # Many rows may as well come from many pages like this one, each about one item.
    single = _taken_as("detail", visit, known)
    as_list, as_single = _confidence(listed), _confidence(single)
    is_list = as_list + _LEEWAY >= as_single
    was_headline = any(old.tags == ["h1"] and old.counts[0] > 1 for old in listed.known.values())
    if min(as_list, as_single) >= _CONVINCING or (is_list and was_headline):
        raise UsageError(EITHER_KIND)
    return listed if is_list else single


def _taken_as(kind: Kind, visit: Visit, known: KnownRows) -> Visit:
    """A field that has a baseline gains the earlier values that the pages still show, as it would from memory."""
    rows = PickedRows(replace(visit.page, kind=kind), known, visit.documents)
    shown = [row.values for each in rows.shown for row in each]
    memory = {name: [value for row in shown for value in row.get(name, ())] for name in visit.profiles}
    in_rows = {each.index.document: in_step(each, own) for each, own in zip(rows.profilers, rows.shown, strict=True)}
    return replace(visit, known=rows.profiles(), memory={n: v for n, v in memory.items() if v}, in_rows=in_rows)


def _confidence(visit: Visit) -> float:
    """Only a candidate with one value where one is expected, or with several, speaks for that kind of page."""
    ranked = ranking(visit.samples[0])
    return fmean(
        max(
            (f.confidence for f in ranked.finalists(name) if (len(f.candidate.members) > 1) == (old.counts[0] > 1)),
            default=0,
        )
        for name, old in visit.known.items()
    )
