"""No function that counts a table in baskets miscounts any kind of table."""

from dataclasses import replace

import basketry as bk
import polars as pl
import pytest
from basketry.baskets import as_coded
from basketry.run.job import Job
from polars.testing import assert_frame_equal

from tests.measures.judging import SIDES, count

DRINKS = {"tea": "drink", "coffee": "drink"}
ROWS = [["tea", "jam"], ["coffee", "jam"], ["tea", "jam", "egg"], ["egg"], ["coffee"]] * 3
OTHER = [["tea", "jam"], ["jam"], ["coffee", "egg"], ["egg"]]

# Each of these has to count the table's rules, or the items of the baskets.
COUNTING = {
    "evaluate": bk.evaluate,
    "significance": bk.significance,
    "significance on a holdout": lambda *given, **how: bk.significance(*given, n_tests=99, **how),
    "productive_rules": bk.productive_rules,
    "improvement": lambda rules, data, **how: bk.add_measures(
        rules, "improvement", data=data, **how
    ),
    "measures": lambda rules, data, **how: bk.add_measures(
        rules.drop("total"), "phi", data=data, **how
    ),
    "interval": lambda rules, data, **how: bk.confidence_interval(
        rules.drop("total"), data, "lift", **how
    ),
    "interestingness": lambda rules, data, **how: bk.interestingness(
        rules.drop("total"), data, **how
    ),
}
counting = pytest.mark.parametrize("function", COUNTING.values(), ids=COUNTING)


def with_drinks(rows):
    return [row + ["drink"] * bool(DRINKS.keys() & row) for row in rows]


@pytest.fixture(scope="module")
def generalized():
    return bk.generalized_rules(ROWS, DRINKS, min_count=2)


def test_a_category_is_counted_given_its_taxonomy():
    rows = [["tea", "jam"], ["coffee", "jam"]]
    rules = bk.generalized_rules(rows, DRINKS, min_count=2)

    assert bk.evaluate(rules, rows, taxonomy=DRINKS)["holdout_confidence"].to_list() == [1.0, 1.0]
    for table in (rules, rules.drop("has_category")):
        with pytest.raises(bk.InputError, match="taxonomy="):
            bk.evaluate(table, rows)


@counting
def test_categories_are_counted_like_items_or_refused(function, generalized):
    expected = function(generalized.drop("has_category"), with_drinks(ROWS))

    assert_frame_equal(function(generalized, ROWS, taxonomy=DRINKS).drop("has_category"), expected)
    # The released version stored no mark.
    for table in (generalized, generalized.drop("has_category")):
        with pytest.raises(bk.InputError, match="taxonomy="):
            function(table, ROWS)


@pytest.mark.parametrize("ending", ["csv", "json", "parquet", "xlsx"])
def test_a_table_with_categories_is_known_after_filtering_and_saving(generalized, tmp_path, ending):
    bk.write(generalized.filter(pl.col("lift") > 1), path := tmp_path / f"rules.{ending}")

    with pytest.raises(bk.InputError, match="taxonomy="):
        bk.evaluate(bk.read_results(path), OTHER)


def test_rows_without_categories_and_the_tables_own_counts_need_no_taxonomy(generalized):
    plain = generalized.filter(~pl.col("has_category"))

    assert bk.evaluate(plain, OTHER)["holdout_count"].to_list() == [
        count(OTHER, x + y) for x, y in plain.select(SIDES).rows()
    ]
    assert_frame_equal(
        bk.confidence_interval(generalized, ROWS, "lift"),
        bk.confidence_interval(generalized, ROWS, "lift", taxonomy=DRINKS),
    )


def test_another_taxonomy_is_refused(generalized):
    with pytest.raises(bk.InputError, match="this taxonomy lacks"):
        bk.evaluate(generalized, ROWS, taxonomy={"tea": "hot"})


def test_unmarked_categories_of_a_taxonomy_table_are_known_by_their_names():
    shelves = pl.DataFrame({"item": ["tea", "coffee", "jam"], "aisle": ["hot", "hot", "sweet"]})
    rules = bk.generalized_rules(ROWS, shelves, min_count=2).select(SIDES)

    with pytest.raises(bk.InputError, match="taxonomy="):
        bk.evaluate(rules, OTHER)
    assert bk.evaluate(rules, OTHER, taxonomy={}).height == rules.height


