import pytest

from selheal_action.page.document import parse
from selheal_action.page.outline import outline
from selheal_action.page.walls import wall

MENU = "<nav><ul>" + "".join(f'<li><a href="/s/{n}">Section {n}</a></li>' for n in range(45)) + "</ul></nav>"
FOOTER = "<footer><p>© Example Media, all rights reserved.</p><a href='/privacy'>Privacy</a></footer>"
SENTENCE = "The council met on Tuesday and agreed to repair the old bridge before the winter floods arrive. "
BANNER = (
    "<div class='cookie-banner'><h2>We value your privacy</h2><p>We use cookies.</p><button>Accept all</button></div>"
)
PASSWORD = "<form method=post><input name=u><input type=password name=p><button>OK</button></form>"


def bare(body, title="Example"):
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def in_site(body, title="Example"):
    return bare(f"{MENU}<main>{body}</main>{FOOTER}", title)


def stories(count):
    story = "<li class=story><h3><a href='/{0}'>Bridge to close for repairs, part {0}</a></h3><span>Local</span></li>"
    return "<h1>News</h1><ul class=stories>" + "".join(map(story.format, range(count))) + "</ul>"


def products(count):
    product = "<div class=product><h2>Kettle {0}</h2><span class=price>${0}9</span></div>"
    return "<h1>Shop</h1><div id=products>" + "".join(map(product.format, range(count))) + "</div>"


def kind(html, usual=None, **options):
    found = wall(parse(html), usual and outline(parse(usual)), **options)
    return found and found.kind


USUAL = in_site(stories(40))
WALLS = {
    "bot check": [
        bare("<h1>example.com</h1><p>Hetkinen…</p><script>window._cf_chl_opt={}</script>", "Hetkinen"),
        bare("<p id=cmsg></p><script src='https://ct.captcha-delivery.com/c.js'></script>"),
        bare("<iframe src='/_Incapsula_Resource?CWUDNSAI=23'></iframe>"),
        bare("<h1>Staðfestu</h1><form><div class='g-recaptcha' data-sitekey=x></div><button>Áfram</button></form>"),
        bare("<h1>Access Denied</h1><p>Reference #18.2d351ab8</p>", "Access Denied"),
        bare("<h1>Hold on</h1><p>Our systems have detected unusual traffic from your computer network.</p>"),
        bare("<h1>確認</h1><p>続行するには、ロボットではないことを確認してください。</p>"),
        in_site("<h1>Are you a robot?</h1><p>Tick the box below to go on reading.</p>"),
        "Too Many Requests",
    ],
    "consent": [
        bare(
            "<div id=consent-page><h1>Ennen kuin jatkat</h1><p>Evästeet.</p><form><button>Hyväksy</button></form></div>"
        ),
        bare(f"<h1>Before you continue</h1><p>{SENTENCE * 25}</p><form><button>Agree</button></form>"),
        bare("<h2>Willkommen</h2><p>Wir verwenden Cookies, um Inhalte zu finanzieren.</p><button>Weiter</button>"),
        bare(BANNER),
    ],
    "login": [
        bare(f"<h1>Ingia</h1>{PASSWORD}<a href=/reset>Umesahau?</a>"),
        in_site(f"<h1>Kirjaudu</h1>{PASSWORD}"),
        in_site("<h1>Sign in</h1><form><input type=email><button>Next</button></form>", "Sign in | Example"),
        bare("<h1>会員限定</h1><p>このページを見るにはログインが必要です。</p>"),
    ],
    "maintenance": [
        bare("<article><h1>We’ll be back soon!</h1><p>Sorry for the trouble.</p><p>— The team</p></article>"),
        in_site("<h1>ただいまメンテナンス中です</h1><p>ご迷惑をおかけします。</p>"),
        bare("<h1>Entschuldigung</h1><p>Wegen Wartungsarbeiten ist der Shop bis 14 Uhr geschlossen.</p>"),
    ],
    "script-only shell": [
        bare("<div id=root></div><script src=/main.js></script>"),
        bare("<noscript>You need to enable JavaScript to run this app.</noscript><div>…</div><script src=a></script>"),
        bare("<app-root>Lädt…</app-root><script type=module src=main.js></script>"),
        bare(f"{MENU}<div id=app></div>{FOOTER}<script src=app.js></script>"),
        bare(f"<div id=root></div>{BANNER}<script src=app.js></script>"),
        bare("<h1>Shop</h1><ul id=goods></ul><script>document.getElementById('goods').append('x')</script>"),
    ],
    "error page": [
        in_site("<h1>Page not found</h1><p>Try the search.</p>"),
        bare("<h1>Error establishing a database connection</h1>"),
        bare("<center><h1>502 Bad Gateway</h1></center><hr><center>nginx</center>"),
        "",
    ],
    "redirect": ["<meta http-equiv=refresh content='0; url=/new/'><a href=/new/>Moved</a>"],
}
HONEST = [
    USUAL,
    bare(products(3)),
    bare(products(1)),
    bare(products(0)),
    bare(stories(0)),
    bare(stories(0) + "<script src=/analytics.js></script>"),
    bare("<h1>Jobs</h1><p>No open positions.</p>"),
    bare("<h1>Filings</h1><table><tr><th>Date</th><th>Name</th></tr></table>"),
    in_site(stories(0)),
    in_site("<h1>Search</h1><p>Ei tuloksia.</p>"),
    bare(products(3) + BANNER),
    bare(products(3) + "<div><p>We use cookies to count our visitors, as all do.</p><button>Accept all</button></div>"),
    bare(products(3) + PASSWORD),
    in_site(BANNER + stories(13) + PASSWORD),
    in_site(f"<h1>Bridge</h1><p>{SENTENCE}</p><form><textarea></textarea><div class=g-recaptcha></div></form>"),
    in_site(f"<h1>Are you a robot?</h1>{f'<p>{SENTENCE * 3} Verify you are human, it says.</p>' * 6}"),
    in_site(f"<h1>Login</h1>{f'<p>{SENTENCE}</p>' * 3}"),
    bare("<h1>Scheduled maintenance</h1>" + stories(5)),
    bare("<div id=root>" + products(2) + "</div><script src=/main.js></script>"),
]
SMALL_AND_HONEST = [
    "<h1>Hello</h1>",
    bare(f"<h1>Bridge</h1>{f'<p>{SENTENCE}</p>' * 3}"),
    bare(f"<h1>Bridge</h1><p>{SENTENCE}</p>{BANNER}"),
    bare(f"<h1>Bridge</h1><p>{SENTENCE}</p><p>Please log in to comment.</p>"),
    bare(f"<h1>Why CAPTCHAs fail</h1><p>Prove that you are human. {SENTENCE}</p>{f'<p>{SENTENCE}</p>' * 2}"),
    bare("<h1>Photos</h1><img src=a.jpg><img src=b.jpg><script src=/analytics.js></script>"),
    bare("<h1>Hello</h1><p>World</p><script src='/cdn-cgi/challenge-platform/scripts/jsd/main.js'></script>"),
]


