"""The RDDs of one call, and their way out as a DataFrame.

They are RDDs, not cached DataFrames, because Spark frees a persisted RDD by itself once nothing
refers to it, and rebuilds a lost partition from the shuffle before it.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar, cast

import polars as pl
from pyspark import RDD, StorageLevel

from basketry.errors import TooManyResults
from basketry.spark.source import Source, from_bytes, to_bytes

T = TypeVar("T")

_PAGE_ROWS = 1 << 16
_log = logging.getLogger("basketry.spark")


class SourceChanged(RuntimeError):
    """A second reading of the source gave other baskets than the first."""


@dataclass(frozen=True)
class Report:
    """What a shard tells the driver."""

    rows: int = 0
    # The bytes of baskets that the shard was sent, and the time that its search took.
    received: int = 0
    seconds: float = 0
    error: Exception | None = None


# A task of a search puts out a report, and its results as pages: tables of codes, as bytes.
Output = Iterator[Report | bytes]


def paged(table: pl.DataFrame, received: int = 0, seconds: float = 0) -> Output:
    yield Report(table.height, received, seconds)
    yield from map(to_bytes, table.iter_slices(_PAGE_ROWS))


def reporting_errors(task: Callable[[T], Output], work: T) -> Output:
    """Were they raised in the task, Spark would retry it, and then hide their type."""
    try:
        yield from task(work)
    except (TooManyResults, MemoryError, SourceChanged) as error:
        yield Report(error=error)


def _page_of(output: Report | bytes) -> list[bytes]:
    if isinstance(output, bytes):
        return [output]
    if output.error is not None:
        # Spark has rebuilt a lost result after the call, so the driver reads no report.
        raise output.error
    return []


@dataclass(frozen=True)
class Found:
    """Results that the executors hold. `columns` are those of the pages."""

    held: "RDD[Report | bytes]"
    rows: int
    columns: list[str]

    def __len__(self) -> int:
        return self.rows

    def pages(self, tasks: int | None = None) -> "RDD[bytes]":
        """The pages, by default in no more tasks than they can keep busy."""
        outputs = self.held.coalesce(tasks or max(1, math.ceil(self.rows / _PAGE_ROWS)))
        return outputs.flatMap(_page_of)

    def within(self, max_results: int | None) -> Self:
        """Raise if the shards have too many results between them."""
        if max_results is not None and self.rows > max_results:
            raise TooManyResults(f"There are more than {max_results:,} results.")
        return self


class Run:
    """One call. On exit it frees all that the executors hold for it, except its result."""

    def __init__(self, source: Source, shards: int | None, threads: int | None) -> None:
        self.source, self.shards, self.threads = source, shards, threads
        self._held: list[RDD[object]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for rdd in self._held:
            rdd.unpersist()

    def read(self) -> None:
        """Set up `chunks`, so that the source is scanned once."""
        self.chunks = self._hold(self.source.chunks(self.threads))

    def _hold(self, rdd: "RDD[T]") -> "RDD[T]":
        self._held.append(rdd.persist(StorageLevel.MEMORY_AND_DISK))
        return rdd

    def compute(self, outputs: "RDD[Report | bytes]", columns: list[str]) -> Found:
        """Run the tasks, keep their pages on the executors, and raise the first error reported."""
        held = self._hold(outputs)
        reports = cast(list[Report], held.filter(lambda out: isinstance(out, Report)).collect())
        if received := sum(report.received for report in reports):
            _log.info(
                "%d shards received %d bytes; the slowest searched for %.2f s of %.2f s in all",
                len(reports),
                received,
                max(report.seconds for report in reports),
                sum(report.seconds for report in reports),
                extra={"reports": reports},
            )
        for report in reports:
            if report.error is not None:
                raise report.error
        return Found(held, sum(report.rows for report in reports), columns)

    def merge(self, found: Found, best: Callable[[pl.DataFrame], list[int]]) -> Found:
        """The rows that `best` picks from all of `found`, in one task."""
        merged = found.pages(tasks=1).mapPartitions(partial(_merged, best))
        return self.compute(merged, found.columns)

    def keep(self, found: Found) -> None:
        """Let a result outlive the call."""
        self._held.remove(found.held)


def grouped(pairs: "RDD[tuple[int, T]]", tasks: int) -> "RDD[tuple[int, list[T]]]":
    """Each key with its values. The keys are dealt to the tasks in turn."""
    return pairs.partitionBy(tasks, int).mapPartitions(_groups)


def _groups(pairs: Iterable[tuple[int, T]]) -> Iterator[tuple[int, list[T]]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return ((key, groups.pop(key)) for key in sorted(groups))


def _merged(best: Callable[[pl.DataFrame], list[int]], pages: Iterable[bytes]) -> Output:
    if tables := list(map(from_bytes, pages)):
        table = pl.concat(tables).rechunk()
        yield from paged(table[best(table)])
