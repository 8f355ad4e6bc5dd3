import re

import pytest

from selheal_action.scrub import holds_credential, is_scrubbed, scrub


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://me:word@a.example/x: failed", "https://***@a.example/x: failed"),
        ("https://me@b.example:p@ss/w#rd@a.example/x", "https://***@a.example/x"),
        ("https://me:p/ss@a.example/", "https://***@a.example/"),
        ("https://ghp_token@a.example/", "https://***@a.example/"),
        ("/x?page=2&apiKey=abc&Access-Token=d.e#top", "/x?page=2&apiKey=***&Access-Token=***#top"),
        ("/x?user[password]=a%20b: not found", "/x?user[password]=***: not found"),
        ("/x?key=AIza5y&X-Amz-Signature=ff", "/x?key=***&X-Amz-Signature=***"),
        ("/x;jsessionid=A1?y=1#access_token=b", "/x;jsessionid=***?y=1#access_token=***"),
        ("/go?to=/x?token=abc&y=1", "/go?to=/x?token=***&y=1"),
        ("/go?to=%2Fx%3Ftoken%3Dabc&y=1", "/go?to=%2Fx%3Ftoken%3D***&y=1"),
        ('<a href="/x?a=1&amp;secret=b">', '<a href="/x?a=1&amp;secret=***">'),
        ("Write to Jo.O'Neil+a@mail.b.example.", "Write to MAIL."),
        ("mailto:jo@b.example?subject=Hi", "mailto:MAIL?subject=Hi"),
        ("https://a.example:81/u?mail=jo%40b.example", "https://a.example:81/u?mail=MAIL"),
        ("https://a.example?mail=jo@b.example", "https://a.example?mail=MAIL"),
        ("連絡はjo@b.exampleまで, иван@почта.рф", "連絡はMAILまで, MAIL"),
        ('"jo@exam..."', '"MAIL..."'),
    ],
)
def test_what_is_sensitive_is_replaced_once(text, shown):
    once = scrub(text)
    assert re.sub(r"\*\*\*\w{3}@masked\.invalid", "MAIL", once) == shown
    assert (scrub(once), is_scrubbed(once)) == (once, True)


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/@me?author=jo&keyword=a1&monkey=b2&key=blue&sort_key=price&page_token=x1&sid=12",
        "https://a.example:8080/@me",
        "/x?token=${SELHEAL_TOKEN}",
        "/img/logo@2x.png lib@1.2.3/a.js 3@4.50",
        "//a[@class='b']/@href",
        'a[href*="?token="]',
        "a" * 100_000 + "@ =" + "?a" * 100_000 + "://a:" * 20_000,
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_stays(text):
    assert scrub(text) == text


@pytest.mark.parametrize("name", ["apikey", "api-key", "accessToken", "key"])
def test_a_key_that_a_path_names_is_masked(name):
    url = f"https://shop.example/v1/{name}/4f9a1c77b2e04d6a/items"
    assert (scrub(url), holds_credential(url)) == (f"https://shop.example/v1/{name}/***/items", True)


@pytest.mark.parametrize("path", ["article/4f9a1c77b2e04d6a", "signature/classic-collection-2024", "password/reset"])
def test_an_id_or_a_title_in_a_path_stays(path):
    url = f"https://shop.example/{path}"
    assert (scrub(url), holds_credential(url)) == (url, False)
