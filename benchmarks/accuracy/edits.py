"""Edits that make a labelled page into a further lesson. Each takes the tree and every field's elements."""

import copy
import re
import string
from itertools import combinations

from lxml import etree

from selheal_action.elements.constants.leftovers import rows_of
from selheal_action.elements.labels import label, outermost
from selheal_action.elements.names import words
from selheal_action.elements.roles import roles_in
from selheal_action.page.document import storable
from selheal_action.page.text import visible_text

_WORD = re.compile(r"[^\W\d_]{3,}")
_OTHER_DIGITS = str.maketrans("3456789", "4537896")
_UTILITIES = "flex grid mt-2 mb-4 px-3 text-sm text-lg font-bold gap-2 w-full items-center rounded border".split()
_PLAIN_TAGS = ("h1", "h2", "h3", "h4", "h5", "p", "time", "div", "span", "b", "strong", "em", "small")


def hash_names(root, _fields, rng):
    fresh = {}

    def hashed(name):
        return fresh.setdefault(name, "sc-" + "".join(rng.choices(string.ascii_lowercase + string.digits, k=6)))

    for element in root.iter("*"):
        for attribute in ("class", "id"):
            if names := element.get(attribute):
                element.set(attribute, " ".join(map(hashed, names.split())))


def add_wrappers(root, fields, rng):
    hash_names(root, fields, rng)
    height = rng.choice((0, 1, 1, 2))
    lineages = ([e, *e.iterancestors("div", "section", "article", "ul")] for found in fields.values() for e in found)
    for block in dict.fromkeys(lineage[height] for lineage in lineages if len(lineage) > height):
        if block.tag not in ("td", "tr", "li", "meta", "title", "body"):
            wrapper = etree.Element("div")
            block.addprevious(wrapper)
            wrapper.tail, block.tail = block.tail, None
            wrapper.append(block)


def strip_markup(_root, fields, rng):
    share = rng.choice((0.4, 1))
    for found in (found for found in fields.values() if rng.random() < share):
        tag = rng.choice(("span", "span", "span", "div", "p", "h3"))
        stripped = ("class", "id", "itemprop") if rng.random() < 0.8 else ()
        for element in found:
            if element.tag in _PLAIN_TAGS:
                element.tag = tag
                for attribute in stripped:
                    element.attrib.pop(attribute, None)


def trade_places(_root, fields, rng):
    """Two fields trade classes, or two columns of a table trade places."""
    names = [name for name in fields if _stands_alone(name, fields) or _cells(fields[name])]
    pairs = [(a, b) for a in names for b in names if a < b and len(fields[a]) == len(fields[b])]
    if not pairs:
        return
    one, other = (fields[name] for name in rng.choice(pairs))
    if _cells(one) and _cells(other):
        for a, b in zip(_cells(one), _cells(other), strict=False):
            if a is not b and a.getparent() is b.getparent():
                _swap(a, b)
        return
    for a, b in zip(one, other, strict=True):
        classes = a.get("class", ""), b.get("class", "")
        a.set("class", classes[1])
        b.set("class", classes[0])


def reorder(_root, fields, rng):
    """Two neighbouring fields come in the other order."""
    boxes = [[outermost(element) for element in fields[name]] for name in fields if _stands_alone(name, fields)]
    pairs = [(a, b) for a, b in combinations(boxes, 2) if len(a) == len(b) and a[0].getparent() is b[0].getparent()]
    for a, b in zip(*rng.choice(pairs), strict=True) if pairs else ():
        if a is not b and a.getparent() is b.getparent():
            _swap(a, b)


def _swap(one, other):
    marker = etree.Element("span")
    one.addprevious(marker)
    other.addprevious(one)
    marker.getparent().replace(marker, other)


def insert_lookalike(_root, fields, rng):
    """A new column, or a new labelled row, of the same kind of value comes in before a field."""
    for found in rng.sample(list(fields.values()), min(len(fields), 3)):
        for model in _cells(found) or (_labelled_row(found[0]) if len(found) == 1 else []):
            twin = copy.deepcopy(model)
            for part in twin.iter("*"):
                part.text, part.tail = (text and _other(text) for text in (part.text, part.tail))
            next(model.itersiblings(preceding=True) if model.tag == "dd" else iter(()), model).addprevious(twin)


def insert_remark(_root, fields, rng):
    """A line with a like value comes in next to a figure, as an instalment or a unit price does."""
    figures = [found for found in fields.values() if re.fullmatch(r"\D{0,8}\d.{0,16}", visible_text(found[0]))]
    for found in rng.sample(figures, min(len(figures), 2)):
        opening, is_after = " ".join(_anagram("remark", rng) for _ in range(rng.randint(1, 3))), rng.random() < 0.7
        for element in found:
            if (box := outermost(element)).tag in _PLAIN_TAGS:
                line = etree.Element("p")
                line.text = opening + " "
                etree.SubElement(line, "span").text = _other(visible_text(element))
                (box.addnext if is_after else box.addprevious)(line)


