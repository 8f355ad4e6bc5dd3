"""What can change of a field's constants, each with the words that a report says it in."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import islice
from math import log, log1p, nan
from statistics import fmean
from typing import NamedTuple

from selheal_action.elements.constants.markup import is_dearer, pieces
from selheal_action.elements.constants.values import currency
from selheal_action.elements.labels import outermost, paired
from selheal_action.elements.metadata import metadata_of
from selheal_action.elements.names import words
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import is_url, mask, spread
from selheal_action.page.document import Element
from selheal_action.page.text import tidy
from selheal_action.ranking.query import key
from selheal_action.repair.familiar import has_usual_markup
from selheal_action.repair.rules.label_changes import (
    first_label,
    first_unit,
    has_known_values,
    label_moved,
    label_of_another,
    new_label,
    new_opening,
)
from selheal_action.repair.rules.trial import Trial

# In bytes: longer than `Now` or `From`, in any script.
_PHRASE = 14
# Recommendations come in a row or two.
A_FEW = 12
_OPENING = re.compile(r"[^\W\d_]{2}[^\d:#]*[:#]")
_INTRODUCED = "new text comes before the list, as it does before recommendations"
_REPEATS = "one value now comes in many rows"
_ROWS_LEFT = "it misses values in its own markup, in other rows"
_CUT_SHORT = "its values are now cut short with an ellipsis"


class Change(NamedTuple):
    name: str
    check: Callable[[Trial], str | None]
    """Says what has changed, in words for a report."""
    disowns: bool = False
    """Whether the right values may well be in other elements. If not, these are the field's, and they are spoilt."""


def _rise(measure: str, by: float, said: str, also: Callable[[Trial], bool] | None = None) -> Callable[..., str | None]:
    """A measure that the baseline lacks is unknown, and has not risen."""

    def check(trial: Trial) -> str | None:
        before = trial.old.constants.get(measure)
        risen = before is not None and trial.observed.measures.get(measure, 0) - before >= by
        return said if risen and (also is None or also(trial)) else None

    return check


def _is_single(trial: Trial) -> bool:
    return len(trial.values) == 1


def _is_cut_column(trial: Trial) -> bool:
    return len(trial.values) > 2 and _was_longer(trial)


def _was_longer(trial: Trial) -> bool:
    """A site may always have cut its texts: as it did some of the recorded ones, or at a length that none reached."""
    if trial.old.constants["ellipsis"] > 0.1:
        return log1p(fmean(map(len, trial.values))) < trial.old.traits["length"] - 0.3
    return log1p(max(map(len, trial.values))) < trial.old.traits["longest"] + 0.1


def _was_number(trial: Trial) -> bool:
    traits = trial.old.traits
    return traits["digits"] > 0.25 and traits["address"] < 0.5 and not (_was_date(trial) or _opens_as_before(trial))


def _opens_as_before(trial: Trial) -> bool:
    """A code after its label may be of any length."""
    value, opening = trial.values[0], _OPENING.match(trial.query.earlier[0][0]) if trial.query.earlier else None
    return opening is not None and value.startswith(opening[0]) and any(map(str.isdigit, value))


def _was_date(trial: Trial) -> bool:
    """A date may be given in words, and be the same in every row."""
    return trial.old.traits["dated"] > 0 or trial.old.traits["clock"] > 0 or trial.query.role in ("date", "updated")


def _was_varied(trial: Trial) -> bool:
    """Prices, dates and counts are often the same. Names and links are not."""
    traits = trial.old.traits
    return (
        traits["distinct"] >= 0.9
        and max(trial.old.counts) > 3
        and (traits["digits"] < 0.15 or bool(trial.old.accessor.attribute and traits["address"] > 0.5))
    )


def _is_one_value(trial: Trial) -> bool:
    value, was_varied = trial.values[0], trial.old.traits["distinct"] > 0.8 and max(trial.old.counts) > 3
    is_figure = any(map(str.isdigit, value)) and not trial.observed.accessor.attribute
    return (
        trial.observed.measures["repeated"] > 0.9
        and was_varied
        and not (is_figure or _was_date(trial) or _was_shown(trial))
    )


def _partly_repeats(trial: Trial) -> bool:
    return _was_varied(trial) and not _is_one_value(trial)


