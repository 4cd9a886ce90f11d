"""Workbooks of format version 2 still open whole. The files and these values stay for good."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import basketry as bk
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.stored.tables import TABLES

VERSION_2 = Path(__file__).parent / "version_2"

# A column in each form that version 2 added, and a last row without values.
FORMS = pl.DataFrame(
    {
        "sequence": [[["jam", "tea, green"], ["{x}", "null"]], [], None],
        "item": ["_x005F_x0041_", "", None],
        "store": pl.Series(["south", "north", None], dtype=pl.Enum(["north", "south"])),
        "month": [dt.date(2026, 2, 1), dt.date(1900, 3, 1), None],
        "time": [dt.datetime(2026, 2, 13, 9, 15, 1), None, None],
        "gap": [dt.timedelta(days=3, hours=1), dt.timedelta(days=-9), None],
        "utility": pl.Series([Decimal("1234.50"), Decimal("-0.07"), None], dtype=pl.Decimal(18, 2)),
    }
)
WORKBOOKS = TABLES | {"forms": FORMS}


@pytest.mark.parametrize("name", WORKBOOKS)
def test_workbooks_of_version_2_open_whole(name):
    found = bk.read_results(VERSION_2 / f"{name}.xlsx")

    assert_frame_equal(found, WORKBOOKS[name], check_exact=True)
