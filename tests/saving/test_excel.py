"""A workbook reads well, and still comes back exactly."""

import datetime as dt
from decimal import Decimal

import basketry as bk
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.saving.test_saving import assert_round_trip


@pytest.fixture
def sheet_of(tmp_path):
    def saved(table):
        assert_round_trip(table, tmp_path / "a.xlsx")
        return openpyxl.load_workbook(tmp_path / "a.xlsx").active

    return saved


@pytest.mark.parametrize(
    ("name", "values", "cell", "number_format"),
    [
        ("items", [["tea", "jam"]], "tea, jam", "@"),
        ("items", [["tea, green", 'pan 7"']], '"tea, green", pan 7"', "@"),
        ("items", [["=1+1"]], "=1+1", "@"),
        ("items", [[7, 8]], "7, 8", "@"),
        ("sequence", [[["jam", "tea"], ["egg"]]], "{jam, tea}, {egg}", "@"),
        ("support", [0.25], 0.25, "0.0%"),
        ("support", [0.00041, 0.2], 0.00041, "0.000%"),
        ("holdout_confidence", [1 / 3], 1 / 3, "0.0%"),
        ("support", [12.5], 12.5, "#,##0.00"),
        ("lift", [7 / 3], 7 / 3, "#,##0.00"),
        ("leverage", [-0.0042], -0.0042, "#,##0.0000"),
        ("p_adjusted", [1e-30], 1e-30, "[<0.001]0.0E+00;0.000"),
        ("fisher_p", [0.2], 0.2, "[<0.001]0.0E+00;0.000"),
        ("log_p_value", [-69.1], -69.1, "#,##0.00"),
        ("two_way_support", [0.25], 0.25, "#,##0.00"),
        ("count", [12_000], 12_000, "#,##0"),
        ("year", [2026], 2026, "0"),
        ("utility", [Decimal("1234.50")], 1234.5, "#,##0.00"),
        ("month", [dt.date(2026, 2, 1)], dt.datetime(2026, 2, 1), "yyyy-mm-dd"),
        ("month", [dt.datetime(2026, 2, 1)], dt.datetime(2026, 2, 1), "yyyy-mm-dd"),
        ("time", [dt.datetime(2026, 2, 1, 9)], dt.datetime(2026, 2, 1, 9), "yyyy-mm-dd hh:mm:ss"),
        ("gap", [dt.timedelta(days=3, hours=12)], 3.5, '#,##0.0 "days"'),
        ("gap", [dt.timedelta(minutes=5)], 5, '#,##0.0 "minutes"'),
    ],
)
def test_a_column_is_shown_as_people_expect(sheet_of, name, values, cell, number_format):
    first = sheet_of(pl.DataFrame({name: values}))["A2"]

    assert (first.value, first.number_format) == (cell, number_format)
    assert first.data_type != "f"


def test_the_header_is_frozen_and_filters_and_the_columns_fit(sheet_of):
    sheet = sheet_of(pl.DataFrame({"items": [["x" * 30]], "n": [1], "note": ["word " * 40]}))

    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C2")
    items, number, note = (sheet.column_dimensions[letter].width for letter in "ABC")
    assert number < 10 < 30 < items < 40 < note < 70
    assert sheet["C2"].alignment.wrap_text


LABELS = st.none() | st.lists(
    st.sampled_from([*'a ,"{}\n\r\u2060', "null", "_x0041", "_x005F", "_"]), max_size=4
).map("".join)
COLUMNS = [
    (pl.List(pl.String), st.lists(LABELS, max_size=3)),
    (pl.List(pl.List(pl.String)), st.lists(st.none() | st.lists(LABELS, max_size=2), max_size=3)),
    (pl.List(pl.Date), st.lists(st.dates(), max_size=2)),
    (pl.List(pl.Duration("ms")), st.lists(st.integers(-(10**9), 10**9), max_size=2)),
    (pl.Date, st.dates(dt.date(1900, 1, 1))),
    (
        pl.Datetime("us"),
        st.datetimes(dt.datetime(1900, 1, 1)).map(lambda t: t.replace(microsecond=0)),
    ),
    (pl.Duration("us"), st.integers(-(10**14), 10**14)),
    (pl.Duration("ns"), st.integers(-(2**63) + 1, 2**63 - 1)),
    (pl.Decimal(38, 4), st.decimals(-(10**10), 10**10, places=4)),
    (pl.Decimal(38, 12), st.decimals(-(10**4), 10**4, places=12)),
]


@settings(max_examples=25)
@given(st.tuples(*(st.lists(st.none() | cells, min_size=5, max_size=5) for _, cells in COLUMNS)))
def test_lists_dates_durations_and_money_survive(tmp_path, columns):
    table = pl.DataFrame(
        [pl.Series(str(at), cells, COLUMNS[at][0]) for at, cells in enumerate(columns)]
    )
    assert_round_trip(table, tmp_path / "a.xlsx")


@pytest.mark.parametrize("text", ['"tea, jam', "{tea", "tea}", "{tea}"])
def test_a_list_that_was_edited_badly_is_refused(text, tmp_path):
    bk.write(pl.DataFrame({"items": [["tea"]]}), path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["A2"] = text
    book.save(path)

    with pytest.raises(bk.InputError, match="damaged"):
        bk.read_results(path)
