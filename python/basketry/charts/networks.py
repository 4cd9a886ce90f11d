"""Rules, and indirect associations, as nodes and links."""

import numpy as np
import polars as pl

from basketry.charts import choice, layout
from basketry.charts.scene import BLUE, GREY, ORANGE, SOFT, WIDTH, Marks, Points, Scene, at
from basketry.errors import InputError
from basketry.items import Items, listed
from basketry.schemas import INDIRECT, SIDES, check_table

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
    boxes = layout.text_sizes([layout.wrapped(item) for item in items])
    boxes = np.maximum(boxes + np.array([10, 2 * _ITEM_RADIUS + 14]), _RULE_BOX)
    boxes = np.vstack([boxes, np.tile(_RULE_BOX, (best.height, 1))])
    # The boxes fill about a quarter of the room.
    area = max(4 * boxes.prod(axis=1).sum(), 13_000 * len(boxes) ** 0.9)
    width = max(WIDTH, area**0.5)
    room = round(width), round(max(area / width, 200))
    points = layout.network(edges, boxes, room)
    points[: len(items), 1] -= boxes[: len(items), 1] / 2 - _ITEM_RADIUS - 6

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

    items = shown.select(pl.concat_list("item_a", "item_b")).to_series().explode()
    ring, ends = choice.numbered(items)
    room = np.array([WIDTH, max(340, 44 * len(ring))])
    # An odd number of places keeps the dashed lines off the centre.
    turns = 2 * np.pi * np.arange(len(ring)) / (len(ring) | 1) - np.pi / 3
    points = room / 2 + np.column_stack([np.sin(turns), -np.cos(turns)]) * (room / 2 - [90, 15])
    centre = np.tile(room / 2, (len(ring), 1))
    words = pl.format("pair: {} and {}; baskets with both: {}", "item_a", "item_b", "pair_count")
    apart = at(points[ends[::2]], points[ends[1::2]], tip=shown.select(words).to_series())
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
