"""Whether a document is the kind of page that was recorded: and not a notice, or a video among articles."""

from __future__ import annotations

from selheal_action.elements.constants.template import Content, content_today, follow
from selheal_action.page.content import NOTICE_CHARACTERS
from selheal_action.page.memo import memoized
from selheal_action.ranking.query import key
from selheal_action.repair.rules.trial import Trial
from selheal_action.repair.sample import Sample

# A notice has a heading and a few lines, of this many bytes or more.
_NOTICE_TEXTS, _SENTENCE = 6, 24
# As a share of the shortest text that a field had.
_A_LINE = 0.1


@memoized
def shows_notice(sample: Sample) -> bool:
    """Whether the site's frame is there, with only a line or two where the page's content was."""
    baseline, fields = sample.visit.baseline, sample.page.fields
    if baseline is None or not baseline.content:
        return False
    required = [name for name in sample.queries if not fields[name].optional]
    working = [name for name in required if name in sample.familiar or Trial(sample, name).is_in_place]
    if any(_is_down_to_a_line(sample, name) for name in working) and not all(sample.found[n][0] for n in required):
        return True
    has_rows = baseline.kind == "list" and any(len(elements) > 2 for elements, _ in sample.found.values())
    if has_rows or len(working) > 1 or (working and (baseline.kind == "list" or _shows_old_value(sample, working[0]))):
        return False
    return any(_is_notice(each, bool(working)) for each in _contents(sample))


def is_another_kind(sample: Sample) -> bool:
    """It lacks a field altogether, and its content is built otherwise. A product that has sold out is the same kind."""
    baseline, fields = sample.visit.baseline, sample.page.fields
    if shows_notice(sample):
        return True
    absent = [name for name in fields if not fields[name].optional and not sample.found[name][0]]
    if not absent or baseline is None or not baseline.content:
        return bool(absent)
    if follow(sample.document, baseline.content)[1] + 1 < len(baseline.content):
        return True
    lacks_most = len(absent) * 2 > sum(not each.optional for each in fields.values())
    lacks_text = any(
        sample.queries[name].profile.traits["prose_recall"] > 0.5 for name in absent if name in sample.queries
    )
    return lacks_most or lacks_text or all(each.parts_kept < 0.5 for each in _contents(sample))


def _is_down_to_a_line(sample: Sample, name: str) -> bool:
    """A notice may stand in the text's own paragraph."""
    return sum(map(len, sample.found[name][1])) * sample.queries[name].profile.constants.get("brevity", 1) < _A_LINE


def _contents(sample: Sample) -> list[Content]:
    baseline = sample.visit.baseline
    return list(content_today(sample.document, baseline.content, is_list=baseline.kind == "list")) if baseline else []


def _is_notice(content: Content, keeps_a_field: bool) -> bool:
    """A notice may have its heading in the title's own markup, but then more must speak for it."""
    texts = len(content.texts)
    if not 0 < texts <= _NOTICE_TEXTS or sum(map(len, content.texts)) > NOTICE_CHARACTERS:
        return False
    if not keeps_a_field:
        has_figures = any(map(str.isdigit, "".join(content.texts)))
        return texts <= content.texts_before / (3 if has_figures else 1.5)
    has_sentence = len("".join(content.texts[1:]).encode(errors="replace")) > _SENTENCE
    return content.parts_kept <= 1 / 3 and texts <= content.texts_before / (1 if has_sentence else 3)


def _shows_old_value(sample: Sample, name: str) -> bool:
    value = key(sample.found[name][1][0])
    return len(value) > 8 and any(value in known for known in sample.queries[name].keys)
