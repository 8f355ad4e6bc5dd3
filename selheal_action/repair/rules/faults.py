"""Rules against values that are spoilt: too few, repeated, struck out, cut short or mixed with others."""

from __future__ import annotations

from itertools import islice
from math import expm1

from selheal_action.elements.index import identity
from selheal_action.elements.labels import path
from selheal_action.elements.profiler import Candidate
from selheal_action.elements.relations import share_inside
from selheal_action.elements.roles import roles_in
from selheal_action.elements.shapes import spread
from selheal_action.elements.visibility import STRIKING_TAGS, takes_struck
from selheal_action.files.profile import Profile
from selheal_action.page.accessor import OWN, TEXT
from selheal_action.page.text import visible_text
from selheal_action.repair.computed import lost_input
from selheal_action.repair.familiar import has_usual_tags
from selheal_action.repair.reading import failed_check
from selheal_action.repair.rules.label_changes import has_known_values
from selheal_action.repair.rules.trial import Trial
from selheal_action.vocabulary.money import AMOUNT
from selheal_action.wording import counted

# An optional field is broken when it filled this share of the records and now fills none.
USUALLY_FILLED = 0.5
# A required field that filled every record may miss a few, but not more than a quarter.
_ALWAYS_FILLED = 0.75
_FEW = 2
_ROWS = 48
# In characters. A shorter text is the value with its label and its unit.
_SENTENCE = 24
# At most one different URL in five.
_PLACEHOLDER = 0.2
# As a logarithm, about 150 characters. Longer text has links and emphasis, and comes in pieces, anyway.
_SHORT = 5
_NEIGHBOURS = 2
# `29/03/2026` has the form of a relative URL, and more digits than one.
_DATE_DIGITS = 0.66


def fails_checks(trial: Trial) -> str | None:
    if (run := trial.run) is None:
        return None
    return failed_check(run.page, trial.sample.visit.kind, trial.name, run.reading.matches[trial.name], run.document)


def lost_inputs(trial: Trial) -> str | None:
    return lost_input(trial.run, trial.name) if trial.run and trial.is_computed else None


def underfilled(trial: Trial) -> str | None:
    before = trial.old.traits["fill"]
    if trial.run is None or not trial.run.page.in_records(trial.name) or not before >= USUALLY_FILLED:
        return None
    records = trial.run.reading.records
    filled = len([record for record in records if record.fields[trial.name]])
    least = _ALWAYS_FILLED if before == 1 and not trial.query.field.optional else before * USUALLY_FILLED
    if len(records) - filled > _FEW and filled < least * len(records):
        return f"it fills {filled} of {counted(len(records), 'record')}, and filled {before:.0%} of them"
    return None


def out_of_step(trial: Trial) -> str | None:
    """The same for a list with no item, whose rows are counted by the fields that filled them all too."""
    sample, counts, filled = trial.sample, trial.old.counts, len(trial.values)
    is_list = sample.visit.baseline is not None and sample.visit.baseline.kind == "list" and not sample.page.item
    if not is_list or trial.query.field.optional or min(counts, default=0) <= _FEW:
        return None
    in_step = (name for name in sample.familiar - {trial.name} if sample.visit.profiles[name].counts == counts)
    rows = min((len(sample.found[name][0]) for name in in_step), default=0)
    if rows - filled > _FEW and filled < _ALWAYS_FILLED * rows:
        return f"it fills {filled} of the list's {rows} rows, and filled them all"
    return None


def nested(trial: Trial) -> str | None:
    if trial.new.traits["nested"] and not trial.old.traits["nested"] > 0:
        return "its matches lie inside one another, so values come twice"
    return None


def unclosed(trial: Trial) -> str | None:
    if trial.old.constants.get("unclosed") == 0 and trial.observed.measures.get("unclosed"):
        return "an end tag is missing, so this parser runs a value together with the next"
    return None


