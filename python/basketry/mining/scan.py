"""Itemsets as a lazy frame that a running search feeds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from basketry import _core
from basketry.errors import warn
from basketry.items import Items
from basketry.mining.itemsets import ANY_KIND, KIND_AND_MEASURES
from basketry.mining.query import (
    CORRELATIONS,
    ItemsetQuery,
    correlations,
    itemset_query,
    needs_threshold,
)
from basketry.mining.search import table_of, why_empty
from basketry.run.advice import advising, nothing_found
from basketry.run.call import Call
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.job import Job
from basketry.run.miner import miner


@miner(ANY_KIND, **KIND_AND_MEASURES)
def scan_itemsets(
    call: Call,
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
    of the miner with these options, in its order. `head` stops it early. Some threshold is
    needed. `max_results` counts the rows found before any filter.

    Examples:
        >>> itemsets = scan_itemsets([range(60)] * 2, min_count=2, max_results=None)
        >>> itemsets.filter(pl.col("items").list.len() == 3).head(2).collect().height
        2
    """
    measures = correlations(min_cosine, min_all_confidence, min_kulczynski, min_max_confidence)
    needs_threshold(call, "scan_itemsets", measures)
    query = itemset_query(call, kind, None, min_size, max_size, containing, measures or None)
    schema = {
        "items": pl.List(call.baskets.items.labels.dtype),
        "count": pl.Int64(),
        "support": pl.Float64(),
        **{name: pl.Float64() for name in measures},
    }

    def source(
        columns: list[str] | None, predicate: pl.Expr | None, rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        within = rows is not None and rows <= (query.max_results or 0)
        asked = replace(query, max_results=None) if within else query
        for table in _tables(call, asked, pl.DataFrame(schema=schema)):
            # Polars leaves it to the source to apply the row limit, and after it the filter.
            if rows is not None:
                table = table.head(rows)
                rows -= table.height
            table = table if predicate is None else table.filter(predicate)
            yield table if columns is None else table.select(columns)
            if rows == 0:
                return

    return register_io_source(source, schema=schema)


def _collected(call: Call, **options: Any) -> pl.DataFrame:
    """The whole result, for the trials behind advice. They cannot wait for Polars."""
    measures = correlations(*(options[f"min_{name}"] for name in CORRELATIONS))
    sizes = options["min_size"], options["max_size"]
    query = itemset_query(
        call, options["kind"], None, *sizes, options["containing"], measures or None
    )
    return table_of(call.baskets, query, call.job)


def _tables(call: Call, query: ItemsetQuery, empty: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The parts of the result. While none is ready they are empty, so that Polars can stop."""
    found, job = 0, Job(call.job.threads, call.options["progress"])
    call = replace(call, search=_collected, job=job)
    with job, advising(call):
        for part, done, total in _core.mining.Scan(call.baskets.core, query, job.threads):
            job.tick(done, total)
            table = empty if part is None else pl.DataFrame(part)
            found += table.height
            yield table
    if not found:
        warn(nothing_found(replace(call, why_empty=partial(why_empty, call.baskets, query))))
