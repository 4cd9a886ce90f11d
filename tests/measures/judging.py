"""Small inputs and plain counting for the tests of measures."""

from itertools import combinations

import polars as pl
from hypothesis import strategies as st

COUNTS = ["count", "antecedent_count", "consequent_count", "total"]
SIDES = ["antecedent", "consequent"]

EIGHT = [list(basket) for basket in ("abc", "abc", "ab", "ab", "ac", "b", "d", "d")]
FIVE = [list(basket) for basket in ("ABC", "ABC", "AB", "B", "D")]

baskets = st.lists(st.sets(st.sampled_from("abcdef")).map(sorted), min_size=1, max_size=16)


def count(rows, items):
    return sum(set(items) <= set(row) for row in rows)


def subsets(items, smallest=0):
    sizes = range(smallest, len(items) + 1)
    return [list(part) for size in sizes for part in combinations(sorted(items), size)]


def counts_table(rows):
    return pl.DataFrame(rows, schema=COUNTS, orient="row")


def rule_table(rules):
    return pl.DataFrame(
        [(sorted(x), sorted(y)) for x, y in rules],
        schema=dict.fromkeys(SIDES, pl.List(pl.String)),
        orient="row",
    )


def named(rules):
    """Each rule as text, such as "ab>c"."""
    return [f"{''.join(x)}>{''.join(y)}" for x, y in rules.select(SIDES).rows()]


def two_by_two(a, b, c, d):
    """Baskets with these numbers of tea and coffee, tea alone, coffee alone and neither."""
    return [["tea", "coffee"]] * a + [["tea"]] * b + [["coffee"]] * c + [[]] * d
