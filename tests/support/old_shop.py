"""The invented shop before and after a redesign, with a page for each product."""

from tests.support import shop

REDESIGNED = shop.CARD.replace("product-name", "title").replace('"price"', '"cost"')
SELECTORS = """\
pages:
  front:
    url: {url}
    fields:
      name: .product-name
      price: .price
      link: a.product-link::attr(href)
"""
FOLLOWING = """\
  product:
    {source}
    sample: 2
    fields:
      title: h2.product-title
      price: p.price
"""


def selectors(url, source=None):
    return SELECTORS.format(url=url) + (FOLLOWING.format(source=source) if source else "")


def front(day=0, *, redesigned=False):
    return shop.listing(REDESIGNED if redesigned else shop.CARD, day=day)


def product(item, *, redesigned=False):
    title, price = ("heading", "cost") if redesigned else ("product-title", "price")
    return shop.frame(
        f'<article><h2 class="{title}">{item["name"]} – café</h2><p class="{price}">{item["price"]}</p>'
        "<p>Made to last for many seasons, and packed without plastic in our own workshop.</p></article>"
    )


def feed(origin, day):
    items = "".join(f"<item><link>{origin}{item['link']}</link></item>" for item in shop.products(3, day))
    return f'<rss version="2.0"><channel><title>New in</title>{items}</channel></rss>'
