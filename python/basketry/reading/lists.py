"""What a `Baskets` holds, and the shortest ways to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from basketry import _core
from basketry.reading.columns import as_item_lists
from basketry.run.job import Job

MISSING = "missing item"
REPEATED = "repeated item"


@dataclass(frozen=True)
class Contents:
    """What a `Baskets` holds. Without `ids`, baskets are numbered from 0."""

    core: _core.Encoded
    source: str
    ids: pl.Series | None = None
    dropped: dict[str, int] = field(default_factory=dict)


def from_lists(column: pl.Series, job: Job) -> Contents:
    """Encode a list column. One of integers or strings is neither copied nor queried."""
    lists, nulls = as_item_lists(column).rechunk(), column.null_count()
    core, missing, repeats = _core.encode.from_lists(lists.to_frame(), job)
    return Contents(core, "lists", None, {MISSING: missing + nulls, REPEATED: repeats})


def from_iterable(baskets: Iterable[object], job: Job) -> Contents:
    """Encode Python's own collections."""
    column, missing = _core.encode.to_list_column(baskets)
    core, _, repeats = _core.encode.from_lists(pl.DataFrame(column), job)
    return Contents(core, "lists", None, {MISSING: missing, REPEATED: repeats})
