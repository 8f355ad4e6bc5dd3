"""What a page holds of its own, once its menus, banners and hidden parts are set aside."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from selheal_action.page.document import Element
from selheal_action.page.text import INVISIBLE, flatten, is_unseen, visible_text
from selheal_action.vocabulary.money import AMOUNT
from selheal_action.vocabulary.regions import ASIDE_TAGS, BANNER_NAME, FRAME_NAME, NO_RESULTS

_FRAME_TAGS = ASIDE_TAGS | {"title", "svg", "select"}
_HIDDEN = re.compile(r"display:\s*none")
# Markup of the interstitial pages of Cloudflare, DataDome, HUMAN, Imperva, Akamai, AWS, Anubis, DDoS-Guard, Sucuri,
# Kasada and Amazon. The scripts that some of them add to ordinary pages are not among it.
_CHALLENGE = re.compile(
    r"_cf_chl_opt|cf-browser-verification|challenge-(?:form|running|stage|container)|px-captcha"
    r"|captcha-delivery\.com|_incapsula_resource\?(?!swjiylwa)|sec-(?:if-)?cpt|gokuprops|anubis_challenge|ddos-guard/"
    r"|sucuri_cloudproxy|kpsdk|validatecaptcha"
)
_CAPTCHA = re.compile(r"captcha|turnstile|geetest|arkose")
_MOUNT = re.compile(r"_*(?:root|app|next|nuxt|gatsby|svelte|application|(?:react|vue|app|spa|q)[-_](?:root|app|mount))")
_LISTING = re.compile(r"list|results|products|items|grid|stories|posts|cards")
_WRITES_PAGE = re.compile(r"document\.write|innerHTML|insertAdjacentHTML")
# A line such as "Loading, please wait" does not fill an element.
PLACEHOLDER_CHARACTERS = 30
PARAGRAPH_CHARACTERS = 40
NOTICE_CHARACTERS = 400
BARE_ELEMENTS = 80


def length(text: str) -> int:
    """A Chinese, Japanese or Korean character says about as much as two letters."""
    return len(text) + sum("\u2e80" <= character <= "\ud7af" for character in text)


class OwnContent:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._all = list(root.iter("*"))
        self.banners = [element for element in self._all if _is_banner(element)]
        self._aside = {element for element in self._all if _is_frame(element)} | set(self.banners)
        flat = flatten(root, self._aside)
        self.text = flat.text.strip()
        self._sizes: dict[Element, int] = {}
        for element, start, end in zip(flat.elements, flat.starts, flat.ends, strict=True):
            is_own = element not in self._aside and not is_unseen(element)
            if element is root or (is_own and element.getparent() in self._sizes):
                self._sizes[element] = end - start
        self._own = list(self._sizes)
        heading = main_heading(root)
        self._h1 = heading if heading in self._sizes else next(self._tagged("h1"), None)

    @cached_property
    def prose(self) -> int:
        """The length of its own text, leaving out links and forms."""
        return length(visible_text(self._root, self._aside | set(self._root.iter("a", "label", "button"))))

    @cached_property
    def links(self) -> int:
        return sum(1 for _ in self._tagged("a"))

    @cached_property
    def heading(self) -> str:
        first = next(self._tagged("h2", "h3"), None) if self._h1 is None else self._h1
        return "" if first is None else visible_text(first)

    @cached_property
    def paragraphs(self) -> list[str]:
        return [visible_text(p) for p in self._tagged("p") if self._sizes[p] >= PARAGRAPH_CHARACTERS]

    @cached_property
    def has_records(self) -> bool:
        """Three like siblings that each hold a link or several parts, and no control: rows, cards or results."""
        shapes = Counter(
            (element.getparent(), element.tag, element.get("class"))
            for element in self._own
            if self._is_record(element)
        )
        return any(count >= 3 for count in shapes.values())

    @cached_property
    def has_item(self) -> bool:
        """Marks of one article or product."""
        marked = any(element.tag == "time" or element.get("itemprop") for element in self._own)
        return marked or bool(AMOUNT.search(self.text))

    @cached_property
    def is_emptied_list(self) -> bool:
        return bool(NO_RESULTS.search(self.text)) or any(map(self._is_empty_list, self._own))

    @cached_property
    def has_challenge(self) -> bool:
        scripts = (script.text or "" for script in self._root.iter("script"))
        return bool(_CHALLENGE.search(" ".join([*map(_markup, self._all), *scripts]).lower()))

    @cached_property
    def has_captcha(self) -> bool:
        return _is_lone_captcha(self._own)

    @cached_property
    def has_password(self) -> bool:
        return any(map(is_password, self._tagged("input")))

    @cached_property
    def has_button(self) -> bool:
        return next(self._tagged("button", "form"), None) is not None

    @cached_property
    def refreshes(self) -> bool:
        refreshes = (meta for meta in self._tagged("meta") if meta.get("http-equiv", "").lower() == "refresh")
        return any("url" in meta.get("content", "").lower() for meta in refreshes)

    @cached_property
    def scripts(self) -> list[Element]:
        return [script for script in self._root.iter("script") if "json" not in script.get("type", "")]

    @cached_property
    def awaits_script(self) -> bool:
        """Whether a script is to write the content: into an app's root, an element that it names, or anywhere."""
        is_bare = len(self._all) <= BARE_ELEMENTS
        if not is_bare and self._h1 is not None:
            return False
        empty = [e for e in self._own if self._sizes[e] <= PLACEHOLDER_CHARACTERS and not _holds(e, "h1")]
        ids = [name for element in empty if (name := element.get("id"))]
        if any(_MOUNT.fullmatch(name) for name in [*ids, *(str(element.tag) for element in empty)]):
            return bool(self.scripts)
        # A full template has scripts of this kind for its menus and ads.
        code = " ".join(script.text or "" for script in self.scripts) if is_bare else ""
        named = any(f"{before}{name}{after}" in code for name in ids for before in "'\"#" for after in "'\"")
        return named or bool(_WRITES_PAGE.search(code))

    @cached_property
    def notice(self) -> OwnContent | None:
        """The largest part around the main heading that has only a few lines, if more than the heading is in it."""
        heading = self._h1
        around = [] if heading is None else heading.iterancestors()
        boxes = [box for box in around if self._sizes[box] <= NOTICE_CHARACTERS]
        if heading is None or not boxes or boxes[-1] is self._root:
            return None
        notice = OwnContent(boxes[-1])
        return notice if notice.text != notice.heading or notice.has_captcha or notice.has_password else None

    def _tagged(self, *tags: str) -> Iterator[Element]:
        return (element for element in self._own if element.tag in tags)

    def _is_record(self, element: Element) -> bool:
        if not self._sizes[element] or element.tag in ("p", "a") or _holds(element, "input"):
            return False
        parts = sum(1 for part in element.iterdescendants() if self._sizes.get(part))
        return parts >= 2 and (element.tag in ("li", "tr", "article") or element.get("class") is not None)

    def _is_empty_list(self, element: Element) -> bool:
        if element.tag == "table":
            return element.find(".//td") is None
        is_list = element.tag in ("ul", "ol") or (element.tag != "link" and bool(_LISTING.search(_names(element))))
        return is_list and not self._sizes[element]


