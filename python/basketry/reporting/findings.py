"""What the report says, found with thresholds that follow from the data."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import polars as pl

from basketry.baskets import Baskets
from basketry.chance.complements import DEFAULT_COUNT, complements
from basketry.chance.substitutes import substitutes
from basketry.charts.items import bars, item_map
from basketry.charts.networks import pair_network
from basketry.charts.rules import matrix, scatter
from basketry.charts.scene import Scene
from basketry.coded import CodedBaskets
from basketry.items import Items, Label
from basketry.itemset_values import utility_of
from basketry.measures.columns import add_measures
from basketry.measures.significance import significance
from basketry.mining.itemsets import correlated_itemsets
from basketry.mining.query import DEFAULT_RULE_SIZE
from basketry.mining.rules import association_rules
from basketry.mining.utility import high_utility_itemsets
from basketry.run.job import Job
from basketry.run.miner import quietly

# The most rows of a table.
PAIRS, RULES, BUNDLES = 300, 200, 50
# Bundles are chosen among this many itemsets of the highest cosine.
_CANDIDATES = 2000
TIGHT, FIRM = 0.75, 0.5
# One costly item, such as postage, would otherwise fill the table of earnings.
ROWS_PER_ITEM = 3
_EARNING_SEARCHES = 4
_NETWORK_PAIRS, _FEWEST_CHARTED_RULES, _MATRIX_SIDE, _BARS, _MAP_ITEMS = 30, 25, 15, 15, 40


@dataclass(frozen=True)
class Findings:
    baskets: CodedBaskets
    items: pl.DataFrame
    dropped: pl.DataFrame
    excluded: pl.Series
    # The fewest baskets behind a rule or bundle.
    min_count: int
    complements: pl.DataFrame
    substitutes: pl.DataFrame
    # With `cosine`, and `utility` if the baskets have values.
    bundles: pl.DataFrame
    # If the baskets have values: the itemsets of most utility, with `beyond_chance`.
    earners: pl.DataFrame | None
    # With `expected_count`.
    rules: pl.DataFrame
    charts: list[Scene]


class _Links:
    """Tells which of the items of some itemsets are complements."""

    def __init__(self, pairs: pl.DataFrame, itemsets: pl.Series) -> None:
        wanted = pl.all().is_in(itemsets.explode().unique().implode())
        self._pairs = set(pairs.select("item_a", "item_b").filter(pl.all_horizontal(wanted)).rows())

    def join_all(self, items: Sequence[Label]) -> bool:
        return all(pair in self._pairs for pair in combinations(sorted(items), 2))


def find(baskets: CodedBaskets, excluding: Items, job: Job) -> Findings:
    codes = baskets.items.codes("excluding", excluding)
    excluded, baskets = baskets.items.labels.gather(codes), baskets.without(codes, job)
    # One basket in a thousand, and more than that in small data, where accidents are common.
    least = max(DEFAULT_COUNT, math.ceil(len(baskets) / 1000), min(10, len(baskets) // 100))
    pairs = quietly(complements, baskets, job)
    # Bundles and rules are sought among the items that have a complement.
    paired = baskets.items.labels.is_in(pl.concat([pairs["item_a"], pairs["item_b"]]).implode())
    linked = baskets.without((~paired).arg_true().to_list(), job)
    rules = _rules(linked, baskets, pairs, least, job)
    return Findings(
        baskets=baskets,
        items=Baskets(baskets).items,
        dropped=Baskets(baskets).dropped,
        excluded=excluded,
        min_count=least,
        complements=pairs,
        substitutes=_substitutes(baskets, pairs, job),
        bundles=_bundles(linked, pairs, least, job),
        earners=_earners(baskets, pairs, least, job) if baskets.core.has_values else None,
        rules=rules,
        charts=list(_charts(baskets, pairs, rules, job)),
    )


def _substitutes(baskets: CodedBaskets, pairs: pl.DataFrame, job: Job) -> pl.DataFrame:
    """Each pair keeps its best mediator, and those others that are complements of both items."""
    found = quietly(substitutes, baskets, job, top=PAIRS)
    links = _Links(pairs, found.select(pl.concat_list("item_a", "item_b", "mediators")).to_series())
    kept = [
        shared[:1]
        + [item for item in shared[1:] if links.join_all([item, a]) and links.join_all([item, b])]
        for a, b, shared in found.select("item_a", "item_b", "mediators").iter_rows()
    ]
    return found.with_columns(mediators=pl.Series(kept, dtype=found.schema["mediators"]))


def _bundles(baskets: CodedBaskets, pairs: pl.DataFrame, least: int, job: Job) -> pl.DataFrame:
    """Itemsets of a high cosine whose items are complements, without their many variants.

    The firm ones come first, by the number of items sold in them.
    """
    found = quietly(
        correlated_itemsets,
        baskets,
        job,
        kind="closed",
        min_count=least,
        min_size=3,
        top=_CANDIDATES,
    )
    # Among the firm itemsets, the largest speak for their parts and near relations.
    cosine, links = pl.col("cosine"), _Links(pairs, found["items"])
    size = pl.when(cosine >= FIRM).then(pl.col("items").list.len()).otherwise(0)
    found = found.sort(size, cosine, descending=True, maintain_order=True)
    kept, told = [], set[object]()
    for row, items in enumerate(found["items"].to_list()):
        if 2 * len(told.intersection(items)) < len(items) and links.join_all(items):
            kept.append(row)
            told.update(items)
    sold = size * pl.col("count")
    found = found[kept].sort(sold, cosine, descending=True, maintain_order=True).head(BUNDLES)
    if baskets.core.has_values:
        return found.with_columns(utility=utility_of(baskets, found["items"], job))
    return found


def _earners(baskets: CodedBaskets, pairs: pl.DataFrame, least: int, job: Job) -> pl.DataFrame:
    """The itemsets of most utility, passing over those with an item that has its rows already."""
    kept: list[dict[str, Any]] = []
    uses = Counter[Label]()
    for _ in range(_EARNING_SEARCHES):
        full = [item for item, rows in uses.items() if rows == ROWS_PER_ITEM]
        found = quietly(
            high_utility_itemsets, baskets, job, min_count=least, top=4 * BUNDLES, excluding=full
        )
        for row in found.iter_rows(named=True):
            if row not in kept and all(uses[item] < ROWS_PER_ITEM for item in row["items"]):
                kept.append(row)
                uses.update(row["items"])
        if len(kept) >= BUNDLES or found.height < 4 * BUNDLES:
            break
    found = pl.DataFrame(kept[:BUNDLES], found.schema)
    linked = map(_Links(pairs, found["items"]).join_all, found["items"].to_list())
    return found.with_columns(beyond_chance=pl.Series(list(linked), dtype=pl.Boolean))


def _rules(
    linked: CodedBaskets, baskets: CodedBaskets, pairs: pl.DataFrame, least: int, job: Job
) -> pl.DataFrame:
    """The rules with the most baskets beyond chance, each set of items in its surest direction.

    The consequent must be a complement of an antecedent item, as that test also counts customers.
    They are mined in `linked`, and judged in `baskets`, which have their whole sizes.
    """
    found = quietly(
        association_rules, linked, job, min_count=least, top=5 * RULES, max_size=DEFAULT_RULE_SIZE
    ).with_columns(items=pl.concat_list("antecedent", "consequent").list.sort())
    links = _Links(pairs, found["items"])
    explained = [
        any(links.join_all([item, *consequent]) for item in antecedent)
        for antecedent, consequent in found.select("antecedent", "consequent").iter_rows()
    ]
    found = significance(
        found.filter(pl.Series(explained, dtype=pl.Boolean)),
        baskets,
        test="adjusted",
        max_size=DEFAULT_RULE_SIZE,
        max_consequent_size=1,
        threads=job.threads,
    ).filter("significant")
    found = found.sort("confidence", descending=True, maintain_order=True)
    found = found.unique("items", keep="first", maintain_order=True)
    found = add_measures(
        found, ["expected_count", "adjusted_lift"], data=baskets, threads=job.threads
    )
    found = found.with_columns(extra_baskets=pl.col("count") - pl.col("expected_count"))
    return found.sort("extra_baskets", descending=True, maintain_order=True).head(RULES)


def _charts(
    baskets: CodedBaskets, pairs: pl.DataFrame, rules: pl.DataFrame, job: Job
) -> Iterator[Scene]:
    """Each chart that the findings allow. Its measures have the names of the page's columns."""
    shade, by = "times chance", "baskets beyond chance"
    if pairs.height:
        yield pair_network(pairs.rename({"adjusted_lift": shade}), shade, _NETWORK_PAIRS)
    if rules.height >= _FEWEST_CHARTED_RULES:
        rules = rules.rename({"adjusted_lift": shade, "extra_baskets": by, "count": "baskets"})
        yield matrix(rules, shade, by, _MATRIX_SIDE)
        yield scatter(rules, "baskets", "confidence", shade, by, RULES)
    if len(baskets.items):
        yield bars(baskets, _BARS)
    # With no complements, a map would show noise.
    if pairs.height and (baskets.by_count()["count"].head(_MAP_ITEMS) < len(baskets)).sum() >= 3:
        yield item_map(baskets, _MAP_ITEMS, job)
