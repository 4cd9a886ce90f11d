"""Where the nodes and labels of a chart go, in pixels."""

import textwrap
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from basketry.charts.scene import FONT_SIZE, GAP, LINE_HEIGHT, Points

_ROUNDS = 300


def wrapped(label: object, width: int = 18, lines: int = 3) -> str:
    """A label in a few short lines."""
    parts = textwrap.wrap(str(label)[: 2 * width * lines], width)
    return "\n".join(parts[:lines]) + "…" * (len(parts) > lines)


def text_sizes(labels: Iterable[str]) -> Points:
    """About the width and height of each label."""
    sizes = [
        (
            max(map(len, label.split("\n"))) * FONT_SIZE * (0.66 if label.isupper() else 0.54),
            (label.count("\n") + 1) * LINE_HEIGHT,
        )
        for label in labels
    ]
    return np.array(sizes).reshape(-1, 2)


def network(edges: NDArray[np.int64], sizes: Points, room: tuple[float, float]) -> Points:
    """Place boxes of these sizes in a room, with linked ones near each other and none on another.

    Distances on the page follow those in the graph, by stress majorisation.
    """
    wanted = _hops(edges, len(sizes))
    weights = np.divide(1, wanted**1.5, out=np.zeros_like(wanted), where=wanted > 0)
    trials = [_relax(wanted, weights, seed) for seed in range(4)]
    points = min(trials, key=lambda trial: (weights * (_distances(trial) - wanted) ** 2).sum())
    # The longest extent goes across the page.
    points = points - points.mean(axis=0)
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1)
    margin = sizes.max(axis=0)
    return _separated(margin / 2 + points * (room - margin), sizes, room)


def _hops(edges: NDArray[np.int64], nodes: int) -> Points:
    """The length of the shortest path between each two nodes. Unlinked ones count as fairly far."""
    hops = np.full((nodes, nodes), np.inf)
    hops[edges[:, 0], edges[:, 1]] = hops[edges[:, 1], edges[:, 0]] = 1
    np.fill_diagonal(hops, 0)
    for via in range(nodes):
        hops = np.minimum(hops, hops[:, [via]] + hops[via])
    return np.where(np.isinf(hops), max(4, 0.6 * nodes**0.5), hops)


def _distances(points: Points) -> Points:
    x, y = points.T
    return np.hypot(x[:, None] - x, y[:, None] - y)  # type: ignore[no-any-return]


def _relax(wanted: Points, weights: Points, seed: int) -> Points:
    points = np.random.default_rng(seed).normal(size=(len(wanted), 2))
    solve = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(_ROUNDS):
        pull = weights * wanted / np.maximum(_distances(points), 1e-9)
        points = solve @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    return points


def _separated(points: Points, sizes: Points, room: tuple[float, float]) -> Points:
    """Push overlapping boxes apart, each pair along the axis where that takes least."""
    needed = (sizes[:, None] + sizes) / 2
    # Boxes on the very same spot part by their order.
    order = np.arange(len(points))
    tie = np.sign(order[:, None] - order)[..., None]
    for _ in range(_ROUNDS):
        apart = points[:, None] - points
        overlap = np.maximum(needed - np.abs(apart), 0)
        least = overlap == overlap.min(axis=2, keepdims=True)
        push = (np.sign(apart + 1e-6 * tie) * overlap * least).sum(axis=1)
        if np.abs(push).max() < 0.1:
            break
        points = np.clip(points + 0.4 * push, sizes / 2, room - sizes / 2)
    return points


def label_sides(points: Points, sizes: Points, room: tuple[float, float]) -> Points:
    """For each point in turn, the direction in which its label has a free place, or NaN."""
    sides = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    taken, extents = points, np.full(points.shape, 7.0)
    chosen = np.full(points.shape, np.nan)
    for at, (point, size) in enumerate(zip(points, sizes, strict=True)):
        options = point + sides * (size / 2 + GAP)
        inside = ((options >= size / 2) & (options <= room - size / 2)).all(axis=1)
        clear = (np.abs(options[:, None] - taken) >= (extents + size) / 2).any(axis=2).all(axis=1)
        if len(free := np.flatnonzero(inside & clear)):
            chosen[at] = sides[free[0]]
            taken, extents = np.vstack([taken, options[free[0]]]), np.vstack([extents, size])
    return chosen
