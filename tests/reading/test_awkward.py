"""Files that are easy to misread: each gives its baskets, or a suggestion that does."""

import datetime as dt
import gzip
import io
import itertools
import json
import zipfile

import basketry as bk
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ITEMS = ["bolt", "glue", "nail", "rope", "tape"]
BASKETS = [
    [ITEMS[at] for at in range(5) if n >> at & 1]
    for n in (7, 5, 30, 2, 21, 24, 3, 13, 18, 8, 26, 17)
]
LONG = [(100 + at, item) for at, basket in enumerate(BASKETS) for item in basket]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def onehot(yes, no):
    return [ITEMS, *([yes or it if it in row else no for it in ITEMS] for row in BASKETS)]


def joined(separator, label=str):
    return [
        ("order", "items"),
        *((at, f'"{separator.join(map(label, row))}"') for at, row in enumerate(BASKETS)),
    ]


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


def workbook(rows, merge=(), **others):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merge:
        book.active.merge_cells(cells)
    for name, cells in others.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    book.save(file)
    return file.getvalue()


def rows(baskets):
    return baskets.to_frame()["items"].to_list()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def readings(path, **options):
    """The baskets, or else those of the first two suggestions."""
    try:
        return [rows(bk.read(path, **options))]
    except bk.InputError as error:
        return [rows(bk.read(path, **options | it)) for it in error.suggestions[:2]]


def test_the_shared_cases_hold(shared):
    folder = shared / "data/awkward"
    for case in json.loads((folder / "expected.json").read_text()):
        path, options = folder / case["file"], case["options"]
        if "error" in case:
            with pytest.raises(bk.InputError) as error:
                bk.read(path, **options)
            assert any(it in str(error.value) for it in case["error"]), path
        else:
            found = (
                readings(path, **options) if case["may_ask"] else [rows(bk.read(path, **options))]
            )
            assert sorted(case["baskets"]) in map(sorted, found), path


