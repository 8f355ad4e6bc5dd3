"""An invented shop and an invented magazine."""

from html import escape

LAMPS = [
    {"name": "Arc floor lamp", "link": "/lamps/arc", "price": "$89.00", "offer": None, "tags": ["brass", "tall"]},
    {"name": "Baker’s pendant", "link": "/lamps/baker", "price": "$45.50", "offer": "Free bulb", "tags": ["steel"]},
    {"name": "Cloud night light", "link": "/lamps/cloud", "price": "$12.00", "offer": None, "tags": ["soft", "small"]},
    {"name": "Dune table lamp", "link": "/lamps/dune", "price": "$45.50", "offer": "Last one", "tags": ["clay"]},
    {"name": "Ember wall sconce", "link": "/lamps/ember", "price": "$61.25", "offer": None, "tags": ["copper", "warm"]},
]
TOPICS = ["harbour", "orchard", "railway", "library", "market", "bridge"]
STOCK = "Our reporting is paid for by readers like you, and every gift helps us to keep it open to everyone in town."


def shop(lamps=LAMPS, popular=("Dune table lamp", "Arc floor lamp", "Zephyr desk lamp")):
    cards = "".join(
        f'<li class="product"><h2 class="product-name"><a href="{lamp["link"]}">{escape(lamp["name"])}</a></h2>'
        f'<span class="price">{lamp["price"]}</span>'
        + (f'<span class="offer">{lamp["offer"]}</span>' if lamp["offer"] else "")
        + f'<p class="labels">{" ".join(f"<span class=label>{tag}</span>" for tag in lamp["tags"])}</p></li>'
        for lamp in lamps
    )
    teasers = "".join(f'<li><a href="/top/{n}">{name}</a></li>' for n, name in enumerate(popular))
    return (
        '<title>Lamps</title><body><nav><a href="/">Home</a> <a href="/lamps">Shop</a></nav>'
        f'<aside class="popular"><h3>Most popular</h3><ol>{teasers}</ol></aside>'
        f'<main><h1>All our lamps</h1><ul class="products">{cards}</ul>'
        '<a class="next" rel="next" href="/lamps?page=2">Next</a></main><footer>Lamps since long ago</footer>'
    )


def paragraphs(number):
    topic = TOPICS[number]
    return [
        f"On day {day} of the works at the {topic}, neighbours counted {day * 7 + number} visitors, and said that "
        f"the {topic} had not been so busy in {day + 2} years."
        for day in range(1, 5 + number)
    ]


def story(number, body=None, commenters=14):
    """Its comments are longer than its body, which has a caption, an ad and related links among it."""
    topic, (first, second, *rest) = TOPICS[number], paragraphs(number)
    body = body or (
        f"<p>{first}</p><figure><img src=/a.jpg><figcaption>The {topic} at dawn.</figcaption></figure>"
        f'<p>{second}</p><p class="advert">Advertisement: buy a {topic} poster today.</p>'
        f"<h2>What the {topic} needs</h2>"
        f'<div class="related"><p><a href="/x">Ten walks near the {topic}</a></p></div>'
        + "".join(f"<p>{text}</p>" for text in rest)
        + f'<p class="box-b">{STOCK}</p><script>track("{topic}")</script>'
    )
    comments = "".join(
        f"<p>Reader {n} here: I have lived beside the {topic} for {n + 3} years, and I could not agree any less.</p>"
        for n in range(commenters)
    )
    return (
        f'<title>Works at the {topic} | The Tribune</title><meta name="author" content="Writer {topic.title()}">'
        f'<meta property="article:published_time" content="2031-03-0{number + 1}T08:00:00Z">'
        '<body><nav><a href="/">Home</a> <a href="/news">News</a></nav>'
        f'<main><article id="post-9{number}77"><h1>Works at the {topic}</h1>'
        f'<p class="byline"><a class="author" href="/people/{number}">Writer {topic.title()}</a> '
        f'<time class="published">March {number + 1}, 2031</time></p><div class="story-text">{body}</div></article>'
        f'<section class="comments">{comments}</section></main><footer><p>The Tribune, all rights kept.</p></footer>'
    )


def story_text(number):
    first, second, *rest = paragraphs(number)
    return [first, second, f"What the {TOPICS[number]} needs", *rest]


def rss(count):
    items = "".join(
        f"<item><title>Works at the {TOPICS[n]}</title><link>/{n}</link>"
        f"<description>{paragraphs(n)[0]}</description></item>"
        for n in range(count)
    )
    return f'<rss version="2.0"><channel><title>The Tribune</title>{items}</channel></rss>'


def atom(count):
    entries = "".join(
        f'<entry><title>Works at the {TOPICS[n]}</title><link href="/{n}"/></entry>' for n in range(count)
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>The Tribune</title>{entries}</feed>'
