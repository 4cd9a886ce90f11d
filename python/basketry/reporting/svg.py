"""Turns a scene into pixels and colours for `figure.html`, so that the report needs no Altair."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.charts import layout
from basketry.charts.scene import SHADES, STEP, Axis, Marks, Scene

_GRID = "#e4e9ee"


def shades(values: pl.Series) -> list[str]:
    """A colour for each value, from the lightest of `SHADES` to the darkest."""
    numbers = values.to_numpy()
    spread = np.ptp(numbers)
    shares = (numbers - numbers.min()) / spread if spread else np.full(len(numbers), 0.5)
    channels = np.array([list(bytes.fromhex(shade[1:])) for shade in SHADES]).T
    mixed = [np.interp(shares, np.linspace(0, 1, len(SHADES)), channel) for channel in channels]
    return [f"#{color.tobytes().hex()}" for color in np.column_stack(mixed).astype(np.uint8)]


def in_pixels(scene: Scene) -> Scene:
    """The same chart with its axes drawn as marks."""
    if scene.axes is None:
        return scene
    (across, up), (width, height) = scene.axes, scene.room
    columns, rows = _ticks(across, "x", letters=36), _ticks(up, "y", letters=48)
    slant = 0.71 * layout.text_sizes(columns["label"])[:, 0].max() if across.names else 0
    left = max(layout.text_sizes(rows["label"])[:, 0].max() + (30 if up.title else 10), slant)
    right = left + width

    def placed(table: pl.DataFrame, box: bool = False) -> pl.DataFrame:
        # Numbers rise from the bottom, and names fall from the top.
        table = _along(table, "y", up, (0, height) if up.names else (height, 0), box)
        return _along(table, "x", across, (left, right), box)

    columns, rows = placed(columns), placed(rows)
    titles = {"x": [left + width / 2, 6.0], "y": [height + 30.0, height / 2], "angle": [0, 270]}
    marks = [
        Marks("line", columns.with_columns(y=0, y2=height), _GRID),
        Marks("line", rows.with_columns(x=left, x2=right), _GRID),
        Marks(
            "label", columns.with_columns(y=height + 10, side=-bool(slant), angle=-45 * bool(slant))
        ),
        Marks("label", rows.with_columns(x=left, side=-1)),
        Marks("label", pl.DataFrame({**titles, "label": [across.title, up.title]})),
        *(replace(marks, table=placed(marks.table, marks.kind == "box")) for marks in scene.marks),
    ]
    return replace(scene, room=(right + 10, height + max(slant + 20, 40)), marks=marks, axes=None)


def _along(
    table: pl.DataFrame, name: str, axis: Axis, span: tuple[float, float], box: bool
) -> pl.DataFrame:
    """The table with the start and the end of its marks on one axis as pixels within `span`."""
    if name not in table:
        return table
    start, end = table[name], table.get_column(f"{name}2", default=table[name])
    if axis.names:
        middle = span[0] + STEP * (np.array([axis.names.index(text) for text in start]) + 0.5)
        ends = [middle + side * box * (STEP / 2 - 1) for side in (-1, 1)]
    else:
        scale = np.log if axis.logarithmic else np.asarray
        ends = [np.interp(scale(values), scale(axis.limits), span) for values in (start, end)]
    return table.with_columns(**{name: ends[0], f"{name}2": ends[1]})


def _ticks(axis: Axis, name: str, letters: int) -> pl.DataFrame:
    """The values that an axis marks, with their `label`."""
    if axis.names:
        labels = [layout.wrapped(text, letters, lines=1) for text in axis.names]
        return pl.DataFrame({name: axis.names, "label": labels})
    low, high = axis.limits
    ticks = np.outer(10.0 ** np.arange(-12, 13), [1, 2, 5]).ravel()
    if not axis.logarithmic:
        step = ticks[ticks >= (high - low) / 8][0]
        ticks = step * np.arange(low // step, high // step + 1)
    ticks = ticks[(low <= ticks) & (ticks <= high)]
    labels = [f"{100 * tick:g}%" if axis.percent else f"{tick:,g}" for tick in ticks]
    return pl.DataFrame({name: ticks, "label": labels})
