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
from typing import Self, TypeVar

import polars as pl
import pyarrow as pa
from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame, types
from pyspark.sql.pandas.types import to_arrow_type

from basketry.errors import TooManyResults
from basketry.spark.source import Source, from_bytes, to_bytes

T = TypeVar("T")

_PAGE_ROWS = 1 << 16
_log = logging.getLogger("basketry.spark")


@dataclass(frozen=True)
class Report:
    """What a shard tells the driver."""

    rows: int = 0
    # The bytes of baskets that the shard was sent, and the time that its search took.
    received: int = 0
    seconds: float = 0
    error: TooManyResults | MemoryError | None = None


# A task of a search puts out a report, and its results as pages: tables of codes, as bytes.
Output = Iterator[Report | bytes]


def paged(table: pl.DataFrame, received: int = 0, seconds: float = 0) -> Output:
    yield Report(table.height, received, seconds)
    yield from map(to_bytes, table.iter_slices(_PAGE_ROWS))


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
        return outputs.flatMap(lambda output: [output] if isinstance(output, bytes) else [])

    def within(self, max_results: int | None) -> Self:
        """Raise if the shards have too many results between them."""
        if max_results is not None and self.rows > max_results:
            raise TooManyResults(f"There are more than {max_results:,} results.")
        return self


class Run:
    """One call. On exit it frees all that the executors hold for it, except its result."""

    def __init__(self, source: Source, shards: int | None, threads: int | None) -> None:
        self.source, self.shards, self.threads = source, shards, threads
        self.spark = source.frame.sparkSession
        self.cores = self.spark.sparkContext.defaultParallelism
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
        reports = held.flatMap(lambda it: [it] if isinstance(it, Report) else []).collect()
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

    def finish(self, found: Found, labels: pl.Series) -> DataFrame:
        """The result as a DataFrame, with the label of each code."""
        self._held.remove(found.held)
        label_type = self.source.label_type
        schema = types.StructType()
        for name in found.columns:
            schema.add(name, _type_of(name, label_type))
        pages = self.spark.createDataFrame(found.pages().map(lambda page: (page,)), "page binary")
        known = labels.to_arrow().cast(to_arrow_type(label_type))
        return pages.mapInArrow(partial(_labelled, known), schema)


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


def _type_of(column: str, label_type: types.DataType) -> types.DataType:
    if column in ("items", "antecedent", "consequent"):
        return types.ArrayType(label_type)
    return types.LongType() if column.endswith(("count", "total")) else types.DoubleType()


def _labelled(labels: pa.Array, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    def label(column: pa.Array) -> pa.Array:
        if not pa.types.is_large_list(column.type):
            return column
        return pa.ListArray.from_arrays(column.offsets.cast(pa.int32()), labels.take(column.values))

    for page in (page for batch in batches for page in batch["page"]):
        for codes in pa.ipc.open_stream(page.as_buffer()):
            yield pa.record_batch([label(column) for column in codes.columns], codes.schema.names)
