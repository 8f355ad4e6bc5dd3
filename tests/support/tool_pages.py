"""Pages for the tests of other tools' files, and ways to put those files in a folder."""

import difflib

from selheal_action.files.source import parse_source

STORIES = [
    "Harbour bridge reopens after repairs",
    "Council approves a new cycle lane",
    "Library extends its weekend hours",
    "Orchard harvest breaks a record",
    "Night trains return to the coast",
    "School choir wins the county final",
]
PARAGRAPHS = [
    "The harbour bridge opened again on Monday, after eleven weeks of work on its deck and its cables.",
    "Engineers replaced forty panels and found less rust than they had feared when the work began in spring.",
    "Traders on the north bank said that they had lost a third of their custom while the crossing was shut.",
    "The council expects the new surface to last for thirty years, and has no further closure planned.",
]


def framed(title, main):
    links = "".join(f'<a href="/{name}">{name.title()}</a>' for name in ("news", "weather", "sport", "about"))
    return (
        f"<!doctype html><html><head><title>{title} - Bay Times</title></head><body><nav>{links}</nav>"
        f"<main>{main}</main><footer><p>Bay Times, 4 Quay Street. All rights reserved.</p></footer></body></html>"
    )


def listing(card='<div class="story"><h2 class="title">{title}</h2><a class="more" href="/s/{n}">Read</a></div>'):
    return framed("News", "<h1>News</h1>" + "".join(card.format(title=t, n=n) for n, t in enumerate(STORIES, 101)))


def weather(value="reading", link="report"):
    rows = {"Temperature": "14.2 °C", "Humidity": "71 %", "Pressure": "1013 hPa", "Wind": "18 km/h"}
    table = "".join(f'<li><b>{label}</b> <span class="{value}">{text}</span></li>' for label, text in rows.items())
    more = f'<p>Readings are taken at the pier every ten minutes.</p><a class="{link}" href="/r/7.pdf">Full report</a>'
    return framed("Weather", f"<h1>Weather now</h1><ul>{table}</ul>{more}")


def article(body="story-text", title="headline", story=0):
    text = "".join(f"<p>{each}</p>" for each in PARAGRAPHS[story:] + PARAGRAPHS[:story])
    heading = f'<h1 class="{title}">{STORIES[story]}</h1><span class="byline">Desk reporter</span>'
    return framed(STORIES[story], f'{heading}<div class="{body}">{text}<div class="promo">Subscribe today</div></div>')


def put(folder, name, text):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def load(folder, name, text):
    return parse_source(text.encode(), put(folder, name, text))


def skipped(source):
    return {each.name: each.reason for each in source.skipped}


def changed_lines(before, path):
    """Those that went, and those that came."""
    lines = list(difflib.ndiff(before.splitlines(keepends=True), path.read_bytes().decode().splitlines(keepends=True)))
    return [[line[2:].strip() for line in lines if line[0] == sign] for sign in "-+"]
