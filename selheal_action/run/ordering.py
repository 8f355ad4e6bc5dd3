"""The order in which a selector file's pages are visited."""

from __future__ import annotations

from collections.abc import Collection
from itertools import zip_longest

from selheal_action.fetch.links import site
from selheal_action.files.spec import PageSpec, SelectorFile
from selheal_action.run.scope import Only


def waves(file: SelectorFile, only: Only, saved_pages: Collection[str]) -> list[list[PageSpec]]:
    """The pages to visit, with those that they follow. A wave needs only the waves before it."""
    depths: dict[str, int] = {}

    def depth(page: PageSpec) -> int:
        follows = page.follow[0] if page.follow and page.name not in saved_pages else None
        return depths.setdefault(page.name, depth(file.pages[follows]) + 1 if follows else 0)

    for page in file.pages.values():
        if only.fields_of(page):
            depth(page)
    levels = sorted(set(depths.values()))
    return [_interleaved([file.pages[name] for name in depths if depths[name] == level]) for level in levels]


def followers(file: SelectorFile, page: PageSpec) -> tuple[PageSpec, ...]:
    return tuple(other for other in file.pages.values() if other.follow and other.follow[0] == page.name)


def _interleaved(pages: list[PageSpec]) -> list[PageSpec]:
    """One page of each site in turn, so that the threads do not all queue for the same one."""
    by_site: dict[str, list[PageSpec]] = {}
    for page in pages:
        by_site.setdefault(site(page.feed or next(iter(page.urls), "")), []).append(page)
    return [page for turn in zip_longest(*by_site.values()) for page in turn if page]
