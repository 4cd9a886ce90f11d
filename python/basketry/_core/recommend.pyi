from typing import Self, final

import polars as pl
from basketry.run.job import Job

from . import Encoded, ItemLists, Table

def by_rules(
    data: Encoded,
    antecedents: ItemLists,
    consequents: ItemLists,
    offered: pl.DataFrame,
    scores: pl.DataFrame,
    top: int,
    job: Job,
) -> Table:
    """The best items for each basket. `basket` holds positions.

    The antecedents have the codes of `data`. The consequents' codes are rows of `offered`, which
    has each item's label and its code in `data`, if any. `scores` has each rule's score, and the
    merit to rank it by.
    """

def from_history(
    data: Encoded,
    columns: pl.DataFrame,
    order: pl.DataFrame,
    carts: ItemLists,
    customers: pl.DataFrame | None,
    top: int,
    job: Job,
) -> Table:
    """The best items for each cart. `columns` and `order` are those of a `Timeline`."""

def backtest(
    data: Encoded,
    columns: pl.DataFrame,
    order: pl.DataFrame,
    earlier: int,
    top: int,
    seed: int,
    job: Job,
) -> tuple[int, list[tuple[int, float, int]]]:
    """The number of carts, and for each method its hits, reciprocal ranks and carts served."""

@final
class Subsets:
    """A table of distinct itemsets. Each frame is one `UInt32` column."""

    def __new__(cls, sizes: pl.DataFrame, codes: pl.DataFrame, job: Job) -> Self: ...
    def splits(self, wholes: pl.DataFrame, job: Job) -> Table:
        """The rows `whole`, `antecedent` and `consequent` of each split of these rows.

        Raises `KeyError` with the codes of a part that is no row.
        """
