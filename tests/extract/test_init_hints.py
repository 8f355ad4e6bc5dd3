import re
from pathlib import Path

import selheal_action as api
from selheal_action.files.source import load_source
from tests.support.paged_shop import page
from tests.support.server import Site


def test_init_proposes_types_and_a_next_link_that_work(project, selheal):
    cards = "".join(
        f'<li><h2>Lamp {n}</h2><b class="cost">1.2{n},50 €</b><i class="code">48{n}</i></li>' for n in range(10, 18)
    )
    markup = page(f'<ul>{cards}</ul><a rel="next" href="?page=2">More</a>')
    with Site({"/": markup}) as site:
        selheal("init", site.url(), "--field=name=Lamp 10", "--field=price=1.210,50 €", "--field=code=4810")
    (path,) = Path("selectors").glob("*.yml")
    text = path.read_text(encoding="utf-8")

    assert re.findall(r"With type: (\w+).*\n *(\w+):", text) == [("price", "price")]
    path.write_text(text.replace("# next", "next"), encoding="utf-8")
    (name,) = load_source(path).pages
    assert load_source(path).pages[name].next == "next_page"
    assert api.load(path)[name].extract(markup)[0]["next_page"] == "?page=2"
