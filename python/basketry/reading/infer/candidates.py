"""The likely ways to read a table, best first, for `Undecided` to try."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from basketry.errors import Suggestion
from basketry.reading.columns import is_text
from basketry.reading.infer import names, shapes
from basketry.reading.joined import joining
from basketry.reading.tables import pick

MEANINGS = {
    "long": "a row per basket and item",
    "lists": "a list of items per row",
    "rows": "a basket per row, an item per cell",
    "onehot": "a column per item",
    "categorical": "a column per attribute; items are column=value",
}


def as_layout(layout: str, **options: Any) -> Suggestion:
    return Suggestion({"layout": layout, **options}, MEANINGS[layout])


def readings(head: pl.DataFrame, free: list[str], given: Mapping[str, Any]) -> list[Suggestion]:
    """Ways that agree with the options `given`. No option names the columns `free`."""
    found = _by_item_column(head, free, given)
    if not ({"item", "quantity"} & given.keys() or any(map(names.says_item, free))):
        first, then = _by_row(head, free, given)
        # A key that repeats in runs speaks for a long table.
        is_long = (
            any(shapes.is_in_runs(head[it]) for it in free[:3]) and not head[free[-1]].has_nulls()
        )
        found = [
            *(first or (found + then if is_long else then + found)),
            as_layout("categorical"),
        ] + (found if given.get("layout") in ("long", "lists") else [])
    layout = given.get("layout")
    agreeing = [it for it in found if (it.options.get("layout") or "long") == layout]
    return agreeing or found or [as_layout("categorical")]


def by_row(layout: str, others: Sequence[str], given: Mapping[str, Any]) -> list[Suggestion]:
    """The readings with a basket a row, where the columns `others` hold no items."""
    ignore = [*given.get("ignore", ()), *others]
    ways = [as_layout(layout, ignore=ignore) if others else as_layout(layout)]
    if "basket" not in given and (
        key := next(filter(names.says_basket, others), None) or next(iter(others), None)
    ):
        rest = {"ignore": [name for name in ignore if name != key]} if len(others) > 1 else {}
        ways.append(
            Suggestion({"layout": layout, "basket": key, **rest}, f"rows with the same {key} merge")
        )
    return ways


def _by_row(
    head: pl.DataFrame, free: list[str], given: Mapping[str, Any]
) -> tuple[list[Suggestion], list[Suggestion]]:
    """Such readings that the cells speak for, and those that they only allow."""
    # Columns that hold no items are at one end.
    ends = free if len(free) <= 20 else free[:10] + free[-10:]
    for fits in (shapes.are_flags, shapes.are_numbers, shapes.are_two_valued):
        others = [it for it in ends if names.says_basket(it) or not fits(head[it].to_frame())]
        rest = [it for it in free if it not in others]
        if 2 * len(others) < len(free) and fits(pick(head, rest)):
            # A column of flags but for a cell or two is an item with a fault.
            faulty = [it for it in others if shapes.are_two_valued(pick(head, [*rest[:3], it]))]
            return by_row(
                "onehot", [it for it in others if it not in faulty or names.says_basket(it)], given
            ), []
    if series := set(names.numbered(free)[1]):
        return by_row("rows", [name for name in free if name not in series], given), []
    others = [name for name in ends if names.says_basket(name) or not is_text(head[name].dtype)]
    is_listed = any(joining(head[name]) for name in ends)
    return [], by_row("rows", others, given) if len(free) - len(
        others
    ) > 1 and not is_listed else []


def _by_item_column(
    head: pl.DataFrame, free: list[str], given: Mapping[str, Any]
) -> list[Suggestion]:
    flat = [it for it in free if not (head[it].dtype.is_nested() or head[it].dtype == pl.Object)]
    fit = [it for it in flat if head[it].dtype != pl.Boolean and not head[it].dtype.is_temporal()]
    items = [given["item"]] if "item" in given else [it for it in fit if names.says_item(it)]
    items = items or [it for it in free if head[it].dtype.is_nested()]
    if not items and len(free) <= 40:
        items = sorted(fit, key=lambda name: _as_items(head[name]))[-1:]
    others = [name for name in flat if name not in items]
    keys = [{}] if "basket" in given else [{"basket": key} for key in _keys(head, others)]
    quantity = {} if "quantity" in given else names.likely(others, ["quantity"])
    ways = []
    for item in items[:2]:
        cells, named = head[item], {} if "item" in given else {"item": item}
        if is_listed := cells.dtype.is_nested() or joining(cells) or not keys:
            keyed = [key for key in keys[:1] if key and names.says_basket(str(key["basket"]))]
            ways += [as_layout("lists", **key, **named) for key in [*keyed, {}]]
        if not cells.dtype.is_nested():
            explicit = (
                {"layout": "long"} if is_listed or given.get("layout", "long") != "long" else {}
            )
            ways += [
                Suggestion({**key, **named, **quantity, **explicit}, MEANINGS["long"])
                for key in keys
            ]
    return ways


def _as_items(column: pl.Series) -> tuple[int, ...]:
    """How well a column would do for the items: varied words, which do not come in runs."""
    is_words = not (
        shapes.are_numbers(column.to_frame())
        or names.says_basket(column.name)
        or names.says("time", column.name)
    )
    return (
        bool(joining(column)),
        is_words,
        not shapes.is_in_runs(column),
        not shapes.is_id(column),
        column.n_unique(),
    )


def _keys(head: pl.DataFrame, columns: list[str]) -> list[str | list[str]]:
    """Likely keys. One that repeats in runs beats a row number, and an order its customer."""

    def repeats(name: str) -> bool:
        return 1 < head[name].n_unique() < head.height

    def rank(name: str) -> tuple[int, ...]:
        in_runs, is_time = shapes.is_in_runs(head[name]), names.says("time", name)
        is_named = names.says_basket(name) and not in_runs
        return (
            names.says("order", name),
            repeats(name),
            in_runs,
            is_named,
            not is_time,
            not head[name].has_nulls(),
            head[name].n_unique(),
        )

    ranked = sorted((it for it in columns if not names.says_quantity(it)), key=rank, reverse=True)
    keys: list[str | list[str]] = [*ranked[:1]]
    if ranked and not names.says("order", ranked[0]):
        keys += [
            it
            for it in ranked[1:]
            if names.says_basket(it) and repeats(it) and not head[it].has_nulls()
        ][:1]
    # A person's rows make several baskets, so a date may go with one.
    times = [name for name in ranked[1:] if names.says("time", name)]
    return [[ranked[0], times[0]], *keys] if times and names.says("customer", ranked[0]) else keys
