"""The evidence for a field's shortlist, as the table of numbers that the ranker reads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter
from statistics import fmean

import numpy as np

from selheal_action.elements.profiler import Profiler
from selheal_action.elements.shapes import squash
from selheal_action.files.profile import Profile
from selheal_action.page.memo import memoized
from selheal_action.ranking.evidence import EVIDENCE, UNKNOWN, share_held
from selheal_action.ranking.model import Numbers, Table
from selheal_action.ranking.query import FieldQuery
from selheal_action.scrub import scrub
from selheal_action.vocabulary.fields import ROLES

_TRAITS = {f"{kind.name}.{trait}": trait for kind in EVIDENCE for trait in kind.traits}
_traits_of = itemgetter(*_TRAITS.values())
_DISTANCES = tuple(f"{kind.name}.{kind.name}_distance" for kind in EVIDENCE if kind.traits)
_IN_KIND = np.array([[name.startswith(f"{kind.name}.") for kind in EVIDENCE if kind.traits] for name in _TRAITS])
# These also count by how far they fall short of the shortlist's best, and how far they lead every other place.
_CONTESTED = (
    "found held alike snippets terms numbers mask names words close_words all_words role_own role_near role_label "
    "role_column named_own described label column heading stated stated_as_before tags ancestry "
    "sole_name sole_word sole_asked sole_role beside caption caption_asked asked url_shape "
    "text_before text_after run_before run_after slots slot_run attributes"
).split()
_MOSTLY = 0.6
_OLD_TRAITS = ("count", "length", "dated", "address", "digits", "prose_recall", "heading_level", "in_table", "in_head")


class RowMeasures:
    """A column is named for its kind of evidence and its measure, as `labels.column` is. These go by the second."""

    def __init__(self, table: Table, row: int) -> None:
        self._columns, self._numbers = _by_measure(table.names), table.rows[row]

    def __getitem__(self, name: str) -> float:
        return float(self._numbers[self._columns[name]])


@cache
def _by_measure(names: tuple[str, ...]) -> dict[str, int]:
    return {name.partition(".")[2]: column for column, name in enumerate(names)}


def recurrence(profiler: Profiler, queries: Sequence[FieldQuery]) -> dict[str, float]:
    """How much of each field's earlier text is anywhere on the page. Together they tell whether it is the same item."""
    shown = (query for query in queries if query.earlier and not query.profile.accessor.attribute)
    # A column of a few categories has the same values every day.
    shown = (query for query in shown if query.profile.traits["distinct"] > _MOSTLY)
    return {query.name: max(share_held(known, _squashed_text(profiler)) for known in query.keys) for query in shown}


@memoized
def _squashed_text(profiler: Profiler) -> str:
    return squash(scrub(profiler.index.text))


def tabulate(query: FieldQuery, profiles: Sequence[Profile], recurring: Mapping[str, float], apart: Numbers) -> Table:
    """`apart` is 1 for each two candidates that are in different places, and so are rivals."""
    measured = [[kind.measure(query, profile) for kind in EVIDENCE] for profile in profiles]
    names, contested_names = _columns(tuple(map(tuple, measured[0])))
    compared = Table.of_numbers(names, (each.values() for row in measured for each in row))
    contested = compared.only(contested_names)
    then = _traits_of(query.profile.traits)
    traits = Table.of_numbers(tuple(_TRAITS), (_traits_of(profile.traits) for profile in profiles))
    change = np.abs(traits.rows - np.array(then, dtype=np.float32))
    known = _IN_KIND * ~np.isnan(then)[:, None]
    with np.errstate(invalid="ignore"):  # a kind of evidence of which nothing is known has no distance
        shares = (known / known.sum(axis=0)).astype(np.float32)
    distances = Table(_DISTANCES, np.minimum(np.nan_to_num(change), 1) @ shares)
    exact = compared.rows[:, names.index("values.found")] >= _MOSTLY
    return Table.joined(
        compared,
        contested.derived("_lag", _lag(contested.rows)),
        contested.derived("_lead", _lead(np.maximum(contested.rows, 0), apart)),
        # Rare in training, and decisive: this candidate, or another, has most of the earlier values exactly.
        Table.of_columns({"values.exact": exact, "values.outdone": exact.any() & ~exact}),
        traits,
        traits.derived("_change", change),
        distances,
        distances.derived("_lag", _lag(-distances.rows)),
        Table.of_rows([{f"context.{name}": value for name, value in _context(query, recurring).items()}]),
    )


@cache
def _columns(measured: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The full names of each kind's measures, and those of them that are contested."""
    names = tuple(f"{kind.name}.{name}" for kind, each in zip(EVIDENCE, measured, strict=True) for name in each)
    return names, tuple(name for name in names if name.partition(".")[2] in _CONTESTED)


def _lag(numbers: Numbers) -> Numbers:
    return numbers - numbers.max(axis=0)  # type: ignore[no-any-return]


def _lead(numbers: Numbers, apart: Numbers) -> Numbers:
    return np.maximum(numbers - (apart[:, :, None] * numbers).max(axis=1), 0)  # type: ignore[no-any-return]


def _context(query: FieldQuery, recurring: Mapping[str, float]) -> dict[str, float]:
    others = [held for name, held in recurring.items() if name != query.name]
    return {
        "recurs": recurring.get(query.name, UNKNOWN),
        "partial": query.profile.traits.get("partial", 0),
        "others_recur": fmean(others) if others else UNKNOWN,
        **{f"old_{trait}": query.profile.traits[trait] for trait in _OLD_TRAITS},
        **{f"for_{role}": role == query.role for role in ROLES},
    }
