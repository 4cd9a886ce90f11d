"""`read`, and the flags of the command line for reading and saving."""

import csv
import gzip
import io
import json
import re
import shlex
import sys
import unicodedata

import basketry as bk
import openpyxl
import polars as pl
import pytest
from basketry.reading.read import read_table
from hypothesis import given, settings
from hypothesis import strategies as st

pytestmark = pytest.mark.filterwarnings("ignore:Some labels differ")

BASKETS = [["007", "crème"], ["crème"], ["007", "crème", 'tea, 2" tin'], ["jam"]]
TIN = 'tea, 2" tin'
NAMED = {"basket": "Order", "item": "Product", "quantity": "Qty"}
TABLES = {
    "long": (
        [
            ["Order", "Product", "Qty"],
            *(
                ["A1", "007", "1.5"],
                ["A1", "crème", "1"],
                ["A2", "crème", "2"],
                ["A2", "jam", "-1"],
            ),
            *(["A3", "007", "1"], ["A3", "crème", "0.5"], ["A3", TIN, "1"], ["A4", "jam", "3"]),
        ],
        NAMED,
    ),
    "onehot": (
        [["", "007", "crème", TIN, "jam"]]
        + [[str(at), *row] for at, row in enumerate(["1100", "0100", "1110", "0001"])],
        {},
    ),
    "padded": (
        [["Item 1", "Item 2", "Item 3"], *([*row, "", ""][:3] for row in BASKETS)],
        {},
    ),
    "ragged": (BASKETS, {}),
}


