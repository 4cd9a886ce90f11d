"""Rules, and indirect associations, as nodes and links."""

from collections.abc import Iterable

import altair as alt
import numpy as np
import polars as pl

from basketry.baskets import Items
from basketry.errors import InputError
from basketry.plot import layout, parts

_ITEM_RADIUS = 6
_RULE_BOX = (26, 26)


def _links(starts: layout.Points, ends: layout.Points, **columns: pl.Series) -> alt.Chart:
    lines = pl.DataFrame({"_x2": ends[:, 0], "_y2": ends[:, 1], **columns})
    return parts.nodes(lines, starts).encode(x2="_x2", y2="_y2")


def _item_layers(items: pl.Series, points: layout.Points, color: str) -> list[alt.Chart]:
    """A dot for each item, with its name below."""
    names = pl.Series("label", map(layout.wrapped, items), pl.String)
    nodes = parts.nodes(pl.DataFrame([items.cast(pl.String).alias("item"), names]), points)
    dots = nodes.mark_circle(size=(2 * _ITEM_RADIUS) ** 2, color=color, opacity=1)
    return [
        *parts.labels(nodes, baseline="top", dy=_ITEM_RADIUS + 2),
        dots.encode(tooltip="item:N"),
    ]


def rule_network(
    rules: pl.DataFrame, *, color: str = "lift", by: str = "leverage", top: int = 25
) -> alt.LayerChart:
    """Draw the `top` rules as a network of their items.

    Each rule is a diamond, with lines from its antecedent's items and arrows to its consequent's.
    `color` and `by`, which ranks the rules, name columns or measures.
    """
    top = parts.checked_top(top, most=100)
    scored = parts.scored_rules(rules, "rule_network", by, color=color)
    best = parts.best_rules(scored, top)
    links = pl.concat(
        best.select(node=pl.int_range(pl.len()), item=side, arrow=side == "consequent").explode(
            "item"
        )
        for side in ("antecedent", "consequent")
    )
    notes = parts.rule_notes(best.height, scored, by)
    title = "Network of rules"
    items = links["item"].unique(maintain_order=True)
    if not len(items):
        return parts.finished(parts.chart(pl.DataFrame()).mark_point(), title=title, notes=notes)
    if len(items) > 300:
        raise InputError(f"These rules have {len(items):,} items, too many to draw. Lower top.")
    notes.append("A diamond is a rule: lines come from the items bought, arrows go to those added.")

    ends = links["item"].replace_strict(items, range(len(items)), return_dtype=pl.Int64)
    edges = np.column_stack([links["node"] + len(items), ends])
    boxes = layout.text_sizes([layout.wrapped(item) for item in items])
    boxes = np.maximum(boxes + np.array([10, 2 * _ITEM_RADIUS + 14]), _RULE_BOX)
    boxes = np.vstack([boxes, np.tile(_RULE_BOX, (best.height, 1))])
    # The boxes fill about a quarter of the room.
    area = max(4 * boxes.prod(axis=1).sum(), 13_000 * len(boxes) ** 0.9)
    width = max(parts.WIDTH, area**0.5)
    room = round(width), round(max(area / width, 200))
    points = layout.network(edges, boxes, room)
    points[: len(items), 1] -= boxes[: len(items), 1] / 2 - _ITEM_RADIUS - 6

    starts, ends_at = points[edges[:, 0]], points[edges[:, 1]]
    arrow = links["arrow"].to_numpy()
    heading = (ends_at - starts)[arrow]
    angles = pl.DataFrame({"angle": np.degrees(np.arctan2(heading[:, 0], -heading[:, 1])) % 360})
    tips = parts.nodes(angles, starts[arrow] + heading * 0.45)
    diamonds = parts.nodes(best.select("rule", "color"), points[len(items) :])
    return parts.finished(
        _links(starts, ends_at).mark_rule(color=parts.GREY, aria=False),
        tips.mark_point(
            shape="M0,-1L0.6,1L-0.6,1Z",
            size=110,
            filled=True,
            color="#616e7c",
            opacity=1,
            aria=False,
        ).encode(alt.Angle("angle:Q", scale=None)),
        *_item_layers(items, points[: len(items)], parts.ORANGE),
        diamonds.mark_point(shape="diamond", size=220, filled=True, opacity=1).encode(
            parts.shaded(color), tooltip=parts.rule_tooltip(color)
        ),
        title=title,
        notes=notes,
        width=room[0],
        height=room[1],
        view=alt.ViewBackground(stroke=None),
    )


