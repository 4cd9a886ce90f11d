"""Deals the items out to the shards, and sends each shard its baskets."""

import heapq
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pyspark import RDD
from pyspark.sql import Row

from basketry import _core
from basketry.run.job import Job
from basketry.spark.catalogue import Catalogue
from basketry.spark.run import Found, Output, Run, SourceChanged, grouped, paged, reporting_errors
from basketry.spark.source import from_bytes, task_job

# By default there are enough shards for each to get about this many item occurrences at most.
SHARD_CELLS = 50_000_000
# A task costs a tenth of a second to start, so further small shards share tasks.
_TASKS_PER_CORE = 4
_NO_RANK = 2**32 - 1


@dataclass(frozen=True)
class Tally:
    """What routing met in a partition: its baskets, and a checksum of its item counts."""

    baskets: int
    checksum: int


# What a shard is sent: packed baskets, and the tally of every partition.
Part: TypeAlias = bytes | Tally


@dataclass(frozen=True)
class Plan:
    """Which shard owns which item. The items in use have ranks, from the most frequent."""

    total: int
    shards: int
    tasks: int
    threads: int | None
    # Whether shards need whole baskets, and not just the part from their first item on.
    whole: bool
    # By code.
    counts: NDArray[np.int64]
    ranks: NDArray[np.int64]
    # By rank.
    labels: pl.Series
    codes: NDArray[np.int64]
    owners: NDArray[np.int64]
    # Arbitrary factors of the counts in a checksum.
    weights: NDArray[np.uint64]
    # The codes of the items that a basket must hold to matter.
    required: Sequence[int]

    @classmethod
    def of(
        cls,
        run: Run,
        catalogue: Catalogue,
        min_count: int,
        excluding: Sequence[int],
        *,
        whole: bool,
        required: Sequence[int] = (),
    ) -> Self:
        counts, total = catalogue.counts, len(catalogue)
        used = counts >= min_count
        used[list(excluding)] = False
        if not used[list(required)].all():
            used[:] = False
        codes = np.flatnonzero(used)
        codes = codes[np.argsort(counts[codes], kind="stable")[::-1]]
        ranks = np.full(len(counts), _NO_RANK)
        ranks[codes] = np.arange(len(codes))

        own = counts[codes].astype(float)
        # How many later items of the search a basket holds, on average.
        later = (own.cumsum() - own) / max(total, 1)
        cells = own * (1 + (later.max(initial=0) if whole else later))
        needed = math.ceil(cells.sum() / SHARD_CELLS) if own.sum() > SHARD_CELLS else 1
        shards = run.shards or max(needed, run.source.cores)
        # Required items head every result, so there is no first item to split by.
        shards = 1 if required else max(1, min(shards, len(codes)))
        tasks = min(shards, max(needed, _TASKS_PER_CORE * run.source.cores))
        owners = _deal(cells * (1 + later), shards)
        labels = catalogue.items.labels.gather(codes)
        return cls(
            total=total,
            shards=shards,
            tasks=tasks,
            threads=run.threads,
            whole=whole,
            counts=counts,
            ranks=ranks,
            labels=labels,
            codes=codes,
            owners=owners,
            weights=np.random.default_rng(0).integers(2**64, size=len(codes), dtype=np.uint64),
            required=required,
        )

    def routed(self, run: Run) -> "RDD[tuple[int, Part]]":
        """Each part with the number of the shard that needs it."""
        return run.chunks.mapPartitions(self._route)

    def _route(self, chunks: Iterable[Row]) -> Iterator[tuple[int, Part]]:
        if not len(self.codes):
            return
        required = self.ranks[list(self.required)].tolist()
        router = _core.shards.Router(self.owners.tolist(), self.shards, self.whole, required)
        known = self.labels.alias("item").to_frame().with_row_index("rank")
        baskets = checksum = 0
        for chunk in chunks:
            items = from_bytes(chunk.items).join(known, "item", "left", maintain_order="left")
            ranks = items["rank"].fill_null(_NO_RANK).to_numpy()
            parts = router.route(bytes(chunk.packed), ranks.tolist(), task_job(1))
            yield from ((shard, part) for shard, part in enumerate(parts) if part)
            used = ranks != _NO_RANK
            baskets += chunk.baskets
            checksum += _checksum(items["count"].to_numpy()[used], self.weights[ranks[used]])
        yield from ((shard, Tally(baskets, checksum)) for shard in range(self.shards))

    def gather(self, parts: Sequence[Part], job: Job) -> _core.Encoded:
        """The baskets of a shard, with codes as their labels."""
        tallies = [part for part in parts if isinstance(part, Tally)]
        baskets = sum(tally.baskets for tally in tallies)
        checksum = sum(tally.checksum for tally in tallies) % 2**64
        if (baskets, checksum) != (self.total, _checksum(self.counts[self.codes], self.weights)):
            raise SourceChanged(
                "Spark had to read the baskets again, and they had changed. Write them to files "
                "or checkpoint them first."
            )
        # Parts arrive in any order, and a retried task must give the same rows in the same one.
        packed = sorted(part for part in parts if isinstance(part, bytes))
        return _core.shards.gather(packed, self.codes.tolist(), job)

    def search(
        self, run: Run, mine: Callable[["Shard"], pl.DataFrame], columns: list[str]
    ) -> Found:
        """Run `mine` on every shard."""
        task = partial(reporting_errors, partial(self._search, mine))
        return run.compute(grouped(self.routed(run), self.tasks).flatMap(task), columns)

    def _search(
        self, mine: Callable[["Shard"], pl.DataFrame], sent: tuple[int, list[Part]]
    ) -> Output:
        (number, parts), job, started = sent, task_job(self.threads), time.process_time()
        baskets = self.gather(parts, job)
        if received := sum(len(part) for part in parts if isinstance(part, bytes)):
            codes = pl.DataFrame(baskets.items())["item"].to_numpy()
            owned = self.owners[self.ranks[codes]] == number
            core = baskets.as_shard(self.counts[codes].tolist(), self.total, owned.tolist())
            table = mine(Shard(core, codes, job))
            yield from paged(table, received, time.process_time() - started)


@dataclass(frozen=True)
class Shard:
    """The baskets of one task. Their labels are the plan's `codes`, in ascending order."""

    baskets: _core.Encoded
    codes: NDArray[np.int32]
    job: Job

    def local(self, codes: Sequence[int]) -> list[int]:
        """The shard's own codes of those of the items that it holds."""
        found: list[int] = np.flatnonzero(np.isin(self.codes, codes)).tolist()
        return found


def _checksum(counts: NDArray[np.int64], weights: NDArray[np.uint64]) -> int:
    """The weighted sum, modulo 2^64, so that those of the partitions add up to the whole's."""
    return int((counts.astype(np.uint64) * weights).sum())


def _deal(work: NDArray[np.float64], shards: int) -> NDArray[np.int64]:
    """The owner of each item. The largest piece of work goes to the shard with the least so far."""
    loads = [(0.0, shard) for shard in range(shards)]
    owners = np.empty(len(work), np.int64)
    order = np.argsort(-work, kind="stable")
    for item, amount in zip(order.tolist(), work[order].tolist(), strict=True):
        load, shard = loads[0]
        owners[item] = shard
        heapq.heapreplace(loads, (load + amount, shard))
    return owners
