from pathlib import Path

import pytest
import yaml

from tests.discover import pages
from tests.support import newsroom
from tests.support.models import holding, jev, ollama  # noqa: F401
from tests.support.server import Reply

FILE = Path("selectors/page.yml")
WORKFLOW = Path(".github/workflows/selheal.yml")
NAME = "--field=name=Arc floor lamp"


def written(path=FILE):
    return yaml.safe_load(path.read_bytes())["pages"]["main"]


def test_one_example_of_each_field_gives_all_the_records(selheal, site, extracted):
    site["/lamps"] = pages.shop()
    examples = {"link": site.url("/lamps/arc"), "price": "$45.50", "offer": "Last one", "tags": "brass"}
    result = selheal("init", site.url("/lamps"), NAME, *(f"--field={name}={v}" for name, v in examples.items()))
    typed = [{"link": site.url(each["link"]), "price": float(each["price"][1:])} for each in pages.LAMPS]
    more = {"next_page": site.url("/lamps?page=2")}
    assert extracted() == [lamp | values | more for lamp, values in zip(pages.LAMPS, typed, strict=True)]
    assert "5 records" in result.output
    assert "Baker’s pendant" in result.output
    page = written(Path("selectors/127-0-0-1.yml"))
    assert (page["kind"], page["item"]) == ("list", ".product")
    assert page["fields"]["offer"]["optional"]
    assert "7 ok" in selheal("check").output


def test_the_file_is_healed_after_a_redesign(selheal, saved, extracted):
    values = newsroom.front_values()
    selheal("init", saved(newsroom.front_page()), *(f"--field={name}={each[1]}" for name, each in values.items()))
    expected = [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
    assert extracted() == expected
    saved(newsroom.front_page(rehash=True, extra_div=True, h3=True))
    selheal("heal")
    assert extracted() == expected


def test_a_link_outside_the_records_is_read_on_the_page(selheal, saved, extracted):
    selheal("init", saved(pages.shop()), NAME, "--field=next=/lamps?page=2")
    assert written()["fields"]["next"]["scope"] == "page"
    assert extracted()[4] == {"name": "Ember wall sconce", "next": "/lamps?page=2"}


def test_an_article_is_one_record(selheal, saved, extracted):
    selheal("init", saved(pages.story(0)), "--field=title=Works at the harbour", "--field=date=March 1, 2031")
    saved(pages.story(2))
    assert "item" not in written()
    assert extracted() == [{"title": "Works at the railway", "date": "2031-03-03"}]


def test_a_missing_example_names_the_nearest_text_and_writes_nothing(selheal, saved):
    result = selheal(
        "init", saved(pages.shop()), "--field=name=Ark floor lamp", "--field=price=$12.00", "--workflow", status=1
    )
    assert 'name: the example is not on the page. The nearest text is "Arc floor lamp"' in result.output
    assert [path.name for path in Path().iterdir()] == ["page.html"]


def test_a_doubtful_field_is_pointed_out(selheal, saved):
    result = selheal("init", saved(pages.shop()), NAME, "--field=price=89.00")
    assert "Check the values of price" in result.output
    assert "# Check this one" in FILE.read_text("utf-8")


@pytest.mark.parametrize("taken", ["page.yml", "page.yaml", "page.lock.json"])
def test_nothing_is_overwritten(selheal, saved, taken):
    FILE.parent.mkdir()
    FILE.with_name(taken).write_text("mine")
    assert "already exists" in selheal("init", saved(pages.shop()), NAME, status=2).output
    assert [(path.name, path.read_text()) for path in FILE.parent.iterdir()] == [(taken, "mine")]


def test_a_dry_run_shows_the_file(selheal, saved):
    assert "item: .product" in selheal("init", saved(pages.shop()), NAME, "--dry-run", "--workflow").output
    assert [path.name for path in Path().iterdir()] == ["page.html"]


def test_text_from_the_page_and_odd_names_stay_text(selheal, saved, extracted):
    lamps = [{**lamp, "name": f'\x1b[2J\u2028"x": {lamp["name"]} # \x85heal: false'} for lamp in pages.LAMPS]
    result = selheal("init", saved(pages.shop(lamps)), "--field", "no=" + lamps[0]["name"], "--field=値段: #=$12.00")
    assert list(written()["fields"]) == ["no", "値段: #"]
    assert len(extracted()) == 5
    assert "\x1b" not in result.output + FILE.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "at least one field"),
        (["--field=price="], "NAME=TEXT"),
        (["--field=item=Arc floor lamp"], "Rename the field"),
        (["--field=x-name=Arc floor lamp"], "reserved for your own keys"),
        ([NAME, "--write=lamps.json"], "can't be a selector file"),
    ],
)
def test_bad_usage_names_its_cause(selheal, saved, arguments, cause):
    assert cause in selheal("init", saved(pages.shop()), *arguments, status=2).output


