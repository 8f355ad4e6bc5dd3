"""Pages that stand in the place of the one that was asked for.

A page is a wall only when it holds little of its own. Its markup, its collapse against the baseline's outline and,
last, its words then say whether it is one, and of which kind.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from selheal_action.page.content import OwnContent, is_password, length, main_heading
from selheal_action.page.document import Document, Element, is_xml, page_elements
from selheal_action.page.outline import Outline, outline
from selheal_action.page.text import visible_text
from selheal_action.vocabulary.walls import WallKind, heading_kind, text_kind

__all__ = ["Wall", "WallKind", "named_kind", "wall"]

# Lengths of a page's own text. A wall explains itself in a few paragraphs at most, and usually in a few lines.
FEW_PARAGRAPHS, FEW_LINES, ONE_LINE = 1200, 450, 80
# A consent wall lists purposes and partners at length.
LONGEST_CONSENT = 6000
FEW_LINKS = 12
# A page with this many pieces of text is an ordinary one, unless its heading, a form or its baseline says otherwise.
ORDINARY_TEXTS = 40
USUAL_SHARE = 0.7
# A collapsed page has under a third of its usual elements and text. Below this size, a page is too small to tell.
COLLAPSE, SMALLEST_USUAL = 3, 40
# No wall is this large, and looking closely at such a page would be slow.
LARGEST_WALL, LONGEST_WALL = 10_000, 200_000

_XML_ERRORS = ("error", "errors", "errorresponse", "fault")
_TEXT_TAGS = ("a", "p", "span", "div", "li", "td", "h2", "h3", "h4")
_MESSAGES: dict[WallKind, str] = {
    "bot check": "the site sent a challenge or a block page in place of the content",
    "consent": "the site asks for consent in place of the content. Its consent cookie, in `headers`, may get past that",
    "login": "the site asks for a login in place of the content. A cookie or token in `headers` may get past that",
    "maintenance": "the site says that it is unavailable for now",
    "script-only shell": "the page is empty until its scripts run. Set `render: true` to load it in a browser",
    "error page": "the site sent an error message or an empty page in place of the content",
    "redirect": "the page only forwards to another URL. Put that URL in the selector file",
}


@dataclass(frozen=True)
class Wall:
    kind: WallKind
    message: str
    by_size: bool = False
    """Whether only the page's emptiness speaks for it, so that selectors that still fit speak against it."""


def wall(document: Document, usual: Outline | None = None, *, rendered: bool = False) -> Wall | None:
    root = document.root
    if is_xml(root) and (name := str(root.tag).rpartition("}")[2].lower()) != "html":
        # XML has no forms or banners, and its titles are data. A service that fails names the root for that.
        return Wall("error page", f"error page: {_MESSAGES['error page']}") if name in _XML_ERRORS else None
    if _is_plainly_ordinary(root, usual):
        return None
    today = outline(document)
    if today.characters > LONGEST_WALL:
        return None
    page = OwnContent(root)
    has_collapsed = usual is not None and _has_collapsed(today, usual)
    kind = _by_markup(page, today, usual) or _by_words(root, page, has_collapsed)
    if kind is None and usual and today.characters < USUAL_SHARE * usual.characters:
        kind = _in_template(page)
    if kind is None and _is_shell(root, page):
        kind = "script-only shell"
    if kind == "script-only shell" and rendered:
        return Wall(kind, f"{kind}: the page was still empty after its scripts had run", by_size=True)
    if kind:
        return Wall(kind, f"{kind}: {_MESSAGES[kind]}", by_size=kind == "script-only shell")
    if usual and has_collapsed and not (page.has_records or page.has_item or page.is_emptied_list):
        sizes = f"{today.characters:,} characters and {today.links} links, not {usual.characters:,} and {usual.links:,}"
        return Wall("error page", f"error page or other wall: it has {sizes} as usual", by_size=True)
    return None


def named_kind(document: Document) -> WallKind | None:
    """The kind of a page that is known by its status to be a wall."""
    root = document.root
    if page_elements(root) > LARGEST_WALL or outline(document).characters > LONGEST_WALL:
        return None
    page = OwnContent(root)
    if page.has_challenge:
        return "bot check"
    return _announced(_title(root), page.heading) or _form_kind(page) or text_kind(page.text)


def _is_plainly_ordinary(root: Element, usual: Outline | None) -> bool:
    elements = page_elements(root)
    if elements > LARGEST_WALL:
        return True
    heading = main_heading(root)
    if (usual and elements < USUAL_SHARE * usual.elements) or not _has_many_texts(root):
        return False
    if _announced(_title(root), "" if heading is None else visible_text(heading)):
        return False
    # A login wall's form is near its heading. The forms that ordinary pages keep in a menu or a dialog are not.
    near = [] if heading is None else [up for up in islice(heading.iterancestors(), 2) if up.tag != "html"]
    has_password = any(map(is_password, (near or [root])[-1].iter("input")))
    return not has_password and not any(map(_is_app_root, root.iterfind("body/div")))


