"""Rules as a scatter and as a matrix."""

import numpy as np
import polars as pl

from basketry.charts import choice
from basketry.charts.scene import GREY, STEP, Axis, Marks, Scene
from basketry.schemas import SIDES

_BINS = (60, 36)


def scatter(rules: pl.DataFrame, x: str, y: str, color: str, by: str, top: int) -> Scene:
    """The best rules as points, over a shade of all of them."""
    scored = choice.scored_rules(rules, "rule_scatter", by, x=x, y=y, color=color)
    best = choice.best_rules(scored, top, x=x, y=y, color=color)
    drawable = scored.drop(SIDES).filter(choice.DRAWABLE)
    axes = _axis(x, drawable["x"]), _axis(y, drawable["y"])
    marks = [
        Marks("circle", best.select("tip", "x", "y", "color", opacity=0.85).reverse(), None, 4)
    ]
    notes = choice.rule_notes(best.height, scored, by)
    if best.height < drawable.height:
        notes.append("The grey shade shows where all the rules lie; darker cells hold more.")
        marks.insert(0, Marks("box", _cells(drawable, axes), GREY))
    return Scene(f"Rules by {x} and {y}", notes, (640, 440), marks, color, axes)


def _axis(measure: str, values: pl.Series) -> Axis:
    """An axis with a margin around the values. It is logarithmic if they span decades."""
    low, high = values.sort().gather([0, -1]) if len(values) else (0, 1)
    wide = 0 < 20 * low < high
    margin = 0.03 * (high - low or abs(low) or 1)
    limits = (low / 1.1, high * 1.1) if wide else (low - margin, high + margin)
    return Axis(measure, limits, wide, percent=measure in ("support", "confidence"))


def _cells(points: pl.DataFrame, axes: tuple[Axis, Axis]) -> pl.DataFrame:
    """The number of `rules` in each cell of a grid, with an opacity that grows with it."""
    x, y = (
        (np.geomspace if axis.logarithmic else np.linspace)(*axis.limits, num=bins + 1)
        for axis, bins in zip(axes, _BINS, strict=True)
    )
    counts = np.histogram2d(points["x"], points["y"], [x, y])[0]
    column, row = counts.nonzero()
    rules = counts[column, row]
    opacity = 0.12 + 0.58 * np.log(rules) / np.log(max(rules.max(), 2))
    edges = {"x": x[column], "x2": x[column + 1], "y": y[row], "y2": y[row + 1]}
    return pl.DataFrame({**edges, "rules": rules, "opacity": opacity})


def matrix(rules: pl.DataFrame, color: str, by: str, top: int) -> Scene:
    """The rules of the `top` antecedents with the best rules, and of their `top` consequents."""
    scored = choice.scored_rules(rules, "rule_matrix", by, color=color)
    kept = scored.filter(choice.DRAWABLE)
    for side in SIDES:
        ranked = kept.select(side, "merit").sort("merit", descending=True, maintain_order=True)
        kept = kept.join(_first_distinct(ranked[side], top), side, "semi", maintain_order="left")
    cells = choice.best_rules(kept, top * top, color=color).select(
        "tip", "color", x=choice.joined("consequent"), y=choice.joined("antecedent")
    )
    title = "Rules from the items of a row to those of a column"
    notes = choice.rule_notes(cells.height, scored, by)
    x, y = (cells[name].unique(maintain_order=True).to_list() for name in "xy")
    room, axes = (STEP * len(x), STEP * len(y)), (Axis(names=x), Axis(names=y))
    return Scene(title, notes, room, [Marks("box", cells, None)], color, axes)


def _first_distinct(values: pl.Series, top: int) -> pl.DataFrame:
    """The first distinct values. Comparing lists is slow, so it looks no further than it must."""
    looked = 16 * top
    while looked < len(values) and values.head(looked).n_unique() < top:
        looked *= 8
    return values.head(looked).unique(maintain_order=True).head(top).to_frame()
