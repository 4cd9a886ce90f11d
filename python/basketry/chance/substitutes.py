"""Items that avoid each other, but keep the same company."""

import math

import numpy as np
import polars as pl

from basketry import _core
from basketry.items import Items, Label
from basketry.levelwise.blocks import Block, Schema, concatenate, select, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, Counter
from basketry.negative.correlations import significant
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.miner import miner
from basketry.run.options import (
    number,
    one_item,
)

_COLUMNS: Schema = {
    "item_a": "item",
    "item_b": "item",
    "count": "int64",
    **dict.fromkeys(("expected_count", "lift", "p_adjusted", "similarity", "score"), "float64"),
    "mediators": "list",
}


_SUBSTITUTES = Miner(
    "substitutes",
    "No frequent items both avoid each other beyond chance and keep the same company.",
    looser={"max_lift": [1], "alpha": [None]},
    default_support=DEFAULT_SUPPORT,
)


@miner(
    _SUBSTITUTES,
    min_support=FREQUENT,
    max_lift=number("The highest lift of a pair. It must also be below 1.", high=math.inf),
    alpha=number("The highest false discovery rate. `None` keeps every pair with a low lift."),
    item=one_item("Keep only the pairs with this item.", flag="for"),
)
def substitutes(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_lift: Threshold = 0.8,
    alpha: Threshold | None = 0.05,
    item: Label | None = None,
    top: int | None = None,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find pairs of items that are bought in place of each other, best first.

    The ranking is a heuristic, and no evidence of cause.

    Returns:
        `item_a`, `item_b`, `count`, `expected_count`, `lift`, `p_adjusted`, then `similarity`, from
        0 to 1, of what the two are bought with; `score`, the similarity times 1 minus the lift; and
        up to three `mediators`, the items that go best with both.

    Examples:
        >>> rows = [["tea", "scone"]] * 20 + [["coffee", "scone"]] * 20 + [["soap"]] * 20
        >>> substitutes(rows).select("item_a", "item_b", "score", "mediators").rows()
        [('coffee', 'tea', 1.0, ['scone'])]
    """
    counter = Counter(call)
    wanted, unknown = call.baskets.items.lookup([] if item is None else [item])
    if unknown:
        call.why_empty = lambda _: (call.baskets.items.describe_unknown(unknown[0]), [])
        return table(counter, _COLUMNS, [])
    blocks = list(significant(counter, max_lift, 2, alpha, "benjamini_hochberg"))
    if not blocks:
        return table(counter, _COLUMNS, [])
    pairs = concatenate(blocks)
    if wanted:
        pairs = select(pairs, (pairs["items"] == wanted[0]).any(axis=1))
    pairs = _scored(counter, pairs)
    order = np.lexsort((pairs["item_b"], pairs["item_a"], -pairs["score"]))
    return table(counter, _COLUMNS, [select(pairs, order[:top])])


def _scored(counter: Counter, pairs: Block) -> Block:
    sets = pairs["items"]
    found = _core.negative.shared_company(counter.baskets.core, sets, counter.frequent, counter.job)
    similarity, mediators = (pl.DataFrame(it).to_series().to_numpy() for it in found)
    scored = pairs | {
        "item_a": np.minimum(*sets.T),
        "item_b": np.maximum(*sets.T),
        "similarity": similarity,
        "score": similarity * (1 - pairs["lift"]),
        "mediators": mediators.reshape(-1, 3),
    }
    return select({name: scored[name] for name in _COLUMNS}, similarity > 0)