def as_csv(table, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(table)
    return file.getvalue()


def each_cell(table, change):
    return [[change(cell) for cell in row] for row in table]


SAVINGS = {
    "clean": as_csv,
    "semicolons": lambda table: as_csv(table, delimiter=";").replace(".5", ",5"),
    "tabs": lambda table: as_csv(table, delimiter="\t"),
    "bars": lambda table: as_csv(table, delimiter="|"),
    "declared": lambda table: "sep=;\n" + as_csv(table, delimiter=";"),
    "marked": lambda table: "\ufeff" + as_csv(table, quoting=csv.QUOTE_ALL),
    "crlf": lambda table: as_csv(table, lineterminator="\r\n"),
    "cr": lambda table: as_csv(table, lineterminator="\r").rstrip(),
    "blank rows": lambda table: as_csv([[], *table[:2], [" "], *table[2:], ["", ""], []]),
    "trailing separator": lambda table: as_csv([*row, ""] for row in table),
    "spaces": lambda table: as_csv(each_cell(table, lambda cell: f" {cell}\xa0")),
    "outer spaces": lambda table: as_csv(table, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "decomposed": lambda table: unicodedata.normalize("NFD", as_csv(table)),
}


def rows(baskets):
    return baskets.to_frame()["items"].to_list()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def shown_calls(error):
    return re.findall(r"^ +(read\(.*\))  #", str(error), re.MULTILINE)


def test_the_users_files_read_as_expected_or_show_the_call(shared):
    folder = shared / "data/userfiles"
    with (folder / "expected.csv").open() as file:
        expected = list(csv.reader(file))[1:]
    assert len(expected) == 16
    for name, options, *sizes in expected:
        options = json.loads(options)
        baskets = bk.read(folder / name, **options)
        found = len(baskets), baskets.items.height, baskets.items["count"].sum()
        assert found == tuple(map(int, sizes)), name
        if options:
            with pytest.raises(bk.InputError) as error:
                bk.read(folder / name, encoding=options.get("encoding", "utf-8"))
            readings = [eval(call, {"read": bk.read}) for call in shown_calls(error.value)]
            assert any(it.to_frame().equals(baskets.to_frame()) for it in readings), name


def test_public_data_needs_no_options(shared, groceries, dataset):
    assert rows(bk.read(shared / "data/retail/groceries.csv")) == rows(groceries)
    for name in ("fimi/chess", "fimi/BMS1", "lucs/led7"):
        assert bk.read(shared / f"data/{name}.dat.gz").to_frame().equals(dataset(name).to_frame())


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", TABLES)
def test_a_file_saved_another_way_reads_the_same(kind, saving, saved):
    table, options = TABLES[kind]
    assert rows(bk.read(saved(SAVINGS[saving](table)), **options)) == BASKETS


@pytest.mark.parametrize("kind", ["long", "onehot", "padded"])
@pytest.mark.parametrize(
    "above", [[["Sales"]], [["Sales"], []], [["Shop:", "7"], ["By", "me"], []]]
)
@pytest.mark.parametrize("save", [as_csv, lambda table: workbook(sales=table)], ids=["csv", "xlsx"])
def test_a_title_above_the_header_is_reported(kind, above, save, saved):
    table, options = TABLES[kind]
    baskets = bk.read(saved(save([*above, *table]), "data"), **options)
    assert rows(baskets) == BASKETS
    assert dict(baskets.dropped.rows())["row above the header"] == sum(map(bool, above))


@pytest.mark.parametrize("no_yes", ["FALSE TRUE", "no Yes", "n y", "0.0 1.0", " x", "0 2"])
def test_truth_may_be_spelled_in_many_ways(no_yes, saved):
    header, *body = TABLES["onehot"][0]
    body = [[at, *(no_yes.split(" ")[int(it)] for it in row)] for at, *row in body]
    assert rows(bk.read(saved(as_csv([["Id", "a7", *header[2:]], *body])))) == [
        sorted(it.replace("007", "a7") for it in row) for row in BASKETS
    ]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("3 1 \n\n2\t10  3\n 4", {}, [[1, 3], [2, 3, 10], [4]]),
        (
            "# a remark\n@ITEM=1=green tea\n@ITEM=2=a=b\n1 2\n2 3",
            {},
            [["a=b", "green tea"], ["3", "a=b"]],
        ),
        ("a\xa0b,c\na b\n", {}, [["a b", "c"], ["a b"]]),
        ("7,8\n8\n", {}, [[7, 8], [8]]),
        ("007,8\n8\n", {}, [["007", "8"], ["8"]]),
        ("whole milk\ngreen tea\n", {}, [["whole milk"], ["green tea"]]),
        ("a,b\na,b\n", {}, [["a", "b"], ["a", "b"]]),
        ("a,a,b\na,b\nb,b,b\n", {}, [["a", "b"], ["a", "b"], ["b"]]),
        ("a,b\nx,y\n", {}, [["a", "b"], ["x", "y"]]),
        ("NA,null\nNA\n", {}, [["NA", "null"], ["NA"]]),
        ('12" pizza,"a\nb"\nc\n', {}, [['12" pizza', "a\nb"], ["c"]]),
        ("a b\nb\n", {"separator": " "}, [["a", "b"], ["b"]]),
        ("a:b\nb\n", {"separator": ":"}, [["a", "b"], ["b"]]),
        ('Products\n"a,b"\nb\n', {}, [["a", "b"], ["b"]]),
        ("id,items\n1,a,b\n2,b\n", {}, [["a", "b"], ["b"]]),
        (
            'id,x\n1,"[\'a\', ""b\'s""]"\n2,[]',
            {"layout": "lists", "basket": "id"},
            [["a", "b's"], []],
        ),
        ("order,item\n1,a\norder,item\n1,b\n", {}, [["a", "b"]]),
        ("order,item\n", {}, []),
        ("t1,a,b\nt2,b\nt1,c\n", {"basket": "column_1"}, [["a", "b", "c"], ["b"]]),
        ("1 5\n1 6\n2 5\n", {"basket": "column_1", "item": "column_2"}, [[5, 6], [5]]),
        ("a,x,b\nb,y\n", {"ignore": "column_2"}, [["a", "b"], ["b"]]),
        ("item\na\n", {"header": False}, [["item"], ["a"]]),
        ("a,b\na\n", {"header": True, "layout": "rows"}, [["a"]]),
        ("x\na,b\n", {"skip_rows": 1}, [["a", "b"]]),
        ('["a", "b"]\n\n[]\n[" b"]', {}, [["a", "b"], [], ["b"]]),
        ('{"id": 1, "x": [1, 2]}\n{"id": 2, "x": [2]}', {}, [[1, 2], [2]]),
        ('{"order": 1, "item": "7"}\n{"item": "8", "order": 1}', {}, [["7", "8"]]),
        ('[\n  ["a", "b"],\n  ["b"]\n]', {}, [["a", "b"], ["b"]]),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_small_files_read_by_their_content(content, options, expected, pack):
    file = io.BytesIO(pack(content.encode()))
    assert rows(bk.read(file, **options)) == expected
    assert not file.closed


ARFF = """% a comment
@RELATION shop
@attribute 'green tea' { t}
@attribute size {small, 'very, big'} % another
@attribute "n" numeric
@data
t,small,1
?, 'very, big' ,? % a third
{0 ?, 1 'very, big', 2 1.0}
{}
"""


def test_an_arff_header_decides_the_items(saved):
    path = saved(ARFF, "shop.txt")
    big = "size=very, big"
    assert rows(bk.read(path)) == [
        ["green tea", "n=1", "size=small"],
        [big],
        ["n=1", big],
        ["green tea", "n=0", "size=small"],
    ]
    baskets = bk.read(path, ignore=["SIZE", "n"])
    assert rows(baskets) == [["green tea"], [], [], ["green tea"]]
    assert dict(baskets.dropped.rows())["column size"] == 4


def test_parquet_files_are_read_together(tmp_path):
    header, *body = TABLES["long"][0]
    frame = pl.DataFrame(each_cell(body, lambda cell: f"{cell} "), header, orient="row")
    folder = tmp_path / "sales"
    folder.mkdir()
    frame[:5].write_parquet(folder / "[1].parquet")
    frame[5:].write_parquet(folder / "[2].parquet")
    for path in (folder, folder / "*.parquet", sorted(folder.iterdir())):
        assert rows(bk.read(path, **NAMED)) == BASKETS
    assert len(bk.read(folder / "[2].parquet", **NAMED)) == 2
    with (folder / "[2].parquet").open("rb") as file:
        assert len(bk.read(file, **NAMED)) == 2
    frame.with_columns(more=1).write_parquet(folder / "[3].parquet")
    with pytest.raises(bk.InputError, match="must be alike"):
        bk.read(folder, **NAMED)
    with pytest.raises(FileNotFoundError):
        bk.read(folder / "*.pq")


def test_a_workbook_is_searched_for_its_table(saved):
    table = [[], *([None, *row] for row in TABLES["long"][0])]
    baskets = bk.read(saved(workbook(notes=[["Read me"]], sales=table), "a.xlsx"), **NAMED)
    assert rows(baskets) == BASKETS
    assert dict(baskets.dropped.rows())["sheet notes"] == 1
    path = saved(workbook(may=table, june=table[:3]), "a.xlsx")
    with pytest.raises(bk.InputError, match='sheet="june"'):
        bk.read(path, **NAMED)
    assert rows(bk.read(path, sheet="June", **NAMED)) == [["007"]]


def test_a_workbook_may_hold_numbers_and_truth_values(saved):
    table = [["Order", "Product", "Qty"], [1, 4006381333931, 0.5], [1, 2, True], [2, 2, False]]
    baskets = bk.read(saved(workbook(sales=table), "a.xlsx"), **NAMED)
    assert baskets.to_frame().rows() == [(1, [2, 4006381333931])]


def test_only_the_sign_of_a_quantity_matters(saved):
    bought, others = (
        ["1.234,5", "1 234", ",5", "1e-3", "+2"],
        ["0,00", "-1,5", "2-", "(2)", "0e5", ""],
    )
    table = [["k", "i", "q"], *(["1", f"<{it}>", it] for it in bought + others)]
    baskets = bk.read(saved(as_csv(table)), basket="k", item="i", quantity="q")
    assert rows(baskets) == [sorted(f"<{it}>" for it in bought)]
    assert dict(baskets.dropped.rows()) == {"quantity <= 0": 5, "missing quantity": 1}


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le"])
def test_another_encoding_must_be_named(encoding, saved):
    path = saved(as_csv(BASKETS).encode(encoding))
    with pytest.raises(bk.InputError, match=r"data\.csv: line 1\b.*encoding="):
        bk.read(path)
    assert rows(bk.read(path, encoding=encoding)) == BASKETS


@pytest.mark.parametrize(
    "content",
    [
        "1,milk\n1,tea\n2,milk\n",
        "ann,milk\nann,tea\nbob,milk\n",
        "1,1\n1,2\n2,1\n",
        "1 1\n1 2\n2 1\n",
        "t1,milk,tea\nt2,jam\n",
        "0,1,0\n1,1,0\n0,0,1\n",
        "name,hue\nann,red\nbob,blue\n",
        "milk tea\ntea jam\nmilk\n",
        "Sales of May\n\n" + "a,b\nb\n" * 50,
        "# Exported today\n" + "a,b\nb\n" * 50,
        "first,second\n" + "a,b\nb,\n" * 50,
        "when,what\n2024-01-01,a\n2024-01-02,b\n",
        "id,items\n1,a;b\n2,b;c\n3,a\n",
    ],
)
def test_an_undecided_file_shows_its_start_and_calls_that_work(content, saved):
    with pytest.raises(bk.InputError, match="It begins") as error:
        bk.read(saved(content))
    calls = shown_calls(error.value)
    assert calls
    assert all(len(eval(call, {"read": bk.read})) for call in calls)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "empty"),
        ("a.csv", "```csv\na,b\n```\n", {}, "code fence"),
        ("a.csv", ",,\n", {}, "no rows"),
        ("a.csv", 'a,b\n"c,d\ne\n', {}, "line 2 has a quote"),
        ("a.csv", "order,item\n" + "1,a\n" * 20 + "2,b, c\n", {}, "line 22 has cells outside"),
        ("a.csv", "Order,Product,Qty\n\n1,a,many\n", NAMED, "'Qty', line 3, holds 'many'"),
        ("a.csv", "Order,Thing,Qty\n1,a,1\n", NAMED, "no column 'Product'"),
        ("a.csv", "id,a,b\n1,1,0\n2,0,1\n3,0,1\nTotal,1,2\n", {"layout": "onehot"}, "adds up"),
        ("a.csv", "a\n", {"encoding": "klingon"}, "no encoding"),
        ("a.csv", "a\n", {"separator": "::"}, "one character"),
        ("a.csv.gz", gzip.compress(b"a,b\n" * 99)[:-9], {}, "damaged"),
        ("a.txt", "1 2 -1 3 -1 -2\n" * 2 + "1 x -2\n", {}, "line 3 is"),
        ("a.txt", "1 2:3:1 2\n1 2:3:3\n", {}, "line 2 has not one value"),
        ("a.arff", ARFF + "t,small\n", {}, "line 11 has 2 values"),
        ("a.arff", ARFF + "t,tiny,1\n", {}, "line 11: 'tiny'"),
        ("a.arff", ARFF + "{9 t}\n", {}, "line 11"),
        ("a.jsonl", '["a"]\n["b"\n', {}, "damaged"),
        ("a.jsonl", "[" * 100_000 + "]" * 100_000, {}, "a.jsonl"),
        ("a.parquet", "a,b\n", {}, "no .parquet"),
        ("a.parquet", "PAR1 and no more", {}, "damaged"),
        ("a.xlsx", b"PK\x03\x04 and no more", {}, "damaged"),
    ],
    # Archives hold the time, and all workers must collect the same names.
    ids=lambda it: "bytes" if isinstance(it, bytes) else f"{it!s:.20}",
)
def test_a_bad_file_gets_its_place_and_a_remedy(name, content, options, message, saved):
    with pytest.raises(bk.InputError, match=message) as error:
        bk.read(saved(content, name), **options)
    assert name in str(error.value)


