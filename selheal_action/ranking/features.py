"""The evidence for a field's shortlist, as the table of numbers that the ranker reads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from selheal_action.elements.profiler import Profiler
from selheal_action.elements.roles import ROLES
from selheal_action.elements.shapes import squash
from selheal_action.files.profile import Profile
from selheal_action.ranking.evidence import EVIDENCE, UNKNOWN, share_held
from selheal_action.ranking.model import Numbers
from selheal_action.ranking.query import FieldQuery

_TRAITS = [(kind.name, trait) for kind in EVIDENCE for trait in kind.traits]
# These also count by how far they fall short of the shortlist's best.
_CONTESTED = (
    "found held alike snippets terms numbers mask names words close_words all_words role_own role_near role_label "
    "role_column named_own described label column heading stated stated_as_before tags ancestry"
).split()
_MOSTLY = 0.6
_OLD_TRAITS = ("count", "length", "dated", "address", "digits", "prose_recall", "heading_level", "in_table", "in_head")


@dataclass(frozen=True)
class Table:
    columns: list[tuple[str, str]]
    """Each column's kind of evidence, and its own name."""
    rows: Numbers

    def measures(self, row: int) -> dict[str, float]:
        return {name: float(value) for (_, name), value in zip(self.columns, self.rows[row], strict=True)}


def recurrence(profiler: Profiler, queries: Sequence[FieldQuery]) -> dict[str, float]:
    """How much of each field's earlier text is anywhere on the page. Together they tell whether it is the same item."""
    text = squash(profiler.index.text)
    shown = (query for query in queries if query.earlier and not query.profile.accessor.attribute)
    # A column of a few categories has the same values every day.
    shown = (query for query in shown if query.profile.traits["distinct"] > _MOSTLY)
    return {query.name: max(share_held(known, text) for known in query.keys) for query in shown}


def tabulate(query: FieldQuery, profiles: Sequence[Profile], recurring: Mapping[str, float]) -> Table:
    measured = [[kind.measure(query, profile) for kind in EVIDENCE] for profile in profiles]
    columns = [(kind.name, name) for kind, measures in zip(EVIDENCE, measured[0], strict=True) for name in measures]
    compared = np.array([[x for measures in row for x in measures.values()] for row in measured], dtype=np.float32)
    contested = [place for place, (_, name) in enumerate(columns) if name in _CONTESTED]
    traits = np.array([[profile.traits[trait] for _, trait in _TRAITS] for profile in profiles], dtype=np.float32)
    before = np.array([query.profile.traits[trait] for _, trait in _TRAITS], dtype=np.float32)
    change = np.abs(traits - before)
    context = _context(query, recurring)
    exact = compared[:, columns.index(("values", "found"))] >= _MOSTLY
    kinds = np.array([[kind == other.name for other in EVIDENCE if other.traits] for kind, _ in _TRAITS])
    distances = np.minimum(change, 1) @ (kinds / kinds.sum(axis=0))
    parts = [
        (columns, compared),
        (
            [(kind, f"{name}_lag") for kind, name in (columns[place] for place in contested)],
            _lag(compared[:, contested]),
        ),
        # Rare in training, and decisive: this candidate, or another, has most of the earlier values exactly.
        ([("values", "exact"), ("values", "outdone")], np.column_stack([exact, exact.any() & ~exact])),
        (_TRAITS, traits),
        ([(kind, f"{trait}_change") for kind, trait in _TRAITS], change),
        ([(kind.name, f"{kind.name}_distance") for kind in EVIDENCE if kind.traits], distances),
        ([(kind.name, f"{kind.name}_distance_lag") for kind in EVIDENCE if kind.traits], _lag(-distances)),
        ([("context", name) for name in context], np.tile(list(context.values()), (len(profiles), 1))),
    ]
    rows = np.concatenate([numbers for _, numbers in parts], axis=1, dtype=np.float32)
    return Table([column for named, _ in parts for column in named], rows)


def _lag(numbers: Numbers) -> Numbers:
    return numbers - numbers.max(axis=0)  # type: ignore[no-any-return]


def _context(query: FieldQuery, recurring: Mapping[str, float]) -> dict[str, float]:
    others = [held for name, held in recurring.items() if name != query.name]
    return {
        "recurs": recurring.get(query.name, UNKNOWN),
        "others_recur": fmean(others) if others else UNKNOWN,
        **{f"old_{trait}": query.profile.traits[trait] for trait in _OLD_TRAITS},
        **{f"for_{role}": role == query.role for role in ROLES},
    }