def _has_many_texts(root: Element) -> bool:
    texts = (element for element in root.iter(*_TEXT_TAGS) if element.text and not element.text.isspace())
    return next(islice(texts, ORDINARY_TEXTS, None), None) is not None


def _is_app_root(element: Element) -> bool:
    return len(element) == 0 and element.get("id") in ("root", "app", "__next", "__nuxt")


def _has_collapsed(today: Outline, usual: Outline) -> bool:
    if usual.elements < SMALLEST_USUAL or today.characters > FEW_PARAGRAPHS or today.links > FEW_LINKS:
        return False
    is_smaller = today.elements * COLLAPSE <= usual.elements and today.characters * COLLAPSE <= usual.characters
    # A short article among long ones is smaller too, but it keeps the site's links.
    return is_smaller and (today.links * COLLAPSE < usual.links or today.characters < 2 * ONE_LINE)


def _by_markup(page: OwnContent, today: Outline, usual: Outline | None) -> WallKind | None:
    if page.prose > FEW_PARAGRAPHS or page.links > FEW_LINKS or page.has_item:
        return None
    if page.has_challenge:
        return "bot check"
    if page.has_records or page.prose > FEW_LINES:
        return None
    if not (usual and _is_alike(today, usual)) and len(page.paragraphs) < 3 and (kind := _form_kind(page)):
        return kind
    if page.prose <= ONE_LINE and page.refreshes:
        return "redirect"
    if page.banners and _is_only_banner(page):
        return "consent"
    return "error page" if not today.characters and today.elements <= 3 and not page.scripts else None


def _is_alike(today: Outline, usual: Outline) -> bool:
    pairs = (today.elements, usual.elements), (today.characters, usual.characters)
    return all(min(pair) >= USUAL_SHARE * max(pair) for pair in pairs)


def _is_only_banner(page: OwnContent) -> bool:
    has_content = page.heading or length(page.text) > ONE_LINE / 2 or page.is_emptied_list or page.awaits_script
    return not has_content and any(len(banner) for banner in page.banners)


def _by_words(root: Element, page: OwnContent, has_collapsed: bool) -> WallKind | None:
    if page.has_records:
        return None
    if announced := _announced(_title(root), page.heading):
        if announced == "consent" and page.prose <= LONGEST_CONSENT and (page.has_button or page.banners):
            return announced
        is_article = page.has_item or len(page.paragraphs) >= 3
        if page.prose <= FEW_PARAGRAPHS and page.links <= FEW_LINKS:
            # A manual's page may be called "Login". It does not go on to speak as a wall does.
            return announced if has_collapsed or not is_article or text_kind(" ".join(page.paragraphs)) else None
    said = text_kind(page.text)
    if has_collapsed:
        return said
    if page.prose > FEW_LINES or page.links > FEW_LINKS or page.has_item or page.is_emptied_list:
        return None
    # On a small page, one line about cookies or logging in may stand beside the real content.
    other = [paragraph for paragraph in page.paragraphs if not text_kind(paragraph)]
    if said in ("consent", "login", "script-only shell"):
        return said if not other and (said != "consent" or page.has_button) else None
    return said if len(page.paragraphs) < 3 and root.find(".//article") is None else None


def _in_template(page: OwnContent) -> WallKind | None:
    """A wall among the site's usual teasers and link lists, on a page that has lost much of its text."""
    notice = page.notice
    if notice is None or notice.has_records or notice.has_item or page.prose > FEW_PARAGRAPHS:
        return None
    return _form_kind(notice) or heading_kind(notice.heading)


def _form_kind(page: OwnContent) -> WallKind | None:
    return "login" if page.has_password else "bot check" if page.has_captcha else None


def _is_shell(root: Element, page: OwnContent) -> bool:
    if not page.scripts or page.prose > ONE_LINE or page.links > 3 or page.has_records or page.has_item:
        return False
    asks = any(text_kind(visible_text(noscript)) == "script-only shell" for noscript in root.iter("noscript"))
    is_blank = not page.text and root.find(".//img") is None and not page.is_emptied_list
    return is_blank or (not page.paragraphs and ((asks and not page.heading) or page.awaits_script))


def _title(root: Element) -> str:
    return root.findtext("head/title") or ""


def _announced(title: str, heading: str) -> WallKind | None:
    return heading_kind(heading) or heading_kind(title)
