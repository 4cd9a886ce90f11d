from typing import Self, final

import polars as pl
from basketry.mining.query import RuleQuery
from basketry.run.job import Job
from basketry.sequences.patterns import PatternQuery
from basketry.sequences.times import Limits

from . import Encoded, Table

@final
class Ordered:
    """Baskets in order, by sequence and time.

    `places` has each basket's sequence, an integer or string, and its `Int64` time, with no nulls.
    There are `at_least` this many sequences: those with no basket count too.
    """

    def __new__(cls, data: Encoded, places: pl.DataFrame, at_least: int, job: Job) -> Self: ...
    def __len__(self) -> int: ...
    @property
    def n_baskets(self) -> int: ...
    @property
    def n_cells(self) -> int: ...
    def items(self) -> Table:
        """`item` and its `count` of sequences, a row per code."""

    def sizes(self) -> Table:
        """Each `sequence` that was given a basket, and its `size` in items."""

    def rows(self, job: Job) -> Table:
        """`sequence`, `time` and `items`, a row per basket that is not empty."""

    def patterns(self, options: PatternQuery, job: Job) -> Table: ...
    def rules(self, options: RuleQuery, limits: Limits, job: Job) -> Table:
        """The columns are named as those of association rules."""
