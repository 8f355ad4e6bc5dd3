"""What the old selector and the baseline say of how a field's new selector should be written."""

from __future__ import annotations

import re

from selheal_action.elements.names import words
from selheal_action.files.profile import Profile
from selheal_action.files.spec import FieldSpec
from selheal_action.page.accessor import Accessor, inner, reads_all_text_nodes
from selheal_action.writer.write import Style

_STRING = r"""(?:"([^"]*)"|'([^']*)')"""
_LABEL = re.compile(rf"(?:[:-]contains\(|(?:text\(\)|normalize-space\(\)|\.)[\s)]*[=,])\s*(?:{_STRING}|([\w-]+)\))")
_NOT_STEPS = re.compile(rf"{_STRING}|\[[^\]]*\]|\s*::(?:text|attr).*|/+(?:@[\w:-]+|text\(\))$")
_TAG_ALONE = re.compile(r"/*\w+(?: ?::.*|/+text\(\))?")
_JOINT = re.compile(r"[\w*)](?:\s+[^\s|]|[>/])")


def style_for(field: FieldSpec, old: Profile, accessor: Accessor, *, many: bool, private: bool = False) -> Style:
    text = inner(field.selector).text
    labels = {"".join(groups) for groups in _LABEL.findall(text)}
    return Style(
        is_xpath=field.selector.is_xpath,
        accessor=accessor,
        dialect=field.selector.dialect,
        index=field.selector.index,
        all_text_nodes=reads_all_text_nodes(field.selector),
        hints=words(field.name) | {*old.words[:3]},
        many=many,
        private=private,
        labels=frozenset(labels | {old.label}) - {""},
        by_label=bool(labels),
        tag_alone=_TAG_ALONE.fullmatch(text) is not None,
        wrappers=len(old.tags) if old.slots else Style.wrappers,
        scoped=_JOINT.search(_NOT_STEPS.sub("", text)) is not None,
    )