def _repeats_in_new_markup(trial: Trial) -> bool:
    """A badge has come before the value in some rows, and the others are as they were."""
    if not _partly_repeats(trial):
        return False
    commonest = max(trial.values[:200], key=trial.values[:200].count)
    private, pairs = trial.sample.page.settings.private, list(zip(trial.elements, trial.values, strict=True))
    same, rest = ([each for each, value in pairs if (value == commonest) == wanted] for wanted in (True, False))
    # Or it has the value's very markup, and only there do two such elements, or two URLs, stand together.
    has_twin = partial(_has_twin, set(trial.observed.rows))
    for has_another in (has_twin, partial(_has_other_url, trial.observed.accessor.attribute)):
        if len(same) > 1 and all(map(has_another, same)) and not (rest and all(map(has_another, rest))):
            return True
    as_before = (bool(each) and has_usual_markup(trial.old, each, private=private) for each in (same, rest))
    return list(as_before) == [False, True]


def _has_twin(rows: Collection[Element], element: Element) -> bool:
    following = None if element in rows else element.getnext()
    return following is not None and (following.tag, following.get("class")) == (element.tag, element.get("class"))


def _has_other_url(read: str, element: Element) -> bool:
    return bool(read) and any(is_url(value) and value != element.get(read) for value in element.values())


def _ends_a_phrase(trial: Trial) -> str | None:
    """The price stood alone. An amount in running text is about something else, such as free delivery."""
    if not (trial.old.constants and _is_single(trial) and trial.observed.is_price) or "before" in trial.old.labels:
        return None
    outer = outermost(trial.elements[0])
    parent = outer.getparent()
    phrase = tidy(parent.text or "") if parent is not None and outer.getprevious() is None else ""
    is_phrase = len(phrase.encode(errors="replace")) > _PHRASE and phrase[-1] not in ":："
    if is_phrase and "price" not in roles_in(words(phrase)) and not (trial.is_in_place or _was_shown(trial)):
        return "its amount ends a phrase, where the price stood alone"
    return None


def _has_whole_text(trial: Trial) -> bool:
    """In an attribute of the element, or of one just in or around it."""
    for element, value in spread(list(zip(trial.elements, trial.values, strict=True)), 8):
        near = (*islice(element.iter("*"), 4), *islice(element.iterancestors(), 2))
        cut = value.rstrip(".…] ")
        if cut != value and any(len(text) > len(value) and text.startswith(cut) for e in near for text in e.values()):
            return True
    return False


def _same_currency(trial: Trial) -> bool:
    earlier = trial.query.earlier
    is_same = not earlier or currency(trial.values[0]) in ("", currency(earlier[0][0]))
    return is_same and len(trial.values) > 3 and trial.old.traits["priced"] > 0.5


def _is_short_text(trial: Trial) -> bool:
    return _is_single(trial) and trial.old.traits["length"] < log(100)


def _is_long_text(trial: Trial) -> bool:
    return _is_single(trial) and not _is_short_text(trial) and _was_longer(trial)


