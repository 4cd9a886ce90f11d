"""Settles which columns of a table hold what, from the options and the first rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from basketry.errors import InputError, Suggestion, as_python
from basketry.reading import joined
from basketry.reading.columns import BLANK, NO, UNKNOWN, YES, is_text
from basketry.reading.infer import names, shapes
from basketry.reading.infer.candidates import readings
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.options import Options
from basketry.reading.tables import Table, pick

Given = dict[str, Any]

_BY_ROW = ("rows", "onehot", "categorical")
_LONG_ONLY = ("price", "value", "name", "category")


@dataclass(frozen=True)
class Plan:
    """How to read a table."""

    layout: str
    keys: Sequence[str]
    # The column of items, or all the columns that hold them.
    cells: Sequence[str]
    # The options that were given, with the columns' own spelling.
    given: Given
    # Whether the key was taken for an id from the first rows, so that no two rows may share it.
    guessed_key: bool = False
    # The first rows of the columns that are needed.
    head: pl.DataFrame = field(default_factory=pl.DataFrame)
    # A word for nothing that fills up the rows.
    padding: Sequence[str] = ()


def decide(table: Table, options: Options) -> Plan:
    """The one reading that the options and the content leave, or else `Undecided`."""
    given = _resolve(options, table.columns)
    item = given.get("item")
    told = "onehot" if options.true_values else None
    layout = options.layout or told or (None if item else table.layout)
    layout = layout or ("lists" if options.item_separator else None)
    described = [names.resolve(name, table.columns) for name in options.columns]
    taken = set(described)
    free = [item] if item else [name for name in table.columns if name not in taken]
    if not free:
        raise InputError("No column is left to hold the items.")
    needed = [
        name for name in dict.fromkeys([*free, *described]) if name not in given.get("ignore", ())
    ]
    spare = [name for name in table.columns if name not in taken]
    wanted = [
        "customer",
        "time",
        *(["quantity", "price", "name"] if layout in (None, "long") else []),
    ]
    wanted = [
        it for it in wanted if it not in options.given and not (it == "price" and options.value)
    ]
    table.likely = names.likely(spare, wanted) if item else {}
    watched = (
        [table.likely["quantity"]] if table.counts_returns and "quantity" in table.likely else []
    )
    head = table.head([*needed, *watched])
    if layout in _BY_ROW:
        plan = _by_row(head, layout, free, given)
    elif len(free) == 1:
        plan = _one_column(head[free[0]], layout, given)
    else:
        plan = _infer(pick(head, free), layout, given)
    if plan is None or (options.quantity and plan.layout != "long"):
        head = table.head([name for name in table.columns if name not in given.get("ignore", ())])
        ways = readings(head, spare, given)
        used = {
            it
            for value in ways[0].options.values()
            for it in (value if isinstance(value, list) else [value])
        }
        likely = (
            names.likely([it for it in spare if it not in used], wanted)
            if item or "item" in ways[0].options
            else {}
        )
        closing = f"Columns that look useful too: {as_python(Suggestion(likely))}." * bool(likely)
        raise Undecided(
            "The content does not decide how to read this table.", ways, table.shown(head), closing
        )
    for option in _LONG_ONLY:
        if option in options.given and plan.layout != "long":
            raise InputError(
                f"{option}= needs a row per basket and item, not the {plan.layout} layout."
            )
    if options.bins not in (None, False) and plan.layout != "categorical" and not table.attributes:
        raise InputError(f'bins= needs layout="categorical", not {plan.layout}.')
    return _with_cells_settled(replace(plan, head=head), table, options)


def _with_cells_settled(plan: Plan, table: Table, options: Options) -> Plan:
    """The plan, unless the first cells leave open how they join items, say yes, or pad rows."""
    cells, ways = pick(plan.head, plan.cells), []
    if plan.layout == "lists" and is_text(cells.dtypes[0]) and options.item_separator is None:
        problem = "The content does not decide what stands between the items of a cell."
        ways = joined.doubts(cells.to_series(), may_be_labels=options.layout is None)
    elif plan.layout == "onehot" and not options.true_values:
        words = shapes.two_words(shapes.text_cells(cells))
        problem = f"The cells say {' or '.join(map(repr, words))}. Which means yes?"
        if not shapes.are_numbers(
            pl.DataFrame(
                [
                    pl.Series(
                        [it for it in words if it.lower() not in (*YES, *NO, *UNKNOWN)],
                        dtype=pl.String,
                    )
                ]
            )
        ):
            fit = sorted(
                (it for it in words if it.lower() not in (*NO, *UNKNOWN)),
                key=lambda it: it.lower() not in YES,
            )
            ways = [Suggestion({"true_values": [word]}, f"{word!r} means yes") for word in fit]
    elif plan.layout == "rows" and options.audit is not False and not options.null_values:
        pad = (
            shapes.padding([list(row) for row in cells.head(20 + 20_000 // cells.width).rows()])
            if cells.width > 1 and not any(it.is_nested() for it in cells.dtypes)
            else None
        )
        if str(pad).lower() in BLANK:
            return replace(plan, padding=[pad] if table.untyped and pad else ())
        problem = f"{pad!r} only ever fills up rows."
        ways = [
            Suggestion({"null_values": [str(pad)]}, "it is no item"),
            Suggestion({"audit": False}, "it is one"),
        ]
    if ways:
        raise Undecided(problem, ways, table.shown(plan.head))
    return plan


def _resolve(options: Options, columns: Sequence[str]) -> Given:
    given: Given = {"layout": options.layout} if options.layout else {}
    for option, value in options.by_column.items():
        if isinstance(value, str):
            given[option] = names.resolve(value, columns)
        else:
            given[option] = [names.resolve(name, columns) for name in value]
    # A column may also describe a basket that it identifies, as a customer's day does.
    named = [*given.get("basket", ()), *given.get("ignore", ())]
    named += [given[option] for option in ("item", "quantity") if option in given]
    if twice := [name for at, name in enumerate(named) if named.index(name) < at]:
        raise InputError(f"Column {twice[0]!r} is named twice, and can play only one part.")
    if options.item and options.layout in _BY_ROW:
        raise InputError(f"The {options.layout} layout has no column of items. Leave out item=.")
    if options.quantity and options.layout not in (None, "long"):
        raise InputError("Only the long layout has a column of quantities. Leave out quantity=.")
    return given


def _one_column(cells: pl.Series, layout: str | None, given: Given) -> Plan | None:
    """The plan where only one column can hold the items."""
    keys = given.get("basket", [])
    if cells.dtype.is_nested():
        layout = "lists"
    elif layout is None and cells.dtype == pl.Boolean and "item" not in given:
        layout = "onehot"
    elif layout is None and keys:
        layout = None if joined.joining(cells) else "long"
    elif layout is None and is_text(cells.dtype):
        layout = "lists" if "item" not in given or joined.joining(cells) else None
    if layout is None or (layout == "long" and not keys):
        return None
    return Plan(layout, keys, [cells.name], given)


def _by_row(head: pl.DataFrame, layout: str, free: list[str], given: Given) -> Plan | None:
    """The plan for a layout that is known and has a basket a row. One column may be its id."""
    if "basket" in given or len(free) == 1:
        return Plan(layout, given.get("basket", []), free, given)
    if layout != "onehot" and not any(map(names.says_basket, free)):
        return Plan(layout, [], free, given)
    ids = _ids(pick(head, free), layout)
    if ids is None:
        return None
    return Plan(layout, ids, [name for name in free if name not in ids], given, bool(ids))


def _ids(head: pl.DataFrame, layout: str) -> list[str] | None:
    """The column of ids, if any. `None` if one is named like that, but is not."""
    named = [head[name] for name in head.columns if names.says_basket(name)]
    ids = [column.name for column in named if shapes.is_id(column)]
    others = [column for column in named if column.name not in ids]
    if len(ids) > 1 or (layout == "rows" and others):
        return None
    if layout != "onehot":
        return ids
    if not all(shapes.are_flags(column.to_frame()) for column in others):
        return None
    for column in () if ids else (head[:, 0], head[:, -1]):
        alone = column.to_frame()
        # A few quantities can differ by chance, and so can any number of weights.
        if shapes.are_numbers(alone):
            telling = (
                len(column) >= 10 and column.cast(pl.String).str.contains(r"^\s*\d+\s*$").all()
            )
        else:
            telling = not shapes.are_flags(alone)
        if telling and shapes.is_id(column):
            return [column.name]
    return ids


def _infer(head: pl.DataFrame, layout: str | None, given: Given) -> Plan | None:
    """The plan for several columns that no option accounts for."""
    columns = head.columns
    if len(columns) == 2 and "basket" not in given:
        for key, cells in (columns, columns[::-1]):
            if head[cells].dtype.is_nested() and shapes.is_id(head[key]):
                return Plan("lists", [key], [cells], given, guessed_key=True)
            if names.says_basket(key) and names.says_item(cells):
                return _one_column(head[cells], layout, {**given, "basket": [key]})
    if layout is not None or head.is_empty():
        return None
    for candidate in ("onehot", "rows"):
        ids = [] if "basket" in given else _ids(head, candidate)
        if ids is None:
            continue
        rest = [name for name in columns if name not in ids]
        if _has_layout(pick(head, rest), candidate):
            return Plan(candidate, given.get("basket", ids), rest, given, bool(ids))
    return None


def _has_layout(cells: pl.DataFrame, layout: str) -> bool:
    if layout == "rows":
        return not any(map(names.says_role, cells.columns)) and shapes.are_padded_rows(cells)
    if all(dtype == pl.Boolean for dtype in cells.dtypes):
        return True
    if cells.width < 2 or (cells.width < 10 and any(map(names.says_role, cells.columns))):
        return False
    return shapes.are_flags(cells) or shapes.are_quantities(cells)
