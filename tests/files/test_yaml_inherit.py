import pytest

from selheal_action.errors import FileError
from selheal_action.files.source import load_source
from selheal_action.files.spec import Settings
from tests.support.yaml_files import loaded, refusal, with_fields


def chain(front="", article="", top=""):
    """Followers come first, to show that the order in the file does not matter."""
    return f"""
        {top}
        pages:
          author: {{follow: article.by, fields: {{name: h1}}}}
          article: {{follow: front.link, fields: {{by: a}}, {article}}}
          front: {{url: https://a.example/, fields: {{link: a}}, {front}}}
    """


def private_pages(text):
    return [name for name, page in loaded(text).pages.items() if page.settings.private]


def test_a_page_overrides_its_file_which_overrides_the_folder(tmp_path):
    defaults = "robots: false\nrender: true\nmin_confidence: 0.5\nheaders: {A: folder, B: folder, C: folder}\nx-a: 1"
    (tmp_path / "_defaults.yml").write_text(defaults)
    page = with_fields("a: b", "min_confidence: 0.7\nheaders: {c: null, D: 1.10}")
    (tmp_path / "shop.yml").write_text(f"render: false\nmin_confidence: 0.6\nheaders: {{b: file}}\n{page}")
    expected = Settings({"A": "folder", "b": "file", "D": "1.10"}, robots=False, private=True, min_confidence=0.7)
    assert load_source(tmp_path / "shop.yml").pages["shop"].settings == expected


def test_defaults_are_read_afresh_and_blamed_for_their_own_mistakes(tmp_path):
    (path := tmp_path / "shop.yml").write_text(with_fields("a: b"))
    (defaults := tmp_path / "_defaults.yaml").write_text("# nothing yet\n")
    assert load_source(path).pages["shop"].settings == Settings()
    defaults.write_text("\nrobot: false\n")
    with pytest.raises(FileError, match=r'_defaults\.yaml:2: unknown key "robot"\. The nearest known key is "robots"'):
        load_source(path)
    (tmp_path / "_defaults.yml").touch()
    with pytest.raises(FileError, match="Merge the two"):
        load_source(path)


@pytest.mark.parametrize("written", ["${TOKEN}", "$SELHEAL_TOKEN", "${{ secrets.TOKEN }}", "${SELHEAL_TOKEN"])
def test_no_other_variable_may_be_named(written):
    in_header = with_fields("a: b", f"headers:\n  Cookie: id={written}")
    in_address = with_fields("a: b").replace("example/", f"example/?key={written}")
    assert "Write ${SELHEAL_TOKEN}." in refusal(in_header).problem
    assert "Write ${SELHEAL_TOKEN}." in refusal(in_address).problem


def test_a_secret_is_not_filled_in(monkeypatch):
    monkeypatch.setenv("SELHEAL_KEY", "hunter2")
    page = loaded(with_fields("a: b").replace("example/", "example/?$top=5&key=${SELHEAL_KEY}")).pages["shop"]
    assert page.urls == ("https://shop.example/?$top=5&key=${SELHEAL_KEY}",)


@pytest.mark.parametrize(
    ("keys", "private"),
    [
        ("url: https://a.example/", False),
        ("url: https://a.example/, headers: {Cookie: consent=yes}", True),
        ("url: https://a.example/, headers: {Cookie: consent=yes}, private: false", False),
        ("url: https://a.example/, headers: {X-API-Key: abc}", True),
        ("url: https://a.example/, headers: {X-Shop-Member: abc}", True),
        ("url: https://a.example/, headers: {Accept-Language: de, Sec-Fetch-Mode: cors, Referer: /a}", False),
        ("url: https://a.example/, headers: {Referer: '/a?token=abc'}", True),
        ("url: 'https://a.example/?api_key=abc'", True),
        ("url: 'https://a.example/?q=abc'", False),
        ("url: 'https://a.example/@me'", False),
        ("url: '${SELHEAL_URL}'", True),
        ("urls: [https://a.example/, 'https://${SELHEAL_HOST}:${SELHEAL_PORT}/']", True),
        ("feed: 'https://a.example/?k=${SELHEAL_KEY}'", True),
        ("url: https://me:word@a.example/", True),
        ("url: https://a.example/, headers: {authorization: Basic abc}", True),
        ("url: https://a.example/, headers: {Cookie: '${SELHEAL_COOKIE}'}", True),
        ("url: https://a.example/, headers: {Cookie: '${SELHEAL_COOKIE}'}, private: false", False),
    ],
)
def test_a_page_fetched_with_a_secret_is_private(keys, private):
    assert loaded(f"pages: {{a: {{{keys}, fields: {{b: c}}}}}}").pages["a"].settings.private is private


def test_a_secret_at_the_top_makes_private_the_pages_that_send_it():
    text = chain(front="headers: {Key: null}", top="headers: {Key: '${SELHEAL_KEY}'}")
    assert private_pages(text) == ["author", "article"]


def test_privacy_passes_through_follow_unless_the_page_itself_says_otherwise():
    assert private_pages(chain()) == []
    assert private_pages(chain("headers: {Key: '${SELHEAL_KEY}'}")) == ["author", "article", "front"]
    assert private_pages(chain("private: true", top="private: false")) == ["author", "article", "front"]
    assert private_pages(chain("private: true", "private: false")) == ["front"]


def test_follow_finds_names_that_hold_dots():
    text = "pages: {a.com: {url: a.html, fields: {link.next: a}}, b: {follow: a.com.link.next, fields: {c: d}}}"
    assert loaded(text).pages["b"].follow == ("a.com", "link.next")


@pytest.mark.parametrize(
    ("follow", "words"),
    [
        ("front.lnk", 'no "front.lnk". The nearest is "front.link"'),
        ("front", 'follow takes PAGE.FIELD, and this file has no "front"'),
        ("article.by", "a circle: author -> article -> article"),
        ("author.name", "a circle: author -> article -> author"),
    ],
)
def test_follow_must_lead_to_a_page_with_addresses(follow, words):
    error = refusal(chain().replace("front.link", follow))
    assert (error.line, words in error.problem) == (5, True), error


def test_a_chain_of_follows_has_a_limit():
    def steps(count):
        pages = [f"  p{n + 1}: {{follow: p{n}.a, fields: {{a: b}}}}\n" for n in range(count)]
        return "pages:\n  p0: {url: a.html, fields: {a: b}}\n" + "".join(pages)

    assert len(loaded(steps(20)).pages) == 21
    assert "limit of 20" in refusal(steps(21)).problem
