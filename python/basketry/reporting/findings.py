"""What the report says, found with thresholds that follow from the data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from basketry.chance.substitutes import substitutes
from basketry.charts import items as item_charts
from basketry.charts import networks
from basketry.charts.rules import matrix, scatter
from basketry.charts.scene import Scene
from basketry.coded import CodedBaskets
from basketry.items import Items
from basketry.measures.columns import measure
from basketry.measures.significance import significance
from basketry.mining.itemsets import correlated_itemsets
from basketry.mining.query import DEFAULT_RULE_SIZE
from basketry.mining.rules import association_rules
from basketry.run.job import Job
from basketry.run.miner import quietly

RULES, BUNDLES, SUBSTITUTES = 200, 50, 100
# Bundles are chosen among this many itemsets of the highest cosine.
_CANDIDATES = 2000
TIGHT, FIRM = 0.75, 0.6
# Substitutes are sought among about this many of the most frequent items at most.
_COMPARED = 1000
_BARS, _NETWORK_RULES, _MATRIX_SIDE, _MAP_ITEMS = 15, 24, 15, 40


@dataclass(frozen=True)
class Findings:
    baskets: CodedBaskets
    excluded: pl.Series
    # The fewest baskets behind a rule or bundle, and behind either item of a pair of substitutes.
    min_count: int
    substitute_count: int
    # With `extra`, the baskets beyond chance, and `significant`.
    rules: pl.DataFrame
    # With `cosine` and `lift`.
    bundles: pl.DataFrame
    substitutes: pl.DataFrame
    charts: list[Scene]


def find(baskets: CodedBaskets, excluding: Items, job: Job) -> Findings:
    codes = baskets.items.codes("excluding", excluding)
    excluded, baskets = baskets.items.labels.gather(codes), baskets.without(codes, job)
    total, counts = len(baskets), baskets.by_count()["count"]
    # One basket in a thousand, and more than that in small data, where accidents are common.
    min_count = max(2, math.ceil(total / 1000), min(10, total // 100))
    crowded = counts[_COMPARED] + 1 if len(counts) > _COMPARED else 0
    substitute_count = max(2, math.ceil(total / 100), crowded)
    pairs = quietly(substitutes, baskets, job, min_count=substitute_count, top=SUBSTITUTES)
    rules, bundles = _rules(baskets, min_count, job), _bundles(baskets, min_count, job)
    charts = list(_charts(baskets, rules, job))
    return Findings(baskets, excluded, min_count, substitute_count, rules, bundles, pairs, charts)


def _charts(baskets: CodedBaskets, rules: pl.DataFrame, job: Job) -> Iterator[Scene]:
    """Each chart that the findings allow."""
    if rules.height:
        yield networks.rule_network(rules, "lift", "leverage", _NETWORK_RULES)
    if rules.height > _NETWORK_RULES:
        yield scatter(rules, "support", "confidence", "lift", "leverage", RULES)
        yield matrix(rules, "lift", "leverage", _MATRIX_SIDE)
    if len(baskets.items):
        yield item_charts.bars(baskets, _BARS)
    if (baskets.by_count()["count"].head(_MAP_ITEMS) < len(baskets)).sum() >= 3:
        yield item_charts.item_map(baskets, _MAP_ITEMS, job)


def _rules(baskets: CodedBaskets, min_count: int, job: Job) -> pl.DataFrame:
    """The best rules by leverage, each set of items told once, in its most confident direction."""
    found = quietly(
        association_rules,
        baskets,
        job,
        min_count=min_count,
        top=3 * RULES,
        max_size=DEFAULT_RULE_SIZE,
    ).with_columns(
        items=pl.concat_list("antecedent", "consequent").list.sort(),
        extra=measure("leverage") * pl.col("total"),
    )
    found = found.sort("confidence", descending=True, maintain_order=True)
    found = found.unique("items", keep="first", maintain_order=True)
    found = found.sort("extra", descending=True, maintain_order=True).head(RULES)
    return significance(found, baskets, max_size=DEFAULT_RULE_SIZE, max_consequent_size=1)


def _bundles(baskets: CodedBaskets, min_count: int, job: Job) -> pl.DataFrame:
    """Itemsets of a high cosine, without the many variants of each firm one.

    The firm ones come first, by the number of items sold in them.
    """
    found = quietly(
        correlated_itemsets, baskets, job, kind="closed", min_count=min_count, top=_CANDIDATES
    )
    # Items that are merely common reach a high cosine by chance.
    shares = baskets.by_count().select(items="item", share="support")
    chance = (
        found.select("items", row=pl.int_range(pl.len()))
        .explode("items")
        .join(shares, "items", maintain_order="left")
        .group_by("row", maintain_order=True)
        .agg(pl.col("share").product())["share"]
    )
    found = found.with_columns(lift=pl.col("support") / chance).filter(pl.col("lift") > 1.1)

    # Among the firm itemsets, the largest speak for their parts and near relations.
    cosine = pl.col("cosine")
    size = pl.when(cosine >= FIRM).then(pl.col("items").list.len()).otherwise(0)
    found = found.sort(size, cosine, descending=True, maintain_order=True)
    kept, told = [], set[object]()
    for row, (items, strength) in enumerate(found.select("items", "cosine").iter_rows()):
        if 2 * len(told.intersection(items)) < len(items):
            kept.append(row)
            told.update(items if strength >= FIRM else ())
    sold = size * pl.col("count")
    return found[kept].sort(sold, cosine, descending=True, maintain_order=True).head(BUNDLES)
