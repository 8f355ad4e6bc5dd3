import os

import pytest

from tests.support.server import Site
from tests.support.workspace import Workspace


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def work(tmp_path):
    """A folder with no `selectors` in it."""
    workspace = Workspace(tmp_path)
    workspace.file.parent.rmdir()
    return workspace


@pytest.fixture(autouse=True)
def _forget_secrets():
    """A command exports a configuration's secrets, and here it runs in the tests' own process."""
    yield
    for name in [name for name in os.environ if name.startswith("SELHEAL_SECRET_")]:
        del os.environ[name]
