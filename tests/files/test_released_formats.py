"""Files as each released format stored them. They are never regenerated: later releases must open them whole."""

import json
from pathlib import Path

from selheal_action.files import baseline_file
from selheal_action.files.source import load_source
from selheal_action.page.document import parse
from selheal_action.repair.sample import Visit
from tests.support.mending import mend_visit

FORMAT_1 = Path(__file__).parent / "format-1"
PAGES = Path(__file__).parents[2] / "selectors" / "pages"
STORED = (FORMAT_1 / "library.lock.json").read_bytes()


def test_a_format_1_baseline_loses_nothing_when_it_is_written_again():
    again = baseline_file.dumps(baseline_file.loads(STORED, FORMAT_1))

    assert json.loads(again)["pages"] == json.loads(STORED)["pages"]


def test_a_format_1_baseline_still_guides_a_repair():
    page, known = (
        load_source(FORMAT_1 / "library.yml").pages["events"],
        baseline_file.loads(STORED, FORMAT_1).pages["events"],
    )
    healthy, redesigned = (
        mend_visit(Visit(page, [parse((PAGES / name).read_bytes())], known))
        for name in ("events.html", "events-redesigned.html")
    )

    assert healthy.decisions == {}
    assert "An evening of sea shanties" in redesigned.values()["title"]
