"""Charts of single items."""

import altair as alt
import numpy as np
import polars as pl

from basketry._job import Job
from basketry.baskets import Data, as_baskets
from basketry.plot import layout, parts
from basketry.summaries import item_space

_MAP = (860, 560)
_AXES = ["axis_1", "axis_2"]


def item_frequencies(data: Data, *, top: int = 20) -> alt.LayerChart:
    """Draw the share of baskets that hold each of the `top` most frequent items, as bars."""
    items = as_baskets(data, Job()).items
    shown = items.head(parts.checked_top(top)).with_columns(parts.category(pl.col("item")))
    base = parts.chart(shown).encode(
        alt.X(
            "support:Q",
            title="share of baskets",
            axis=alt.Axis(format="~%", tickCount=6, grid=False),
        ),
        alt.Y("item:N", title=None, sort=None, axis=alt.Axis(labelLimit=260, ticks=False)),
    )
    tooltip = ["item:N", alt.Tooltip("count:Q", title="baskets", format=",")]
    return parts.finished(
        base.mark_bar(color=parts.BLUE).encode(tooltip=tooltip),
        base.mark_text(align="left", dx=4, color=parts.INK, aria=False).encode(
            alt.Text("support:Q", format=".1%")
        ),
        title="Most frequent items",
        notes=[parts.coverage(shown.height, items.height, "item", "the most frequent")],
        width=540,
        height=alt.Step(20),
    )


def item_map(data: Data, *, top: int = 50) -> alt.LayerChart:
    """Draw the `top` most frequent items on the first two axes of their `item_space`.

    Items that are bought together lie close together. Both axes are compressed away from the
    origin, so that a few outliers do not crowd the rest. Labels that would overlap are left to the
    tooltips, those of the rarer items first.
    """
    baskets = as_baskets(data, Job())
    space = item_space(baskets, top_items=parts.checked_top(top, most=2000))
    placed = baskets.items.join(space.coordinates, "item", maintain_order="left")
    # Small data may have fewer than two axes.
    lacking = (pl.lit(0.0).alias(it) for it in _AXES if it not in placed.columns)
    placed = placed.with_columns(lacking).select(pl.col("item").cast(pl.String), "count", *_AXES)
    points = _spread(placed.select(_AXES).to_numpy()) * _MAP
    names = pl.Series("label", [layout.wrapped(it, 22, 2) for it in placed["item"]], pl.String)
    sizes = layout.text_sizes(names.to_list())
    sides = layout.label_sides(points, sizes, _MAP)
    # A label hangs from its top edge, and is aligned to the side of its point.
    anchors = points + sides * layout.GAP
    anchors[:, 1] += (sides[:, 1] - 1) * sizes[:, 1] / 2
    written = names.to_frame().with_columns(side=sides[:, 0]).with_row_index()
    written = written.filter(pl.col("side").is_not_nan())
    align = alt.ExprRef("datum.side > 0 ? 'left' : datum.side < 0 ? 'right' : 'center'")

    notes = [parts.coverage(placed.height, baskets.items.height, "item", "the most frequent")]
    notes.append("Items that are bought together lie close. The scale is compressed at the edges.")
    if len(space.removed):
        notes.append(f"Items in every basket have no place: {len(space.removed):,}.")
    if placed.height:
        carried = float(space.eigenvalues.head(2).sum()) / float(space.eigenvalues.sum() or 1)
        notes.append(
            f"These two axes carry {carried:.0%} of the variation, so the map is a sketch."
        )
    if unlabelled := placed.height - written.height:
        notes.append(f"Points with no room for a label: {unlabelled:,}. Point at one for its name.")
    tooltip = ["item:N", alt.Tooltip("count:Q", title="baskets", format=",")]
    tooltip += [alt.Tooltip(f"{axis}:Q", format=".3~g") for axis in _AXES]
    return parts.finished(
        parts.nodes(placed, points).mark_circle(size=60, color=parts.BLUE).encode(tooltip=tooltip),
        *parts.labels(
            parts.nodes(written, anchors[written["index"].to_numpy()]), baseline="top", align=align
        ),
        title="Map of items",
        notes=notes,
        width=_MAP[0],
        height=_MAP[1],
    )


def _spread(points: layout.Points) -> layout.Points:
    """The points in the unit square with a margin, on scales that are logarithmic far from 0."""
    if not len(points):
        return points
    usual = np.maximum(np.median(np.abs(points), axis=0), 1e-3 * np.abs(points).max() + 1e-9)
    points = np.arcsinh(points / usual) * [1, -1]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return 0.5 + 0.86 * (points - middle) / np.maximum(np.ptp(points, axis=0), 1)  # type: ignore[no-any-return]
