"""Records a page, redesigns it and repairs it, in memory."""

from dataclasses import dataclass, replace

from selheal_action.choosers.decide import decide
from selheal_action.choosers.settings import ChooserSettings
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import parse
from selheal_action.page.selector import Selector
from selheal_action.repair.baseline import record
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.propose import propose
from selheal_action.repair.reading import read
from selheal_action.repair.sample import Visit


def field(name, given):
    keys = {"selector": given} if isinstance(given, str) else given
    return FieldSpec(name, **{**keys, "selector": Selector.parse(keys["selector"])})


def page(fields, item=None, **keys):
    keys = {"urls": () if "feed" in keys else ("page.html",), **keys}
    return PageSpec("page", {n: field(n, given) for n, given in fields.items()}, item and field("item", item), **keys)


def documents(pages):
    return [parse(html, f"{number}.html") for number, html in enumerate([pages] if isinstance(pages, str) else pages)]


def visit(spec, before, after, *, revisited=(), memory=None):
    baseline = record(Visit(spec, documents(before))) if before else None
    return Visit(spec, documents(after), baseline, documents(revisited), memory or {})


def statuses(spec, before, after):
    return {name: diagnosis.status for name, diagnosis in diagnose(visit(spec, before, after)).items()}


@dataclass
class Mended:
    visit: Visit
    diagnoses: dict
    decisions: dict

    @property
    def adopted(self):
        return {name: each.suggestion.selector for name, each in self.decisions.items() if each.adopted}

    @property
    def page(self):
        return self.visit.page.with_selectors(self.adopted)

    def values(self, html=None, *, suggested=False):
        """What the repaired page yields on its first document, or on another. Suggestions may count as repairs."""
        best = {name: each.suggestion.selector for name, each in self.decisions.items() if each.suggestion}
        reading = read(
            self.page.with_selectors(best) if suggested else self.page, parse(html) if html else self.visit.documents[0]
        )
        return {name: [match.value for match in reading.matches[name]] for name in self.page.fields}

    def records(self):
        records = read(self.page, self.visit.documents[0]).records
        return [{name: [match.value for match in found] for name, found in each.fields.items()} for each in records]


def mend(spec, before, after, **evidence):
    return mend_visit(visit(spec, before, after, **evidence))


def mend_visit(today):
    today = replace(today)
    diagnoses = diagnose(today)
    return Mended(today, diagnoses, decide(today, propose(today, diagnoses), ChooserSettings()).fields)
