"""Items that are seldom together, but depend on the same mediator."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from basketry.errors import EmptyResultWarning, warn
from basketry.items import Items
from basketry.levelwise.arrays import Array, at_least, reaches
from basketry.levelwise.blocks import Block, Schema, concatenate, select, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, Counter
from basketry.levelwise.lattice import Lattice
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, exact, fraction
from basketry.run.miner import miner
from basketry.run.options import number, one_of, whole_number
from basketry.schemas import INDIRECT, check_table

DEPENDENCES = ("cosine", "confidence")

_COLUMNS: Schema = {
    "item_a": "item",
    "item_b": "item",
    "mediator": "set",
    **dict.fromkeys(("pair_count", "count_a", "count_b"), "int64"),
    **dict.fromkeys(("dependence_a", "dependence_b"), "float64"),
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


@miner(_ASSOCIATIONS, **_OPTIONS)
def indirect_associations(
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
    """Find two items that are seldom together, and a mediator that goes with each of them.

    Returns:
        `item_a`, `item_b`, `mediator`, `pair_count`, then for each item its count with the mediator
        and its dependence: `count_a`, `count_b`, `dependence_a` and `dependence_b`.

    Examples:
        >>> found = indirect_associations([["tea", "scone"], ["coffee", "scone"]])
        >>> found.select("item_a", "item_b", "mediator", "pair_count").rows()
        [('coffee', 'tea', ['scone'], 0)]
    """
    counter = Counter(call)
    most = _most_together(counter, max_pair_support)
    buckets = _buckets(counter, min_dependence, dependence, max_mediator_size)

    def blocks() -> Iterator[Block]:
        for first, second, together in buckets.pairs(counter):
            seldom = np.flatnonzero(together <= most)
            sides = {"a": first[seldom], "b": second[seldom]}
            yield {
                "mediator": buckets.mediators.take(buckets.entries["mediator"][sides["a"]], axis=0),
                "pair_count": together[seldom],
                **{
                    f"{name}_{side}": buckets.entries[name][rows]
                    for name in ("item", "count", "dependence")
                    for side, rows in sides.items()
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
    buckets = _buckets(counter, min_dependence, dependence, max_mediator_size)
    items, stride = buckets.entries["item"], len(counter.counts)
    # Each pair with a mediator is a number, which is odd if the pair is seldom together.
    mediated, seldom, unfinished = 0, 0, np.empty(0, np.int64)
    for first, second, together in buckets.pairs(counter):
        keys = 2 * (items[first] * stride + items[second]) + (together <= most)
        keys = np.sort(np.concatenate([unfinished, keys]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        mediated += len(keys) - len(unfinished)
        seldom += int((keys & 1).sum() - (unfinished & 1).sum())
        # Only the block's last first item can come again.
        unfinished = keys[keys >= 2 * items[first[-1]] * stride]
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
    items = pl.col("item_a").list.set_union("item_b").list.sort()
    size = pl.col("items").list.len().cast(pl.Int64)
    groups = groups.select("mediator", items.alias("items"), "n_pairs")
    return groups.with_columns(density=pl.col("n_pairs") / (size * (size - 1) // 2))


@dataclass(frozen=True)
class _Buckets:
    """For each mediator, the items that depend on it."""

    # A row of items per mediator, filled up with -1.
    mediators: Array
    # `item`, `count`, `dependence` and the row of the `mediator`; by mediator, then by item.
    entries: Block

    def pairs(self, counter: Counter) -> Iterator[tuple[Array, Array, Array]]:
        """In blocks: two entries of one bucket, and their items' count. First items never fall."""
        items, buckets = self.entries["item"], self.entries["mediator"]
        firsts = np.argsort(items, kind="stable")
        ends = np.bincount(buckets).cumsum()
        for rows, second in counter.join(firsts + 1, ends[buckets[firsts]]):
            first = firsts[rows]
            yield first, second, counter.count(items[first], items[second])


def _buckets(
    counter: Counter, min_dependence: Threshold, dependence: str, max_mediator_size: int | None
) -> _Buckets:
    least = exact(min_dependence)
    by_cosine = dependence == "cosine"
    lattice = Lattice.mined(counter, (max_mediator_size or ANY_SIZE) + 1)

    def cosine(count: Array, own: Array, other: Array) -> tuple[Array, Array]:
        return count * count * least.denominator**2, own * other * least.numerator**2

    below = lattice.levels[1:-1]
    mediators = np.full((sum(len(it.sets) for it in below), max(len(below), 1)), -1)
    none, start = np.empty(0, np.int64), 0
    parts = [{"item": none, "count": none, "dependence": np.empty(0), "mediator": none}]
    for size, (smaller, level) in enumerate(zip(below, lattice.levels[2:], strict=True), 1):
        mediators[start : start + len(smaller.sets), :size] = smaller.sets
        for items, rows in zip(level.sets.T, lattice.subsets(size + 1), strict=True):
            count, own, other = level.counts, counter.counts[items], smaller.counts[rows]
            kept = at_least(cosine, count, own, other) if by_cosine else reaches(count, own, least)
            value = count / (np.sqrt(own * other.astype(float)) if by_cosine else own)
            part = {"item": items, "count": count, "dependence": value, "mediator": start + rows}
            parts.append(select(part, kept))
        start += len(smaller.sets)
    entries = concatenate(parts)
    order = np.argsort(entries["mediator"] * len(counter.counts) + entries["item"])
    return _Buckets(mediators, select(entries, order))


def _most_together(counter: Counter, max_pair_support: Threshold | None) -> int:
    if max_pair_support is None:
        return counter.min_count - 1
    return math.floor(fraction("max_pair_support", max_pair_support) * counter.n)
