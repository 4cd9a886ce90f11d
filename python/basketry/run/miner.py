"""Runs a miner, and finds options that work when it gives too much or nothing."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

import polars as pl

from basketry.baskets import Data, as_baskets
from basketry.errors import EmptyResultWarning, TooManyResults, warn
from basketry.levelwise.counting import Study, TooMuchWork
from basketry.run.advice import giants_at_fault, higher_threshold
from basketry.run.checks import MAX_RESULTS, Threshold, core_fraction, least_count, whole_or_none
from basketry.run.job import Job

DEFAULT_SUPPORT = 0.01
# Trying options builds their table, so a way out has at most this many rows.
_ROWS_TRIED = 500_000
_ROOM_TRIED = 4 * _ROWS_TRIED


class NothingToFind(Exception):
    """No threshold would give rows. The arguments are the reason and the empty table."""


@dataclass(frozen=True)
class Miner:
    """A way to find patterns, with what to tell those who get too many or none."""

    # Checks its options, then makes the table.
    find: Callable[..., pl.DataFrame]
    what: str
    # Why there may be none.
    reason: str
    # Values that give more rows, to be tried one by one and then together.
    looser: Mapping[str, Any] = field(default_factory=dict)
    # Values that give fewer.
    stricter: Mapping[str, list[Any]] = field(default_factory=dict)
    # Whether the patterns lie below the support threshold, so that a higher one gives some.
    rare: bool = False

    def run(
        self,
        data: Data,
        *,
        min_support: Threshold | None,
        min_count: int | None,
        max_results: int | None,
        threads: int | None,
        progress: bool | None,
        **options: Any,
    ) -> pl.DataFrame:
        limit = whole_or_none("max_results", max_results, least=0)
        with Job(threads, progress) as job:
            baskets = as_baskets(data, job)
            threshold = _threshold(min_support, min_count, len(baskets))
            room = None if limit is None else max(limit, MAX_RESULTS)
            study = Study(baskets, threshold, limit, room, self.what, job)
            try:
                found = self.find(study, **options)
                why = self._why_empty(study, options) if found.is_empty() else None
            except NothingToFind as nothing:
                why, found = nothing.args
            except TooManyResults as error:
                # The traceback would keep the rows found so far in memory.
                error.__traceback__ = None
                way_out = self._way_out(study, options)
                raise TooManyResults(
                    f"{error}{way_out} To get them all, raise max_results."
                ) from None
        if why:
            warn(f"No {self.what} were found. {why}", EmptyResultWarning)
        return found

    def _try(self, study: Study, options: dict[str, Any], **changes: Any) -> int:
        study.job.tick()
        threshold = Fraction(changes.pop("min_count", study.threshold))
        trial = replace(study, threshold=threshold, room=_ROOM_TRIED)
        return self.find(trial, **options | changes).height

    def _way_out(self, study: Study, options: dict[str, Any]) -> str:
        limit = _ROWS_TRIED if study.limit is None else min(study.limit, _ROWS_TRIED)

        def size(job: Job, **changes: Any) -> float:
            try:
                return self._try(replace(study, limit=limit, job=job), options, **changes)
            except (TooManyResults, MemoryError):
                return math.inf

        ways = [*higher_threshold(partial(size, study.job.probe()), study.min_count, study.n)]
        job = study.job.probe()
        with suppress(TimeoutError):
            for name, values in self.stricter.items():
                for value in values:
                    if value != options[name] and 0 < (rows := size(job, **{name: value})) <= limit:
                        ways.append(f"{name}={value!r} gives {rows:,}")
                        break
        giants = giants_at_fault(study.baskets, options.get("floor_count", study.min_count))
        if ways:
            return f"{giants} On this data, {'; '.join(ways)}."
        return f"{giants} Ask for fewer with {' or '.join(['min_count', *self.stricter])}."

    def _looser(self, study: Study, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
        looser = {name: value for name, value in self.looser.items() if value != options[name]}
        yield from ({name: value} for name, value in looser.items())
        if len(looser) > 1:
            yield looser
        if self.rare:
            yield {"min_count": int(study.counts.max()) + 1}
            yield {"min_count": int(study.counts.max()) + 1} | looser
            return
        count = min(study.min_count, 4 * int(study.counts.max()))
        while count > 1:
            count = max(count // 4, 1)
            yield {"min_count": count}
            if looser:
                yield {"min_count": count} | looser

    def _why_empty(self, study: Study, options: dict[str, Any]) -> str:
        if not len(study.counts):
            return f"The data has {study.n:,} baskets and no items. Check how it was read."
        reason = self.reason
        if not (self.rare or len(study.frequent)):
            reason = f"The most frequent item is in {study.counts.max():,} of {study.n:,} baskets."
        trial = replace(study, limit=0, job=study.job.probe())
        try:
            for changes in self._looser(study, options):
                try:
                    self._try(trial, options, **changes)
                except TooManyResults as error:
                    if isinstance(error, TooMuchWork):
                        continue
                    tried = ", ".join(f"{name}={value!r}" for name, value in changes.items())
                    return f"{reason} There are some with {tried}."
        except (TimeoutError, MemoryError):
            return f"{reason} Try other values of {' or '.join(['min_count', *self.looser])}."
        return f"{reason} Looser thresholds give none either; it takes other or more baskets."


def _threshold(min_support: Threshold | None, min_count: int | None, total: int) -> Fraction:
    if min_support is None and min_count is None:
        min_support = DEFAULT_SUPPORT
    count = least_count(min_support, min_count, total) or 1
    return Fraction(count) if min_count else core_fraction("min_support", min_support) * total


def size_limit(name: str, value: int | None, least: int = 1) -> int:
    """An option that limits a number of items. `None` gives a number that is never reached."""
    size = whole_or_none(name, value, least)
    return 2**62 if size is None else size
