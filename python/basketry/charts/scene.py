"""The description of a chart: its words, its axes and its marks."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float64]

BLUE, ORANGE, GREY, INK, SOFT = "#2f6f9f", "#c8581b", "#9aa5b1", "#1f2933", "#52606d"
SHADES = ["#b5d4e8", "#4f93c0", "#0b3558"]
WIDTH = 720
FONT_SIZE = 11
LINE_HEIGHT = FONT_SIZE + 2
# In pixels: between a point and its label, and from one name of an axis to the next.
GAP, STEP = 5, 22
# Altair refuses tables with more rows.
MOST_MARKS = 5000
# Outlines as SVG paths, from -1 to 1.
SHAPES = {
    "circle": "M-1,0A1,1,0,1,0,1,0A1,1,0,1,0,-1,0Z",
    "diamond": "M0,-1L1,0L0,1L-1,0Z",
    "arrow": "M0,-1L0.6,1L-0.6,1Z",
}


@dataclass(frozen=True)
class Axis:
    """What `x` or `y` measures: numbers within `limits`, or else `names`."""

    title: str = ""
    limits: tuple[float, float] = (0, 1)
    logarithmic: bool = False
    percent: bool = False
    names: list[str] | None = None


@dataclass(frozen=True)
class Marks:
    """A mark for each row of a table, at `x` and `y`.

    A line or box ends at `x2` and `y2`, but on an axis of names a box fills its name's band. A
    label has its text as `label`, and lies to the right (1), around (0) or to the left (-1) of its
    place, as `side` says. Further lines hang below the first. Any mark may have a `tip` to show,
    an `opacity`, and an `angle` in degrees, clockwise.
    """

    kind: Literal["line", "dashes", "label", "box", "circle", "diamond", "arrow"]
    table: pl.DataFrame
    # With none, the marks are shaded by their column `color`.
    color: str | None = INK
    # The width of a line, or the radius of a shape.
    size: float = 1


@dataclass(frozen=True)
class Scene:
    title: str
    notes: list[str]
    room: tuple[float, float] = (WIDTH, 20)
    marks: list[Marks] = field(default_factory=list)
    # The measure that the shades stand for.
    legend: str = ""
    # Those of `x` and `y`. Without them, places are pixels from the top left.
    axes: tuple[Axis, Axis] | None = None


def at(points: Points, ends: Points | None = None, **columns: pl.Series | pl.Expr) -> pl.DataFrame:
    """A table for marks at these points, or for lines from them to `ends`."""
    places = {"x": points[:, 0], "y": points[:, 1]}
    if ends is not None:
        places |= {"x2": ends[:, 0], "y2": ends[:, 1]}
    return pl.DataFrame(places).with_columns(**columns)
