"""Items that are seldom together, but depend on the same mediator."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.chance.expected import Expectation, not_below
from basketry.errors import EmptyResultWarning, warn
from basketry.items import Items
from basketry.levelwise.blocks import Block, Schema, select, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, Counter
from basketry.negative.buckets import Buckets, Dependence
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, exact, fraction
from basketry.run.miner import miner
from basketry.run.options import items, number, one_of, whole_number
from basketry.schemas import INDIRECT, check_table

DEPENDENCES = ("cosine", "confidence")

_COLUMNS: Schema = {
    "item_a": "item",
    "item_b": "item",
    "mediator": "set",
    **dict.fromkeys(("pair_count", "count_a", "count_b"), "int64"),
    **dict.fromkeys(("dependence_a", "dependence_b", "expected_count"), "float64"),
}
_OPTIONS = {
    "min_support": FREQUENT,
    "max_pair_support": number(
        "The highest share of the baskets with both items. By default, the pair must be infrequent."
    ),
    "min_dependence": number("The least dependence between the mediator and each item."),
    "dependence": one_of(
        "The cosine, or as confidence the share of the item's baskets that hold the mediator.",
        DEPENDENCES,
    ),
    "max_mediator_size": whole_number("The most items of a mediator."),
}
_ASSOCIATIONS = Miner(
    "indirect associations",
    "No two items that are seldom together depend on the same mediator.",
    looser={"min_dependence": [0], "max_pair_support": [None]},
    stricter={"max_mediator_size": [1], "min_dependence": [0.3, 0.5, 0.7]},
    default_support=DEFAULT_SUPPORT,
)
_OWN_OPTIONS = {
    "max_pair_support": _OPTIONS["max_pair_support"].meant_as(
        "The highest share of the baskets with both items. By default, the pair must be infrequent "
        "and below its expected count."
    ),
    "mediator": items("Search only around the mediator that is made of these items."),
}


@miner(_ASSOCIATIONS, **_OPTIONS | _OWN_OPTIONS)
def indirect_associations(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_pair_support: Threshold | None = None,
    min_dependence: Threshold = 0.1,
    dependence: str = "cosine",
    max_mediator_size: int | None = 2,
    mediator: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find two items that are seldom together, and a mediator that goes with each of them.

    Returns:
        `item_a`, `item_b`, `mediator`, `pair_count`, then for each item its count with the mediator
        and its dependence: `count_a`, `count_b`, `dependence_a` and `dependence_b`. Last comes the
        pair's `expected_count`, given the sizes of the baskets that each item is in.

    Examples:
        >>> found = indirect_associations([["tea", "scone"], ["coffee", "scone"]])
        >>> found.select("item_a", "item_b", "mediator", "pair_count").rows()
        [('coffee', 'tea', ['scone'], 0)]
    """
    counter = Counter(call)
    most = _most_together(counter, max_pair_support)
    needed = Dependence(dependence == "cosine", exact(min_dependence))
    codes, unknown = call.baskets.items.lookup(mediator)
    if unknown:
        call.why_empty = lambda _: (call.baskets.items.describe_unknown(unknown[0]), [])
        return table(counter, _COLUMNS, [])
    if codes:
        buckets = Buckets.around(counter, needed, np.array([codes]))
    else:
        buckets = Buckets.mined(counter, needed, max_mediator_size or ANY_SIZE)
    entries, expectation = buckets.entries, Expectation(call.baskets, counter.frequent, call.job)

    def blocks() -> Iterator[Block]:
        for first, second, together in buckets.pairs(counter):
            pairs = select({"a": first, "b": second, "pair_count": together}, together <= most)
            both = np.column_stack([entries["item"][pairs[side]] for side in "ab"])
            pairs["expected_count"] = expectation.of(both)
            if max_pair_support is None:
                pairs = select(pairs, ~not_below(pairs["pair_count"], pairs["expected_count"]))
            yield pairs | {
                "mediator": buckets.mediators.take(entries["mediator"][pairs["a"]], axis=0),
                **{
                    f"{name}_{side}": entries[name][pairs[side]]
                    for name in ("item", "count", "dependence")
                    for side in "ab"
                },
            }

    return table(counter, _COLUMNS, blocks())


