"""What is measured of a value's text."""

import pytest

from selheal_action.elements.shapes import whole_number


@pytest.mark.parametrize(
    ("value", "number"),
    [
        ("$1,249.50", 1249),
        ("1.249,50 €", 1249),
        ("(8.2K)", 8200),
        ("1,5M views", 1_500_000),
        ("12km", 12),
        ("5m", 5),
        ("Sold out", None),
    ],
)
def test_a_numbers_size_is_read_however_it_is_written(value, number):
    assert whole_number(value) == number
