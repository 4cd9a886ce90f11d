"""What the Altair charts share, and how a scene becomes one."""

from typing import Any

import altair as alt
import polars as pl

from basketry.charts.scene import FONT_SIZE, INK, SHADES, SHAPES, SOFT, Marks, Scene

_ALIGN = alt.ExprRef("datum.side > 0 ? 'left' : datum.side < 0 ? 'right' : 'center'")


def chart(table: pl.DataFrame) -> alt.Chart:
    """A chart of a table, whose text is safe in a web page and in SVG. It shows any `tip`.

    Altair writes the data into a script as it is, so an invisible character breaks up whatever
    would end that script.
    """
    text = pl.col(pl.String).str.replace_all("<([/!])", "<\N{WORD JOINER}$1")
    drawn = alt.Chart(table.with_columns(text.str.replace_all(r"[\p{Cc}&&[^\n]]", " ")))
    return drawn.encode(tooltip="tip:N", description="tip:N") if "tip" in table.columns else drawn


def finished(*layers: Any, title: str, notes: list[str], **size: Any) -> alt.LayerChart:
    """The layers as one chart, with a line of subtitle for each note."""
    heading = alt.Title(
        title, subtitle=notes, anchor="start", color=INK, subtitleColor=SOFT, offset=12
    )
    return alt.LayerChart(layer=layers, title=heading).properties(**size)


def category(text: pl.Expr) -> pl.Expr:
    """Text for an axis. Vega mistakes a bare "constructor" or "toString" for its own."""
    return text.cast(pl.String) + " "


def shaded(name: str) -> alt.Color:
    """The column `color`, which holds the measure `name`."""
    legend = alt.Legend(gradientLength=140, format=",.3~r")
    return alt.Color("color:Q", title=name, scale=alt.Scale(range=SHADES), legend=legend)


def from_scene(scene: Scene) -> alt.LayerChart:
    layers = [layer for marks in scene.marks for layer in _layers(marks, scene.legend)]
    return finished(
        *layers or [chart(pl.DataFrame()).mark_point()],
        title=scene.title,
        notes=scene.notes,
        width=round(scene.room[0]),
        height=round(scene.room[1]),
        view=alt.ViewBackground(stroke=None),
    )


def _layers(marks: Marks, legend: str) -> list[alt.Chart]:
    base = chart(marks.table).encode(alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None))
    style: dict[str, Any] = {"aria": "tip" in marks.table.columns}
    if "angle" in marks.table.columns:
        base = base.encode(alt.Angle("angle:Q", scale=None))
    if marks.color is None:
        base = base.encode(shaded(legend))
    else:
        style["color"] = marks.color
    if marks.kind in ("line", "dashes"):
        style |= {"strokeDash": [5, 4]} if marks.kind == "dashes" else {}
        return [base.mark_rule(strokeWidth=marks.size, **style).encode(x2="x2", y2="y2")]
    if marks.kind == "label":
        style |= {"fontSize": FONT_SIZE, "lineBreak": "\n", "baseline": "top", "align": _ALIGN}
        base = base.encode(text="label:N")
        # A white edge keeps lines from crossing the text.
        edge = base.mark_text(stroke="white", strokeWidth=3, strokeJoin="round", **style)
        return [edge, base.mark_text(**style)]
    area = (2 * marks.size) ** 2
    return [base.mark_point(shape=SHAPES[marks.kind], size=area, filled=True, opacity=1, **style)]
