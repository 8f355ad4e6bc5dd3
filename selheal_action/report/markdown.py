"""A result as Markdown: the pull request's text, and the job summary."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from selheal_action.errors import FileError
from selheal_action.repair.results import Suggestion
from selheal_action.report.markdown_text import VISIBLE_LIMIT, code, fit, link, prose, table
from selheal_action.run.results import PERSON, WORTH_SHOWING, FieldResult, FileResult, RunResult, repair_key
from selheal_action.wording import CUT, SAMPLES, abridged, counted, rounded

SUMMARY_LIMIT = 900_000  # bytes; a step's summary may have 1 MiB
SAMPLE_WIDTH = 90  # characters; about a line of a pull request
SUGGESTIONS = 3
CHOSEN = "a person's choice"
UNKNOWN = "–"
STATES = {"review": "needs review", "broken": "is broken", "new": "has no baseline yet"}
_TICKED = re.compile(r"^[-*] \[[xX]\] .*<!-- drop (\w+) -->\s*$", re.MULTILINE)


def pull_request_title(file: FileResult) -> str:
    recorded = sum(field.is_recorded_again for field in file.fields)
    parts = [f"repair {counted(changed, 'selector')}"] if (changed := len(_repaired(file)) - recorded) else []
    parts += [f"record {counted(recorded, 'field')} again"] if recorded else []
    return f"{' and '.join(parts).capitalize()} in {file.path.as_posix()}"


def pull_request_body(file: FileResult) -> str:
    repaired = _repaired(file)
    remaining = [text for _, text in troubles(file.fields)]
    eighth = VISIBLE_LIMIT // 8
    return "\n\n".join(
        part.strip()
        for part in (
            fit(_repairs_table(repaired), 3 * eighth),
            _verification(repaired),
            fit(map(_evidence, repaired), 2 * eighth),
            fit(["### Still needs a person\n", *remaining], eighth) if remaining else "",
            fit(_instructions(file, repaired), 2 * eighth - 400),
        )
        if part
    )


def dropped(body: str, fields: Iterable[FieldResult]) -> list[FieldResult]:
    """Those of a pull request's repairs whose "drop" box a person has ticked."""
    keys = set(_TICKED.findall(body))
    return [field for field in fields if _drop_key(field) in keys]


def troubles(
    fields: Iterable[FieldResult], options: Callable[[FieldResult], list[str]] | None = None
) -> Iterator[tuple[FieldResult, str]]:
    """A list item for each field that needs a person, and one for each page that could not be checked.

    `options` gives the lines that go under a field in place of its suggestions.
    """
    unchecked = set()
    for field in fields:
        if field.status == "unchecked" and field.page not in unchecked:
            unchecked.add(field.page)
            yield field, f"- The page {code(field.page)} could not be checked{_because(field.reasons)}"
        elif field.status in STATES:
            state = f"- {_name(field)} ({code(field.old_selector)}) {STATES[field.status]}"
            compared = {"Before": field.before_values, "Now": field.broken_values} if field.broken_values else {}
            values = [f"  - {label}: {_samples(each, field)}" for label, each in compared.items() if each]
            page = [f"  - Page: {link(field.url)}"] if field.url else []
            suggestions = options(field) if options else [suggested(each, field) for each in worth_showing(field)]
            yield field, "\n".join([state + _because(field.reasons), *page, *values, *suggestions])


def worth_showing(field: FieldResult) -> list[Suggestion]:
    return [each for each in field.suggestions if each.confidence >= WORTH_SHOWING][:SUGGESTIONS]


def waiting(field: FieldResult, why: str) -> str:
    """A list item for a repair that is in no pull request."""
    change = f"{code(field.old_shown)} to {code(field.new_shown)}"
    change = "recording it again" if field.is_recorded_again else f"{change}, confidence {confidence_of(field)}"
    return f"- {_name(field)} has a repair ({change}) but no pull request{_because([why])}"


def unusable(error: FileError) -> str:
    return f"- This file can't be used{_because([str(error)])}"


def summary(result: RunResult, preface: Sequence[str] = ()) -> str:
    """The whole run. `preface` is Markdown that goes under the counts."""
    headline = ", ".join(f"{count} {status}" for status, count in result.counts.most_common()) or "no fields"
    blocks = [f"## selheal: {headline}\n", *preface]
    for file in result.files:
        lines = [*_repairs_table(_repaired(file)), ""] if _repaired(file) else []
        lines += [unusable(file.error)] if file.error else []
        lines += [text for _, text in troubles(file.fields)]
        if lines:
            blocks += [f"\n### {code(file.path.as_posix())}\n", *lines]
    return fit(blocks, SUMMARY_LIMIT) + "\n"


