"""Home Assistant's `scrape` and `multiscrape`: a resource, and sensors that Beautiful Soup reads from it.

A selector belongs to the file that it stands in, so each included file has its own baseline and its own repairs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote_plus

from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.files.tools.collector import Collector, Slot, Unsupported, Watched, css, literal, name_for, web_url
from selheal_action.files.tools.home_assistant_tags import Includes, variable
from selheal_action.files.tools.yaml_file import YamlValue
from selheal_action.page.dialect import SOUP, Dialect
from selheal_action.page.selector import Selector

_RESOURCE, _SELECT = ("resource", "resource_template"), ("select", "select_list")
# The keys under which an included file can hold a scraper. Only their includes are read.
_LEADS_ON = re.compile(r"(?:scrape|multiscrape|sensor|homeassistant|packages)(?: .*)?")
_TEMPLATE = re.compile(r"\{[{%#]")
_UNSUPPORTED = ("form_submit", "payload", "payload_template", "username", "password")
# Packages within packages. It ends an include that leads back to its own file.
_MAX_DEPTH = 8


def recognises(documents: list[YamlValue]) -> bool:
    return bool(documents) and documents[0].path in files(documents)


def files(documents: list[YamlValue]) -> list[Path]:
    """The files that hold this one's selectors: itself, and those that it includes."""
    includes = Includes(documents[0].path, documents)
    found = (sensor.path for scraper in _scrapers(documents, includes) for _, sensor in _sensors(scraper, includes))
    return list(dict.fromkeys([*found, *(tag.path for tag in includes.missed)]))


def read(documents: list[YamlValue], found: Collector) -> None:
    path = documents[0].path
    includes = Includes(path, documents)
    for scraper in _scrapers(documents, includes):
        if sensors := [(name, sensor) for name, sensor in _sensors(scraper, includes) if sensor.path == path]:
            line = (scraper if scraper.path == path else sensors[0][1]).line
            with found.attempt(line, scraper.label("name") or sensors[0][0]):
                _page(scraper, sensors, line, found)
    for tag in (tag for tag in includes.missed if tag.path == path):
        with found.attempt(tag.line, f"{tag.node.tag} {tag.node.value}"):
            raise Unsupported("it is missing, or outside the configuration's folder")


def _scrapers(documents: list[YamlValue], includes: Includes) -> list[YamlValue]:
    """A file of sensors alone gets its resource from the configuration that includes it."""
    if any(item.label(*_SELECT) and not item.get(*_RESOURCE) for document in documents for item in document.items):
        documents = includes.main()
    return [scraper for document in documents for scraper in _under(document, includes, 0)]


def _under(value: YamlValue, includes: Includes, depth: int, *, in_packages: bool = False) -> Iterator[YamlValue]:
    for item in includes.expanded(value) if depth < _MAX_DEPTH else ():
        if item.get(*_RESOURCE):
            yield item
            continue
        for key, entry in item.entries.items():
            # A package may have any name, but of what it includes only some keys matter.
            is_package = entry.node.entries or (in_packages and value.path == item.path)
            if _LEADS_ON.fullmatch(key) or is_package:
                yield from _under(entry, includes, depth + 1, in_packages=key == "packages")


def _sensors(scraper: YamlValue, includes: Includes) -> Iterator[tuple[str, YamlValue]]:
    def listed(holder: YamlValue, *keys: str) -> list[YamlValue]:
        return [item for key in keys if (entry := holder.get(key)) for item in includes.expanded(entry)]

    # In the older form, `platform: scrape`, a sensor has its own resource.
    for sensor in [scraper, *listed(scraper, "sensor", "binary_sensor")]:
        name = sensor.label("unique_id", "name") or "sensor"
        attributes = [(f"{name}.{each.label('name')}", each) for each in listed(sensor, "attributes")]
        yield from (
            (label, each) for label, each in [(name, sensor), *attributes] if any(key in each for key in _SELECT)
        )


def _page(scraper: YamlValue, sensors: list[tuple[str, YamlValue]], line: int, found: Collector) -> None:
    is_get = scraper.text_of("method").upper() in ("", "GET")
    if key := next(filter(scraper.get, _UNSUPPORTED), "" if is_get else "method"):
        raise Unsupported(f"selheal can't follow its {key}")
    if (dialect := SOUP.get(scraper.text_of("parser") or "lxml")) is None:
        raise Unsupported("selheal does not know its parser")
    resource = scraper.get(*_RESOURCE) or scraper
    url = _sent(resource) if _is_secret(resource) else web_url(_sent(resource))
    name = scraper.label("name") or (str(resource.node.value) if _is_secret(resource) else name_for(url))
    for key, value in scraper.pairs("params"):
        url += f"{'?&'['?' in url]}{quote_plus(key)}={_sent(value) if _is_secret(value) else quote_plus(_sent(value))}"
    settings = {"headers": scraper.headers(_sent), "encoding": scraper.text_of("encoding")}
    fields = []
    for label, sensor in sensors:
        with found.attempt(sensor.line, f"{name}.{label}"):
            fields.append(_field(label, sensor, dialect))
    private = any(map(_holds_secret, [scraper, *(sensor for _, sensor in sensors)]))
    found.add(PageSpec(name, {}, urls=(url,), line=line, dialect=dialect), fields, private=private, **settings)


def _field(name: str, sensor: YamlValue, dialect: Dialect) -> Watched:
    if (written := sensor.get(*_SELECT)) is None:
        raise Unsupported("its selector is empty")
    index = None if written.route[-1] == "select_list" else sensor.number("index")
    selector = css(_untemplated(written), dialect, sensor.text_of("attribute"), index)
    return Watched(FieldSpec(name, selector, written.line), Slot(written.route, _spell))


def _spell(selector: Selector) -> str:
    if _TEMPLATE.search(selector.text):
        raise Unsupported("Home Assistant would run the new selector as a template")
    return selector.native


def _untemplated(value: YamlValue) -> str:
    if _TEMPLATE.search(value.text):
        raise Unsupported(f"its {value.route[-1]} is a template")
    return value.text


def _sent(value: YamlValue) -> str:
    return f"${{{variable(str(value.node.value))}}}" if _is_secret(value) else literal(_untemplated(value))


def _is_secret(value: YamlValue) -> bool:
    return value.node.tag == "!secret"


def _holds_secret(value: YamlValue) -> bool:
    inner = value.items if isinstance(value.node.value, list) else value.entries.values()
    return _is_secret(value) or any(map(_holds_secret, inner))
