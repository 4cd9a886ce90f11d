from typing import Self, final

import polars as pl
from basketry.run.job import Job

from . import Encoded, Table

def by_rules(
    data: Encoded,
    antecedents: tuple[Encoded, list[int | None]],
    consequents: tuple[Encoded, list[int | None]],
    scores: pl.DataFrame,
    top: int,
    job: Job,
) -> Table:
    """`scores` has each rule's score, and the merit to rank it by. `basket` holds positions."""

@final
class Subsets:
    """A table of distinct itemsets. Each frame is one `UInt32` column."""

    def __new__(cls, sizes: pl.DataFrame, codes: pl.DataFrame, job: Job) -> Self: ...
    def splits(self, wholes: pl.DataFrame, job: Job) -> Table:
        """The rows `whole`, `antecedent` and `consequent` of each split of these rows.

        Raises `KeyError` with the codes of a part that is no row.
        """
