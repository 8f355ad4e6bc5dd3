"""The documented retraining command, on a small corpus of invented shops."""

import gzip
import json
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.accuracy.corpus import Case
from tests.support import shop
from tests.support.mending import mend_visit, page, visit

ROOT = Path(__file__).parents[2]
REDESIGN = shop.CARD.replace('"price"', '"cost"').replace('"product-name"', '"title"')
TRUTH = {**shop.FIELDS, "price": ".cost", "name": ".title"}


def write_case(folder, site, day):
    folder.mkdir(parents=True)
    for name, html in (("before", shop.listing(day=day)), ("after", shop.listing(REDESIGN, day=day + 1))):
        (folder / f"{name}.html.gz").write_bytes(gzip.compress(html.encode()))
    fields = {
        name: {"description": name, "selector": selector, "match": "exact", "truth": [TRUTH[name]]}
        for name, selector in shop.FIELDS.items()
    }
    pages = {name: [{"file": f"{name}.html.gz"}] for name in ("before", "after")}
    case = {"id": site, "site": site, "kind": "list", "content": "different", "fields": fields, **pages}
    (folder / "case.json").write_text(json.dumps(case))


def site_in(fold):
    sites = (f"shop{number}.example" for number in count())
    return next(site for site in sites if Case("", site, "", "", None, None).fold(4) == fold)


def test_retraining_writes_rankers_that_selheal_can_use(tmp_path):
    for fold in range(4):
        write_case(tmp_path / "corpus" / str(fold), site_in(fold), day=fold)
    options = ["--rankers", tmp_path / "folds", "--out", tmp_path / "all.npz"]

    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.accuracy", tmp_path / "corpus", *options],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in (tmp_path / "folds").iterdir()) == [f"fold-{n}.npz" for n in range(4)]
    today = visit(page(shop.FIELDS, kind="list"), shop.listing(), shop.listing(REDESIGN))
    with np.load(tmp_path / "all.npz") as arrays:
        assert all(np.isfinite(each).all() for each in arrays.values() if each.dtype.kind == "f")
    # Four sites teach too little for the suggestions to be right.
    assert mend_visit(replace(today, ranker=tmp_path / "all.npz")).decisions["name"].suggestion
