"""A result as lines for a terminal. A healthy file takes one line, so that trouble stands out among a thousand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from selheal_action.page.text import tidy
from selheal_action.run.results import FieldResult, FileResult, RunResult, Status
from selheal_action.wording import CUT, SAMPLES, abridged, rounded

COLOURS: dict[Status, str] = {
    "ok": "green",
    "repaired": "cyan",
    "review": "yellow",
    "broken": "red",
    "new": "yellow",
    "unchecked": "magenta",
}
DETAIL = "    "
SAMPLES_WIDTH = 84


class Line(NamedTuple):
    """Its text may come from a page, and is not yet safe to print."""

    text: str
    colour: str | None = None


def lines(result: RunResult, *, recording: bool = False) -> Iterator[Line]:
    """When `recording`, the fields that work are shown too: from now on, those values count as right."""
    for file in result.files:
        yield from _file(file, recording)
    if len(result.files) > 1:
        unusable = sum(file.error is not None for file in result.files)
        errors = f"; {unusable} with an error" if unusable else ""
        yield Line(f"{len(result.files)} selector files: {_tally(result.counts, recording)}{errors}")


def samples(values: Sequence[str], beside: Sequence[str] = ()) -> str:
    shown, others = [tidy(value) for value in values[:SAMPLES]], [tidy(value) for value in (*values, *beside)]
    most = SAMPLES_WIDTH // max(len(shown), 1)
    return ", ".join(
        f'"{value if len(value) <= most + len(CUT) else abridged(value, most, others)}"' for value in shown
    )


def _file(file: FileResult, recording: bool) -> Iterator[Line]:
    if not file.fields:
        return
    counts = Counter(row.status for row in file.fields)
    yield Line(f"{file.path}: {_tally(counts, recording)}", COLOURS["ok"] if set(counts) == {"ok"} else None)
    for page, row in {row.page: row for row in file.fields if row.status == "unchecked"}.items():
        yield Line(f"  {'unchecked':<9}  {page}", COLOURS["unchecked"])
        yield from _reasons(row)
    for row in file.fields:
        if row.status not in ("ok", "unchecked"):
            yield from _field(row)
        elif row.status == "ok" and recording:
            found = f"(count {row.after_count})  {samples(row.after_values)}"
            yield Line(f"  {'recorded':<9}  {row.page}.{row.field}  {found}".rstrip())
    for note in file.notes:
        yield Line(f"  {'note':<9}  {note}")


def _field(row: FieldResult) -> Iterator[Line]:
    counts = {"before": row.before_count, "now": row.broken_count, "after": row.after_count}
    facts = [f"line {row.line}"]
    if row.status != "new":
        facts.append("count " + ", ".join(f"{count} {when}" for when, count in counts.items() if count is not None))
    if row.confidence is not None:
        facts.append(f"confidence {rounded(row.confidence)}")
    yield Line(f"  {row.status:<9}  {row.page}.{row.field}  ({'; '.join(facts)})", COLOURS[row.status])
    details = {
        "selector": row.old_shown,
        "new" if row.status == "repaired" else "suggestion": row.new_shown,
        "before": samples(row.before_values, row.values),
        "now": samples(row.broken_values, row.values),
        "after" if row.new_selector else "values": samples(row.after_values, row.values),
    }
    yield from (Line(f"{DETAIL}{label:>10}  {text}") for label, text in details.items() if text)
    yield from _reasons(row)


def _reasons(row: FieldResult) -> Iterator[Line]:
    for index, reason in enumerate(row.reasons):
        yield Line(f"{DETAIL}{'' if index else 'why':>10}  {reason}")


def _tally(counts: Mapping[Status, int], recording: bool) -> str:
    names = {status: "recorded" if recording and status == "ok" else status for status in COLOURS}
    return ", ".join(f"{counts[s]} {name}" for s, name in names.items() if counts[s]) or "no fields"
