"""Imported pages as a selector file's text. In a file that exists, only what the code decides is changed."""

from __future__ import annotations

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from selheal_action.files.python.chains import same
from selheal_action.files.source import LoadedFile
from selheal_action.files.spec import ITEM, FieldSpec, PageSpec
from selheal_action.files.yaml.scalars import scalar
from selheal_action.files.yaml.urls import holds_secret
from selheal_action.importing.fields import unused
from selheal_action.importing.pages import ImportedPage
from selheal_action.page.dialect import DIALECTS
from selheal_action.page.selector import XPATH_OPENINGS

_OPENING = """\
# Written by `selheal import`. Each selector stands in your Python, at its `source`:
#   selheal check    says whether it still yields its field
#   selheal heal     repairs it, there and here
# Rename fields and add settings as you like. After editing a selector in Python, import again.
# Commit the .lock.json beside this file too.
"""


def with_known_names(pages: Sequence[ImportedPage], file: LoadedFile) -> list[ImportedPage]:
    """Each page and field under the name that it already has in the file."""
    old, stale = file.source.pages, file.out_of_step()

    def scores(new: PageSpec, known: PageSpec) -> dict[tuple[str, str], int]:
        pairs = product(new.all_fields.values(), known.all_fields.values())
        return {(a.name, b.name): _match(a, b, (known.name, b.name) in stale) for a, b in pairs}

    specs = {page.spec.name: page.spec for page in pages}
    names = _paired(specs, old, {(a, b): sum(scores(specs[a], old[b]).values()) for a, b in product(specs, old)})
    own = {name: {field: field for field in spec.fields} for name, spec in specs.items()}
    for name, known in ((name, old[other]) for name, other in names.items() if other in old):
        own[name] = _paired(specs[name].fields, known.fields, scores(specs[name], known))
    renamed = []
    for page in pages:
        spec, new = page.spec, own[page.spec.name]
        follow = spec.follow and (names[spec.follow[0]], own[spec.follow[0]][spec.follow[1]])
        had = old[names[spec.name]].all_fields if names[spec.name] in old else {}
        fields = {new[name]: _renamed(field, new[name], had) for name, field in spec.fields.items()}
        if not spec.item and names[spec.name] in old and old[names[spec.name]].item:  # The list is broken today.
            fields = {name: replace(field, scope="page") for name, field in fields.items()}
        item = spec.item and _renamed(spec.item, ITEM, had)
        spec = replace(spec, name=names[spec.name], fields=fields, item=item, follow=follow)
        renamed.append(ImportedPage(spec, page.samples, {new.get(name, name): f for name, f in page.fields.items()}))
    return renamed


