"""Altair charts of items, pairs, rules and indirect associations.

Each chart draws only the best rows, and its subtitle says what it left out.
"""

import polars as pl

from basketry.baskets import Data, as_coded
from basketry.charts import items, networks
from basketry.charts.rules import matrix, scatter
from basketry.charts.scene import MOST_MARKS
from basketry.items import Items
from basketry.run.checks import Threshold, whole
from basketry.run.job import Job
from basketry.run.options import Option, checked, number, switch

try:
    from altair import LayerChart

    from basketry.plot.draw import draw
except ModuleNotFoundError as error:
    raise ImportError(f"basketry.plot needs {error.name}: pip install 'basketry[plot]'") from error

__all__ = [
    "indirect_associations",
    "item_frequencies",
    "item_map",
    "pair_network",
    "rule_matrix",
    "rule_network",
    "rule_scatter",
]

_OF_RULES = {
    "rules": Option("A table of positive rules."),
    "x": Option("The column or measure that runs across."),
    "y": Option("The column or measure that runs up."),
    "color": Option("The column or measure that shades the rules."),
    "by": Option("The column or measure that ranks them."),
}


def _top(what: str, most: int) -> Option:
    def check(name: str, top: int) -> int:
        if whole(name, top) > most:
            raise ValueError(f"{name} must be at most {most:,} for this chart, not {top}.")
        return top

    return Option(f"How many {what} to draw, {most:,} at most.", check)


@checked(top=_top("items", MOST_MARKS))
def item_frequencies(data: Data, *, top: int = 20) -> LayerChart:
    """Draw the share of baskets that hold each of the most frequent items, as bars."""
    return draw(items.bars(as_coded(data, Job()), top))


@checked(
    top=_top("items", 2000),
    clusters=switch("Whether to draw the clusters in which `spatial_itemsets` (SCIM) searches."),
    distance_ratio=number("Draw the larger clusters of this ratio, from 0 to 1."),
)
def item_map(
    data: Data, *, top: int = 50, clusters: bool = False, distance_ratio: Threshold = 0.0
) -> LayerChart:
    """Draw the most frequent items on the first two axes of their `item_space`.

    Items that are bought together lie close together. Both axes are compressed away from the
    origin, so that a few outliers do not crowd the rest. Labels that would overlap are left to the
    tooltips, those of the rarer items first.
    """
    ratio = distance_ratio if clusters or distance_ratio else None
    return draw(items.item_map(as_coded(data, Job()), top, Job(), ratio))


@checked(
    pairs=Option("A table from `complements` or `substitutes`."),
    color=Option("The column that shades the lines."),
    top=_top("of the first pairs", 100),
)
def pair_network(pairs: pl.DataFrame, *, color: str = "adjusted_lift", top: int = 30) -> LayerChart:
    """Draw items as dots, and the best pairs as lines between them."""
    return draw(networks.pair_network(pairs, color, top))


@checked(**_OF_RULES, top=_top("rules", MOST_MARKS))
def rule_scatter(
    rules: pl.DataFrame,
    *,
    x: str = "support",
    y: str = "confidence",
    color: str = "lift",
    by: str = "leverage",
    top: int = 1000,
) -> LayerChart:
    """Draw the best rules as points, over a grey shade that shows where the others lie."""
    return draw(scatter(rules, x, y, color, by, top))


@checked(**_OF_RULES, top=_top("antecedents, and how many consequents of those,", 70))
def rule_matrix(
    rules: pl.DataFrame, *, color: str = "lift", by: str = "leverage", top: int = 20
) -> LayerChart:
    """Draw a grid of the best rules' antecedents against their consequents."""
    return draw(matrix(rules, color, by, top))


@checked(**_OF_RULES, top=_top("rules", 100))
def rule_network(
    rules: pl.DataFrame, *, color: str = "lift", by: str = "leverage", top: int = 25
) -> LayerChart:
    """Draw the best rules as a network of their items.

    Each rule is a diamond, with lines from its antecedent's items and arrows to its consequent's.
    """
    return draw(networks.rule_network(rules, color, by, top))


@checked(
    associations=Option("A table from `basketry.indirect_associations`."),
    mediator=Option("Its item or items. The default is the mediator with the most pairs."),
    top=_top("pairs", 100),
)
def indirect_associations(
    associations: pl.DataFrame, *, mediator: Items | None = None, top: int = 12
) -> LayerChart:
    """Draw a mediator, and around it the pairs of items that go with it but not with each other.

    Those whose weaker dependence on the mediator is highest are drawn, or the first if the table
    has no such columns.
    """
    return draw(networks.around_mediator(associations, mediator, top))
