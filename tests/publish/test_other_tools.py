"""Other tools' files go from a break to a merged pull request."""

import pytest

from tests.support.tool_pages import article

FILES = {
    "sites/.bay.example.txt": "title: //h1[@class='headline']\ntest_url: {site}/story\n",
    "home/scrape.yaml": "- resource: {site}/story\n  sensor:\n    - name: Title\n      select: .headline\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_repair_is_offered_once_and_holds_when_merged(on_github, name):
    team = on_github
    team.site["/story"] = article()
    team.add_file(name, FILES[name])
    team.clone()
    team.site["/story"] = article(title="story-title").replace("h1", "h2")
    team.heal(name)
    branch = team.pull["head"]["ref"]
    assert team.changed_files(branch) == [name.rpartition(".")[0] + ".lock.json", name]
    tip = team.tip(branch)
    team.clone()
    team.heal(name)
    assert team.tip(branch) == tip
    team.forge.merge(team.pull["number"])
    team.clone()
    assert team.selheal("check", name).exit_code == 0
