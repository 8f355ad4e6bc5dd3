"""Answers that are not the page, by their status, their type, or where a redirect ended."""

from __future__ import annotations

import re
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from selheal_action.errors import LimitError
from selheal_action.fetch.content import is_left_open
from selheal_action.fetch.links import site
from selheal_action.fetch.replies import Reply, is_media
from selheal_action.fetch.results import Cause, FetchError, require_markup
from selheal_action.page.document import decode, parse
from selheal_action.page.walls import WallKind, named_kind
from selheal_action.vocabulary import urls

_STATUS_KINDS: dict[int, Cause] = {
    **dict.fromkeys((401, 402, 407, 511), "login"),
    **dict.fromkeys((403, 406, 418, 429, 999), "bot check"),
    **dict.fromkeys((404, 410), "not found"),
    503: "maintenance",
}


def require_page(reply: Reply, asked: str, encoding: str | None = None) -> None:
    """Raises FetchError unless the answer may be the page that was asked for."""
    if not reply.response.is_success:
        raise bad_status(reply)
    if reply.response.headers.get("x-amzn-waf-action"):
        raise FetchError("bot check", f"bot check: the site's firewall answered {reply.status} with a challenge")
    if is_media(reply.content_type):
        raise FetchError("not a page", f"this is {reply.content_type.partition(';')[0][:60]}, not a web page")
    require_arrival(asked, reply.url)
    text = decode(reply.content, reply.content_type, encoding)[1]
    require_markup(text)
    if _is_cut(reply, text):
        raise FetchError("network", "the response was cut short, so part of the page is missing")


def _is_cut(reply: Reply, text: str) -> bool:
    """With no length to go by, a connection that breaks looks like the end, and a proxy passes it on as that."""
    if reply.status == 206:
        return reply.is_partial
    try:
        return "content-length" not in reply.response.headers and is_left_open(text)
    except LimitError as error:
        raise FetchError("limit", str(error)) from None


def bad_status(reply: Reply) -> FetchError:
    kind = _STATUS_KINDS.get(reply.status, "error page")
    if reply.response.headers.get("cf-mitigated") or reply.response.headers.get("x-amzn-waf-action"):
        kind = "bot check"
    elif kind != "not found" and reply.status != 401:
        kind = _body_kind(reply) or kind
    pause = f", and asks for a pause of {reply.retry_after:.0f} seconds" if reply.retry_after else ""
    return FetchError(kind, f"{kind}: the site answered HTTP {reply.status}{pause}")


def require_arrival(asked: str, reached: str) -> None:
    """Raises FetchError when redirects ended at a gate or at the site's home page."""
    start, end = urlsplit(asked), urlsplit(reached)
    if (start.hostname, start.path) == (end.hostname, end.path):
        return
    shown = f"{end.scheme}://{end.netloc}{end.path}"
    if kind := _gate(start, end):
        raise FetchError(kind, f"{kind}: the site redirected to {shown}")
    if site(asked) == site(reached) and urls.HOME.fullmatch(end.path) and not urls.HOME.fullmatch(start.path):
        advice = "If the page has moved, change its URL"
        raise FetchError("redirect", f"redirect: the site sent it to the home page, {shown}. {advice}")


def _gate(start: SplitResult, end: SplitResult) -> WallKind | None:
    # Without a query, a step before the last is more likely a section, as in /docs/auth/tokens.
    named = _path_steps(end) if end.query else _path_steps(end)[-1:]
    steps = {*named, *_subdomains(end)} - {*_path_steps(start), *_subdomains(start)}
    for kind, pattern in urls.GATES.items():
        if any(map(pattern.fullmatch, steps)):
            return kind
    # In any language, a gate keeps the way back to the page in its own URL.
    for key, value in set(parse_qsl(end.query)) - set(parse_qsl(start.query)):
        if urls.WAY_BACK.fullmatch(key.lower()) and value.partition("?")[0].endswith(unquote(start.path)):
            return "login"
    return None


def _path_steps(parts: SplitResult) -> list[str]:
    steps = (re.split("[.;]", step)[0] for step in parts.path.lower().split("/"))
    return [step for step in steps if step not in ("", "index")]


def _subdomains(parts: SplitResult) -> list[str]:
    return (parts.hostname or "").split(".")[:-2]


def _body_kind(reply: Reply) -> WallKind | None:
    try:
        kind = named_kind(parse(reply.content, content_type=reply.content_type))
    except LimitError:
        return None
    return None if kind in ("error page", "script-only shell") else kind
