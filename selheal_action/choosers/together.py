"""Repairs that are each sound alone must also hold together on their page."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from selheal_action.choosers.decision import Decision
from selheal_action.files.spec import ITEM, PageSpec
from selheal_action.page.selector import Selector
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.results import Proposal
from selheal_action.repair.sample import Visit


def reconcile(visit: Visit, proposals: Mapping[str, Proposal], decisions: dict[str, Decision]) -> dict[str, Decision]:
    decisions = _hold_orphans(visit.page, proposals, _hold_twins(visit.page, decisions))
    adopted = _adopted(decisions)
    if visit.page.item and ITEM in adopted and not _has_working_field(visit, adopted):
        decisions = {**decisions, ITEM: decisions[ITEM].held("none of the fields works in these records")}
    return decisions


def _adopted(decisions: Mapping[str, Decision]) -> dict[str, Selector]:
    return {name: each.suggestion.selector for name, each in decisions.items() if each.adopted and each.suggestion}


def _hold_orphans(
    page: PageSpec, proposals: Mapping[str, Proposal], decisions: dict[str, Decision]
) -> dict[str, Decision]:
    """A field was verified in certain records, and says nothing about any others."""
    adopted, held = _adopted(decisions), {}
    for name in filter(page.in_records, adopted):
        needs = proposals[name].needs
        if needs != adopted.get(ITEM):
            records = f"the new item {needs}, which was not adopted" if needs else "the old item, which was replaced"
            held[name] = decisions[name].held(f"it is written for {records}")
    return decisions | held


def _hold_twins(page: PageSpec, decisions: dict[str, Decision]) -> dict[str, Decision]:
    """When two fields claim one selector, at least one is wrong, and nothing says which."""
    adopted, fields, held = _adopted(decisions), page.all_fields, {}
    claims = {name: field.selector for name, field in fields.items() if name not in decisions} | adopted
    for name, selector in adopted.items():
        twins = [
            other
            for other, claim in claims.items()
            if claim == selector
            and page.in_records(other) == page.in_records(name)
            and fields[other].selector != fields[name].selector
        ]
        if twins:
            held[name] = decisions[name].held(f"{' and '.join(twins)} would have the same selector")
    return decisions | held


def _has_working_field(visit: Visit, adopted: Mapping[str, Selector]) -> bool:
    names = list(filter(visit.page.in_records, visit.page.fields))
    if not names or any(name in adopted for name in names):
        return True
    diagnoses = diagnose(replace(visit, page=visit.page.with_selectors(adopted)))
    return any(diagnoses[name].status == "ok" and diagnoses[name].count for name in names)