@settings(max_examples=60)
@given(
    table=st.lists(st.lists(st.text('ab ,"\n', max_size=4), max_size=4), min_size=1, max_size=12),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_text_reads_as_the_csv_module_reads_it(table, quoting):
    table = [["x"], *table]
    expected = [sorted({it.strip() for it in row} - {""}) for row in table]
    file = io.BytesIO(as_csv(table, quoting=quoting).encode())
    baskets = bk.read(file, separator=",", header=False, layout="rows")
    assert rows(baskets) == [row for row in expected if row]


SOUND = [
    *((as_csv(table), options) for table, options in TABLES.values()),
    (as_csv(TABLES["long"][0]), {}),
    (as_csv(TABLES["long"][0]), {"layout": "categorical"}),
    (as_csv(TABLES["onehot"][0]), {"layout": "onehot"}),
    (ARFF, {}),
    ("@ITEM=1=a\n1 2\n2 3 4\n", {}),
    ("id,x\n1,\"['a', 'b']\"\n2,[]\n", {"layout": "lists", "item": "x"}),
    ('{"id": 1, "x": ["a", "b"]}\n{"id": 2, "x": []}\n', {}),
    ("[1, 2]\n[2]\n", {}),
]
JUNK = st.sampled_from([bytes([it]) for it in b"\"',;\t\n\r \0\xff{}[]@%?*01-\\"]) | st.binary(
    max_size=3
)


@settings(max_examples=150)
@given(
    sound=st.sampled_from(SOUND),
    cuts=st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 9, 40]), JUNK), max_size=4),
)
def test_damaged_text_gives_baskets_or_an_input_error(sound, cuts):
    content, options = sound[0].encode(), sound[1]
    for share, length, junk in cuts:
        at = int(share * len(content))
        content = content[:at] + junk + content[at + length :]
    try:
        outcome = repr(bk.read(io.BytesIO(content), **options))
    except bk.InputError as error:
        outcome = str(error)
    assert outcome.startswith(("<Baskets", "<stream>: "))


