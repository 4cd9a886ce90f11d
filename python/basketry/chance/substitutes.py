"""Pairs of items that avoid each other, but are bought with the same things."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from basketry import _core
from basketry.chance.expected import as_array, as_tests, not_above, not_below
from basketry.chance.pairs import (
    ALPHA,
    COLUMNS,
    ITEM,
    asked_for,
    best_first,
    described,
    discoveries,
    holding,
)
from basketry.coded import CodedBaskets
from basketry.items import Items, Label
from basketry.levelwise.arrays import Array
from basketry.levelwise.blocks import Block, Schema, select
from basketry.levelwise.counting import Counter
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.groups import GroupBy, grouping
from basketry.run.miner import miner
from basketry.run.options import SHARED, number

_COLUMNS: Schema = {**COLUMNS, "similarity": "float64", "score": "float64", "mediators": "list"}
# By default an item takes part with this many baskets, or this share of them if that is fewer.
_DEFAULT_COUNT, _DEFAULT_PERCENT = 50, 1
_MOST_ITEMS = 10_000
# A pair that is expected less often than this cannot be seen to fall short.
_LEAST_EXPECTED = 5
_MOST_PERIODS, _PERIOD_BASKETS = 12, 500

_SUBSTITUTES = Miner(
    "substitutes",
    "No pair allowed both falls short of chance and is bought with the same things.",
    stricter={"min_score": [0.3, 0.5]},
    looser_support=None,
)


@miner(
    _SUBSTITUTES,
    min_support=SHARED["min_support"].meant_as(
        f"The share of the baskets that an item needs to take part. By default it needs "
        f"{_DEFAULT_COUNT} baskets, or {_DEFAULT_PERCENT} in 100 if that is fewer, and at most "
        f"{_MOST_ITEMS:,} items take part."
    ),
    max_lift=number("The highest count over the expected count.", high=math.inf),
    alpha=ALPHA,
    min_score=number("The least `score`."),
    item=ITEM.meant_as("Keep only the pairs with this item. It takes part however rare it is."),
    within=SHARED["group_by"].meant_as(
        "What else keeps items apart, such as a store that stocks only one of them: kept columns, "
        "or expressions over them and `time`."
    ),
)
def substitutes(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_lift: Threshold = 0.8,
    alpha: Threshold | None = 0.05,
    min_score: Threshold = 0.15,
    item: Label | None = None,
    top: int | None = None,
    excluding: Items = (),
    within: GroupBy = None,
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find pairs of items that are bought in place of each other, best first.

    The expected count allows for the sizes of baskets, and for items that sold in different periods
    or to different customers. Without times, baskets are taken to be in order of time. The ranking
    is no evidence of cause.

    Returns:
        `item_a`, `item_b`, `count`, `expected_count`, their ratio `adjusted_lift`, the usual
        `lift`, `p_adjusted`, then `similarity`, from 0 to 1, of what the two are bought with;
        `score`, the similarity times 1 minus the adjusted lift; and up to three `mediators`, the
        items that go best with both. Categories add `category_a` and `category_b`.

    Examples:
        >>> rows = [["tea", "scone"], ["coffee", "scone"], ["soap", "sponge"]] * 60
        >>> substitutes(rows).select("item_a", "item_b", "score", "mediators").rows()
        [('coffee', 'tea', 1.0, ['scone'])]
    """
    counter, asked = Counter(call), asked_for(call, item)
    groupings = [*_periods(call.baskets), *_groupings(call.baskets, within)]
    if asked is None:
        return described(counter, _COLUMNS, None)
    items = _taking_part(counter, asked)
    pairs = holding(
        _shortfalls(call, items, groupings, 1 if alpha is None else float(alpha)), asked
    )
    pairs["adjusted_lift"] = pairs["count"] / pairs["expected_count"]
    # The similarity is at most 1, so a higher lift could not reach the score.
    highest = min(float(max_lift), 1 - float(min_score))
    pairs = _scored(call, select(pairs, not_above(pairs["adjusted_lift"], highest)), items)
    pairs = select(pairs, not_below(pairs["score"], float(min_score)))
    return described(counter, _COLUMNS, best_first(pairs, top))


def _taking_part(counter: Counter, asked: list[int]) -> Array:
    """The items that reach the threshold or were asked for, most frequent first."""
    counts, least = counter.counts, counter.call.min_count
    if least is None:
        least = min(_DEFAULT_COUNT, -(-counter.n * _DEFAULT_PERCENT // 100))
        if len(counts) > _MOST_ITEMS:
            least = max(least, int(np.sort(counts)[-_MOST_ITEMS - 1]) + 1)
    chosen = counts >= least
    chosen[asked] = True
    items = np.flatnonzero(chosen)
    return items[np.argsort(-counts[items], kind="stable")]


def _periods(baskets: CodedBaskets) -> list[Array]:
    """The period of each basket, as one grouping; or none, if there is only one period."""
    total = len(baskets)
    periods = min(_MOST_PERIODS, total // _PERIOD_BASKETS)
    if periods < 2:
        return []
    position = np.arange(total)
    if "time" in baskets.context:
        by_time = pl.arg_sort_by("time", nulls_last=True, maintain_order=True)
        position[baskets.context.select(by_time).to_series().to_numpy()] = np.arange(total)
    return [position * periods // total]


def _groupings(baskets: CodedBaskets, within: GroupBy) -> list[Array]:
    """For each column or expression, the number of each basket's group."""
    if within is None:
        return []
    several = within if isinstance(within, Sequence) and not isinstance(within, str) else [within]
    columns = (column for one in several for column in grouping("within", one, baskets))
    numbers = (column.to_frame().to_struct().rank("dense") for column in columns)
    return [column.to_numpy().astype(np.int64) for column in numbers]


def _shortfalls(call: Call, items: Array, groupings: list[Array], level: float) -> Block:
    """The pairs whose count is below the expected one, at this false discovery rate."""
    call.foresee(math.comb(len(items), 2))
    known = call.baskets.customers()
    customers = None if known is None else known.to_numpy().astype(np.int64)
    with call.step("pairs to test"):
        tests, found = _core.chance.shortfalls(
            call.baskets.core,
            items,
            (customers, groupings),
            (_LEAST_EXPECTED, level),
            call.room,
            call.job,
        )
    return discoveries(as_tests(found), tests, level)


def _scored(call: Call, pairs: Block, items: Array) -> Block:
    found = _core.chance.similarities(call.baskets.core, pairs["pair"], items, call.job)
    similarity, mediators = map(as_array, found)
    score = similarity * np.maximum(1 - pairs["adjusted_lift"], 0)
    return pairs | {"similarity": similarity, "score": score, "mediators": mediators.reshape(-1, 3)}
