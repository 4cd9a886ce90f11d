"""The item coding: the core knows an item by its code, the position of its label in label order."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import polars as pl

from basketry.errors import InputError, warn

Label: TypeAlias = str | int
# One item, or several.
Items: TypeAlias = Label | Iterable[Label]


def listed(items: Items) -> list[Label]:
    """The distinct labels, in the order given."""
    several = isinstance(items, Iterable) and not isinstance(items, str)
    return list(dict.fromkeys(items if several else [items]))  # type: ignore[arg-type,list-item]


@dataclass(frozen=True, eq=False)
class ItemCoding:
    """The label of each code, as the column `item`, and the number of baskets that hold it."""

    labels: pl.Series
    counts: pl.Series

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def _codes(self) -> dict[Label, int]:
        return {label: code for code, label in enumerate(self.labels.to_list())}

    def lookup(self, items: Items) -> tuple[list[int], list[Label]]:
        """The codes of the items that occur, and the labels of those that do not."""
        labels = listed(items)
        unknown = [label for label in labels if label not in self._codes]
        return [self._codes[label] for label in labels if label in self._codes], unknown

    def codes(self, option: str, items: Items) -> list[int]:
        """The codes of the items that an option lists, with a warning if one does not occur."""
        codes, unknown = self.lookup(items)
        if unknown:
            warn(f"{option} lists an unknown item. {self.describe_unknown(unknown[0])}")
        return codes

    def describe_unknown(self, label: Label) -> str:
        """A sentence on a label that does not occur, with the nearest that does."""
        spellings = {str(known).casefold(): known for known in self._codes}
        same_start = [text for text in spellings if text[:1] == str(label).casefold()[:1]]
        near = difflib.get_close_matches(str(label).casefold(), same_start[:20_000], n=1)
        hint = f" Did you mean {spellings[near[0]]!r}?" if near else ""
        return f"No basket holds {label!r}.{hint}"

    def recode(self, other: "ItemCoding") -> list[int | None]:
        """The code here of each item of another coding, or `None` if it does not occur here."""
        labels, known = other.labels, self.labels
        if len(labels) and len(known) and labels.dtype.is_integer() != known.dtype.is_integer():
            raise InputError(
                f"The itemsets hold items like {labels[0]!r}, but the baskets like {known[0]!r}. "
                "Convert them to one type."
            )
        return [self._codes.get(label) for label in labels.to_list()]
