from typing import Self, final

import polars as pl
from basketry.run.job import Job

from . import Encoded, ItemLists, Table
from .negative import _Codes

# A number within this share of an expected count equals it.
ROUNDING: float

@final
class Expectation:
    """The counts of some distinct items in each class of basket sizes."""

    def __new__(cls, data: Encoded, items: _Codes, job: Job) -> Self: ...
    def surpluses(self, itemsets: pl.DataFrame, highest: float, job: Job) -> Table:
        """The columns of `shortfalls`, for the mined pairs whose `log_p` is at most `highest`."""

    def pairs(self, pairs: _Codes, job: Job) -> Table:
        """An `expected_count` per row of a matrix of two columns of those items."""

def expected_counts(data: Encoded, sides: list[ItemLists], job: Job) -> Table:
    """An `expected_count` per rule, given the antecedents and the consequents."""

def uncertainties(data: Encoded, sides: list[ItemLists], customers: _Codes, job: Job) -> Table:
    """Per rule, the `customers` with its antecedent and the `variance` of its confidence."""

def poisson(table: pl.DataFrame, upper: bool, job: Job) -> Table:
    """`log_p` for a column of counts and one of means: of so many or more, or else or fewer."""

def pair_customers(data: Encoded, pairs: _Codes, customers: _Codes, job: Job) -> Table:
    """How many `customers` have each of these distinct pairs, given each basket's customer."""

def pair_values(data: Encoded, pairs: _Codes, job: Job) -> Table:
    """The `value` of both items of each distinct pair, over the baskets that hold both."""

def shortfalls(
    data: Encoded,
    items: _Codes,
    groupings: tuple[_Codes | None, list[_Codes]],
    thresholds: tuple[float, float],
    limit: int | None,
    job: Job,
) -> tuple[int, Table]:
    """The number of pairs tested, and `first`, `second`, `count`, `expected_count` and `log_p`.

    `groupings` are the customers and the other groups of the baskets. `thresholds` are the least
    expected count of a test, and the highest p-value of a row.
    """

def similarities(data: Encoded, pairs: _Codes, items: _Codes, job: Job) -> tuple[Table, Table]:
    """A `similarity` per pair, and three `mediators` per pair."""