def test_the_summary_says_what_was_read_and_left_out(cli, saved):
    lines = [
        "order,item",
        "1,a",
        *(f"{at},a" for at in range(1, 9)),
        *(f"77,b{at}" for at in range(30)),
    ]
    status, out, _ = cli("summary", saved("\n".join(lines)))
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in out.splitlines()]
    assert status == 0
    assert "9 baskets, 31 items, 38 occurrences" in out
    assert "Left out" not in out
    for row in (["a", "8", "0.8889"], ["77", "30"]):
        assert row in cells
    assert ["1", "1", "1", "1", "30", "4.222", "0"] in cells


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["summary"], lambda it: it.items),
        (["itemsets", "--min-count", 1], lambda it: bk.frequent_itemsets(it, min_count=1)),
        (["rules", "--min-count", 1], lambda it: bk.association_rules(it, min_count=1)),
    ],
)
def test_a_command_saves_all_its_rows(command, expected, cli, saved, tmp_path):
    path = saved("a,b,c,d,e\nb,c\n")
    expected = expected(bk.read(path)).rows()
    for name in ("out.parquet", "out.csv"):
        assert cli(command[0], path, *command[1:], "-o", tmp_path / name)[0] == 0
        assert sorted(bk.read_results(tmp_path / name).rows()) == sorted(expected)
    assert cli(command[0], path, *command[1:], "-o", "-")[1] == (tmp_path / "out.csv").read_text()


