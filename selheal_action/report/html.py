"""The review page: one file that shows each repair on the page that it was found on."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2
from markupsafe import Markup

from selheal_action.fetch.secrets import redact_tree
from selheal_action.page.document import parse
from selheal_action.report.html_boxes import Box, boxed
from selheal_action.report.plain import plain
from selheal_action.run.results import FieldResult, FileResult, RunResult, Snapshot
from selheal_action.scrub import scrub
from selheal_action.wording import rounded

# In the order that they are shown: first what needs a person.
FOR_REVIEW = ("broken", "review", "repaired")


@dataclass(frozen=True)
class Iframe:
    url: str
    html: str


@dataclass(frozen=True)
class PageSection:
    """One page that has fields to look at."""

    file: FileResult
    page: str
    rows: Sequence[FieldResult]
    frames: Sequence[Iframe]


def review_page(result: RunResult) -> str:
    script = _asset("page.js")
    return _template("page.html.jinja").render(
        result=result,
        sections=[section for file in result.files for section in _sections(file)],
        style=Markup(_asset("boxes.css") + _asset("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _sections(file: FileResult) -> Iterator[PageSection]:
    broken = [row for row in file.fields if row.status in FOR_REVIEW]
    for page in dict.fromkeys(row.page for row in broken):
        rows = sorted((row for row in broken if row.page == page), key=lambda row: FOR_REVIEW.index(row.status))
        yield PageSection(file, page, rows, [_frame(each, rows) for each in file.snapshots if each.page.name == page])


def _frame(snapshot: Snapshot, rows: Sequence[FieldResult]) -> Iframe:
    document = parse(snapshot.markup, content_type=snapshot.content_type)
    redact_tree(document.root)
    content = Markup(scrub(boxed(snapshot.page, document, _boxes(snapshot, rows))))
    style = Markup(_asset("boxes.css") + _asset("frame.css"))
    return Iframe(snapshot.url, _template("frame.html.jinja").render(content=content, style=style))


def _boxes(snapshot: Snapshot, rows: Sequence[FieldResult]) -> Iterator[Box]:
    for number, row in enumerate(rows):
        if row.new_selector is None:
            continue
        best = row.suggestions[0].selector if row.suggestions else snapshot.page.all_fields[row.field].selector
        yield Box(row.field, number, "adopted" if row.status == "repaired" else "suggested", best)
        for runner_up in row.suggestions[1:2]:
            yield Box(row.field, number, "runner-up", runner_up.selector)


def _asset(name: str) -> str:
    return files("selheal_action.report").joinpath("review", name).read_text(encoding="utf-8")


_environment = jinja2.Environment(
    loader=jinja2.FunctionLoader(_asset),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters["plain"] = lambda value: plain(str(value))
_environment.filters["rounded"] = rounded
_template = _environment.get_template
