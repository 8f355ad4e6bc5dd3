"""What the content itself shows, whatever its headers say: that it is data, or that it is not all there."""

from __future__ import annotations

import json
import re
from collections import Counter
from contextlib import suppress

from selheal_action.page.document import parse

# As much as a browser looks at to tell a type.
_OPENING = 1445
_JSON = re.compile(r"""(?:\)\]\}',?\s*|(?:/\*\*/\s*)?[\w$.]+\()?(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?[\d.]+\s*[,\]]))""")
_BINARY = re.compile(r"[\x01-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_TAG = re.compile(r"<[A-Za-z!?/]")
_NOT_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<script\b.*?(?:</script|\Z)", re.I | re.S)
_ROOT_TAG = re.compile(r"<(/?(?:body|html))[\s>]", re.IGNORECASE)
_START_TAG = re.compile(r"<[A-Za-z]")
# HTML lets a page leave out the end tags of these.
_MAY_STAY_OPEN = frozenset("html head body p".split())
_XML_ROOT = re.compile(r"\s*<\?xml[^<]*(?:<[?!][^<]*)*<([^\s/>]+)[^>]*?(/?)>")
_PROBE = "selheal-end"


def data_kind(text: str) -> str | None:
    """What it is, if it is no page. A page may follow stray output, such as a warning."""
    text = text.lstrip("\ufeff\0 \t\r\n")
    if text.startswith("<"):
        return None
    if text.startswith("%PDF-"):
        return "a PDF"
    if _BINARY.search(text, 0, _OPENING):
        return "binary data"
    if _JSON.match(text):
        with suppress(ValueError, RecursionError):
            if text[json.JSONDecoder().raw_decode(text)[1] :].lstrip().startswith("<"):
                return None
        return "JSON"
    # A short text is more likely a notice, whose kind is worth naming.
    return "plain text" if len(text) > _OPENING and not _TAG.search(text) else None


def is_left_open(text: str) -> bool:
    """Whether the markup stops before its end. Raises LimitError for a page past a limit."""
    markup = _NOT_MARKUP.sub("", text)
    if _has_its_end(markup):
        return False
    if root := _XML_ROOT.match(markup):
        return not root[2] and f"</{root[1]}" not in markup
    if re.search(r"</head\s*>", markup, re.IGNORECASE):
        return True  # It is no page that leaves out end tags where it may.
    # An element put after it all shows what is still open. It is lost in an unfinished tag, comment or script.
    probe = next(parse(f"{text}<{_PROBE}>", content_type="text/html").root.iter(_PROBE), None)
    return probe is None or any(element.tag not in _MAY_STAY_OPEN for element in probe.iterancestors())


def _has_its_end(markup: str) -> bool:
    """A page may hold other whole pages, whose ends are not its own. A sloppy one has a start tag too many."""
    tags = list(_ROOT_TAG.finditer(markup))
    counts = Counter(tag[1].lower() for tag in tags)
    if any(counts[f"/{name}"] >= max(counts[name], 1) for name in ("body", "html")):
        return True
    return bool(tags) and tags[-1][1].startswith("/") and not _START_TAG.search(markup, tags[-1].end())