@pytest.mark.parametrize("usual", [None, USUAL, bare(products(3))], ids=["first run", "large page", "small page"])
@pytest.mark.parametrize(("expected", "html"), [(name, html) for name, pages in WALLS.items() for html in pages])
def test_a_wall_is_named_by_its_kind(expected, html, usual):
    assert kind(html, usual) == expected


@pytest.mark.parametrize("usual", [None, USUAL, bare(stories(13))], ids=["first run", "large page", "small page"])
@pytest.mark.parametrize("html", HONEST)
def test_a_page_with_content_or_an_emptied_list_is_no_wall(html, usual):
    assert kind(html, usual) is None


@pytest.mark.parametrize("html", SMALL_AND_HONEST)
def test_a_page_that_was_always_small_is_no_wall(html):
    assert (kind(html), kind(html, html)) == (None, None)


def test_a_collapsed_page_is_a_wall_even_when_no_word_is_known():
    html = bare("<h1>Samahani</h1><p>Tovuti yetu haipatikani kwa sasa. Tafadhali rudi baadaye.</p><a href=/>Mwanzo</a>")
    assert (kind(html), kind(html, USUAL)) == (None, "error page")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"<h1>Kirjaudu</h1>{PASSWORD}", "login"),
        ("<h1>Page not found</h1><p>Try the search.</p>", "error page"),
        ("<h1>Haku</h1><p>Ei tuloksia.</p>", None),
        ("<h1>Watch this</h1><video src=a.mp4></video>", None),
    ],
)
def test_a_wall_is_found_among_the_sites_teasers(content, expected):
    teasers = stories(15).replace("h1", "h2") + "<script>menu.innerHTML = ''</script>"
    assert kind(f"{MENU}<div id=__next><div>{content}</div></div>{teasers}", in_site(stories(90))) == expected


def test_a_login_box_that_holds_the_first_heading_does_not_make_an_article_a_wall():
    article = f"{MENU}<div><h1>Log in</h1>{PASSWORD}</div><h2>Bridge</h2>{f'<p>{SENTENCE * 3}</p>' * 9}"
    assert kind(article, in_site(stories(400))) is None


def test_a_short_article_among_long_ones_is_no_wall():
    assert kind(in_site(f"<h1>Brief</h1><p>{SENTENCE}</p>"), in_site(f"<p>{SENTENCE * 5}</p>" * 200)) is None


def test_a_shell_names_the_key_that_helps_unless_it_is_set():
    shell = parse(WALLS["script-only shell"][0])
    assert "`render: true`" in wall(shell).message
    assert "render: true" not in wall(shell, rendered=True).message
