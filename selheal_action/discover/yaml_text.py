"""A first selector file as text, with comments that explain it to its new owner."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.files.yaml.scalars import scalar

_OPENING = """\
# Your scraper reads its selectors from this file, and selheal keeps them working:
#   selheal extract    prints the records
#   selheal check      says whether each selector still yields its field
#   selheal heal       repairs those that don't
# Commit the .lock.json beside it too. After adding a field, run `selheal baseline`.
pages:"""
_KINDS = {"list": "rows of records", "detail": "one item for each URL"}
_FLAGS = {"many": "all its matches, as a list", "optional": "its absence is no break"}
_TYPES = {"number": "a number", "price": "a number", "date": "an ISO 8601 date", "url": "an absolute URL"}
_INDENT = "  "


def selector_file(page: PageSpec, comments: Mapping[str, Sequence[str]]) -> bytes:
    """`comments` has lines to put above each field, which may hold a page's text."""
    lines = [f"{scalar(page.name)}:", *_indented(_page(page, comments))]
    return "\n".join([_OPENING, *_indented(lines), ""]).encode()


def _page(page: PageSpec, comments: Mapping[str, Sequence[str]]) -> Iterator[str]:
    if page.feed or len(page.urls) == 1:
        yield f"feed: {scalar(page.feed)}" if page.feed else f"url: {scalar(page.urls[0])}"
    else:
        yield from ("urls:", *_indented(f"- {scalar(url)}" for url in page.urls))
    if page.settings.render:
        yield "render: true  # loaded in a browser"
    if page.kind:
        yield f"kind: {page.kind}  # {_KINDS[page.kind]}"
    if page.item:
        yield f"item: {scalar(page.item.selector.text)}  # one record: the fields are read inside each"
    if page.next:
        yield f"next: {scalar(page.next)}  # `selheal extract --crawl` follows it through the whole list"
    yield "fields:"
    for name, field in page.fields.items():
        yield from _indented(f"# {_printable(comment)}" for comment in comments.get(name, ()))
        yield from _indented(_field(field))


def _field(field: FieldSpec) -> Iterator[str]:
    selector = scalar(field.selector.text)
    keys = [f"description: {scalar(field.description)}"] if field.description else []
    keys += [f"{flag}: true  # {meaning}" for flag, meaning in _FLAGS.items() if getattr(field, flag)]
    if field.type:
        keys.append(f"type: {field.type}  # extract gives {_TYPES[field.type]}. Remove this line for the page's text")
    if field.scope == "page":
        keys.append("scope: page  # read outside the records")
    if field.exclude:
        keys += ["exclude:  # noise inside the value", *_indented(f"- {scalar(each.text)}" for each in field.exclude)]
    if keys:
        yield from (f"{scalar(field.name)}:", *_indented([f"selector: {selector}", *keys]))
    else:
        yield f"{scalar(field.name)}: {selector}"


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (_INDENT + line for line in lines)


def _printable(text: str) -> str:
    """A line break would end the comment, and the rest of a page's text would be YAML."""
    return "".join(character if character.isprintable() else " " for character in text)
