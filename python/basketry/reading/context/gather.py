"""Gathers the context of a table's baskets while its items are encoded."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.reading.context.per_basket import BasketColumns
from basketry.reading.context.values import RowValues
from basketry.reading.options import Options
from basketry.reading.tables import Table
from basketry.run.job import Job

# The columns of `to_frame`, and what `filter` adds.
_RESERVED = ("basket", "items", "values", "size")
_ROLES = ("customer", "time")


class Context:
    """What the options ask of a table beside its items. With none, it does nothing."""

    def __init__(self, table: Table, given: Mapping[str, Any], options: Options) -> None:
        """`given` has the options that name columns, in the table's own spelling."""
        described = {name: given[name] for name in _ROLES if name in given}
        for name in given.get("keep", ()):
            if name in _ROLES and name not in given:
                raise InputError(f"To keep the column {name!r}, pass {name}={name!r}.")
            if name in _RESERVED or described.setdefault(name, name) != name:
                raise InputError(f"Baskets have their own column {name!r}. Rename yours.")
        self._described = BasketColumns(described, table, options) if described else None
        money = [given[name] for name in ("value", "price") if name in given]
        prices = options.price if isinstance(options.price, Mapping) else None
        money += [given["quantity"]] if "quantity" in given and options.price is not None else []
        self._values = (
            RowValues(money, prices, options.decimal) if money or prices is not None else None
        )
        self._of_items = {name: given[name] for name in ("name", "category") if name in given}
        # The columns of the table that it needs.
        self.columns = list(dict.fromkeys([*described.values(), *money, *self._of_items.values()]))
        self._categories: pl.DataFrame | None = None

    def add(
        self,
        builder: _core.encode.Builder,
        columns: Sequence[pl.Series],
        keys: Sequence[pl.Series],
        items: pl.Series,
        job: Job,
        rows: pl.Series | None = None,
    ) -> None:
        """Take the rows that `builder` has just encoded.

        Args:
            rows: Marks the rows of `columns` that `keys` and `items` have, unless that is all.
        """
        if not (self.columns or self._values):
            return
        by_name = dict(zip(self.columns, columns, strict=True))
        rows = None if rows is None else rows.fill_null(False).rechunk()
        if self._values:
            [used] = pl.DataFrame(builder.used())
            self._values.add(
                by_name,
                rows,
                items,
                used,
                lambda at: f"{items[at]!r} in basket {keys[0][at]!r}",
                job,
            )
        if self._described or self._of_items:
            own = self._described.comparable(by_name) if self._described else pl.DataFrame()
            texts = {name: _as_text(by_name[source]) for name, source in self._of_items.items()}
            marked = None if rows is None else rows.to_frame()
            runs = builder.describe(own.rechunk(), pl.DataFrame(texts).rechunk(), marked, job)
            if self._described:
                self._described.add(by_name, *pl.DataFrame(runs))

    def labels(self, builder: _core.encode.Builder, ids: pl.Series) -> pl.Series:
        """The label of each of the builder's items, given its id."""
        commonest = {
            name: _commonest(ids, pl.DataFrame(builder.tallied(at)))
            for at, name in enumerate(self._of_items)
        }
        labels = _named(ids, commonest["name"]) if "name" in commonest else ids
        if "category" in commonest:
            categories = pl.DataFrame({"item": labels, "category": commonest["category"]})
            self._categories = categories.drop_nulls("item").unique("item", maintain_order=True)
        return labels

    def values(self) -> tuple[pl.DataFrame | None, int | None]:
        """A column with the value of each row, in units of 10^-decimals, and the decimals."""
        if self._values is None:
            return None, None
        units, decimals = self._values.finish()
        return units.rechunk().to_frame(), decimals

    def attach(self, baskets: CodedBaskets, numbers: pl.Series) -> CodedBaskets:
        """The baskets with their context. `numbers` are those that the builder gave them."""
        if self._described:
            baskets = replace(baskets, context=self._described.finish(numbers, baskets.ids))
        return replace(baskets, categories=self._categories)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(f"Column {column.name!r} holds {column.dtype} values, not names.")
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _commonest(ids: pl.Series, tallied: pl.DataFrame) -> pl.Series:
    """For each id, its most common text. Ties go to label order."""
    text = pl.col("text").str.strip_chars().str.normalize("NFC")
    counts = tallied.select(text, "rows", id=ids.gather(tallied["item"])).filter(
        pl.col("text") != ""
    )
    counts = counts.group_by("id", "text").sum().sort("rows", "text", descending=[True, False])
    best = counts.unique("id", keep="first")
    return ids.to_frame("id").join(best, "id", "left", maintain_order="left")["text"]


def _named(ids: pl.Series, names: pl.Series) -> pl.Series:
    """Names as labels, with the id where a name is missing or shared."""
    frame = pl.DataFrame({"id": ids.cast(pl.String), "name": names})
    own, name, label = pl.col("id"), pl.col("name"), pl.col("label")
    frame = frame.with_columns(label=pl.when(own.is_not_null()).then(name.fill_null(own)))
    shared = (own.n_unique().over("label") > 1) & name.is_not_null()
    # A label with its id may in turn be another's name.
    while frame.select(shared.any()).item():
        frame = frame.with_columns(
            label=pl.when(shared).then(label + " (" + own + ")").otherwise(label)
        )
    return frame["label"]
