"""Every miner against its definition, under random combinations of options."""

import math
from fractions import Fraction

import basketry as bk
import pytest
from basketry.mining.query import CORRELATIONS, KINDS, RANKINGS
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.mining import twins as twins

pytestmark = [
    pytest.mark.filterwarnings("ignore::basketry.BasketryWarning"),
    pytest.mark.usefixtures("form"),
]

MINERS = {"all": bk.frequent_itemsets, "closed": bk.closed_itemsets, "maximal": bk.maximal_itemsets}
ITEMS = st.sampled_from("abcdefg")
SHARES = st.fractions(0, 1, max_denominator=6)
COUNTS = st.integers(1, 4)
TOPS = st.none() | st.integers(1, 25)
# Each form of table gets examples of its own.
FEW, MANY = settings(max_examples=20), settings(max_examples=90)


@st.composite
def tables(draw):
    """Few items and repeated baskets make ties common. Some tables have items in every basket."""
    repeated = draw(st.lists(st.tuples(st.sets(ITEMS), st.integers(1, 3)), min_size=1, max_size=12))
    everywhere = draw(st.sampled_from([set(), set(), {"c"}, {"a", "h"}]))
    return [sorted(row | everywhere) for row, times in repeated for _ in range(times)]


def optional(**strategies):
    return st.fixed_dictionaries({}, optional=strategies)


SELECTIONS = optional(
    min_size=st.integers(1, 5),
    max_size=st.integers(5, 6) | st.integers(1, 4),
    containing=st.lists(ITEMS, max_size=2),
    excluding=st.lists(ITEMS, max_size=2),
).filter(lambda options: options.get("min_size", 1) <= options.get("max_size", 5))


def rows_of(table):
    return [(tuple(items), count) for items, count in table.select("items", "count").rows()]


@MANY
@given(tables(), st.sampled_from(KINDS), COUNTS, SELECTIONS, TOPS)
def test_itemsets_match_the_definition(rows, kind, min_count, options, top):
    expected = twins.itemsets(rows, kind, min_count, **options)

    found = MINERS[kind](rows, min_count=min_count, top=top, **options)

    if top is None:
        assert sorted(rows_of(found)) == sorted(expected.items())
    else:
        assert rows_of(found) == twins.by_count(expected)[:top]
    assert found["support"].to_list() == [count / len(rows) for count in found["count"]]
    assert bk.count_itemsets(rows, kind=kind, min_count=min_count, **options) == len(expected)


@FEW
@given(tables(), st.sampled_from(KINDS[:2]))
def test_with_no_threshold_the_best_hundred_are_found(rows, kind):
    assert rows_of(MINERS[kind](rows)) == twins.by_count(twins.itemsets(rows, kind, 1))[:100]


@MANY
@given(
    tables(),
    st.sampled_from(KINDS[:2]),
    COUNTS,
    st.dictionaries(st.sampled_from(CORRELATIONS), SHARES, max_size=2),
    SELECTIONS,
    TOPS,
)
def test_correlated_itemsets_match_the_definition(rows, kind, min_count, thresholds, options, top):
    expected = twins.correlated(rows, kind, min_count, thresholds, **options)
    options |= {f"min_{name}": float(least) for name, least in thresholds.items()}

    found = bk.correlated_itemsets(rows, kind=kind, min_count=min_count, top=top, **options)

    if thresholds and top is None:
        assert sorted(rows_of(found)) == sorted(expected.items())
        assert bk.count_itemsets(rows, kind=kind, min_count=min_count, **options) == len(expected)
    else:
        assert rows_of(found) == twins.by_cosine(expected, rows)[: top or 100]
    for name, least in thresholds.items():
        assert (found[name] >= float(least)).all()


@FEW
@given(tables(), SHARES)
def test_cosine_matches_the_published_algorithm(rows, least):
    found = bk.correlated_itemsets(rows, min_cosine=least)

    assert sorted(rows_of(found)) == sorted(twins.cosines_by_level(rows, 2, least).items())


