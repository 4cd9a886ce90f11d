"""The options that say how data holds its baskets, and what to keep with them."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypedDict

import polars as pl

from basketry.reading.context.bins import DEFAULT_BINS, Bins, check_bins, parse_bins
from basketry.reading.numbers import MARKS
from basketry.run.options import Option, one_of, switch, text, whole_number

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
    item_separator: str | None
    strip_counts: bool | None
    true_values: str | Iterable[str | int]
    null_values: str | Iterable[str | int]
    fill_down: bool | None
    skip_last: int | None
    audit: bool | None


def _column_name(option: str, name: object) -> str:
    # pandas also names columns by number.
    if not isinstance(name, str | Integral):
        raise TypeError(f"{option} must be the name of a column, not {name!r:.60}.")
    return str(name)


def _column_names(option: str, names: object) -> tuple[str, ...]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return tuple(_column_name(option, name) for name in (names if several else [names]))  # type: ignore[attr-defined]


def _cells(option: str, cells: object) -> tuple[str, ...]:
    given = cells if isinstance(cells, Iterable) and not isinstance(cells, str) else [cells]
    if not all(isinstance(cell, str | Integral) for cell in given):
        raise TypeError(f"{option} must be strings or integers, not {cells!r:.60}.")
    return tuple(str(cell).strip() for cell in given)


def _quote(option: str, quote: object) -> object:
    if quote not in ('"', "'", "`", ""):
        raise ValueError(f"{option} must be a quotation mark, or empty for none, not {quote!r}.")
    return quote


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
    "item_separator": text(
        "What stands between the items in one cell, or `space` or `newline`. Empty for nothing."
    ),
    "strip_counts": switch("Whether to read `2x tea`, `tea=2` and `tea (2)` as `tea`."),
    "true_values": Option(
        "The cells of a one-hot table that mean yes. Other words mean no.",
        _cells,
        str,
        "TEXT",
        several=True,
    ),
    "null_values": Option(
        "Cells and labels that stand for nothing.", _cells, str, "TEXT", several=True
    ),
    "fill_down": switch("Whether a row without a basket id has that of the row above."),
    "skip_last": whole_number("Baskets to leave out at the end, such as a row of totals.", least=0),
    "audit": switch("Whether signs of a misread stop the reading, as they do by default."),
}
FILE_OPTIONS = {
    "encoding": text("The encoding of a text file that has no byte-order mark.", "NAME"),
    "separator": text(
        "The character between cells, or `tab` or `space`. By default it is found.", "CHARACTER"
    ),
    "quote": Option(
        "The mark around cells, if not the double quote. Empty for none.", _quote, str, "CHARACTER"
    ),
    "header": switch("Whether the first row names the columns. By default that is found."),
    "skip_rows": whole_number(
        "Lines to pass over first. A title above a header needs none.", least=0
    ),
    "sheet": text("The sheet of a workbook, if several hold tables.", "NAME"),
    "member": text("The file in a zip archive, if it holds several.", "NAME"),
}
_ALL = OPTIONS | FILE_OPTIONS
_DEFAULTS = {"encoding": "utf-8", "skip_rows": 0}


class Options:
    """Checked options, as attributes. One not `given` is `None`, or empty if it takes several."""

    def __init__(self, **options: Any) -> None:
        self.given = {
            name: value
            for name, value in options.items()
            if value is not None
            and not (isinstance(value, tuple | str | int) and value == _DEFAULTS.get(name, ()))
        }
        if "price" in self.given and "value" in self.given:
            raise ValueError("Give price or value, not both.")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Options":
        return cls(**keywords)

    def __getattr__(self, name: str) -> Any:
        if name not in _ALL:
            raise AttributeError(name)
        return self.given.get(name, () if _ALL[name].several and name != "bins" else None)

    def __or__(self, changes: Mapping[str, Any]) -> "Options":
        checked = {
            name: value if value is None else _ALL[name].check(name, value)
            for name, value in changes.items()
        }
        return Options(**self.given | checked)

    @property
    def by_column(self) -> dict[str, str | tuple[str, ...]]:
        """Those given that name a column, or several."""
        return {
            name: value
            for name, value in self.given.items()
            if _ALL[name].metavar == "COLUMN" and isinstance(value, str | tuple)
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
    def for_tables(self) -> bool:
        """Whether any needs data that has columns."""
        return bool(
            self.given.keys() - {"layout", "max_basket_size", "null_values", "skip_last", "audit"}
        )

    @property
    def only_lists(self) -> bool:
        """Whether they suit data that has no columns, but a list per basket."""
        return self.layout in (None, "lists", "rows") and not self.for_tables
