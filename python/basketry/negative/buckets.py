"""For each mediator, the items that depend on it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np

from basketry.errors import TooMuchWork
from basketry.levelwise.arrays import Array, at_least, reaches
from basketry.levelwise.blocks import Block, concatenate, select
from basketry.levelwise.counting import Counter
from basketry.levelwise.lattice import Lattice

_NONE = np.empty(0, np.int64)
_NO_ENTRIES: Block = {"item": _NONE, "count": _NONE, "dependence": np.empty(0), "mediator": _NONE}
# From this many frequent itemsets on, a sample of this size tells first if the work is too much.
_MANY_ITEMSETS, _SAMPLE = 200_000, 200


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
        lattice = _lattice(counter, dependence, max_size)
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


def _lattice(counter: Counter, dependence: Dependence, max_size: int) -> Lattice:
    """The frequent itemsets of a mediator and an item. If they are many, stop first where a sample
    of the mediators of up to two items shows that the buckets hold too many pairs."""
    call = counter.call
    if call.room is not None:
        few = replace(call, options=call.options | {"max_results": 0}, least_room=_MANY_ITEMSETS)
        with suppress(TooMuchWork):
            return Lattice.mined(Counter(few), max_size + 1)
        rng, pairs = np.random.default_rng(0), 0.0
        for level in Lattice.mined(counter, min(max_size, 2)).levels[1:]:
            sample = rng.choice(level.sets, min(len(level.sets), _SAMPLE), replace=False)
            sizes = np.bincount(Buckets.around(counter, dependence, sample).entries["mediator"])
            pairs += (sizes * (sizes - 1) / 2).sum() * len(level.sets) / len(sample)
        call.foresee(float(f"{pairs:.2g}"))
    return Lattice.mined(counter, max_size + 1)