def _labelled_row(element):
    """The elements that hold a short value together with its label."""
    value = outermost(element)
    if value.tag == "dd" and value.getprevious() is not None:
        return [value.getprevious(), value]
    row = value.getparent()
    return [outermost(row)] if row is not None and label(value) and len(visible_text(row)) < 60 else []


def remove_field(_root, fields, rng):
    names = [name for name in fields if _stands_alone(name, fields)]
    chosen = [fields[name] for name in rng.sample(names, min(len(names), rng.choice((1, 1, 2))))]
    for element in [e for found in chosen for e in (rng.random() < 0.7 and _cells(found)) or found]:
        _drop(element)


def empty_list(_root, fields, _rng):
    """No results today, while the rest of the page stays."""
    for found in fields.values():
        for element in found:
            _drop(next(element.iterancestors("tr", "li", "article"), element) if len(found) > 2 else element)


def add_sidebar(root, fields, rng):
    """A short list of the same kind of thing, as "most read" is. Its values are like the rows'."""
    tag, name = rng.choice(
        (("aside", "col"), ("aside", "sidebar"), ("div", "sidebar"), ("div", "popular"), ("div", "box"))
    )
    rows = etree.SubElement(etree.SubElement(root.find("body"), tag, {"class": name}), rng.choice(("ul", "ol")))
    columns = [(found, rng.choice(("span", "b", "p", "h4"))) for found in fields.values() if len(found) > 2]
    for place in range(rng.randrange(4, 11)):
        row = etree.SubElement(rows, "li", {"class": "entry"})
        for found, cell_tag in columns:
            model = found[-1 - place % len(found)]
            kept = {key: _other(model.get(key)) for key in ("href", "src", "datetime") if model.get(key)}
            etree.SubElement(row, model.tag if kept else cell_tag, kept).text = _other(visible_text(model))


def reword(root, values, rng):
    """Another item in the same layout: other words and digits in the values, and wherever the page repeats them."""
    wordy = (value for value in values if len(value) > 40 or not any(map(str.isdigit, value)))
    found = sorted({word for value in wordy for word in _WORD.findall(value) if not roles_in(words(word))})
    fresh = {word: _anagram(word, rng) for word in found}

    def changed(text):
        return _WORD.sub(lambda word: fresh.get(word[0], word[0]), storable(text)).translate(_OTHER_DIGITS)

    for element in root.iter("*"):
        if element.get("type") == "application/ld+json":
            element.text = re.sub(
                r'(?<=:)\s*"[^"\\]*"', lambda string: changed(string[0]), storable(element.text or "")
            )
        elif element.tag not in ("script", "style"):
            element.text = element.text and changed(element.text)
        element.tail = element.tail and changed(element.tail)
        for key in ("content", "datetime", "src", "href"):
            if text := element.get(key):
                element.set(key, changed(text) if key == "content" else storable(text).translate(_OTHER_DIGITS))


def _anagram(word, rng):
    letters = "".join(rng.choices(word.lower(), k=max(round(len(word) * rng.uniform(0.6, 1.4)), 2)))
    return letters.upper() if word.isupper() else letters.title() if word[0].isupper() else letters


def _other(text):
    return storable(text).translate(_OTHER_DIGITS | str.maketrans("aeo", "eoa"))


def decorate(root, fields, rng):
    """A bullet, number or icon joins each value in a wrapper that takes over its markup."""
    mark = rng.choice(("• ", "{}. ", "{} ", "▢", "icon ", "> "))
    for place, element in enumerate(rng.choice(list(fields.values())), start=1):
        if element.tag in (*_PLAIN_TAGS, "li") and element.getparent() is not None:
            wrapper = etree.Element(element.tag, {"class": storable(element.get("class", ""))})
            etree.SubElement(wrapper, "span").text = mark.format(place)
            element.addprevious(wrapper)
            wrapper.append(element)
            element.tag, element.tail = rng.choice(("span", "div")), None
            element.attrib.clear()
    if rng.random() < 0.7:
        hash_names(root, fields, rng)


def split_list(_root, fields, rng):
    """The later rows move into a container of their own, so that a part of the list looks whole."""
    longest = max(fields.values(), key=len)
    if len(longest) < 4:
        return
    cut = rng.randrange(1, len(longest) - 1)
    earlier = set(longest[cut - 1].iterancestors())
    row = next((e for e in (longest[cut], *longest[cut].iterancestors()) if e.getparent() in earlier), None)
    if row is not None and (holder := row.getparent()).tag not in ("body", "html", "tr"):
        second = etree.Element(holder.tag, {"class": storable(rng.choice((holder.get("class", ""), "", "continued")))})
        second.extend([row, *row.itersiblings()])
        holder.addnext(second)
        if holder.tag not in ("tbody", "thead") and rng.random() < 0.5:
            wrapper = etree.Element("div")
            second.addprevious(wrapper)
            wrapper.append(second)


