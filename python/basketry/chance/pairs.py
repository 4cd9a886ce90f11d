"""What complements and substitutes share. Their blocks have a matrix `pair` of two codes a row."""

import math

import numpy as np
import polars as pl

from basketry.items import Label
from basketry.levelwise.arrays import Array, quotient
from basketry.levelwise.blocks import Block, Schema, select, table
from basketry.levelwise.counting import Counter
from basketry.measures.corrections import adjust
from basketry.run.call import Call
from basketry.run.options import number, one_item

ITEM = one_item("Keep only the pairs with this item.", flag="for")
ALPHA = number("The highest false discovery rate. `None` keeps pairs however weak the evidence.")

COLUMNS: Schema = {
    "item_a": "item",
    "item_b": "item",
    "count": "int64",
    **dict.fromkeys(("expected_count", "adjusted_lift", "lift", "p_adjusted"), "float64"),
}


def asked_for(call: Call, item: Label | None) -> list[int] | None:
    """The code of `item` in a list, or an empty one without it. `None` if no basket holds it."""
    if item is None:
        return []
    codes, _ = call.baskets.items.lookup([item])
    if not codes:
        excluded = item in call.options["excluding"]
        reason = f"{item!r} is in excluding. Take it out." if excluded else None
        call.why_empty = lambda _: (reason or call.baskets.items.describe_unknown(item), [])
    return codes or None


def discoveries(pairs: Block, tests: int, level: float) -> Block:
    """The rows that Benjamini and Hochberg's procedure keeps, with `p_adjusted` from `log_p`.

    Tests with a p-value above `level` need no row, since they change nothing below it.
    """
    log_p = adjust(pl.Series(pairs["log_p"]), "benjamini_hochberg", math.log(max(tests, 1)))
    adjusted = np.exp(log_p.to_numpy())
    # A tiny p-value rounds to 0, but only an impossible count passes a level of 0.
    passed = adjusted <= level if level else np.isneginf(log_p.to_numpy())
    return select(pairs | {"p_adjusted": adjusted}, passed)


def holding(pairs: Block, asked: list[int]) -> Block:
    """The rows with the item that was asked for, if one was."""
    return select(pairs, (pairs["pair"] == asked[0]).any(axis=1)) if asked else pairs


def best_first(pairs: Block, top: int | None) -> Block:
    """The `top` rows by descending `score`, then by items. Each pair is then in label order."""
    first, second = pairs["pair"].T
    keys = {
        "score": -pairs["score"],
        "a": np.minimum(first, second),
        "b": np.maximum(first, second),
    }
    order = pl.DataFrame(keys).select(pl.arg_sort_by(*keys)).to_series().head(top or len(first))
    rows = order.to_numpy()
    return select(pairs, rows) | {"pair": np.column_stack([keys["a"][rows], keys["b"][rows]])}


def described(counter: Counter, schema: Schema, pairs: Block | None) -> pl.DataFrame:
    """The result, with `lift`, labels and any categories. `None` stands for no pairs."""

    def lift(count: Array, first: Array, second: Array) -> tuple[Array, Array]:
        return count * counter.n, first * second

    codes, blocks = np.empty((0, 2), np.int64), []
    if pairs is not None:
        codes = pairs["pair"]
        lifts = quotient(lift, pairs["count"], *counter.counts[codes.T])
        blocks = [pairs | {"item_a": codes[:, 0], "item_b": codes[:, 1], "lift": lifts}]
    found, categories = table(counter, schema, blocks), counter.baskets.category_by_code()
    if categories is None:
        return found
    return found.with_columns(
        category_a=categories.gather(codes[:, 0]), category_b=categories.gather(codes[:, 1])
    )