def indirect_associations(
    associations: pl.DataFrame, *, mediator: Items | None = None, top: int = 12
) -> alt.LayerChart:
    """Draw a mediator, and around it the pairs of items that go with it but not with each other.

    Args:
        associations: A table from `basketry.indirect_associations`.
        mediator: Its item or items. The default is the mediator with the most pairs.
        top: The most pairs. Those whose weaker dependence on the mediator is highest are drawn,
            or the first if the table has no such columns.
    """
    top = parts.checked_top(top, most=100)
    needed = ("item_a", "item_b", "mediator", "pair_count")
    if not isinstance(associations, pl.DataFrame) or set(needed) - set(associations.columns):
        raise InputError(
            f"Give a table from indirect_associations, with the columns {', '.join(needed)}."
        )
    pairs = _pairs_around(associations, mediator)
    if {"dependence_a", "dependence_b"} <= set(pairs.columns):
        weaker = pl.min_horizontal("dependence_a", "dependence_b")
        pairs = pairs.sort(weaker, descending=True, maintain_order=True)
    shown = pairs.head(top)
    notes = [parts.coverage(shown.height, pairs.height, "pair", "the strongest")]
    title = "Items that share a companion but seldom a basket"
    if shown.is_empty():
        return parts.finished(parts.chart(pl.DataFrame()).mark_point(), title=title, notes=notes)
    if others := associations.height - pairs.height:
        notes.append(f"Pairs around other mediators are left out: {others:,}.")
    notes.append(
        "Each item goes with the centre. A dashed line joins two that are seldom together."
    )

    items = shown.select(pl.concat_list("item_a", "item_b")).to_series().explode()
    ring = items.unique(maintain_order=True)
    ends = items.replace_strict(ring, range(len(ring)), return_dtype=pl.Int64).to_numpy()
    room = np.array([parts.WIDTH, max(340, 44 * len(ring))])
    # An odd number of places keeps the dashed lines off the centre.
    turns = 2 * np.pi * np.arange(len(ring)) / (len(ring) | 1) - np.pi / 3
    points = room / 2 + np.column_stack([np.sin(turns), -np.cos(turns)]) * (room / 2 - [90, 15])
    centre = np.tile(room / 2, (len(ring), 1))
    named = shown.select(pair=pl.format("{} and {}", "item_a", "item_b")).to_series()
    apart = _links(points[ends[::2]], points[ends[1::2]], pair=named, both=shown["pair_count"])
    return parts.finished(
        _links(centre, points).mark_rule(color=parts.GREY, strokeWidth=1.5, aria=False),
        apart.mark_rule(color=parts.ORANGE, strokeDash=[5, 4], strokeWidth=1.5).encode(
            tooltip=["pair:N", alt.Tooltip("both:Q", title="baskets with both", format=",")]
        ),
        *_item_layers(ring, points, parts.ORANGE),
        *_item_layers(
            shown.head(1).select(parts.joined("mediator")).to_series(), centre[:1], parts.BLUE
        ),
        title=title,
        notes=notes,
        height=round(max(points[:, 1].max(), room[1] / 2)) + 50,
        view=alt.ViewBackground(stroke=None),
    )


def _pairs_around(associations: pl.DataFrame, mediator: Items | None) -> pl.DataFrame:
    if associations.is_empty():
        return associations
    sizes = (
        associations.group_by("mediator").len().sort("len", "mediator", descending=[True, False])
    )
    if mediator is None:
        return associations.join(sizes.head(1), "mediator", "semi", maintain_order="left")
    several = isinstance(mediator, Iterable) and not isinstance(mediator, str)
    wanted = sorted(mediator) if several else [mediator]  # type: ignore[arg-type]
    if wanted not in (known := sizes["mediator"].to_list()):
        raise InputError(f"No pair has the mediator {wanted}. The most have {known[0]}.")
    return associations.join(sizes[known.index(wanted)], "mediator", "semi", maintain_order="left")