def main_heading(root: Element) -> Element | None:
    """The first `h1` may be the site's name, so one in `main` goes before it."""
    headings = list(root.iter("h1"))
    inside = (heading for heading in headings if next(heading.iterancestors("main"), None) is not None)
    return next(inside, headings[0] if headings else None)


def is_password(field: Element) -> bool:
    return field.get("type", "").lower() == "password"


def _is_lone_captcha(elements: list[Element]) -> bool:
    """A captcha by itself, not one that guards a comment, newsletter or login form."""
    parts = [element for element in elements if element.tag in ("div", "form", "iframe", "img", "input", "textarea")]
    captchas = {part for part in parts if _CAPTCHA.search(_markup(part))}
    others = (part for part in parts if part not in captchas)
    return bool(captchas) and not any(p.tag == "textarea" or p.get("type") in ("email", "password") for p in others)


def _names(element: Element) -> str:
    return f"{element.get('id', '')} {element.get('class', '')} {element.get('role', '')}".lower()


def _markup(element: Element) -> str:
    return " ".join([_names(element), *(element.get(name, "") for name in ("name", "src", "action"))]).lower()


def _is_banner(element: Element) -> bool:
    """Sites also put classes such as `no-consent` on wrappers of the whole page."""
    if element.tag in INVISIBLE or element.tag in ("html", "body", "main", "link", "meta", "a", "li", "article"):
        return False
    return bool(BANNER_NAME.search(_names(element))) and not _holds(element, "main", "article", "nav")


def _is_frame(element: Element) -> bool:
    if element.tag in ("html", "body"):
        return False
    is_hidden = element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))
    # Some pages hide their content until a script has run, or a tab is clicked.
    if is_hidden or element.tag == "dialog" or element.get("role") == "dialog":
        return not _holds(element, "h1", "main", "article", "table")
    if element.tag == "header":
        is_menu = len(element.findall(".//a")) > 1 or _holds(element, "input")
    else:
        is_menu = element.tag in _FRAME_TAGS or bool(FRAME_NAME.search(_names(element)))
    # One missing end tag puts the whole page inside its menu.
    return is_menu and not _holds(element, "main")


def _holds(element: Element, *tags: str) -> bool:
    return next(element.iterdescendants(*tags), None) is not None
