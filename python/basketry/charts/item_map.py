"""Items on the first two axes of their space."""

import numpy as np
import polars as pl

from basketry.baskets import Data, as_coded
from basketry.charts import choice, layout
from basketry.charts.scene import BLUE, Marks, Points, Scene, at
from basketry.run.job import Job
from basketry.summaries.space import item_space

_ROOM = (860, 560)
_AXES = ["axis_1", "axis_2"]


def item_map(data: Data, top: int, job: Job) -> Scene:
    baskets = as_coded(data, job)
    space = item_space(
        baskets, top_items=choice.checked_top(top, most=2000), threads=job.threads, progress=False
    )
    placed = baskets.by_count().join(space.coordinates, "item", maintain_order="left")
    # Small data may have fewer than two axes.
    placed = placed.with_columns(pl.lit(0.0).alias(it) for it in _AXES if it not in placed.columns)
    points = _spread(placed.select(_AXES).to_numpy()) * _ROOM
    names = pl.Series([layout.wrapped(it, 22, 2) for it in placed["item"]], dtype=pl.String)
    sizes = layout.text_sizes(names.to_list())
    sides = layout.label_sides(points, sizes, _ROOM)
    anchors = points + sides * layout.GAP
    anchors[:, 1] += (sides[:, 1] - 1) * sizes[:, 1] / 2
    labels = at(anchors, label=names, side=pl.Series(sides[:, 0])).drop_nans()

    notes = [choice.coverage(placed.height, baskets.by_count().height, "item", "the most frequent")]
    notes.append("Items that are bought together lie close. The scale is compressed at the edges.")
    if len(space.removed):
        notes.append(f"Items in every basket have no place: {len(space.removed):,}.")
    if len(space.eigenvalues) > 2:
        carried = float(space.eigenvalues.head(2).sum()) / float(space.eigenvalues.sum())
        notes.append(f"The two axes carry {carried:.0%} of the variation, so the map is a sketch.")
    if unlabelled := placed.height - labels.height:
        notes.append(f"Points with no room for a label: {unlabelled:,}. Point at one for its name.")
    dots = Marks("circle", at(points, tip=choice.item_tips(placed)), BLUE, 4)
    return Scene("Map of items", notes, _ROOM, [dots, Marks("label", labels)])


def _spread(points: Points) -> Points:
    """The points in the unit square with a margin, on scales that are logarithmic far from 0."""
    if not len(points):
        return points
    usual = np.maximum(np.median(np.abs(points), axis=0), 1e-3 * np.abs(points).max() + 1e-9)
    points = np.arcsinh(points / usual) * [1, -1]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return 0.5 + 0.86 * (points - middle) / np.maximum(np.ptp(points, axis=0), 1)  # type: ignore[no-any-return]
