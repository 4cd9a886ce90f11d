"""Small cases with known results, the ends of the range, and what works with the results."""

import random
from datetime import timedelta

import basketry as bk
import polars as pl
import pytest

EXAMPLE = bk.Sequences(
    pl.DataFrame(
        [
            (who, int(basket[0]), item)
            for who, own in enumerate(["1ab 3c 5d", "1a 2b 4c 6d", "1a 8ab 9c", "2d 3a"])
            for basket in own.split()
            for item in basket[1:]
        ],
        ["sequence", "time", "item"],
        orient="row",
    )
)
CLOSED = {"a": 4, "d": 3, "a c": 3, "b c": 3, "ab c": 2, "a b c": 2, "a c d": 2, "b c d": 2}


def spelled(table):
    return {" ".join(map("".join, pattern)): count for pattern, count, _ in table.rows()}


def test_closed_patterns_of_the_example():
    assert spelled(bk.closed_sequences(EXAMPLE, min_count=2)) == CLOSED
    within = {"a": 4, "d": 3, "a c": 3, "b c": 3, "c d": 2, "ab c": 2}
    assert spelled(bk.closed_sequences(EXAMPLE, min_support=0.5, max_span=3)) == within


def test_a_longest_gap_keeps_patterns_whose_parts_are_rare():
    found = spelled(bk.frequent_sequences(EXAMPLE, min_count=2, max_gap=2))
    assert found == {"a": 4, "b": 3, "c": 3, "d": 3, "b c": 3} | dict.fromkeys(
        ["ab", "a c", "c d", "ab c", "b c d"], 2
    )


def test_rules_of_the_example():
    rules = bk.sequential_rules(EXAMPLE, min_count=2, min_confidence=0.75)
    assert rules.columns == [
        "before",
        "after",
        "count",
        "before_count",
        "after_count",
        "total",
        "support",
        "confidence",
        "lift",
    ]
    assert sorted(rules.rows()) == [
        (["a"], ["c"], 3, 4, 3, 4, 0.75, 0.75, 1.0),
        (["a", "b"], ["c"], 3, 3, 3, 4, 0.75, 1.0, 4 / 3),
        (["b"], ["c"], 3, 3, 3, 4, 0.75, 1.0, 4 / 3),
    ]
    within = bk.sequential_rules(EXAMPLE, min_count=2, min_confidence=0.75, max_span=2)
    assert within.select("before", "after").rows() == [(["b"], ["c"])]


def test_without_a_threshold_the_best_patterns_of_two_steps_or_more_come():
    found = bk.frequent_sequences([list(range(20))] * 2 + [[3, 1]])
    assert found.schema == {
        "sequence": pl.List(pl.List(pl.Int64)),
        "count": pl.Int64,
        "support": pl.Float64,
    }
    assert (found.height, found.row(0)) == (100, ([[0], [1]], 2, 2 / 3))


def test_the_planted_sequels_of_the_sample_are_the_best_rules():
    shop = bk.sample(10_000, customers=True, times=True)
    rules = bk.sequential_rules(shop, max_span=timedelta(days=60), max_size=2, top=10)
    assert (["coffee machine"], ["coffee pods"]) in rules.select("before", "after").rows()


@pytest.mark.parametrize("kinds", [3, 50, None], ids=["few items", "many items", "no repeats"])
@pytest.mark.parametrize("width", [1, 2], ids=["items", "baskets"])
def test_two_long_equal_sequences(kinds, width):
    generator = random.Random(0)
    long = [
        generator.sample(range(kinds), width)
        if kinds
        else list(range(at * width, (at + 1) * width))
        for at in range(3_000)
    ]
    twice = bk.Sequences([long, long])

    assert bk.closed_sequences(twice, min_count=2).rows() == [(list(map(sorted, long)), 2, 1.0)]
    assert bk.frequent_sequences(twice)["count"].to_list() == [2] * 100
    with pytest.raises(bk.TooManyResults) as error:
        bk.frequent_sequences(twice, min_count=2, max_results=1000)
    assert {"top": 100} in error.value.suggestions
    with pytest.warns(bk.EmptyResultWarning):
        bk.sequential_rules(twice)