COUNTS = itertools.cycle((1, 2, 3))
FLAGS = "@relation r\n" + "".join(f"@attribute {it} {{0,1}}\n" for it in ITEMS) + "@data\n"
READ = {
    "ticks.csv": lines(onehot("✔", "")),
    "unknown.csv": lines(onehot("t", "?")),
    "marked.txt": lines([("order", "item"), *LONG], "\t").encode("utf-16"),
    "one.zip": zipped(a_csv=lines(BASKETS), README_txt="About"),
    "orange.tab": lines(
        [["no", *ITEMS], "sddddd", ["meta"], *(["a", *it] for it in onehot(1, 0)[1:])], "\t"
    ),
    "orange.basket": lines([[f"{row[0]}=2", *row[1:]] for row in BASKETS], ", "),
    "python.txt": lines([row] for row in BASKETS),
    "braces.csv": lines([f"{{{','.join(row)}}}"] for row in BASKETS),
    "wide commas.txt": lines(BASKETS, "\uff0c"),
    "padded.csv": lines([["V1", "V2", "V3", "V4"], *([*row, *["NA"] * 3][:4] for row in BASKETS)]),
    "merged.xlsx": workbook([("order", "item"), *LONG], ["A2:A4", "A5:A6"]),
    "maps.jsonl": lines([json.dumps(dict.fromkeys(row, 2))] for row in BASKETS),
    "array.json": json.dumps([{"id": at, "x": row} for at, row in enumerate(BASKETS)], indent=1),
}
ASKED = {
    "first id.csv": lines(
        [
            ("order", "item"),
            *((at if it == row[0] else "", it) for at, row in enumerate(BASKETS) for it in row),
        ]
    ),
    "heading.csv": lines([["Achats"], *BASKETS]),
    "words.csv": lines(onehot("evet", "hay\u0131r")),
    "own names.csv": lines(onehot(None, "")),
    "total row.csv": lines([*onehot(1, 0), np.sum(onehot(1, 0)[1:], axis=0)]),
    "total column.csv": lines([[*ITEMS, "n"], *([*row, sum(row)] for row in onehot(1, 0)[1:])]),
    "year.csv": lines([["year", *ITEMS], *([2020, *row] for row in onehot(1, 0)[1:])]),
    "row number.csv": lines(
        [("Line ID", "Bon", "Artikel"), *((at, *row) for at, row in enumerate(LONG))]
    ),
    "ids.csv": lines(
        [
            ("household_id", "store_id", "basket_id", "product_id"),
            *((at // 4, at % 2, at, it) for at, it in LONG),
        ]
    ),
    "no header.csv": lines(LONG),
    "spaces.csv": lines(joined(" ")),
    "breaks.csv": lines(joined("\n")),
    "counts.csv": lines(joined(", ", lambda it: f"{next(COUNTS)}x {it}")),
    "quotes.txt": lines([f"'{it}'" for it in row] for row in BASKETS),
    "padding.csv": lines([*row, *["leer"] * 3][:4] for row in BASKETS),
    "two.zip": zipped(a_csv=lines(BASKETS), b_csv="x\n"),
}


@pytest.mark.parametrize("name", READ)
def test_content_that_decides_needs_no_option(name, saved):
    assert rows(bk.read(saved(READ[name], name))) == BASKETS


@pytest.mark.parametrize("name", ASKED)
def test_the_first_suggestion_gives_the_baskets(name, saved):
    assert readings(saved(ASKED[name], name))[0] == BASKETS


NAMED = {"basket": "order", "item": "item"}
ARFF = "@relation r\n@attribute a {'x\\ny',z}\n@attribute n real\n@data\n"


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("order,item,time\n1,tea,2016-10-30 09:58:11\n", NAMED, [["tea"]]),
        ("order\titem\tn\n1\ta\t-1\n1\tb\t-2\n2\tc\t1\n", {**NAMED, "quantity": "n"}, [["c"]]),
        (
            "Top | Red,Hat | Blue\nTop | Red\nMug,Hat | Blue\n" * 4,
            {},
            [["Hat | Blue", "Top | Red"], ["Top | Red"], ["Hat | Blue", "Mug"]] * 4,
        ),
        ("Fish &amp; chips,cola\n" * 4, {}, [["Fish &amp; chips", "cola"]] * 4),
        ('"Milk, whole"\nbread\n' * 3, {}, [["Milk, whole"], ["bread"]] * 3),
        ('"Bus, tram;Car"\nCar\n"Bus, tram"\n', {}, [["Bus, tram", "Car"], ["Car"], ["Bus, tram"]]),
        (
            "item1,item2,item3\nitem4,item5\nitem5,item6,item4\n",
            {},
            [["item1", "item2", "item3"], ["item4", "item5"], ["item4", "item5", "item6"]],
        ),
        ('order,item,note\n1,a,"x;y\nz;w\nv;u"\n1,b,"p;q\nr;s"\n', NAMED, [["a", "b"]]),
        (
            'order\titem\n1\t"Big" mug\n1\tpan 7"\n2\tpot 9"\n',
            {},
            [['"Big" mug', 'pan 7"'], ['pot 9"']],
        ),
        ('order,item\n1,pan 7"\n2,pot 9"\n', {}, [['pan 7"'], ['pot 9"']]),
        ('order,item\n1,"Big" mug\n', {}, [['"Big" mug']]),
        (
            FLAGS + "{0 1, 4 1}\n{}\n0,1,0,0,0\n",
            {"layout": "onehot"},
            [["bolt", "tape"], [], ["glue"]],
        ),
        (
            ARFF + "z\t.3\n'x\\ny' 0.3, {1}\n{}\n",
            {},
            [["a=z", "n=0.3"], ["a=x\ny", "n=0.3"], ["a=x\ny", "n=0"]],
        ),
        (
            '{"order":9007199254740993,"item":"a"}\n{"order":9007199254740992,"item":"b"}\n{"order":1.0,"item":"c"}',
            {},
            [["a"], ["b"], ["c"]],
        ),
        (
            workbook([("order", "item"), (1.0000000001, "a"), (1.0000000002, "b")]),
            {},
            [["a"], ["b"]],
        ),
        (workbook([("order", "item"), (1, "a")], far={"A1": 1, "XFD1048576": 1}), NAMED, [["a"]]),
        (
            workbook([("order", "item"), (1, "a")], returns={"A1": "order", "B1": "why", "A2": 1}),
            NAMED,
            [["a"]],
        ),
        ("RespondentID,hue\n7,red\n8,red\n", {"layout": "categorical"}, [["hue=red"]] * 2),
    ],
    ids=lambda it: f"{it!s:.20}",
)
def test_small_faults(content, options, expected, saved):
    assert expected in readings(saved(content, "data"), **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("order,item\n4.1E+15,a\n4.1E+15,b\n", r"rounded numbers such as 4.1E\+15"),
        ("<html><table><tr><td>a", "web page"),
        ("茶,饭\n".encode("gbk"), "line 1: byte.*gb18030"),
        (lines([*onehot(1, 0), [1, 0, "#N/V!", 0, 0]]), "line 14, holds '#N/V!'"),
        (ARFF + "z,1,{2.5}\n", "line 5 has the weight 2.5"),
        (workbook([], far={"A1": 1, "XFD1048576": 1}), "limit is 100,000,000"),
        (gzip.compress(b"a\n") + gzip.compress(b"b," * 2**19) * 26, "line 2 is past the limit"),
        (gzip.compress(b'a\n"' + b"b,c,d,e,f,g,h\n" * 300_000, 1), "line 2 has a quote.*limit"),
        (gzip.compress(b"PAR1") + gzip.compress(bytes(2**23)) * 40, "limit of 268,435,456"),
    ],
    # Archives hold the time, and all workers must collect the same names.
    ids=lambda it: it[:20] if isinstance(it, str) else "bytes",
)
def test_a_refusal_names_its_cause(content, message, saved):
    with pytest.raises(bk.InputError, match=message):
        bk.read(saved(content, "data"))


