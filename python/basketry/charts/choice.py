"""Which rows a chart draws, and how it says what it left out."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.measures.scores import merits, scores
from basketry.run.checks import whole
from basketry.schemas import SIDES, check_rules

# Altair refuses tables with more rows.
_MOST_ROWS = 5000
DRAWABLE = pl.all_horizontal(pl.selectors.float().is_finite())
MATRIX_TITLE = "Rules from the items of a row to those of a column"


def checked_top(top: int, most: int = _MOST_ROWS) -> int:
    """The option that says how much to draw."""
    if whole("top", top) > most:
        raise ValueError(f"top must be at most {most:,} for this chart, not {top}.")
    return top


def coverage(shown: int, total: int, what: str, best: str) -> str:
    """A sentence on how many are drawn. `what` is a noun in the singular."""
    if shown == total:
        return {0: f"There are no {what}s.", 1: f"One {what}."}.get(
            total, f"All {total:,} {what}s."
        )
    return f"Shows {shown:,} of {total:,} {what}s, {best}, and leaves out {total - shown:,}."


def joined(column: str) -> pl.Expr:
    """A list of items as text."""
    return pl.col(column).cast(pl.List(pl.String)).list.join(" + ")


def numbered(values: pl.Series) -> tuple[pl.Series, NDArray[np.int64]]:
    """The distinct values as they first appear, and the position among them of each value."""
    distinct = values.unique(maintain_order=True)
    positions = values.replace_strict(distinct, range(len(distinct)), return_dtype=pl.Int64)
    return distinct, positions.to_numpy()


def item_tips(items: pl.DataFrame) -> pl.Series:
    """A tooltip for each `item` with its `count`."""
    rows = items.select("item", "count").iter_rows()
    return pl.Series([f"item: {item}; baskets: {count:,}" for item, count in rows], dtype=pl.String)


def scored_rules(rules: pl.DataFrame, caller: str, by: str, **shown: str) -> pl.DataFrame:
    """The sides of the rules with their `merit` by `by`, and a column per measure to be shown."""
    rules = check_rules(rules, SIDES, caller)
    columns = {column: scores(rules, name, caller) for column, name in shown.items()}
    return rules.select(*SIDES, merit=merits(scores(rules, by, caller), by), **columns)


def best_rules(scored: pl.DataFrame, top: int, **shown: str) -> pl.DataFrame:
    """The best rules that can be drawn, best first, with a `tip` that gives the measures shown."""
    ranked = scored.with_row_index().filter(DRAWABLE)
    ranked = ranked.top_k(top, by=["merit", "index"], reverse=[False, True])
    rule = pl.format("rule: {} → {}", joined("antecedent"), joined("consequent"))
    values = (
        pl.lit(f"{name}: ") + pl.col(column).round_sig_figs(3).cast(pl.String)
        for column, name in shown.items()
    )
    tip = pl.concat_str(rule, *values, separator="; ")
    return ranked.sort("merit", "index", descending=[True, False]).with_columns(tip=tip)


def matrix_rules(scored: pl.DataFrame, top: int, color: str) -> pl.DataFrame:
    """The rules of the `top` antecedents with the best rules, and of their `top` consequents."""
    kept = scored.filter(DRAWABLE)
    for side in SIDES:
        ranked = kept.select(side, "merit").sort("merit", descending=True, maintain_order=True)
        kept = kept.join(_first_distinct(ranked[side], top), side, "semi", maintain_order="left")
    return best_rules(kept, top * top, color=color)


def _first_distinct(values: pl.Series, top: int) -> pl.DataFrame:
    """The first distinct values. Comparing lists is slow, so it looks no further than it must."""
    looked = 16 * top
    while len(found := values.head(looked).unique(maintain_order=True)) < top and looked < len(
        values
    ):
        looked *= 8
    return found.head(top).to_frame()


def rule_notes(shown: int, scored: pl.DataFrame, by: str) -> list[str]:
    """What a chart of rules left out."""
    notes = [coverage(shown, scored.height, "rule", f"the best by {by}")]
    if undrawn := scored.height - scored.filter(DRAWABLE).height:
        notes.append(f"{undrawn:,} cannot be drawn, as a measure is infinite or undefined.")
    return notes
