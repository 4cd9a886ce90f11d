from collections.abc import Iterable
from typing import Self, final

import polars as pl
from basketry.run.job import Job

from . import Encoded, Table

@final
class Builder:
    """Encodes batches like `like`: any key columns, then a column of items or of lists of them.

    Keys and items are integers or strings. `trim` removes the spaces around strings.
    """

    def __new__(cls, like: pl.DataFrame, trim: bool) -> Self: ...
    @property
    def keyless(self) -> int:
        """The rows that were left out because their key, or a part of it, was missing."""

    def push(self, frame: pl.DataFrame, job: Job) -> None: ...
    def labels(self) -> Table:
        """Each distinct `item` so far."""

    def finish(self, labels: pl.DataFrame, job: Job) -> tuple[Encoded, Table | None, int, int]:
        """The baskets, their keys, and the numbers of missing and of repeated items. Call it once.

        `labels` renames the rows of `labels()`. Equal ones merge, and null ones are missing.
        """

def from_lists(frame: pl.DataFrame, job: Job) -> tuple[Encoded, int, int]:
    """Encode a list column. Also gives the numbers of missing and of repeated items."""

def gather(frame: pl.DataFrame, rows: int, job: Job) -> Table:
    """`rows` lists of `items`, from two `UInt32` columns: a row number and a value."""

def case_twins(baskets: Encoded) -> list[tuple[str, str]]:
    """Pairs of labels that differ only in letter case."""

def to_list_column(baskets: Iterable[object]) -> tuple[Table, int]:
    """Turn Python baskets into a list column. Also gives the number of missing items."""
