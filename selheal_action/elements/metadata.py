"""What a page says of itself in JSON-LD and meta tags, and how well values agree with it."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from rapidfuzz.distance import Indel

from selheal_action.elements.shapes import spread, squash, whole_number
from selheal_action.page.document import Document, Element
from selheal_action.page.memo import memoized

_KEYS = {
    "title": "title headline name",
    "summary": "description alternativeheadline abstract",
    "body": "articlebody",
    "author": "author creator byl byline authors",
    "date": "datepublished published_time pubdate date publishdate publish_date pub_date datecreated dateposted "
    "uploaddate startdate issued",
    "updated": "datemodified modified_time updated_time lastmod last-modified modified",
    "image": "image thumbnailurl thumbnail",
    "caption": "caption",
    "tags": "keywords news_keywords tag tags",
    "section": "articlesection section recipecategory category genre",
    "site": "site_name application-name",
    "publisher": "publisher",
    "company": "brand hiringorganization",
    "price": "price lowprice amount",
    "rating": "ratingvalue",
    "comments": "commentcount",
    "reviews": "reviewcount ratingcount",
    "number": "sku isbn gtin gtin8 gtin12 gtin13 gtin14 mpn productid retailer_item_id",
    "seller": "seller",
    "colour": "color",
    "ingredients": "recipeingredient ingredients",
    "steps": "recipeinstructions",
    "total_time": "totaltime duration",
    "prep_time": "preptime",
    "cook_time": "cooktime",
    "yield": "recipeyield",
}
_FACT_OF = {key: fact for fact, keys in _KEYS.items() for key in keys.split()}
_DATES = ("date", "updated")
_DURATIONS = ("total_time", "prep_time", "cook_time")
_NUMBERS = ("price", "rating", "comments", "reviews", "yield")
_LISTS = ("author", "tags", "ingredients", "steps", "breadcrumb", "listed")
# Linked data about something other than the page's own item.
_OTHER_THINGS = re.compile("Organization|WebSite|Person|Breadcrumb|ListItem|ItemList|Navigation|Review$|Comment|Video")
_LIST_TYPES = {"BreadcrumbList": "breadcrumb", "ItemList": "listed"}
_INNER_KEYS = ("@graph", "mainEntity", "offers", "aggregateRating")
_NUMBER = re.compile(r"\d+")
_STAMP = re.compile(r"(\d{4})\D?(\d\d)\D?(\d\d)(?:\D{1,3}(\d\d):?(\d\d))?")
# Enough of a text to tell whether two agree, and of a page's statements to hold the useful ones.
_COMPARED = 300
_STATEMENTS = 6
_NESTING = 6


class Metadata:
    """Each fact has one or more statements, and each statement is a list of values."""

    def __init__(self, root: Element) -> None:
        self.statements: dict[str, list[list[str]]] = {}
        for fact, values in (*_linked_data(root), *_meta_tags(root)):
            if fact == "tags" and len(values) == 1:
                values = re.split("[,;、]", values[0])
            cleaned = [value for text in values if (value := squash(re.sub("<[^<>]*>", "", html.unescape(text))))]
            if cleaned and cleaned not in (known := self.statements.setdefault(fact, [])) and len(known) < _STATEMENTS:
                known.append(cleaned)

    def agreement(self, values: Sequence[str]) -> dict[str, float]:
        """For each fact stated, from 0 to 1."""
        shown = [squash(value[: _COMPARED * 2])[:_COMPARED] for value in values[:40]]
        size = sum(len(value) - value.count(" ") for value in values)
        numbers = [int(n[:9]) for n in _NUMBER.findall(values[0])] if len(values) < 3 and size < 70 else []
        return {
            fact: max(_agreement(fact, statement, shown, size, numbers) for statement in statements)
            for fact, statements in self.statements.items()
        }


@memoized
def metadata_of(document: Document) -> Metadata:
    return Metadata(document.root)


def _agreement(fact: str, stated: list[str], shown: list[str], size: int, numbers: list[int]) -> float:
    if fact in _DATES:
        return _same_moment(stated[0], numbers) if numbers else 0.0
    if fact in _DURATIONS:
        return _same_duration(stated[0], numbers) if numbers else 0.0
    if fact in _NUMBERS:
        return float(bool(numbers) and whole_number(shown[0]) == whole_number(stated[0]))
    if fact == "number":
        return float(len(shown) == 1 and size < 60 and len(stated[0]) > 3 and stated[0] in shown[0])
    if fact == "image":
        return max(_same_picture(one, shown[0]) for one in stated[:4]) if len(shown) < 3 and "/" in shown[0] else 0.0
    total = sum(map(len, stated))
    balance = min(size, total) / max(size, total)
    if fact in _LISTS or fact == "body":
        return _same_parts(stated, shown, balance)
    return _same_text(stated[0][:_COMPARED], "".join(shown)[:_COMPARED], balance) if balance > 0.15 else 0.0


def _same_text(stated: str, shown: str, balance: float) -> float:
    if shown in stated or stated.rstrip(".…") in shown:
        return 0.5 + balance / 2
    return Indel.normalized_similarity(stated, shown, score_cutoff=0.55) * (0.5 + balance / 2) * 0.9


def _same_parts(stated: list[str], shown: list[str], balance: float) -> float:
    """Part lists agree by what each holds of the other, their sizes and, least, their counts."""
    if balance < 0.1:
        return 0.0
    all_stated, all_shown = "".join(stated), "".join(shown)
    held = [value[len(value) // 4 :][:12] in all_stated for value in spread(shown, 8)]
    holds = [value[len(value) // 4 :][:12] in all_shown for value in spread(stated, 8)]
    overlap = max(sum(held) / len(held), sum(holds) / len(holds))
    return overlap * (0.3 + 0.5 * balance + 0.2 * (len(stated) == len(shown)))


def _same_moment(stated: str, numbers: list[int]) -> float:
    """Time zones move the hour, and sometimes the day, but seldom the minute."""
    stamp = _STAMP.search(stated)
    if not stamp:
        return 0.0
    year, day = int(stamp[1]), int(stamp[3])
    same_day = 1.0 if day in numbers else 0.5 if day - 1 in numbers or day + 1 in numbers else 0.0
    same_year = year in numbers or year % 100 in numbers
    same_minute = stamp[5] is not None and len(numbers) > 2 and int(stamp[5]) in numbers
    return same_day * (0.4 + 0.4 * same_year + 0.2 * same_minute)


def _same_duration(stated: str, numbers: list[int]) -> float:
    minutes = sum(int(n[:9]) * (60 if unit == "h" else 1) for n, unit in re.findall(r"(\d+)([hm])", stated))
    readings = {numbers[0] * 60 + numbers[1]} if len(numbers) == 2 else {numbers[0], numbers[0] * 60}
    return float(len(numbers) < 3 and minutes > 0 and minutes in readings)


def _same_picture(stated: str, shown: str) -> float:
    """One picture is served in many sizes, whose addresses share their longest parts."""
    if stated == shown:
        return 1.0
    one, other = (set(re.findall(r"[a-z0-9]{4,}", re.sub(r"^.*?//[^/]*|\?.*", "", a))) for a in (stated, shown))
    return 0.9 * sum(map(len, one & other)) / (max(sum(map(len, one)), sum(map(len, other))) or 1)


def _meta_tags(root: Element) -> Iterator[tuple[str, list[str]]]:
    found: dict[tuple[str, str], list[str]] = {}
    for element in root.iter("meta", "title"):
        if element.tag == "title":
            found.setdefault(("title", "<title>"), [element.text or ""])
            continue
        key = (element.get("property") or element.get("name") or element.get("itemprop") or "").lower()
        fact = _FACT_OF.get(re.split("[:.]|parsely-", key)[-1])
        if fact and key != "name":
            found.setdefault((fact, key), []).append(element.get("content") or "")
    for (fact, _), values in found.items():
        yield fact, values


def _linked_data(root: Element) -> Iterator[tuple[str, list[str]]]:
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json":
            try:
                yield from _facts_in(json.loads(script.text or "", strict=False), _NESTING)
            except (ValueError, RecursionError):
                continue


def _facts_in(thing: Any, nesting: int) -> Iterator[tuple[str, list[str]]]:
    if isinstance(thing, list) and nesting:
        for part in thing:
            yield from _facts_in(part, nesting - 1)
    elif isinstance(thing, dict) and nesting and (fact := _LIST_TYPES.get(str(thing.get("@type")))):
        yield fact, list(_texts(thing, "name", _NESTING))
    elif isinstance(thing, dict) and nesting and not _OTHER_THINGS.search(str(thing.get("@type"))):
        for key, value in thing.items():
            if key in _INNER_KEYS:
                yield from _facts_in(value, nesting - 1)
            elif fact := _FACT_OF.get(key.lower()):
                yield fact, list(_texts(value, "url" if fact == "image" else "name", _NESTING))


def _texts(value: Any, key: str, nesting: int) -> Iterator[str]:
    if isinstance(value, list) and nesting:
        for part in value:
            yield from _texts(part, key, nesting - 1)
    elif isinstance(value, dict) and nesting:
        inner = value.get("itemListElement") or value.get("text") or value.get(key) or value.get("item")
        yield from _texts(inner, key, nesting - 1)
    elif isinstance(value, str | int | float):
        yield str(value)
