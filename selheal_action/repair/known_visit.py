"""A visit with a scraper's earlier output as evidence."""

from __future__ import annotations

from dataclasses import replace
from statistics import fmean

from selheal_action.errors import UsageError
from selheal_action.files.spec import Kind
from selheal_action.ranking.ranked import Ranked
from selheal_action.repair.known import PickedRows, shows_a_list
from selheal_action.repair.known_rows import KnownRows, in_step
from selheal_action.repair.sample import Visit
from selheal_action.repair.search import ranking

# When the fields are found with this mean confidence both ways, either choice could make a wrong repair.
_CONVINCING = 0.8
# Any page has a headline and a first link, so a list that is hard to find trails by a little.
# Real detail pages lead by more than the second figure.
_LEEWAY, _CLEAR_LEAD = 0.1, 0.25
_LONG_COLUMN = 8
# With no baseline, repairs between the usual threshold and these were wrong too often in cross-validation.
_THRESHOLDS = {"detail": 0.83, "list": 0.89}
EITHER_KIND = "the earlier rows may be of a list on this page, or of its own item. Add `kind: list` or `kind: detail`"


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
    is_doubtful = was_headline if is_list else as_single - as_list < _CLEAR_LEAD
    if is_doubtful or min(as_list, as_single) >= _CONVINCING:
        raise UsageError(EITHER_KIND)
    return listed if is_list else single


def _taken_as(kind: Kind, visit: Visit, known: KnownRows) -> Visit:
    """A field that has a baseline gains the earlier values that the pages still show, as it would from memory."""
    rows = PickedRows(replace(visit.page, kind=kind), known, visit.documents)
    shown = [row.values for each in rows.shown for row in each]
    memory = {name: [value for row in shown for value in row.get(name, ())] for name in visit.profiles}
    in_rows = {each.index.document: in_step(each, own) for each, own in zip(rows.profilers, rows.shown, strict=True)}
    memory = {name: values for name, values in memory.items() if values}
    least = 0 if visit.profiles else _THRESHOLDS[kind]
    return replace(visit, known=rows.profiles(), memory=memory, in_rows=in_rows, least_threshold=least)


def _confidence(visit: Visit) -> float:
    """Several values speak for a list. One speaks for a single item, unless it is one of a long column."""
    sample = visit.samples[0]

    def fits(found: Ranked, is_column: bool) -> bool:
        if len(found.candidate.members) > 1:
            return is_column
        return not is_column and sample.profiler.describe(found.candidate).traits["path_share"] > 1 / _LONG_COLUMN

    finalists = ranking(sample).finalists
    return fmean(
        max((found.confidence for found in finalists(name) if fits(found, old.counts[0] > 1)), default=0)
        for name, old in visit.known.items()
    )
