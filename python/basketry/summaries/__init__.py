"""Small sets of patterns with no support threshold."""

from basketry.summaries.compression import compressed_size, compressing_itemsets
from basketry.summaries.per_item import top_itemsets_per_item
from basketry.summaries.space import ItemSpace, item_space
from basketry.summaries.spatial import spatial_itemsets

__all__ = [
    "ItemSpace",
    "compressed_size",
    "compressing_itemsets",
    "item_space",
    "spatial_itemsets",
    "top_itemsets_per_item",
]
