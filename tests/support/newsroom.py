"""An invented Japanese news site, built with styled-components, and the changes that such a site goes through.

`front_page()` and `article_page()` give the HTML; `front_values()` and `article_values()` what it should yield.
"""

import hashlib
import string
from html import escape
from textwrap import indent

SITE = "みなもニュース"
SECTIONS = {"主要": range(0, 5), "経済": range(5, 10), "くらし": range(10, 13)}
PUBLISHERS = ["北浜新聞", "あおば通信", "週刊こだま", "港町テレビ", "日刊さざなみ", "やまびこ経済"]
PLACES = """北浜市 青葉町 若草村 南港区 霧島台 白樺高原 桜川市 東雲町 朝凪島
楓ヶ丘 鶴見沢 星野郡 緑川市 汐見坂 月島町 柳瀬村 岬町""".split()
EVENTS = [
    "の図書館、開館時間を午後9時まで延長へ 利用者の声受け",
    "で記録的な大雪 除雪が追いつかず路線バスに遅れ",
    "の老舗和菓子店が創業百年 記念の新作を発表",
    "、子育て世帯への家賃補助を来春から拡充",
    "の高校生が開発したロボット、全国大会で初優勝",
    "の工場跡地に物流拠点 新たに300人を雇用",
    "産のりんご、輸出額が過去最高に 円安が追い風",
    "の商店街で空き店舗が半減 若い店主の出店相次ぐ",
    "で自動運転バスの実証実験始まる 運賃は無料",
    "の水道料金、12年ぶり値上げ 老朽管の更新急ぐ",
    "に渡り鳥が飛来 例年より一週間早く",
    "の朝市が3年ぶりに復活 家族連れでにぎわう",
    "の古民家を宿に改装 「静けさ」求め予約が殺到",
    "沖でサンマ豊漁 店頭価格は昨年の半値に",
    "の小学校で給食に地元野菜 農家が食育授業も",
    "議会、新庁舎の建設案を可決 総事業費は48億円",
    "で夜空を彩る冬花火 五千発に歓声",
    "の診療所にオンライン窓口 通院の負担軽く",
    "の遺跡から千年前の木簡 当時の税の記録か",
]
SENTENCES = [
    "関係者によると、計画は昨年の秋から検討が進められてきた。",
    "住民からは「長く待ち望んでいた」と歓迎する声が上がっている。",
    "一方で、費用の負担をめぐっては慎重な意見も根強い。",
    "担当者は「まずは半年間の様子を見て、次の手を考えたい」と話した。",
    "同じような動きは、近隣の自治体にも少しずつ広がっている。",
    "専門家は、続けるための仕組みづくりが欠かせないと指摘する。",
    "詳しい日程は、来月にも公式の広報で知らせる予定だという。",
]
PARAGRAPHS = (6, 9, 4, 12, 7)


def _classes(file, number, rehash=False):
    """A component's id, and the hash of its styles. A new build changes both."""

    def token(part, alphabet, length):
        digest = hashlib.sha256(f"{part}/{int(rehash)}".encode()).digest()
        return "".join(alphabet[byte % len(alphabet)] for byte in digest[:length])

    component = f"sc-1{token(file, string.ascii_lowercase + string.digits * 2, 6)}-{number}"
    return f"{component} {token(f'{file}{number}', string.ascii_letters, 6)}"


def _css(file, number):
    return "." + _classes(file, number).split()[0]


FRONT_SELECTORS = {
    "headline": f"p{_css('story', 7)}",
    # It leans on nesting, so that one more div around each story doubles its matches.
    "publisher": f"li{_css('story', 0)} div div:last-child > span:first-child",
    "time": f"time{_css('story', 10)}",
}
ITEM_SELECTOR = f"li{_css('story', 0)}"
RECORD_SELECTORS = {
    "headline": FRONT_SELECTORS["headline"],
    "publisher": f"span{_css('story', 9)}",
    "time": FRONT_SELECTORS["time"],
    "link": f"a{_css('story', 1)}::attr(href)",
}
ARTICLE_SELECTORS = {
    "title": f"h1{_css('article', 1)}",
    "body": f"p{_css('article', 7)}",
    "publisher": f"a{_css('article', 3)}",
    "date": f"time{_css('article', 5)}",
}


def _headline(number):
    return PLACES[number % len(PLACES)] + EVENTS[number % len(EVENTS)]


def _time(number):
    day, clock = number // 10, f"{6 + number * 5 % 17}:{number * 13 % 60:02}"
    return f"{1 + day // 28 % 12}/{1 + day % 28}({'月火水木金土日'[day % 7]}) {clock}"


def front_values(day=0):
    """The 13 stories. Each day brings 4 new ones, so a day of 4 or more shares none with day 0."""
    numbers = [100 - 4 * day + place for place in range(13)]
    return {
        "headline": [_headline(number) for number in numbers],
        "publisher": [PUBLISHERS[number % len(PUBLISHERS)] for number in numbers],
        "time": [_time(400 - number) for number in numbers],
        "link": [f"/articles/{number}" for number in numbers],
    }


def ranking_headlines(count=8):
    return [_headline(200 + 3 * place) for place in range(count)]


def article_values(number=0):
    paragraphs = [
        (f"{PLACES[number % len(PLACES)]}の発表について。" if index == 0 else "")
        + "".join(SENTENCES[(number + index * step) % len(SENTENCES)] for step in (1, 2, 3))
        + f"（取材メモ{number}-{index + 1}）" * (index >= len(SENTENCES))
        for index in range(PARAGRAPHS[number % len(PARAGRAPHS)])
    ]
    return {
        "title": [_headline(number)],
        "body": paragraphs,
        "publisher": [PUBLISHERS[number % len(PUBLISHERS)]],
        "date": [_time(400 - number)],
    }