def test_itemsets_with_categories_are_counted_or_refused():
    itemsets = bk.generalized_itemsets(ROWS, DRINKS, min_count=2)

    found = bk.add_measures(itemsets, "lift", data=ROWS, taxonomy=DRINKS)

    assert found["lift"].equals(
        bk.add_measures(itemsets.select("items"), "lift", data=with_drinks(ROWS))["lift"]
    )
    for table in (itemsets, itemsets.drop("has_category")):
        with pytest.raises(bk.InputError, match="taxonomy="):
            bk.add_measures(table, "lift", data=ROWS)
    with pytest.raises(bk.InputError, match="taxonomy="):
        bk.association_rules(ROWS, itemsets=itemsets)


def test_one_name_under_two_parents_is_two_categories():
    paths = [["cream", "Other", "Dairy"], ["bun", "Other", "Bakery"], ["milk", "Milk", "Dairy"]]
    shelves = pl.DataFrame(paths, schema=["item", "aisle", "department"], orient="row")

    found = bk.generalized_itemsets([["cream"], ["bun"], ["bun", "milk"]], shelves, max_size=1)

    assert {items[0]: n for items, n, *_ in found.rows() if "aisle" in items[0]} == {
        "department=Dairy > aisle=Other": 1,
        "department=Bakery > aisle=Other": 2,
        "aisle=Milk": 1,
    }


SHOPS = {"north": ROWS, None: OTHER * 2}


@pytest.fixture(scope="module")
def shops():
    context = pl.DataFrame({"shop": [shop for shop, rows in SHOPS.items() for _ in rows]})
    return bk.Baskets(replace(as_coded(ROWS + OTHER * 2, Job()), context=context))


def by_shop(work):
    return pl.concat(
        work(rows).select(pl.lit(shop, pl.String).alias("shop"), pl.all())
        for shop, rows in SHOPS.items()
    )


@counting
def test_groups_are_counted_apart_or_refused(function, shops):
    rules = by_shop(lambda rows: bk.association_rules(rows, min_count=2))
    expected = by_shop(lambda rows: function(bk.association_rules(rows, min_count=2), rows))

    assert_frame_equal(function(rules, shops, group_by="shop"), expected)
    for data in (shops, ROWS + OTHER):
        with pytest.raises(bk.InputError, match="group_by="):
            function(rules, data)


def test_a_group_that_the_holdout_lacks_has_no_baskets(shops):
    rules = bk.association_rules(ROWS).select(pl.lit("west").alias("shop"), pl.all())

    assert set(bk.evaluate(rules, shops, group_by="shop")["holdout_count"]) == {0}


def test_row_numbers_are_no_groups():
    rules = bk.association_rules(ROWS)

    assert_frame_equal(
        bk.evaluate(rules.with_row_index(), OTHER), bk.evaluate(rules, OTHER).with_row_index()
    )


@counting
def test_sequential_and_negated_rules_are_refused(function):
    rules = bk.association_rules(ROWS)
    names = {name: name.replace("antecedent", "before") for name in rules.columns}
    sequential = rules.rename(
        {old: new.replace("consequent", "after") for old, new in names.items()}
    )

    with pytest.raises(bk.InputError, match="sequential rules"):
        function(sequential, ROWS)
    with pytest.raises(bk.InputError, match="negated"):
        function(rules.with_columns(consequent_negated=True), ROWS)


@pytest.mark.parametrize(
    "function",
    [
        lambda table: bk.add_measures(table, "lift", data=ROWS),
        lambda table: bk.association_rules(ROWS, itemsets=table),
        lambda table: bk.Baskets(ROWS).count(table),
        lambda table: bk.diversity(table, by="item"),
        bk.expand_closed,
    ],
)
def test_negated_itemsets_are_refused(function):
    with pytest.raises(bk.InputError, match="negated"):
        function(bk.negated_itemsets(ROWS, min_count=2))


def test_an_edited_count_changes_no_verdict():
    baskets = bk.sample(2_000)
    rules = bk.association_rules(baskets, min_count=8, max_size=3)
    # A sample of the rows would miss most of these.
    edited = pl.when(pl.int_range(pl.len()) % -(-rules.height // 200) == 1)
    wrong = rules.with_columns(count=edited.then("antecedent_count").otherwise("count"))

    assert not wrong.equals(rules)
    assert_frame_equal(
        bk.productive_rules(wrong, baskets).select(SIDES),
        bk.productive_rules(rules, baskets).select(SIDES),
    )
