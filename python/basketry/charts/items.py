"""Items as bars, and as a map."""

import numpy as np
import polars as pl

from basketry.charts import choice, layout
from basketry.charts.scene import (
    BLUE,
    GAP,
    LINE_HEIGHT,
    MOST_MARKS,
    STEP,
    Axis,
    Marks,
    Points,
    Scene,
    at,
)
from basketry.coded import CodedBaskets
from basketry.run.checks import Threshold
from basketry.run.job import Job
from basketry.summaries.space import build

_ROOM = (860, 560)
_AXES = ["axis_1", "axis_2"]
_CLUSTER_COLORS = ["#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5cc7", "#8c8c3a"]


def _tips(items: pl.DataFrame) -> pl.Series:
    rows = items.select("item", "count").iter_rows()
    return pl.Series([f"item: {item}; baskets: {count:,}" for item, count in rows], dtype=pl.String)


def bars(baskets: CodedBaskets, top: int) -> Scene:
    """The share of the baskets that hold each of the most frequent items."""
    items = baskets.by_count().head(top)
    shares, names = items["support"], items["item"].cast(pl.String)
    texts = pl.Series([f"{share:.1%}" for share in shares], dtype=pl.String)
    marks = [
        Marks("box", items.select(x=0.0, x2=shares, y=names, tip=_tips(items)), BLUE),
        Marks("label", items.select(x=shares, y=names, label=texts, side=1)),
    ]
    across = Axis("share of baskets", (0, 1.1 * max(shares, default=1)), percent=True)
    axes = across, Axis(names=names.to_list())
    notes = [choice.coverage(items.height, len(baskets.items), "item", "the most frequent")]
    return Scene("Most frequent items", notes, (540, STEP * items.height), marks, axes=axes)


def item_map(baskets: CodedBaskets, top: int, job: Job, ratio: Threshold | None = None) -> Scene:
    """Items on the first two axes of their space, with the clusters at this distance `ratio`."""
    space = build(baskets, None, top, job)
    placed = baskets.by_count().join(space.coordinates, "item", maintain_order="left")
    # Small data may have fewer than two axes.
    placed = placed.with_columns(pl.lit(0.0).alias(axis) for axis in _AXES if axis not in placed)
    points = _spread(placed.select(_AXES).to_numpy()) * _ROOM
    names = pl.Series([layout.wrapped(item, 22, 2) for item in placed["item"]], dtype=pl.String)
    sizes = layout.text_sizes(names)
    sides = layout.label_sides(points, sizes, _ROOM)
    anchors = points.copy()
    anchors[:, 1] += sides[:, 1] * GAP + (sides[:, 1] - 1) * sizes[:, 1] / 2 + LINE_HEIGHT / 2
    labels = at(anchors, label=names, side=pl.Series(sides[:, 0])).drop_nans()
    marks = [Marks("circle", at(points, tip=_tips(placed)), BLUE, 4), Marks("label", labels)]

    notes = [choice.coverage(placed.height, len(baskets.items), "item", "the most frequent")]
    notes.append("Items that are bought together lie close. The scale is compressed at the edges.")
    if len(space.removed):
        notes.append(f"Items in every basket have no place: {len(space.removed):,}.")
    if len(space.eigenvalues) > 2:
        carried = float(space.eigenvalues.head(2).sum()) / float(space.eigenvalues.sum())
        notes.append(f"The two axes carry {carried:.0%} of the variation, so the map is a sketch.")
    if unlabelled := placed.height - labels.height:
        notes.append(f"Points with no room for a label: {unlabelled:,}. Point at one for its name.")
    if ratio is not None:
        bands, note = _cluster_bands(space.clusters(ratio), at(points, item=placed["item"]))
        marks, notes = [*bands, *marks], [*notes, note]
    return Scene("Map of items", notes, _ROOM, marks)


def _cluster_bands(clusters: pl.DataFrame, places: pl.DataFrame) -> tuple[list[Marks], str]:
    """Bands from the centre of each distinct cluster to its members, and a note on them.

    An outline would also enclose items that are only near on the two axes shown.
    """
    size = pl.col("members").list.len()
    distinct = clusters.filter(size > 1).unique("members", keep="first", maintain_order=True)
    shown = distinct.sort(size, maintain_order=True).filter(size.cum_sum() <= MOST_MARKS)
    members = choice.joined("members").str.slice(0, 200)
    bands = (
        shown.with_row_index()
        .with_columns(tip=pl.format("cluster: {}; centre: {}", members, "item"), opacity=0.3)
        .explode("members")
        .join(places, "item", maintain_order="left")
        .join(places, left_on="members", right_on="item", suffix="2", maintain_order="left")
        .filter(pl.col("members") != pl.col("item"))
    )
    parts = bands.with_columns(pl.col("index") % len(_CLUSTER_COLORS)).partition_by("index")
    marks = [
        Marks("line", part.select("x", "y", "x2", "y2", "tip", "opacity"), color, 9)
        for part, color in zip(parts, _CLUSTER_COLORS, strict=False)
    ]
    note = choice.coverage(shown.height, distinct.height, "cluster", "the smallest")
    return marks, note + " Bands join a cluster's centre to its members." * bool(marks)


def _spread(points: Points) -> Points:
    """The points in the unit square with a margin, on scales that are logarithmic far from 0."""
    if not len(points):
        return points
    usual = np.maximum(np.median(np.abs(points), axis=0), 1e-3 * np.abs(points).max() + 1e-9)
    points = np.arcsinh(points / usual) * [1, -1]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return 0.5 + 0.86 * (points - middle) / np.maximum(np.ptp(points, axis=0), 1)  # type: ignore[no-any-return]
