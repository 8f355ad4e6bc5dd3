"""Weighs a field's finalists against each other, and against where the page's other fields now are."""

from __future__ import annotations

from collections.abc import Mapping
from math import isnan, log
from typing import NamedTuple

from selheal_action.elements.index import PageIndex
from selheal_action.elements.profiler import Candidate
from selheal_action.elements.relations import Relation, relation
from selheal_action.page.memo import memoized
from selheal_action.ranking.assign import assign
from selheal_action.ranking.evidence import UNKNOWN, Measures
from selheal_action.ranking.features import RowMeasures
from selheal_action.ranking.query import FieldQuery
from selheal_action.ranking.shortlist import Shortlist

_RIVALS = 8
_NEARLY_THE_SAME = 0.9
_PROSE = 120
# The evidence that the reranker sees again, beside the scores.
_REVIEWED = (
    "found outdone held recurs others_recur superseded timed_otherwise role_own role_label other_role_own "
    "same_multiplicity same_count shape_distance place_distance completeness_distance stated old_count old_length "
    "reads_attribute same_way column label region_text_share path_share old_text old_place old_label asides_change "
    "partial sole_name sole_word sole_role same_caption caption_lead asked_lead sole_name_lead sole_role_lead in_card "
    "label_lead column_lead words_lead caption count_change mask length_change ancestry words close_words "
    "row_fill row_fill_change rows_text distinct_change is_headline stated_lead in_state crossed_out_change "
    "run_before run_after slots slot_run run_before_lead run_after_lead slots_lead slot_run_lead slots_lag "
    "slot_run_lag run_before_lag run_after_lag descendants_change own_text_change longest_change uniform_change"
).split()


class Anchor(NamedTuple):
    """Where another field most likely is."""

    candidate: Candidate
    certainty: float
    claims: Mapping[int, float]
    """Its probability for each fingerprint of values."""
    old_count: int

    @classmethod
    def settled(cls, query: FieldQuery, candidate: Candidate, fingerprint: int) -> Anchor:
        return cls(candidate, 1.0, {fingerprint: 1.0}, max(query.profile.counts))

    @classmethod
    def likeliest(cls, listed: Shortlist, claims: Mapping[int, float]) -> Anchor:
        row = max(listed.order, key=lambda row: claims.get(listed.fingerprints[row], 0))
        return cls(listed.candidates[row], claims[listed.fingerprints[row]], claims, max(listed.query.profile.counts))


def anchors_of(shortlists: Mapping[str, Shortlist]) -> dict[str, Anchor]:
    return {name: Anchor.likeliest(shortlists[name], claims) for name, claims in assign(shortlists).items()}


def rerank_features(index: PageIndex, listed: Shortlist, row: int, anchors: Mapping[str, Anchor]) -> Measures:
    seen = RowMeasures(listed.table, row)
    evidence = {name: seen[name] for name in _REVIEWED}
    evidence["joint_share"] = _logit(anchors[listed.query.name].claims.get(listed.fingerprints[row], 0))
    return {**_against_rivals(index, listed, row), **_among_fields(index, listed, row, anchors), **evidence}


def _against_rivals(index: PageIndex, listed: Shortlist, row: int) -> Measures:
    own, mark = listed.candidates[row], listed.fingerprints[row]
    near = larger = smaller = apart = 0.0
    for other in listed.order[:_RIVALS]:
        if listed.fingerprints[other] != mark:
            held, holds = coverage(index, own, listed.candidates[other])
            share = listed.shares[other]
            if _nearly_all(held, holds):
                near += share
            elif held or holds:
                larger, smaller = larger + share * (held > holds), smaller + share * (held <= holds)
            else:
                apart += share
    current = None if listed.current is None else coverage(index, own, listed.candidates[listed.current])
    return {
        "score": min(max(listed.scores[row], -10), 15),
        "share": _logit(listed.claims[mark]),
        "near_share": _logit(listed.claims[mark] + near),
        "none_share": _logit(1 - sum(listed.shares)),
        "larger_share": _logit(larger),
        "smaller_share": _logit(smaller),
        "apart_share": _logit(apart),
        "is_current": listed.current is not None and listed.fingerprints[listed.current] == mark,
        "within_current": UNKNOWN if current is None else current[0],
        "holds_current": UNKNOWN if current is None else current[1],
    }