def placeholder_urls(trial: Trial) -> str | None:
    before, now = trial.old.traits, trial.new.traits
    repeats = now["distinct"] <= _PLACEHOLDER or (now["icon"] - before["icon"] > 0.4 and now["distinct"] < 0.7)
    # Some rows may always have had a placeholder, but not all of them.
    all_one = len(trial.values) > 2 * _FEW and len(set(trial.values)) == 1 and before["distinct"] > _PLACEHOLDER
    if (
        before["address"] > 0.5
        and before["digits"] < _DATE_DIGITS
        and ((before["distinct"] > 0.5 and repeats) or all_one)
    ):
        return "many of its URLs are the same one, as placeholders are"
    return None


def struck_out(trial: Trial) -> str | None:
    """A field may be the former price itself. With no baseline, the user's own selector says what is wanted."""
    old = trial.old
    if old.traits["struck"] > 0 or not (trial.has_baseline or trial.offered):
        return None
    if not takes_struck(trial.sample.document, trial.elements, trial.values) or STRIKING_TAGS.intersection(old.tags):
        return None
    if trial.query.role == "former" or "former" in roles_in(trial.query.name_words.union(old.words) - {"regular"}):
        return None
    return "it includes a price that is struck out or marked as the former one"


def two_prices(trial: Trial) -> str | None:
    before = trial.old.traits
    if before["priced"] > 0.5 and trial.new.traits["prices"] > max(before["prices"], 1):
        return "a value holds two prices, where there was one"
    return None


def no_amount(trial: Trial) -> str | None:
    """When a price goes, its label or "Sold out" is left in markup that is named for it."""
    was_price = trial.old.traits["priced"] > 0.5 and trial.old.traits["numbered"] > 0.9
    if trial.offered and was_price and not any(map(str.isdigit, "".join(trial.values[:_ROWS]))):
        return "it has no amount, and the field was a price"
    return None


def another_field(trial: Trial) -> str | None:
    """One element can't serve two fields that were apart."""
    own, cores, fields = trial.candidate, trial.index.cores, trial.sample.page.fields
    for name, other in sorted(trial.others.items()):
        if name in trial.old.relations:
            apart = not any(trial.old.relations[name][:2])
        else:
            apart = bool(trial.offered) and fields[name].selector != trial.query.field.selector
        shared = {cores[i] for i in own.members} & {cores[i] for i in other.members}
        if apart and own.accessor == other.accessor and len(shared) * 2 > len(own.members) and not _opens(trial, other):
            return f"these are the elements of {name}"
    return None


def _opens(trial: Trial, other: Candidate) -> bool:
    """A summary may rightly become the first paragraph of the text, if it is still marked as the summary."""
    new, role = trial.new, trial.query.role
    is_marked = role in roles_in(frozenset(new.words + new.near_words)) or new.facts.get(role or "", 0) >= 0.6
    return role == "summary" and len(other.members) > 2 * len(trial.values) and is_marked


def cut_short(trial: Trial) -> str | None:
    if _is_cut_short(trial.old, trial.new) and not _is_whole_amount(trial):
        return "part of its text is in child elements, which it does not read"
    return None


def _is_whole_amount(trial: Trial) -> bool:
    """A price in the same form as before may gain a badge, but neither its cents nor a second price."""
    if not (trial.old.traits["priced"] > 0.5 and set(trial.new.masks) <= set(trial.old.masks)):
        return False
    added = (visible_text(child) for element in spread(trial.elements, 8) for child in element.iterchildren("*"))
    return not any(AMOUNT.search(text) or text.strip(".,").isdigit() for text in added)


def a_piece(trial: Trial) -> str | None:
    """Where a value is now part own text and part child, the child is no more whole than the rest."""
    whole = trial.replaced
    if whole is None or whole == trial.candidate or not _is_cut_short(trial.old, trial.sample.profiler.describe(whole)):
        return None
    inside = share_inside(trial.index, trial.candidate.members, whole.members)
    return "it is only the part of each value that moved into a child element" if inside else None


def a_box(trial: Trial) -> str | None:
    """Each value was one text. A box that holds a badge or a second date in some rows is not the value."""
    if not trial.offered or trial.old.constants.get("in_pieces") != 0 or trial.candidate.accessor != TEXT:
        return None
    index = trial.index
    cores = [index.cores[i] for i in spread(trial.candidate.members, _ROWS)]
    boxes = sum(trial.sample.profiler.landmarks.own[i] <= 1 < index.lasts[i] - i for i in cores)
    is_short = trial.old.traits["length"] < _SHORT
    if is_short and 0 < boxes < len(cores) / 2 and not has_known_values(trial):
        return "in some rows it holds a second text beside the value"
    return None


