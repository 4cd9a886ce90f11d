"""Corrects p-values for the number of tests, on logarithms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from basketry.run.checks import choice

CORRECTIONS = ("none", "bonferroni", "holm", "benjamini_hochberg", "benjamini_yekutieli")
# The corrections of a whole search. "layered" gives each size of result an equal part of alpha.
BY_SIZE = ("layered", *CORRECTIONS)

_EULER = 0.5772156649015329


def _number(log_tests: float) -> float:
    """The number of tests: exact while it is small, and so large as not to matter otherwise."""
    return float(round(math.exp(min(log_tests, 700))))


def _harmonic(log_tests: float) -> float:
    tests = _number(log_tests)
    if tests > 1e6:
        return log_tests + _EULER + 0.5 / tests
    return float((1 / pl.int_range(1, int(tests) + 1, eager=True)).sum())


def adjust(log_p: pl.Series, correction: str, log_tests: float) -> pl.Series:
    """The logarithms of the adjusted p-values, in the order given and at most 0.

    Args:
        log_p: Natural logarithms of p-values, with no nulls.
        correction: One of `CORRECTIONS`.
        log_tests: The logarithm of the number of tests, which is at least the number of p-values.
            The tests that are not listed count as p = 1.

    Examples:
        >>> adjust(pl.Series([0.02, 0.01]).log(), "holm", math.log(4)).exp().round(9).to_list()
        [0.06, 0.04]
    """
    choice("correction", correction, CORRECTIONS)
    if correction == "none" or log_p.is_empty():
        return log_p
    if correction == "bonferroni":
        return (log_p + log_tests).clip(upper_bound=0)
    order = log_p.arg_sort()
    scaled = log_p.gather(order) + log_tests
    rank = pl.int_range(1, len(log_p) + 1, eager=True).cast(pl.Float64)
    if correction == "holm":
        tests = _number(log_tests)
        adjusted = (scaled + ((tests - (rank - 1)) / tests).log()).cum_max()
    else:
        adjusted = (scaled - rank.log()).cum_min(reverse=True)
    if correction == "benjamini_yekutieli":
        adjusted += math.log(_harmonic(log_tests))
    return log_p.clone().scatter(order, adjusted.clip(upper_bound=0))


@dataclass(frozen=True)
class Search:
    """All that a search could have returned, which is what its results are corrected for."""

    # The logarithm of the number of possible results with 2 items, with 3, and so on.
    log_layers: pl.Series
    # The number of sizes that share the error rate.
    sizes: int

    @classmethod
    def of_rules(cls, items: int, max_size: int, max_consequent_size: int | None) -> Self:
        """The rules of 2 to `max_size` of these many items."""
        return cls(pl.Series([*_log_rules(items, max_size, max_consequent_size)]), max_size - 1)

    @classmethod
    def of_itemsets(cls, items: int, max_size: int) -> Self:
        """The itemsets of 2 to `max_size` of these many items."""
        layers = pl.Series([*_log_itemsets(items, max_size)])
        return cls(layers, len(layers))

    def adjust(self, log_p: pl.Series, sizes: pl.Series, correction: str) -> pl.Series:
        """The logarithms of the adjusted p-values of results with these numbers of items.

        Examples:
            >>> pairs_and_triples = Search.of_itemsets(items=4, max_size=3)
            >>> log_p, sizes = pl.Series([0.01, 0.01]).log(), pl.Series([2, 3])
            >>> pairs_and_triples.adjust(log_p, sizes, "layered").exp().round(9).to_list()
            [0.12, 0.08]
        """
        if log_p.is_empty():
            return log_p
        if choice("correction", correction, BY_SIZE) == "layered":
            own = self.log_layers.gather(sizes - 2)
            return (log_p + own + math.log(self.sizes)).clip(upper_bound=0)
        largest = max(self.log_layers)
        log_tests = largest + math.log((self.log_layers - largest).exp().sum())
        return adjust(log_p, correction, max(log_tests, math.log(len(log_p))))


def _log_itemsets(items: int, longest: int) -> Iterator[float]:
    """The logarithm of the number of possible itemsets with 2 items, with 3, and so on."""
    log_itemsets = math.log(max(items, 1))
    for size in range(2, min(longest, items) + 1):
        log_itemsets += math.log((items - size + 1) / size)
        yield log_itemsets


def _log_rules(items: int, longest: int, widest: int | None) -> Iterator[float]:
    """The logarithm of the number of possible rules with 2 items, with 3, and so on."""
    # The subsets of at most `widest` items among `size - 1`, and those of exactly `widest`.
    subsets, full = 0, 0
    for size, log_itemsets in enumerate(_log_itemsets(items, longest), 2):
        if widest is None or size <= widest:
            yield log_itemsets + size * math.log(2) + math.log1p(-(2.0 ** (1 - size)))
            continue
        subsets, full = (subsets, full) if full else (2**widest, 1)
        subsets, full = 2 * subsets - full, full * size // (size - widest)
        yield log_itemsets + math.log(subsets - 1)
