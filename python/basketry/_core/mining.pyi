from collections.abc import Sequence
from typing import Self, final

import polars as pl
from basketry.mining.query import ItemsetQuery, RuleQuery
from basketry.run.job import Job

from . import Encoded, ItemLists, Table

@final
class Scan:
    """A running search. Each step gives a table, if one is ready, and the progress."""

    def __new__(cls, data: Encoded, options: ItemsetQuery, threads: int | None) -> Self: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> tuple[Table | None, int, int]: ...

def itemsets(data: Encoded, options: ItemsetQuery, job: Job) -> Table: ...
def count_itemsets(data: Encoded, options: ItemsetQuery, job: Job) -> tuple[int, int]:
    """The number of itemsets and, for correlated ones, of nodes whose measure was computed."""

def expand_closed(
    closed: Encoded, counts: pl.DataFrame, total: int, limit: int | None, job: Job
) -> Table: ...
def rules(
    data: Encoded,
    options: RuleQuery,
    itemsets: ItemLists | None,
    job: Job,
) -> Table: ...
def itemsets_by_group(
    data: Encoded, options: ItemsetQuery, members: pl.DataFrame, min_counts: Sequence[int], job: Job
) -> tuple[Table, Table]:
    """The rows of all groups, and the `group` of each. `members` has lists of basket positions."""

def rules_by_group(
    data: Encoded, options: RuleQuery, members: pl.DataFrame, min_counts: Sequence[int], job: Job
) -> tuple[Table, Table]: ...
