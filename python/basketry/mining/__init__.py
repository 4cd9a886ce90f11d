"""Itemsets and association rules."""

from basketry.mining.itemsets import (
    closed_itemsets,
    correlated_itemsets,
    count_itemsets,
    expand_closed,
    frequent_itemsets,
    maximal_itemsets,
)
from basketry.mining.rules import association_rules
from basketry.mining.scan import scan_itemsets

__all__ = [
    "association_rules",
    "closed_itemsets",
    "correlated_itemsets",
    "count_itemsets",
    "expand_closed",
    "frequent_itemsets",
    "maximal_itemsets",
    "scan_itemsets",
]
