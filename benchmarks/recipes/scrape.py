"""Run one of recipe-scrapers' classes on a saved page: scrape.py MODULE PAGE ANSWERS FIELD...

It is copied beside the package, and runs in that package's own environment.
"""

import importlib
import json
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import requests


def refuse(*_):
    raise OSError("this scraper may not use the network")


def attempt(method):
    try:
        return method()
    except Exception:
        return None


def main(module, page, answers, *fields):
    socket.socket.connect = socket.getaddrinfo = refuse
    requests.get = lambda url, **_: SimpleNamespace(content=Path(page).read_bytes(), url=url)
    found = vars(importlib.import_module(f"recipe_scrapers.{module}")).values()
    scraper = next(each for each in found if isinstance(each, type) and each.__module__.endswith(f".{module}"))
    recipe = scraper("https://recipes.invalid/")
    Path(answers).write_text(json.dumps({name: attempt(getattr(recipe, name, None)) for name in fields}, default=str))


main(*sys.argv[1:])