def test_results_do_not_replace_the_data(cli, saved):
    path = saved("a,b\n")
    status, _, error = cli("itemsets", path, "-o", path)
    assert (status, path.read_text()) == (2, "a,b\n")
    assert "would replace the data" in error


def test_a_dash_reads_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"1 2\n2\n"))))
    assert cli("summary", "-", "-o", "-")[1] == "item,count,support\n2,2,1.0\n1,1,0.5\n"


def test_an_undecided_file_shows_commands_that_work(cli, saved):
    status, _, error = cli("summary", saved("Member,Sale date,Item\n1,May,a\n1,June,b\n"))
    commands = re.findall(r"^ +basketry (.*)  #", error, re.MULTILINE)
    assert (status, len(commands)) == (2, 2)
    found = [cli(*shlex.split(command))[1] for command in commands]
    assert "2 baskets" in found[0]
    assert "1 baskets" in found[1]


def test_a_label_cannot_break_the_printed_table(cli, saved):
    out = cli("itemsets", saved('"a\nb\x1b[31m",c\n'), "--min-count", 1)[1]
    assert r"a\nb\x1b[31m" in out


def test_a_plain_table_is_read_with_its_text_trimmed(saved):
    table = read_table(saved("item;group\n 007 ;\ntea;drinks\n"))
    assert table.to_dicts() == [{"item": "007", "group": None}, {"item": "tea", "group": "drinks"}]
