"""`write` and `read_results`."""

import csv
import datetime as dt
import json
import math
import os
import subprocess
import sys
from decimal import Decimal

import basketry as bk
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

ENDINGS = ["parquet", "csv", "xlsx", "json"]
each_format = pytest.mark.parametrize("ending", ENDINGS)
JSON_HEAD = (
    '{"format": "basketry-table", "version": 1, "columns": [{"name": "a", "type": "int64"}]'
    ', "rows": ['
)
MOMENT = dt.datetime(2024, 10, 27, 1, 30, 0, 123456)
COLUMNS = [
    pl.Series("items", [["a,b", "=1+1"], [], None, ['"', "[", "\\", "\n", " x "]]),
    pl.Series("small", [[1], [2, 3], [], None], pl.List(pl.UInt8)),
    pl.Series("wide", [[2**64 - 1], [], [0], [1]], pl.List(pl.UInt64)),
    pl.Series("no lists", [[], [], [], []], pl.List(pl.Int64)),
    pl.Series("nested", [[["a"], []], [], None, [["b", None]]]),
    pl.Series("shares", [[0.1, math.inf], [], None, [None]]),
    pl.Series("count", [1, None, -(2**63), 2**63 - 1]),
    pl.Series("rank", [1, 2, None, 4], pl.UInt32),
    pl.Series("huge", [2**100, 2, None, -4], pl.Int128),
    pl.Series("conviction", [math.inf, -math.inf, math.nan, None]),
    pl.Series("lift", [0.1 + 0.2, 5e-324, 1.7976931348623157e308, 2.0]),
    pl.Series("single", [0.1, 1.0, None, math.inf], pl.Float32),
    pl.Series("negated", [True, False, None, True]),
    pl.Series("item", ["007", "8", None, "1"]),
    pl.Series("text", ["=1+1", "'x", " a\r\nb ", "NULL"]),
    pl.Series("lookalike", ['["a"]', "[]", None, "[]"]),
    pl.Series("a::b", ["true", "false", None, "TRUE"]),
    pl.Series("nothing", [None] * 4),
    pl.Series("no text", [None] * 4, pl.String),
    pl.Series("kind", ["a", "=b", None, "a"], pl.Enum(["=b", "a", "c::d"])),
    pl.Series("group", ["a", "b", None, "a"], pl.Categorical),
    pl.Series("day", [dt.date(2024, 2, 29), None, dt.date(1, 1, 1), dt.date(1899, 1, 1)]),
    pl.Series("moment", [MOMENT, None, MOMENT, MOMENT]),
    pl.Series("zoned", [MOMENT] * 4)
    .dt.replace_time_zone("UTC")
    .dt.convert_time_zone("Europe/Rome"),
    pl.Series("time", [MOMENT.time(), None, dt.time(0), dt.time(1)]),
    pl.Series("span", [dt.timedelta(1), None, dt.timedelta(-1), dt.timedelta(0)]),
    pl.Series("price", [Decimal("1.50"), None, Decimal("-2"), Decimal(0)], pl.Decimal(10, 2)),
    pl.Series("bytes", [b"\x00", b"a", None, b"12"]),
    pl.Series("basket", [{"member": 1, "day": MOMENT.date()}, None, {"member": None}, {}]),
]


def assert_round_trip(table, path):
    bk.write(table, path)
    assert_frame_equal(bk.read_results(path), table, check_exact=True)


@each_format
@pytest.mark.parametrize("labels", [["a,b", 'say "x"', "crème", "007"], ["007", "8"], [7, 8]])
def test_results_survive_saving(labels, ending, tmp_path):
    itemsets = bk.frequent_itemsets([labels] * 2, min_count=2)
    rules = bk.association_rules([labels] * 2, min_count=2)
    assert (itemsets.height, rules.height) == ((15, 28) if len(labels) == 4 else (3, 2))
    for table in (itemsets, rules.with_columns(conviction=math.inf), rules.clear()):
        assert_round_trip(table, tmp_path / f"saved.{ending}")


@each_format
@pytest.mark.parametrize("rows", [4, 1, 0])
def test_every_column_type_survives(rows, ending, tmp_path):
    assert_round_trip(pl.DataFrame(COLUMNS).head(rows), tmp_path / f"[a] *.{ending}")


@each_format
@settings(max_examples=25)
@given(
    rows=st.lists(
        st.tuples(st.lists(st.text(), max_size=3), st.text(), st.floats(), st.integers(-9, 9))
    )
)
def test_any_text_and_number_survives(rows, ending, tmp_path):
    schema = {"items": pl.List(pl.String), "item": pl.String, "lift": pl.Float64, "count": pl.Int64}
    assert_round_trip(pl.DataFrame(rows, schema, orient="row"), tmp_path / f"saved.{ending}")


@each_format
def test_text_that_looks_like_an_escape_survives(ending, tmp_path):
    text = ["_x0041_", "<r>a</r>", "&amp;", "", " ", "\x01", "\\u0041", "#N/A"]
    text += ["_x005F_x0041_", "_x0041_x0042_x0043_", "_x0041\r", "_x0041\u2060_x0041_", "null"]
    table = pl.DataFrame({"item": text, "items": [[it] for it in text]})
    assert_round_trip(table, tmp_path / f"saved.{ending}")


@each_format
def test_an_enum_of_many_labels_survives(ending, tmp_path):
    labels = pl.Enum([f"🍵 label_x0041_x0042_ {n}" for n in range(5_000)])
    table = pl.DataFrame([labels.categories.tail(2).cast(labels).alias("item")])
    assert_round_trip(table, tmp_path / f"saved.{ending}")


