"""`selheal extract --crawl`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess

from selheal_action.cli.console import complain, progress
from selheal_action.errors import FileError
from selheal_action.files.source import load_file
from selheal_action.report.records import Format, RecordWriter
from selheal_action.run.extract.crawl import Crawl
from selheal_action.run.results import Record
from selheal_action.run.scope import Only
from selheal_action.spider import SelectorSpider
from selheal_action.wording import counted

# By default Scrapy opens ports through which other programs can run code in it.
_SETTINGS = {"LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}


class _PrintingSpider(SelectorSpider):
    def note(self, message: str) -> None:
        complain(message)


class _Output:
    """Scrapy would only log what a signal's handler raises, so it is kept, and raised at the end."""

    def __init__(self, writer: RecordWriter, show: Callable[[str], None]) -> None:
        self.writer, self.show = writer, show
        self.pages = 0
        self.error: BaseException | None = None

    def on_response(self) -> None:
        self.pages += 1
        self.show(f"{counted(self.pages, 'page')}, {counted(self.writer.count, 'record')}")

    def on_item(self, item: Record, spider: SelectorSpider) -> None:
        try:
            click.echo(self.writer.add(item).encode(), nl=False)
        except OSError as error:
            self.error = error
            spider.stop()

    def on_error(self, failure: Any) -> None:
        self.error = failure.value

    def on_close(self, reason: str) -> None:
        if reason == "shutdown":
            self.error = KeyboardInterrupt()


def crawl_files(files: Sequence[Path], only: Only, form: Format, limit: int | None, *, keep_going: bool) -> int:
    crawls = []
    for path in files:
        try:
            crawls.append(Crawl(load_file(path), only, keep_going=keep_going))
        except FileError as error:
            complain("\n".join(map(str, (error, *error.more))))
    if not crawls:
        return 2
    writer = RecordWriter([column for each in crawls for column in each.columns], form)
    process = AsyncCrawlerProcess(_SETTINGS)
    crawler = process.create_crawler(_PrintingSpider)
    with progress() as show:
        output = _Output(writer, show)
        crawler.signals.connect(output.on_response, signals.response_received)
        crawler.signals.connect(output.on_item, signals.item_scraped)
        crawler.signals.connect(output.on_error, signals.spider_error)
        crawler.signals.connect(output.on_close, signals.spider_closed)
        click.echo(writer.opening().encode(), nl=False)
        running = process.crawl(crawler, crawls=crawls, limit=limit)
        process.start()
    click.echo(writer.closing().encode(), nl=False)
    if output.error:
        raise output.error
    running.result()
    assert isinstance(crawler.spider, SelectorSpider)
    return 2 if len(crawls) < len(files) else crawler.spider.exit_status
