"""html2rss: a channel's URL, an `items` selector, and selectors that Nokogiri reads inside each item."""

from __future__ import annotations

import re
from dataclasses import replace

from selheal_action.files.spec import ITEM, FieldSpec, PageSpec
from selheal_action.files.tools.collector import Collector, Slot, Unsupported, Watched, css, literal, web_url, xpath
from selheal_action.files.tools.yaml_file import YamlValue
from selheal_action.page.dialect import NOKOGIRI

_PARAMETER = re.compile(r"%<(\w+)>[sd]|%\{(\w+)\}")


def recognises(documents: list[YamlValue]) -> bool:
    return any(
        "channel" in config and ("selectors" in config or "auto_source" in config) for _, config in _configs(documents)
    )


def read(documents: list[YamlValue], found: Collector) -> None:
    for name, config in _configs(documents):
        with found.attempt(config.line, name):
            _feed(name, config, documents[0], found)


def _configs(documents: list[YamlValue]) -> list[tuple[str, YamlValue]]:
    """A file is one feed, or has several under `feeds`."""
    if documents and (feeds := documents[0].get("feeds")):
        return list(feeds.entries.items())
    return [("feed", document) for document in documents[:1]]


def _feed(name: str, config: YamlValue, top: YamlValue, found: Collector) -> None:
    channel, selectors = config.get("channel"), dict(config.pairs("selectors"))
    if channel is None or "items" not in selectors:
        raise Unsupported("it has no channel, or no items selector")
    if channel.flag("json"):
        raise Unsupported("it reads JSON, not a web page")
    url = web_url(_filled(channel.text_of("url"), config))
    headers = {
        name: value
        for part in (top, config, channel)
        for name, value in part.headers(lambda value: literal(_filled(value.text, config))).items()
    }
    item, fields, before = _field(ITEM, selectors.pop("items")), list[Watched](), len(found.skipped)
    if item is None:
        raise Unsupported("it has no items selector")
    for key, entry in selectors.items():
        with found.attempt(entry.line, f"{name}.{key}"):
            if key == ITEM:
                raise Unsupported("selheal keeps this name for the items selector")
            fields += filter(None, [_field(key, entry)])
    # Nothing would show that a new item suits a field that was skipped.
    spec = replace(item.field, many=False, heal=len(found.skipped) == before)
    page = PageSpec(name, {}, spec, urls=(url,), line=channel.line, dialect=NOKOGIRI)
    render = (config.label("strategy") or top.label("strategy")) not in ("", "faraday", "auto")
    found.add(page, [item._replace(field=spec), *fields], headers=headers, render=render)


def _filled(text: str, config: YamlValue) -> str:
    defaults = {name: parameter.text_of("default") for name, parameter in config.pairs("parameters")}

    def default(found: re.Match[str]) -> str:
        if not (value := defaults.get(found[1] or found[2])):
            raise Unsupported(f"its parameter {found[1] or found[2]} has no default")
        return value

    return _PARAMETER.sub(default, text)


def _field(name: str, entry: YamlValue) -> Watched | None:
    """None for what reads nothing from the page: a list of other fields' names, a constant or a template."""
    extractor = entry.text_of("extractor") or "text"
    if extractor == "static" or not entry.node.entries:
        return None
    if extractor not in ("text", "html", "href", "attribute"):
        raise Unsupported(f"selheal does not know the extractor {extractor}")
    attribute = {"href": "href", "attribute": entry.text_of("attribute")}.get(extractor)
    if attribute == "":
        raise Unsupported("it names no attribute")
    if written := entry.get("selector"):
        selector = css(written.text, NOKOGIRI, attribute, 0 if attribute else None)
        return Watched(FieldSpec(name, selector, written.line, many=not attribute), Slot(written.route))
    if name == ITEM or (not attribute and "post_process" in entry):
        return None
    # It reads the item itself, so a new item must still give it its value.
    return Watched(FieldSpec(name, xpath(f"./@{attribute}" if attribute else ".", NOKOGIRI), entry.line))
