"""urlwatch and webchanges: one YAML document a job, whose first filter may be `css` or `xpath`, read by lxml."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from selheal_action.files import disk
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

# Each tool's own configuration, which it keeps beside its jobs. Only webchanges merges a mapping with its default.
_CONFIGS = {"urlwatch.yaml": False, "config.yaml": True}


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
    defaults, merges = _job_defaults(documents[0].path)
    for own in documents:
        job = _with_defaults(own, defaults, merges=merges) if defaults else own
        filters = list(_filters(job))
        if any(each.selects for each in filters):
            with found.attempt(job.line, job.label("name") or "job"):
                if not own.get("filter", "filters"):
                    raise Unsupported("its filter is in job_defaults, where other jobs share it")
                _job(job, filters, found)


def _job_defaults(jobs: Path) -> tuple[YamlValue | None, bool]:
    for name in sorted(_CONFIGS, key=lambda name: _CONFIGS[name] != (jobs.stem == "jobs")):
        content = disk.read(path := jobs.with_name(name)) or b""
        documents = YamlValue.documents(content, path) if b"job_defaults" in content else []
        if defaults := next(filter(None, (each.get("job_defaults") for each in documents)), None):
            return defaults, _CONFIGS[name]
    return None, False


def _with_defaults(job: YamlValue, defaults: YamlValue, *, merges: bool) -> YamlValue:
    """The job's own keys come first, then those for its kind, then those for all."""
    entries = {key: value.node for key, value in job.entries.items()}
    kind = "browser" if _is_rendered(job) else "url" if "url" in job else "command"
    for section in filter(None, map(defaults.get, (kind, "all"))):
        for key, default in section.entries.items():
            own = entries.setdefault(key, default.node)
            if merges and own.entries:
                spelled = str.lower if key == "headers" else str
                names = set(map(spelled, own.entries))
                lacking = {name: node for name, node in default.node.entries.items() if spelled(name) not in names}
                entries[key] = replace(own, value=own.entries | lacking)
    return replace(job, node=replace(job.node, value=entries))


def _is_rendered(job: YamlValue) -> bool:
    return "navigate" in job or job.label("use_browser").lower() not in ("", "false", "no", "off")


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
    skips = first.value.number("skip") and first.value.number("maxitems") != 1
    watched = _field(first, heal=not (chained or skips))
    if skips:
        with found.attempt(first.value.line, f"{name}.skip"):
            raise Unsupported("all matches are checked, so its selector gets suggestions but no repair")
    for each in chained:
        with found.attempt(each.value.line, f"{name}.{each.kind}"):
            raise Unsupported("it reads another filter's output, so that one gets suggestions but no repair")
    if (render := _is_rendered(job)) and (agent := job.text_of("useragent")):
        headers["User-Agent"] = literal(agent)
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