def _repaired(file: FileResult) -> list[FieldResult]:
    return [field for field in file.fields if field.status == "repaired"]


def _verification(repaired: Sequence[FieldResult]) -> str:
    commands = {field.verified_by for field in repaired}
    command = commands.pop() if len(commands) == 1 else None
    return f"{code(abridged(command, SAMPLE_WIDTH, ()))} passed with these repairs in place." if command else ""


def _repairs_table(repaired: Sequence[FieldResult]) -> list[str]:
    header = ("Field", "Old selector", "New selector", "Last good", "Broken", "After", "Confidence")
    return table(header, map(_repair_row, repaired), numbers_from=3)


def _repair_row(field: FieldResult) -> list[str]:
    counts = (field.before_count, field.broken_count, field.after_count)
    return [
        _name(field),
        code(field.old_shown),
        "the same, recorded again" if field.is_recorded_again else code(field.new_shown),
        *(UNKNOWN if count is None else str(count) for count in counts),
        confidence_of(field),
    ]


def _evidence(field: FieldResult) -> str:
    # Not side by side: a list moves on between two runs, and pairs would suggest that one value became the other.
    samples = {"Before": field.before_values, "Old selector now": field.broken_values, "After": field.after_values}
    reasons = list(field.reasons)
    if field.chooser_confidence is not None:
        reasons.append(f"{field.chooser} gave its choice {rounded(field.chooser_confidence)}")
    lines = [f"- Page: {link(field.url)}"] if field.url else []
    lines += [f"- {label}: {_samples(values, field)}" for label, values in samples.items() if values]
    lines += [f"- Why{_because(reasons)}"] if reasons else []
    return "\n".join([f"#### {_name(field)}\n", *lines, ""]) if lines else ""


def _samples(values: Sequence[str], field: FieldResult) -> str:
    """The first value, and as many more as fit on its line."""
    fitting = sum(width <= SAMPLE_WIDTH for width in accumulate(map(len, values[:SAMPLES])))
    shown = (abridged(value, SAMPLE_WIDTH - len(CUT), field.values) for value in values[: max(1, fitting)])
    return " · ".join(map(code, shown))


def suggested(suggestion: Suggestion, field: FieldResult) -> str:
    return f"  - Suggestion: {described(suggestion, field)}"


def described(suggestion: Suggestion, field: FieldResult) -> str:
    facts = f"count {suggestion.count}, confidence {rounded(suggestion.confidence)}"
    facts += "".join(f", exclude {code(each.text)}" for each in suggestion.exclude)
    facts += "" if suggestion.is_pickable else ", failed verification"
    return f"{code(suggestion.label)} ({facts}) {_samples(suggestion.values, field)}".rstrip()


def _instructions(file: FileResult, repaired: Sequence[FieldResult]) -> Iterator[str]:
    yield "<details><summary>How to correct, drop or reject a repair</summary>\n"
    yield (
        f"To **correct** one, edit its line of {code(file.path.as_posix())} on this branch"
        f"{', and its string in the Python' * file.has_code}. "
        "Once you commit here, selheal no longer changes the branch.\n"
    )
    yield "To **reject** them all, close this pull request. These same repairs are not offered again.\n"
    yield "To **drop** just one, tick it. The next run removes it permanently, so merge after that run.\n"
    for field in repaired:
        yield f"- [ ] Drop {_name(field)} <!-- drop {_drop_key(field)} -->"
    yield "\n</details>"


def _drop_key(field: FieldResult) -> str:
    return repair_key(field.page, field.field, field.old_selector, field.new_label)


def _name(field: FieldResult) -> str:
    return code(f"{field.page}.{field.field}")


def _because(reasons: Sequence[str]) -> str:
    return ": " + "; ".join(prose(reason.rstrip(".")) for reason in reasons) + "." if reasons else "."


def confidence_of(repair: FieldResult) -> str:
    figure = [] if repair.confidence is None else [rounded(repair.confidence)]
    return ", ".join(figure + [CHOSEN] * (repair.chooser == PERSON)) or UNKNOWN
