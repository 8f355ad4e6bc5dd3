import pytest

from tests.support.network import hasty_fetcher
from tests.support.server import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other():
    with Site(default="<p>Another origin</p>") as site:
        yield site


@pytest.fixture
def fetcher():
    with hasty_fetcher() as fetcher:
        yield fetcher
