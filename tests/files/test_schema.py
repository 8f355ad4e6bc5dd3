import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from selheal_action.files import schema
from selheal_action.files.yaml import keys
from tests.support.yaml_files import loaded, refusal, with_fields

MANUAL = (Path(__file__).parents[2] / "docs" / "selector-file.md").read_text(encoding="utf-8")
EXAMPLES = [block for block in re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL) if "pages:" in block]


def fits(text, name="selector-file"):
    shipped = json.loads((schema.FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    Draft7Validator.check_schema(shipped)
    return Draft7Validator(shipped).is_valid(YAML(typ="safe", pure=True).load(text))


def test_the_shipped_schemas_are_in_step_with_the_keys():
    for path, text in schema.schemas().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m selheal_action.files.schema"


def test_the_manual_has_every_key_and_examples():
    assert [key for key in keys.FILE | keys.PAGE | keys.FIELD if f"`{key}`" not in MANUAL] == []
    assert len(EXAMPLES) >= 3


@pytest.mark.parametrize(
    "text",
    [
        *EXAMPLES,
        with_fields("a: {xpath: b, count: 3, examples: [1.5, c], exclude: d, x-e: [f]}\nx-g: 1", "headers: {A: null}"),
        with_fields("a: {selector: b, count: 1.., examples: c}", "item: {selector: li, optional: true}"),
    ],
)
def test_what_loads_fits_the_schema(text):
    assert loaded(text).pages
    assert fits(text)


@pytest.mark.parametrize(
    "text",
    [
        "pages: {}",
        "pages: {a: {fields: {b: c}}}",
        with_fields("a: #b"),
        with_fields("a: {selecter: b}"),
        with_fields("a: {selector: b, xpath: c}"),
        with_fields("a: {selector: b, count: many}"),
        with_fields("a: {selector: b, scope: site}"),
        with_fields("a: b", "feed: c.xml"),
        with_fields("a: b", "min_confidence: 2"),
        with_fields("a: b", "item: [li]"),
    ],
)
def test_what_an_editor_marks_does_not_load(text):
    assert refusal(text).line
    assert not fits(text)


def test_the_schema_for_defaults_takes_only_settings():
    assert fits("robots: false", "defaults")
    assert not fits("url: a.html", "defaults")
