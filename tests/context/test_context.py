"""Baskets that know who, when and how much."""

import pickle
from collections import Counter, defaultdict
from datetime import UTC, date, datetime
from decimal import Decimal

import basketry as bk
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

ORDERS = """\
order,code,title,units,price,who,when,store,aisle
1,T,tea,2,1.10,7,2026-02-13 09:15,north,drinks
1,J,jam,1,2.05,,2026-02-13 09:14,north,
2,T,Tea?,1,1.10,8,2026-03-01 10:00,south,drinks
1,T,tea ,1,1.00,7,2026-02-13 09:15,north,hot
2,POST,,1,5,8,2026-03-01 10:00,south,
3,K,jam,-1,2.05,7,2026-03-02 08:00,north,spreads
4,K,jam,3,0.10,,2026-03-03 08:00,,spreads
"""
LONG = {"basket": "order", "item": "code"}
ALL = LONG | {"quantity": "units", "price": "price", "customer": "who", "time": "when"}
ALL |= {"name": "title", "category": "aisle", "keep": "store"}


@pytest.fixture
def read(tmp_path):
    def read(text=ORDERS, **options):
        (tmp_path / "orders.csv").write_text(text)
        return bk.read(tmp_path / "orders.csv", **options)

    return read


def column(read, cells, **options):
    rows = "".join(f'{at};x;"{cell}"\n' for at, cell in enumerate(cells))
    return read(f"order;code;it\n{rows}", **LONG, **options).to_frame()


def test_a_file_gives_all_of_its_context(read):
    baskets = read(**ALL)

    assert baskets.to_frame().rows() == [
        (1, ["jam (J)", "tea"], [2.05, 3.2], 7, datetime(2026, 2, 13, 9, 14), "north"),
        (2, ["POST", "tea"], [5.0, 1.1], 8, datetime(2026, 3, 1, 10), "south"),
        (4, ["jam (K)"], [0.3], None, datetime(2026, 3, 3, 8), None),
    ]
    assert baskets.items.select("item", "category", "value").rows() == [
        ("tea", "drinks", 4.3),
        ("POST", None, 5.0),
        ("jam (J)", None, 2.05),
        ("jam (K)", "spreads", 0.3),
    ]
    assert "dropped quantity <= 0: 1; repeated items counted once: 1" in repr(baskets)


def test_a_pickle_holds_the_context(read):
    baskets = read(**ALL)

    again = pickle.loads(pickle.dumps(baskets))

    assert again.to_frame().equals(baskets.to_frame())
    assert again.items.equals(baskets.items)
    assert repr(again) == repr(baskets)


@given(
    st.lists(
        st.tuples(
            st.none() | st.integers(0, 4),
            st.none() | st.sampled_from("abc"),
            st.integers(-300, 300),
            st.none() | st.integers(0, 9),
            st.booleans(),
        ),
        min_size=1,
    )
)
def test_values_times_and_customers_match_the_definition(rows):
    values, times, customers = defaultdict(Counter), defaultdict(list), {}
    for basket, item, cents, time, known in rows:
        times[basket] += [] if time is None else [time]
        customers[basket] = customers.get(basket) or (f"c{basket}" if known else None)
        if basket is not None and item is not None:
            values[basket][item] += cents
    schema = {"b": int, "i": str, "v": float, "t": int, "c": str}
    cells = [(b, i, cents / 100, t, f"c{b}" if known else None) for b, i, cents, t, known in rows]
    frame = pl.DataFrame(cells, schema, orient="row")

    found = bk.Baskets(frame, basket="b", item="i", value="v", time="t", customer="c").to_frame()

    assert sorted(found.rows()) == [
        (
            b,
            sorted(own),
            [own[i] / 100 for i in sorted(own)],
            customers[b],
            min(times[b], default=None),
        )
        for b, own in sorted(values.items())
    ]