@each_format
def test_odd_headings_and_empty_rows_survive(ending, tmp_path):
    names = [" a ", "A", "a", "1", "_x005F_x0041_", "format"]
    table = pl.DataFrame({name: [None, 1, None, 2, None, None] for name in names})
    assert_round_trip(table, tmp_path / f"saved.{ending}")
    assert_round_trip(table.head(1), tmp_path / f"saved.{ending}")


def test_json_that_another_program_laid_out_is_read(tmp_path):
    table, path = pl.DataFrame(COLUMNS), tmp_path / "a.json"
    bk.write(table, path)
    saved = path.read_bytes()
    for content in (
        saved.replace(b"\n", b"\r\n"),
        json.dumps(json.loads(saved), indent=2).encode(),
    ):
        path.write_bytes(content)
        assert_frame_equal(bk.read_results(path), table, check_exact=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_a_million_rules_in_json_are_read_in_little_memory(tmp_path):
    rules = bk.association_rules(bk.sample(500), top=10)
    bk.write(rules, tmp_path / "a.json")
    head, *rows, end = (tmp_path / "a.json").read_text().splitlines()
    with (tmp_path / "a.json").open("w") as file:
        file.writelines([head, "\n", *["\n".join(rows) + ",\n"] * 99_999, "\n".join([*rows, end])])
    script = (
        "import basketry as bk; rules = bk.read_results('a.json');"
        "peak = open('/proc/self/status').read().split('VmHWM:')[1];"
        "print(len(rules), rules['count'].sum(), peak)"
    )

    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE)

    height, count, peak_kb = map(int, done.stdout.split()[:3])
    assert (height, count) == (1_000_000, 100_000 * rules["count"].sum())
    assert peak_kb < 700_000


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
def test_a_named_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "a.csv")
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        bk.write(pl.DataFrame({"a": [1]}), path)
        assert reader.read() == "a\n1\n"
    assert path.is_fifo()


def test_other_programs_read_the_files(tmp_path):
    table = pl.DataFrame({"items": [["crème", "tea"]], "count": [2], "lift": [math.inf]})
    for ending in ENDINGS:
        bk.write(table, tmp_path / f"a.{ending}")
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        assert list(csv.reader(file)) == [table.columns, ['["crème","tea"]', "2", "inf"]]
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert list(sheet.values) == [tuple(table.columns), ("crème, tea", 2, "inf")]
    saved = json.loads((tmp_path / "a.json").read_bytes())
    assert (saved["format"], saved["version"]) == ("basketry-table", 1)
    assert saved["rows"] == [{"items": ["crème", "tea"], "count": 2, "lift": "inf"}]


def test_a_formula_stays_text(tmp_path):
    labels = ["=1+1", "+1", "-1", "@a", "\t=1", " =1", "{=1}"]
    table = pl.DataFrame({"=item": labels, "items": [[it] for it in labels]})
    assert_round_trip(table, tmp_path / "a.xlsx")
    assert_round_trip(table, tmp_path / "a.csv")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {cell.data_type for row in sheet.rows for cell in row} == {"s"}
    with (tmp_path / "a.csv").open() as file:
        assert not {cell.strip()[0] for row in csv.reader(file) for cell in row} & set("=+-@")


@each_format
def test_a_failed_write_leaves_the_old_file(ending, tmp_path):
    path = tmp_path / f"a.{ending}"
    path.write_text("old")
    with pytest.raises(pl.exceptions.InvalidOperationError):
        bk.write(pl.LazyFrame({"a": ["x"]}).cast(pl.Int64), path)
    assert [it.read_text() for it in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "table",
    [
        pl.select(a=pl.int_range(1_048_576)),
        pl.DataFrame({"a": ["x" * 40_000]}),
        pl.DataFrame({"a": ["🍵" * 20_000]}),
        pl.DataFrame({"a": [["🍵"] * 9_000]}),
        pl.DataFrame({"🍵" * 20_000: [1]}),
    ],
)
def test_too_much_for_excel_is_an_error(table, tmp_path):
    with pytest.raises(bk.InputError, match=r"Excel holds.*\.parquet"):
        bk.write(table, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_a_private_file_behind_a_link_stays_so(tmp_path):
    (tmp_path / "a.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("a.csv")
    bk.write(pl.DataFrame({"a": [1]}), tmp_path / "link.csv")
    assert (tmp_path / "a.csv").read_text() == "a\n1\n"
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o600


@each_format
@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse the name")
def test_a_name_that_is_not_unicode_works(ending, tmp_path):
    assert_round_trip(pl.DataFrame({"a": [1]}), tmp_path / f"\udcff.{ending}")


@each_format
def test_a_lazy_table_is_saved(ending, tmp_path):
    bk.write(pl.LazyFrame({"items": [[1, 2]]}), tmp_path / f"a.{ending}")
    assert bk.read_results(tmp_path / f"a.{ending}").rows() == [([1, 2],)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "must end in"),
        ("a.json", '{"format": "basketry-table", "version": 2}', "Upgrade"),
        ("a.json", "[]", "not a table saved"),
        ("a.json", '{"format": "basketry-table", "version": 1}', "a.json"),
        ("a.json", '{"format": ', "damaged"),
        ("a.json", JSON_HEAD + '\n{"a":1}', "end is missing"),
        ("a.json", JSON_HEAD + '\n{"a":1},\n{"a"\n]}', "damaged"),
        ("a.csv", "a::new\n1\n", "unknown"),
        ("a.csv", "a::int64\nx\n", "damaged"),
        ("a.xlsx", "text", "damaged"),
        ("a.parquet", "text", "damaged"),
    ],
)
def test_other_files_are_refused(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(bk.InputError, match=message):
        bk.read_results(tmp_path / name)
