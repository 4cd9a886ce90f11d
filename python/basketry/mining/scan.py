"""Itemsets as a lazy frame that a running search feeds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl
from polars.io.plugins import register_io_source

from basketry import _core
from basketry.baskets import Baskets, Data, Items
from basketry.mining.itemsets import prepared
from basketry.mining.query import ItemsetQuery
from basketry.mining.why_empty import warn_empty
from basketry.run.advice import advice, explained
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.job import Job


def scan_itemsets(
    data: Data,
    *,
    kind: str = "all",
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_cosine: Threshold | None = None,
    min_all_confidence: Threshold | None = None,
    min_kulczynski: Threshold | None = None,
    min_max_confidence: Threshold | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.LazyFrame:
    """Find itemsets in bounded memory, however many there are.

    Each time the frame is collected or sunk, a search runs just ahead of Polars and gives the rows
    of the miner with these options, in its order. `head` stops it early. The options are those of
    `count_itemsets`, and `max_results`, which counts the rows found before any filter.

    Examples:
        >>> itemsets = scan_itemsets([range(60)] * 2, min_count=2, max_results=None)
        >>> itemsets.filter(pl.col("items").list.len() == 3).head(2).collect().height
        2
    """
    with prepared(**locals(), needs_threshold="scan_itemsets") as (baskets, query, _):
        schema = {
            "items": pl.List(baskets._items.schema["item"]),
            "count": pl.Int64(),
            "support": pl.Float64(),
            **{name: pl.Float64() for name, _ in query.measures},
        }

    def source(
        columns: list[str] | None, predicate: pl.Expr | None, rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        within = rows is not None and rows <= (query.max_results or 0)
        asked = replace(query, max_results=None) if within else query
        for table in _tables(baskets, asked, Job(threads, progress), pl.DataFrame(schema=schema)):
            # Polars leaves it to the source to apply the row limit, and after it the filter.
            if rows is not None:
                table = table.head(rows)
                rows -= table.height
            table = table if predicate is None else table.filter(predicate)
            yield table if columns is None else table.select(columns)
            if rows == 0:
                return

    return register_io_source(source, schema=schema)


def _tables(
    baskets: Baskets, query: ItemsetQuery, job: Job, empty: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """The parts of the result. While none is ready they are empty, so that Polars can stop."""
    found = 0
    with job, explained("itemsets", partial(advice, baskets, query, job)):
        for part, done, total in _core.mining.Scan(baskets._core, query, job.threads):
            job.tick(done, total)
            table = empty if part is None else pl.DataFrame(part)
            found += table.height
            yield table
    if not found:
        warn_empty(baskets, query, job)
