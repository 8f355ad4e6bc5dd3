"""A selector file as a Scrapy spider. docs/crawling.md describes it."""

from __future__ import annotations

import asyncio
import math
import os
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import scrapy
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings

from selheal_action.errors import UsageError
from selheal_action.fetch.client import FetchLimits, HttpClient
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.links import site
from selheal_action.fetch.live import LiveFetcher
from selheal_action.fetch.results import Fetched, Unchecked
from selheal_action.fetch.secrets import redact
from selheal_action.files.digests import digest
from selheal_action.files.source import load_file
from selheal_action.report.plain import plain
from selheal_action.run.extract.crawl import Crawl, CrawlStep
from selheal_action.run.extract.records import gravest
from selheal_action.run.failures import explain
from selheal_action.run.results import Record
from selheal_action.run.scope import Only

__all__ = ["SelectorSpider"]

_SCHEME = "selheal"
# A site that turns away this many requests in a row wants no more.
MAX_REFUSALS = 20
_NO_REFUSAL = ("not found", "robots.txt", "refused", "limit", "not a page")
# selheal's own fetcher has these jobs, and no URL of the site's is in the request for them to act on.
_META = {"dont_obey_robotstxt": True, "dont_cache": True, "dont_retry": True, "allow_offsite": True}


class SelectorSpider(scrapy.Spider):
    """Set `selector_file` in a subclass. It, `limit` and `keep_going` can also be given with `scrapy crawl -a`."""

    name = "selheal"
    selector_file: str | os.PathLike[str] = ""
    limit: int | str | None = None
    keep_going: bool | str = False

    def __init__(self, *args: Any, crawls: Sequence[Crawl] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not (crawls or self.selector_file):
            raise UsageError("set the spider's selector_file.")
        keep_going = str(self.keep_going).lower() in ("true", "1", "yes")
        self._crawls = crawls or [Crawl(load_file(Path(self.selector_file)), Only(), keep_going=keep_going)]
        self._left = math.inf if self.limit is None else int(self.limit)
        self._refusals = 0
        self._is_over = False
        self.fetcher = Fetcher(LiveFetcher(HttpClient(FetchLimits(crawl_delay=math.inf))))

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        handlers = {**settings.getdict("DOWNLOAD_HANDLERS"), _SCHEME: f"{__name__}._Downloads"}
        settings.set("DOWNLOAD_HANDLERS", handlers, priority="cmdline")
        settings.set("SCHEDULER_MEMORY_QUEUE", "scrapy.squeues.FifoMemoryQueue", priority="spider")

    @property
    def exit_status(self) -> int:
        """As `selheal extract` would give it."""
        return gravest([crawl.exit_status() for crawl in self._crawls])

    def note(self, message: str) -> None:
        """Called for each broken field, and each URL that gave no records."""
        self.logger.warning("%s", plain(message))

    async def start(self) -> AsyncIterator[scrapy.Request]:
        for place, crawl in enumerate(self._crawls):
            for step in crawl.first_steps():
                yield self._request(place, step)

    def stop(self) -> None:
        """Give no more records, and end the crawl at the next page."""
        self._left = 0

    def closed(self, reason: str) -> None:
        self.fetcher.close()

    def _request(self, place: int, step: CrawlStep) -> scrapy.Request:
        """Its URL is only a digest, so that Scrapy's logs and stats hold no secret and no private link."""
        address = step.target.address
        name = digest(str(place), step.page, address, str(step.trail), str(step.again), length=32)
        # A list's next page waits for the links of this one, which keeps the queue short.
        priority = self._crawls[place].depth(step) + step.again
        url, meta = f"{_SCHEME}://{digest(site(address), length=12)}/{name}", {**_META, _SCHEME: (place, step)}
        return scrapy.Request(url, self._downloaded, errback=self._failed, priority=priority, meta=meta)

    def _downloaded(self, response: Response) -> Iterator[Record | scrapy.Request]:
        place, step = response.meta[_SCHEME]
        return self._harvest(place, step, response.meta.pop("result"))

    def _failed(self, failure: Any) -> Iterator[Record | scrapy.Request]:
        """Scrapy would only log it, and the URL must count as unread."""
        place, step = failure.request.meta[_SCHEME]
        return self._harvest(place, step, Unchecked(step.target.address, "network", redact(explain(failure.value))))

    def _harvest(self, place: int, step: CrawlStep, result: Fetched | Unchecked) -> Iterator[Record | scrapy.Request]:
        if self._is_over:
            return
        crawl = self._crawls[place]
        harvest = crawl.take(step, result)
        for note in harvest.notes:
            self.note(f"{crawl.file.source.path}: {note}")
        records = harvest.records[: int(min(self._left, len(harvest.records)))]
        self._left -= len(records)
        self._refusals = self._refusals + 1 if harvest.is_unread and not _is_own_fault(result) else 0
        self._is_over = self._left <= 0 or self._refusals >= MAX_REFUSALS
        if self._refusals >= MAX_REFUSALS:
            self.note(f"the crawl was stopped, since {MAX_REFUSALS} URLs in a row could not be read")
        yield from records
        if self._is_over:
            self.fetcher.close()  # or the requests that wait for their turn would be waited for
            raise CloseSpider("refused" if self._refusals >= MAX_REFUSALS else "limit")
        yield from (self._request(place, each) for each in harvest.steps)


def _is_own_fault(result: Fetched | Unchecked) -> bool:
    """Whether the URL failed for a reason that says nothing about the rest of its site."""
    return isinstance(result, Unchecked) and result.kind in _NO_REFUSAL


class _Downloads:
    """A download handler that fetches as every command does, so the rules on robots, secrets and networks are those."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, SelectorSpider)
        self._fetcher = crawler.spider.fetcher

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: scrapy.Request) -> Response:
        _, step = request.meta[_SCHEME]
        result = request.meta["result"] = await asyncio.to_thread(self._fetcher.fetch, step.target, again=step.again)
        # By the bodies that wait to be read, Scrapy knows when to stop downloading.
        return Response(request.url, body=result.content if isinstance(result, Fetched) else b"", request=request)

    async def close(self) -> None:
        self._fetcher.close()
