"""Recommends from past baskets, and tests how well that would have done."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.item_lists import item_lists
from basketry.items import Items
from basketry.reading.times import TimeReader
from basketry.run.call import Call, Miner
from basketry.run.job import Job
from basketry.run.miner import miner
from basketry.run.options import SHARED, Option, whole_number

METHODS = ("basketry", "best_sellers", "buy_again")
REASONS = ("rule", "buy_again", "best_sellers")
# A basket's weight halves in this time or, where times have no unit, in this share of their span.
_HALF_LIFE = timedelta(days=90)
_HALVING_SHARE = 0.25
_TRAINING_SHARE = 0.8
_NOBODY = 2**32 - 1


@dataclass(frozen=True)
class Timeline:
    """Baskets in the order of their times, or else in their own. Those with no time come first."""

    # A row per basket: its `time` in half-lives, and its `customer` as a number if that is known.
    columns: pl.DataFrame
    times: pl.Series
    order: pl.Series

    @classmethod
    def of(cls, baskets: CodedBaskets, customers: pl.Series | None) -> Self:
        known = "time" in baskets.context
        times = baskets.context["time"] if known else pl.int_range(len(baskets), eager=True)
        if times.dtype.is_temporal():
            scaled = times.dt.epoch("s") / _HALF_LIFE.total_seconds()
        else:
            scaled = times.cast(pl.Float64)
            ends = scaled.drop_nulls().sort()
            scaled /= _HALVING_SHARE * (ends[-1] - ends[0]) or 1 if len(ends) else 1
        columns = [scaled.fill_null(strategy="min").fill_null(0).alias("time")]
        columns += [] if customers is None else [customers.alias("customer")]
        order = times.to_frame("time").with_row_index().sort("time", maintain_order=True)["index"]
        return cls(pl.DataFrame(columns).rechunk(), times, order.cast(pl.UInt32).rechunk())


def _numbered(history: CodedBaskets, carts: CodedBaskets) -> tuple[pl.Series, pl.Series] | None:
    """The customers of both as numbers, if both know them."""
    if "customer" not in history.context or "customer" not in carts.context:
        return None
    past, present = history.context["customer"], carts.context["customer"]
    if past.dtype != present.dtype:
        numeric = past.dtype.is_numeric() and present.dtype.is_numeric()
        # Ids such as 17850.0, 17850 and "17850" are one customer.
        past, present = (
            it.cast(pl.String).str.strip_suffix(".0" * (numeric or it.dtype.is_float()))
            for it in (past, present)
        )
    known = past.drop_nulls().unique(maintain_order=True)
    numbers = pl.int_range(len(known), dtype=pl.UInt32, eager=True)
    first, second = (
        it.replace_strict(known, numbers, default=_NOBODY, return_dtype=pl.UInt32).rechunk()
        for it in (past, present)
    )
    return first, second


def from_history(history: CodedBaskets, carts: CodedBaskets, top: int, job: Job) -> pl.DataFrame:
    """The columns of `recommend`, with each cart's position as `basket`."""
    customers = _numbered(history, carts)
    timeline = Timeline.of(history, None if customers is None else customers[0])
    found = _core.recommend.from_history(
        history.core,
        timeline.columns,
        timeline.order.to_frame(),
        item_lists(carts, history.items, job),
        None if customers is None else customers[1].to_frame(),
        top,
        job,
    )
    offers = pl.DataFrame(found)
    if customers is None:
        return offers.drop("reason")
    return offers.with_columns(reason=pl.Series(REASONS).gather(offers["reason"]))


def _as_time(after: object, times: pl.Series) -> pl.Series:
    """`after` as a value that compares with the baskets' times."""
    moment = pl.Series("after", [after])
    moment = TimeReader()(moment) if isinstance(after, str) else moment
    if not (moment.dtype.is_temporal() if times.dtype.is_temporal() else moment.dtype.is_integer()):
        unit = "a date or datetime" if times.dtype.is_temporal() else "an integer"
        raise InputError(
            f"after must be {unit}, as the baskets' times are, not {after!r}. Baskets that were "
            "read without time= have their positions as times."
        )
    if isinstance(times.dtype, pl.Datetime):
        zone = times.dtype.time_zone
        moment = moment.cast(pl.Datetime) if moment.dtype == pl.Date else moment
        is_naive = moment.dtype == pl.Datetime(time_zone=None)
        moment = moment.dt.replace_time_zone(zone) if is_naive or zone is None else moment
        return moment.cast(times.dtype)
    return moment


@miner(
    Miner("scores"),
    "baskets",
    baskets=SHARED["data"],
    after=Option(
        "Learn from the baskets before this time, and test on the rest. The default is the first "
        "80%, by time or else by order.",
        takes=str,
        metavar="TIME",
    ),
    top=whole_number("How many offers each basket gets."),
    seed=whole_number("Decides which items are hidden.", least=0),
)
def backtest(
    call: Call,
    *,
    after: int | date | datetime | str | None = None,
    top: int = 5,
    seed: int = 0,
    excluding: Items = (),
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Score `recommend` beside simpler ways, by hiding one item of each later basket.

    Returns:
        A row for each `method`: `"basketry"`, `"best_sellers"` and, where customers are known,
        `"buy_again"`. `hit_rate` is the share of the baskets whose hidden item was offered,
        `reciprocal_rank` the mean of 1 over its rank (0 for a miss), and `coverage` the share
        that got any offer.

    Examples:
        >>> backtest([["tea", "jam"], ["egg", "ham"]] * 50, top=1)["hit_rate"][0]
        1.0
    """
    baskets = call.baskets
    customers = _numbered(baskets, baskets)
    timeline = Timeline.of(baskets, None if customers is None else customers[0])
    earlier = int(len(baskets) * _TRAINING_SHARE)
    if after is not None:
        later = pl.select(pl.lit(timeline.times) >= pl.lit(_as_time(after, timeline.times)).first())
        earlier = len(baskets) - int(later.to_series().sum())
    order = timeline.order.to_frame()
    carts, scores = _core.recommend.backtest(
        baskets.core, timeline.columns, order, earlier, top, seed, call.job
    )
    if not (earlier and carts):
        span = (
            f", from {timeline.times.min()!s} to {timeline.times.max()!s}" if len(baskets) else ""
        )
        raise InputError(
            f"A backtest needs earlier baskets, and later ones of two or more items. Of these "
            f"{len(baskets):,}{span}, there are {earlier:,} and {carts:,}. Choose another after=."
        )
    rows = [
        (method, *(it / carts for it in sums)) for method, sums in zip(METHODS, scores, strict=True)
    ]
    columns = ["method", "hit_rate", "reciprocal_rank", "coverage"]
    return pl.DataFrame(rows[: 2 if customers is None else 3], columns, orient="row")