_TABLE = replace(_ASSOCIATIONS, what="pairs with a mediator")


@miner(_TABLE, **_OPTIONS)
def mediator_table(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_pair_support: Threshold | None = None,
    min_dependence: Threshold = 0.1,
    dependence: str = "cosine",
    max_mediator_size: int | None = 2,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Tell whether indirect associations are surprising in this data.

    A pair of frequent items is I if it is seldom together, otherwise F; it is M if it has a
    mediator, otherwise N. Indirect associations are surprising if `im_fm` and `im_in` are small.

    Returns:
        One row: `n_fm`, `n_fn`, `n_im`, `n_in`, and the ratios `im_fm`, `in_fn` and `im_in`.

    Examples:
        >>> mediator_table([["tea", "scone"], ["coffee", "scone"]]).rows()
        [(0, 2, 1, 0, inf, 0.0, inf)]
    """
    counter = Counter(call)
    most = _most_together(counter, max_pair_support)
    needed = Dependence(dependence == "cosine", exact(min_dependence))
    buckets = Buckets.mined(counter, needed, max_mediator_size or ANY_SIZE)
    codes, stride = buckets.entries["item"], len(counter.counts)
    # Each pair with a mediator is a number, which is odd if the pair is seldom together.
    mediated, seldom, unfinished = 0, 0, np.empty(0, np.int64)
    for first, second, together in buckets.pairs(counter):
        keys = 2 * (codes[first] * stride + codes[second]) + (together <= most)
        keys = np.sort(np.concatenate([unfinished, keys]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        mediated += len(keys) - len(unfinished)
        seldom += int((keys & 1).sum() - (unfinished & 1).sum())
        # Only the block's last first item can come again.
        unfinished = keys[keys >= 2 * codes[first[-1]] * stride]
    both_ways = counter.companions(counter.frequent, counter.frequent, most + 1)
    often = sum(len(rows) for rows, _, _ in both_ways) // 2
    n_fm = mediated - seldom
    n_in = math.comb(len(counter.frequent), 2) - often - seldom
    row = pl.DataFrame({"n_fm": n_fm, "n_fn": often - n_fm, "n_im": seldom, "n_in": n_in})
    return row.with_columns(
        (pl.col(f"n_{above}") / pl.col(f"n_{below}")).fill_nan(None).alias(f"{above}_{below}")
        for above, below in (("im", "fm"), ("in", "fn"), ("im", "in"))
    )


def group_by_mediator(associations: pl.DataFrame) -> pl.DataFrame:
    """Gather the items of each mediator in a table from `indirect_associations`.

    Returns:
        `mediator`, its `items`, `n_pairs`, and `density`: the share of the pairs of those items
        that are associated. At 1 they all avoid each other.

    Examples:
        >>> rows = [["tea", "scone"], ["coffee", "scone"], ["cocoa", "scone"]]
        >>> group_by_mediator(indirect_associations(rows)).rows()
        [(['scone'], ['cocoa', 'coffee', 'tea'], 3, 1.0)]
    """
    needed = ("item_a", "item_b", "mediator")
    associations = check_table(associations, INDIRECT, needed, "group_by_mediator")
    if associations.is_empty():
        warn("No mediators were found, as no associations were given.", EmptyResultWarning)
    groups = associations.group_by("mediator", maintain_order=True).agg(
        pl.col("item_a", "item_b").unique(), n_pairs=pl.len().cast(pl.Int64)
    )
    members = pl.col("item_a").list.set_union("item_b").list.sort()
    size = pl.col("items").list.len().cast(pl.Int64)
    groups = groups.select("mediator", members.alias("items"), "n_pairs")
    return groups.with_columns(density=pl.col("n_pairs") / (size * (size - 1) // 2))


def _most_together(counter: Counter, max_pair_support: Threshold | None) -> int:
    if max_pair_support is None:
        return counter.min_count - 1
    return math.floor(fraction("max_pair_support", max_pair_support) * counter.n)
