from typing import final

import polars as pl
from basketry.run.job import Job
from basketry.shop import Shop

from . import chance as chance
from . import encode as encode
from . import measures as measures
from . import mining as mining
from . import negative as negative
from . import recommend as recommend
from . import sequences as sequences
from . import shards as shards
from . import summaries as summaries
from . import utility as utility

VERSION: str

def cpu() -> str:
    """The vector instructions in use."""

@final
class Table:
    """Columns that `polars.DataFrame` takes without a copy."""

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object: ...

@final
class Encoded:
    """Baskets of item codes. Codes number the labels in ascending order."""

    def __len__(self) -> int: ...
    @property
    def n_items(self) -> int: ...
    @property
    def n_cells(self) -> int: ...
    def items(self) -> Table:
        """`item` and `count`, a row per code."""

    def sizes(self) -> Table:
        """`size`, a row per basket."""

    def rows(self, job: Job) -> Table:
        """`items`, a sorted list per basket."""

    def coded(self) -> Encoded:
        """The same baskets, uncopied, with the codes as their labels."""

    def without(self, items: list[int], job: Job) -> Encoded:
        """The same baskets less these items."""

    def take(self, positions: pl.DataFrame, job: Job) -> Encoded:
        """The baskets at the positions in a `UInt32` column."""

    @property
    def has_values(self) -> bool: ...
    def item_values(self) -> Table | None:
        """The summed `value` of each item."""

    def values(self, job: Job) -> Table | None:
        """`values`, a list per basket in the order of `rows`."""

    def as_shard(self, counts: list[int], total: int, owned: list[bool]) -> Encoded:
        """These baskets as a shard of larger data; see `basketry_core::Baskets::into_shard`."""

    def holding(self, items: list[int], job: Job) -> Table:
        """The `position` of each basket that holds all these codes."""

    def count(self, present: ItemLists, absent: ItemLists | None, job: Job) -> Table:
        """The `count` of baskets with all of each `present` list and none of its `absent` one."""

@final
class ItemLists:
    """Lists of item codes: itemsets, or one side of some rules. See `basketry.item_lists`."""

    def __new__(cls, lists: pl.DataFrame) -> ItemLists:
        """From one column of lists of 32-bit codes."""

    @staticmethod
    def recoded(rows: Encoded, codes: list[int | None], job: Job) -> ItemLists:
        """The rows, with `codes[item]` for each item. `None` stands for an unknown one."""

    def __len__(self) -> int: ...

def sample(
    products: pl.DataFrame, shop: Shop, baskets: int, seed: int, job: Job
) -> tuple[Encoded, Table]:
    """The baskets, customer by customer, and whether each is its customer's `first`."""