def _among_fields(index: PageIndex, listed: Shortlist, row: int, anchors: Mapping[str, Anchor]) -> Measures:
    old, members = listed.query.profile, listed.candidates[row].members
    others = [anchor for name, anchor in anchors.items() if name != listed.query.name]
    columns = [anchor for anchor in others if anchor.old_count > 1] if max(old.counts) > 1 else []
    claimed = nested = released = 0.0
    moved, turned, unaligned, miscounted = [], [], [], []
    for name, anchor in anchors.items():
        if name not in old.relations:
            continue
        was, now = Relation(*old.relations[name]), relation(index, members, anchor.candidate.members)
        weight = anchor.certainty
        if was.inside + was.around < 2:
            claimed = max(claimed, anchor.claims.get(listed.fingerprints[row], 0.0))
        if not listed.candidates[row].accessor.attribute and not anchor.candidate.accessor.attribute:
            nested = max(nested, weight * (now.inside - was.inside), weight * (now.around - was.around))
        released = max(released, weight * (was.inside - now.inside), weight * (was.around - now.around))
        if not isnan(was.distance):
            moved.append((weight / (0.3 + was.distance) ** 2, abs(now.distance - was.distance)))
            turned.append((weight, abs(now.before - was.before)))
        if was.interleaved > 0.5:
            ratio = len(members) / len(anchor.candidate.members) / (max(old.counts) / anchor.old_count)
            unaligned.append((weight, max(was.interleaved - now.interleaved, 0)))
            # Two fields that filled different numbers of records are free to do so again.
            lockstep = min(max(old.counts), anchor.old_count) / max(*old.counts, anchor.old_count)
            miscounted.append((weight, min(abs(log(ratio)), 1) ** 0.5 * lockstep**2))
    return {
        "claimed": claimed,
        "nested": nested,
        "released": released,
        "moved": _weighted(moved),
        "turned": _weighted(turned),
        "unaligned": _weighted(unaligned),
        "miscounted": _weighted(miscounted),
        "in_step": max((weight for weight, miss in miscounted if miss == 0), default=0.0),
        "same_length": max((a.certainty for a in columns if len(a.candidate.members) == len(members)), default=0.0),
        "longer_column": max(
            (a.certainty * min(log(max(len(a.candidate.members) / len(members), 1)), 1) for a in columns), default=0.0
        ),
        "in_records": bool(miscounted),
        "others_settled": _weighted([(1, a.certainty == 1) for name, a in anchors.items() if name in old.relations]),
        "others_found": _weighted([(1, a.certainty) for name, a in anchors.items() if name in old.relations]),
    }


def nearly_the_same(index: PageIndex, one: Candidate, other: Candidate) -> bool:
    """Whether two stretches of prose differ so little that either would do."""
    is_prose = index.length_of(one.members) > _PROSE * max(len(one.members), 5)
    return is_prose and not one.accessor.attribute and _nearly_all(*coverage(index, one, other))


def _nearly_all(held: float, holds: float) -> bool:
    return 2 * held * holds >= _NEARLY_THE_SAME * (held + holds) > 0


@memoized
def coverage(index: PageIndex, one: Candidate, other: Candidate) -> tuple[float, float]:
    """The share of each candidate's text that the other has too. For attributes, of its elements."""
    if one.accessor.attribute or other.accessor.attribute:
        common = len(set(one.members) & set(other.members)) * (one.accessor == other.accessor)
        return common / len(one.members), common / len(other.members)
    starts, ends, common, place = index.starts, index.ends, 0, 0
    for i in one.members:
        while place < len(other.members) and starts[j := other.members[place]] < ends[i]:
            common += max(min(ends[i], ends[j]) - max(starts[i], starts[j]), 0)
            if ends[j] > ends[i]:
                break
            place += 1
    own, others = (index.length_of(candidate.members) or 1 for candidate in (one, other))
    return common / own, common / others


def _weighted(pairs: list[tuple[float, float]]) -> float:
    return sum(weight * value for weight, value in pairs) / (sum(weight for weight, _ in pairs) + 0.05)


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return log(bounded / (1 - bounded))