def _one_piece_is_as_before(trial: Trial) -> bool:
    """A date has gained an age, or a number a sort key."""
    element, value = trial.elements[len(trial.elements) // 2], trial.values[len(trial.values) // 2]
    masks = trial.old.masks
    return (
        trial.old.traits["numbered"] > 0.9
        and mask(value) not in masks
        and any(mask(p) in masks for p in pieces(element))
    )


def _is_another_item_s(trial: Trial) -> bool:
    return trial.observed.is_price and not trial.is_in_place and not _was_shown(trial)


def _was_shown(trial: Trial) -> bool:
    return any(key(trial.values[0]) in known for known in trial.query.keys)


def _is_labelled_anew(trial: Trial) -> bool:
    """`Price:` and `Now` say that it is still the price, unless a lower one stands by it."""
    has_first_label = _is_single(trial) and "before" not in trial.old.labels and paired(trial.elements[0])[0]
    if has_first_label and is_dearer(trial.observed.boxes[0], trial.values[0]):
        return True
    labels = [text for place, text in trial.observed.labels.items() if text != trial.old.labels.get(place)]
    return any(not roles_in(words(text)) & {"price", "former"} for text in labels) and not has_known_values(trial)


def _is_list(trial: Trial) -> bool:
    baseline = trial.sample.visit.baseline
    return baseline is not None and baseline.kind == "list" and not _was_shown(trial)


def _has_new_line(trial: Trial) -> bool:
    is_no_longer = len(trial.values) < min(trial.old.counts) or len(trial.values) <= A_FEW
    return _is_list(trial) and is_no_longer and trial.observed.measures["lines"] > trial.old.constants.get("lines", nan)


def _left_none(trial: Trial) -> bool:
    """A selector that always took only some rows goes on doing so."""
    return not any(trial.old.constants.get(name) for name in ("same_left", "numbers_left"))


def _is_needed(trial: Trial) -> bool:
    return _left_none(trial) and not trial.query.field.optional


def _length_share(trial: Trial) -> float:
    """Of the shortest text that the field had."""
    return sum(map(len, trial.values)) * trial.old.constants.get("brevity", nan)


def _had_more(trial: Trial) -> bool:
    """A field that was one paragraph may be meant to be just the first."""
    return max(trial.old.counts) > 1 or trial.old.traits["descendants"] > 1


def _is_counted(trial: Trial) -> bool:
    return trial.offered is None and trial.goes_by_place and not trial.is_redesigned


def _is_far_shorter(trial: Trial) -> bool:
    return _length_share(trial) < 0.4


def _same_text_cut(trial: Trial) -> str | None:
    opening = key(trial.values[0])
    is_same = len(opening) > 40 and any(key(values[0]) == opening for values in trial.query.earlier)
    return "its text starts as it did, and now ends far sooner" if is_same and _length_share(trial) < 0.6 else None


def _other_json(trial: Trial) -> str | None:
    before = set(trial.old.keys)
    now = set(trial.observed.keys) if before else before
    types = {key for key in before if key.startswith("@type=")}
    return "its JSON describes something else" if types - now or len(before & now) * 2 < len(before) else None


def _same_everywhere(trial: Trial) -> str | None:
    """Only what the selector finds can be compared from page to page."""
    samples, earlier = trial.run.visit.samples if trial.run else (), trial.old.values
    if (
        len(samples) < 2
        or len({each[0] for each in earlier}) < max(len(earlier), 2)
        or trial.old.traits["digits"] > 0.15
    ):
        return None
    differ = len({sample.document.address for sample in samples}) > 1
    if differ and all(sample.found[trial.name][1] == trial.values for sample in samples):
        return "every sampled page now gives the same value"
    return None


def _contradicted(trial: Trial) -> str | None:
    agreed = [fact for fact in ("title", "price") if trial.old.facts.get(fact, 0) >= 0.9]
    if (
        not agreed
        or not _is_single(trial)
        or trial.values[0] in (trial.sample.document.root.findtext(".//title") or "")
    ):
        return None
    stated = metadata_of(trial.sample.document).agreement(trial.values)
    if any(stated.get(fact, 1) < 0.3 for fact in agreed):
        return "it no longer agrees with what the page's metadata states"
    return None


CHANGES = (
    # The values together.
    Change("unfilled", _rise("unfilled", 0.05, "it gives a template's placeholder, not a value")),
    Change("blank", _rise("blank", 0.75, "its values are only punctuation, with no letter or digit")),
    Change("digitless", _rise("digitless", 0.75, "its values were numbers, and are not now", _was_number)),
    Change("zero", _rise("zero", 0.9, "its values are all zero", lambda trial: trial.observed.is_price)),
    Change("epoch", _rise("epoch", 0.9, "its dates are all the first day of 1970, which stands for no date")),
    Change("whole", _rise("whole", 0.9, "all of its prices have lost their decimals", _same_currency)),
    Change("not email", _rise("not_email", 0.5, "its values are no longer e-mail addresses")),
    Change("whole elsewhere", _rise("ellipsis", 0.05, _CUT_SHORT, _has_whole_text)),
    Change("ellipses", _rise("ellipsis", 0.4, _CUT_SHORT, _is_cut_column)),
    Change("ellipsis", _rise("ellipsis", 1, "its value now ends in an ellipsis", _is_short_text)),
    Change("long ellipsis", _rise("ellipsis", 1, "its text now ends in an ellipsis", _is_long_text)),
    Change("garbled", _rise("garbled", 0.15, "its text is garbled, as by a wrong encoding")),
    Change("lost letters", _rise("lost_letters", 0.15, "some of its letters have become question marks")),
    Change("stand-in", _rise("stand_in", 1, "its images now keep their real URL in another attribute"), disowns=True),
    Change("dead URL", _rise("dead_url", 0.1, "its URLs are now scripts or inline placeholders"), disowns=True),
    Change("one path", _rise("one_path", 1, "its URLs now differ only in their query"), disowns=True),
    Change("one host", _rise("one_host", 1, "its URLs led to many sites, and now lead to one"), disowns=True),
    Change("twice", _rise("twice", 0.5, "each value comes twice in its element"), disowns=True),
    Change("list twice", _rise("list_twice", 1, "its list of values comes twice"), disowns=True),
    Change("one value", _rise("repeated", 0.5, "its values were different, and are now all one", _is_one_value)),
    Change("badge", _rise("repeated", 0.05, _REPEATS, _repeats_in_new_markup)),
    Change("repeated", _rise("repeated", 0.15, _REPEATS, _partly_repeats)),
    Change("same everywhere", _same_everywhere),
    Change("other JSON", _other_json),
    Change("same text cut", _same_text_cut),
    # Inside the element.
    Change("glued", _rise("glued", 0.05, "digits from two elements run together in its value"), disowns=True),
    Change("cut number", _rise("cut_number", 0.05, "its number goes on in the next element")),
    Change("hidden inside", _rise("hidden_inside", 0.5, "its value now includes hidden text"), disowns=True),
    Change("echo", _rise("echo", 0.5, "its element now holds a shortened copy of the value too"), disowns=True),
    Change("cut title", _rise("cut_title", 0.5, "its values are cut short, and whole in their title attribute")),
    Change("grown", _rise("in_pieces", 0.5, "its value has gained a second part", _one_piece_is_as_before)),
    # Around it.
    Change("hidden", _rise("hidden", 0.01, "it now includes hidden elements")),
    Change("label moved", label_moved, disowns=True),
    Change("label of another", label_of_another, disowns=True),
    Change("new label by place", new_label(True)),
    Change("new label", new_label(False)),
    Change("new opening", new_opening),
    Change("first label", first_label),
    Change("first unit", first_unit, disowns=True),
    Change("newcomer", _rise("amounts", 1, "there is now a second price, and a label on this one", _is_labelled_anew)),
    Change("undercut", _rise("undercut", 0.1, "a lower price now follows it, as in a sale")),
    Change("in a phrase", _ends_a_phrase),
    Change("another item", _rise("follows_link", 1, "it is now next to a link to another page", _is_another_item_s)),
    Change("introduced", _rise("headings", 1, _INTRODUCED, _has_new_line)),
    Change("new heading", _rise("headings", 1, _INTRODUCED, _is_list)),
    Change("new line", _rise("lines", 1, _INTRODUCED, _is_list)),
    Change("contradicted", _contradicted),
    # What is left over, or should be.
    Change("many rows left", _rise("same_left", 0.3, _ROWS_LEFT, _left_none), disowns=True),
    Change("rows left", _rise("same_left", 0.04, _ROWS_LEFT, _left_none), disowns=True),
    Change("numbers left", _rise("numbers_left", 0.04, "other rows have such numbers in other markup", _left_none)),
    Change("texts left", _rise("texts_left", 0.04, "other rows have a text in its place, in other markup", _is_needed)),
    Change("records left", _rise("records_left", 0.1, "it misses records that are in other markup", _is_needed)),
    Change("prose left", _rise("prose_left", 0.3, "more paragraphs follow, which it does not match", _had_more)),
    Change("prose before", _rise("prose_before", 1, "a paragraph now comes before it, unmatched", _is_counted)),
    Change("gated", _rise("gated", 1, "its text is far shorter, and ends at a box with a link", _is_far_shorter)),
    Change("bare rows", _rise("bare_rows", 1, "some of its rows are only headings")),
    Change("offsite rows", _rise("offsite_rows", 1, "some of its rows lead to another site, as adverts do")),
)
