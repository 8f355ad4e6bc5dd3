"""Changes to the texts that say what a value is: its label, its unit and its column's header."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from selheal_action.elements.labels import header_text, paired
from selheal_action.elements.names import words
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import spread, squash
from selheal_action.page.text import tidy, visible_text
from selheal_action.ranking.query import key
from selheal_action.repair.rules.trial import Trial

_NAMES = {"before": "label", "after": "unit or note", "column": "column header", "opening": "label"}


def _relabelled(trial: Trial) -> Iterator[tuple[str, str, str]]:
    """The place of each label that is now another, and its text before and now."""
    for place, was in trial.old_labels.items():
        now = trial.observed.labels.get(place, "")
        same = squash(now).rstrip(":：") == squash(was).rstrip(":：")
        if not same and was not in trial.values[0]:
            yield place, was, now


def _worded(trial: Trial, place: str, was: str, now: str) -> str:
    if trial.sample.page.settings.private:
        return f"its {_NAMES[place]} has changed"
    return f'its {_NAMES[place]} is "{now}", and was "{was}"' if now else f'it has lost its {_NAMES[place]} "{was}"'


def label_moved(trial: Trial) -> str | None:
    """The old label is still there, on something else."""
    for place, was, now in _relabelled(trial):
        nearby = map(trial.observed.stored, _labels_nearby(trial, place))
        if place != "opening" and (now or place != "column") and was in nearby and not has_known_values(trial):
            return _worded(trial, place, was, now)
    return None


def _labels_nearby(trial: Trial, place: str) -> Iterator[str]:
    element = trial.elements[0]
    if place == "column":
        table = next(element.iterancestors("table"), None)
        return iter(()) if table is None else filter(None, map(header_text, islice(table.iter("th"), 200)))
    holder = next(element.iterancestors("table", "dl", "ul"), None) if len(trial.values) == 1 else None
    holder = trial.observed.boxes[0] if holder is None else holder
    leaves = (each for each in islice(holder.iter("*"), 400) if tidy(each.text or "") and len(each) < 2)
    is_figure = any(map(str.isdigit, trial.values[0]))
    texts = ((each, visible_text(each)) for each in leaves if element not in each.iterancestors())
    others = (each for each, text in texts if text not in trial.values[0] and any(map(str.isdigit, text)) >= is_figure)
    return filter(None, (paired(each)[place == "after"] for each in others))


def has_known_values(trial: Trial) -> bool:
    known = {key(value) for value in spread(trial.values, 200)}
    return any(len(keys) > 2 and len(keys & known) * 2 > len(keys) for keys in trial.query.keys)


def new_label(by_place: bool) -> Callable[[Trial], str | None]:
    def check(trial: Trial) -> str | None:
        for place, was, now in _relabelled(trial) if trial.goes_by_place == by_place else ():
            if (
                now
                and place in ("before", "column")
                and not _is_reworded(trial, was, now)
                and not has_known_values(trial)
            ):
                return _worded(trial, place, was, now)
        return None

    return check


def new_opening(trial: Trial) -> str | None:
    for place, was, now in _relabelled(trial):
        if now and place == "opening" and not _is_reworded(trial, was, now):
            return _worded(trial, place, was, now)
    return None


def first_label(trial: Trial) -> str | None:
    """`Price:` before a price says nothing new. `Delivery:` does, and so does a label of another kind of field."""
    if not trial.old.constants or "before" in trial.old.labels or trial.old.label:
        return None
    now = trial.observed.labels.get("before", "")
    if not now.endswith((":", "：")) or _is_reworded(trial, "", now) or has_known_values(trial):
        return None
    roles = roles_in(words(now))
    if trial.observed.is_price and roles == {"price"} and not trial.query.role:
        return None
    if roles or (trial.observed.is_price and not trial.is_in_place):
        return f'it now has the label "{now}", and had none'
    return None


def first_unit(trial: Trial) -> str | None:
    """A price by the month or by the kilogram is another price."""
    had_none = trial.old.constants and "after" not in trial.old.labels and trial.old.traits["priced"] > 0.5
    if (
        had_none
        and not any("/" in mask for mask in trial.old.masks)
        and trial.observed.labels.get("after", "")[:1] == "/"
    ):
        return "its prices are now followed by a unit that they are counted in"
    return None


def _is_reworded(trial: Trial, was: str, now: str) -> bool:
    query, found = trial.query, words(now)
    # `Valid from` and `Valid until` share a word, and each has one of its own.
    before = words(was)
    is_extended = bool(found & before) and (found <= before or before <= found)
    return bool(
        is_extended
        or (found - before) & {*query.described_words, *trial.old.words}
        or roles_in(found) & (roles_in(words(was)) | {query.role})
    )


def label_of_another(trial: Trial) -> str | None:
    """A label may be reworded. One that the page already had, for something else, was not."""
    for place, was, now in _relabelled(trial):
        is_synonym = roles_in(words(was)) & roles_in(words(now))
        if place != "after" and trial.query.backdrop.showed(now) and not is_synonym:
            return _worded(trial, place, was, now)
    return None