def test_integers_stay_integers_and_prices_may_be_a_dict():
    frame = pl.DataFrame({"order": [1, 1], "code": [5, 6], "units": [2, 3]})

    def values(prices):
        return bk.Baskets(frame, **LONG, quantity="units", price=prices).to_frame()["values"]

    assert (values({5: 10, 6: 1}).dtype, values({5: 10, 6: 1})[0].to_list()) == (
        pl.List(pl.Int64),
        [20, 3],
    )
    assert values({5: Decimal("0.1"), 6: 0.7}).to_list() == [[0.2, 2.1]]
    with pytest.raises(bk.InputError, match="no price for 6"):
        values({5: 1})


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (None, "no finite number for 'x' in basket 1"),
        (float("inf"), "no finite"),
        (1e19, "overflow"),
    ],
)
def test_values_that_cannot_be_added_are_refused(value, message):
    frame = pl.DataFrame({"order": 1, "code": ["w", "x"], "v": [1.0, value]})
    with pytest.raises(bk.InputError, match=message):
        bk.Baskets(frame, **LONG, value="v")


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-02-13T09:15:00", "2026-03-01 00:00:00.000"],
        ["13/02/2026 09:15", "01/03/2026"],
        ["2/13/2026 9:15 AM", "3/1/2026 12:00 am"],
        ["13.02.26 09:15:00", "01.03.26 00:00:00"],
        ["13 Feb 2026 09:15", "01 Mar 2026"],
        ["13-feb-26 09:15", "1-Mar-26"],
        ["Friday, February 13, 2026 9:15", "March 1, 2026"],
        ["2026/02/13 09:15", "2026/3/1"],
    ],
)
def test_dates_as_people_save_them_give_the_same_times(cells, read):
    times = column(read, [*cells, ""], time="it")["time"]

    assert times.to_list() == [datetime(2026, 2, 13, 9, 15), datetime(2026, 3, 1), None]


def test_zones_days_and_serial_numbers(read):
    zoned = column(read, ["2026-02-13T10:15:00+01:00", "2026-02-13 09:15Z"], time="it")
    assert zoned["time"].to_list() == [datetime(2026, 2, 13, 9, 15, tzinfo=UTC)] * 2
    assert column(read, ["01 Mar 2026"], time="it")["time"].to_list() == [date(2026, 3, 1)]
    with pytest.raises(bk.InputError) as caught:
        column(read, ["46066.25"], time="it")
    serial = column(read, ["46066.25"], time="it", **caught.value.suggestions[0])
    assert serial["time"].to_list() == [datetime(2026, 2, 13, 6)]


def test_day_and_month_are_never_swapped_silently(read):
    cells = ["01/02/2026 09:15", "03/03/2026 10:00"]
    with pytest.raises(bk.InputError, match="could be swapped, as in '01/02/2026'") as caught:
        column(read, cells, time="it")

    firsts = [column(read, cells, time="it", **it)["time"][0] for it in caught.value.suggestions]

    assert firsts == [datetime(2026, 2, 1, 9, 15), datetime(2026, 1, 2, 9, 15)]
    with pytest.raises(bk.InputError, match="which is no time"):
        column(read, ["13/02/2026", "02/13/2026"], time="it")


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-2", "1000"],
        ["1,234.50", "(2.00)", "1,000"],
        ["1.234,50", "2-", "1.000"],
        ["1 234,5 €", "-2 €", "1 000 €"],
        ["$1,234.50", "-$2", "$1,000"],
        ["CHF 1'234.50", "CHF -2", "CHF 1'000"],
    ],
)
def test_money_as_people_save_it_gives_the_same_values(cells, read):
    assert column(read, cells, value="it")["values"].to_list() == [[1234.5], [-2], [1000]]


def test_a_mark_that_could_be_either_is_asked_for(read):
    with pytest.raises(bk.InputError, match="'1,250'") as caught:
        column(read, ["3", "1,250"], value="it")

    found = [column(read, ["3", "1,250"], value="it", **it) for it in caught.value.suggestions]

    assert [it["values"][1][0] for it in found] == [1250, 1.25]


