"""The options that say how data holds its baskets, and what to keep with them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self, TypedDict

import polars as pl

from basketry.reading.context.bins import DEFAULT_BINS, Bins, check_bins, parse_bins
from basketry.reading.numbers import MARKS
from basketry.run.options import Option, one_of, text, whole_number

LAYOUTS = ("lists", "long", "rows", "onehot", "categorical")


class Keywords(TypedDict, total=False):
    """The options as `Baskets` and `read` take them."""

    basket: str | Sequence[str] | None
    item: str | None
    quantity: str | None
    layout: str | None
    ignore: str | Iterable[str]
    customer: str | None
    time: str | None
    time_format: str | None
    price: str | Mapping[Any, Any] | None
    value: str | None
    decimal: str | None
    name: str | None
    category: str | None
    keep: str | Iterable[str]
    where: str | pl.Expr | None
    max_basket_size: int | None
    bins: Bins | None


def _column_name(option: str, name: object) -> str:
    # pandas also names columns by number.
    if not isinstance(name, str | Integral):
        raise TypeError(f"{option} must be the name of a column, not {name!r:.60}.")
    return str(name)


def _column_names(option: str, names: object) -> tuple[str, ...]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return tuple(_column_name(option, name) for name in (names if several else [names]))  # type: ignore[attr-defined]


def _price(option: str, price: object) -> object:
    return price if isinstance(price, Mapping) else _column_name(option, price)


def condition(option: str, given: object) -> object:
    if not isinstance(given, str | pl.Expr):
        raise TypeError(f"{option} must be a Polars expression or SQL text, not {given!r:.60}.")
    return given


def _column(meaning: str) -> Option:
    return Option(meaning, _column_name, str, "COLUMN")


def _columns(meaning: str) -> Option:
    return Option(meaning, _column_names, str, "COLUMN", several=True)


OPTIONS = {
    "basket": _columns("The column, or columns, that identify a basket."),
    "item": _column("The column of items."),
    "quantity": _column("A column of quantities. Rows with none above 0 are dropped."),
    "layout": one_of(
        "How the table holds its baskets, where the content does not decide it.", LAYOUTS
    ),
    "ignore": _columns("Columns to leave out."),
    "customer": _column("The column that says whose basket it is."),
    "time": _column("A column of integers, dates or datetimes. A basket has its earliest."),
    "time_format": text(
        "How text gives times, such as `%d/%m/%Y`, or `excel` for counted days.", "FORMAT"
    ),
    "price": Option(
        "A column of unit prices, or a dict of each item's. It is multiplied by the quantity.",
        _price,
        str,
        "COLUMN",
    ),
    "value": _column("A column with the money of each row, such as its revenue or profit."),
    "decimal": one_of("The decimal mark of numbers in text, where they do not show it.", MARKS),
    "name": _column("A column of names. Each item is labelled by its most common one."),
    "category": _column("A column of categories. Each item gets its most common one."),
    "keep": _columns("More columns that describe a basket, to filter or group by."),
    "where": Option(
        "Keep only the rows that meet this: SQL text, or a Polars expression.",
        condition,
        str,
        "SQL",
    ),
    "max_basket_size": whole_number("Drop the baskets with more distinct items than this."),
    "bins": Option(
        f"Into how many bins of equal count to cut a categorical table's numbers; by default "
        f"{DEFAULT_BINS}. Or a number or cut points for each column by name, or `False` for none.",
        check_bins,
        str,
        "N|COLUMN=N|COLUMN=X,Y",
        several=True,
        parse=parse_bins,
    ),
}


@dataclass(frozen=True, eq=False)
class Options:
    """The `Keywords`, checked."""

    basket: tuple[str, ...] = ()
    item: str | None = None
    quantity: str | None = None
    layout: str | None = None
    ignore: tuple[str, ...] = ()
    customer: str | None = None
    time: str | None = None
    time_format: str | None = None
    price: str | Mapping[Any, Any] | None = None
    value: str | None = None
    decimal: str | None = None
    name: str | None = None
    category: str | None = None
    keep: tuple[str, ...] = ()
    where: str | pl.Expr | None = None
    max_basket_size: int | None = None
    bins: Bins | None = None

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        options = cls(**{name: value for name, value in keywords.items() if value is not None})
        if options.price is not None and options.value is not None:
            raise ValueError("Give price or value, not both.")
        return options

    @property
    def given(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        return {
            name: value
            for name, value in vars(self).items()
            if value is not None and not (isinstance(value, tuple) and not value)
        }

    @property
    def by_column(self) -> dict[str, str | tuple[str, ...]]:
        """Those given that name a column, or several."""
        return {
            name: value
            for name, value in self.given.items()
            if OPTIONS[name].metavar == "COLUMN" and isinstance(value, str | tuple)
        }

    @property
    def columns(self) -> list[str]:
        """All the columns that are named."""
        named = self.by_column.values()
        return list(
            dict.fromkeys(
                it for names in named for it in ([names] if isinstance(names, str) else names)
            )
        )

    @property
    def only_lists(self) -> bool:
        """Whether they suit data that has no columns, but a list per basket."""
        others = self.given.keys() - {"layout", "max_basket_size"}
        return self.layout in (None, "lists", "rows") and not others