def front_page(*, rehash=False, extra_div=False, h3=False, day=0):
    """13 stories in sections of 5, 5 and 3, beside a ranking of 8 other headlines."""
    values, tag = front_values(day), "h3" if h3 else "p"

    def story(index):
        headline, publisher, time, link = (escape(column[index]) for column in values.values())
        c = [_classes("story", number, rehash) for number in range(11)]
        picture = (
            f'<div class="{c[2]}"><span class="{c[3]}">{"写真" if index % 3 else "動画"}</span>'
            f'<img class="{c[4]}" src="/images/{index}.jpg" alt=""></div>'
        )
        text = (
            f'<div class="{c[6]}"><{tag} class="{c[7]}">{headline}</{tag}>'
            f'<div class="{c[8]}"><span class="{c[9]}">{publisher}</span>'
            f'<time class="{c[10]}">{time}</time></div></div>'
        )
        card = f'<a class="{c[1]}" href="{link}">{text}{picture}</a>'
        if extra_div:
            card = f'<div class="{_classes("card", 0, rehash)}">{card}</div>'
        return f'<li class="{c[0]}">{card}</li>\n'

    sections = "".join(
        f'<section class="{_classes("section", 0, rehash)}"><h2 class="{_classes("section", 1, rehash)}">{name}</h2>\n'
        f'<ul class="{_classes("section", 2, rehash)}">\n{"".join(map(story, stories))}</ul></section>\n'
        for name, stories in SECTIONS.items()
    )
    return _layout(SITE, sections, _ranking(8, rehash, dated=False), rehash)


def article_page(number=0, *, rehash=False, extra_div=False, date_span=False):
    """One article, under the site's name in an h1 and beside a ranking with 10 dates. Each number has its own text."""
    values = article_values(number)
    (title,), (publisher,), (date,) = values["title"], values["publisher"], values["date"]
    c = [_classes("article", part, rehash) for part in range(8)]
    dateline = f"<span>{date}</span>" if date_span else f'<time class="{c[5]}">{date}</time>'
    body = "".join(f'<p class="{c[7]}">{paragraph}</p>\n' for paragraph in values["body"])
    content = (
        f'<header><h1 class="{c[1]}">{title}</h1>\n'
        f'<div class="{c[2]}"><a class="{c[3]}" href="/media/{number % len(PUBLISHERS)}">{publisher}</a>'
        f'<p class="{c[4]}">{dateline}<span>配信</span></p></div></header>\n'
        f'<div class="{c[6]}">\n{body}</div>\n'
    )
    if extra_div:
        content = f'<div class="{_classes("card", 0, rehash)}">{content}</div>'
    main = f'<article class="{c[0]}">{content}</article>\n'
    return _layout(f"{title} - {SITE}", main, _ranking(10, rehash, dated=True), rehash)


def _ranking(count, rehash, dated):
    c = [_classes("ranking", number, rehash) for number in range(7)]
    rows = "".join(
        f'<li class="{c[2]}"><a class="{c[3]}" href="/articles/{200 + 3 * place}">'
        f'<span class="{c[4]}">{place + 1}</span><p class="{c[5]}">{headline}</p>'
        + f'<time class="{c[6]}">{_time(150 + 7 * place)}</time>' * dated
        + "</a></li>\n"
        for place, headline in enumerate(ranking_headlines(count))
    )
    return f'<section class="{c[0]}"><h2>アクセスランキング</h2>\n<ol class="{c[1]}">\n{rows}</ol></section>\n'


def _layout(title, main, aside, rehash):
    c = [_classes("layout", number, rehash) for number in range(8)]
    menu = "".join(
        f'<li class="{c[3]}"><a href="/categories/{index}">{name}</a></li>'
        for index, name in enumerate(["国内", "国際", "経済", "くらし", "科学", "スポーツ", "地域"])
    )
    return f"""<!DOCTYPE html>
<html lang="ja"><head><meta charset="utf-8"><title>{title}</title></head>
<body><div id="root">
<header class="{c[0]}"><h1 class="{c[1]}"><a href="/">{SITE}</a></h1><nav><ul class="{c[2]}">{menu}</ul></nav></header>
<div class="{c[4]}">
<main class="{c[5]}">
{main}</main>
<aside class="{c[6]}">
{aside}</aside>
</div>
<footer class="{c[7]}"><a href="/terms">利用規約</a> <a href="/help">ヘルプ</a>
<p>記事の無断転載を禁じます。</p></footer>
</div></body></html>
"""


def selector_file(front=None, articles=(), *, records=False):
    """A selector file with the original selectors, for a front page's address, articles' addresses, or both."""

    def fields(selectors):
        return "fields:\n" + "".join(f"  {name}: '{selector}'\n" for name, selector in selectors.items())

    pages = ""
    if front:
        reading = f"item: '{ITEM_SELECTOR}'\n{fields(RECORD_SELECTORS)}" if records else fields(FRONT_SELECTORS)
        pages += "front:\n" + indent(f"url: {front}\nkind: list\n{reading}", "  ")
    if articles:
        urls = "".join(f"  - {address}\n" for address in articles)
        pages += "article:\n" + indent(f"urls:\n{urls}kind: detail\n{fields(ARTICLE_SELECTORS)}", "  ")
    return "pages:\n" + indent(pages, "  ")
