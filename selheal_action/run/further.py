"""Which further pages `heal` may fetch to settle a repair that is in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from selheal_action.elements.shapes import spread
from selheal_action.fetch.targets import Target, is_saved
from selheal_action.fetch.url_shapes import links_like_own
from selheal_action.run.crawler import Crawler, Downloads, Followed, OpenedPage
from selheal_action.run.task import PageTask

FURTHER_PAGES = 3


@dataclass(frozen=True)
class FetchFurther:
    """A repair is in doubt, and these pages may settle it."""

    targets: Sequence[Target]


def spare_links(crawler: Crawler, task: PageTask, followed: Followed) -> Sequence[Target] | None:
    """The links of a `follow` or `feed` that were not sampled. None where no further page may be fetched."""
    page = task.page
    if task.settings.command != "heal" or page.settings.private:
        return None
    links = crawler.feed_links(task, page.sample + FURTHER_PAGES) if page.feed else followed
    return links[page.sample :] if isinstance(links, Sequence) else ()


def further_targets(task: PageTask, opened: OpenedPage, spare: Sequence[Target], revisited: Downloads) -> list[Target]:
    """Spread over a page's links, since those that stand together are often variants of one item."""
    if task.page.urls and opened.visit:
        pages = zip(opened.fetched, opened.visit.documents, strict=True)
        spare = [link for source, page in pages if not is_saved(source.url) for link in links_like_own(source, page)]
    known = {each.address for each in (*opened.fetched, *revisited)}
    fresh = {target.address: target for target in spare if target.address not in known and not is_saved(target.address)}
    return list(spread(list(fresh.values()), FURTHER_PAGES))
