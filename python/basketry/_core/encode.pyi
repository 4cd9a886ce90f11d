from collections.abc import Iterable

import polars as pl
from basketry._job import Job

from . import Encoded, Table

def from_lists(frame: pl.DataFrame, job: Job) -> tuple[Encoded, int, int]:
    """Encode a list column. Also gives the numbers of missing and of repeated items."""

def from_long(frame: pl.DataFrame, job: Job) -> tuple[Encoded, Table, int]:
    """Encode a key and an item column. Also gives the keys and the number of repeated items."""

def to_list_column(baskets: Iterable[object]) -> tuple[Table, int]:
    """Turn Python baskets into a list column. Also gives the number of missing items."""
