"""The steps for one page: fetch, judge, and on a break fetch again before believing it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeGuard

from lxml import etree

from selheal_action.fetch.links import site
from selheal_action.fetch.results import Fetched, Unchecked
from selheal_action.fetch.targets import Target, is_saved
from selheal_action.files.spec import PageSpec
from selheal_action.page.document import Document, is_xml
from selheal_action.repair.diagnose import diagnose, odd_pages
from selheal_action.repair.sample import Visit
from selheal_action.run import memory
from selheal_action.run.crawler import Crawler, Downloads, Followed, OpenedPage, follow, open_page
from selheal_action.run.failed_requests import with_failed_requests
from selheal_action.run.failures import explain
from selheal_action.run.further import FURTHER_PAGES, FetchFurther, further_targets, spare_links
from selheal_action.run.results import Snapshot
from selheal_action.run.task import DiagnosedPage, PageResult, PageTask
from selheal_action.scrub import is_scrubbed


def run_page(crawler: Crawler, task: PageTask, followed: Followed) -> PageResult:
    """Whatever goes wrong, the page gets its rows and the run goes on."""
    try:
        if task.settings.recordings or task.settings.archive:
            from selheal_action.run.late_baseline import run_with_old_pages

            return run_with_old_pages(crawler, task, followed, partial(_run, followed=followed))
        return _run(crawler, task, crawler.fetch(task, followed), followed)
    except Exception as error:
        return PageResult(task.unchecked_rows([explain(error)]), error=task.file_error(error))


def _run(crawler: Crawler, task: PageTask, results: Downloads, followed: Followed) -> PageResult:
    given = task.page.name in task.settings.saved_pages
    live = [] if given else [result.target for result in results if _is_live(result)]
    outcome = crawler.workers.call(judge, task, results, final=not live)
    if isinstance(outcome, Refetch):
        again = crawler.threads.map(lambda result: _fetch_again(result, crawler), results)
        revisited = crawler.threads.map(crawler.fetcher.fetch, _remembered(task, outcome, live))
        judged = partial(judge, task, again, final=True, refetch=outcome, revisited=revisited)
        outcome = crawler.workers.call(judged, spare=spare_links(crawler, task, followed))
        if isinstance(outcome, FetchFurther):
            outcome = crawler.workers.call(judged, further=crawler.threads.map(crawler.fetcher.fetch, outcome.targets))
    assert isinstance(outcome, PageResult)
    return outcome


def _is_live(result: Fetched | Unchecked) -> TypeGuard[Fetched]:
    return isinstance(result, Fetched) and not is_saved(result.url)


def _fetch_again(result: Fetched | Unchecked, crawler: Crawler) -> Fetched | Unchecked:
    return crawler.fetcher.fetch(result.target, again=True) if _is_live(result) else result


def _remembered(task: PageTask, refetch: Refetch, today: Sequence[Target]) -> list[Target]:
    """The detail pages that the baseline's values came from. On those, a repair can look for the very same values."""
    if task.settings.command != "heal" or task.baseline is None:
        return []
    from selheal_action.repair.baseline import remembered_addresses

    fetched, ours = {target.address for target in today}, site(today[0].address)
    addresses = [url for url in remembered_addresses(task.baseline, refetch.broken) if not is_scrubbed(url)]
    return [today[0].beside(address) for address in addresses if address not in fetched and site(address) == ours]


@dataclass(frozen=True)
class Refetch:
    """These fields are broken on a live page, which may just be having a bad moment."""

    broken: tuple[str, ...]


