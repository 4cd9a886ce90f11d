"""Rules, and indirect associations, as nodes and links."""

import altair as alt
import polars as pl

from basketry.charts import networks
from basketry.items import Items
from basketry.plot import parts


def rule_network(
    rules: pl.DataFrame, *, color: str = "lift", by: str = "leverage", top: int = 25
) -> alt.LayerChart:
    """Draw the `top` rules as a network of their items.

    Each rule is a diamond, with lines from its antecedent's items and arrows to its consequent's.
    `color` and `by`, which ranks the rules, name columns or measures.
    """
    return parts.from_scene(networks.rule_network(rules, color, by, top))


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
    return parts.from_scene(networks.around_mediator(associations, mediator, top))
