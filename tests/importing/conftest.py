import pytest

from tests.support.scrapers import Project
from tests.support.server import Site


@pytest.fixture
def project(tmp_path):
    with Site() as site:
        yield Project(tmp_path, site)
