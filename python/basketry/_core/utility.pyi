from collections.abc import Sequence

import polars as pl
from basketry.mining.utility import UtilityQuery
from basketry.run.job import Job

from . import Encoded, ItemLists, Table

def high_utility_itemsets(data: Encoded, options: UtilityQuery, job: Job) -> Table: ...
def high_utility_by_group(
    data: Encoded, options: UtilityQuery, members: pl.DataFrame, min_counts: Sequence[int], job: Job
) -> tuple[Table, Table]: ...
def utility_of_each(data: Encoded, itemsets: ItemLists, job: Job) -> Table: ...
