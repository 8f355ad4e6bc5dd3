from pathlib import Path

import pytest
import yaml

from tests.discover import pages

FILE = Path("selectors/shop.yml")


@pytest.fixture
def broken(saved):
    """A selector file with no baseline."""

    def write(fields, **keys):
        FILE.parent.mkdir()
        page = {"url": "../" + saved(pages.shop()), "kind": "list", **keys, "fields": fields}
        FILE.write_text(yaml.safe_dump({"pages": {"lamps": page}}))

    return write


@pytest.mark.parametrize(("keys", "new"), [({}, 0), ({"item": "li.product"}, 1), ({"item": "div.gone"}, 0)])
def test_fields_that_never_worked_are_mended(selheal, broken, extracted, keys, new):
    name = {"selector": "h4.gone", "examples": ["Dune table lamp", "Cloud night light"]}
    broken({"name": name, "price": {"xpath": ".//b/text()", "examples": "$12.00"}}, **keys)
    assert "review" not in selheal("heal", status=new).output
    assert extracted() == [{"name": lamp["name"], "price": lamp["price"]} for lamp in pages.LAMPS]
    assert yaml.safe_load(FILE.read_bytes())["pages"]["lamps"]["fields"]["price"]["xpath"].endswith("/text()")
    assert "broken" not in selheal("check", status=new).output


@pytest.mark.parametrize("example", ["Zephyr desk lamp", "night light", "A lamp that was never sold"])
def test_an_example_in_the_sidebar_in_part_or_absent_goes_to_review(selheal, broken, example):
    broken({"name": {"selector": "h4.gone", "examples": [example]}})
    before = FILE.read_bytes()
    assert "review" in selheal("heal", status=1).output
    assert FILE.read_bytes() == before