def selector_file(pages: Sequence[ImportedPage], old: LoadedFile | None, gone: Sequence[tuple[str, str]]) -> bytes:
    """`gone` has the old fields whose strings are no longer in the code."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    data = yaml.load(old.source.content.decode("utf-8-sig")) if old else CommentedMap(pages=CommentedMap())
    before = _dumped(yaml, data)
    for page in pages:
        known = old.source.pages.get(page.spec.name) if old else None
        _update_page(data["pages"].setdefault(_text(page.spec.name), CommentedMap()), page, known)
    for name, field in gone:
        _remove(data["pages"], name, field)
    text = _dumped(yaml, data)
    if old is None:
        return (_OPENING + text).encode()
    return (
        old.source.content
        if text == before
        else text.replace("\n", "\r\n" if b"\r\n" in old.source.content else "\n").encode()
    )


def _renamed(field: FieldSpec, name: str, known: Mapping[str, FieldSpec]) -> FieldSpec:
    """A repair may have other quotes in the code than in the file, which keeps its own."""
    is_same = name in known and same(field.selector, known[name].selector)
    text = known[name].selector.text if is_same else field.selector.text
    return replace(field, name=name, selector=replace(field.selector, text=text))


def _match(new: FieldSpec, old: FieldSpec, is_stale: bool) -> int:
    """A person edits the string or what is around it, and seldom both at once."""
    is_placed = bool(new.source) and new.source[-1:] == old.source[-1:]
    # While the old place still has its string, the same one elsewhere is another call's.
    is_written = new.selector.text == old.selector.text and (is_placed or is_stale or not old.source)
    reads_alike = (new.selector.attribute, new.selector.index) == (old.selector.attribute, old.selector.index)
    return 4 * is_placed + 6 * is_written + (reads_alike and (is_placed or is_written))


def _paired(new: Collection[str], old: Collection[str], scores: Mapping[tuple[str, str], int]) -> dict[str, str]:
    """For each new name, the old one that suits it best, or else one that is free."""
    names: dict[str, str] = {}
    for name, other in sorted(filter(scores.get, scores), key=lambda pair: -scores[pair]):
        if name in new and other in old and name not in names and other not in names.values():
            names[name] = other
    for name in new:
        names.setdefault(name, unused(name, {*old, *names.values()}))
    return names


def _update_page(entry: CommentedMap, page: ImportedPage, old: PageSpec | None) -> None:
    spec = page.spec
    if old is None:
        entry.update(_location(spec))
    elif holds_secret(list(spec.urls), dict(spec.settings.headers)) and not old.settings.private:
        entry.setdefault("private", True)
    if old and spec.item and not old.item:
        for name in old.fields.keys() - spec.fields.keys():
            _update_field(_own(entry["fields"], name), replace(old.fields[name], scope="page"), old.fields[name], "")
    if spec.dialect != (old.dialect if old else DIALECTS["parsel"]):
        entry["dialect"] = next(name for name, dialect in DIALECTS.items() if dialect == spec.dialect)
    for name, field in spec.all_fields.items():
        owner = entry if name == ITEM else entry.setdefault("fields", CommentedMap())
        known = old.all_fields.get(name) if old else None
        if known is None or _decided(known) != _decided(field):
            _update_field(_own(owner, name), field, known, page.fields[name].remark)


def _own(owner: CommentedMap, name: str) -> CommentedMap:
    """A field's long form, which no alias shares."""
    kept = owner.get(name)
    owner[_text(name)] = own = kept.copy() if isinstance(kept, CommentedMap) else CommentedMap()
    return own


def _location(spec: PageSpec) -> Iterator[tuple[str, Any]]:
    if spec.follow:
        yield "follow", _text(".".join(spec.follow))
    else:
        yield ("url", _text(spec.urls[0])) if len(spec.urls) == 1 else ("urls", list(map(_text, spec.urls)))
    if spec.settings.headers:
        yield "headers", {name: _text(value) for name, value in spec.settings.headers.items()}
    if spec.settings.render:
        yield "render", True


def _decided(field: FieldSpec) -> dict[str, Any]:
    """The keys that follow from the code. None stands for one that is left out."""
    selector, places = field.selector, list(map(str, field.source))
    needs_key = selector.is_xpath and not selector.text.startswith(XPATH_OPENINGS)
    return {
        "selector": None if needs_key else _text(selector.text),
        "xpath": _text(selector.text) if needs_key else None,
        "index": selector.index,
        "many": field.many or None,
        "scope": "page" if field.scope == "page" else None,
        "source": places[0] if len(places) == 1 else places or None,
    }


def _update_field(entry: CommentedMap, field: FieldSpec, old: FieldSpec | None, remark: str) -> None:
    for key, value in _decided(field).items():
        if value is None:
            entry.pop(key, None)
        elif entry.get(key) != value:
            entry[key] = value
    if field.optional and old is None:
        entry["optional"] = True
    if remark and "heal" not in entry:
        entry["heal"] = False
        entry.yaml_add_eol_comment(remark, "heal", column=0)


def _remove(pages: CommentedMap, name: str, field: str) -> None:
    """With its last field, a page goes."""
    if name in pages:
        (pages[name] if field == ITEM else pages[name]["fields"]).pop(field, None)
        if not pages[name]["fields"]:
            del pages[name]


def _text(text: str) -> str:
    return text if scalar(text) == text or not text.isprintable() else SingleQuotedScalarString(text)


def _dumped(yaml: YAML, data: Any) -> str:
    yaml.dump(data, text := io.StringIO())
    return text.getvalue()
