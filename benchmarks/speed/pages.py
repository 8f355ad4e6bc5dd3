"""Seeded pages of an invented site. Size 1 is about 150 KB and 1,000 elements, near the median of real pages."""

from __future__ import annotations

import json
import random

ROWS = 40
FIELDS = {"title": "h3.title", "author": "span.author", "price": "span.price", "link": "a.more::attr(href)"}
ITEM = "li.offer"
_SYLLABLES = "ba ce di fo gu ha ji ke lo mu na pe qui ro sa te vo wa yo zen mar tin dor les".split()


def listing(seed: int, *, size: int = 1, rows: int | None = None, redesigned: bool = False) -> str:
    """`size` multiplies everything on the page, and `rows` sets the length of the list alone."""
    dice = random.Random(seed)
    row = _new_row if redesigned else _row
    offers = "\n".join(row(*offer) for offer in offers_of(seed, rows or ROWS * size))
    return _layout(dice, "Offers", f'<ul class="{"results" if redesigned else "offers"}">{offers}</ul>', size)


def article(seed: int, *, size: int = 1) -> str:
    dice = random.Random(seed)
    body = "\n".join(f"<p>{_words(dice, 60)}.</p>" for _ in range(12 * size))
    return _layout(dice, _words(dice, 6), f'<article><div class="story-body">{body}</div></article>', size)


def offers_of(seed: int, count: int) -> list[tuple[str, str, str, str]]:
    """Each row's title, author, price and link."""
    dice = random.Random(seed)
    return [
        (_words(dice, 6), _words(dice, 2).title(), f"${dice.uniform(2, 900):.2f}", f"/offers/{seed}-{number}")
        for number in range(count)
    ]


def selector_file(addresses: list[str]) -> str:
    fields = "".join(f"      {name}: {selector}\n" for name, selector in FIELDS.items())
    pages = (f"  page{n}:\n    url: {url}\n    item: {ITEM}\n    fields:\n{fields}" for n, url in enumerate(addresses))
    return "pages:\n" + "".join(pages)


def _row(title: str, author: str, price: str, link: str) -> str:
    return (
        f'<li class="offer"><div class="picture"><img src="{link}.jpg" alt=""></div><div class="text">'
        f'<h3 class="title">{title}</h3><p>by <span class="author">{author}</span></p>'
        f'<span class="price">{price}</span> <a class="more" href="{link}">Details</a></div></li>'
    )


def _new_row(title: str, author: str, price: str, link: str) -> str:
    return (
        f'<li class="result-card"><figure><img src="{link}.jpg" alt=""></figure><div class="css-k2m9x1">'
        f'<h2 class="result-name">{title}</h2><p>by <b class="result-seller">{author}</b></p></div>'
        f'<div class="css-p0w3e7"><b class="amount">{price}</b> <a class="open" href="{link}">Details</a></div></li>'
    )


def _layout(dice: random.Random, title: str, content: str, size: int) -> str:
    def links(name: str, groups: int) -> str:
        return "".join(
            f'<div class="{name}-group"><h4>{_words(dice, 2)}</h4><ul>'
            + "".join(
                f'<li class="{name}-entry"><a class="{name}-link" href="/{_words(dice, 3).replace(" ", "/")}">'
                f"<span>{_words(dice, 3)}</span></a></li>"
                for _ in range(10)
            )
            + "</ul></div>\n"
            for _ in range(groups * size)
        )

    state = json.dumps([{"id": dice.getrandbits(40), "name": _words(dice, 8)} for _ in range(1000 * size)])
    styles = "".join(f".css-{dice.getrandbits(24):x}{{margin:{n % 40}px;color:#333}}" for n in range(700 * size))
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title}</title><style>{styles}</style>'
        f"</head><body><nav>{links('menu', 10)}</nav><main><h1>{title}</h1>{content}</main>"
        f"<aside>{links('teaser', 4)}</aside><footer>{links('footer', 6)}</footer>"
        f"<script>window.state = {state}</script></body></html>"
    )


def _words(dice: random.Random, count: int) -> str:
    return " ".join("".join(dice.choices(_SYLLABLES, k=dice.randint(1, 3))) for _ in range(count)).capitalize()