def test_a_page_that_cannot_be_read_is_not_recorded(selheal, site):
    site["/"] = Reply("<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>", 403)
    selheal("init", site.url(), NAME, status=3)
    assert "https://" in selheal("init", "shop.example/lamps", NAME, status=3).output
    assert not FILE.parent.exists()


def test_a_private_pages_text_goes_nowhere(selheal, site, monkeypatch, ollama):  # noqa: F811
    monkeypatch.setenv("SELHEAL_KEY", "open-sesame-1234")
    FILE.parent.mkdir()
    FILE.with_name("_defaults.yml").write_text("headers: {X-Key: '${SELHEAL_KEY}'}")
    site["/"] = lambda request: pages.story(0) if request.headers["X-Key"] == "open-sesame-1234" else Reply(status=404)
    result = selheal("init", site.url(), "--describe=title=The headline", "--chooser=ollama", "--write", FILE)
    assert "harbour" not in result.output + FILE.read_text("utf-8") + FILE.with_suffix(".lock.json").read_text("utf-8")
    assert not ollama.bodies


def test_common_fields_need_no_example_and_no_model(selheal, saved, extracted):
    selheal("init", saved(pages.story(1)), "--describe=headline=The headline", "--describe=author=Who wrote it")
    assert extracted() == [{"headline": "Works at the orchard", "author": "Writer Orchard"}]
    assert written()["fields"]["author"]["description"] == "Who wrote it"


@pytest.mark.parametrize("wanted", ["perk=What comes with it", "author=Who wrote it"])
def test_without_a_model_an_unknown_or_absent_field_says_what_it_needs(selheal, saved, wanted):
    result = selheal("init", saved(pages.shop()), NAME, "--describe", wanted, status=1)
    assert "--field" in result.output
    assert "--chooser ollama" in result.output
    assert not FILE.exists()


@pytest.mark.parametrize("chooser", ["jev", "ollama"])
def test_a_model_picks_the_described_fields_in_one_call(selheal, saved, extracted, request, chooser):
    model = request.getfixturevalue(chooser)
    model.pick = lambda question, options: holding("Free bulb" if "perk" in question else "$89.00")(question, options)
    wanted_fields = ["--describe=perk=What comes with it", "--describe=sum=What one pays"]
    selheal("init", saved(pages.shop()), NAME, *wanted_fields, "--chooser", chooser)
    assert extracted() == [{"name": x["name"], "perk": x["offer"], "sum": float(x["price"][1:])} for x in pages.LAMPS]
    assert len(model.bodies) == 1


def test_a_models_none_is_final_and_its_failure_is_not(selheal, saved, extracted, ollama):  # noqa: F811
    arguments = ["init", saved(pages.story(1)), "--describe=title=The headline", "--chooser=ollama"]
    assert "found no candidate" in selheal(*arguments, status=1).output
    ollama.failure = 500, {"error": "out of memory"}
    assert "The local result is used" in selheal(*arguments).output
    assert extracted() == [{"title": "Works at the orchard"}]


def test_a_profiles_address_is_no_author(selheal, saved):
    page = '<meta property="article:author" content="https://social.example/jo"><body><h1>Soup</h1><p>Stir it well.</p>'
    assert "social.example" not in selheal("init", saved(page), "--describe=author=Who wrote it", status=1).output


def test_the_rows_of_a_table_of_particulars_are_no_list(selheal, saved, extracted):
    facts = {"Publisher": "Minnow Press", "Language": "Welsh", "Binding": "Cloth", "Edition": "Second"}
    rows = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in facts.items())
    page = saved(f"<body><main><h1>Tides of the west coast</h1><dl class=facts>{rows}</dl></main>")
    selheal("init", page, "--field=publisher=Minnow Press", "--field=binding=Cloth")
    assert extracted() == [{"publisher": "Minnow Press", "binding": "Cloth"}]


def test_the_workflow_watches_the_new_file_and_is_never_replaced(selheal, saved):
    result = selheal("init", saved(pages.shop()), NAME, "--workflow", "--write=scrapers/lamps.yml")
    assert yaml.safe_load(WORKFLOW.read_bytes())["jobs"]["heal"]["steps"][1]["with"] == {"paths": "scrapers/lamps.yml"}
    assert "OWNER/selheal@COMMIT" in result.output
    WORKFLOW.write_text("mine")
    assert "left as it is" in selheal("init", "--workflow").output
    assert WORKFLOW.read_text() == "mine"


def test_the_workflow_alone_goes_to_the_top_of_the_repository(selheal, tmp_path, monkeypatch):
    Path(".git").mkdir()
    Path("deep").mkdir()
    monkeypatch.chdir("deep")
    selheal("init", "--workflow")
    assert "paths: selectors\n" in (tmp_path / WORKFLOW).read_text()
