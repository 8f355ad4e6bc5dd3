"""The selector file's JSON Schema, for editors. `python -m selheal_action.files.schema` writes the files that ship."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from selheal_action.files.yaml import keys
from selheal_action.files.yaml.values import Schema

FOLDER = Path(__file__).parent.parent / "schemas"


def schemas() -> dict[Path, str]:
    long_form = _mapping(keys.FIELD, oneOf=[{"required": [key]} for key in keys.SELECTOR_KEYS])
    definitions = {
        "field": {"anyOf": [keys.FIELD["selector"].value.schema, long_form]},
        "page": _mapping(keys.PAGE, required=["fields"], oneOf=[{"required": [key]} for key in keys.URL_KEYS]),
    }
    documents = {
        "selector-file": _mapping(keys.FILE, required=["pages"], definitions=definitions),
        "defaults": _mapping(keys.SETTINGS),
    }
    return {FOLDER / f"{name}.json": _text(name, schema) for name, schema in documents.items()}


def _mapping(table: Mapping[str, keys.Key], **rules: object) -> Schema:
    return {
        "type": "object",
        "properties": {name: {"description": key.meaning, **key.value.schema} for name, key in table.items()},
        "patternProperties": {f"^{keys.USERS_OWN}": {}},
        "additionalProperties": False,
        **rules,
    }


def _text(name: str, schema: Schema) -> str:
    # Draft 7 is the one that every editor's YAML support reads.
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"selheal {name.replace('-', ' ')}"}
    return json.dumps(heading | schema, indent=2) + "\n"


if __name__ == "__main__":
    for path, text in schemas().items():
        path.write_text(text, encoding="utf-8", newline="\n")
