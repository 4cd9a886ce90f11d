"""The report's charts."""

import warnings

import numpy as np
import polars as pl

from basketry.charts import choice, layout, networks
from basketry.charts.item_map import item_map
from basketry.charts.scene import BLUE, FONT_SIZE, Marks, Points, Scene, at
from basketry.coded import CodedBaskets
from basketry.errors import BasketryWarning
from basketry.reporting import svg
from basketry.reporting.findings import RULES, Findings
from basketry.reporting.markup import Html
from basketry.run.job import Job

_BARS, _NETWORK_RULES, _MATRIX_SIDE, _MAP_ITEMS = 15, 24, 15, 40
_GRID = "#e4e9ee"
# The height of a bar or a cell, with its gap.
_STEP = 22


def figures(found: Findings, job: Job) -> dict[str, Html]:
    """Each chart that the findings allow, by name."""
    baskets, scenes = found.baskets, {}
    if baskets.by_count().height:
        scenes["items"] = _bars(baskets)
    if found.rules.height:
        scenes["network"] = networks.rule_network(found.rules, "lift", "leverage", _NETWORK_RULES)
    if found.rules.height > _NETWORK_RULES:
        scenes["network"].notes[0] = f"The first {_NETWORK_RULES} rules of the table."
        scored = choice.scored_rules(
            found.rules, "report", "leverage", color="lift", x="support", y="confidence"
        )
        scenes["scatter"], scenes["matrix"] = _scatter(scored), _matrix(scored)
    if found.substitutes.height:
        pairs = found.substitutes.explode("mediators").select(
            "item_a", "item_b", mediator=pl.concat_list("mediators"), pair_count="count"
        )
        scenes["mediator"] = networks.around_mediator(pairs, pairs["mediator"][0], top=6)
    if (baskets.by_count()["count"].head(_MAP_ITEMS) < len(baskets)).sum() >= 3:
        # The chart itself says which items it leaves out.
        with warnings.catch_warnings(action="ignore", category=BasketryWarning):
            scenes["map"] = item_map(baskets, _MAP_ITEMS, job)
    return {name: svg.figure(scene) for name, scene in scenes.items()}


def _points(x: float | Points, y: float | Points) -> Points:
    return np.column_stack(np.broadcast_arrays(x, y)).astype(float)


def _labels(points: Points, texts: list[str], side: int, angle: float = 0) -> Marks:
    """Labels of one line, centred in height on their points."""
    columns = {"label": pl.Series(texts), "side": pl.lit(side), "angle": pl.lit(angle)}
    return Marks("label", at(points - [0, FONT_SIZE / 2], **columns))  # type: ignore[arg-type]


def _names(values: pl.Series, letters: int) -> tuple[list[str], float]:
    """The values cut to one line, and the width that they need."""
    names = [layout.wrapped(value, letters, lines=1) for value in values]
    return names, layout.text_sizes(names)[:, 0].max() + 12


def _bars(baskets: CodedBaskets) -> Scene:
    items = baskets.by_count().head(_BARS)
    names, left = _names(items["item"], 40)
    shares, y = items["support"].to_numpy(), _STEP * (np.arange(items.height) + 0.5)
    ends = left + 520 * shares / shares[0]
    marks = [
        _labels(_points(left - 6, y), names, side=-1),
        Marks(
            "line", at(_points(left, y), _points(ends, y), tip=choice.item_tips(items)), BLUE, 17
        ),
        _labels(_points(ends + 5, y), [f"{share:.1%}" for share in shares], side=1),
    ]
    notes = [choice.coverage(items.height, baskets.by_count().height, "item", "the most frequent")]
    return Scene("Share of baskets with each item", notes, (left + 580, _STEP * len(y)), marks)


def _ticks(most: float) -> Points:
    """Round values from 0 that reach `most`."""
    steps = 10.0 ** np.floor(np.log10(most / 6)) * np.array([1, 2, 5, 10])
    step = steps[most / steps <= 6.001][0]
    return step * np.arange(np.ceil(most / step - 1e-9) + 1)  # type: ignore[no-any-return]


def _scatter(scored: pl.DataFrame) -> Scene:
    rules = choice.best_rules(scored, RULES, color="lift", x="support", y="confidence").reverse()
    left, right, top, bottom = 60, 700, 10, 370
    values = rules.select("x", "y").to_numpy()
    across, up = map(_ticks, values.max(axis=0))
    x, y = np.linspace(left, right, len(across)), np.linspace(bottom, top, len(up))
    points = _points(np.interp(values[:, 0], across, x), np.interp(values[:, 1], up, y))
    marks = [
        Marks("line", at(_points(x, top), _points(x, bottom)), _GRID),
        Marks("line", at(_points(left, y), _points(right, y)), _GRID),
        _labels(_points(x, bottom + 12), [f"{100 * it:g}%" for it in across], side=0),
        _labels(_points(left - 6, y), [f"{100 * it:g}%" for it in up], side=-1),
        _labels(_points((left + right) / 2, bottom + 32), ["share of baskets with the rule"], 0),
        _labels(_points(4, (top + bottom) / 2), ["confidence"], side=0, angle=270),
        Marks("circle", at(points, color=rules["color"], tip=rules["tip"]), None, 4),
    ]
    notes = ["Each point is a rule of the table. The best lie high and to the right."]
    return Scene("Rules by reach and confidence", notes, (720, bottom + 45), marks, "lift")


def _matrix(scored: pl.DataFrame) -> Scene:
    rules = choice.matrix_rules(scored, _MATRIX_SIDE, color="lift")
    (rows, row), (columns, column) = (
        choice.numbered(rules.select(choice.joined(side)).to_series())
        for side in ("antecedent", "consequent")
    )
    (row_names, left), (column_names, slant) = _names(rows, 60), _names(columns, 36)
    left = max(left, 0.71 * slant)
    x, y = left + _STEP * (np.arange(len(columns)) + 0.5), _STEP * (np.arange(len(rows)) + 0.5)
    right, bottom = left + _STEP * len(x), _STEP * len(y)
    cells = at(_points(x[column], y[row]), color=rules["color"], tip=rules["tip"])
    marks = [
        Marks("line", at(_points(x, 0), _points(x, bottom)), _GRID),
        Marks("line", at(_points(left, y), _points(right, y)), _GRID),
        _labels(_points(left - 6, y), row_names, side=-1),
        _labels(_points(x - 2, bottom + 8), column_names, side=-1, angle=315),
        Marks("square", cells, None, _STEP / 2 - 1),
    ]
    notes = [choice.coverage(rules.height, scored.height, "rule", "those of the leading items")]
    return Scene(
        choice.MATRIX_TITLE, notes, (right + 10, bottom + 0.71 * slant + 10), marks, "lift"
    )
