"""From the sampled pages and the calls on them to a selector file's pages."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urljoin

from w3lib.url import canonicalize_url

from selheal_action.files.spec import ITEM, PageSpec, Settings
from selheal_action.importing.calls import CallSite, CallTree
from selheal_action.importing.credentials import Credentials
from selheal_action.importing.fields import FieldMaker, ImportedField, named, unused
from selheal_action.importing.samples import SampledPage
from selheal_action.importing.trace import Trace
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.reading import read
from selheal_action.repair.sample import Visit
from selheal_action.run.heal.fit import follows

_URLS = 3
_VERB = re.compile(r"^(?:parse|scrape|extract|get|fetch|read)(?:_|$)|^(?:main|run|_.*_)$")


@dataclass
class ImportedPage:
    spec: PageSpec
    samples: list[SampledPage]
    fields: dict[str, ImportedField]
    """The item too."""


class PageMaker:
    def __init__(self, trace: Trace, tree: CallTree, fields: FieldMaker, credentials: Credentials) -> None:
        self._trace, self._tree, self._fields, self._credentials = trace, tree, fields, credentials

    def pages(self, samples: Sequence[SampledPage]) -> list[ImportedPage]:
        pages: list[ImportedPage] = []
        for kind in self._kinds(samples):
            for page in self._pages_of(kind):
                name = unused(page.spec.name, {each.spec.name for each in pages})
                pages.append(self._placed(replace(page, spec=replace(page.spec, name=name)), pages))
        return [page for page in map(_working, pages) if page.spec.fields]

    def _kinds(self, samples: Sequence[SampledPage]) -> list[list[SampledPage]]:
        """Pages are of one kind when most of the calls on one are made on the other too."""
        kinds: list[tuple[set[CallSite], list[SampledPage]]] = []
        for sample in samples:
            own = {site for site in self._tree.sites.values() if sample in site.pages and not site.parent}
            alike = next(
                (kind for sites, kind in kinds if 2 * len(own & sites) > len(own | sites) - 1 and own & sites), None
            )
            if alike:
                alike.append(sample)
            elif own:
                kinds.append((own, [sample]))
        return [kind for _, kind in kinds]

    def _pages_of(self, samples: list[SampledPage]) -> Iterator[ImportedPage]:
        """One for each loop. The fullest also has what is read outside the loops."""
        sites = [site for site in self._tree.sites.values() if any(sample in site.pages for sample in samples)]
        groups: dict[CallSite | None, list[ImportedField]] = {}
        for field in (field for site in sites for field in self._fields.fields(site)):
            if self._holds(field, samples):
                groups.setdefault(field.item, []).append(field)
        outside = groups.pop(None, [])
        loops: Sequence[CallSite | None] = sorted(groups, key=lambda loop: -len(groups[loop]))
        # One item's page with a table or a list in it is no list of records.
        if outside and (not loops or len(outside) > len(groups[loops[0]])):
            loops = [None, *loops]
        for number, loop in enumerate(loops):
            fields = named([*groups.get(loop, ()), *(() if number else outside)])
            name = _name(sites, loop if number else None)
            yield self._page(name, samples, ({ITEM: self._fields.item(loop)} if loop else {}) | fields)

    def _page(self, name: str, samples: list[SampledPage], fields: dict[str, ImportedField]) -> ImportedPage:
        specs = {own: replace(field.spec, name=own) for own, field in fields.items()}
        item = specs.pop(ITEM, None)
        specs = {own: replace(s, scope="page") if item and not fields[own].item else s for own, s in specs.items()}
        request = next((sample.request for sample in samples[::-1] if sample.request), None)
        settings = Settings(self._credentials.headers(request), render=request.rendered) if request else Settings()
        return ImportedPage(PageSpec(name, specs, item, settings=settings, dialect=samples[0].dialect), samples, fields)

    def _holds(self, field: ImportedField, samples: list[SampledPage]) -> bool:
        """Whether it has a value, and its one selector finds what its chain of calls does."""
        checked = {"field": field} | ({ITEM: self._fields.item(field.item)} if field.item else {})
        page = self._page("", samples, checked).spec
        visit = Visit(page, [sample.document for sample in samples])
        chained = [(name, each) for name, each in checked.items() if len(each.calls) > 1]
        if not any(reading.matches["field"] for reading in visit.readings):
            reason = "it had no value on any sampled page"
        elif not all(follows(page, name, each.calls, sample) for name, each in chained for sample in visit.samples):
            reason = "no one selector matches just what its calls and loops come upon"
        else:
            return True
        field.sites[-1].remark = reason
        return False

    def _placed(self, page: ImportedPage, earlier: Sequence[ImportedPage]) -> ImportedPage:
        """A list's links outlast the URLs that it has today. Its further pages are left out."""
        leads = ((other, name) for other in earlier if other.samples != page.samples for name in other.spec.fields)
        follow = next(((other.spec.name, name) for other, name in leads if self._leads_to(other, name, page)), None)
        if follow:
            return _with_optional(replace(page, spec=replace(page.spec, follow=follow)))
        linked = {url for name in page.spec.fields if not page.spec.in_records(name) for url in _links(page, name)}
        first, *rest = page.samples
        samples = _fullest(page.spec, [first, *(sample for sample in rest if _url(sample) not in linked)])
        urls = tuple(sample.document.address for sample in samples)
        return _with_optional(ImportedPage(replace(page.spec, urls=urls), samples, page.fields))

    def _leads_to(self, source: ImportedPage, name: str, page: ImportedPage) -> bool:
        """Not if the scraper passed over most of the links."""
        if not ((links := _links(source, name)) and all(sample.request for sample in page.samples)):
            return False
        asked = {canonicalize_url(request.url) for request in self._trace.requests}
        is_followed = 2 * len(links & asked) > len(links) or (self._trace.stopped and source.spec.in_records(name))
        return is_followed and any(_url(sample) in links for sample in page.samples)


