from . import errors as errors
from . import mlxtend as mlxtend
from . import plot as plot
from . import shop as shop
from . import spark as spark
from .baskets import Baskets
from .chance.complements import complements
from .chance.substitutes import substitutes
from .errors import BasketryWarning, EmptyResultWarning, InputError, TooManyResults
from .measures.columns import add_measures, list_measures, measure
from .measures.compare import compare
from .measures.diversity import compare_diversity, diversity
from .measures.evaluate import evaluate
from .measures.interestingness import interestingness
from .measures.intervals import confidence_interval
from .measures.productive import productive_rules
from .measures.significance import significance
from .mining.expand import expand_closed
from .mining.itemsets import (
    closed_itemsets,
    correlated_itemsets,
    count_itemsets,
    frequent_itemsets,
    maximal_itemsets,
)
from .mining.min_max import min_max_rules
from .mining.rules import association_rules
from .mining.scan import scan_itemsets
from .mining.utility import high_utility_itemsets
from .negative.correlations import negative_correlations
from .negative.exceptions import exception_rules
from .negative.indirect import group_by_mediator, indirect_associations, mediator_table
from .negative.mixed import add_negated_items, mixed_count, mixed_count_bounds, negated_itemsets
from .negative.rare import infrequent_itemsets, minimal_rare_itemsets
from .negative.rules import negative_rules
from .reading.read import read
from .recommending.history import backtest
from .recommending.recommend import recommend
from .reporting.report import report
from .saving.results import read_results, write
from .sequences.patterns import closed_sequences, frequent_sequences
from .sequences.rules import sequential_rules
from .sequences.sequences import Sequences, read_sequences
from .shop import sample
from .summaries.compression import compressed_size, compressing_itemsets
from .summaries.per_item import top_itemsets_per_item
from .summaries.space import ItemSpace, item_space
from .summaries.spatial import spatial_itemsets
from .taxonomy.generalized import generalized_itemsets, generalized_rules
from .taxonomy.negative import taxonomy_negative_itemsets, taxonomy_negative_rules

__version__: str

__all__ = [
    "BasketryWarning",
    "Baskets",
    "EmptyResultWarning",
    "InputError",
    "ItemSpace",
    "Sequences",
    "TooManyResults",
    "add_measures",
    "add_negated_items",
    "association_rules",
    "backtest",
    "closed_itemsets",
    "closed_sequences",
    "compare",
    "compare_diversity",
    "complements",
    "compressed_size",
    "compressing_itemsets",
    "confidence_interval",
    "correlated_itemsets",
    "count_itemsets",
    "diversity",
    "evaluate",
    "exception_rules",
    "expand_closed",
    "frequent_itemsets",
    "frequent_sequences",
    "generalized_itemsets",
    "generalized_rules",
    "group_by_mediator",
    "high_utility_itemsets",
    "indirect_associations",
    "infrequent_itemsets",
    "interestingness",
    "item_space",
    "list_measures",
    "maximal_itemsets",
    "measure",
    "mediator_table",
    "min_max_rules",
    "minimal_rare_itemsets",
    "mixed_count",
    "mixed_count_bounds",
    "negated_itemsets",
    "negative_correlations",
    "negative_rules",
    "productive_rules",
    "read",
    "read_results",
    "read_sequences",
    "recommend",
    "report",
    "sample",
    "scan_itemsets",
    "sequential_rules",
    "significance",
    "spatial_itemsets",
    "substitutes",
    "taxonomy_negative_itemsets",
    "taxonomy_negative_rules",
    "top_itemsets_per_item",
    "write",
]
