"""`discover`: from a feed, or a few articles, to ranked selectors for their body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from selheal_action.choosers.prompts import mark_bodies
from selheal_action.choosers.protocol import HIGHEST_MARK, LOWEST_MARK, Chooser
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.discover.articles import Article
from selheal_action.discover.bodies import Body, find_bodies
from selheal_action.discover.particulars import particulars
from selheal_action.errors import ChooserError
from selheal_action.fetch import feeds
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.links import sample
from selheal_action.fetch.results import Unchecked, examine
from selheal_action.fetch.targets import written
from selheal_action.files.spec import FieldSpec, PageSpec, Settings
from selheal_action.files.yaml.urls import holds_secret
from selheal_action.run.init import new_files
from selheal_action.run.threads import Threads

PAGE = "article"


@dataclass(frozen=True)
class Discovery:
    page: PageSpec
    articles: Sequence[Article] = ()
    bodies: Sequence[Body] = ()
    skipped: Sequence[str] = ()
    notes: Sequence[str] = ()


def discover(
    addresses: Sequence[str], most: int, path: Path | None, chooser: ChooserSettings, *, render: bool
) -> Discovery:
    """With `path`, pages are fetched as they will be for a selector file there, under its folder's defaults."""
    place = path or Path("unsaved")
    urls = tuple(dict.fromkeys(new_files.as_written(address, place) for address in addresses))
    settings = Settings(render=render, private=holds_secret(list(urls), {}))
    page = PageSpec(PAGE, {}, kind="detail", urls=urls, settings=settings)
    with Fetcher() as fetcher:
        found = _read(new_files.settled(page, path) if path else page, fetcher, most, place)
    bodies, notes = find_bodies(found.articles), []
    if found.page.settings.private and chooser.name != "local":
        notes = [f"{chooser.name} was not asked, since the pages are private"]
    elif bodies and (model := chooser.connect()):
        try:
            bodies = _marked(model, found.articles, bodies)
        except ChooserError as error:
            notes.append(f"{error}. The local ranking is used")
        notes.append(f"{model.name}: {model.usage}")
    return replace(found, bodies=bodies, notes=[*found.notes, *notes])


def save(found: Discovery, path: Path) -> PageSpec:
    """Write the best body selector, with whatever else can be told of the articles that it hits."""
    body, page = found.bodies[0], found.page
    articles = [article for article, hit in zip(found.articles, body.hits, strict=True) if hit]
    fields = {each.name: each for each in particulars(articles, private=page.settings.private)}
    fields["body"] = FieldSpec("body", body.selector, description="The text of the article", exclude=body.noise)
    page = replace(page, fields=fields, urls=() if page.feed else tuple(a.document.address for a in articles))
    content, visit = new_files.draft(page, {}, [article.document for article in articles], path)
    new_files.save(path, content, visit)
    return page


def _read(page: PageSpec, fetcher: Fetcher, most: int, place: Path) -> Discovery:
    """One URL is a feed, unless it turns out to be a page."""
    notes = []
    if len(page.urls) == 1:
        as_feed = replace(page, urls=(), feed=page.urls[0])
        entries = feeds.entries(fetcher.fetch(written(as_feed, place)[0]))
        if not isinstance(entries, Unchecked):
            taken = {target.address for target in sample([entry.target for entry in entries], most)}
            return _articles(as_feed, [entry for entry in entries if entry.target.address in taken], fetcher)
        if entries.kind not in ("not a page", "script-only shell"):
            return Discovery(page, skipped=[str(entries)])
        notes.append(f"{entries}. It is read as one article")
    found = _articles(page, [feeds.Entry(target, "", "") for target in written(page, place)], fetcher)
    return replace(found, notes=notes)


def _articles(page: PageSpec, entries: Sequence[feeds.Entry], fetcher: Fetcher) -> Discovery:
    unnamed = page.settings.private and page.feed  # a private feed's links are part of its text
    articles, skipped = [], []
    for entry, result in zip(entries, Threads().map(fetcher.fetch, [e.target for e in entries]), strict=True):
        if isinstance(document := examine(result), Unchecked):
            skipped.append(f"one of the feed's links: {document.kind}" if unnamed else str(document))
        else:
            articles.append(Article(document, entry.title, entry.summary))
    return Discovery(page, articles, skipped=skipped)


def _marked(model: Chooser, articles: Sequence[Article], bodies: Sequence[Body]) -> list[Body]:
    """The model's marks count for half of each score, so that text on a page can't alone lift a poor candidate."""
    marks = [_marks(model, article, [body.texts[n] for body in bodies]) for n, article in enumerate(articles)]
    marked = (
        replace(body, mark=mark, score=(body.score + (mark - LOWEST_MARK) / (HIGHEST_MARK - LOWEST_MARK)) / 2)
        for body, mark in zip(bodies, map(fmean, zip(*marks, strict=True)), strict=True)
    )
    return sorted(marked, key=lambda body: -body.score)


def _marks(model: Chooser, article: Article, texts: Sequence[str]) -> list[float]:
    distinct = sorted(set(texts) - {""})
    title = article.title or article.profiler.index.value(article.headline)
    marks = dict(zip(distinct, mark_bodies(model, title, article.summary, distinct), strict=True))
    return [marks.get(text, LOWEST_MARK) for text in texts]
