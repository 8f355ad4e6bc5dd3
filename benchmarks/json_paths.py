"""Repair `json` paths on real pages' JSON-LD and state, after edits to the data.

python -m benchmarks.json_paths FOLDER [SEED], where each FOLDER/*/case.json lists pages of one template as `before`.
"""

import copy
import gzip
import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from selheal_action.choosers.decision import local_decision
from selheal_action.convert.json_data import as_text, data_in
from selheal_action.convert.leaves import leaves
from selheal_action.convert.paths import path_to
from selheal_action.files.baseline import FieldBaseline, PageBaseline
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.document import parse
from selheal_action.page.outline import outline
from selheal_action.page.selector import Selector
from selheal_action.repair.diagnose import diagnose
from selheal_action.repair.json_fields import json_profile, read_leaves
from selheal_action.repair.propose import propose
from selheal_action.repair.sample import Visit

SOURCES = {"JSON-LD": 'script[type="application/ld+json"]', "state": 'script[type="application/json"]'}
FIELDS_A_SOURCE = 3
LARGEST = 150_000  # characters of JSON, to keep the run short


def wrapped(root, owner, key, above):
    return {"data": root, "version": 2}


def in_a_graph(root, owner, key, above):
    return {"@graph": [{"@type": "WebSite", "name": "The site", "url": "https://example.com/"}, root]}


def key_renamed(root, owner, key, above):
    owner[f"{key}Text"] = owner.pop(key)
    return root


def key_replaced(root, owner, key, above):
    owner["zq"] = owner.pop(key)
    return root


def parent_renamed(root, owner, key, above):
    if above:
        above[0]["details"] = above[0].pop(above[1])
    return root


def value_nested(root, owner, key, above):
    owner[key] = {"value": owner[key], "visible": True}
    return root


def snake_case(root, *_):
    if isinstance(root, dict):
        return {re.sub("(?<=[a-z])([A-Z])", r"_\1", k).lower(): snake_case(v) for k, v in root.items()}
    return [snake_case(each) for each in root] if isinstance(root, list) else root


def removed(root, owner, key, above):
    del owner[key]
    return root


def owner_removed(root, owner, key, above):
    owner.clear()
    return root


def removed_beside_a_new_twin(root, owner, key, above):
    """The item loses its value on the day that the data gains a related item, which has its own."""
    value = owner[key]
    owner[key] = value + ("7" if isinstance(value, str) else 7)
    twin = copy.deepcopy(root)
    del owner[key]
    return root | {"related": twin} if isinstance(root, dict) else root


EDITS = (wrapped, in_a_graph, key_renamed, key_replaced, parent_renamed, value_nested, snake_case)
REMOVALS = (removed, owner_removed, removed_beside_a_new_twin)


def page_of(scripts, selector, address):
    kind = selector.split('"')[1]
    texts = (json.dumps(each).replace("<", "\\u003c") for each in scripts)
    return parse("".join(f'<script type="{kind}">{text}</script>' for text in texts), address)


def visit_of(selector, path, document, baseline=None):
    field = FieldSpec("v", Selector.parse(selector), json=path)
    return Visit(PageSpec("p", {"v": field}, urls=("p.html",), kind="detail"), [document], baseline)


def outcomes(selector, path, first, later):
    """For each edit of the later page, what `heal` makes of a path that was recorded on the first."""
    before = visit_of(selector, path, first)
    baseline = PageBaseline("detail", outline(first), {"v": FieldBaseline(selector, json_profile(before, "v"))})
    unedited = visit_of(selector, path, later, baseline)
    found, right = read_leaves(unedited.samples[0], "v"), unedited.samples[0].found["v"][1]
    if len(found) != 1 or len(right) != 1:
        return
    yield "unedited", diagnose(unedited)["v"].status
    scripts = [data_in(later, match) for match in Selector.parse(selector).matches(later.root)]
    place = next(i for i, each in enumerate(scripts) if each is found[0].parents[0])
    for edit in (*EDITS, *REMOVALS):
        leaf = copy.deepcopy(found[0])
        above = [(p, s) for p, s in zip(leaf.parents[:-1], leaf.steps, strict=False) if isinstance(s, str)][-1:]
        root = edit(leaf.parents[0], leaf.parents[-1], leaf.steps[-1], *above or [None])
        document = page_of([*scripts[:place], root, *scripts[place + 1 :]], selector, later.address)
        visit = visit_of(selector, path, document, baseline)
        if visit.samples[0].found["v"][1] == right:
            continue
        if (diagnoses := diagnose(visit))["v"].status != "broken":
            yield edit.__name__, "missed"
            continue
        decision = local_decision(propose(visit, diagnoses)["v"])
        new = dict(decision.suggestion.value_keys).get("json") if decision.suggestion else None
        is_right = new and edit in EDITS and visit_of(selector, new, document).samples[0].found["v"][1] == right
        if decision.adopted:
            yield edit.__name__, "fixed" if is_right else "wrong"
        else:
            yield edit.__name__, "suggested" if is_right else "refused"


def main(folder, seed="0"):
    counts, sets = {}, Counter()
    for case in sorted(Path(folder).glob("*/case.json")):
        files = [case.with_name(each["file"]) for each in json.loads(case.read_bytes())["before"][:2]]
        contents = [gzip.decompress(file.read_bytes()).decode() for file in files]
        pages = [parse(content) for content in contents] if "json" in contents[0] else []
        for source, selector in SOURCES.items():
            matches = [Selector.parse(selector).matches(page.root) for page in pages]
            if not pages or any(sum(len(match.value) for match in each) > LARGEST for each in matches):
                continue
            data = [[d for m in each if (d := data_in(p, m))] for p, each in zip(pages, matches, strict=True)]
            usable = [
                leaf
                for script in data[0]
                for leaf in leaves(script)
                if leaf.steps and isinstance(key := leaf.steps[-1], str) and key[:1] not in "@_"
                if not isinstance(leaf.value, bool)
                and as_text(leaf.value).strip()
                and not any(s for s in leaf.steps if isinstance(s, int))
            ]
            sets[source] += bool(usable)
            documents = [page_of(each, selector, f"{i}.html") for i, each in enumerate(data)]
            for leaf in random.Random(seed + case.parent.name).sample(usable, min(len(usable), FIELDS_A_SOURCE)):
                path = path_to(leaf, among_others=len(data[0]) > 1)
                if len(visit_of(selector, path, documents[0]).samples[0].found["v"][1]) != 1:
                    continue
                for item, later in zip(("same item", "another item"), documents, strict=False):
                    for edit, outcome in outcomes(selector, path, documents[0], later):
                        group = "unedited" if edit == "unedited" else "gone" if "removed" in edit else "moved"
                        for row in ((group, source, item), ("edit", edit, "")):
                            counts.setdefault(row, Counter())[outcome] += 1
                        if outcome in ("wrong", "missed", "broken"):
                            print(outcome, case.parent.name, item, edit, path, file=sys.stderr)
    print("sets of pages:", dict(sets))
    for row, found in sorted(counts.items()):
        print(*row, found.total(), dict(found.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
