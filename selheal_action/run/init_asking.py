"""Which candidate each described field is: a model's pick, or else the local one where that is likely enough."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from selheal_action.choosers.asking import Option, Pick, Wanted, pick_fields
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.discover.sketch import Findings
from selheal_action.repair.example_evidence import Wish
from selheal_action.repair.examples import Located
from selheal_action.repair.names import words
from selheal_action.repair.survey import Survey
from selheal_action.repair.writing.writer import Style, Target, write_selector
from selheal_action.run.phrases import shortened

# From this confidence a field is taken without a second look. docs/first-selectors.md says how often that is right.
SURE = 0.7
# The local order says little of a field that is not a common one, so a model is shown more than in `heal`.
_OFFERED = 24
_QUOTED = 60


@dataclass
class Choices:
    found: Findings
    refused: dict[str, str] = field(default_factory=dict)
    by_model: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def choose(
    survey: Survey, wishes: Sequence[Wish], found: Findings, settings: ChooserSettings, *, private: bool
) -> Choices:
    choices, described = Choices(dict(found)), [wish for wish in wishes if not wish.examples]
    if private and described and settings.name != "local":
        choices.notes.append(f"{settings.name} was not asked, since the page is private")
    elif described and settings.name != "local":
        _ask(survey, described, choices, settings)
    for wish in described:
        if wish.name not in (*choices.by_model, *choices.refused):
            choices.found[wish.name] = [each for each in found[wish.name] if each.confidence >= SURE]
            if not choices.found[wish.name]:
                choices.refused[wish.name] = _needs(survey, wish, [] if private else found[wish.name], settings)
    return choices


def quoted(survey: Survey, located: Located) -> str:
    return f'"{shortened(survey.values(located.candidate)[0], _QUOTED)}"'


def _ask(survey: Survey, wishes: Sequence[Wish], choices: Choices, settings: ChooserSettings) -> None:
    offered = {wish.name: _offers(survey, wish, choices.found[wish.name]) for wish in wishes}
    wanted = [
        Wanted(w.name, w.description, [option for option, _ in offered[w.name]]) for w in wishes if offered[w.name]
    ]
    if not wanted or not (model := settings.connect()):
        return
    for name, pick in pick_fields(model, wanted).items():
        if not isinstance(pick, Pick):
            choices.notes.append(f"{name}: {pick}. The local result stands")
        elif pick.index is None:
            choices.refused[name] = f"{model.name} found no candidate that fits the description. Give an example"
        else:
            choices.found[name] = [replace(offered[name][pick.index][1], reasons=(f"picked by {model.name}",))]
            choices.by_model.add(name)
    choices.notes.append(f"{model.name}: {model.usage}")


def _offers(survey: Survey, wish: Wish, found: Sequence[Located]) -> list[tuple[Option, Located]]:
    offers = []
    for located in found[:_OFFERED]:
        members, way = located.candidate
        style = Style(way=way, hints=words(wish.name), many=len(members) > 1)
        if selector := write_selector([Target(survey.index, members)], style):
            offers.append((Option(selector.text, len(members), survey.values(located.candidate)), located))
    return offers


def _needs(survey: Survey, wish: Wish, found: Sequence[Located], settings: ChooserSettings) -> str:
    model = ", or add --chooser ollama or --chooser jev" if settings.name == "local" else ""
    advice = f'Give an example with --field {wish.name}="..."{model}'
    if not wish.role:
        return f"without a model, only common fields such as a title, date or price are known by name. {advice}"
    guess = f" The best guess is {quoted(survey, found[0])}." if found else ""
    return f"the page does not make plain which elements these are.{guess} {advice}"
