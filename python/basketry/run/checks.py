"""Checks of the options that many functions share."""

import math
import numbers
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

Threshold: TypeAlias = float | Fraction | Decimal

MAX_RESULTS = 10_000_000
DEFAULT_TOP = 100
# The core counts baskets in 32 bits, so no count reaches this.
_UNREACHABLE = 2**32 - 1


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest denominator strictly between two non-negative ones."""
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / _simplest_between(1 / (high - whole), 1 / (low - whole))


@lru_cache(maxsize=256)
def _simplest(value: float) -> Fraction:
    if value.is_integer():
        return Fraction(value)
    size = abs(value)
    low, high = (
        (Fraction(size) + Fraction(math.nextafter(size, towards))) / 2 for towards in (0, math.inf)
    )
    return _simplest_between(low, high) * (1 if value > 0 else -1)


def fraction(name: str, value: Threshold, low: float = 0, high: float = 1) -> Fraction:
    """The exact threshold that an option stands for: for a float, the simplest that rounds to it.

    Examples:
        >>> fraction("min_confidence", 5 / 6)
        Fraction(5, 6)
    """
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not (math.isfinite(value) and low <= value <= high):
        limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be {limits}, not {value}.")
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return Fraction(value)
    # Going through text makes a 32-bit 0.07 the same as any other.
    return _simplest(float(str(value)))


def core_fraction(name: str, value: Threshold | None, high: float = 1) -> Fraction:
    """A threshold on a ratio of counts, with terms that fit in 64 bits. `None` admits all."""
    if value is None:
        return Fraction(0)
    # No ratio of counts that is not 0 lies outside these bounds.
    exact = fraction(name, value, high=high)
    exact = exact and min(max(exact, Fraction(1, 2**33)), Fraction(2**33))
    if max(exact.numerator, exact.denominator) >= 2**64:
        raise ValueError(f"{name}={value} has too many digits; give at most 18.")
    return exact


def whole(name: str, value: int, least: int = 1) -> int:
    """An option that is a whole number. Numbers past 2⁶² mean no more than that one."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}.")
    return min(int(value), 2**62)


def whole_or_none(name: str, value: int | None, least: int = 1) -> int | None:
    """An option that is a whole number, or `None` for no limit."""
    return None if value is None else whole(name, value, least)


def choice(name: str, value: str, options: Collection[str]) -> str:
    """An option that is one of a few words."""
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
    return value


def least_count(min_support: Threshold | None, min_count: int | None, total: int) -> int | None:
    """The support threshold as a number of baskets, or `None` if there is none.

    Examples:
        >>> least_count(0.07, None, total=100)
        7
    """
    if min_support is None:
        if isinstance(min_count, float) and 0 < min_count < 1:
            raise ValueError(
                f"min_count is a number of baskets. For a share, pass min_support={min_count}."
            )
        return None if min_count is None else min(whole("min_count", min_count), _UNREACHABLE)
    if min_count is not None:
        raise ValueError("Give min_support or min_count, not both.")
    if isinstance(min_support, numbers.Real | Decimal) and not 0 < float(min_support) <= 1:
        as_count = f"min_count={math.ceil(min_support) if 1 < min_support < math.inf else 1}"
        raise ValueError(
            f"min_support is a share of the baskets, above 0 and at most 1, not {min_support}. "
            f"For a number of baskets, pass {as_count}."
        )
    return max(1, math.ceil(fraction("min_support", min_support) * total))
