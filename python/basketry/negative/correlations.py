"""Items that are together less often than chance would have them."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import polars as pl

from basketry import _core
from basketry.items import Items
from basketry.levelwise.arrays import Array, at_least, quotient
from basketry.levelwise.blocks import ITEMSETS, Block, Schema, height, itemsets, select, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, PAIR_OR_MORE, Counter
from basketry.levelwise.lattice import Lattice
from basketry.measures.corrections import CORRECTIONS, Search
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, exact
from basketry.run.miner import miner
from basketry.run.options import number, one_of

_COLUMNS: Schema = {
    **ITEMSETS,
    **dict.fromkeys(("expected_count", "lift", "p_value", "p_adjusted"), "float64"),
}
# Tests that only save work leave this much room for rounding.
_SLACK = 1e-9


_CORRELATIONS = Miner(
    "negative correlations",
    "No frequent items avoid each other more than chance explains.",
    looser={"max_lift": [1], "alpha": [None]},
    stricter={"alpha": [0.001], "max_size": [2]},
    default_support=DEFAULT_SUPPORT,
)


@miner(
    _CORRELATIONS,
    min_support=FREQUENT,
    max_size=PAIR_OR_MORE,
    max_lift=number(
        "The highest count over the expected count. It must also be below 1.", high=math.inf
    ),
    alpha=number("The highest adjusted p-value. `None` returns every itemset with a low lift."),
    correction=one_of(
        "How to adjust for all the itemsets that could have been tested.", (*CORRECTIONS, "layered")
    ),
)
def negative_correlations(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_lift: Threshold = 0.8,
    max_size: int | None = 2,
    alpha: Threshold | None = 0.05,
    correction: str = "holm",
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find items that avoid each other, including those never seen together.

    All proper subsets of a result are frequent; the itemset itself may have any count.

    Returns:
        `items`, `count`, `support`, `expected_count`, `lift`, `p_value` and `p_adjusted`. The
        p-value is the largest of Fisher's one-sided tests of an item against the others.

    Examples:
        >>> found = negative_correlations([["tea"]] * 5 + [["coffee"]] * 5)
        >>> found.select("items", "count", "expected_count").rows()
        [(['coffee', 'tea'], 0, 2.5)]
    """
    counter = Counter(call)
    largest = max_size or ANY_SIZE
    return table(counter, _COLUMNS, significant(counter, max_lift, largest, alpha, correction))


def _log_p(counter: Counter, block: Block) -> Array:
    def against_the_rest(column: int) -> Array:
        counts = {
            "count": block["count"],
            "antecedent_count": counter.counts[block["items"][:, column]],
            "consequent_count": block["rest"][:, column],
            "total": np.full(height(block), counter.n),
        }
        tail = _core.measures.hypergeometric(pl.DataFrame(counts), "less", counter.job)
        return pl.DataFrame(tail).to_series().to_numpy()

    size = block["items"].shape[1]
    # The two tests of a pair are the same.
    largest: Array = np.max([against_the_rest(it) for it in range(size if size > 2 else 1)], axis=0)
    return largest


def _kept(
    counter: Counter, lattice: Lattice, size: int, lift: Fraction, level: float
) -> Iterator[Block]:
    """The candidates of one size with a low lift, and a `log_p` that could stay within `level`."""
    scale = counter.n ** (size - 1)

    def low(count: Array, each: Array) -> tuple[Array, Array]:
        if lift >= 1:
            return each.prod(axis=1), count * scale + 1
        return each.prod(axis=1) * lift.numerator, count * (scale * lift.denominator)

    # By Markov's inequality, a pair's p-value is at least 1 minus its expected count.
    for block in lattice.candidates(size, least_product=(1 - level - _SLACK) * counter.n):
        block = select(block, at_least(low, block["count"], counter.counts_of(block["items"])))
        block["log_p"] = _log_p(counter, block)
        del block["rest"]
        # No correction lowers a p-value, and those above the level move none below it.
        yield select(block, np.exp(block["log_p"]) <= level * (1 + _SLACK))


def _adjusted(blocks: list[Block], items: int, max_size: int, correction: str) -> list[Array]:
    """The adjusted p-values of each block, among all itemsets of 2 to `max_size` of the items."""
    heights = [height(block) for block in blocks]
    log_p = pl.Series(np.concatenate([block["log_p"] for block in blocks]))
    sizes = pl.Series(np.repeat([block["items"].shape[1] for block in blocks], heights))
    adjusted = Search.of_itemsets(items, max_size).adjust(log_p, sizes, correction)
    return np.split(np.exp(adjusted.to_numpy()), np.cumsum(heights[:-1], dtype=int))


def significant(
    counter: Counter, max_lift: Threshold, max_size: int, alpha: Threshold | None, correction: str
) -> Iterator[Block]:
    """The columns of `negative_correlations`, in blocks of one size."""
    lift = exact(max_lift)
    level = 1.0 if alpha is None else float(alpha)
    lattice, blocks, rows = Lattice.mined(counter, max_size - 1), [], 0
    for size in range(2, min(max_size, len(lattice.levels)) + 1):
        for block in _kept(counter, lattice, size, lift, level):
            blocks.append(block)
            rows += height(block)
            counter.call.hold(rows, "itemsets with a low lift")
    if not rows:
        return
    adjusted = _adjusted(blocks, len(counter.frequent), max_size, correction)
    for block, p_adjusted in zip(blocks, adjusted, strict=True):
        yield _described(counter, select(block | {"p_adjusted": p_adjusted}, p_adjusted <= level))


def _described(counter: Counter, block: Block) -> Block:
    sets, count = block["items"], block["count"]
    each, scale = counter.counts_of(sets), counter.n ** (sets.shape[1] - 1)
    return itemsets(counter, sets, count) | {
        "expected_count": quotient(lambda it: (it.prod(axis=1), it[:, 0] * 0 + scale), each),
        "lift": quotient(lambda count, it: (count * scale, it.prod(axis=1)), count, each),
        "p_value": np.exp(block["log_p"]),
        "p_adjusted": block["p_adjusted"],
    }
