"""Whether a rendered page can be judged although a script or some data did not arrive.

Most pages have requests that always fail, such as a tracker's. The baseline knows those. After any other failure,
a stand-in such as `$0.00` or an empty list may be all that the page has, so the fields must show that they did without.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from selheal_action.fetch.page_requests import PageRequest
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
    unusual = sorted((r for r in _failed(fetched, baseline) if r.signature not in usual), key=lambda r: not r.is_own)
    if not unusual:
        return document
    sample = Visit(page, [document], baseline).samples[0]
    if all(_did_without(sample, name, own_failed=unusual[0].is_own) for name in page.all_fields):
        return document
    what = f"{'one of its requests' if page.settings.private else unusual[0].url} {unusual[0].failure}"
    advice = f"If the page is complete without it, run `selheal baseline --force --only {page.name}`"
    return Unchecked(fetched.address, "network", f"the page may lack its content: {what}. {advice}")


def with_failed_requests(recorded: PageBaseline, fetched: Iterable[Fetched]) -> PageBaseline:
    requests = [request for each in fetched for request in each.requests]
    shapes: dict[str, list[list[str]]] = {}
    for endpoint, keys in sorted({(r.endpoint, r.shape.data_keys) for r in requests if r.shape}):
        shapes.setdefault(endpoint, []).append(list(keys))
    failed = sorted({request.signature for request in requests if request.failure})
    # A URL that sometimes gives no JSON says nothing when it gives none again.
    return replace(recorded, failed_requests=failed, data_requests={u: s for u, s in shapes.items() if all(s)})


def _failed(fetched: Fetched, baseline: PageBaseline | None) -> Iterator[PageRequest]:
    """Many services send an error with status 200. It shows by lacking the keys that their data had."""
    for request in fetched.requests:
        known = baseline and baseline.data_requests.get(request.endpoint)
        if request.failure:
            yield request
        elif request.shape and known and all(map(request.shape.lacks, known)):
            yield replace(request, failure="answered without its usual data")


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
