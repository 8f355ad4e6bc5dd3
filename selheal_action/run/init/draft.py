"""`init`: from an address and example values or descriptions to a selector file, not yet saved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rapidfuzz import fuzz, process

from selheal_action.choosers.settings import ChooserSettings
from selheal_action.discover.sketch import Sketch, find_together, kind_of, sketch
from selheal_action.elements.profiler import Profiler, profiler_of
from selheal_action.errors import UsageError
from selheal_action.fetch.fetcher import Fetcher
from selheal_action.fetch.results import Unchecked, examine
from selheal_action.fetch.targets import Origin, is_saved, written
from selheal_action.files.paths import DEFAULT_FOLDER
from selheal_action.files.spec import ITEM, FieldSpec, Kind, PageSpec, Settings
from selheal_action.page.document import Document
from selheal_action.ranking.examples.evidence import WantedField
from selheal_action.ranking.examples.sightings import sightings
from selheal_action.repair.sample import Visit
from selheal_action.run.extract.records import table_of
from selheal_action.run.init import new_files
from selheal_action.run.init.choose import SURE, ChosenFields, choose, quoted
from selheal_action.run.init.hints import with_hints
from selheal_action.run.results import Record

# Out of 100: text this like an example is what its user meant, with a slip of the keys.
_NEAR_MISS = 70


@dataclass(frozen=True)
class InitRequest:
    address: str
    wanted_fields: Sequence[WantedField]
    path: Path
    name: str
    kind: Kind | None = None
    render: bool = False
    chooser: ChooserSettings = field(default_factory=ChooserSettings)


@dataclass(frozen=True)
class Draft:
    content: bytes
    visit: Visit
    records: Sequence[Record]
    doubts: dict[str, str]
    """Why a person should look at a field's values."""
    notes: Sequence[str]


@dataclass(frozen=True)
class MissingFields:
    """Nothing is written unless every field is found: a file that lacks one would be in the way of the next try."""

    fields: dict[str, str]
    notes: Sequence[str]


def default_path(address: str) -> Path:
    origin = Origin.of(address.strip())
    site = origin.host.removeprefix("www.") if origin else Path(address).stem if is_saved(address) else ""
    return DEFAULT_FOLDER / ((re.sub(r"[^\w-]+", "-", site).strip("-_") or "site") + ".yml")


def first_draft(request: InitRequest) -> Draft | MissingFields | Unchecked:
    if any(wanted.name == ITEM for wanted in request.wanted_fields):
        raise UsageError(f"{ITEM} is the name of a list's records, which init finds itself. Rename the field.")
    fields = {wanted.name: FieldSpec(wanted.name, new_files.PLACEHOLDER) for wanted in request.wanted_fields}
    address = new_files.as_written(request.address, request.path)
    page = PageSpec(request.name, fields, urls=(address,), settings=Settings(render=request.render))
    page = new_files.settled(page, request.path)
    with Fetcher() as fetcher:
        document = examine(fetcher.fetch(written(page, request.path)[0]))
    return document if isinstance(document, Unchecked) else from_document(request, page, document)


def from_document(request: InitRequest, page: PageSpec, document: Document) -> Draft | MissingFields:
    profiler, wanted_fields, private = profiler_of(document), request.wanted_fields, page.settings.private
    choices = choose(
        profiler, wanted_fields, find_together(profiler, wanted_fields, request.kind), request.chooser, private=private
    )
    kind = request.kind or kind_of(profiler, wanted_fields, choices.found)
    drawn = sketch(profiler, wanted_fields, choices.found, kind, private=private)
    missing = {w.name: _why_not(profiler, w, drawn, page) for w in wanted_fields if w.name not in drawn.fields}
    if missing := missing | choices.refused:
        return MissingFields(missing, choices.notes)
    doubts = dict(_doubts(drawn, choices))
    comments = {name: list(_comments(profiler, drawn, name, doubts, private)) for name in drawn.fields}
    page = replace(page, kind=kind, item=FieldSpec(ITEM, drawn.item) if drawn.item else None, fields=drawn.fields)
    content, visit = new_files.draft(with_hints(page, document), comments, [document], request.path)
    table = table_of(visit.samples[0], list(visit.page.fields))
    if table.exit_status:
        return MissingFields({**table.broken, **table.unusable}, choices.notes)
    return Draft(content, visit, table.records, doubts, choices.notes)


def _why_not(profiler: Profiler, wanted: WantedField, drawn: Sketch, page: PageSpec) -> str:
    if wanted.name in drawn.strays:
        return (
            "its values don't line up with the rows of one list. Take every example from the same list, "
            "or give --kind detail"
        )
    if not wanted.examples or any(sightings(profiler.index, example)[0] for example in wanted.examples):
        return "it is on the page, but no reasonable selector reaches just its elements. Try another example"
    index, example = profiler.index, next(iter(wanted.examples), "")
    texts = [index.value(i) for i in set(index.cores) if 0 < index.lengths[i] < 3 * len(example)]
    nearest = process.extractOne(example, sorted(texts), scorer=fuzz.ratio, score_cutoff=_NEAR_MISS)
    if nearest and not page.settings.private:
        return f'the example is not on the page. The nearest text is "{nearest[0]}"'
    scripted = "" if page.settings.render else ", or add --render if a script puts it there"
    return f"the example is not on the page. Copy one whole value from it{scripted}"


def _doubts(drawn: Sketch, choices: ChosenFields) -> Iterator[tuple[str, str]]:
    for name, located in drawn.found.items():
        if located.confidence < SURE and name not in choices.by_model:
            yield name, "; ".join([f"confidence {located.confidence:.2f}", *located.reasons()])


def _comments(profiler: Profiler, drawn: Sketch, name: str, doubts: dict[str, str], private: bool) -> Iterator[str]:
    if not private:
        yield f"Such as {quoted(profiler, drawn.found[name])}"
    if name in doubts:
        yield f"Check this one: {doubts[name]}"
