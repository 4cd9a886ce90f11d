"""Itemsets that a user passes in, as the core takes them."""

import polars as pl

from basketry._core import ItemLists
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.items import ItemCoding
from basketry.reading.encode import encode
from basketry.reading.options import Options
from basketry.run.job import Job
from basketry.schemas import refuse_categories, refuse_negated

_AS_LISTS = Options(layout="lists")


def encode_itemsets(itemsets: object, job: Job) -> CodedBaskets:
    """A basket per itemset, in order, from lists of items or a table with an `items` column."""
    if isinstance(itemsets, CodedBaskets):
        return itemsets
    if isinstance(itemsets, pl.DataFrame) and "items" in itemsets.columns:
        refuse_negated(itemsets, "this function")
        refuse_categories(itemsets, "This function")
        itemsets = itemsets["items"]
    if isinstance(itemsets, pl.Series) and itemsets.has_nulls():
        raise InputError(f"Itemset {itemsets.is_null().arg_max()} is null, not a list of items.")
    if isinstance(itemsets, pl.Series) and itemsets.dtype == pl.String and len(itemsets):
        raise InputError(f"Itemset 0 is {itemsets[0]!r}, not a list of items. Wrap each in a list.")
    return encode(itemsets, job, _AS_LISTS)


def item_lists(itemsets: object, items: ItemCoding, job: Job) -> ItemLists:
    """Itemsets in the codes of `items`."""
    own = encode_itemsets(itemsets, job)
    return ItemLists.recoded(own.core, items.recode(own.items), job)


def code_lists(codes: pl.Series) -> ItemLists:
    """Itemsets that are lists of distinct codes already. -1 stands for an unknown item."""
    return ItemLists(codes.cast(pl.List(pl.Int32)).rechunk().to_frame())


def count_matching(baskets: CodedBaskets, present: object, absent: object, job: Job) -> pl.Series:
    """Count the baskets with all of each `present` itemset and, unless `absent` is `None`, none of
    its `absent` one."""
    lacking = None if absent is None else item_lists(absent, baskets.items, job)
    counts = baskets.core.count(item_lists(present, baskets.items, job), lacking, job)
    return pl.DataFrame(counts).to_series()