def in_a_sentence(trial: Trial) -> str | None:
    """The earlier value is there, and so is much that the scraper never got."""
    was_one = max(trial.old.counts, default=0) == 1
    if not (trial.offered and was_one) or len(trial.values) > 1 or trial.candidate.accessor.attribute:
        return None
    now = trial.values[0]
    for was in (values[0] for values in trial.query.earlier):
        before, found, after = now.partition(was)
        is_inside = before and after if len(was) <= _SENTENCE else not before
        if found and is_inside and len(now) > max(expm1(trial.old.traits["longest"]) * 3, _SENTENCE):
            return "the earlier value is only a small part of its text"
    return None


def _is_cut_short(old: Profile, new: Profile) -> bool:
    was_whole = old.accessor == new.accessor == OWN and old.traits["length"] < _SHORT and old.traits["own_text"] == 1
    return was_whole and new.traits["own_text"] < 1


def swallows_headline(trial: Trial) -> str | None:
    before = trial.old.traits
    swallows = trial.new.traits["holds_headline"] > before["holds_headline"] and before["total"] > _SHORT + 1
    # On a page with no heading of its own, the first row's is taken for the headline.
    members = trial.candidate.members
    is_column = len(members) > 2 and len({trial.index.tag_paths[i] for i in members}) == 1
    if swallows and not trial.is_in_place and not (is_column and trial.new.traits["is_headline"]):
        return "it includes the page's headline, and the field did not"
    return None


def swallows_sections(trial: Trial) -> str | None:
    """On a page that is otherwise as it was, the box around a paragraph is not the paragraph."""
    if not (trial.offered and trial.old.tags[:1] == ["p"] and trial.old.counts == [1]) or trial.is_redesigned:
        return None
    headings = list(islice(trial.elements[0].iterdescendants("h2", "h3", "h4"), 2))
    return "it includes several sections, and the field was one paragraph" if len(headings) > 1 else None


def drops_neighbours(trial: Trial) -> str | None:
    """One tag or author may be two tomorrow. Siblings in the field's own markup are not told apart by place alone."""
    index, whole = trial.index, trial.replaced
    if whole is None or not set(identity(index, *trial.candidate)) < set(identity(index, *whole)):
        return None
    some = spread(whole.members, 32)
    is_one_kind = len({index.paths[i] for i in some}) == 1 and has_usual_tags(trial.old, [index.elements[some[0]]])
    classes, holder = not trial.sample.page.settings.private, index.climb(some[0], some[-1])
    unchanged = is_one_kind or all(path(index.elements[i], classes=classes) in trial.old.paths for i in some)
    return "it drops neighbours in the field's own markup" if unchanged and holder <= _NEIGHBOURS else None


def drops_rows(trial: Trial) -> str | None:
    """Some rows have a placeholder, or another state. The other fields still read those rows."""
    old, own, whole = trial.old, trial.candidate, trial.replaced
    if whole is None or whole.accessor != own.accessor or not set(own.members) < set(whole.members):
        return None
    filled_all = old.traits["row_fill"] == 1 and min(old.counts, default=0) > _FEW and not trial.query.field.optional
    fills = max(len(own.members) / len(whole.members), trial.new.traits["row_fill"])
    if filled_all and fills < _ALWAYS_FILLED:
        return f"it fills {len(own.members)} of the {len(whole.members)} rows that the old selector finds"
    return None


def split_strings(trial: Trial) -> str | None:
    """A scraper that took one string for each value would now get only its first part."""
    old, found = trial.old, trial.candidate
    came_whole = (old.accessor != OWN or old.traits["descendants"] == 0) and old.traits["length"] < _SHORT
    strings = len(trial.run.reading.matches[trial.name]) if trial.run else 0
    if found.accessor == OWN and strings > len(found.members) and came_whole:
        return "its values come in several text nodes each, where they came in one"
    return None
