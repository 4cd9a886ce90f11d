"""The options that say how data holds its baskets."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Self

from basketry.run.checks import choice

LAYOUTS = ("lists", "long", "rows", "onehot", "categorical")


@dataclass(frozen=True)
class Options:
    """The options of `Baskets`, checked."""

    basket: tuple[str, ...] = ()
    item: str | None = None
    quantity: str | None = None
    layout: str | None = None
    ignore: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, basket: object, item: object, quantity: object, layout: str | None, ignore: object
    ) -> Self:
        return cls(
            _columns("basket", basket),
            None if item is None else _column("item", item),
            None if quantity is None else _column("quantity", quantity),
            None if layout is None else choice("layout", layout, LAYOUTS),
            _columns("ignore", ignore),
        )

    @property
    def columns(self) -> list[str]:
        """All the columns that are named."""
        named = (*self.basket, self.item, self.quantity, *self.ignore)
        return [name for name in named if name is not None]

    @property
    def only_lists(self) -> bool:
        """Whether they suit data that has no columns, but a list per basket."""
        return self.layout in (None, "lists", "rows") and not self.columns


def _column(option: str, name: object) -> str:
    # pandas also names columns by number.
    if not isinstance(name, str | Integral):
        raise TypeError(f"{option} must be the name of a column, not {name!r:.60}.")
    return str(name)


def _columns(option: str, names: object) -> tuple[str, ...]:
    if isinstance(names, Iterable) and not isinstance(names, str):
        return tuple(_column(option, name) for name in names)
    return () if names is None else (_column(option, names),)
