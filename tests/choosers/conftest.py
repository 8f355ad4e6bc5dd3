import pytest

from selheal_action.choosers.settings import ChooserSettings
from tests.support.models import jev, ollama

__all__ = ["jev", "ollama"]


@pytest.fixture(params=["jev", "ollama"])
def model(request):
    """Each stand-in in turn, with the settings that name it."""
    stand_in = request.getfixturevalue(request.param)
    stand_in.name, stand_in.settings = request.param, ChooserSettings(request.param)
    return stand_in
