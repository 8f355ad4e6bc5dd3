"""Which candidate each described field is: a model's pick, or else the local one where that is likely enough."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from selheal_action.choosers.prompts import FieldOptions, Option, Pick, pick_fields
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.discover.layouts import Findings
from selheal_action.elements.names import words
from selheal_action.elements.profiler import Profiler
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.ranked import Ranked
from selheal_action.scrub import scrub
from selheal_action.wording import shortened
from selheal_action.writer.write import Selection, Style, write_selector

# From this confidence a field is taken without a second look. docs/first-selectors.md says how often that is right.
SURE = 0.7
# The local order says little of a field that is not a common one, so a model is shown more than in `heal`.
_OFFERED = 24
_QUOTED = 60


@dataclass
class ChosenFields:
    found: Findings
    refused: dict[str, str] = field(default_factory=dict)
    by_model: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def choose(
    profiler: Profiler,
    wanted_fields: Sequence[WantedField],
    found: Findings,
    settings: ChooserSettings,
    *,
    private: bool,
) -> ChosenFields:
    choices, described = ChosenFields(dict(found)), [wanted for wanted in wanted_fields if not wanted.examples]
    if private and described and settings.name != "local":
        choices.notes.append(f"{settings.name} was not asked, since the page is private")
    elif described and settings.name != "local":
        choices = _ask(profiler, described, found, settings)
    for wanted in described:
        if wanted.name not in (*choices.by_model, *choices.refused):
            choices.found[wanted.name] = [each for each in found[wanted.name] if each.confidence >= SURE]
            if not choices.found[wanted.name]:
                choices.refused[wanted.name] = _needs(profiler, wanted, [] if private else found[wanted.name], settings)
    return choices


def quoted(profiler: Profiler, located: Ranked) -> str:
    return f'"{shortened(scrub(profiler.values(located.candidate)[0]), _QUOTED)}"'


def _ask(
    profiler: Profiler, wanted_fields: Sequence[WantedField], found: Findings, settings: ChooserSettings
) -> ChosenFields:
    choices = ChosenFields(dict(found))
    offered = {wanted.name: _offers(profiler, wanted, found[wanted.name]) for wanted in wanted_fields}
    questions = [
        FieldOptions(w.name, w.description, [option for option, _ in offered[w.name]])
        for w in wanted_fields
        if offered[w.name]
    ]
    if not questions or not (model := settings.connect()):
        return choices
    for name, pick in pick_fields(model, questions).items():
        if not isinstance(pick, Pick):
            choices.notes.append(f"{name}: {pick}. The local result is used")
        elif pick.index is None:
            choices.refused[name] = f"{model.name} found no candidate that fits the description. Give an example"
        else:
            choices.found[name] = [offered[name][pick.index][1]]
            choices.by_model.add(name)
    choices.notes.append(f"{model.name}: {model.usage}")
    return choices


def _offers(profiler: Profiler, wanted: WantedField, found: Sequence[Ranked]) -> list[tuple[Option, Ranked]]:
    offers = []
    for located in found[:_OFFERED]:
        members, accessor = located.candidate
        style = Style(accessor=accessor, hints=words(wanted.name), many=len(members) > 1)
        if selector := write_selector([Selection(profiler.index, members)], style):
            offers.append((Option(selector.text, len(members), profiler.values(located.candidate)), located))
    return offers


def _needs(profiler: Profiler, wanted: WantedField, found: Sequence[Ranked], settings: ChooserSettings) -> str:
    model = ", or add --chooser ollama or --chooser jev" if settings.name == "local" else ""
    advice = f'Give an example with --field {wanted.name}="..."{model}'
    if not wanted.role:
        return f"without a model, only common fields such as a title, date or price are known by name. {advice}"
    guess = f" The best guess is {quoted(profiler, found[0])}." if found else ""
    return f"it is not clear which elements these are.{guess} {advice}"
