"""What sequences are made from, their times, and the command."""

import io
import pickle
from datetime import date, datetime, timedelta

import basketry as bk
import numpy as np
import polars as pl
import pytest

NAMED = {"sequence": "who", "time": "when", "item": "what"}
ORDERS = pl.DataFrame(
    [
        ("Bo", datetime(2026, 1, 9, 18), "jam", 1, 5),
        ("Al", datetime(2026, 1, 31, 10), "jam", 1, 3),
        ("Al", datetime(2026, 1, 1, 9), "tea", 2, 1),
        ("Al", datetime(2026, 1, 1, 9), "egg", 1, 2),
        ("Bo", datetime(2026, 1, 9, 8), "tea", 1, 4),
    ],
    ["who", "when", "what", "units", "order"],
    orient="row",
)
ROWS = [
    ("Al", datetime(2026, 1, 1, 9), ["egg", "tea"]),
    ("Al", datetime(2026, 1, 31, 10), ["jam"]),
    ("Bo", datetime(2026, 1, 9, 8), ["tea"]),
    ("Bo", datetime(2026, 1, 9, 18), ["jam"]),
]
SOURCES = {
    "polars": lambda orders: bk.Sequences(orders, **NAMED),
    "any case": lambda orders: bk.Sequences(orders, sequence="WHO", time="When", item="what"),
    "lazy": lambda orders: bk.Sequences(orders.lazy(), **NAMED),
    "pandas": lambda orders: bk.Sequences(orders.to_pandas(), **NAMED),
    "columns": lambda orders: bk.Sequences(orders.to_dict(as_series=False), **NAMED),
    "text times": lambda orders: bk.Sequences(orders.cast({"when": pl.String}), **NAMED),
    "own names": lambda orders: bk.Sequences(
        orders.rename({name: role for role, name in NAMED.items()})
    ),
    "file": lambda orders: bk.read_sequences(io.BytesIO(orders.write_csv().encode()), **NAMED),
    "orders": lambda orders: bk.Sequences(orders, basket="order", **NAMED),
    "baskets": lambda orders: bk.Sequences(
        bk.Baskets(orders, basket="order", item="what", customer="who", time="when")
    ),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_sequences(source):
    unplaced = pl.DataFrame(
        [(None, datetime(2026, 1, 1), "ham", 1, 6), ("Cy", None, "ham", 1, 7)],
        ORDERS.schema,
        orient="row",
    )
    sequences = SOURCES[source](pl.concat([ORDERS, unplaced]))

    assert sequences.to_frame().rows() == ROWS
    assert sequences.items.rows() == [("jam", 2, 1.0), ("tea", 2, 1.0), ("egg", 1, 0.5)]
    assert sequences.dropped.rows() == [("missing customer or time", 2)]
    assert "2 sequences, 4 baskets, 3 items; dropped missing customer or time: 2" in repr(sequences)


def test_returns_and_missing_items_make_no_sequence():
    others = pl.DataFrame(
        [("Cy", datetime(2026, 1, 1), "tea", -1, 6), ("Di", datetime(2026, 1, 1), None, 1, 7)],
        ORDERS.schema,
        orient="row",
    )
    assert (
        bk.Sequences(pl.concat([ORDERS, others]), quantity="units", **NAMED).to_frame().rows()
        == ROWS
    )
    assert bk.Sequences(pl.concat([ORDERS, others[1]]), **NAMED).to_frame().rows() == ROWS


@pytest.mark.parametrize(
    "lists",
    [
        [[1, [3, 2, 2], None, 4], [], [{1}]],
        (iter(own) for own in [(1, (2, 3), (), np.int32(4)), (), (1,)]),
        pl.Series([[[1], [2, 3], None, [4]], None, [[1]]]),
    ],
)
def test_the_times_of_lists_are_positions_and_empty_ones_count(lists):
    sequences = bk.Sequences(lists)
    assert len(sequences) == 3
    assert sequences.to_frame().rows() == [(0, 0, [1]), (0, 1, [2, 3]), (0, 3, [4]), (2, 0, [1])]


@pytest.mark.parametrize(
    "lists",
    [
        pl.Series([[5, 6], [6, 5]]),
        np.array([[5, 6], [6, 5]]),
        pl.DataFrame({"pages": [[5, 6], [6, 5]]}),
    ],
)
def test_columns_and_arrays_of_items(lists):
    assert bk.Sequences(lists).to_frame()["items"].to_list() == [[5], [6], [6], [5]]


@pytest.mark.parametrize(
    "data", [ORDERS.select(sequence="who", time="when", item="what"), [[], ["a", "b"]]]
)
def test_sequences_survive_a_pickle(data):
    sequences = bk.Sequences(data)
    copy = pickle.loads(pickle.dumps(sequences))
    assert (repr(copy), copy.to_frame().rows()) == (repr(sequences), sequences.to_frame().rows())
    assert bk.Sequences(sequences.to_frame()).to_frame().equals(sequences.to_frame())


def test_files_in_the_format_of_spmf():
    plain = bk.read_sequences(io.BytesIO(b"3 7 -1 5 -1 -2\n-2\n5 -1 -2\n"))
    assert (len(plain), plain.to_frame().rows()) == (3, [(0, 0, [3, 7]), (0, 1, [5]), (2, 0, [5])])
    timed = bk.read_sequences(io.BytesIO(b"<12> 3 -1 <13> 5 -1 <20> 3 -1 -2\n"), every=10)
    assert timed.to_frame().rows() == [(0, 10, [3, 5]), (0, 20, [3])]


def tea_then_jam(sequences, **limits):
    found = bk.frequent_sequences(sequences, min_count=1, **limits)
    return {str(pattern): count for pattern, count, _ in found.rows()}.get("[['tea'], ['jam']]", 0)


@pytest.mark.parametrize(
    ("every", "limits", "count"),
    [
        (None, {}, 2),
        (None, {"max_gap": timedelta(days=30)}, 1),
        (None, {"max_span": "30d1h"}, 2),
        (None, {"min_gap": "10h"}, 2),
        (None, {"min_gap": timedelta(hours=10, microseconds=1)}, 1),
        (None, {"max_gap": timedelta.max}, 2),
        ("1d", {}, 1),
        (timedelta(days=1), {"max_gap": "30d"}, 1),
        ("1d", {"max_gap": "29d23h"}, 0),
        ("1mo", {}, 0),
    ],
)
def test_limits_of_time_are_inclusive(every, limits, count):
    assert tea_then_jam(bk.Sequences(ORDERS, every=every, **NAMED), **limits) == count


def test_limits_on_dates_round_towards_what_they_allow():
    days = pl.DataFrame(
        {"sequence": 1, "time": [date(2026, 1, 1), date(2026, 1, 3)], "item": ["tea", "jam"]}
    )
    counts = [
        tea_then_jam(days, **{name: hours})
        for name in ("min_gap", "max_gap")
        for hours in ("47h", "49h")
    ]
    assert counts == [1, 0, 0, 1]


def test_days_are_a_day_apart_when_the_clocks_change():
    times = pl.Series([datetime(2026, 10, 24, 12), datetime(2026, 10, 26, 12)])
    frame = pl.DataFrame(
        {"sequence": 1, "time": times.dt.replace_time_zone("Europe/Berlin"), "item": ["tea", "jam"]}
    )
    assert tea_then_jam(frame, max_gap="2d") == 0
    assert tea_then_jam(bk.Sequences(frame, every="1d"), max_gap="2d") == 1


def test_times_may_be_any_64_bit_integers():
    frame = pl.DataFrame({"sequence": 1, "time": [-(2**63), 2**63 - 1], "item": ["tea", "jam"]})
    assert [tea_then_jam(frame, max_gap=gap) for gap in (2**64 - 2, 2**64 - 1, 2**70)] == [0, 1, 1]


@pytest.mark.parametrize("name", ["min_gap", "max_gap", "max_span"])
def test_a_limit_in_the_wrong_unit_names_the_right_one(name):
    with pytest.raises(
        bk.InputError, match=rf"datetimes, so {name} needs a unit.*timedelta\(days=30\)"
    ):
        bk.frequent_sequences(bk.Sequences(ORDERS, **NAMED), **{name: 30})
    with pytest.raises(bk.InputError, match=f"integers, so {name} must be a whole number"):
        bk.closed_sequences([["a", "b"]], **{name: timedelta(days=30)})


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: bk.Sequences(ORDERS), "sequence=, time= and item="),
        (lambda: bk.Sequences(ORDERS, sequence="who", item="what"), "with time="),
        (lambda: bk.Sequences(ORDERS, time="when", item="what"), "with sequence="),
        (lambda: bk.Sequences(ORDERS, sequence="who", time="when"), "with item="),
        (lambda: bk.Sequences(ORDERS, sequence="who", time="then", item="what"), "'then'"),
        (lambda: bk.Sequences(ORDERS, sequence="who", time="what", item="units"), "no time"),
        (lambda: bk.Sequences(ORDERS, every=7, **NAMED), "needs a unit"),
        (lambda: bk.Sequences(ORDERS, every="0d", **NAMED), "above 0"),
        (lambda: bk.Sequences(["tea", "jam"]), "must be a list"),
        (lambda: bk.Sequences([{"tea", "jam"}]), "must be a list"),
        (lambda: bk.Sequences("orders.csv"), "read_sequences"),
        (lambda: bk.frequent_sequences(bk.Baskets([["tea"]])), "customer= and time="),
        (lambda: bk.frequent_sequences([["tea"]], min_gap=3, max_gap=2), "below min_gap"),
        (lambda: bk.frequent_sequences([["tea"]], max_gap=-1), "negative"),
        (lambda: bk.frequent_sequences([["tea"]], min_support=5), "min_count=5"),
        (lambda: bk.sequential_rules(bk.Sequences(ORDERS, **NAMED), max_span="1mo"), "in days"),
        (lambda: bk.sequential_rules([["tea"]], by="lift"), "needs min_support or min_count"),
    ],
)
def test_mistakes_are_named_with_their_remedy(call, said):
    with pytest.raises(ValueError, match=said):
        call()


