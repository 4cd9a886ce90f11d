"""What the charts share: colours, titles, labels and the choice of the best rules."""

from typing import Any

import altair as alt
import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry._options import whole
from basketry.measures.tables import SIDES, check_rules
from basketry.usage.scores import merits, scores

BLUE, ORANGE, GREY, INK = "#2f6f9f", "#c8581b", "#9aa5b1", "#1f2933"
SHADES = ["#b5d4e8", "#4f93c0", "#0b3558"]
WIDTH, HEIGHT = 720, 440
FONT_SIZE = 11
# Altair refuses tables with more rows.
_MOST_ROWS = 5000
DRAWABLE = pl.all_horizontal(pl.selectors.float().is_finite())


def checked_top(top: int, most: int = _MOST_ROWS) -> int:
    """The option that says how much to draw."""
    if whole("top", top) > most:
        raise ValueError(f"top must be at most {most:,} for this chart, not {top}.")
    return top


def chart(table: pl.DataFrame) -> alt.Chart:
    """A chart of a table, whose text is safe in a web page and in SVG.

    Altair writes the data into a script as it is, so an invisible character breaks up whatever
    would end that script.
    """
    text = pl.col(pl.String).str.replace_all("<([/!])", "<\N{WORD JOINER}$1")
    return alt.Chart(table.with_columns(text.str.replace_all(r"[\p{Cc}&&[^\n]]", " ")))


def nodes(table: pl.DataFrame, points: NDArray[np.float64]) -> alt.Chart:
    """A chart with each row at its point, in pixels from the top left."""
    # The underscore keeps a column out of the marks' descriptions.
    placed = table.with_columns(_x=points[:, 0], _y=points[:, 1])
    return chart(placed).encode(alt.X("_x:Q", scale=None), alt.Y("_y:Q", scale=None))


def finished(*layers: Any, title: str, notes: list[str], **size: Any) -> alt.LayerChart:
    """The layers as one chart, with a line of subtitle for each note."""
    heading = alt.Title(
        title, subtitle=notes, anchor="start", color=INK, subtitleColor="#52606d", offset=12
    )
    return alt.LayerChart(layer=layers, title=heading).properties(
        **{"width": WIDTH, "height": HEIGHT} | size
    )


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


def category(text: pl.Expr) -> pl.Expr:
    """Text for an axis. Vega mistakes a bare "constructor" or "toString" for its own."""
    return text.cast(pl.String) + " "


def scored_rules(rules: pl.DataFrame, caller: str, by: str, **shown: str) -> pl.DataFrame:
    """The sides of the rules with their `merit` by `by`, and a column per measure to be shown."""
    rules = check_rules(rules, SIDES, caller)
    columns = {column: scores(rules, name, caller) for column, name in shown.items()}
    return rules.select(*SIDES, merit=merits(scores(rules, by, caller), by), **columns)


def best_rules(scored: pl.DataFrame, top: int) -> pl.DataFrame:
    """The best rules whose measures can be drawn, best first, with each `rule` as text."""
    ranked = scored.with_row_index().filter(DRAWABLE)
    ranked = ranked.top_k(top, by=["merit", "index"], reverse=[False, True])
    return ranked.sort("merit", "index", descending=[True, False]).with_columns(
        rule=joined("antecedent") + " → " + joined("consequent")
    )


def rule_notes(shown: int, scored: pl.DataFrame, by: str) -> list[str]:
    """What a chart of rules left out."""
    notes = [coverage(shown, scored.height, "rule", f"the best by {by}")]
    if undrawn := scored.height - scored.filter(DRAWABLE).height:
        notes.append(f"{undrawn:,} cannot be drawn, as a measure is infinite or undefined.")
    return notes


def shaded(name: str) -> alt.Color:
    """The column `color`, which holds the measure `name`."""
    legend = alt.Legend(gradientLength=140, format=",.3~r")
    return alt.Color("color:Q", title=name, scale=alt.Scale(range=SHADES), legend=legend)


def rule_tooltip(name: str) -> list[alt.Tooltip]:
    return [alt.Tooltip("rule:N"), alt.Tooltip("color:Q", title=name, format=".3~g")]


def labels(places: alt.Chart, **mark: Any) -> list[alt.Chart]:
    """Layers that write the column `label` with a white edge, so that lines do not cross it."""
    places = places.encode(text="label:N")
    mark.update(fontSize=FONT_SIZE, lineBreak="\n", aria=False)
    edge = places.mark_text(stroke="white", strokeWidth=3, strokeJoin="round", **mark)
    return [edge, places.mark_text(color=INK, **mark)]
