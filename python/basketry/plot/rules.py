"""Rules as a scatter and as a matrix."""

import altair as alt
import polars as pl

from basketry.charts import choice
from basketry.charts.scene import GREY
from basketry.plot import parts

_BINS = {"x": 60, "y": 36}
_SHARES = ("support", "confidence")


def rule_scatter(
    rules: pl.DataFrame,
    *,
    x: str = "support",
    y: str = "confidence",
    color: str = "lift",
    by: str = "leverage",
    top: int = 1000,
) -> alt.LayerChart:
    """Draw the `top` rules as points, over a grey shade that shows where the others lie.

    `x`, `y`, `color` and `by`, which ranks the rules, name columns or measures.
    """
    scored = choice.scored_rules(rules, "rule_scatter", by, x=x, y=y, color=color)
    best = choice.best_rules(scored, choice.checked_top(top), x=x, y=y, color=color)
    drawable = scored.drop("antecedent", "consequent").filter(choice.DRAWABLE)
    wide = {name: _spans_decades(drawable[name]) for name in _BINS}
    across, up = (
        channel(f"{name}:Q", title=title)
        .scale(type="log" if wide[name] else "linear", zero=False, nice=False, padding=10)
        .axis(format=".3~%" if title in _SHARES else ",.3~r", tickCount=8, gridColor="#eef1f4")
        for channel, name, title in ((alt.X, "x", x), (alt.Y, "y", y))
    )
    points = parts.chart(best.select("tip", "x", "y", "color").reverse())
    points = points.mark_circle(size=45, opacity=0.85)
    layers = [points.encode(across, up, parts.shaded(color))]
    notes = choice.rule_notes(best.height, scored, by)
    if best.height < drawable.height:
        notes.append("The grey shade shows where all the rules lie; darker cells hold more.")
        depth = alt.Opacity("rules:Q", legend=None).scale(type="log", range=[0.12, 0.7])
        cells = parts.chart(_cells(drawable, wide)).mark_rect(color=GREY, aria=False)
        layers.insert(0, cells.encode(across, up, depth, x2="x2", y2="y2"))
    return parts.finished(
        *layers, title=f"Rules by {x} and {y}", notes=notes, width=640, height=440
    )


def _spans_decades(values: pl.Series) -> bool:
    low, high = values.min(), values.max()
    return isinstance(low, float) and isinstance(high, float) and 0 < 20 * low < high


def _cells(points: pl.DataFrame, logarithmic: dict[str, bool]) -> pl.DataFrame:
    """The number of `rules` in each cell of a grid, which spans `x` to `x2` and `y` to `y2`."""
    cells, edges = [], {}
    for name, bins in _BINS.items():
        value = pl.col(name).log() if logarithmic[name] else pl.col(name)
        low, high = points.select(low=value.min(), high=value.max()).row(0)
        step = (high - low or abs(low) or 1) / bins
        cells.append(((value - low) / step).floor().clip(0, bins - 1))
        for edge, offset in ((name, 0), (f"{name}2", 1)):
            place = low + (pl.col(name) + offset) * step
            edges[edge] = place.exp() if logarithmic[name] else place
    return points.group_by(cells).len("rules").sort("x", "y").with_columns(**edges)


def rule_matrix(
    rules: pl.DataFrame, *, color: str = "lift", by: str = "leverage", top: int = 20
) -> alt.LayerChart:
    """Draw a grid of antecedents against consequents, with a cell for each rule.

    It has the `top` antecedents with the best rules, and the `top` best consequents of those.
    `color` and `by`, which ranks the rules, name columns or measures.
    """
    top = choice.checked_top(top, most=70)
    scored = choice.scored_rules(rules, "rule_matrix", by, color=color)
    best = choice.matrix_rules(scored, top, color)
    cells = best.select(
        "tip",
        "color",
        antecedent=parts.category(choice.joined("antecedent")),
        consequent=parts.category(choice.joined("consequent")),
    )
    grid = (
        parts.chart(cells)
        .mark_rect(stroke="white")
        .encode(
            alt.X("consequent:N", sort=None, title=None).axis(labelAngle=-45, labelLimit=190),
            alt.Y("antecedent:N", sort=None, title=None).axis(labelLimit=340),
            parts.shaded(color),
        )
    )
    return parts.finished(
        grid,
        title=choice.MATRIX_TITLE,
        notes=choice.rule_notes(best.height, scored, by),
        width=alt.Step(22),
        height=alt.Step(22),
    )
