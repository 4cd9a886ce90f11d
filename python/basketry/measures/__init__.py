"""Measures, significance, redundancy, diversity and comparison."""

from basketry.measures.columns import add_measures, list_measures, measure
from basketry.measures.comparison import compare
from basketry.measures.criteria import interestingness
from basketry.measures.hypotheses import significance
from basketry.measures.intervals import confidence_interval
from basketry.measures.redundancy import min_max_rules, productive_rules
from basketry.measures.spread import compare_diversity, diversity

__all__ = [
    "add_measures",
    "compare",
    "compare_diversity",
    "confidence_interval",
    "diversity",
    "interestingness",
    "list_measures",
    "measure",
    "min_max_rules",
    "productive_rules",
    "significance",
]
