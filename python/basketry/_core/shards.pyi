from typing import final

import polars as pl
from basketry.mining.query import RuleQuery
from basketry.run.job import Job

from . import Encoded

def pack(data: Encoded, job: Job) -> bytes:
    """The baskets as `Router.route` takes them."""

@final
class Router:
    """Sends baskets to shards. Items are ranks, from the most frequent."""

    def __new__(
        cls, owners: list[int], shards: int, whole: bool, required: list[int]
    ) -> Router: ...
    def route(self, packed: bytes, ranks: list[int], job: Job) -> list[bytes]:
        """A part per shard. `ranks` has one per code: 2³² - 1 for an item to leave out."""

def gather(parts: list[bytes], codes: list[int], job: Job) -> Encoded:
    """The baskets of one shard. `codes` has the `Int32` label of each rank."""

def best_itemsets(found: pl.DataFrame, item_counts: list[int] | None, top: int) -> list[int]:
    """The positions of the best rows, in order. With `item_counts`, cosine ranks first."""

def best_rules(
    found: pl.DataFrame, options: RuleQuery, items: int, total: int, job: Job
) -> list[int]:
    """The positions of the best rules that no simpler rule among them equals, in order."""
