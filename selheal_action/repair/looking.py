"""One document of a visit: what each selector finds there, and, only when that is in doubt, a ranking."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from selheal_action.files.profile import Profile
from selheal_action.page.document import Document, Element
from selheal_action.page.text import tidy
from selheal_action.repair.familiar import is_familiar
from selheal_action.repair.quarry import Quarry, key
from selheal_action.repair.reading import Reading, read
from selheal_action.repair.survey import Candidate, Survey, survey_of
from selheal_action.repair.ways import OWN, TEXT, is_computed, of_whole_elements, string_value, way_of

if TYPE_CHECKING:
    from selheal_action.repair.ranking import Ranking
    from selheal_action.repair.visit import Visit


class Look:
    def __init__(self, visit: Visit, document: Document) -> None:
        self.visit, self.document = visit, document
        self.page = visit.page
        self.problems: dict[str, tuple[str, ...]] | None = None
        """Why each failing field fails here, once that has been worked out."""

    @cached_property
    def reading(self) -> Reading:
        """What the user's scraper gets."""
        return read(self.page, self.document)

    @cached_property
    def found(self) -> dict[str, tuple[list[Element], list[str]]]:
        """Each field's elements with one value each, even where its selector yields their text in pieces."""
        fields = self.page.all_fields
        whole = {name: of_whole_elements(field.selector) for name, field in fields.items()}
        unchanged = all(whole[name] == field.selector for name, field in fields.items())
        reading = self.reading if unchanged else read(self.page.with_selectors(whole), self.document)
        found = {}
        for name, matches in reading.matches.items():
            if (way := way_of(fields[name].selector)) == OWN and not is_computed(fields[name].selector):
                owners = dict.fromkeys(match.element for match in matches)
                valued = {element: value for element in owners if (value := string_value(element, way))}
                found[name] = list(valued), list(valued.values())
            else:
                values = [match.value if way == TEXT else tidy(match.value) for match in matches]
                found[name] = [match.element for match in matches], values
        return found

    @property
    def survey(self) -> Survey:
        return survey_of(self.document)

    @cached_property
    def current(self) -> dict[str, Candidate]:
        """A field that finds nothing is left out."""
        index, current = self.survey.index, {}
        for name, field in self.page.all_fields.items():
            way = way_of(field.selector)
            members = tuple(i for i in index.members(self.found[name][0]) if index.value(i, way))
            if members and not is_computed(field.selector):
                current[name] = Candidate(members, way)
        return current

    @cached_property
    def familiar(self) -> set[str]:
        """The fields that plainly still work here."""
        return {name for name, old in self.visit.profiles.items() if self._is_familiar(name, old)}

    def _is_familiar(self, name: str, old: Profile) -> bool:
        (elements, values), private = self.found[name], self.page.settings.private
        if name not in self.page.fields:
            return is_familiar(old, elements, None, private=private)
        return is_familiar(old, elements, values, private=private) and not self._shows_another(name)

    def _shows_another(self, name: str) -> bool:
        """Whether a field now opens with the value that only another field had."""
        first = self.found[name][1][0]
        holders = [other for other, profile in self.visit.profiles.items() if _had(profile, first)]
        return bool(holders) and name not in holders

    @cached_property
    def ranking(self) -> Ranking:
        # Ranking needs numpy and the trained networks, which a healthy check does without.
        from selheal_action.repair.ranker import load_ranker
        from selheal_action.repair.ranking import Ranking

        return Ranking(self.survey, load_ranker(self.visit.ranker), self.quarries, self.current, self.familiar)

    @cached_property
    def quarries(self) -> dict[str, Quarry]:
        visit = self.visit
        known = (field for name, field in self.page.fields.items() if name in visit.profiles)
        return {f.name: Quarry(f, visit.profiles[f.name], visit.memory.get(f.name, ())) for f in known}


def _had(profile: Profile, value: str) -> bool:
    return any(values[0][:1] == value[:1] and key(values[0]) == key(value) for values in profile.values)
