from collections.abc import Sequence
from typing import TypeAlias

import polars as pl
from basketry.run.job import Job

from . import Encoded, ItemLists, Table

# The antecedents and the consequents.
_Sides: TypeAlias = Sequence[ItemLists]

def hypergeometric(counts: pl.DataFrame, quantity: str, job: Job) -> Table:
    """A `value` per row of the four counts of a rule: NaN where they are impossible."""

def recount(data: Encoded, rules: _Sides, job: Job) -> Table:
    """`count`, `antecedent_count` and `consequent_count`."""

def best_sub_rules(data: Encoded, rules: _Sides, job: Job) -> Table:
    """`count`, `antecedent_count`, `best_count` and `best_antecedent_count`."""

def productive(data: Encoded, rules: _Sides, margin: tuple[int, int], job: Job) -> Table:
    """The `row` of each rule that beats all its sub-rules, and by the margin at least."""

def min_max_rules(
    data: Encoded,
    closed: ItemLists,
    min_confidence: tuple[int, int],
    limit: int | None,
    job: Job,
) -> Table:
    """The rules from generators to these closed itemsets."""

def mean_distances(rules: _Sides, others: _Sides | None, neighbors: int, job: Job) -> Table:
    """A `value` per rule. Each side has the codes of the same side of `rules`."""

def expected_confidences(
    rules: _Sides, expectations: _Sides, confidences: pl.DataFrame, job: Job
) -> Table:
    """A `value` per rule: NaN where no expectation applies."""

def revenues(data: Encoded, rules: _Sides, sales: pl.DataFrame, job: Job) -> Table:
    """A `value` per rule, from item codes, basket positions and values, sorted in that order.

    Raises `KeyError` with the code and the position of a value that is missing.
    """
