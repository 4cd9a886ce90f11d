"""The value of what a rule's baskets hold of its items."""

from collections.abc import Mapping

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.items import Label
from basketry.measures.recount import Recount, per_item


def utility(recount: Recount, item_values: Mapping[Label, float] | pl.DataFrame) -> pl.Expr:
    """The `utility` of the rules, over a table with their `count`."""
    values = _table(item_values)
    if "basket" in values.columns:
        return pl.lit(_revenues(recount, values))
    values = values.unique(maintain_order=True)
    if len(twice := values["item"].filter(values["item"].is_duplicated())):
        raise InputError(
            f"item_values has several values for {twice[0]!r}. Give one, or add the column basket."
        )
    sums = [per_item(side, _prices(side, values), recount.job).list.sum() for side in recount.sides]
    return pl.col("count") * (sums[0] + sums[1])


def _table(item_values: object) -> pl.DataFrame:
    """`item`, `value` and perhaps `basket`. A value that is missing is null."""
    if isinstance(item_values, Mapping):
        columns = {"item": list(item_values), "value": list(item_values.values())}
        item_values = pl.DataFrame(columns, strict=False)
    if not isinstance(item_values, pl.DataFrame) or not {"item", "value"} <= {*item_values.columns}:
        raise InputError(
            "item_values must map each item to its value, or be a Polars table with the columns "
            "item and value, and perhaps basket."
        )
    dtype = item_values["value"].dtype
    if not (dtype.is_numeric() or dtype == pl.Null):
        raise InputError(f"The values in item_values must be numbers, not {dtype}.")
    value = pl.col("value").cast(pl.Float64).fill_nan(None)
    return item_values.select(pl.col("^(basket|item)$"), value)


def _positions(keys: pl.Series, among: pl.Series) -> pl.Series:
    """Where each key is among distinct labels or ids, or null."""
    numbers = pl.int_range(len(among), dtype=pl.UInt32, eager=True)
    try:
        keys = keys.cast(among.dtype, strict=False)
    except pl.exceptions.PolarsError:
        raise InputError(
            f"The column {keys.name} of item_values holds {keys.dtype}, but the data {among.dtype}."
        ) from None
    known = pl.DataFrame({"key": among, "position": numbers})
    return keys.to_frame("key").join(known, "key", "left", maintain_order="left")["position"]


def _prices(side: CodedBaskets, values: pl.DataFrame) -> pl.Series:
    """The value of each item of a side, by its code."""
    labels = side.items.labels
    listed = values.with_columns(code=_positions(values["item"], labels)).drop_nulls()
    prices = pl.repeat(None, len(labels), dtype=pl.Float64, eager=True)
    prices = prices.scatter(listed["code"], listed["value"])
    if prices.has_nulls():
        missing = labels.filter(prices.is_null())
        raise InputError(f"item_values has no value for {missing[0]!r}. Give one for each item.")
    return prices


def _revenues(recount: Recount, values: pl.DataFrame) -> pl.Series:
    baskets, rules = recount.baskets, recount.lists()
    labels, ids = baskets.items.labels, baskets.ids
    coded = values.with_columns(
        item=_positions(values["item"], labels), basket=_positions(values["basket"], ids)
    )
    # A sale may take several rows, and is worth an unknown amount if one of them is.
    sales = (
        coded.drop_nulls(["item", "basket"])
        .group_by("item", "basket")
        .agg(pl.col("value").sum(), complete=pl.col("value").null_count() == 0)
        .filter("complete")
        .sort("item", "basket")
    )
    try:
        found = _core.measures.revenues(baskets.core, rules, sales.rechunk(), recount.job)
    except KeyError as error:
        item, basket = error.args
        raise InputError(
            f"item_values has no value for {labels[item]!r} in basket {ids[basket]!r}. Give one "
            "for each sale, under the ids of baskets.to_frame()."
        ) from None
    return pl.DataFrame(found).to_series()