def judge(
    task: PageTask,
    results: Downloads,
    *,
    final: bool,
    refetch: Refetch | None = None,
    revisited: Downloads = (),
    spare: Sequence[Target] | None = None,
    further: Downloads = (),
) -> PageResult | Refetch | FetchFurther:
    """Unless this look at the page is `final`, a break gives a Refetch, to be passed back with a second fetch.

    Unless `spare` is None, a repair in doubt gives a FetchFurther, whose pages are to be passed back as `further`.
    """
    afresh = task.settings.force and task.page.name in task.settings.only.names
    opened = open_page(task.page, task.baseline, results, afresh=afresh)
    missed = len(results) - len(opened.fetched) if _each_url_counts(task) else 0
    if opened.visit is None or (missed * 2 > len(results) and task.settings.command != "extract"):
        return PageResult(task.unchecked_rows(opened.problems))
    visit = replace(opened.visit, ranker=task.settings.ranker)
    if task.settings.known and task.names:
        from selheal_action.repair.known_visit import with_known
        from selheal_action.run.known import known_rows

        visit = with_known(visit, known_rows(task.settings.known, task.page))
    page = found = DiagnosedPage(visit, diagnose(visit))
    broken = page.broken(task.names)
    if task.settings.command == "baseline":
        from selheal_action.run.baseline import record_page

        result = record_page(task, visit, page.diagnoses)
    elif task.settings.command == "heal" and broken:
        from selheal_action.run.heal.healer import PageHealer

        healer = PageHealer(task, page, refetch.broken if refetch else None)
        healer.resume()
        if healer.broken and not final:
            return Refetch(tuple(broken))
        healer.consider(_documents(task, revisited), {**memory.recall(task), **visit.memory})
        targets = [] if spare is None else further_targets(task, opened, spare, revisited)
        if targets and healer.is_in_doubt():
            return FetchFurther(targets)
        healer.search(_documents(task, further))
        result, page = healer.result(), healer.page
        result = replace(result, snapshots=_snapshots(task, page.visit, result))
    elif broken and not final:
        return Refetch(tuple(broken))
    else:
        result = PageResult({name: task.diagnosed_row(name, page.diagnoses[name]) for name in task.names})
    if task.settings.command == "extract" and task.names:
        from selheal_action.run.extract.records import extracted

        result = replace(result, extracted=extracted(task, page.visit, is_whole=not opened.problems))
    notes = [*_notes(task, opened, found, refetch), *_remember(task, found)]
    notes = [f"{task.page.name}: {note}" for note in notes]
    if result.baseline:
        result = replace(result, baseline=with_failed_requests(result.baseline, opened.fetched))
    result = replace(_with_links(task, opened, page, result), notes=(*notes, *result.notes))
    for document in visit.documents:
        document.memo.clear()  # the garbage collector would take twice as long over it
    return _with_missed_urls(task, result, opened.problems) if missed and task.names else result


def _each_url_counts(task: PageTask) -> bool:
    """Links are only a sample, and so are the old copies that a baseline is recorded from."""
    settings = task.settings
    is_old = settings.command == "baseline" and bool(settings.recordings or settings.archive)
    return task.page.name in settings.saved_pages or (bool(task.page.urls) and not is_old)


def _with_missed_urls(task: PageTask, result: PageResult, problems: Sequence[str]) -> PageResult:
    """A break, a repair and a recording stand. That a field works is not known of every URL."""
    unknown = {} if task.settings.command == "baseline" else task.unchecked_rows(problems)
    rows = {name: unknown.get(name, row) if row.status == "ok" else row for name, row in result.rows.items()}
    return replace(result, rows=rows, missed_urls=True)


def _documents(task: PageTask, results: Downloads) -> list[Document]:
    visit = open_page(task.page, task.baseline, results).visit
    return list(visit.documents) if visit else []


def _notes(task: PageTask, opened: OpenedPage, page: DiagnosedPage, refetch: Refetch | None) -> list[str]:
    passing = [name for name in refetch.broken if not page.broken([name])] if refetch else []
    flaky = [f"{', '.join(passing)} failed on the first fetch, and worked on the second"] if passing else []
    odd = (
        f"left out {task.page.shown(each.document.address)}: it is another kind of page"
        for each in odd_pages(page.visit)
    )
    return [*(f"skipped {problem}" for problem in opened.problems), *odd, *flaky]


def _remember(task: PageTask, page: DiagnosedPage) -> Sequence[str]:
    try:
        if all(diagnosis.status == "ok" for diagnosis in page.diagnoses.values()):
            memory.remember(task, page.visit)
    except OSError as error:
        return [f"memory was not written: {error}"]
    return ()


def _with_links(task: PageTask, opened: OpenedPage, page: DiagnosedPage, result: PageResult) -> PageResult:
    """A broken field's matches lead nobody knows where, so they are not followed."""
    forced = {name for name, row in result.rows.items() if row.status == "ok"}
    broken = set(page.broken(page.diagnoses)) - forced
    followers = [each for each in task.followers if each.follow and each.follow[1] not in broken]
    wider = (replace(each, sample=each.sample + FURTHER_PAGES) for each in followers)
    return replace(result, links={each.name: follow(page.visit, opened.fetched, each) for each in wider})


def _snapshots(task: PageTask, visit: Visit, result: PageResult) -> tuple[Snapshot, ...]:
    if not task.settings.snapshots or task.page.settings.private:
        return ()
    suggested = {name: row.suggestions[0].selector for name, row in result.rows.items() if row.suggestions}
    page = visit.page.with_selectors(suggested)
    return tuple(_snapshot(page, document) for document in visit.documents)


def _snapshot(page: PageSpec, document: Document) -> Snapshot:
    method: Literal["xml", "html"] = "xml" if is_xml(document.root) else "html"
    markup = etree.tostring(document.root.getroottree(), method=method, encoding="unicode")
    return Snapshot(page, document.address, markup, f"text/{method}")
