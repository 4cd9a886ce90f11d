"""The report's charts, as SVG that needs no script."""

import re
import warnings
from typing import Any

import polars as pl

from basketry._job import Job
from basketry.errors import BasketryWarning, warn
from basketry.usage.reporting.findings import Findings
from basketry.usage.reporting.markup import Html, tag

_INSTALL = "pip install 'basketry[plot]'"
_SUPPORT = "Support is the share of baskets behind a rule. The best lie high and to the right."
_NETWORK_RULES, _MAP_ITEMS = 24, 40


def figures(found: Findings, job: Job) -> dict[str, Html]:
    """Each chart that the findings allow, by name; or a note in its place."""
    try:
        import vl_convert

        from basketry import plot
    except ImportError:
        warn(f"The report has no charts. To add them: {_INSTALL}")
        note = tag(
            "p",
            "To add the charts, run ",
            tag("code", _INSTALL),
            " and make the report again.",
            class_="empty",
        )
        return dict.fromkeys(("items", "network", "map"), note)

    baskets, charts = found.baskets, dict[str, Any]()
    if baskets.items.height:
        charts["items"] = plot.item_frequencies(baskets, top=15)
    if found.rules.height:
        charts["network"] = plot.rule_network(found.rules, top=_NETWORK_RULES)
    if found.rules.height > _NETWORK_RULES:
        charts["network"].title.subtitle[0] = f"The first {_NETWORK_RULES} rules of the table."
        charts["scatter"] = plot.rule_scatter(found.rules)
        charts["scatter"].title.subtitle.append(_SUPPORT)
        charts["matrix"] = plot.rule_matrix(found.rules, top=15)
    if found.substitutes.height:
        pairs = found.substitutes.explode("mediators").select(
            "item_a", "item_b", mediator=pl.concat_list("mediators"), pair_count="count"
        )
        charts["mediator"] = plot.indirect_associations(pairs, mediator=pairs["mediator"][0], top=6)
    if (baskets.items["count"].head(_MAP_ITEMS) < len(baskets)).sum() >= 3:
        # The chart itself says which items it leaves out.
        with warnings.catch_warnings(action="ignore", category=BasketryWarning):
            charts["map"] = plot.item_map(baskets, top=_MAP_ITEMS)

    drawn: dict[str, Html] = {}
    for name, chart in charts.items():
        job.tick(len(drawn), len(charts))
        svg = vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
        drawn[name] = tag("figure", Html(_embeddable(svg, name)), id=f"{name}-chart")
    return drawn


def _embeddable(svg: str, name: str) -> str:
    """The SVG with ids of its own. Vega escapes quotes in attributes, so no label matches here."""
    svg = re.sub(r'(<\w+ id="|="url\(#)(?=(?:gradient_|clip)\d+[")][^<]*>)', rf"\1{name}-", svg)
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)
