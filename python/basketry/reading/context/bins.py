"""Cuts the numeric columns of a categorical table into bins."""

import numbers
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import polars as pl

from basketry.errors import InputError
from basketry.reading.columns import BLANK
from basketry.reading.numbers import NumberReader
from basketry.run.checks import whole

# A number of bins, cut points, or `False` for none.
Cuts: TypeAlias = int | Sequence[float]
Bins: TypeAlias = int | Mapping[str, Cuts]

DEFAULT_BINS = 4
# A column with no more distinct values than this keeps them, unless it is named.
_FEW = 10


def check_bins(name: str, bins: Any) -> Bins:
    """The option `bins`, checked."""
    if not isinstance(bins, Mapping):
        return False if bins is False else whole(name, bins)
    checked: dict[str, Cuts] = {}
    for column, cuts in bins.items():
        if isinstance(cuts, Iterable) and not isinstance(cuts, str):
            points = list(cuts)
            if not (points and all(isinstance(it, numbers.Real) and it == it for it in points)):
                raise ValueError(f"The cut points of {column!r} must be numbers, not {cuts!r}.")
            checked[str(column)] = sorted(set(map(float, points)))
        else:
            checked[str(column)] = False if cuts is False else whole(name, cuts)
    return checked


def parse_bins(words: list[str]) -> Bins:
    """The option from a command line.

    Examples:
        >>> parse_bins(["age=3", "income=10,20", "zip=none"]), parse_bins(["none"])
        ({'age': 3, 'income': [10.0, 20.0], 'zip': False}, False)
    """

    def cuts(text: str) -> Any:
        if text.lower() in ("none", "false"):
            return False
        return [float(it) for it in text.split(",") if it] if "," in text else int(text)

    try:
        if len(words) == 1 and "=" not in words[0]:
            return cuts(words[0])  # type: ignore[no-any-return]
        return {column: cuts(text) for column, text in (word.rsplit("=", 1) for word in words)}
    except ValueError:
        raise ValueError(
            f"--bins takes a number, none, or words such as age=3 and age=18,65, not {words}."
        ) from None


def binned(
    labels: pl.Series,
    counts: pl.Series,
    column: str,
    cuts: Cuts | None,
    default: int,
    read: NumberReader,
) -> pl.Series | None:
    """The labels with a bin for each `column=number`, or `None` if the column keeps its values.

    Args:
        cuts: What was asked for this column by name.
        default: The number of bins otherwise.
    """
    if not (default if cuts is None else cuts):
        return None
    rows = labels.str.starts_with(f"{column}=").arg_true()
    text = labels.gather(rows).str.strip_prefix(f"{column}=").alias(column)
    given = ~text.str.to_lowercase().is_in([*BLANK, "?", "-"])
    rows, text = rows.filter(given), text.filter(given)
    if cuts is None and (len(text) <= _FEW or text.str.contains(r"^0\d").any()):
        return None
    infinite = text.is_in(["inf", "-inf"])
    try:
        values = read(text.set(infinite, "0")).cast(pl.Float64)
    except InputError as error:
        if cuts is None and not error.ways:
            return None
        raise
    values = values.zip_with(~infinite, text.cast(pl.Float64, strict=False))
    if values.is_empty() or (cuts is None and values.n_unique() <= _FEW):
        return None
    lows = _lower_ends(values, counts.gather(rows), default if cuts is None else cuts)
    names = pl.Series([f"{column}={name}" for name in _names(lows, values.sort()[-1])])
    return labels.clone().scatter(
        rows, names.gather(pl.Series(lows).search_sorted(values, "right") - 1)
    )


def _lower_ends(values: pl.Series, counts: pl.Series, cuts: Cuts) -> list[float]:
    order = values.arg_sort()
    values, through = values.gather(order), counts.gather(order).cum_sum()
    if not isinstance(cuts, int):
        within = cuts[max(bisect_right(cuts, values[0]) - 1, 0) :]
        return sorted({min(values[0], within[0]), *within})
    # Each bin takes its share of what is left, so that a very common value costs no bins.
    starts, done = [0], 0
    for left in range(min(cuts, len(values)), 1, -1):
        target = done + (through[-1] - done) / left
        last = int(through.search_sorted(-int(-target // 1)))
        if last > starts[-1] and target - through[last - 1] < through[last] - target:
            last -= 1
        if last + 1 >= len(values):
            break
        starts.append(last + 1)
        done = through[last]
    return sorted(set(values.gather(starts)))


def _names(lows: list[float], highest: float) -> list[str]:
    """Intervals as text that sorts as they do.

    Examples:
        >>> _names([5.0, 18.0, 34.5], 90.0)
        ['[05, 18)', '[18, 34.5)', '[34.5, 90]']
    """
    ends = [repr(end).removesuffix(".0") for end in (*lows, highest)]
    starts = ends[:-1]
    if starts != sorted(starts):
        digits = [len(it.partition(".")[0]) if it[0].isdigit() else 0 for it in starts]
        starts = [
            "0" * (own and max(digits) - own) + it for it, own in zip(starts, digits, strict=True)
        ]
    for at in reversed(range(len(starts) - 1)):
        # Zeros cannot put negative numbers in order, but spaces can.
        while starts[at] >= starts[at + 1]:
            starts[at] = f" {starts[at]}"
    closers = [")"] * (len(lows) - 1) + ["]"]
    return [f"[{a}, {b}{closer}" for a, b, closer in zip(starts, ends[1:], closers, strict=True)]