@FEW
@given(tables())
def test_measure_columns_hold_their_formulas(rows):
    found = bk.correlated_itemsets(rows, **{f"min_{name}": 0 for name in CORRELATIONS})

    for items, count, _, *values in found.rows():
        shares = [count / sum(item in row for row in rows) for item in items]
        cosine = math.prod(shares) ** (1 / len(shares))
        assert values == pytest.approx(
            [cosine, min(shares), sum(shares) / len(shares), max(shares)]
        )


RULE_OPTIONS = optional(
    min_confidence=SHARES,
    min_lift=st.sampled_from([Fraction(1), Fraction(6, 5), Fraction(3, 2)]),
    max_size=st.integers(2, 5),
    max_consequent_size=st.sampled_from([2, None]),
    antecedent=st.lists(ITEMS, min_size=1, max_size=6),
    consequent=st.lists(ITEMS, min_size=1, max_size=4),
    excluding=st.lists(ITEMS, max_size=1),
)


def rules_of(table):
    return [(tuple(left), tuple(right), *counts[:3]) for left, right, *counts in table.rows()]


@settings(max_examples=160)
@given(
    tables(),
    COUNTS,
    RULE_OPTIONS,
    optional(itemsets=st.lists(st.lists(ITEMS, min_size=1, max_size=5), max_size=8)),
    TOPS,
    st.sampled_from(RANKINGS),
)
def test_rules_match_the_definition(rows, min_count, options, source, top, by):
    expected = twins.rules(rows, min_count, **options, **source)

    found = bk.association_rules(rows, min_count=min_count, top=top, by=by, **options, **source)

    if top is None:
        assert sorted(rules_of(found)) == sorted(expected)
    else:
        assert rules_of(found) == twins.best_rules(expected, rows, by)[:top]
    n = len(rows)
    for _, _, count, left, right, *rest in found.rows():
        assert rest == [n, count / n, count / left, count * n / (left * right)]


@MANY
@given(tables(), RULE_OPTIONS, st.integers(1, 25), st.sampled_from(RANKINGS[:2]))
def test_best_rules_need_no_threshold(rows, options, top, by):
    expected = twins.rules(rows, 1, **{"max_size": 4} | options)

    found = bk.association_rules(rows, top=top, by=by, **options)

    assert rules_of(found) == twins.best_rules(expected, rows, by)[:top]


@FEW
@given(tables(), COUNTS)
def test_expanding_closed_itemsets_recovers_the_frequent_ones(rows, min_count):
    expanded = bk.expand_closed(bk.closed_itemsets(rows, min_count=min_count))

    assert expanded.sort("items").equals(
        bk.frequent_itemsets(rows, min_count=min_count).sort("items")
    )


@FEW
@given(tables(), st.lists(st.lists(st.sampled_from("abcdefgz"), max_size=5), max_size=30))
def test_counts_and_baskets_of_any_itemsets(rows, itemsets):
    baskets = bk.Baskets(rows)
    expected = [[at for at, row in enumerate(rows) if set(it) <= set(row)] for it in itemsets]

    assert baskets.count(itemsets).to_list() == [len(ids) for ids in expected]
    assert [baskets.containing(items).to_list() for items in itemsets] == expected


@FEW
@given(st.integers(11, 14), st.integers(1, 14), st.integers(0, 13))
def test_long_equal_baskets_give_every_subset_of_the_sizes_asked(length, min_size, more):
    rows = [range(length), range(length + 1), [0, 20]]
    sizes = {"min_size": min_size, "max_size": min_size + more}
    expected = list(twins.subsets(range(length), range(min_size, min_size + more + 1)))

    found = bk.frequent_itemsets(rows, min_count=2, **sizes)

    assert sorted(map(tuple, found["items"].to_list())) == sorted(expected)
