import pytest

from selheal_action.page.document import parse
from selheal_action.page.pasted import advice
from selheal_action.page.selector import Selector

BARE = parse("<table id=t><tr><td>1</td></tr><tr><td title='a tbody b'>2</td></tr></table>")
NESTED = parse("<table id=t><tbody><tr><td><table><tr><td>1</td></tr></table></td></tr></tbody></table>")


@pytest.mark.parametrize(
    ("document", "pasted", "mended"),
    [
        (BARE, "#t > tbody > tr:nth-child(2) > td::text", "#t tr:nth-child(2) > td::text"),
        (BARE, "#t>tbody:nth-child(1)>tr", "#t tr"),
        (BARE, "table tbody tr td[title='a tbody b']", "table tr td[title='a tbody b']"),
        (BARE, "#t > tbody td", "#t td"),
        (BARE, "tbody tr", "tr"),
        (BARE, '//*[@id="t"]/tbody/tr[2]/td', '//*[@id="t"]//tr[2]/td'),
        (BARE, "//table/tbody[1]//td", "//table//td"),
        (NESTED, "#t > tbody > tr > td > table > tbody > tr", "#t > tbody > tr > td > table tr"),
    ],
)
def test_a_tbody_that_the_source_lacks_is_pointed_out(document, pasted, mended):
    said = advice(Selector.parse(pasted), document)
    assert "tbody" in said
    assert said.endswith(f": {mended}")


@pytest.mark.parametrize(
    ("document", "text"),
    [(BARE, "#t td"), (BARE, "#gone > tbody > tr"), (BARE, "tbody"), (BARE, ".tbody td"), (NESTED, "#t > tbody > tr")],
)
def test_there_is_no_advice_when_tbody_is_not_the_cause(document, text):
    assert advice(Selector.parse(text), document) is None
