"""Checks of the values of options."""

import math
import numbers
from collections.abc import Collection, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

Threshold: TypeAlias = float | Fraction | Decimal

MAX_RESULTS = 10_000_000
DEFAULT_TOP = 100
# A limit on a number of items that is never reached.
ANY_SIZE = 2**62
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


def number(name: str, value: Threshold, low: float = 0, high: float = 1) -> Threshold:
    """An option that is a number within these limits."""
    fraction(name, value, low, high)
    return value


def exact(value: Threshold | None) -> Fraction:
    """A checked threshold on a ratio of counts, with terms that fit in 64 bits. `None` is 0."""
    if value is None or value <= 0:
        return Fraction(0)
    # No ratio of counts that is not 0 lies outside these bounds.
    ratio = fraction("A threshold", value, high=math.inf)
    ratio = min(max(ratio, Fraction(1, 2**33)), Fraction(2**33))
    if max(ratio.numerator, ratio.denominator) >= 2**64:
        raise ValueError(f"The threshold {value} has too many digits; give at most 18.")
    return ratio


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


def some_choices(name: str, values: str | Iterable[str], options: Collection[str]) -> list[str]:
    """An option that is one or more of a few words."""
    chosen = [choice(name, it, options) for it in ([values] if isinstance(values, str) else values)]
    if not chosen:
        raise ValueError(f"{name} must name at least one of {', '.join(map(repr, options))}.")
    return chosen


def text(name: str, value: str) -> str:
    """An option that is any text."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {value!r:.60}.")
    return value


def label(name: str, value: str | int) -> str | int:
    """An option that is one item."""
    if isinstance(value, bool) or not isinstance(value, str | numbers.Integral):
        raise TypeError(f"{name} must be one item, not {value!r}.")
    return value


def share(name: str, value: Threshold) -> Threshold:
    """A share of the baskets."""
    if isinstance(value, numbers.Real | Decimal) and not 0 < float(value) <= 1:
        raise ValueError(
            f"{name} is a share of the baskets, above 0 and at most 1, not {value}. For a number "
            f"of baskets, pass min_count={math.ceil(value) if 1 < value < math.inf else 1}."
        )
    return number(name, value)


def count(name: str, value: int) -> int:
    """A number of baskets."""
    if isinstance(value, float) and 0 < value < 1:
        raise ValueError(f"{name} is a number of baskets. For a share, pass min_support={value}.")
    return min(whole(name, value), _UNREACHABLE)


def support_threshold(
    min_support: Threshold | None, min_count: int | None, total: int
) -> Fraction | None:
    """A checked support threshold as a number of baskets, or `None` if there is none.

    Examples:
        >>> support_threshold(0.07, None, total=100)
        Fraction(7, 1)
    """
    if min_support is None:
        return None if min_count is None else Fraction(min_count)
    if min_count is not None:
        raise ValueError("Give min_support or min_count, not both.")
    return max(fraction("min_support", min_support), Fraction(1, 2**33)) * total
