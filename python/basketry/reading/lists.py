"""Lists of items, which go straight to the core."""

from collections.abc import Iterable

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.reading.columns import as_item_lists
from basketry.run.job import Job

KEYLESS = "missing basket id"
MISSING = "missing item"
REPEATED = "repeated item"


def from_lists(column: pl.Series, job: Job) -> CodedBaskets:
    """Encode a list column. One of integers or strings is neither copied nor queried."""
    lists, nulls = as_item_lists(column).rechunk(), column.null_count()
    core, missing, repeats = _core.encode.from_lists(lists.to_frame(), job)
    return CodedBaskets(core, "lists", None, {MISSING: missing + nulls, REPEATED: repeats})


def from_iterable(baskets: Iterable[object], job: Job) -> CodedBaskets:
    """Encode Python's own collections."""
    column, missing = _core.encode.to_list_column(baskets)
    core, _, repeats = _core.encode.from_lists(pl.DataFrame(column), job)
    return CodedBaskets(core, "lists", None, {MISSING: missing, REPEATED: repeats})
