"""Which rows a chart draws, and how it says what it left out."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.measures.scores import merits, scores
from basketry.schemas import SIDES, check_rules

DRAWABLE = pl.all_horizontal(pl.selectors.float().is_finite())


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


def rule_notes(shown: int, scored: pl.DataFrame, by: str) -> list[str]:
    """What a chart of rules left out."""
    notes = [coverage(shown, scored.height, "rule", f"the best by {by}")]
    if undrawn := scored.height - scored.filter(DRAWABLE).height:
        notes.append(f"{undrawn:,} cannot be drawn, as a measure is infinite or undefined.")
    return notes
