"""For each mediator, the items that depend on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from basketry.levelwise.arrays import Array, at_least, by_size, reaches
from basketry.levelwise.blocks import Block, concatenate, select
from basketry.levelwise.counting import Counter
from basketry.levelwise.lattice import Lattice

_NONE = np.empty(0, np.int64)
_NO_ENTRIES: Block = {"item": _NONE, "count": _NONE, "dependence": np.empty(0), "mediator": _NONE}
# From this many frequent itemsets on, a sample of this size tells first if the work is too much.
_MANY_ITEMSETS, _SAMPLE = 500_000, 200


@dataclass(frozen=True)
class Dependence:
    """How an item must depend on a mediator."""

    by_cosine: bool
    least: Fraction

    def entries(self, counter: Counter, block: Block, mediator_counts: Array) -> Block:
        """The rows that pass, with their `dependence`, given an `item` and its `count` with the
        mediator."""
        least, count, own = self.least, block["count"], counter.counts[block["item"]]

        def cosine(count: Array, own: Array, other: Array) -> tuple[Array, Array]:
            return count * count * least.denominator**2, own * other * least.numerator**2

        if self.by_cosine:
            kept = at_least(cosine, count, own, mediator_counts)
            value = count / np.sqrt(own * mediator_counts.astype(float))
        else:
            kept, value = reaches(count, own, least), count / own
        return select(block | {"dependence": value}, kept)


@dataclass(frozen=True)
class Buckets:
    # A row of items per mediator, filled up with -1.
    mediators: Array
    # `item`, `count`, `dependence` and the row of the `mediator`; by mediator, then by item.
    entries: Block

    @classmethod
    def around(cls, counter: Counter, dependence: Dependence, mediators: Array) -> Self:
        """The buckets of the rows of a matrix. Only their baskets are read."""
        counts, parts = counter.count(mediators), [_NO_ENTRIES]
        for rows, items, both in counter.companions(mediators, counter.frequent, counter.min_count):
            block = {"item": items, "count": both, "mediator": rows}
            parts.append(dependence.entries(counter, block, counts[rows]))
        return cls(mediators, concatenate(parts))

    @classmethod
    def mined(cls, counter: Counter, dependence: Dependence, max_size: int) -> Self:
        """The buckets of all mediators of up to `max_size` items."""
        lattice = Lattice.mined(counter, max_size + 1, partial(_foresee, counter, dependence))
        below = lattice.levels[1:-1]
        mediators = np.full((sum(len(level.sets) for level in below), max(len(below), 1)), -1)
        parts, start = [_NO_ENTRIES], 0
        for size, (smaller, level) in enumerate(zip(below, lattice.levels[2:], strict=True), 1):
            mediators[start : start + len(smaller.sets), :size] = smaller.sets
            for items, rows in zip(level.sets.T, lattice.subsets(size + 1), strict=True):
                counter.job.tick()
                block = {"item": items, "count": level.counts, "mediator": start + rows}
                parts.append(dependence.entries(counter, block, smaller.counts[rows]))
            start += len(smaller.sets)
        entries = concatenate(parts)
        order = np.argsort(entries["mediator"] * len(counter.counts) + entries["item"])
        return cls(mediators, select(entries, order))

    def pairs(self, counter: Counter) -> Iterator[tuple[Array, Array, Array]]:
        """In blocks: two entries of one bucket, and their items' count. First items never fall."""
        items, buckets = self.entries["item"], self.entries["mediator"]
        firsts = np.argsort(items, kind="stable")
        ends = np.bincount(buckets).cumsum()
        for rows, second in counter.join(firsts + 1, ends[buckets[firsts]]):
            first = firsts[rows]
            yield first, second, counter.count(items[first], items[second])


def _foresee(counter: Counter, dependence: Dependence, itemsets: pl.Series) -> None:
    """Stop if a sample of these frequent itemsets shows that the buckets hold too many pairs.

    Each item of each itemset may be an entry, under the other items. An entry is paired with the
    others in its bucket.
    """
    if len(itemsets) < _MANY_ITEMSETS:
        return
    rng, partners = np.random.default_rng(0), 0
    for _, sets in by_size(itemsets.gather(rng.integers(len(itemsets), size=_SAMPLE))):
        sets = rng.permuted(sets, axis=1)
        entries = Buckets.around(counter, dependence, sets[:, 1:]).entries
        buckets = entries["mediator"]
        passed = buckets[entries["item"] == sets[buckets, 0]]
        partners += sets.shape[1] * int((np.bincount(buckets)[passed] - 1).sum())
    counter.call.foresee(float(f"{partners / 2 * len(itemsets) / _SAMPLE:.2g}"))
