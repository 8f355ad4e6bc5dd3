import shutil

import pytest

from tests.support.forges import Team
from tests.support.gitea import running_gitea
from tests.support.github import GitHub
from tests.support.server import Site


@pytest.fixture(scope="session")
def gitea_server():
    if not shutil.which("gitea"):
        pytest.skip("gitea is not on PATH")
    with running_gitea() as server:
        yield server


@pytest.fixture
def gitea(gitea_server):
    return gitea_server.new_repository()


@pytest.fixture
def github(tmp_path_factory):
    with GitHub(tmp_path_factory.mktemp("github")) as stand_in:
        yield stand_in


@pytest.fixture
def shop():
    with Site() as site:
        yield site


@pytest.fixture(params=["github", pytest.param("gitea", marks=pytest.mark.gitea)])
def team(request, shop, tmp_path):
    """On each forge in turn."""
    return Team(request.getfixturevalue(request.param), shop, tmp_path).start()


@pytest.fixture
def on_github(github, shop, tmp_path):
    return Team(github, shop, tmp_path).start()


@pytest.fixture
def on_gitea(gitea, shop, tmp_path):
    return Team(gitea, shop, tmp_path).start()
