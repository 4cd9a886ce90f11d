"""What all these miners share: the frequent items, counts from the data, and the limits."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import polars as pl

from basketry import _core
from basketry.baskets import Baskets
from basketry.errors import TooManyResults
from basketry.levelwise.arrays import Array, np
from basketry.run.job import Job

# Candidates are made and judged a block at a time, so they cost time but no memory.
_CANDIDATES_PER_RESULT = 100
_BLOCK_ROWS = (1 << 19, 1 << 21)


class TooMuchWork(TooManyResults):
    """A step on the way to the result is too large, however small the result may be."""


@dataclass(frozen=True)
class Study:
    """One call's baskets, support threshold and limit. Items are codes."""

    baskets: Baskets
    # The number of baskets that makes an itemset frequent, before it is rounded up.
    threshold: Fraction
    limit: int | None
    # How many rows a step on the way may hold.
    room: int | None
    # What the results are called.
    what: str
    job: Job

    @property
    def n(self) -> int:
        return len(self.baskets)

    @property
    def min_count(self) -> int:
        return max(1, math.ceil(self.threshold))

    @cached_property
    def counts(self) -> Array:
        """The count of each item."""
        return self.baskets._items["count"].to_numpy()

    def counts_of(self, sets: Array) -> Array:
        """The counts of the items of itemsets, laid out so that products along a row are fast."""
        return self.counts.take(sets.T).T

    @cached_property
    def frequent(self) -> Array:
        """The frequent items, rarest first. Itemsets that start with rare items are cheapest."""
        items = np.flatnonzero(self.counts >= self.min_count)
        return items[np.argsort(self.counts[items], kind="stable")]

    @property
    def _block_rows(self) -> int:
        # Each block costs a pass over the data, so more data gets larger blocks.
        return min(max(self.baskets._core.n_cells, _BLOCK_ROWS[0]), _BLOCK_ROWS[1])

    def too_many(self) -> TooManyResults:
        return TooManyResults(f"There are more than {self.limit:,} {self.what}.")

    def too_much(self, steps: str) -> TooMuchWork:
        return TooMuchWork(f"Finding the {self.what} takes more than {self.room:,} {steps}.")

    def admit(self, results: int) -> None:
        """Stop if these are too many results."""
        if self.limit is not None and results > self.limit:
            raise self.too_many()

    def hold(self, rows: int, steps: str) -> None:
        """Stop if these are too many rows for a step on the way."""
        if self.room is not None and rows > self.room:
            raise self.too_much(steps)

    def foresee(self, candidates: float) -> None:
        """Stop if these are too many candidates to judge."""
        most = 2**62 if self.room is None else min(2**62, _CANDIDATES_PER_RESULT * self.room)
        if candidates > most:
            raise TooMuchWork(
                f"Finding the {self.what} takes {candidates:,.0f} candidates; "
                f"the limit is {most:,}."
            )

    def join(self, starts: "Array | int", stops: Array) -> Iterator[tuple[Array, Array]]:
        """Pair each row `i` with every number in `range(starts[i], stops[i])`, in blocks."""
        sizes = np.maximum(stops - starts, 0)
        self.foresee(sizes.sum(dtype=float))
        ends = sizes.cumsum()
        total = int(sizes.sum())
        for low in range(0, total, self._block_rows):
            self.job.tick(low, total)
            high = min(low + self._block_rows, total)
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
        found = _core.negative.count(self.baskets._core, *_queries(parts), self.job)
        return pl.DataFrame(found).to_series().to_numpy()

    def companions(
        self, present: Array, among: Array, least: int, absent: Sequence[Array] = ()
    ) -> Iterator[tuple[Array, Array, Array]]:
        """In blocks: a row, another item `among` these, and how many of the row's baskets hold it.

        Only counts of at least `least` are given, so no time goes to items that never come along.
        """
        queries, signs = _queries([(present, False), *((it, True) for it in absent)])
        limits, start = (min(least, self.n + 1), self._block_rows), 0
        while start < len(queries):
            self.job.tick(start, len(queries))
            rest = queries[start : start + self._block_rows]
            done, found = _core.negative.companions(
                self.baskets._core, rest, signs, among, limits, self.job
            )
            rows, items, counts = (column.to_numpy() for column in pl.DataFrame(found))
            yield start + rows, items, counts
            start += done


def _queries(parts: Sequence[tuple[Array, bool]]) -> tuple[Array, list[bool]]:
    signs = [sign for items, sign in parts for _ in range(items.shape[1] if items.ndim > 1 else 1)]
    return np.ascontiguousarray(np.column_stack([items for items, _ in parts])), signs
