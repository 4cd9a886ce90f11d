"""Few baskets with many items, and searches that want long itemsets only."""

import random
from functools import cache

import basketry as bk
import pytest

from tests.mining import twins as twins

pytestmark = pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")


@cache
def few_rows(baskets, items, share):
    """Random baskets, and their closed itemsets: all that some of them have in common."""
    rng = random.Random(baskets)
    rows = [frozenset(it for it in range(items) if rng.random() < share) for _ in range(baskets)]
    rows += [rows[0], frozenset()]
    closed = set()
    for row in rows:
        closed |= {row, *(row & other for other in closed)}
    counts = {items: sum(items <= row for row in rows) for items in closed if items}
    return [sorted(row) for row in rows], counts


def rows_of(table):
    return [(tuple(items), count) for items, count in table.select("items", "count").rows()]


@pytest.mark.parametrize("shape", [(8, 200, 0.5), (70, 150, 0.07)])
@pytest.mark.parametrize("options", [{}, {"min_size": 6, "max_size": 40}, {"containing": [7]}])
def test_closed_and_maximal_itemsets_of_few_baskets(shape, options, form):
    rows, counts = few_rows(*shape)
    frequent = {items: count for items, count in counts.items() if count >= 3}
    maximal = {own: n for own, n in frequent.items() if not any(own < other for other in frequent)}

    for miner, sets in ((bk.closed_itemsets, frequent), (bk.maximal_itemsets, maximal)):
        expected = twins.selected({tuple(sorted(own)): n for own, n in sets.items()}, **options)
        found = miner(rows, min_count=3, **options)
        assert sorted(rows_of(found)) == sorted(expected.items())
        assert found.equals(miner(rows, min_count=3, threads=1, **options))
        best = miner(rows, min_count=3, top=20, **options)
        assert rows_of(best) == twins.by_count(expected)[:20]


def test_the_budget_stops_a_search_of_few_baskets():
    rows = [[item for item in range(240) if item % 60 != row] for row in range(60)]

    with pytest.raises(bk.TooManyResults):
        bk.closed_itemsets(rows, min_count=2, max_results=1000)


def test_correlated_itemsets_with_the_most_frequent_word(dataset):
    la1 = dataset("fimi/la1")
    word = la1.items["item"][0]

    found = bk.correlated_itemsets(la1, containing=[word], min_count=2)

    assert found["items"].list.contains(word).to_list() == [True] * 100
    least = found["cosine"][-1] - 1e-9
    passing = bk.correlated_itemsets(la1, containing=[word], min_count=2, min_cosine=least)
    assert found["cosine"].to_list() == passing["cosine"].top_k(100).sort(descending=True).to_list()


def test_the_best_long_itemsets_are_refused_if_countless_short_ones_hide_them(dataset):
    with pytest.raises(bk.TooManyResults, match="max_results"):
        bk.closed_itemsets(dataset("fimi/la1"), min_size=30)