def tease(root, old_values, rng):
    """Yesterday's item turns up in a teaser."""
    body = root.find("body")
    if body is None:
        return
    box = etree.Element(rng.choice(("aside", "div", "section")), {"class": rng.choice(("related", "box", "more"))})
    for _ in range(rng.choice((1, 1, 3))):
        card = etree.SubElement(box, "div", {"class": "card"})
        for value in old_values:
            etree.SubElement(card, rng.choice(("a", "span", "h3", "p"))).text = storable(value)
        old_values = [value[::-1] for value in old_values]
    body.insert(rng.choice((len(body), len(body), len(body) // 2)), box)


def repeat_elsewhere(root, fields, rng):
    """A sidebar reuses a field's markup for other content, so the old selector matches too much."""
    body, found = root.find("body"), rng.choice(list(fields.values()))
    if body is None or found[0].tag in ("meta", "title", "td", "body"):
        return
    box = etree.SubElement(body, rng.choice(("aside", "div")), {"class": rng.choice(("sidebar", "rail", "box"))})
    for _ in range(rng.choice((1, 3, 8))):
        twin = copy.deepcopy(rng.choice(found))
        for part in twin.iter("*"):
            part.text = part.text and storable(part.text)[::-1]
        etree.SubElement(box, "div").append(twin)


def _cells(elements):
    """The whole table column that holds these elements, header included."""
    cells = [cell for e in elements if (cell := e if e.tag == "td" else next(e.iterancestors("td"), None)) is not None]
    if len(cells) < 3:
        return []
    neighbours = list(cells[1].getparent().iterchildren("td", "th"))
    tables = dict.fromkeys(next(cell.iterancestors("table"), cell) for cell in cells)
    rows = (list(row.iterchildren("td", "th")) for table in tables for row in table.iter("tr"))
    return [row[neighbours.index(cells[1])] for row in rows if len(row) == len(neighbours)]


def _stands_alone(name, fields):
    own = set(fields[name])
    others = {element for other, found in fields.items() if other != name for element in found}
    return not any(element in own for other in others for element in (other, *other.iterancestors()))


def _drop(element):
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    tail = storable(element.tail or "")
    if tail.strip():
        holder, place = (parent, "text") if previous is None else (previous, "tail")
        setattr(holder, place, storable(getattr(holder, place) or "") + tail)
    parent.remove(element)


def utility_classes(root, _fields, rng):
    """Names that said what an element is give way to classes that say how it looks."""
    fresh = {}
    for element in root.xpath("//*[@class]"):
        looks = fresh.setdefault(element.get("class"), " ".join(rng.sample(_UTILITIES, rng.randint(1, 3))))
        element.set("class", looks)
        element.attrib.pop("id", None)


def module_classes(root, _fields, rng):
    """Classes keep their words, in another convention."""
    pattern = rng.choice(("Ui_{}__x7Gq2", "c-{}", "{}-v2", "{}__main"))
    for element in root.xpath("//*[@class]"):
        element.set("class", " ".join(pattern.format(storable(name)) for name in element.get("class").split()[:2]))


def shift_tags(root, _fields, rng):
    """Heading levels shift, and lists and spans become other elements."""
    shifts = {"h2": "h3", "h3": "h2", "h4": "h3", "li": "div", "ul": "div", "p": "div", "strong": "span", "b": "span"}
    shifts = {tag: other for tag, other in shifts.items() if rng.random() < 0.6}
    for element in root.iter(*shifts) if shifts else ():
        element.tag = shifts[element.tag]


def flatten_wrappers(root, fields, rng):
    kept = {element for found in fields.values() for element in found}
    doomed = {}
    for element in list(root.iter("div")):
        is_wrapper = len(element) == 1 and element not in kept and not (element.text or "").strip()
        if is_wrapper and doomed.setdefault(element.get("class"), rng.random() < 0.5):
            element[0].tail = element.tail and storable(element.tail)
            element.getparent().replace(element, element[0])


def link_around_cards(_root, fields, _rng):
    """A link moves from inside each card to around it."""
    for row in dict.fromkeys(rows_of(longest) if len(longest := max(fields.values(), key=len)) > 2 else ()):
        if (link := next(row.iter("a"), None)) is not None and link is not row and row.tag != "tr":
            around = etree.Element("a", href=storable(link.get("href", "")))
            around.extend(row)
            row.append(around)


def mobile_copy(_root, fields, rng):
    """Values come a second time, for small screens."""
    taken = {element for found in fields.values() for element in found}
    for element in rng.choice(list(fields.values())):
        if (
            element.tag in _PLAIN_TAGS
            and (parent := element.getparent()) is not None
            and parent.getparent() is not None
        ):
            box = etree.Element("div", {"class": "d-none mobile"})
            etree.SubElement(box, "span").text = storable(visible_text(element))
            if taken.isdisjoint(parent.iterancestors()):
                parent.addnext(box)
