"""A shop of any size, whose pages are made on request."""

from tests.support.server import Reply

FILE = """pages:
  shop:
    url: {url}
    item: li.card
    next: more
    fields:
      name: h2
      link: {{selector: 'h2 a::attr(href)', type: url, optional: true}}
      more: {{selector: 'a.next::attr(href)', scope: page}}
  product:
    follow: shop.link
    fields:
      name: h1.title
      price: {{selector: .price, type: price}}
      sku: {{selector: .sku, regex: 'SKU: (\\d+)'}}
"""


def page(main, padding=12):
    footer = "<p>We have sold lamps, shades and bulbs to the whole town for many years.</p>" * padding
    return f'<html lang="de"><title>Lamps</title><body><main>{main}</main><footer>{footer}</footer></body></html>'


def product(number, padding=12):
    facts = f'<p class="price">1.{number % 1000:03},50 €</p><p class="sku">SKU: {number}</p>'
    return page(f'<h1 class="title">The lamp {number}</h1>{facts}', padding)


def listing(numbers, next_url=None, padding=12):
    cards = "".join(f'<li class="card"><h2><a href="/p/{n}">Lamp {n}</a></h2></li>' for n in numbers)
    more = f'<a class="next" href="{next_url}">Next</a>' if next_url else ""
    return page(f"<h1>Lamps</h1><ul>{cards}</ul>{more}", padding)


def shop(products, each=10, padding=12):
    """A `default` for a Site: the list at /list?page=N, and products at /p/N."""

    def answer(request):
        if request.path.startswith("/p/"):
            return product(int(request.path[3:]), padding)
        if not request.path.startswith("/list"):
            return Reply("<h1>Not found</h1>", 404)
        number = int(request.path.partition("page=")[2] or 1)
        numbers = range((number - 1) * each, min(number * each, products))
        return listing(numbers, f"/list?page={number + 1}" if number * each < products else None, padding)

    return answer
