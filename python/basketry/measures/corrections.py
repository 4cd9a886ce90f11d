"""Corrects p-values for the number of tests, on logarithms."""

import math

import polars as pl

from basketry.run.checks import choice

CORRECTIONS = ("none", "bonferroni", "holm", "benjamini_hochberg", "benjamini_yekutieli")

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
