"""A scraper that does nothing but parse and select: scraper.py LIBRARY ROUNDS. It runs beside its page."""

import sys
import time
from pathlib import Path


def with_lxml(html):
    import lxml.html

    for row in lxml.html.fromstring(html).xpath("//li[@class='offer']"):
        yield {
            "title": row.xpath(".//h3")[0].text_content(),
            "author": row.xpath(".//span[@class='author']")[0].text,
            "price": row.xpath(".//span[@class='price']/text()")[0],
            "link": row.xpath(".//a")[0].get("href"),
        }


def with_parsel(html):
    import parsel

    for row in parsel.Selector(html).css("li.offer"):
        yield {
            "title": row.css("h3::text").get(),
            "author": row.css(".author::text").get(),
            "price": row.css(".price::text").get(),
            "link": row.css("a").attrib["href"],
        }


def with_soup(html):
    import bs4

    for row in bs4.BeautifulSoup(html, "lxml").find_all("li", class_="offer"):
        yield {
            "title": row.find("h3").text,
            "author": row.find("span", class_="author").text,
            "price": row.select_one(".price").text,
            "link": row.find("a")["href"],
        }


if __name__ == "__main__":
    page = Path("page.html").read_text("utf-8")
    for _ in range(int(sys.argv[2])):
        assert list(globals()[f"with_{sys.argv[1]}"](page))
    with Path("seconds.txt").open("a") as file:
        print(time.process_time(), file=file)
