"""Setting a field's `json` or `regex` in a selector file, and not one other value."""

from __future__ import annotations

import re
from collections.abc import Mapping

from selheal_action.files.spec import EditResult, FieldKey, ValueKeys
from selheal_action.files.yaml import tree
from selheal_action.files.yaml.edit import edit_scalars
from selheal_action.files.yaml.keys import SELECTOR_KEYS
from selheal_action.files.yaml.scalars import scalar
from selheal_action.files.yaml.tree import Mistakes, Node

_REST_OF_LINE = re.compile(r"[^\r\n]*")


def set_value_keys(content: bytes, changes: Mapping[FieldKey, ValueKeys]) -> EditResult:
    refused, present = {}, []
    for (page, name), pairs in changes.items():
        for key, text in pairs:
            field = tree.parse(content).entries["pages"].entries[page].entries["fields"].entries[name]
            if isinstance(field.value, dict) and key in field.value:
                present.append(((page, name), ("pages", page, "fields", name, key), text))
            elif added := _added(content, field, (page, name), key, text):
                content = added
            else:
                refused[page, name] = f"{key} can't be added to it without changing something else, so add it by hand"
    edited = edit_scalars(content, present, tree.parse)
    return EditResult(edited.content, refused | edited.refused)


def _added(content: bytes, field: Node, name: FieldKey, key: str, text: str) -> bytes | None:
    source, expected = field.file_text, tree.parse(content).data()
    fields = expected["pages"][name[0]]["fields"]
    if isinstance(field.value, dict):
        selector = next(field.value[each] for each in SELECTOR_KEYS if each in field.value)
        fields[name[1]] = fields[name[1]] | {key: text}
        if field.style == "{":
            start, new = selector.end, f", {key}: {scalar(text, in_flow=True)}"
        else:
            start = rest.end() if (rest := _REST_OF_LINE.match(source, selector.end)) else selector.end
            column = (place := (selector.key or selector).start) - source.rfind("\n", 0, place) - 1
            new = ("\r\n" if "\r\n" in source else "\n") + f"{' ' * column}{key}: {scalar(text)}"
        end = start
    else:
        start, end, written = field.start, field.end, str(field.value).strip()
        new = f"{{selector: {scalar(written, in_flow=True)}, {key}: {scalar(text, in_flow=True)}}}"
        fields[name[1]] = {"selector": written, key: text}
    edited = (source[:start] + new + source[end:]).encode()
    try:
        return edited if tree.parse(edited).data() == expected else None
    except Mistakes:
        return None
