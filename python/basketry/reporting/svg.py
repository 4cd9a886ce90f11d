"""Draws a scene as SVG, so that the report needs no chart library, here or in the page."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from basketry.charts.scene import FONT_SIZE, LINE_HEIGHT, SHADES, SHAPES, Marks, Scene
from basketry.reporting.markup import Html, tag

_ANCHORS = {1: "start", 0: "middle", -1: "end"}
_SHADES = np.array([list(bytes.fromhex(shade[1:])) for shade in SHADES])


def figure(scene: Scene) -> Html:
    """The scene under a caption with its title, notes and legend."""
    width, height = map(round, scene.room)
    svg = tag(
        "svg",
        *(element for marks in scene.marks for element in _elements(marks)),
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_size=FONT_SIZE,
        role="img",
        aria_label=scene.title,
    )
    legends = (_legend(scene.legend, it.table["color"]) for it in scene.marks if it.color is None)
    caption = tag("figcaption", tag("b", scene.title), tag("p", " ".join(scene.notes)), *legends)
    return tag("figure", caption, svg)


def _legend(name: str, values: pl.Series) -> Html:
    ramp = tag(
        "span", class_="ramp", style=f"background: linear-gradient(90deg, {', '.join(SHADES)})"
    )
    low, high = (f"{value:,.1f}" for value in values.sort().gather([0, -1]))
    return tag("p", f"{name.capitalize()}: {low} ", *((ramp, f" {high}") if low != high else ()))


def _shades(values: pl.Series) -> list[str]:
    numbers = values.to_numpy()
    spread = np.ptp(numbers)
    shares = (numbers - numbers.min()) / spread if spread else np.full(len(numbers), 0.5)
    channels = [np.interp(shares, np.linspace(0, 1, len(SHADES)), it) for it in _SHADES.T]
    return [f"#{color.tobytes().hex()}" for color in np.column_stack(channels).astype(np.uint8)]


def _elements(marks: Marks) -> Iterator[Html]:
    table = marks.table
    colors = [marks.color] * table.height if marks.color else _shades(table["color"])
    rows = table.with_columns(pl.selectors.float().round(1)).iter_rows(named=True)
    return (_element(marks, row, color) for row, color in zip(rows, colors, strict=True))


def _element(marks: Marks, row: dict[str, Any], color: str) -> Html:
    tip = tag("title", row["tip"]) if "tip" in row else ""
    if marks.kind in ("line", "dashes"):
        path = "M{x},{y}L{x2},{y2}".format_map(row)
        dashes = "5 4" if marks.kind == "dashes" else None
        return tag(
            "path", tip, d=path, stroke=color, stroke_width=marks.size, stroke_dasharray=dashes
        )
    place = f"translate({row['x']},{row['y']}) rotate({row.get('angle', 0)})"
    if marks.kind == "label":
        lines = (
            tag("tspan", line, x=0, y=FONT_SIZE - 2 + number * LINE_HEIGHT)
            for number, line in enumerate(row["label"].split("\n"))
        )
        anchor = _ANCHORS[row["side"]]
        return tag("text", tip, *lines, transform=place, fill=color, text_anchor=anchor)
    place += f" scale({marks.size})"
    return tag("path", tip, d=SHAPES[marks.kind], transform=place, fill=color)
