"""Pairs of items that are together more often than the sizes of their baskets explain."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from basketry import _core
from basketry.chance.expected import ROUNDING, Expectation, as_array, not_below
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
from basketry.errors import Suggestion
from basketry.items import Items, Label
from basketry.levelwise.arrays import Array
from basketry.levelwise.blocks import Block, Schema, concatenate, height, select
from basketry.levelwise.counting import Counter
from basketry.measures.adjusted import log_poisson_tail
from basketry.mining.query import ItemsetQuery
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.groups import GroupBy
from basketry.run.miner import miner
from basketry.run.options import SHARED, number

DEFAULT_COUNT = 5

_COMPLEMENTS = Miner(
    "complements",
    "No pair allowed is together more often than chance and the sizes of its baskets explain.",
    stricter={"min_lift": [2, 5], "alpha": [0.001]},
)


@miner(
    _COMPLEMENTS,
    min_count=SHARED["min_count"].meant_as(
        f"The fewest baskets with a pair, and customers if known; by default {DEFAULT_COUNT}."
    ),
    min_lift=number("The least count over the expected count.", high=math.inf),
    alpha=ALPHA,
    item=ITEM,
)
def complements(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_lift: Threshold = 1.25,
    alpha: Threshold | None = 0.05,
    item: Label | None = None,
    top: int | None = None,
    excluding: Items = (),
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find pairs of items that go together beyond chance, best first.

    Large baskets hold everything, so a pair is compared with what baskets of the same sizes would
    give. Where customers are known, each counts once as evidence, however often they return.

    Returns:
        `item_a`, `item_b`, `count`, `expected_count`, their ratio `adjusted_lift`, the usual
        `lift`, `p_adjusted`, and `score`, which grows with both the ratio and the evidence. Baskets
        that know them add `customers`, `extra_value`, `category_a` and `category_b`.

    Examples:
        >>> rows = [["gin", "tonic"]] * 20 + [[a, b] for a in "abcdefg" for b in "hijklmn"]
        >>> complements(rows).select("item_a", "item_b", "count").rows()
        [('gin', 'tonic', 20)]
    """
    counter, least = Counter(call), call.min_count or DEFAULT_COUNT
    customers, schema = call.baskets.customers(), _schema(call)
    items = np.flatnonzero(counter.counts >= least)
    level, tests = 1.0 if alpha is None else float(alpha), math.comb(len(items), 2)
    asked = asked_for(call, item)
    pairs = None if asked is None else _promising(call, items, least, level)
    if asked is None or pairs is None:
        return described(counter, schema, None)
    pairs["evidence"], pairs["mean"] = pairs["count"], pairs["expected_count"]
    if customers is not None:
        pairs = _by_customer(call, pairs, customers.to_numpy().astype(np.int64))
    pairs = holding(discoveries(pairs, tests, level), asked)
    pairs["adjusted_lift"] = pairs["count"] / pairs["expected_count"]
    pairs = _strong(call, select(pairs, pairs["evidence"] >= least), float(min_lift))
    seen, mean = pairs["evidence"], pairs["mean"]
    pairs = best_first(pairs | {"score": 2 * (seen * np.log(seen / mean) - seen + mean)}, top)
    call.admit(height(pairs))
    if call.baskets.core.has_values:
        pairs["extra_value"] = _extra_value(call, pairs)
    return described(counter, schema, pairs)


def _schema(call: Call) -> Schema:
    schema = {**COLUMNS, "score": "float64"}
    if "customer" in call.baskets.context:
        schema["customers"] = "int64"
    if call.baskets.core.has_values:
        schema["extra_value"] = "float64"
    return schema


def _frequent_pairs(call: Call, least: int) -> Iterator[pl.DataFrame]:
    """The pairs of codes that are in `least` baskets, in parts, as the search finds them."""
    query = ItemsetQuery(min_count=least, min_size=2, max_size=2)
    coded = call.baskets.labelled_by_code()
    for part, done, total in _core.mining.Scan(coded.core, query, call.job.threads):
        call.job.tick(done, total)
        if part is not None:
            yield pl.DataFrame(part)


def _promising(call: Call, items: Array, least: int, level: float) -> Block | None:
    """The frequent pairs whose adjusted p-value could stay within `level`, with its `log_p`.

    Counting customers in place of baskets lowers no p-value that is below one half.
    """
    if len(items) < 2:
        return None
    tests, sizes = math.comb(len(items), 2), call.baskets.sizes().to_numpy().astype(float)

    def highest(possible: float) -> float:
        """The highest `log_p` of a discovery, if no more than so many tests can be one."""
        share = min(max(possible, 1) / tests, 1)
        return math.log(level) + math.log(share) + ROUNDING if 0 < level < 0.5 else 0

    expectation = Expectation(call.baskets, items, call.job)
    # A frequent pair takes `least` of the pairs that the baskets hold.
    bound = highest((sizes**2).sum() / 2 / least)
    blocks, judged, kept = [], 0, 0
    for pairs in _frequent_pairs(call, least):
        blocks.append(expectation.surpluses(pairs, bound))
        judged, kept = judged + len(pairs), kept + height(blocks[-1])
        call.foresee(judged)
        call.hold(kept, "pairs to test")
    if not kept:
        return None
    found = concatenate(blocks)
    return select(found, found["log_p"] <= highest(kept))


def _by_customer(call: Call, pairs: Block, customers: Array) -> Block:
    """The same tests, with each customer as one observation."""
    core, job = call.baskets.core, call.job
    seen = as_array(_core.chance.pair_customers(core, pairs["pair"], customers, job))
    mean = pairs["expected_count"] * (seen / pairs["count"])
    log_p = log_poisson_tail(pl.Series(seen), pl.Series(mean), job).to_numpy()
    return pairs | {"customers": seen, "evidence": seen, "mean": mean, "log_p": log_p}


def _strong(call: Call, pairs: Block, min_lift: float) -> Block:
    """The pairs that reach `min_lift`."""
    if height(pairs):
        highest = math.floor(pairs["adjusted_lift"].max() * 1000) / 1000
        reason = f"The highest adjusted lift of a pair that passes the test is {highest:g}."
        call.why_empty = lambda _: (reason, [Suggestion({"min_lift": highest})])
    return select(pairs, not_below(pairs["adjusted_lift"], min_lift))


def _extra_value(call: Call, pairs: Block) -> Array:
    """What the two items are worth in the baskets that chance does not explain."""
    units = pl.DataFrame(_core.chance.pair_values(call.baskets.core, pairs["pair"], call.job))
    mean = call.baskets.as_money(units.to_series()).to_numpy() / pairs["count"]
    extra: Array = (pairs["count"] - pairs["expected_count"]) * mean
    return extra
