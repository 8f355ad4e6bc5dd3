from unittest.mock import Mock

import pytest

from selheal_action.errors import FileError
from selheal_action.files import earlier_output
from selheal_action.files.spec import FieldSpec, PageSpec
from selheal_action.page.selector import Selector
from selheal_action.run import known

COLUMNS = {"product_name": ["Crème brûlée, large", "Café table"], "price": ["£4.50", "£120.00"]}
CSV = 'product_name,price\n"Crème brûlée, large",£4.50\nCafé table,£120.00\n'
ONE, TWO = (
    '{"product_name": "Crème brûlée, large", "price": "£4.50"}',
    '{"price": "£120.00", "productName": "Café table"}',
)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "old").write_bytes(content if isinstance(content, bytes) else content.encode())
        return earlier_output.read_output(tmp_path / "old", COLUMNS, "front").of_page("front")

    return read


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        *(CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        CSV.replace("\n", "\r\n"),
        "sep=;\nProduct Name;PRICE;;\nCrème brûlée, large;£4.50;;\n;;;\nCafé table;£120.00;;\n",
        "Prices in May\n\nfront.product_name\tprice\nCrème brûlée, large\t£4.50\nCafé table\t£120.00",
        CSV.replace("Café", "product_name,price\nCafé"),
        CSV + "A slipped, row,£1.00\n",
        '_page,product_name,price\nfront,"Crème brûlée, large",£4.50\nback,Stool,£9\nfront,Café table,£120.00\n',
        f"```csv\n{CSV}```\n",
        f"[{ONE}, {TWO}]",
        f"```json\n// May\n[{ONE}, {TWO}]\n```\n",
        f"{ONE}\n\n{TWO}\n",
        f"[\n{ONE}\n][\n{TWO},\n",
        f'{{"count": 2, "data": {{"items": [{ONE}, {TWO}]}}}}',
    ],
)
def test_output_is_read_as_it_is_really_saved(read, content):
    assert read(content) == COLUMNS


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        ('{"price": 4.5}', "4.5"),
        ('{"price": [" £4 ", null, "£5"]}', "£4\n£5"),
        ("price\n\"['£4', '£5']\"", "£4\n£5"),
        ("price\n'-4\nNaN\n", "-4"),
        ('price\n"=""007"""', "007"),
        ('{"price": NaN}{"price": 0}', "0"),
    ],
)
def test_a_cell_gives_its_values(read, content, cell):
    assert read(content) == {"price": [cell]}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (f'{ONE}\n{{"price": "£1', "old:2: this is not valid JSON"),
        ("price,Price\n1,2\n", "old:1: two columns are named price"),
        (CSV.encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04 a workbook", "Save it as CSV"),
    ],
)
def test_what_cannot_be_read_names_the_cause(read, content, said):
    with pytest.raises(FileError, match=said):
        read(content)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_OUTPUT_BYTES"])
def test_input_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(earlier_output, limit, 1)
    with pytest.raises(FileError, match="past the limit"):
        read(CSV)


@pytest.mark.parametrize(
    ("content", "readings"),
    [
        ("_page,name\na,Kettle\nb,Lantern\n,Stool\n", 1),
        ("Prices\na.name,b.name\nKettle,Lantern\nStool,Stool\n", 3),
        ('{"a.name": "Kettle"}\n{"b.name": "Lantern"}\n{"name": "Stool"}', 3),
    ],
)
def test_pages_get_their_own_rows_and_share_a_reading_where_they_can(tmp_path, monkeypatch, content, readings):
    (tmp_path / "old").write_text(content)
    monkeypatch.setattr(known, "read_output", read := Mock(wraps=earlier_output.read_output))
    pages = [PageSpec(name, {"name": FieldSpec("name", Selector.parse("h1"))}) for name in "ab"]
    found = [known.known_rows(tmp_path / "old", page).columns for page in pages]
    assert found == [{"name": ["Kettle", "Stool"]}, {"name": ["Lantern", "Stool"]}]
    assert read.call_count == readings
