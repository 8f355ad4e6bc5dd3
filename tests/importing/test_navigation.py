"""Code that steps from a match to another element, picks a match by number, or finds by text."""

import pytest

from selheal_action.files.python.edit import edit
from selheal_action.files.python.module import Module
from selheal_action.files.source import load_source
from tests.support.scrapers import OLD, lamp_page

OPENING = """
import json, re, bs4, lxml.html, parsel, requests
markup = requests.get("SITE/lamps/1").text
soup, tree, page = bs4.BeautifulSoup(markup, "html.parser"), lxml.html.fromstring(markup), parsel.Selector(markup)
def cleaned(element):
    return element.get_text().strip()
"""
BEFORE = """
<div class="code"><b>Catalogue number</b> <!-- from the warehouse --> <span>LMP-20417-B</span></div>
<div class="weight"><i class="scales"></i> Weighs 2.4 kg</div>
<h2>In the box</h2>
<ol class="parts"><li>One linen shade</li><li>One oak stand</li><li>Two spare fuses</li></ol>
<h2>Sold apart</h2>
<ol class="parts"><li>A dimmer switch</li><li>A wall bracket</li></ol>
<table><tr><th>Leaflet</th><td><a href="/leaflets/lamp-20417.pdf">Download</a></td></tr></table>
"""
AFTER = """
<p>Reference: <span class="reference">LMP-20417-B</span></p>
<p class="mass">Weighs 2.4 kg</p>
<section><h2>In your box</h2>
<ul class="box-parts"><li>One linen shade</li><li>One oak stand</li><li>Two spare fuses</li></ul>
</section><section><h2>Extras</h2><ul class="extras"><li>A dimmer switch</li><li>A wall bracket</li></ul></section>
<p><a class="manual" href="/leaflets/lamp-20417.pdf">Download</a></p>
"""
CODE, WEIGHT, LEAFLET = "LMP-20417-B", "Weighs 2.4 kg", "/leaflets/lamp-20417.pdf"
PARTS, EXTRAS = ["One linen shade", "One oak stand", "Two spare fuses"], ["A dimmer switch", "A wall bracket"]


def serve(project, facts):
    project.site["/lamps/1"] = lamp_page(OLD, 1).replace("</main>", f"{facts}</main>")


def only_field(project):
    (page,) = load_source(project.file).pages.values()
    (field,) = page.fields.values()
    return field


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ('icon = soup.find("i", "scales")\nvalue = cleaned(icon.parent) if icon else None', WEIGHT),
        ('value = soup.find("b", string="Catalogue number").find_next_sibling("span").text', CODE),
        ('value = soup.find(string=re.compile("^catalogue", re.I)).find_next("span").text', CODE),
        ('value = soup.find("b").next_sibling.next_sibling.next_sibling.next_sibling.text', CODE),
        ('value = soup.find("th", string="Leaflet").parent.a["href"]', LEAFLET),
        ('value = soup.select_one("th").find_parent("tr").find("a").get("href")', LEAFLET),
        ('value = [li.text for li in soup.find("ol", class_="parts").find_all("li")]', PARTS),
        ('value = [li.text for li in soup.find_all("ol")[1].find_all("li")]', EXTRAS),
        (
            'box = soup.find("h2", string=lambda s: s and "the box" in s).find_next()\nvalue = [e.text for e in box]',
            PARTS,
        ),
        ('value = soup.select(".code > *")[-1].text', CODE),
        ("value = tree.xpath(\"//i[@class='scales']\")[0].getparent().text_content().strip()", WEIGHT),
        ('value = page.css("ol.parts")[-1].css("li::text").getall()', EXTRAS),
    ],
)
def test_it_gives_the_same_value_after_a_redesign(project, lines, value):
    serve(project, BEFORE)
    assert "Left out" not in project.imported(f"{OPENING}{lines}\nprint(json.dumps(value))\n").output
    assert project.records() == [value]
    assert project.run("check").rows.popitem()[1]["after_values"] == ([value] if isinstance(value, str) else value)

    serve(project, AFTER)
    healed = project.run("heal")

    assert set(healed.statuses.values()) == {"repaired"}, healed.output
    assert project.records() == [value]
    assert project.run("lint").status == project.run("check").status == 0
    repaired = project.contents()
    assert project.watch().status == 0
    assert project.contents() == repaired


