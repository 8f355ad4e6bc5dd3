"""An invented shop: a list of products beside a sidebar of best sellers, with its card as a template."""

from string import Template

THINGS = "kettle lantern hammock teapot blanket compass skillet backpack thermos stool whistle mallet tarp".split()
QUALITIES = "Copper Folding Enamel Woollen Brass Canvas Oiled Walnut Striped Pocket Heavy".split()
CARD = (
    '<li class="product"><a class="product-link" href="$link"><h3 class="product-name">$name</h3></a>'
    '<span class="price">$price</span><span class="added">$added</span>$badge</li>'
)
FIELDS = {"name": ".product-name", "price": ".price", "added": ".added", "link": "a.product-link::attr(href)"}


def products(count=9, day=0):
    return [
        {
            "name": f"{QUALITIES[n % len(QUALITIES)]} {THINGS[n % len(THINGS)]} for the trail",
            "price": f"${12 + n * 7 % 80}.{n * 13 % 100:02}",
            "was": f"${99 + n}.00",
            "added": f"2026-{1 + n % 12:02}-{1 + n * 3 % 28:02}",
            "link": f"/products/{1000 + n}",
            "badge": '<em class="badge">Only a few left</em>' * (n % 3 != 1),
        }
        for n in range(day * 20, day * 20 + count)
    ]


def column(name, count=9, day=0):
    return [product[name] for product in products(count, day)]


def listing(card=CARD, count=9, day=0, holder='<ul class="products">$rows</ul>'):
    rows = "\n".join(Template(card).substitute(product) for product in products(count, day))
    return frame(Template(holder).substitute(rows=rows or ""))


def frame(content):
    best = "".join(
        f'<li class="pick"><a href="{p["link"]}"><b>{p["name"]}</b></a> <i>{p["price"]}</i></li>'
        for p in products(6, 30)
    )
    menu = "".join(f'<li><a href="/shop/{name}">{name.title()}</a></li>' for name in ("camp", "cook", "carry", "sale"))
    return (
        "<!DOCTYPE html><html><head><title>New in | Trail Supply</title></head><body>"
        f'<header><a class="logo" href="/">Trail Supply</a><nav><ul>{menu}</ul></nav></header>'
        f'<main><h1>New in</h1>{content}</main><aside class="sidebar"><h2>Best sellers</h2><ul>{best}</ul></aside>'
        '<footer><p>Free returns within thirty days.</p><a href="/help">Help</a></footer></body></html>'
    )
