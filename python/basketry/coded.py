"""Baskets as the package works on them. `Baskets` is their public face."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import polars as pl

from basketry._core import Encoded
from basketry.items import ItemCoding
from basketry.run.job import Job


def _exactly(numbers: pl.Expr, divisor: int) -> pl.Expr:
    # Polars divides by a constant through its reciprocal, so that 49/49 is below 1.
    return numbers / (divisor + 0 * numbers)


@dataclass(frozen=True, eq=False)
class CodedBaskets:
    """The core's rows of item codes, and where they came from."""

    core: Encoded
    source: str
    # The id of each basket. Without them, baskets are numbered from 0.
    keys: pl.Series | None = None
    # The number of rows or cells that were left out, by reason.
    dropped: dict[str, int] = field(default_factory=dict)
    # A row per basket: `customer` and `time`, where they are known, and the kept columns.
    context: pl.DataFrame = field(default_factory=pl.DataFrame)
    # If the core holds values, they are in units of 10^-decimals. `None` stands for integer input.
    decimals: int | None = None
    # Each `item` with its `category`, if they are known.
    categories: pl.DataFrame | None = None
    # The columns of a categorical table, whose items are `column=value`.
    attributes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.core)

    @cached_property
    def items(self) -> ItemCoding:
        return ItemCoding(*pl.DataFrame(self.core.items()))

    @property
    def ids(self) -> pl.Series:
        ids = pl.int_range(len(self.core), eager=True) if self.keys is None else self.keys
        return ids.alias("basket")

    def by_count(self, *columns: pl.Series) -> pl.DataFrame:
        """Each `item` with its `count` and `support`, most frequent first. `columns` go by code."""
        items = pl.DataFrame([self.items.labels, self.items.counts])
        items = items.with_columns(_exactly(pl.col("count"), len(self)).alias("support"), *columns)
        return items.sort("count", descending=True, maintain_order=True)

    def dropped_rows(self) -> pl.DataFrame:
        """Each `reason` for which something was left out, and its number of `rows`."""
        dropped = [entry for entry in self.dropped.items() if entry[1]]
        return pl.DataFrame(dropped, schema={"reason": pl.String, "rows": pl.Int64}, orient="row")

    def customers(self) -> pl.Series | None:
        """The customer of each basket, numbered from 0. A basket with none is one of its own."""
        if "customer" not in self.context:
            return None
        known = self.context["customer"].rank("dense").cast(pl.UInt32) - 1
        later = known.is_null().cum_sum().cast(pl.UInt32) + known.drop_nulls().n_unique() - 1
        return known.fill_null(later)

    def category_by_code(self) -> pl.Series | None:
        """The `category` of each item, if they are known."""
        if self.categories is None:
            return None
        items = self.items.labels.to_frame()
        return items.join(self.categories, "item", "left", maintain_order="left")["category"]

    def take(self, positions: pl.Series, job: Job) -> Self:
        """The baskets at these positions. Their items get new codes."""
        core = self.core.take(positions.cast(pl.UInt32).rechunk().to_frame(), job)
        context = self.context[positions] if self.context.width else self.context
        return replace(self, core=core, keys=self.ids.gather(positions), context=context)

    def as_money(self, units: pl.Series) -> pl.Series:
        """Sums of the core's values, or lists of them, in the unit of the input."""
        if self.decimals is None:
            return units
        if isinstance(units.dtype, pl.List):
            return units.list.eval(self._divided(pl.element()))
        return pl.select(self._divided(pl.lit(units))).to_series()

    def _divided(self, units: pl.Expr) -> pl.Expr:
        return _exactly(units, 10 ** (self.decimals or 0))

    def rows(self, job: Job) -> pl.Series:
        """The sorted `items` of each basket."""
        return pl.DataFrame(self.core.rows(job)).to_series()

    def sizes(self) -> pl.Series:
        return pl.DataFrame(self.core.sizes()).to_series()

    def giants(self) -> pl.DataFrame:
        """The `basket` and `size` of those far larger than is usual here, largest first."""
        sizes = pl.DataFrame([self.ids, self.sizes()])
        giants = sizes.filter(pl.col("size") >= 20, pl.col("size") >= 10 * pl.col("size").median())
        return giants.sort("size", descending=True, maintain_order=True)

    def labelled_by_code(self) -> Self:
        """The same baskets, uncopied, whose labels are the `UInt32` codes of these."""
        return replace(self, core=self.core.coded())

    def without(self, items: list[int], job: Job) -> Self:
        """The same baskets less these items. The others get new codes."""
        return replace(self, core=self.core.without(items, job)) if items else self