def test_rows_are_read_alike_across_pieces_of_a_large_file(saved):
    note = '"' + "long, long\n" * 900 + '"'
    body = "".join(f"{at if at % 3 == 0 else ''},i{at % 3},{note}\r\n" for at in range(900))
    path = saved(f"order,item,note\r\n{body}")
    assert rows(bk.read(path, **NAMED, fill_down=True)) == [["i0", "i1", "i2"]] * 300
    with pytest.raises(bk.InputError, match="line 810,902 has cells outside"):
        bk.read(saved(f"order,item,note\n{body}1,a,b,c\n"), **NAMED)


def test_objects_with_keys_of_their_own_are_baskets(saved):
    path = saved(
        lines([json.dumps({f"k{at}": 1, f"k{at + 1}": 1})] for at in range(30_000)), "a.jsonl"
    )
    assert bk.read(path).items["count"].sum() == 60_000


def test_only_folders_below_the_path_are_columns(tmp_path):
    root = tmp_path / "run=3"
    for name in ("o=5/a", "o=6/a", "_temporary/a", "o=5/._a"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"order": [1], "item": [name]}).write_parquet(root / f"{name}.parquet")
    assert rows(bk.read(root / "o=5/a.parquet")) == [["o=5/a"]]
    assert bk.read(root, basket="o", item="item").to_frame().rows() == [
        (5, ["o=5/a"]),
        (6, ["o=6/a"]),
    ]
    (root / "_delta_log").mkdir()
    with pytest.raises(bk.InputError, match="scan_delta"):
        bk.read(root, **NAMED)


DAYS = pd.to_datetime(["2024-01-01", "2024-01-01", "2024-01-02"])
ODD = {
    "gap": pa.array([(1, 1, 1)] * 3, pa.month_day_nano_interval()),
    "sum": pa.array([1] * 3, pa.decimal256(50)),
}


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (pd.DataFrame({"order": DAYS.as_unit("s"), "item": ["1", "b", "b"]}), {}),
        (
            pd.DataFrame(
                {
                    "order": DAYS.tz_localize(dt.timezone(dt.timedelta(hours=5.5))),
                    "item": ["1", "b", "b"],
                }
            ),
            {},
        ),
        (pd.DataFrame({"order": [1, 1, 2], "item": [1, "b", "b"]}), {}),
        (pd.DataFrame({"1": [1, pd.NA], "b": [1, 1]}).astype(pd.SparseDtype(float, pd.NA)), {}),
        (pd.DataFrame([[True, True, False], [False, False, True]], columns=["1", "b", "b"]), {}),
        (pa.table({"order": [1, 1, 2], "item": ["1", "b", "b"], **ODD}), NAMED),
        ([["1", "b", "nan"], ["b", "nan", "nan"]], {"null_values": "nan"}),
    ],
)
def test_odd_frames_read(data, options):
    assert rows(bk.Baskets(data, **options)) == [["1", "b"], ["b"]]


def test_levels_of_columns_are_joined():
    columns = pd.MultiIndex.from_product([["hat", "top"], ["red"]])
    assert rows(bk.Baskets(pd.DataFrame([[True, True]], columns=columns))) == [
        ["hat=red", "top=red"]
    ]


def test_nulls_turned_into_text_are_warned_of():
    with pytest.warns(bk.BasketryWarning, match="'nan'.*null_values="):
        bk.Baskets([["a", "nan"], ["b", "nan"]])


def test_numbers_in_arff_get_bins(saved):
    path = saved(ARFF + lines(("z", at) for at in range(40)), "a.arff")
    assert bk.read(path, bins=2).items["item"].to_list() == ["a=z", "n=[0, 20)", "n=[20, 39]"]
    rules = bk.association_rules(bk.read(path), min_count=1, consequent="n")
    assert rules.height == 4


SALES = (
    "Invoice,Product,Qty,Price,Customer,Date\n"
    "1,a,1,2,ann,2024-01-31\n1,b,-1,2,ann,2024-01-31\n,c,1,2,,\n"
)


def test_a_suggestion_adds_to_the_options_and_its_call_shows_them_all(saved):
    with pytest.raises(bk.InputError) as error:
        bk.read(saved(SALES), customer="Customer", encoding="cp1252")
    assert error.value.suggestions[0] == {"basket": "Invoice", "item": "Product", "quantity": "Qty"}
    assert 'encoding="cp1252", customer="Customer", basket="Invoice"' in str(error.value)
    assert 'time="Date", price="Price"' in str(error.value)


@pytest.mark.parametrize("command", ["summary", "itemsets"])
def test_commands_tell_of_missing_ids_and_of_returns(command, cli, saved):
    status, _, said = cli(command, saved(SALES), "--basket", "Invoice", "--item", "Product")
    assert status == 0
    assert "without a basket id were dropped: 1" in said
    assert "--quantity Qty leaves them out" in said


def test_the_summary_shows_the_context_and_likely_columns(cli, saved):
    flags = ["--basket", "Invoice", "--item", "Product", "--time", "Date"]
    out = cli("summary", saved(SALES), *flags)[1]
    assert "2024-01-31" in out
    assert "--customer Customer --quantity Qty --price Price" in out
