"""What given itemsets are worth in baskets that have values."""

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.item_lists import item_lists
from basketry.run.job import Job


def needs_values(baskets: CodedBaskets, function: str) -> None:
    """Refuse baskets that do not know what their items are worth."""
    if not baskets.core.has_values:
        raise InputError(
            f"{function} needs the value of each item in each basket, and these baskets have none. "
            "Read a table with a row per basket and item, and name its column of amounts with "
            "value=, or its unit prices with price= and its quantities with quantity=."
        )


def utility_of(baskets: CodedBaskets, itemsets: object, job: Job) -> pl.Series:
    """The value of each itemset's items in the baskets that hold them all."""
    needs_values(baskets, "utility")
    lists = item_lists(itemsets, baskets.items, job)
    units = pl.DataFrame(_core.utility.utility_of_each(baskets.core, lists, job)).to_series()
    return baskets.as_money(units)
