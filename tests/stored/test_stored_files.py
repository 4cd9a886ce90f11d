"""Files that released versions wrote still open whole. The files stay for good."""

import pickle
from pathlib import Path

import basketry as bk
import pytest
from polars.testing import assert_frame_equal

from tests.stored.tables import TABLES

VERSION_1 = Path(__file__).parent / "version_1"


@pytest.mark.parametrize("ending", ["parquet", "csv", "xlsx", "json"])
@pytest.mark.parametrize("name", TABLES)
def test_saved_tables_of_version_1_open_whole(name, ending):
    found = bk.read_results(VERSION_1 / f"{name}.{ending}")

    assert_frame_equal(found, TABLES[name], check_exact=True)


def test_pickled_baskets_of_version_1_open_whole():
    orders, numbers = (
        pickle.loads((VERSION_1 / f"{name}.pickle").read_bytes()) for name in ("orders", "numbers")
    )

    assert orders.to_frame().rows() == [("A1", ["tea", "čaj 🍵"]), ("B2", ["tea"]), ("C3", ["jam"])]
    assert dict(orders.dropped.rows()) == {"quantity <= 0": 1, "repeated item": 1}
    assert "basket: order, item: item" in repr(orders)
    assert numbers.to_frame().rows() == [(0, [1, 3]), (1, []), (2, [1])]
    assert bk.frequent_itemsets(numbers, min_count=2).rows() == [([1], 2, 2 / 3)]
