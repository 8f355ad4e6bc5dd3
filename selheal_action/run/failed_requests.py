"""Whether a rendered page can be judged although a script or some data did not arrive.

Most pages have requests that always fail, such as a tracker's. The baseline knows those. After any other failure,
a stand-in such as `$0.00` or an empty list may be all that the page has, so the fields must show that they did without.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from selheal_action.fetch.results import Fetched, Unchecked
from selheal_action.files.baseline import PageBaseline
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document
from selheal_action.ranking.query import key
from selheal_action.repair.sample import Sample, Visit


def unless_incomplete(
    document: Document, fetched: Fetched, page: PageSpec, baseline: PageBaseline | None
) -> Document | Unchecked:
    usual = baseline.failed_requests if baseline else []
    unusual = sorted((r for r in fetched.failed_requests if r.signature not in usual), key=lambda r: not r.is_own)
    if not unusual:
        return document
    sample = Visit(page, [document], baseline).samples[0]
    if all(_did_without(sample, name, own_failed=unusual[0].is_own) for name in page.all_fields):
        return document
    what = f"one of its requests {unusual[0].outcome}" if page.settings.private else str(unusual[0])
    advice = f"If the page is whole without it, run `selheal baseline --force --only {page.name}`"
    return Unchecked(fetched.address, "network", f"the page may lack its content: {what}. {advice}")


def with_failed_requests(recorded: PageBaseline, fetched: Iterable[Fetched]) -> PageBaseline:
    signatures = {request.signature for each in fetched for request in each.failed_requests}
    return replace(recorded, failed_requests=sorted(signatures))


def _did_without(sample: Sample, name: str, *, own_failed: bool) -> bool:
    baseline, values = sample.visit.baseline, sample.found[name][1]
    if baseline is None or name not in baseline.fields:
        return not own_failed and (bool(values) or sample.page.all_fields[name].optional)
    old = baseline.fields[name].profile
    if not any(old.counts):
        return True
    if len(values) < min(filter(None, old.counts)) or name not in sample.familiar:
        return False
    # Stand-ins are all alike, and none of them was a value when the page worked.
    return len(set(values)) * 2 > len(values) + 1 or set(map(key, values)) <= {key(v) for vs in old.values for v in vs}
