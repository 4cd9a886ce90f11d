"""The miners on a Spark cluster: a Spark DataFrame in, a Spark DataFrame out."""

from importlib.util import find_spec

if find_spec("pyspark") is None:
    raise ImportError('basketry.spark needs PySpark: pip install "basketry[spark]"')

from basketry.spark.miners import (
    association_rules,
    closed_itemsets,
    correlated_itemsets,
    frequent_itemsets,
    maximal_itemsets,
)

__all__ = [
    "association_rules",
    "closed_itemsets",
    "correlated_itemsets",
    "frequent_itemsets",
    "maximal_itemsets",
]
