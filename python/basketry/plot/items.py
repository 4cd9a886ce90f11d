"""Charts of single items."""

import altair as alt
import polars as pl

from basketry.baskets import Data, as_coded
from basketry.charts import choice
from basketry.charts.item_map import item_map as map_scene
from basketry.charts.scene import BLUE, INK
from basketry.plot import parts
from basketry.run.job import Job


def item_frequencies(data: Data, *, top: int = 20) -> alt.LayerChart:
    """Draw the share of baskets that hold each of the `top` most frequent items, as bars."""
    items = as_coded(data, Job()).by_count()
    shown = items.head(choice.checked_top(top))
    shown = shown.with_columns(parts.category(pl.col("item")), tip=choice.item_tips(shown))
    base = parts.chart(shown).encode(
        alt.X("support:Q", title="share of baskets").axis(format="~%", tickCount=6, grid=False),
        alt.Y("item:N", title=None, sort=None).axis(labelLimit=260, ticks=False),
    )
    share = alt.Text("support:Q", format=".1%")
    return parts.finished(
        base.mark_bar(color=BLUE),
        base.mark_text(align="left", dx=4, color=INK, aria=False).encode(share),
        title="Most frequent items",
        notes=[choice.coverage(shown.height, items.height, "item", "the most frequent")],
        width=540,
        height=alt.Step(20),
    )


def item_map(data: Data, *, top: int = 50) -> alt.LayerChart:
    """Draw the `top` most frequent items on the first two axes of their `item_space`.

    Items that are bought together lie close together. Both axes are compressed away from the
    origin, so that a few outliers do not crowd the rest. Labels that would overlap are left to the
    tooltips, those of the rarer items first.
    """
    return parts.from_scene(map_scene(data, top, Job()))
