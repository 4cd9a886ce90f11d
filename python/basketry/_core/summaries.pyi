from basketry.run.job import Job

from . import Encoded, ItemLists, Table

def scatter(data: Encoded, items: list[int], job: Job) -> tuple[list[int], int, Table]:
    """Those of `items` that are scaled, their number of baskets, and their matrix as a column."""

def spatial_itemsets(
    data: Encoded, items: list[int], grid: bytes, limit: int | None, job: Job
) -> Table:
    """`grid` has a row per centre: 0 outside its cluster, 2 for its nearest items, 1 for others."""

def top_per_item(data: Encoded, top: int, limit: int | None, job: Job) -> tuple[Table, Table]:
    """`item` and `rank`, and the itemset columns of the same rows."""

def slim(
    data: Encoded,
    rounds: int | None,
    seconds: float | None,
    patience: int,
    results: int | None,
    job: Job,
) -> tuple[Table, Table, int, bool]:
    """The itemsets, their `usage`, the number of rounds, and whether the search came to its end."""

def compressed_size(data: Encoded, itemsets: ItemLists, job: Job) -> tuple[float, float]:
    """The bits with these itemsets, and with single items alone."""
