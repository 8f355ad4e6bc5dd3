from pathlib import Path

import pytest

from selheal_action.files import baseline_file
from selheal_action.files.baseline import Baseline
from selheal_action.files.rewrite import FieldChange, apply_repairs
from selheal_action.files.source import LoadedFile, parse_source
from selheal_action.page.document import parse
from selheal_action.repair.baseline import record
from selheal_action.repair.sample import Visit

# `title` can't be edited alone, since `alias` shares its anchor.
CONTENT = b"""\
pages:
  front:
    url: front.html
    item: li
    fields:
      title: &shared b
      alias: *shared
      time: time
      heading: {selector: h1, scope: page}
"""


@pytest.mark.parametrize(
    ("changed", "written"),
    [
        ({"item", "time"}, {"item", "time"}),
        ({"title", "time"}, {"time"}),
        ({"item", "title", "time", "heading"}, {"heading"}),
    ],
)
def test_a_new_item_and_its_fields_are_all_written_or_none_is(tmp_path, changed, written):
    source = parse_source(CONTENT, tmp_path / "news.yml")
    recorded = record(Visit(source.pages["front"], [parse("<h1>News</h1><li><b>Rain</b><time>9:00</time></li>")]))
    changes = {("front", name): FieldChange(".new", recorded) for name in changed}

    rewrite, refused = apply_repairs(LoadedFile(source, None, Baseline()), changes)

    fields = parse_source(rewrite.content, source.path).pages["front"].all_fields
    assert {name for name, field in fields.items() if field.selector.text == ".new"} == written
    assert set(baseline_file.loads(rewrite.baseline, Path()).pages["front"].fields) == written
    assert {name for _, name in refused} == changed - written
    assert all("together with the repair of title" in why for (_, name), why in refused.items() if name != "title")
