"""One call of a miner: what the frame hands to its search."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Self

import polars as pl

from basketry.baskets import as_coded
from basketry.coded import CodedBaskets
from basketry.errors import Suggestion, TooManyResults, TooMuchWork, warn
from basketry.items import Items
from basketry.run.checks import MAX_RESULTS, support_threshold
from basketry.run.groups import Groups
from basketry.run.job import Job

# Candidates are made and judged a block at a time, so they cost time but no memory.
_CANDIDATES_PER_ROW = 100


@dataclass(frozen=True)
class Miner:
    """What the frame must know of a miner, beside its options."""

    # What its rows are called, in the plural.
    what: str
    # Why there may be none.
    reason: str = "Nothing passes all the options at once."
    # Values that give more rows, to be tried one by one, and then the last of each together.
    looser: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # Values that give fewer. For each option, the first that works is suggested.
    stricter: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # Other miners, with the same options, that give fewer.
    instead: Sequence[Callable[..., Any]] = ()
    # Sentences on what makes a result large, and ways out that need no trial. By default these are
    # giant baskets, and `top`.
    cause: "Callable[[Call], str] | None" = None
    certain: "Callable[[Call], list[Suggestion]] | None" = None
    # The share of the baskets that applies when no support threshold is given.
    default_support: float | None = None
    # Whether an empty result calls for a "lower" support threshold, a "higher" one, or neither.
    looser_support: str | None = "lower"
    # Whether the search skips `Call.excluding` itself. If not, it gets baskets without those items.
    excludes: bool = False
    # Whether the search runs `Call.groups` in the core. If not, it is called for each group.
    groups_in_core: bool = False
    # Encodes the first argument, if that is not what `Baskets` takes.
    encode: Callable[[Any, Job], CodedBaskets] = as_coded
    # What `encode` gives, in the plural.
    counted: str = "baskets"


@dataclass
class Call:
    """A miner's baskets, checked options and limits. Items are codes."""

    miner: Miner
    # The miner's body. It takes a call and the options.
    search: Callable[..., Any]
    options: dict[str, Any]
    baskets: CodedBaskets
    job: Job
    # Whether no warning is wanted.
    quiet: bool = False
    excluding: list[int] = field(default_factory=list)
    groups: Groups | None = None
    # The most rows that a step on the way may hold, unless `max_results` is higher.
    least_room: int = MAX_RESULTS
    # A search sets this if it can tell best why it found nothing. It gets a job for its trials.
    why_empty: Callable[[Job], tuple[str, list[Suggestion]]] | None = None

    def on(self, baskets: CodedBaskets) -> Self:
        """The same call on these baskets, less the items that it excludes."""
        codes = self.codes("excluding", self.options.get("excluding", ()), baskets)
        call = replace(self, groups=Groups.of(self.options.get("group_by"), baskets))
        if self.miner.excludes:
            return replace(call, baskets=baskets, excluding=codes)
        return replace(call, baskets=baskets.without(codes, self.job))

    def find(self) -> Any:
        if self.groups is None or self.miner.groups_in_core:
            return self.search(self, **self.options)
        return self.find_by_group(self.groups)

    def find_by_group(self, groups: Groups) -> pl.DataFrame:
        """The results of one search for each group."""
        tables, left = [], self.limit
        for done, members in enumerate(
            groups.members if len(groups) else [groups.members.explode()]
        ):
            self.job.tick(done, len(groups))
            options = self.options | {"group_by": None, "max_results": left}
            call = replace(self, options=options, quiet=True)
            tables.append(call.on(self.baskets.take(members, self.job)).find())
            left = None if left is None else left - len(tables[-1])
        rows = pl.DataFrame({"rows": map(len, tables)}).with_row_index()
        numbers = rows.select(pl.col("index").repeat_by("rows").explode()).to_series()
        return groups.label(pl.concat(tables), numbers)

    def _threshold_among(self, total: int) -> Fraction | None:
        share, count = self.options.get("min_support"), self.options.get("min_count")
        share = self.miner.default_support if share is None and count is None else share
        return support_threshold(share, count, total)

    def min_count_among(self, total: int) -> int | None:
        """The support threshold, if there is one, for a group of this many baskets."""
        threshold = self._threshold_among(total)
        return None if threshold is None else max(1, math.ceil(threshold))

    @property
    def threshold(self) -> Fraction | None:
        """The support threshold as a number of baskets, before it is rounded up."""
        return self._threshold_among(len(self.baskets))

    @property
    def min_count(self) -> int | None:
        """The support threshold, from `min_support` or `min_count`, if there is one."""
        return self.min_count_among(len(self.baskets))

    def for_each_group(self, least: Callable[[int], int | None]) -> list[int]:
        """A least count for each group, given that for each number of baskets."""
        sizes = [] if self.groups is None else self.groups.members.list.len().to_list()
        counts = {size: least(size) or 1 for size in set(sizes)}
        return [counts[size] for size in sizes]

    @property
    def limit(self) -> int | None:
        """The most rows of the result."""
        limit: int | None = self.options.get("max_results")
        return limit

    @property
    def room(self) -> int | None:
        """The most rows of a step on the way."""
        return None if self.limit is None else max(self.limit, self.least_room)

    def warn(self, message: str) -> None:
        if not self.quiet:
            warn(message)

    def codes(self, option: str, items: Items, baskets: CodedBaskets | None = None) -> list[int]:
        """The codes of the items that an option lists, with a warning if one does not occur."""
        if isinstance(items, tuple | list) and not items:
            # This spares building the coding.
            return []
        coding = (self.baskets if baskets is None else baskets).items
        return coding.lookup(items)[0] if self.quiet else coding.codes(option, items)

    def admit(self, rows: int) -> None:
        """Stop if these are too many rows for the result."""
        if self.limit is not None and rows > self.limit:
            raise TooManyResults(f"There are more than {self.limit:,} {self.miner.what}.")

    def hold(self, rows: float, what: str) -> None:
        """Stop if these are too many rows for a step on the way."""
        if self.room is not None and rows > self.room:
            raise TooMuchWork(
                f"Finding the {self.miner.what} takes more than {self.room:,} {what}."
            ) from None

    @contextmanager
    def step(self, what: str) -> Iterator[None]:
        """A search on the way, for at most `room` rows of `what`."""
        try:
            yield
        except TooManyResults:
            self.hold(math.inf, what)
            raise

    def foresee(self, candidates: float) -> None:
        """Stop if these are too many candidates to judge."""
        most = 2**62 if self.room is None else min(2**62, _CANDIDATES_PER_ROW * self.room)
        if candidates > most:
            raise TooMuchWork(
                f"Finding the {self.miner.what} takes {candidates:,.0f} candidates; "
                f"the limit is {most:,}."
            )