@pytest.mark.parametrize(
    "lines",
    [
        'label = soup.find("b")\nprint(label.text, label.parent.text)',
        'icon = soup.find("b")\nif not icon:\n    icon = soup.select_one("i, b")\nprint(icon.parent.text)',
        'print(soup.find("i").next_sibling.strip())',
    ],
)
def test_steps_that_cannot_be_taken_out_leave_the_field_unrepaired(project, lines):
    serve(project, BEFORE)
    project.imported(OPENING + lines)
    assert not only_field(project).heal


def test_steps_that_a_working_field_needs_are_kept(project):
    serve(project, BEFORE)
    project.imported(OPENING + 'row = soup.find("th").parent\nlink = row.find("a")["href"]\nname = row.find("th").text')
    serve(project, BEFORE.replace("<a href", "<area href").replace("</table>", f'</table><a href="{LEAFLET}">PDF</a>'))
    before = project.contents()
    assert "is shared" in project.run("heal").why("main.link")
    assert project.contents() == before


def test_a_value_that_was_found_by_its_label_still_is(project):
    serve(project, BEFORE)
    project.imported(OPENING + 'print(json.dumps(soup.find("b", string="Catalogue number").find_next("span").text))')
    facts = f"<dt>Catalogue number</dt><dd>{CODE}</dd><dt>Colour</dt><dd>Green</dd>"
    serve(project, f'<dl class="facts">{facts}</dl>')
    assert project.run("heal").status == 0
    serve(project, f'<dl class="facts"><dt>Height</dt><dd>40 cm</dd>{facts}</dl>')
    assert project.records() == [CODE]


def test_steps_from_a_loops_item_are_listed(project):
    loop = 'for card in soup.select("li.product"):\n    print(card.find("a")["href"], card.h3.text, card.select("b"))'
    output = project.imported(OPENING.replace("/lamps/1", "/lamps") + loop).output
    assert output.count("it steps from a match") == 1
    assert "card.h3.text: it steps from a match" in output


@pytest.mark.parametrize("unwritten", [["selectors/news.yml"], ["selectors/news.yml", "scrape.py"]])
def test_an_accepted_repair_that_was_half_written_is_finished(project, unwritten):
    serve(project, BEFORE)
    project.imported(OPENING + 'code = soup.find("b").find_next_sibling("span").text')
    serve(project, AFTER)
    before = project.contents()
    assert project.run("heal", "--accept", "main.code").status == 0
    after = project.contents()
    assert b'"reference").text' in after["scrape.py"]
    for name in unwritten:
        (project.root / name).write_bytes(before[name])

    assert project.run("heal").status == 0
    assert project.contents() == after


def test_lint_notices_an_edited_step(project):
    serve(project, BEFORE)
    project.imported(OPENING + 'code = soup.find("b").find_next_sibling("span").text')
    project.edit_script('sibling("span")', 'sibling("em")')
    assert project.run("lint").statuses == {"main.code": "broken"}


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        ("x = s.find('b').parent.parent.text  # why", "x = s.find('i').text  # why"),
        ("x = (s.find('b')).parent.text", "x = (s.find('i')).text"),
        ("x = (\n  s.find('b')\n  .find_next('a')\n  .text\n)", "x = (\n  s.find('i')\n  .text\n)"),
        ("x = (\n  s.find('b')  # label\n  .parent\n  .text\n)", "x = (\n  s.find('i')  # label\n  \n  .text\n)"),
        ("x = s.find('b', string='A')\nx = x.parent\nf(x)", "x = s.find('i')\nx = x\nf(x)"),
        ("x = s.select('b')[-2].text", "x = s.select('i')[0].text"),
        ("x = s.select('b')[2].text", "x = s.select('i')[2].text"),
    ],
)
def test_only_the_steps_go(old, expected):
    assert edit(Module(old.encode()), {"x": "i"}).decode() == expected
