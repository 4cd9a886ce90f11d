"""`group_by=` gives what a loop over `filter` would."""

import inspect
import random
import warnings

import basketry as bk
import polars as pl
import pytest
from polars.testing import assert_frame_equal

pytestmark = pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")

GROUPED = [
    name
    for name in bk.__all__
    if inspect.isfunction(function := getattr(bk, name))
    and {"data", "group_by", "min_count"} <= {*inspect.signature(function).parameters}
]
ITEMS = list("abcdefgh")


def random_baskets(rng):
    rows = []
    for order in range(rng.choice([1, 8, 60, 400])):
        store, day = rng.choice(["x", "y", None]), rng.randrange(4)
        # Tea and coffee keep the same company and avoid each other, and one store lacks an item.
        items = rng.choice(["ab", "ac", "de", "de", "f"]) + rng.choice("fgh" if store else "fg")
        rows += [(order, item, store, day, rng.randrange(-3, 20)) for item in items]
    schema = {"order": int, "item": str, "store": str, "day": int, "profit": int}
    frame = pl.DataFrame(rows, schema, orient="row")
    return bk.Baskets(frame, basket="order", item="item", keep="store", time="day", value="profit")


def random_options(rng, name):
    offered = {
        "top": rng.choice([1, 5]),
        "max_size": rng.choice([2, 3]),
        "containing": rng.sample([*ITEMS, "?"], 1),
        "excluding": rng.sample(ITEMS, 2),
        "consequent": rng.sample(ITEMS, 3),
        "max_consequent_size": None,
        "itemsets": [["a", "b"], ["d", "e", "h"]],
        "min_cosine": 0.4,
        "item": rng.choice(ITEMS),
    }
    taken = inspect.signature(getattr(bk, name)).parameters
    options = {key: value for key, value in offered.items() if key in taken and rng.random() < 0.3}
    thresholds = [{"min_support": 0.1}, {"min_count": 2}] + [{}] * (name != "maximal_itemsets")
    return options | rng.choice(thresholds)


@pytest.mark.parametrize("name", GROUPED)
def test_groups_equal_a_loop_over_filter(name):
    rng, miner, rows = random.Random(name), getattr(bk, name), 0
    for _ in range(25):
        baskets, options = random_baskets(rng), random_options(rng, name)
        late = (pl.col("time") > 1).alias("late")
        by = rng.choice([[pl.col("store")], [late, pl.col("store")]])
        keys = baskets.to_frame().select(by).unique().sort(pl.all())
        expected = []
        for key in keys.iter_slices(1):
            same = pl.all_horizontal(
                it.eq_missing(value) for it, value in zip(by, key.row(0), strict=True)
            )
            expected.append(
                key.join(
                    miner(baskets.filter(same), **options), how="cross", maintain_order="right"
                )
            )

        found = miner(baskets, group_by=by, **options)

        assert_frame_equal(found, pl.concat(expected))
        rows += found.height
    assert rows


@pytest.fixture
def stores():
    rows = {"items": [["tea", "jam"], ["tea"], ["egg", "ham"]], "Store": [2, 2, 1]}
    return bk.Baskets(pl.DataFrame(rows), keep="Store")


@pytest.mark.parametrize("options", [{}, {"itemsets": [["tea", "jam"], ["egg", "ham"]]}])
def test_max_results_is_for_all_groups_together(options, stores):
    def rules(**more):
        return bk.association_rules(stores, group_by="store", min_count=1, **options, **more)

    assert rules(max_results=4)["Store"].to_list() == [1, 1, 2, 2]
    with pytest.raises(bk.TooManyResults, match="more than 3 rules") as caught:
        rules(max_results=3)
    assert {"top": 1} in caught.value.suggestions


@pytest.mark.parametrize("name", GROUPED)
def test_no_baskets_give_the_usual_columns(name):
    none = random_baskets(random.Random(0)).filter(pl.lit(False))
    with warnings.catch_warnings(action="ignore"):
        found, plain = (
            getattr(bk, name)(none, min_count=1, **it) for it in ({"group_by": "store"}, {})
        )

    assert (found.height, found.columns) == (0, ["store", *plain.columns])


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("shop", "no column 'shop'.*keep="),
        (pl.col("time").dt.month(), "time.*keep="),
        (pl.col("Store").alias("count"), "two columns 'count'"),
        (pl.col("Store").unique(), "a value for each basket"),
    ],
)
def test_a_bad_grouping_is_named(by, message, stores):
    with pytest.raises(bk.InputError, match=message):
        bk.frequent_itemsets(stores, group_by=by)


def test_the_command_line_shows_the_best_of_each_group(tmp_path, cli):
    lines = [f"{month},{item},2026-0{month}-01" for month in (1, 2) for item in ITEMS[:6]]
    (tmp_path / "d.csv").write_text("\n".join(["order,item,day", *lines]))
    by = "EXTRACT(month FROM time) AS month"

    _, output, _ = cli("itemsets", tmp_path / "d.csv", "--time", "day", "--group-by", by)

    assert [line.split("|")[1].strip() for line in output.splitlines()[2:-1]] == ["1"] * 10 + [
        "2"
    ] * 10
    assert output.splitlines()[-1].startswith("126 itemsets")
