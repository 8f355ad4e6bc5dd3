from dataclasses import replace

import numpy as np
import pytest

from selheal_action.errors import FileError, UsageError
from selheal_action.ranking.model import SHIPPED, Table, load_ranker
from tests.support import shop
from tests.support.mending import mend_visit, page, visit

SCORER = load_ranker().scorer
ROWS = np.random.default_rng(0).random((3, len(SCORER.features)), dtype=np.float32)


def test_a_score_goes_by_each_feature_s_name_and_not_its_place():
    swapped = Table(SCORER.features[::-1], ROWS[:, ::-1])

    assert SCORER.scores(swapped) == pytest.approx(SCORER.scores(Table(SCORER.features, ROWS)), abs=1e-4)


def test_a_ranker_that_needs_another_feature_is_refused_by_its_name():
    with pytest.raises(UsageError, match=SCORER.features[0]):
        SCORER.scores(Table(("other", *SCORER.features[1:]), ROWS))


def test_a_ranker_that_names_no_features_is_refused(tmp_path):
    np.savez(
        tmp_path / "old.npz", **{name: array for name, array in np.load(SHIPPED).items() if "features" not in name}
    )

    with pytest.raises(FileError, match="Train it again"):
        load_ranker(tmp_path / "old.npz")


def test_an_unknown_feature_counts_as_the_typical_one():
    unknown, typical = ROWS.copy(), ROWS.copy()
    unknown[:, ::2], typical[:, ::2] = np.nan, SCORER.typical[::2]

    assert list(SCORER.scores(Table(SCORER.features, unknown))) == list(SCORER.scores(Table(SCORER.features, typical)))


def test_a_measure_that_a_baseline_lacks_is_not_taken_for_zero():
    """With `in_aside` read as 0, a list that was always in a sidebar would seem to have moved there."""
    holder = "<aside><ul>$rows</ul></aside>"
    today = visit(page(shop.FIELDS, kind="list"), shop.listing(holder=holder), shop.listing(day=3, holder=holder))
    for name, entry in today.baseline.fields.items():
        traits = {trait: value for trait, value in entry.profile.traits.items() if trait != "in_aside"}
        today.baseline.fields[name] = replace(entry, profile=replace(entry.profile, traits=traits))

    assert mend_visit(today).decisions == {}
