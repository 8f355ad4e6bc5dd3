"""urlwatch and webchanges: one YAML document a job, whose first filter may be `css` or `xpath`, read by lxml."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.files.tools.collector import (
    Collector,
    Slot,
    Unsupported,
    Watched,
    css,
    literal,
    name_for,
    web_url,
    xpath,
)
from selheal_action.files.tools.yaml_file import YamlValue
from selheal_action.page.dialect import LXML
from selheal_action.page.selector import Selector

FIELD = "content"
_SELECTOR_KEYS = {"css": "selector", "xpath": "path"}
# These change the request, or act on the page before it is read.
_UNSUPPORTED = ("data", "wait_for", "wait_for_selector", "wait_for_function", "initialization_js", "init_script")


class _Filter(NamedTuple):
    kind: str
    value: YamlValue
    """Its argument. In the old form, `css:.rate,html2text`, the whole line."""
    is_old_form: bool = False

    @property
    def selects(self) -> bool:
        return self.kind in _SELECTOR_KEYS or self.kind.startswith("element-by-")


def recognises(documents: list[YamlValue]) -> bool:
    return any(job.get("url", "navigate", "command") and job.get("filter", "filters") for job in documents)


def read(documents: list[YamlValue], found: Collector) -> None:
    for job in documents:
        filters = list(_filters(job))
        if any(each.selects for each in filters):
            with found.attempt(job.line, job.label("name") or "job"):
                _job(job, filters, found)


def _filters(job: YamlValue) -> Iterator[_Filter]:
    if (filters := job.get("filter", "filters")) is None:
        return
    if filters.is_text:
        yield from (_Filter(part.partition(":")[0], filters, True) for part in filters.text.split(","))
        return
    for each in filters.items:
        kind = next(iter(each.node.entries), str(each.node.value))
        yield _Filter(kind, each.get(kind) or each)


def _job(job: YamlValue, filters: list[_Filter], found: Collector) -> None:
    first, *later = filters
    if not job.flag("enabled", default=True):
        raise Unsupported("it is not enabled")
    if "command" in job:
        raise Unsupported("it runs a command")
    if key := next(filter(job.get, _UNSUPPORTED), "method" if job.text_of("method").upper() not in ("", "GET") else ""):
        raise Unsupported(f"selheal can't follow its {key}")
    if first.kind not in _SELECTOR_KEYS:
        raise Unsupported("its first filter is not css or xpath")
    url = web_url(job.text_of("url", "navigate"))
    if query := urlencode({name: value.text for name, value in job.pairs("params")}):
        url += "?&"["?" in url] + query
    headers = job.headers()
    if cookies := "; ".join(f"{name}={value.text}" for name, value in job.pairs("cookies")):
        headers["Cookie"] = literal(cookies)
    name, chained = job.label("name") or name_for(url), [each for each in later if each.selects]
    watched = _field(first, heal=not chained)
    for each in chained:
        with found.attempt(each.value.line, f"{name}.{each.kind}"):
            raise Unsupported("it reads another filter's output, so that one gets suggestions but no repair")
    render = "navigate" in job or job.flag("use_browser")
    page = PageSpec(name, {}, urls=(url,), line=job.line, dialect=LXML)
    found.add(page, [watched], headers=headers, render=render, encoding=job.text_of("encoding"))


def _field(step: _Filter, *, heal: bool) -> Watched:
    options, written = step.value, step.value.get(_SELECTOR_KEYS[step.kind]) or step.value
    if options.get("namespaces"):
        raise Unsupported("selheal can't follow its namespaces")
    first, comma, rest = written.text.partition(",")

    def parsed(text: str, index: int | None = None) -> Selector:
        return css(text, LXML, index=index) if step.kind == "css" else xpath(text, LXML, index)

    def in_old_form(new: Selector) -> str:
        if "," in new.text:
            raise Unsupported("the new selector has a comma, which ends a filter in the one-line form. Use a list")
        return f"{step.kind}:{new.text}{comma}{rest}"

    index = options.number("skip") if options.number("maxitems") == 1 else None
    selector = parsed(first.partition(":")[2].strip() if step.is_old_form else written.text, index)
    exclude = (parsed(noise),) if (noise := options.text_of("exclude")) else ()
    slot = Slot(written.route, in_old_form) if step.is_old_form else Slot(written.route)
    slot = slot._replace(exclude=(*options.route, "exclude"))
    return Watched(FieldSpec(FIELD, selector, written.line, exclude=exclude, heal=heal), slot)
