"""An invented bookshop, before and after a redesign. The books and their authors are made up."""

from __future__ import annotations

from typing import NamedTuple

SELECTOR_FILE = """\
# The scraper reads this file. selheal changes nothing in it but a broken selector.
pages:
  shelf:
    url: {url}/
    item: li.book
    fields:
      title: h3.book-title
      price: span.price   # in pounds
      link: a.more::attr(href)
  book:
    follow: shelf.link
    fields:
      title: h1
      author: p.byline a
      blurb: div.blurb p
      stock: p.stock
"""


class Book(NamedTuple):
    title: str
    author: str
    price: str
    subject: str


BOOKS = [
    Book("The Salt Cartographer", "Imre Valdane", "£14.99", "a surveyor who maps a coast that moves every night"),
    Book("Nine Winters at Harrow Lock", "Odile Marchbank", "£9.50", "a lock-keeper and the boats that never come back"),
    Book("A Grammar of Bees", "Tomasin Okoro-Wray", "£18.00", "what a hive says, and who first learned to listen"),
    Book("Small Engines of Regret", "Petra Lindqvale", "£11.25", "a repair shop where nothing is ever collected"),
    Book("The Understudy's Almanac", "Caspar Ndlovane", "£12.99", "one year spent waiting in the wings"),
    Book("Letters from the Night Ferry", "Maren Achterling", "£8.99", "two strangers who share a cabin, a week apart"),
    Book("How Rivers Forget", "Yusra Pellingham", "£16.50", "the lost streams that still run under our streets"),
    Book("The Last Lamplighter of Orrin", "Bram Teixeiro", "£10.75", "a town that votes to keep its darkness"),
    Book("Bread for the Long Way Round", "Ansa Kivirand", "£21.00", "the loaves that travellers have always carried"),
]
BESTSELLERS = ["The Glass Orchard", "Ninety Miles of Fog", "An Atlas of Quiet Places", "The Borrowed Tide"]


def pages(*, redesigned: bool) -> dict[str, str]:
    """Each path's HTML. On the day of the redesign one book has left the shelf, and a new one is on it."""
    shelf, card, details = (BOOKS[1:], _new_card, _new_details) if redesigned else (BOOKS[:-1], _card, _details)
    cards = "\n".join(card(book, _path(book)) for book in shelf)
    listing = f'<section class="grid">{cards}</section>' if redesigned else f'<ul class="books">{cards}</ul>'
    found = {_path(book): _layout(book.title, details(book)) for book in BOOKS}
    return {"/": _layout("New this week", f"<h1>New this week</h1>{listing}"), **found}


def _path(book: Book) -> str:
    return f"/books/{BOOKS.index(book) + 101}"


def _card(book: Book, path: str) -> str:
    return f"""<li class="book"><h3 class="book-title">{book.title}</h3><p class="by">{book.author}</p>
        <span class="price">{book.price}</span> <a class="more" href="{path}">Read more</a></li>"""


def _new_card(book: Book, path: str) -> str:
    return f"""<article class="product-card css-1x9k2fq"><div class="css-7hq0zt">
        <h2 class="product-name"><a href="{path}">{book.title}</a></h2><p class="css-m4v81c">{book.author}</p></div>
        <div class="css-q83nd1"><b class="product-amount">{book.price}</b> <button>Add to bag</button></div>
        </article>"""


def _details(book: Book) -> str:
    return f"""<h1>{book.title}</h1><p class="byline">by <a href="/authors">{book.author}</a></p>
        <p class="stock">{len(book.title)} in stock</p><div class="blurb">{_blurb(book)}</div>"""


def _new_details(book: Book) -> str:
    """The shop no longer says how many it has in stock."""
    return f"""<article><header class="css-2bd7wp"><h1>{book.title}</h1>
        <div class="contributor">by <a href="/authors">{book.author}</a></div></header>
        <section class="product-description">{_blurb(book)}</section></article>"""


def _blurb(book: Book) -> str:
    return f"""<p>{book.title} is a book about {book.subject}, told with patience and a good deal of wit.</p>
        <p>{book.author} worked on it for {len(book.author)} months, and it shows on every page of this edition.</p>"""


def _layout(title: str, content: str) -> str:
    ranking = "".join(
        f'<li><a href="/books/{n}">{name}</a> <i>£{n + 6}.99</i></li>' for n, name in enumerate(BESTSELLERS)
    )
    return f"""<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title} | Fernleaf Books</title></head>
        <body><nav><a href="/">Fernleaf Books</a> <a href="/fiction">Fiction</a> <a href="/nature">Nature</a></nav>
        <main>{content}</main>
        <aside><h2>Bestsellers</h2><ol>{ranking}</ol></aside>
        <footer><p>Open from nine to six, and until eight on Thursdays.</p></footer></body></html>"""
