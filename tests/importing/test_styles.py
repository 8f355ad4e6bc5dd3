"""Scrapers in several styles are imported, broken by a redesign, repaired, and then give the same records."""

import pytest

from selheal_action.files.source import load_source
from tests.support.scrapers import NEW, stock

SOUP_FINDS = """
    import json, requests
    from bs4 import BeautifulSoup

    def page(path):
        return BeautifulSoup(requests.get("SITE" + path).text, "html.parser")

    def parse_lamp(soup):
        box = soup.find("div", class_="details")
        maker = box.find("span", {"class": "maker"})  # not the shop's own name
        return {
            "heading": box.find("h1", "name").get_text(),
            "maker": maker.text,
            "features": [li.text for li in soup.find_all('li', attrs={'class': 'feature'})],
        }

    for card in page("/lamps").find("ul", class_="products").find_all("li", class_="product"):
        link = card.find("a", class_="more")["href"]
        record = {"title": card.find("h3", class_="title").text, "price": card.find(class_="price").string}
        print(json.dumps(record | parse_lamp(page(link))))
"""
SOUP_HELPERS = """
    import json
    from urllib.request import urlopen
    from bs4 import BeautifulSoup
    from names import CARD

    PARTS = {"title": "h3.title", "price": "span.price"}

    class Shop:
        BLURB = r'p.blurb'

        def text(self, root, selector):
            found = root.select_one(selector)
            return found.get_text(strip=True) if found else None

        def lamp(self, path):
            soup = BeautifulSoup(urlopen("SITE" + path), "lxml")
            return dict(maker=self.text(soup, "span.maker"), blurb=self.text(soup, self.BLURB))

        def records(self):
            for card in BeautifulSoup(urlopen("SITE/lamps").read(), "lxml").select(CARD):
                record = {name: self.text(card, css) for name, css in PARTS.items()}
                yield record | self.lamp(card.select("a.more")[0].attrs["href"])

    for record in Shop().records():
        print(json.dumps(record))
"""
PARSEL_ASYNC = """
    import asyncio, json, httpx
    from parsel import Selector

    async def main():
        async with httpx.AsyncClient(base_url="SITE") as client:
            cards = Selector((await client.get("/lamps")).text).css("li.product")
            pages = await asyncio.gather(*(client.get(card.css("a.more").attrib["href"]) for card in cards))
        for card, page in zip(cards, pages):
            lamp = Selector(text=page.text)
            print(json.dumps({
                "title": card.xpath("./h3[@class='title']/text()").get(),
                "price": card.css("span.price::text").get(),
                "maker": lamp.css("div.details").css("span.maker::text").get(),
                "blurb": lamp.xpath("normalize-space(//p[@class='blurb'])").get(),
                "features": lamp.css("li.feature::text").getall(),
            }))

    asyncio.run(main())
"""
LXML = """
    import json, httpx
    from urllib.request import urlopen
    from lxml import etree, html

    FEATURES = etree.XPath('//li[@class="feature"]/text()')

    for card in html.parse(urlopen("SITE/lamps")).xpath("//li[@class='product']"):
        link = card.cssselect("a.more")[0].get("href")
        lamp = html.fromstring(httpx.get("SITE" + link).content)
        print(json.dumps({
            "title": card.xpath("h3[@class='title']")[0].text,
            "price": card.cssselect(".price")[0].text_content(),
            "maker": lamp.xpath('//span[@class="maker"]/text()')[0],
            "features": FEATURES(lamp),
        }))
"""
STYLES = {
    "soup-finds": (SOUP_FINDS, {"item", "link", "title", "price"}, {"heading", "maker", "features"}),
    "soup-helpers": (SOUP_HELPERS, {"item", "title", "price", "link"}, {"maker", "blurb"}),
    "parsel": (PARSEL_ASYNC, {"item", "title", "price", "page"}, {"maker", "blurb", "features"}),
    "lxml": (LXML, {"item", "link", "title", "price"}, {"maker", "features"}),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_scraper_gives_the_same_records_after_a_redesign(project, style):
    script, on_the_list, on_a_lamp = STYLES[style]
    assert "Left out" not in project.imported(script, names='CARD = "li.product"\n').output
    lamps, lamp = load_source(project.file).pages.values()
    assert (set(lamps.all_fields), set(lamp.all_fields)) == (on_the_list, on_a_lamp), project.file.read_text()
    assert lamp.follow[0] == lamps.name
    assert project.run("lint").status == project.run("check").status == 0
    before = project.records()

    stock(project.site, *NEW)
    healed = project.run("heal")

    assert set(healed.statuses.values()) == {"repaired"}, healed.output
    assert project.records() == before
    assert project.run("lint").status == project.run("check").status == 0
