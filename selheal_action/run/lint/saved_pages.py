"""A page's selectors, run against its saved pages."""

from __future__ import annotations

from collections.abc import Sequence

from selheal_action.errors import LimitError, SelectorError
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.results import Unchecked, examine
from selheal_action.fetch.targets import Target
from selheal_action.files.spec import PageSpec
from selheal_action.page.advice import advice
from selheal_action.page.document import Document
from selheal_action.repair.json_fields import no_json
from selheal_action.repair.reading import failed_check
from selheal_action.repair.sample import Sample, Visit


def try_selectors(page: PageSpec, targets: Sequence[Target]) -> tuple[list[str], dict[str, str]]:
    """Why a saved page could not be used, and how each field fails that does so on half the pages or more."""
    with Fetcher() as fetcher:
        opened = [examine(fetcher.fetch(target), None, page) for target in targets]
    problems = [str(result) for result in opened if isinstance(result, Unchecked)]
    documents = [result for result in opened if isinstance(result, Document)]
    failures: dict[str, list[str]] = {}
    try:
        for sample in Visit(page, documents).samples:
            for name in page.all_fields:
                if failure := _failure(sample, name):
                    failures.setdefault(name, []).append(f"on {sample.document.address}, {failure}")
    except (LimitError, SelectorError) as error:
        return [*problems, str(error)], {}
    return problems, {name: found[0] for name, found in failures.items() if 2 * len(found) >= len(documents)}


def _failure(sample: Sample, name: str) -> str | None:
    page, document = sample.page, sample.document
    field, matches = page.all_fields[name], sample.reading.matches[name]
    if matches or field.optional:
        return failed_check(page, sample.visit.kind, name, matches, document)
    if page.item and page.in_records(name) and not page.item.selector.elements(document.root):
        return None  # with no records there is nothing to read in, and the item's own row says so
    if field.json:
        return no_json(page, name, document)
    return advice(field.selector, document) or "the selector finds nothing"
