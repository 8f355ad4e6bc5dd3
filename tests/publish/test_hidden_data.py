import pytest

from selheal_action.publish.dashboard import DashboardData, DashboardEntry
from selheal_action.publish.hidden_data import pack, unpack
from selheal_action.publish.remote_state import PullRequestData
from selheal_action.run.results import FieldResult, Repair

ROW = FieldResult(
    "books", "price", 7, "repaired", ".old", ".new", confidence=0.97, reasons=("same label",), after_values=("£5", "本")
)
# As version 0.1.0 wrote them.
STORED = {
    "eNp9jjEOwjAMRa+CPFcIgRCiV0FV5TYuRJg4clI6VL0JGyun4DCcA0MnFra8/+SfP4LKkKA8jBDxSFBCI3JOUEDniZ1xVN+SMftgeldAyph7OwGliF7"
    "JmRR2dSKmNouaWRpbGmj4SY0tbSV03lGw1nK13FujEiYJnxWQ8EILxoYYqgKwy6T1Fbmnr33et1bwuj2gmkw7lRjt/z/rs89M80Cj03pe9XluYKqmN0"
    "FsU+Q=": PullRequestData([ROW], [Repair("books", "title", "h2", "h3")]),
    "eNqrVspLzE1VslIqzkgsSlEw1DdS0lFKzSspykwtVrKKjlZK1KvMzQGKJeXnZxcD6YKizORUEL8oPzs1T0EvPydFwS8/DySkq/Bk38JnC/YoxcbWAgD"
    "X3B3a": DashboardData("shard 1/2", [DashboardEntry("a.yml", "books", "price", "broken .old None", "- 価格")]),
}


@pytest.mark.parametrize(("stored", "data"), STORED.items(), ids=["pull request", "dashboard"])
def test_stored_data_is_read_like_new_data(stored, data):
    assert unpack(f"Text\r\n\r\n<!-- selheal {stored} -->\r\n", type(data)) == data
    assert unpack(pack(data), type(data)) == data


@pytest.mark.parametrize("entries", [None, [["a.yml"]], [["a.yml", "", "", "", 1]], ["abcde"]])
def test_a_memo_of_another_shape_is_no_memo(entries):
    assert unpack(pack({"name": "", "entries": entries}), DashboardData) is None
