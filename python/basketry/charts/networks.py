"""Pairs, rules and indirect associations, as nodes and links."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.charts import choice, layout
from basketry.charts.scene import BLUE, GREY, ORANGE, SOFT, WIDTH, Marks, Points, Scene, at
from basketry.errors import InputError
from basketry.items import Items, listed
from basketry.measures.scores import scores
from basketry.schemas import INDIRECT, PAIRS, SIDES, check_table

_ITEM_RADIUS = 6
_RULE_BOX = (26, 26)
_MOST_ITEMS = 300


def _item_marks(items: pl.Series, points: Points, color: str) -> list[Marks]:
    """A dot for each item, with its name below."""
    names = pl.Series(list(map(layout.wrapped, items)))
    below = points + np.array([0, _ITEM_RADIUS + 8])
    return [
        Marks("label", at(below, label=names, side=pl.lit(0))),
        Marks("circle", at(points, tip="item: " + items.cast(pl.String)), color, _ITEM_RADIUS),
    ]


def _placed(
    items: pl.Series, edges: NDArray[np.int64], rules: int = 0
) -> tuple[Points, tuple[int, int]]:
    """The places of the items and then of the rules, and the room that they take."""
    boxes = layout.text_sizes([layout.wrapped(item) for item in items])
    boxes = np.maximum(boxes + np.array([10, 2 * _ITEM_RADIUS + 14]), _RULE_BOX)
    boxes = np.vstack([boxes, np.tile(_RULE_BOX, (rules, 1))])
    # The boxes fill about a quarter of the room.
    area = max(4 * boxes.prod(axis=1).sum(), 13_000 * len(boxes) ** 0.9)
    width = max(WIDTH, area**0.5)
    room = round(width), round(max(area / width, 200))
    points = layout.network(edges, boxes, room)
    points[: len(items), 1] -= boxes[: len(items), 1] / 2 - _ITEM_RADIUS - 6
    return points, room


def _pair_ends(pairs: pl.DataFrame) -> tuple[pl.Series, NDArray[np.int64], pl.Series]:
    """The distinct items of some pairs, the positions of each pair's two, and its tooltip."""
    items, ends = choice.numbered(
        pairs.select(pl.concat_list("item_a", "item_b")).to_series().explode()
    )
    tips = pairs.select(
        pl.format("pair: {} and {}; baskets with both: {}", "item_a", "item_b", "count")
    )
    return items, ends.reshape(-1, 2), tips.to_series()


def pair_network(pairs: pl.DataFrame, color: str, top: int) -> Scene:
    """Items as dots, and the first pairs as lines between them."""
    pairs = check_table(pairs, PAIRS, ("item_a", "item_b", "count", color), "pair_network")
    shown = pairs.head(top)
    title, notes = (
        "Network of pairs",
        [choice.coverage(shown.height, pairs.height, "pair", "the first")],
    )
    if shown.is_empty():
        return Scene(title, notes)
    items, edges, tips = _pair_ends(shown)
    points, room = _placed(items, edges)
    shades = scores(shown, color, "pair_network")
    lines = at(points[edges[:, 0]], points[edges[:, 1]], color=shades, tip=tips)
    marks = [
        Marks("line", lines.filter(choice.DRAWABLE), None, 3),
        *_item_marks(items, points, ORANGE),
    ]
    return Scene(title, notes, room, marks, color)


def rule_network(rules: pl.DataFrame, color: str, by: str, top: int) -> Scene:
    """Items as dots, and the best rules as diamonds between them."""
    scored = choice.scored_rules(rules, "rule_network", by, color=color)
    best = choice.best_rules(scored, top, color=color)
    title, notes = "Network of rules", choice.rule_notes(best.height, scored, by)
    links = pl.concat(
        best.select(node=pl.int_range(pl.len()), item=side, arrow=side == "consequent")
        for side in SIDES
    ).explode("item")
    if links.is_empty():
        return Scene(title, notes)
    items, positions = choice.numbered(links["item"])
    if len(items) > _MOST_ITEMS:
        raise InputError(f"These rules have {len(items):,} items, too many to draw. Lower top.")
    notes.append("A diamond is a rule: lines come from the items bought, arrows go to those added.")

    edges = np.column_stack([links["node"] + len(items), positions])
    points, room = _placed(items, edges, best.height)
    starts, ends = points[edges[:, 0]], points[edges[:, 1]]
    arrow = links["arrow"].to_numpy()
    heading = (ends - starts)[arrow]
    angles = pl.Series(np.degrees(np.arctan2(heading[:, 0], -heading[:, 1])) % 360)
    marks = [
        Marks("line", at(starts, ends), GREY),
        Marks("arrow", at(starts[arrow] + 0.45 * heading, angle=angles), SOFT, 5),
        *_item_marks(items, points[: len(items)], ORANGE),
        Marks("diamond", at(points[len(items) :], color=best["color"], tip=best["tip"]), None, 7.5),
    ]
    return Scene(title, notes, room, marks, color)


def around_mediator(associations: pl.DataFrame, mediator: Items | None, top: int) -> Scene:
    """A mediator in the centre, and its best pairs on a ring."""
    needed = ("item_a", "item_b", "mediator", "pair_count")
    associations = check_table(associations, INDIRECT, needed, "plot.indirect_associations")
    pairs = _pairs_around(associations, mediator)
    if {"dependence_a", "dependence_b"} <= set(pairs.columns):
        weaker = pl.min_horizontal("dependence_a", "dependence_b")
        pairs = pairs.sort(weaker, descending=True, maintain_order=True)
    shown = pairs.head(top)
    notes = [choice.coverage(shown.height, pairs.height, "pair", "the strongest")]
    title = "Items that share a companion but seldom a basket"
    if shown.is_empty():
        return Scene(title, notes)
    if others := associations.height - pairs.height:
        notes.append(f"Pairs around other mediators are left out: {others:,}.")
    notes.append(
        "Each item goes with the centre. A dashed line joins two that are seldom together."
    )

    ring, ends, tips = _pair_ends(shown.with_columns(count="pair_count"))
    room = np.array([WIDTH, max(340, 44 * len(ring))])
    # An odd number of places keeps the dashed lines off the centre.
    turns = 2 * np.pi * np.arange(len(ring)) / (len(ring) | 1) - np.pi / 3
    points = room / 2 + np.column_stack([np.sin(turns), -np.cos(turns)]) * (room / 2 - [90, 15])
    centre = np.tile(room / 2, (len(ring), 1))
    apart = at(points[ends[:, 0]], points[ends[:, 1]], tip=tips)
    marks = [
        Marks("line", at(centre, points), GREY, 1.5),
        Marks("dashes", apart, ORANGE, 1.5),
        *_item_marks(ring, points, ORANGE),
        *_item_marks(shown.head(1).select(choice.joined("mediator")).to_series(), centre[:1], BLUE),
    ]
    return Scene(title, notes, (WIDTH, max(points[:, 1].max(), room[1] / 2) + 50), marks)


def _pairs_around(associations: pl.DataFrame, mediator: Items | None) -> pl.DataFrame:
    if associations.is_empty():
        return associations
    sizes = (
        associations.group_by("mediator").len().sort("len", "mediator", descending=[True, False])
    )
    if mediator is None:
        return associations.join(sizes.head(1), "mediator", "semi", maintain_order="left")
    wanted = sorted(listed(mediator))
    if wanted not in (known := sizes["mediator"].to_list()):
        raise InputError(f"No pair has the mediator {wanted}. The most have {known[0]}.")
    return associations.join(sizes[known.index(wanted)], "mediator", "semi", maintain_order="left")
