"""A lamp shop in two designs, and a repository with a Python scraper for it."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from textwrap import dedent

from click.testing import CliRunner

from selheal_action.cli.main import main
from tests.support.forges import ADJECTIVES, NOUNS
from tests.support.workspace import Outcome, Workspace

OLD = {
    "list": "products",
    "card": "product",
    "name": "title",
    "price": "price",
    "more": "more",
    "box": "details",
    "heading": "name",
    "maker": "maker",
    "blurb": "blurb",
    "feature": "feature",
}
NEW = {
    "list": "catalogue",
    "card": "tile",
    "name": "tile-heading",
    "price": "amount",
    "more": "tile-link",
    "box": "summary",
    "heading": "headline",
    "maker": "brand",
    "blurb": "description",
    "feature": "highlight",
}
LAMPS = 6


def _page(title, content):
    menu = "".join(f'<a href="/{name}">{name}</a> ' for name in ("lamps", "shades", "bulbs", "about", "contact"))
    return (
        f"<!DOCTYPE html><html><head><title>{title} | Lamp Shop</title></head><body><nav>{menu}</nav>"
        f"<main>{content}</main><footer><p>Open every day but Sunday. Orders are posted within two working days.</p>"
        "<span>© Lamp Shop</span></footer></body></html>"
    )


def _name(n):
    return f"{ADJECTIVES[n % 12]} {NOUNS[n % 11]} Lamp"


def _price(n):
    return f"${18 + n * 7 % 60}.{n * 35 % 100:02}"


def list_page(names, lamps=LAMPS):
    cards = "".join(
        f'<li class="{names["card"]}"><h3 class="{names["name"]}">{_name(n)}</h3>'
        f'<span class="{names["price"]}">{_price(n)}</span> <span class="stock">In stock</span>'
        f'<a class="{names["more"]}" href="/lamps/{n}">See more</a></li>\n'
        for n in range(lamps)
    )
    return _page("Lamps", f'<h1>All our lamps</h1><ul class="{names["list"]}">{cards}</ul>')


def lamp_page(names, n):
    features = (f"{n + 2} brightness levels", f"A cord of {n + 1}.5 metres", f"Takes bulbs of up to {20 + n} watts")
    return _page(
        _name(n),
        f'<div class="{names["box"]}"><h1 class="{names["heading"]}">{_name(n)}</h1>'
        f'<p>Made by <span class="{names["maker"]}">{NOUNS[(n + 3) % 11]} Works</span></p>'
        f'<p class="{names["blurb"]}">The {_name(n)} throws a warm light over a desk, and folds flat for travel.</p>'
        "<ul>" + "".join(f'<li class="{names["feature"]}">{each}</li>' for each in features) + "</ul></div>",
    )


def stock(site, *changed, lamps=LAMPS):
    """Serve the shop, with the new names for these parts."""
    names = OLD | {part: NEW[part] for part in changed}
    site["/lamps"] = list_page(names, lamps)
    for n in range(lamps):
        site[f"/lamps/{n}"] = lamp_page(names, n)


def write_files(root, files, origin):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(dedent(text).lstrip("\n").replace("SITE", origin).encode())


class Project(Workspace):
    """`scrape.py` prints a record on each line."""

    def __init__(self, folder, site):
        super().__init__(folder)
        self.site, self.script = site, self.root / "scrape.py"
        self.git("init", "--quiet")
        stock(site)

    def imported(self, script, **others):
        write_files(self.root, {"scrape.py": script, **{f"{n}.py": t for n, t in others.items()}}, self.site.origin)
        outcome = self.watch()
        assert outcome.status == 0, outcome.output
        return outcome

    def watch(self, *options, command=(sys.executable, "-B", "scrape.py")):
        with chdir(self.root):
            arguments = ["--traceback", "import", "--write", str(self.file), *options, "--", *command]
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        return Outcome(result.exit_code, result.output, {"fields": []})

    def records(self):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        printed = subprocess.check_output([sys.executable, "-B", "scrape.py"], cwd=self.root, env=environment)
        return [json.loads(line) for line in printed.splitlines()]

    def edit_script(self, old, new):
        assert old in self.script.read_text("utf-8")
        self.script.write_text(self.script.read_text("utf-8").replace(old, new), "utf-8")
