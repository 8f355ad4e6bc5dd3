"""A new `json` or `regex` goes from a break to a merged pull request."""

import json

NAME = "selectors/lamp.yml"
FILE = "pages:\n  lamp:\n    url: {site}/lamp\n    fields:\n      title: h1\n      sku: "


def page(body):
    return f"<h1>Lamp</h1>{body}<footer>{'<p>We sell lamps to the whole town.</p>' * 20}</footer>"


def state(*wrappers):
    data = {"sku": "10124570", "name": "Lamp", "stock": 3}
    for key in wrappers:
        data = {key: data}
    return page(f'<script type="application/json">{json.dumps(data)}</script>')


def started(team, field, first, then):
    team.site["/lamp"] = first
    team.add_file(NAME, FILE + field)
    team.clone()
    team.site["/lamp"] = then
    return team


def offered_once_and_merged(team):
    tip = team.tip(branch := team.pull["head"]["ref"])
    team.clone()
    team.heal(NAME)
    assert team.tip(branch) == tip
    team.forge.merge(team.pull["number"])
    team.clone()
    assert team.selheal("check", NAME).exit_code == 0
    assert json.loads(team.selheal("extract", NAME).stdout)[0]["sku"] == "10124570"


def test_a_closed_path_is_not_offered_again_and_another_is(on_github):
    team = started(on_github, "{{selector: script, json: sku}}", state(), state("data"))
    team.heal(NAME)
    assert "json: data.sku" in team.pull["body"]
    team.close(team.pull)
    team.heal(NAME, status=1)
    assert team.pulls() == []

    team.site["/lamp"] = state("props")
    team.heal(NAME)

    offered_once_and_merged(team)


def test_a_new_regex_waits_for_a_tick(on_github):
    before, after = page('<p>SKU: <b class="sku">10124570</b></p>'), page('<p class="facts">SKU: 10124570</p>')
    team = started(on_github, ".sku", before, after)
    team.heal(NAME, status=1)
    assert team.pulls() == []
    body = team.dashboard["body"].replace("- [ ] Use `.facts (regex:", "- [x] Use `.facts (regex:")
    team.call("PATCH", f"issues/{team.dashboard['number']}", body=body)

    team.heal(NAME)

    offered_once_and_merged(team)