FLAGS = ["--sequence", "who", "--time", "when", "--item", "what"]


def test_the_command_prints_and_saves(cli, tmp_path):
    (file := tmp_path / "orders.csv").write_text(ORDERS.write_csv() + ",2026-01-02,ham,1,6\n")

    status, shown, said = cli("sequences", file, *FLAGS)
    assert status == 0
    assert "{tea}, {jam}" in shown.splitlines()[2]
    assert "--top 100" in said
    assert "were dropped: 1." in said

    saved = tmp_path / "rules.json"
    options = ["--kind", "rules", "--min-count", 1, "--max-span", "30d", "--every", "1h"]
    assert cli("sequences", file, *FLAGS, *options, "-o", saved)[0] == 0
    assert bk.read_results(saved).select("before", "after", "count").rows() == [
        (["tea"], ["jam"], 1)
    ]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([], "--sequence"),
        ([*FLAGS, "--max-gap", 30], "30d"),
        ([*FLAGS, "--kind", "rules", "--max-gap", "1d"], "--max-gap does not apply"),
    ],
)
def test_the_command_explains_mistakes(cli, tmp_path, flags, said):
    ORDERS.write_csv(file := tmp_path / "orders.csv")
    status, _, error = cli("sequences", file, *flags)
    assert status == 2
    assert said in error