def _links(page: ImportedPage, name: str) -> set[str]:
    if not page.spec.fields[name].selector.attribute:
        return set()
    live = ((s.request.final_url or s.request.url, read(page.spec, s.document)) for s in page.samples if s.request)
    found = set()
    for base, reading in live:
        for match in reading.matches[name]:
            with suppress(ValueError):
                found.add(canonicalize_url(urljoin(base, match.value.strip())))
    return found


def _url(sample: SampledPage) -> str:
    return canonicalize_url(sample.request.url) if sample.request else ""


def _present(spec: PageSpec, sample: SampledPage) -> set[str]:
    return {name for name, matches in read(spec, sample.document).matches.items() if matches}


def _fullest(spec: PageSpec, samples: list[SampledPage]) -> list[SampledPage]:
    """The first few, and any other that alone has one of the fields."""
    kept, seen = list[SampledPage](), set[str]()
    for sample in samples:
        if (present := _present(spec, sample)) - seen or (present and len(kept) < _URLS):
            kept.append(sample)
            seen |= present
    return kept


def _with_optional(page: ImportedPage) -> ImportedPage:
    samples = [sample for sample in page.samples if _present(page.spec, sample)]
    always = set(page.spec.all_fields).intersection(*(_present(page.spec, sample) for sample in samples))
    fields = {name: replace(field, optional=name not in always) for name, field in page.spec.all_fields.items()}
    item = fields.pop(ITEM, None)
    return ImportedPage(replace(page.spec, fields=fields, item=item), samples, page.fields)


def _working(page: ImportedPage) -> ImportedPage:
    """Without the fields that `check` would call broken from the first day."""
    diagnoses = diagnose(Visit(page.spec, [sample.document for sample in page.samples]))
    broken = {name for name in page.spec.fields if diagnoses[name].status == "broken"}
    for name in broken:
        page.fields[name].sites[-1].remark = "; ".join(diagnoses[name].reasons)
    spec = replace(page.spec, fields={name: field for name, field in page.spec.fields.items() if name not in broken})
    return ImportedPage(spec, page.samples, {name: field for name, field in page.fields.items() if name not in broken})


def _name(sites: Sequence[CallSite], loop: CallSite | None) -> str:
    """A further loop's variable, or else the function that makes most of the calls, its class or its file."""
    if loop and (label := loop.located.named_by.module.label(loop.located.named_by.node)):
        return label
    around = [site.located.named_by.module.scopes(site.located.named_by.node) for site in sites]
    scopes = max(around, key=around.count)
    if 2 * around.count(scopes) <= len(around) or len(around) == 1:
        scopes = [scope for scope in scopes if isinstance(scope, ast.ClassDef)] or scopes
    words = (re.sub(r"(?<=[a-z])(?=[A-Z])", "_", scope.name).lower() for scope in scopes[::-1])
    names = (_VERB.sub("", re.sub(r"_(?:spider|scraper)$", "", each)).strip("_") for each in words)
    return next(filter(None, names), "main")
