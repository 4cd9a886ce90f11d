"""The error for data that can be read in several ways. It shows the calls for each."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, TypeAlias

import polars as pl

from basketry.errors import InputError, Spelling
from basketry.reading.columns import is_text
from basketry.reading.infer import names, shapes
from basketry.reading.joined import is_joined
from basketry.reading.tables import pick

Keywords: TypeAlias = dict[str, Any]
# What a reading means, and the options that ask for it.
Choice: TypeAlias = tuple[str, Keywords]

LONG = "a row per basket and item"
LISTS = "a list of items per row"
ROWS = "a basket per row, an item per cell"
ONEHOT = "a column per item"
CATEGORICAL = "a column per attribute; items are column=value"


def as_call(start: str, keywords: Keywords) -> str:
    """A Python call, from its text up to the keywords.

    Examples:
        >>> as_call("Baskets(data", {"basket": ["a", "b"], "header": True})
        'Baskets(data, basket=["a", "b"], header=True)'
    """
    values = {
        name: value if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
        for name, value in keywords.items()
    }
    return ", ".join([start, *(f"{name}={value}" for name, value in values.items())]) + ")"


class Undecided(InputError):
    """The content does not decide how to read the data."""

    def __init__(
        self, problem: str, choices: Sequence[Choice] = (), rows: Iterable[Sequence[object]] = ()
    ) -> None:
        super().__init__(problem)
        self.choices = [(meaning, _tidy(keywords)) for meaning, keywords in choices]
        self.shown = [
            " | ".join(map(_cell, row[:12])) + " | ..." * (len(row) > 12) for row in islice(rows, 5)
        ]
        self.calls = [as_call("Baskets(data", keywords) for _, keywords in self.choices]

    def call_with(self, spell: Callable[[Keywords], str]) -> None:
        """Show the calls as the caller would write them."""
        self.calls = [spell(keywords) for _, keywords in self.choices]

    def worded(self, spell: Spelling, prose: Callable[[str], str] = str) -> str:
        lines = [prose(self.args[0])]
        if self.shown:
            lines += ["It begins:", *(f"    {row}" for row in self.shown)]
        lines.append("Choose one of these:" if len(self.calls) > 1 else "Use:")
        calls = zip(self.calls, self.choices, strict=True)
        return "\n".join([*lines, *(f"    {call}  # {meaning}" for call, (meaning, _) in calls)])


def _cell(value: object) -> str:
    text = "" if value is None else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value)[:41])
    return text if len(text) <= 40 else f"{text[:37]}..."


def readings(head: pl.DataFrame, given: Keywords) -> list[Choice]:
    """Likely ways to read a table that agree with the options `given`."""
    taken = {*given.get("basket", ()), *given.get("ignore", ()), given.get("quantity")}
    free = [name for name in head.columns if name not in taken]
    found = _by_item_column(head, free, given)
    if "item" not in given and "quantity" not in given:
        found = _by_row(head, free, given) + found
        if not any(map(names.says_item, free)):
            found.append(_categorical(given))
    layout = given.get("layout")
    agreeing = [it for it in found if it[1].get("layout", "long") == layout]
    return agreeing or found or [_categorical(given)]


def _categorical(given: Keywords) -> Choice:
    return CATEGORICAL, {**given, "layout": "categorical"}


def _tidy(keywords: Keywords) -> Keywords:
    key = keywords.get("basket")
    return {**keywords, "basket": key[0]} if isinstance(key, list) and len(key) == 1 else keywords


def by_row(layout: str, others: Sequence[str], given: Keywords) -> list[Choice]:
    """The readings with a basket a row, where the columns `others` hold no items."""
    meaning = {"rows": ROWS, "onehot": ONEHOT, "lists": LISTS}.get(layout, CATEGORICAL)
    asked = {**given, "layout": layout}
    ignore = [*given.get("ignore", ()), *others]
    choices = [(meaning, {**asked, "ignore": ignore} if ignore else asked)]
    if others and "basket" not in given:
        key = next(filter(names.says_basket, others), others[0])
        rest = {"ignore": [name for name in ignore if name != key]} if len(ignore) > 1 else {}
        choices.append((f"rows with the same {key} merge", {**asked, "basket": [key], **rest}))
    return choices


def _by_row(head: pl.DataFrame, free: list[str], given: Keywords) -> list[Choice]:
    # Columns that hold no items are at one end.
    ends = free if len(free) <= 20 else free[:10] + free[-10:]
    if not any(map(names.says_item, free)):
        for fits in (shapes.are_flags, shapes.are_numbers):
            others = [it for it in ends if names.says_basket(it) or not fits(head[it].to_frame())]
            if 2 * len(others) < len(free) and fits(
                pick(head, [it for it in free if it not in others])
            ):
                return by_row("onehot", others, given)
    if series := set(names.numbered(free)[1]):
        return by_row("rows", [name for name in free if name not in series], given)
    others = [name for name in ends if names.says_basket(name) or not is_text(head[name].dtype)]
    unnamed = len(free) - len(others) > 1 and not any(map(names.says_item, free))
    return by_row("rows", others, given) if unnamed else []


def _by_item_column(head: pl.DataFrame, free: list[str], given: Keywords) -> list[Choice]:
    asked = {name: value for name, value in given.items() if name != "layout"}
    fit = [it for it in free if head[it].dtype != pl.Boolean and not head[it].dtype.is_temporal()]
    items = [given["item"]] if "item" in given else [name for name in fit if names.says_item(name)]
    items = items or [name for name in fit if head[name].dtype.is_nested()]
    if not items and len(free) <= 12:
        items = [it for it in fit if not shapes.are_numbers(head[it].to_frame())][-1:] or fit[-1:]
    others = [name for name in free if name not in items and not head[name].dtype.is_nested()]
    keys = [given["basket"]] if "basket" in given else _keys(others)
    quantities = [{"quantity": name} for name in others if names.says_quantity(name)]
    choices: list[Choice] = []
    for item in items[:2]:
        cells = head[item]
        if cells.dtype.is_nested() or is_joined(cells) or not keys:
            asks = [{"basket": key} for key in keys[:1]] + [{}] * ("basket" not in given)
            choices += [(LISTS, {**asked, "layout": "lists", **it, "item": item}) for it in asks]
        if not cells.dtype.is_nested():
            explicit = {"layout": "long"} if is_joined(cells) else {}
            rest = {"item": item, **next(iter(quantities), {}), **explicit}
            choices += [(LONG, {**asked, "basket": key, **rest}) for key in keys]
    return choices


def _keys(columns: list[str]) -> list[list[str]]:
    """Likely keys. A person's rows make several baskets, so a date may go with one."""
    named = [name for name in columns if names.says_basket(name)]
    people = [name for name in named if re.search("customer|member|user|client", name.lower())]
    key = [name for name in named if name not in people][:1] or people[:1] or columns[:1]
    dates = [name for name in columns if "date" in name.lower() and name not in key]
    return [[*key, dates[0]], key] if dates and key[0] in people else [key] * bool(key)
