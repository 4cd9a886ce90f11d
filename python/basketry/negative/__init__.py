"""What does not go together: rare, negative, taxonomy and indirect patterns, and substitutes."""

from basketry.negative.correlations import negative_correlations
from basketry.negative.exceptions import exception_rules
from basketry.negative.expected import taxonomy_negative_itemsets, taxonomy_negative_rules
from basketry.negative.generalized import generalized_itemsets, generalized_rules
from basketry.negative.indirect import group_by_mediator, indirect_associations, mediator_table
from basketry.negative.mixed import (
    add_negated_items,
    mixed_count,
    mixed_count_bounds,
    negated_itemsets,
)
from basketry.negative.rare import infrequent_itemsets, minimal_rare_itemsets
from basketry.negative.rules import negative_rules
from basketry.negative.substitution import substitutes

__all__ = [
    "add_negated_items",
    "exception_rules",
    "generalized_itemsets",
    "generalized_rules",
    "group_by_mediator",
    "indirect_associations",
    "infrequent_itemsets",
    "mediator_table",
    "minimal_rare_itemsets",
    "mixed_count",
    "mixed_count_bounds",
    "negated_itemsets",
    "negative_correlations",
    "negative_rules",
    "substitutes",
    "taxonomy_negative_itemsets",
    "taxonomy_negative_rules",
]