@pytest.mark.parametrize(
    ("where", "ids", "dropped"),
    [
        ("code <> 'POST' AND units > 0", [1, 2, 4], 2),
        ("PRICE * units < 1.05", [1, 3, 4], 4),
        ("price > 10", [], 7),
        ("\"when\" >= '2026-03-01 09:00:00'", [2, 3, 4], 3),
        ("who IS NULL", [1, 4], 5),
        ("\"order\" = '2'", [2], 5),
        ("\"order\" LIKE '4%' AND units >= 3", [4], 6),
        (pl.col("when") < datetime(2026, 3, 1), [1], 4),
        (pl.col("store").is_in(["south"]), [2], 5),
    ],
)
def test_where_compares_numbers_and_times_in_text(where, ids, dropped, read):
    baskets = read(**LONG, where=where)

    assert sorted(baskets.to_frame()["basket"]) == ids
    assert dict(baskets.dropped.rows())["failed where"] == dropped


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "units >"}, "where='units >' cannot be used"),
        ({"where": "unit > 0"}, "no column 'unit'. Did you mean 'units'"),
        ({"where": "units + 1"}, "true or false"),
        ({"where": "store > 3"}, "where='store > 3' cannot be used"),
        ({"customer": "buyer"}, "no column 'buyer'"),
        ({"customer": "code"}, "Basket 1 has two values of 'code', 'T' and 'J'"),
        ({"keep": ["store", "aisle"]}, "Basket 1 has two values of 'aisle'"),
        ({"value": "store"}, "'store' holds 'north', which is no number"),
        ({"time": "store"}, "'store' holds 'north', which is no time"),
        ({"bins": 3}, "categorical"),
    ],
)
def test_bad_context_is_named(options, message, read):
    with pytest.raises(bk.InputError, match=message):
        read(**LONG, **options)


def test_columns_that_describe_a_basket_work_in_any_table():
    cells = {"tea": [True, True, False], "jam": [True, False, True], "shop": list("aba")}
    frame = pd.DataFrame(cells, index=list("xyz"))

    baskets = bk.Baskets(frame, keep="shop", where="shop = 'a'")

    assert baskets.to_frame().rows() == [("x", ["jam", "tea"], "a"), ("z", ["jam"], "a")]
    with pytest.raises(bk.InputError, match="price= needs a row per basket and item"):
        bk.Baskets(frame, price="shop")


def test_a_customer_and_a_day_can_also_be_the_key(read):
    baskets = read(basket=["who", "store"], item="code", customer="who", keep="store")

    assert baskets.to_frame().drop("basket").rows() == [
        (["K", "T"], 7, "north"),
        (["POST", "T"], 8, "south"),
    ]


def test_large_baskets_are_dropped_and_counted():
    baskets = bk.Baskets([[1, 2, 3], [1, 1, 4], []], max_basket_size=2)

    assert baskets.to_frame().rows() == [(1, [1, 4]), (2, [])]
    assert baskets.items["item"].to_list() == [1, 4]
    assert dict(baskets.dropped.rows()) == {"repeated item": 1, "basket of over 2 items": 3}


@pytest.mark.parametrize(
    "condition",
    [
        pl.col("store") == "south",
        pl.col("size") == 1,
        pl.col("items").list.contains("tea") & (pl.col("values").list.sum() > 6),
        pl.col("time").dt.month() == 3,
        pl.col("customer") == 99,
    ],
)
def test_filter_keeps_the_baskets_that_pass(condition, read):
    baskets = read(**ALL)
    expected = baskets.to_frame().with_columns(size=pl.col("items").list.len()).filter(condition)

    kept = baskets.filter(condition)

    assert kept.to_frame().equals(expected.drop("size"))
    assert set(kept.items["item"]) == set(expected["items"].explode())


def test_the_command_line_takes_the_context(read, tmp_path, cli):
    read(**LONG)
    flags = [word for name, value in ALL.items() for word in (f"--{name}", value)]

    status, output, _ = cli(
        "summary",
        tmp_path / "orders.csv",
        *flags,
        "--where",
        "code <> 'POST'",
        "--max-basket-size",
        1,
    )

    assert status == 0
    assert "2 baskets, 2 items" in output
