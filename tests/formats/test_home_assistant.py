import pytest
import yaml
from bs4 import BeautifulSoup

from selheal_action.files.paths import selector_files
from selheal_action.page.selector import Selector
from tests.support.server import Reply
from tests.support.tool_pages import changed_lines, load, put, skipped, weather

SENSORS = """\
- name: Pressure
  select: .reading  # the third
  index: 2
  value_template: "{{ value.split()[0] }}"
- name: Report
  select: "a.report"
  attribute: href
"""
MAIN = """\
default_config:
automation: !include automations.yaml
scrape:
  - resource: {resource}
    sensor: !include sensors/pier.yaml
"""
OTHERS = {"automations.yaml": "- alias: Lights\n  selector: {select: {options: [a]}}\n", "scenes.yaml": ""}


def configure(work, resource):
    for name, text in {**OTHERS, "configuration.yaml": MAIN.format(resource=resource)}.items():
        put(work.root, name, text)
    return put(work.root, "sensors/pier.yaml", SENSORS)


def test_beautiful_soup_reads_the_repaired_sensors(work, site):
    site["/"] = weather()
    sensors = configure(work, site.url())
    assert work.run("baseline", ".").statuses == {"127.0.0.1.Pressure": "ok", "127.0.0.1.Report": "ok"}
    assert [name for name in work.contents() if name.endswith(".json")] == ["sensors/pier.lock.json"]
    site["/"] = after = weather("measure", "download")
    assert set(work.run("heal", "configuration.yaml").statuses.values()) == {"repaired"}

    pressure, report = yaml.safe_load(sensors.read_text())
    soup = BeautifulSoup(after, "lxml")
    assert soup.select(pressure["select"])[pressure["index"]].text == "1013 hPa"
    assert soup.select(report["select"])[0][report["attribute"]] == "/r/7.pdf"
    assert changed_lines(SENSORS, sensors)[0] == ["select: .reading  # the third", 'select: "a.report"']
    assert work.run("check", "sensors/pier.lock.json").status == 0


def test_a_row_that_shifts_the_index_is_a_break(work, site):
    site["/"] = weather()
    configure(work, site.url())
    work.run("baseline", ".")
    site["/"] = weather().replace("<ul>", '<ul><li><b>Feels like</b> <span class="reading">12.0 °C</span></li>')
    assert work.run("check", ".").statuses["127.0.0.1.Pressure"] != "ok"


def test_a_secret_is_sent_and_is_written_nowhere(work, site):
    token = "tok3n-8f41c2d9e7"
    site[f"/{token}"] = weather().replace("/r/7.pdf", f"/r/7.pdf?{token}")
    configure(work, "!secret pier_url")
    put(work.root, "secrets.yaml", f"pier_url: {site.url('/' + token)}\n")
    outcomes = [work.run("baseline", ".")]
    assert outcomes[0].statuses == {"pier_url.Pressure": "ok", "pier_url.Report": "ok"}
    site[f"/{token}"] = weather(link="download")
    outcomes.append(work.run("heal", "."))
    site[f"/{token}"] = Reply(status=404)
    outcomes.append(work.run("check", "."))
    assert outcomes[-1].status == 3
    written = [content.decode() for name, content in work.contents().items() if name != "secrets.yaml"]
    for text in [*written, *(f"{each.output}{each.report}" for each in outcomes)]:
        assert not any(secret in text for secret in (token, site.origin, "1013"))


def test_a_secret_that_is_not_at_hand_comes_from_the_environment(work, site, monkeypatch):
    site["/"] = weather()
    configure(work, "!secret pier_url")
    assert "SELHEAL_SECRET_PIER_URL is not set" in work.run("baseline", ".").output
    monkeypatch.setenv("SELHEAL_SECRET_PIER_URL", site.url())
    assert work.run("baseline", ".").status == 0


def test_one_configuration_never_gets_the_secret_of_another(work, site):
    scraper = f"scrape:\n- resource: {site.url()}\n  headers: {{X-Key: !secret key}}\n  sensor: [{{select: h1}}]\n"
    for home in ("a", "b"):
        put(work.root, f"{home}/configuration.yaml", scraper)
        put(work.root, f"{home}/secrets.yaml", f"key: the-key-of-{home}")
    assert work.run("check", ".").status != 0
    assert not site.requests


def test_every_kind_of_include_leads_to_its_files(tmp_path):
    scraper = "resource: https://a.example/\nsensor: [{name: a, select: h1}]\n"
    listed = "- " + scraper.replace("\nsensor", "\n  sensor")
    files = {"one/a.yaml": scraper, "many/b.yaml": listed, "packages/c.yaml": f"scrape:\n{listed}", "d.yaml": listed}
    for name, text in files.items():
        put(tmp_path, name, text)
    main = """scrape: !include_dir_list one\nmultiscrape: !include_dir_merge_list many\nscrape 2: !include d.yaml
homeassistant: {packages: !include_dir_named packages}\nsensor: !include configuration.yaml\n"""
    found = selector_files([put(tmp_path, "configuration.yaml", main)])
    assert set(found) - {tmp_path / "configuration.yaml"} == {tmp_path / name for name in files}


def test_an_include_outside_the_configuration_is_named_and_not_read(tmp_path):
    put(tmp_path, "outside.yaml", "- {resource: 'https://a.example/', sensor: [{select: h1}]}")
    source = load(tmp_path, "home/configuration.yaml", "scrape: !include ../outside.yaml\n")
    assert (source.pages, list(skipped(source))) == ({}, ["!include ../outside.yaml"])


MULTISCRAPE = """\
multiscrape:
  - name: Pier
    resource: https://pier.example/now
    parser: html.parser
    params: {unit: °C}
    binary_sensor:
      - unique_id: windy
        select_list: .reading
        attributes: [{name: report, select: a, attribute: href}]
      - {name: templated, select: "{{ states('a') }}"}
      - {name: hidden, select: !secret selector}
sensor:
  - {platform: scrape, name: Old, resource: "https://old.example/", select: h1}
"""


def test_multiscrape_and_the_older_platform_are_read(tmp_path):
    source = load(tmp_path, "configuration.yaml", MULTISCRAPE)
    pier = source.pages["Pier"]
    assert (pier.urls, pier.dialect.parser) == (("https://pier.example/now?unit=%C2%B0C",), "html.parser")
    selectors = {name: (field.selector.text, field.selector.index) for name, field in pier.fields.items()}
    assert selectors == {"windy": (".reading", None), "windy.report": ("a::attr(href)", 0)}
    assert list(skipped(source)) == ["Pier.templated", "Pier.hidden"]
    assert (pier.settings.private, source.pages["Old"].settings.private) == (True, False)


def test_a_page_s_text_never_becomes_a_template(tmp_path):
    source = load(tmp_path, "configuration.yaml", MULTISCRAPE)
    edited = source.edit({("Pier", "windy"): Selector('b:-soup-contains("{{ 1 }}") + span', False)})
    assert (edited.content, list(edited.refused)) == (source.content, [("Pier", "windy")])


@pytest.mark.parametrize("line", ["form_submit: {select: form}", "method: POST", "username: me", "parser: lxml-xml"])
def test_a_request_that_cannot_be_made_is_named(tmp_path, line):
    source = load(tmp_path, "configuration.yaml", MULTISCRAPE.replace("parser: html.parser", line))
    assert list(source.pages) == ["Old"]
    assert line.partition(":")[0] in skipped(source)["Pier"]
