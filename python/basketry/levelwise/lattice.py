"""Frequent itemsets by size, and the candidates just beyond them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from basketry.levelwise.arrays import Array, by_size
from basketry.levelwise.blocks import Block, select
from basketry.levelwise.counting import Counter
from basketry.mining.query import ItemsetQuery
from basketry.mining.search import table_of


@dataclass(frozen=True)
class Level:
    """Itemsets of one size. They, and the items in each, are in `Counter.frequent` order."""

    sets: Array
    counts: Array
    # Ascending: the row of each itemset's prefix in the level below, then its last item's rank.
    keys: Array


class Lattice:
    """Frequent itemsets, each with all its subsets. `levels[k]` holds those of k items."""

    def __init__(self, counter: Counter, items: Array) -> None:
        """Start with the empty set and `items`, which are some or all of `counter.frequent`."""
        self._counter, self._items, self._stride = counter, items, max(len(items), 1)
        # The last answer of `subsets`, from which the next level's follows.
        self._subsets: tuple[int, list[Array]] = 0, []
        self._ranks = np.zeros(len(counter.counts), np.int64)
        self._ranks[items] = np.arange(len(items))
        self.levels = [
            Level(np.empty((1, 0), np.int64), np.array([counter.n]), np.array([0])),
            Level(items[:, None], counter.counts[items], np.arange(len(items))),
        ]

    @classmethod
    def mined(cls, counter: Counter, max_size: int) -> Self:
        """All frequent itemsets of up to `max_size` items."""
        lattice = cls(counter, counter.frequent)
        if max_size < 2:
            return lattice
        call = counter.call
        query = ItemsetQuery(
            min_count=counter.min_count, min_size=2, max_size=max_size, max_results=call.room
        )
        with call.step("frequent itemsets"):
            found = table_of(call.baskets.labelled_by_code(), query, call.job)
        counter.afford(found.height, int(found["items"].list.len().mean() or 0) + 1)  # type: ignore[arg-type]
        for rows, sets in by_size(found["items"]):
            ranked = counter.frequent[np.sort(lattice._ranks[sets], axis=1)]
            lattice._add(ranked, found["count"].to_numpy()[rows])
        return lattice

    def _add(self, sets: Array, counts: Array) -> None:
        prefixes = self._ranks[sets[:, 0]]
        for size in range(2, sets.shape[1]):
            prefixes = self._find(size, prefixes, sets[:, size - 1])
        keys = prefixes * self._stride + self._ranks[sets[:, -1]]
        order = np.argsort(keys)
        self.levels.append(Level(sets.take(order, axis=0), counts[order], keys[order]))

    def _find(self, size: int, prefixes: Array, items: Array) -> Array:
        """The row in its level of each itemset, given as a prefix's row and a last item; or -1."""
        self._counter.job.tick()
        if size == 1:
            return self._ranks.take(items)
        known, keys = self.levels[size].keys, prefixes * self._stride + self._ranks[items]
        rows: Array = np.searchsorted(known, keys)
        rows[known.take(rows, mode="clip") != keys] = -1
        return rows

    def subsets(self, size: int) -> list[Array]:
        """For each column of a level, the rows in the level below of its itemsets without that."""
        known, columns = self._subsets
        if known > size:
            known, columns = 0, []
        for at, level in enumerate(self.levels[known + 1 : size + 1], known + 1):
            prefixes, last = level.keys // self._stride, level.sets[:, -1]
            columns = [*(self._find(at - 1, rows[prefixes], last) for rows in columns), prefixes]
        self._subsets = size, columns
        return columns

    def candidates(self, size: int, least_product: float = 0) -> Iterator[Block]:
        """The `items` of this size whose subsets are all here, each with its `count`.

        Column `i` of `rest` is the count of the itemset without its item `i`. Pairs whose items'
        counts multiply to less than `least_product` are left out.
        """
        level, (*inner, prefixes) = self.levels[size - 1], self.subsets(size - 1)
        last, starts = level.sets[:, -1].copy(), np.arange(len(prefixes)) + 1
        if size == 2:
            starts = np.maximum(starts, np.searchsorted(level.counts, least_product / level.counts))
        for left, right in self._counter.join(
            starts, np.searchsorted(prefixes, prefixes, "right"), size
        ):
            # Without one of its last two items, a candidate is an itemset that it was joined from.
            subsets = [right, left]
            for shorter in reversed(inner):
                rows = self._find(size - 1, shorter[subsets[-1]], last[subsets[-2]])
                kept = np.flatnonzero(rows >= 0)
                subsets = [it[kept] for it in (rows, *subsets)]
            sets = np.column_stack([level.sets.take(subsets[-1], axis=0), last[subsets[-2]]])
            rest = np.array([level.counts[rows] for rows in subsets]).T
            yield {"items": sets, "count": self._counter.count(sets), "rest": rest}

    def _observed_pairs(self, least: int) -> Iterator[Block]:
        counter = self._counter
        for ranks, items, counts in counter.companions(self._items, self._items, least):
            later = self._ranks[items] > ranks
            sets = np.column_stack([self._items[ranks[later]], items[later]])
            yield {"items": sets, "count": counts[later], "rest": counter.counts[sets[:, ::-1]]}

    def grow(
        self, max_size: int, least: int, viable: Callable[[Block], Array]
    ) -> Iterator[tuple[Block, Array]]:
        """Give the candidates of each size in turn, and which of them the lattice grows by.

        Args:
            least: Candidates with a lower count are left out.
            viable: Which of a block's candidates may be extended, if they are frequent.
        """
        counter, held = self._counter, 0
        while (size := len(self.levels)) <= max_size:
            grown = []
            blocks = self._observed_pairs(least) if size == 2 and least else self.candidates(size)
            for block in blocks:
                block = select(block, block["count"] >= least) if least else block
                kept = (block["count"] >= counter.min_count) & viable(block)
                yield block, kept
                if size < max_size and kept.any():
                    grown.append((block["items"][kept], block["count"][kept]))
                    held += len(grown[-1][1])
                    counter.call.hold(held, "frequent itemsets")
            if not grown:
                return
            counter.afford(sum(len(counts) for _, counts in grown), size)
            self._add(*(np.concatenate(parts) for parts in zip(*grown, strict=True)))