def test_a_sequence_of_100_000_baskets():
    data = bk.Sequences([[*[1, 2] * 50_000, 3], [1, 3, 4], [2, 2, 3]])

    assert bk.closed_sequences(data, min_count=2, min_length=2).sort("sequence").rows() == [
        ([[1], [3]], 2, 2 / 3),
        ([[2], [2], [3]], 2, 2 / 3),
    ]
    assert bk.closed_sequences(data, min_count=1, min_length=4)[
        "sequence"
    ].list.len().to_list() == [100_001]
    adjacent = bk.frequent_sequences(data, min_count=2, min_length=2, max_gap=1)
    assert adjacent["sequence"].to_list() == [[[2], [3]]]
    rules = bk.sequential_rules(data, min_count=2, max_span=2)
    assert sorted(rules.select("before", "after").rows()) == [([1], [3]), ([2], [3])]


def test_too_many_results_name_options_that_work():
    data = [list("abcdefghijkl")] * 2 + [list("abc")]
    with pytest.raises(bk.TooManyResults, match="more than 500 sequential patterns") as error:
        bk.frequent_sequences(data, min_count=2, max_results=500)
    assert "closed_sequences gives 2" in str(error.value)
    for way in error.value.suggestions:
        assert bk.frequent_sequences(data, **{"min_count": 2} | way, max_results=500).height > 0
    assert bk.frequent_sequences(data, min_count=2, max_results=4095).height == 4095


@pytest.mark.parametrize(
    ("miner", "options", "said"),
    [
        (bk.frequent_sequences, {"min_count": 5}, "in 4 of 4 sequences"),
        (bk.frequent_sequences, {"min_gap": 20}, "Try min_gap=None"),
        (bk.closed_sequences, {"containing": "cc"}, "Did you mean 'c'"),
        (bk.sequential_rules, {"min_count": 4}, "Try min_count=1"),
    ],
)
def test_an_empty_result_has_its_columns_and_says_why(miner, options, said):
    with pytest.warns(bk.EmptyResultWarning, match=said):
        found = miner(EXAMPLE, **options)
    assert found.is_empty()
    assert found.schema == miner(EXAMPLE).schema


@pytest.mark.parametrize("miner", [bk.frequent_sequences, bk.closed_sequences, bk.sequential_rules])
@pytest.mark.parametrize("data", [[], [[]], [[[]], [None]]])
def test_data_without_items_gives_no_rows(miner, data):
    with pytest.warns(bk.EmptyResultWarning, match="sequences and no items"):
        assert miner(data).is_empty()


@pytest.mark.parametrize("ending", ["parquet", "csv", "xlsx", "json"])
@pytest.mark.parametrize(
    "labels", [["tea", 'a "b", [c]', "=1+1"], [7, -1, 2**40], ["1", "2", "03"]]
)
def test_results_save_and_load(tmp_path, ending, labels):
    first, second, third = labels
    data = [[[first, second], third], [first, third, second], [second]]
    patterns, rules = (
        bk.frequent_sequences(data, min_count=1),
        bk.sequential_rules(data, min_count=1),
    )
    for table in (patterns, rules, patterns.clear(), rules.clear()):
        bk.write(table, tmp_path / f"saved.{ending}")
        loaded = bk.read_results(tmp_path / f"saved.{ending}")
        assert (loaded.schema, loaded.rows()) == (table.schema, table.rows())


BASKETS = [["a", "b"], ["b", "c"]]


@pytest.mark.parametrize(
    "use",
    [
        lambda rules: rules.filter(bk.measure("support") > 0),
        lambda rules: bk.add_measures(rules),
        lambda rules: bk.add_measures(rules, ["lift"], data=BASKETS),
        lambda rules: bk.significance(rules, BASKETS),
        lambda rules: bk.confidence_interval(rules, BASKETS, "lift"),
        lambda rules: bk.productive_rules(rules, BASKETS),
        lambda rules: bk.interestingness(rules, BASKETS),
        lambda rules: bk.diversity(rules),
        lambda rules: bk.evaluate(rules, BASKETS),
        lambda rules: bk.recommend(rules, BASKETS),
        lambda rules: bk.plot.rule_scatter(rules),
    ],
)
def test_functions_for_ordinary_rules_refuse_sequential_ones_by_name(use):
    with pytest.raises(bk.InputError, match="sequential"):
        use(bk.sequential_rules(EXAMPLE, min_count=2))
