"""Draws a scene with Altair."""

from typing import Any

import altair as alt
import polars as pl

from basketry.charts.scene import FONT_SIZE, GAP, INK, SHADES, SHAPES, SOFT, Axis, Marks, Scene

_LABEL: dict[str, Any] = {
    "align": alt.ExprRef("datum.side > 0 ? 'left' : datum.side < 0 ? 'right' : 'center'"),
    "dx": alt.ExprRef(f"{GAP} * datum.side"),
    "baseline": "middle",
    "fontSize": FONT_SIZE,
    "lineBreak": "\n",
}


def draw(scene: Scene) -> alt.LayerChart:
    layers = [layer for marks in scene.marks for layer in _layers(marks, scene)]
    return alt.LayerChart(
        layer=layers or [alt.Chart(pl.DataFrame()).mark_point()],
        title=alt.Title(
            scene.title,
            subtitle=scene.notes,
            anchor="start",
            color=INK,
            subtitleColor=SOFT,
            offset=12,
        ),
        width=round(scene.room[0]),
        height=round(scene.room[1]),
        view=alt.ViewBackground(stroke=None),
    )


def _safe(table: pl.DataFrame) -> pl.DataFrame:
    """The table with text that is safe in a web page and in SVG.

    Altair writes the data into a script as it is, so an invisible character breaks up whatever
    would end that script. Vega mistakes a bare "constructor" on an axis for its own.
    """
    text = pl.col(pl.String).str.replace_all("<([/!])", "<\N{WORD JOINER}$1")
    table = table.with_columns(text.str.replace_all(r"[\p{Cc}&&[^\n]]", " "))
    return table.with_columns((pl.selectors.string() & pl.selectors.matches("^[xy]$")) + " ")


def _position(channel: type[alt.X | alt.Y], axis: Axis | None) -> alt.X | alt.Y:
    name = channel.__name__.lower()
    if axis is None:
        return channel(f"{name}:Q", scale=None)
    if axis.names is not None:
        names = channel(f"{name}:N", sort=None, title=None).scale(type="band", paddingInner=0.1)
        return names.axis(labelAngle=-45 * (name == "x"), labelLimit=190 if name == "x" else 340)
    return (
        channel(f"{name}:Q", title=axis.title)
        .scale(type="log" if axis.logarithmic else "linear", domain=axis.limits, nice=False)
        .axis(format=".3~%" if axis.percent else ",.3~r", tickCount=8, gridColor="#eef1f4")
    )


def _layers(marks: Marks, scene: Scene) -> list[alt.Chart]:
    across, up = scene.axes or (None, None)
    legend = alt.Legend(gradientLength=140, format=",.3~r")
    channels: dict[str, Any] = {
        "x": _position(alt.X, across),
        "y": _position(alt.Y, up),
        "x2": alt.X2("x2"),
        "y2": alt.Y2("y2"),
        "angle": alt.Angle("angle:Q", scale=None),
        "opacity": alt.Opacity("opacity:Q", scale=None),
        "color": alt.Color("color:Q", title=scene.legend, scale={"range": SHADES}, legend=legend),
        "label": alt.Text("label:N"),
        "tip": alt.Description("tip:N"),
    }
    base = alt.Chart(_safe(marks.table))
    base = base.encode(*(channel for name, channel in channels.items() if name in marks.table))
    base = base.encode(tooltip="tip:N") if "tip" in marks.table else base
    style: dict[str, Any] = {"aria": "tip" in marks.table, "color": marks.color or alt.Undefined}
    match marks.kind:
        case "line" | "dashes":
            dashes = [5, 4] if marks.kind == "dashes" else []
            return [
                base.mark_rule(
                    strokeWidth=marks.size, strokeDash=dashes, strokeCap="round", **style
                )
            ]
        case "box":
            return [base.mark_rect(**style)]
        case "label":
            # A white edge keeps lines from crossing the text.
            edge = base.mark_text(
                stroke="white", strokeWidth=3, strokeJoin="round", **_LABEL, **style
            )
            return [edge, base.mark_text(**_LABEL, **style)]
    area = (2 * marks.size) ** 2
    return [base.mark_point(shape=SHAPES[marks.kind], size=area, filled=True, opacity=1, **style)]
