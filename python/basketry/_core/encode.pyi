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

    def counts(self) -> Table:
        """The `count` of cells so far for each row of `labels()`."""

    def used(self) -> Table:
        """Whether each row of the last batch, a long one, has a basket and an item."""

    def describe(
        self, columns: pl.DataFrame, texts: pl.DataFrame, rows: pl.DataFrame | None, job: Job
    ) -> Table:
        """Count the `texts` that come with each item in the last batch, and give the `position` and
        `basket` of each row at which its basket or one of its `columns` changes.

        Columns are text or 64 bits wide. `rows` marks those of their rows that were in the batch.
        """

    def tallied(self, column: int) -> Table:
        """Each `item`, as a row of `labels()`, with each `text` in a column and its `rows`."""

    def finish(
        self, labels: pl.DataFrame, values: pl.DataFrame | None, job: Job
    ) -> tuple[Encoded, Table | None, Table | None, int, int]:
        """The baskets, their keys, their numbers if any basket was dropped, and the numbers of
        missing and of repeated items. Call it once.

        `labels` renames the rows of `labels()`. Equal ones merge, and null ones are missing.
        `values` has an `Int64` for each row of a long table.
        """

def from_lists(frame: pl.DataFrame, job: Job) -> tuple[Encoded, int, int]:
    """Encode a list column, and one of `Int64` values if the frame has a second.

    Also gives the numbers of missing and of repeated items.
    """

def gather(frame: pl.DataFrame, rows: int, job: Job) -> Table:
    """`rows` lists of `items`, from two `UInt32` columns: a row number and a value."""

def line_ends(text: bytes) -> tuple[int, int]:
    """The numbers of line feeds, and of carriage returns before anything but a line feed."""

def case_twins(baskets: Encoded) -> list[tuple[str, str]]:
    """Pairs of labels that differ only in letter case."""

def to_list_column(baskets: Iterable[object], keep_empty: bool = False) -> tuple[Table, int]:
    """Turn Python baskets into a list column. Also gives the number of missing items.

    Empty strings are missing, unless they are to be kept.
    """

def whole_units(amounts: pl.DataFrame, job: Job) -> tuple[Table, int]:
    """Floats as `units` of 10^-decimals, with the fewest decimals up to six that hold them."""
