import pytest

from selheal_action.report.plain import plain


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("  a::attr(href) 見出し 👩‍👩‍👧", "  a::attr(href) 見出し 👩‍👩‍👧"),
        ("\x1b[2Jclear\x9b0m\x07", r"\x1b[2Jclear\x9b0m\x07"),
        ("one\r\ntwo\u2028three\tfour", "one two three four"),
        ("abc\u202edef\ud800", r"abc\u202edef\ud800"),
        ("::error::x", ": :error::x"),
        ("\n  ::add-mask::x", "   : :add-mask::x"),
        ("a ##[error]x ###[group] ##vso[task]", "a # #[error]x ## #[group] # #vso[task]"),
    ],
)
def test_text_stays_text(text, shown):
    assert plain(text) == shown
    assert plain(shown) == shown
