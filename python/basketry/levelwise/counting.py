"""Makes candidates in blocks, and counts them in the data."""

import os
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
import polars as pl

from basketry import _core
from basketry.items import Items
from basketry.levelwise.arrays import Array
from basketry.run.call import Call
from basketry.run.options import SHARED, items_or_all, whole_number

_BLOCK_ROWS = (1 << 19, 1 << 21)
_BYTES_PER_ROW, _BYTES_PER_ITEM = 64, 32
_WORTH_CHECKING = 1 << 24

DEFAULT_SUPPORT = 0.01
FREQUENT = SHARED["min_support"].meant_as(
    f"The share of the baskets that makes a pattern frequent; by default {DEFAULT_SUPPORT}."
)
NEGATE = items_or_all(
    "The items that may be absent, however rare, or `True` for all. By default the frequent ones."
)
PAIR_OR_MORE = whole_number("The most items of a result.", least=2)


class Counter:
    """Counts in the baskets of one call. Items are codes."""

    def __init__(self, call: Call) -> None:
        self.call, self.baskets, self.job = call, call.baskets, call.job
        self.n, self.min_count = len(call.baskets), call.min_count or 1
        # The number of baskets that makes an itemset frequent, before it is rounded up.
        self.threshold = call.threshold or Fraction(1)

    @cached_property
    def counts(self) -> Array:
        """The count of each item."""
        return self.baskets.items.counts.to_numpy()

    def counts_of(self, sets: Array) -> Array:
        """The counts of the items of itemsets, laid out so that products along a row are fast."""
        return self.counts.take(sets.T).T

    @cached_property
    def frequent(self) -> Array:
        """The frequent items, rarest first. Itemsets that start with rare items are cheapest."""
        items = np.flatnonzero(self.counts >= self.min_count)
        return items[np.argsort(self.counts[items], kind="stable")]

    def negatable(self, negate: Items | bool) -> Array:
        """The items that the option `negate` allows to be absent, in label order."""
        codes = range(len(self.counts)) if negate is True else self.call.codes("negate", negate)
        return np.sort(np.array(codes, np.int64))

    def afford(self, rows: int, width: int) -> None:
        """Stop unless there is memory to sort and join this many rows of `width` items."""
        if (size := rows * (_BYTES_PER_ROW + _BYTES_PER_ITEM * width)) > _WORTH_CHECKING:
            _core.negative.afford(size, self.job)

    @property
    def block_rows(self) -> int:
        """How many candidates are made at once. Tests set it by `BASKETRY_BLOCK_ROWS`."""
        if forced := os.environ.get("BASKETRY_BLOCK_ROWS"):
            return int(forced)
        # Each block costs a pass over the data, so more data gets larger blocks.
        return min(max(self.baskets.core.n_cells, _BLOCK_ROWS[0]), _BLOCK_ROWS[1])

    def join(
        self, starts: Array | int, stops: Array, width: int = 2
    ) -> Iterator[tuple[Array, Array]]:
        """Pair each row `i` with every number in `range(starts[i], stops[i])`, in blocks.

        They are to become candidates of `width` items.
        """
        sizes = np.maximum(stops - starts, 0)
        self.call.foresee(sizes.sum(dtype=float))
        ends = sizes.cumsum()
        total = int(sizes.sum())
        for low in range(0, total, self.block_rows):
            self.job.tick(low, total)
            high = min(low + self.block_rows, total)
            self.afford(high - low, width)
            first, last = np.searchsorted(ends, [low, high - 1], "right")
            rows = np.arange(first, last + 1)
            taken = np.diff(np.minimum(ends[rows], high), prepend=low)
            yield rows.repeat(taken), np.arange(low, high) + (stops - ends)[rows].repeat(taken)

    def count(self, *present: Array, absent: Sequence[Array] = ()) -> Array:
        """For each row, the baskets with all its `present` items and none of its `absent` ones.

        Successive rows that differ only in the last of these columns are counted at once.
        """
        return self.count_signed([*((it, False) for it in present), *((it, True) for it in absent)])

    def count_signed(self, parts: Sequence[tuple[Array, bool]]) -> Array:
        """As `count`, for columns in any order, each with whether its items must be absent."""
        found = _core.negative.count(self.baskets.core, *_queries(parts), self.job)
        return pl.DataFrame(found).to_series().to_numpy()

    def companions(
        self, present: Array, among: Array, least: int, absent: Sequence[Array] = ()
    ) -> Iterator[tuple[Array, Array, Array]]:
        """In blocks: a row, another item `among` these, and how many of the row's baskets hold it.

        Only counts of at least `least` are given, so no time goes to items that never come along.
        """
        queries, signs = _queries([(present, False), *((it, True) for it in absent)])
        limits, start = (min(least, self.n + 1), self.block_rows), 0
        while start < len(queries):
            self.job.tick(start, len(queries))
            rest = queries[start : start + self.block_rows]
            done, found = _core.negative.companions(
                self.baskets.core, rest, signs, among, limits, self.job
            )
            rows, items, counts = (column.to_numpy() for column in pl.DataFrame(found))
            yield start + rows, items, counts
            start += done


def _queries(parts: Sequence[tuple[Array, bool]]) -> tuple[Array, list[bool]]:
    signs = [sign for items, sign in parts for _ in range(items.shape[1] if items.ndim > 1 else 1)]
    return np.ascontiguousarray(np.column_stack([items for items, _ in parts])), signs
