import pytest

from selheal_action.errors import LimitError
from selheal_action.files import patterns


@pytest.mark.parametrize(
    ("pattern", "value", "found"),
    [
        (r"\d+ €", "now 12 €", True),
        (r"^\d+$", "now 12", False),
        (r"\p{Han}", "見出し", True),
        (r"\w{8}(-\w{4}){3}-\w{12}", "123e4567-e89b-12d3-a456-426614174000", True),
    ],
)
def test_a_pattern_is_searched_for(pattern, value, found):
    assert patterns.search(pattern, value) is found


def test_a_pattern_that_backtracks_for_ever_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.05)
    with pytest.raises(LimitError, match="more than the limit"):
        patterns.search(r"^(a|aa)+$", "a" * 200 + "b")


@pytest.mark.parametrize("pattern", ["a{100000000}", "((a{999}){999}){999}"])
def test_a_pattern_that_would_fill_the_memory_is_not_compiled(pattern):
    with pytest.raises(ValueError, match="limit of 100,000"):
        patterns.compiled(pattern)
