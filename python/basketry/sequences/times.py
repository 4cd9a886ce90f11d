"""Lengths of time: the limits of a search, and the periods that `every` merges."""

import numbers
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeAlias

import polars as pl

from basketry.errors import InputError
from basketry.run.options import Option

# A whole number for times that are integers. For dates, a `timedelta` or text such as "30d".
Duration: TypeAlias = int | timedelta | str

_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9}
_NANOSECONDS |= {"h": 3_600 * 10**9, "d": 86_400 * 10**9, "w": 604_800 * 10**9}
_PART = r"([0-9]+)(ns|us|ms|mo|[smhdwqy])"
# No two times of 64 bits are further apart.
_LONGEST = 2**64 - 1


def _checked(name: str, value: Any) -> Duration:
    if isinstance(value, str):
        if re.fullmatch(r"[0-9]+", value):
            return int(value)
        if not re.fullmatch(f"({_PART})+", value):
            raise ValueError(
                f'{name} must be a length of time such as "30d" or "2h30m", not {value!r}.'
            )
        return value
    # NumPy's lengths of time pass for whole numbers, and would lose their unit.
    is_number = isinstance(value, numbers.Integral) and hasattr(value, "__index__")
    if isinstance(value, bool) or not (is_number or isinstance(value, timedelta)):
        raise TypeError(
            f"{name} must be a timedelta, or a whole number if times are integers, not {value!r}."
        )
    if value < (timedelta() if isinstance(value, timedelta) else 0):
        raise ValueError(f"{name} must not be negative, but is {value}.")
    return value if isinstance(value, timedelta) else int(value)


def duration(meaning: str) -> Option:
    return Option(meaning, _checked, str, "TIME")


def _check_unit(name: str, value: Duration, times: Any) -> None:
    if times.is_integer() and not isinstance(value, int):
        raise InputError(
            f"The times are integers, so {name} must be a whole number in their unit, not "
            f"{value!r}."
        )
    if times.is_temporal() and isinstance(value, int):
        kind = "dates" if times == pl.Date else "datetimes"
        raise InputError(
            f"The times are {kind}, so {name} needs a unit. For days, give the text {value}d or "
            f"a timedelta(days={value})."
        )


def _nanoseconds(name: str, value: timedelta | str) -> int:
    if isinstance(value, timedelta):
        return value // timedelta(microseconds=1) * 1000
    parts = re.findall(_PART, value)
    if any(unit not in _NANOSECONDS for _, unit in parts):
        raise ValueError(
            f"Months and years vary in length, so give {name} in days, not as {value}."
        )
    return sum(int(number) * _NANOSECONDS[unit] for number, unit in parts)


@dataclass(frozen=True)
class Limits:
    """Inclusive limits, in the unit in which the times are stored."""

    min_gap: int
    max_gap: int | None
    max_span: int | None


def limits(
    times: Any, min_gap: Duration | None, max_gap: Duration | None, max_span: Duration | None
) -> Limits:
    """The limits for times of this Polars type."""
    tick = 1 if times.is_integer() else _NANOSECONDS[getattr(times, "time_unit", "d")]
    lengths = {}
    for name, value in (("min_gap", min_gap), ("max_gap", max_gap), ("max_span", max_span)):
        if value is not None:
            _check_unit(name, value, times)
            lengths[name] = value if isinstance(value, int) else _nanoseconds(name, value)
    least = lengths.pop("min_gap", 0)
    for name, most in lengths.items():
        if most < least:
            raise ValueError(f"{name} is below min_gap, so no basket could follow another.")
    ticks = {name: min(most // tick, _LONGEST) for name, most in lengths.items()}
    return Limits(min(-(-least // tick), _LONGEST), ticks.get("max_gap"), ticks.get("max_span"))


def period_starts(times: pl.Series, every: Duration) -> pl.Series:
    """Each time as the start of its period.

    Examples:
        >>> period_starts(pl.Series([-1, 6, 7]), 7).to_list()
        [-7, 0, 7]
    """
    _check_unit("every", every, times.dtype)
    if not every or (isinstance(every, str) and not re.search("[1-9]", every)):
        raise ValueError("every must be above 0.")
    if isinstance(every, int):
        return times // min(every, 2**62) * min(every, 2**62)
    days = not (
        every % timedelta(days=1)
        if isinstance(every, timedelta)
        else re.search(r"[hs]|m\b|m[0-9]", every)
    )
    if days and times.dtype == pl.Datetime:
        # Days are a day apart even where the clocks change.
        times = times.dt.replace_time_zone(None)
    elif not days and times.dtype == pl.Date:
        times = times.cast(pl.Datetime)
    try:
        return times.dt.truncate(every)
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"every cannot be {every!r}: {str(error).splitlines()[0]}") from None
