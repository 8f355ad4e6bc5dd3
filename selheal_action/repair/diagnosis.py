"""Does each selector still yield its field, whatever today's content is?"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from statistics import median_low

from selheal_action.files.spec import ITEM
from selheal_action.page.text import tidy
from selheal_action.repair.checks import counted
from selheal_action.repair.findings import Diagnosis
from selheal_action.repair.looking import Look
from selheal_action.repair.problems import is_elsewhere, problems_on
from selheal_action.repair.visit import Visit

_SHOWN = 3
_SHOWN_LENGTH = 120


def diagnose(visit: Visit) -> dict[str, Diagnosis]:
    odd = odd_pages(visit)
    looks = [look for look in visit.looks if look not in odd]
    known = visit.baseline.fields if visit.baseline else {}
    diagnoses = {}
    for name in visit.page.all_fields:
        failing = [look for look in looks if name in problems_on(look)]
        reasons = problems_on(failing[0])[name] if failing else ()
        if 0 < len(failing) < len(looks):
            reasons += (f"it fails on {len(failing)} of the {len(looks)} sampled pages",)
        elif not failing and any(name in problems_on(look) for look in odd):
            reasons = (f"{counted(len(odd), 'sampled page')} of another kind left out",)
        values = [look.found[name][1] for look in failing or looks]
        diagnoses[name] = Diagnosis(
            "broken" if failing else "ok" if name in known else "new",
            median_low(map(len, values)),
            () if visit.page.settings.private else preview(values),
            reasons,
        )
    return diagnoses


def preview(values: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The first few values, shortened, taken from each document in turn."""
    mixed = filter(None, chain.from_iterable(zip_longest(*values)))
    return tuple(tidy(value[: _SHOWN_LENGTH * 2])[:_SHOWN_LENGTH] for value in islice(mixed, _SHOWN))


def odd_pages(visit: Visit) -> list[Look]:
    """Sampled pages that lack a field altogether while the others work, as a video among articles does.

    A page on which every failing field can be found again is a second layout, and is not odd.
    """
    failing = [look for look in visit.looks if problems_on(look)]
    if not visit.is_sampled or len(failing) * 2 > len(visit.looks):
        return []
    return [
        look
        for look in failing
        if not all(is_elsewhere(look, name, plainly=True) for name in problems_on(look).keys() - {ITEM})
    ]
