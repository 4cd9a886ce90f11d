"""Items as points: dual scaling, chi-square distances and overlapping clusters."""

import math
from collections.abc import Iterator
from functools import cached_property

import polars as pl

from basketry import _core
from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import EmptyResultWarning, InputError, warn
from basketry.run.call import Call
from basketry.run.checks import Threshold, fraction
from basketry.run.job import Job
from basketry.run.options import checked, whole_number
from basketry.summaries.geometry import scale

MAX_ITEMS = 2_000
ITEM_LIMITS = {
    "max_items": whole_number("Stop with an error past this many items."),
    "top_items": whole_number(
        "Keep only this many of the most frequent items. It changes all distances."
    ),
}


class ItemSpace:
    """The items of some baskets as points, near each other if they share baskets.

    `item_space` makes one. Its tables list the items in label order.
    """

    def __init__(self, baskets: CodedBaskets, codes: list[int], job: Job) -> None:
        try:
            self._codes, filled, cells = _core.summaries.scatter(baskets.core, codes, job)
        except MemoryError as error:
            raise MemoryError(
                f"The space of {len(codes):,} items does not fit in memory: {error}. "
                f"Pass top_items={MAX_ITEMS} or fewer to keep only the most frequent."
            ) from None
        labels, counts = baskets.items.labels, baskets.items.counts
        self._labels = labels.gather(self._codes)
        self._removed = labels.gather(sorted(set(codes).difference(self._codes)))
        counts = counts.gather(self._codes).cast(pl.Float64)
        matrix = pl.DataFrame(cells).to_series()
        self._geometry = scale(matrix.to_numpy(), counts.to_numpy(), filled, job)

    def __len__(self) -> int:
        return len(self._codes)

    def __repr__(self) -> str:
        return f"<ItemSpace: {len(self._labels):,} items on {len(self.eigenvalues):,} axes>"

    @property
    def removed(self) -> pl.Series:
        """The items that have no place, as they are in every basket that is not empty."""
        return self._removed.clone()

    @property
    def eigenvalues(self) -> pl.Series:
        """The `eigenvalue` of each axis, descending."""
        return pl.Series("eigenvalue", self._geometry.eigenvalues)

    @cached_property
    def coordinates(self) -> pl.DataFrame:
        """Each `item` with `axis_1`, `axis_2` and so on.

        An axis points to the side of its outermost item, or of the first of several.
        """
        axes = self._geometry.oriented().T
        columns = (pl.Series(f"axis_{number}", axis) for number, axis in enumerate(axes, 1))
        return pl.DataFrame([self._labels, *columns])

    @cached_property
    def distances(self) -> pl.DataFrame:
        """The squared chi-square `distance` from each `item` to each `other`, and to itself."""
        others = self._labels.alias("other").to_frame()
        pairs = self._labels.to_frame().join(others, how="cross", maintain_order="left_right")
        return pairs.with_columns(distance=pl.Series(self._geometry.distances.ravel()))

    @property
    def origin_distances(self) -> pl.DataFrame:
        """The squared chi-square `distance` from each `item` to the origin."""
        return pl.DataFrame([self._labels, pl.Series("distance", self._geometry.origin)])

    def clusters(self, distance_ratio: Threshold = 0.0) -> pl.DataFrame:
        """The cluster around each item. Clusters overlap, and membership is not symmetric.

        Args:
            distance_ratio: At 0, a cluster's radius is its centre's distance to the origin. At 1
                it also reaches the farthest item within 90° of the centre.

        Returns:
            The centre as `item`, the `radius`, the `members` within it, which include the centre,
            and the `nearest` of them: the others that are no farther from it than the origin is.
        """
        ratio = float(fraction("distance_ratio", distance_ratio))
        grid = self._geometry.grid(ratio)
        centres, others = grid.nonzero()
        cells = pl.DataFrame(
            {"centre": centres, "other": self._labels.gather(others), "near": grid[grid > 0] == 2}
        )
        other = pl.col("other")
        lists = cells.group_by("centre", maintain_order=True).agg(
            members=other, nearest=other.filter("near")
        )
        radii = pl.Series("radius", self._geometry.radii(ratio))
        return pl.DataFrame([self._labels, radii, lists["members"], lists["nearest"]])

    def _closed_within_clusters(self, ratio: float, call: Call) -> pl.DataFrame:
        """SC-Close, on the baskets that the space was made of."""
        baskets, grid = call.baskets.core, self._geometry.grid(ratio).tobytes()
        found = _core.summaries.spatial_itemsets(baskets, self._codes, grid, call.limit, call.job)
        return pl.DataFrame(found)


def most_frequent(baskets: CodedBaskets, top_items: int | None) -> list[int]:
    """The codes, ascending, of that many of the most frequent items. Ties go to label order."""
    counts = baskets.items.counts
    if top_items is None or top_items >= len(counts):
        return list(range(len(counts)))
    by_count = (
        counts.to_frame().with_row_index().sort("count", descending=True, maintain_order=True)
    )
    return by_count["index"].head(top_items).sort().to_list()


def build(
    baskets: CodedBaskets, max_items: int | None, top_items: int | None, job: Job
) -> ItemSpace:
    """The space of the `top_items`, unless there are more than `max_items`."""
    codes = most_frequent(baskets, top_items)
    if max_items is not None and len(codes) > max_items:
        megabytes = math.ceil(48 * len(codes) ** 2 / 1e6)
        raise InputError(
            f"There are {len(codes):,} items to place, more than max_items={max_items}. They would "
            f"take about {megabytes:,} MB, and time grows with the cube of their number. Pass "
            f"top_items={min(max_items, 200)} to keep only the most frequent, which changes all "
            "distances, or raise max_items. This method is made for tables with one item per "
            "attribute; on sparse shop data, compressing_itemsets and top_itemsets_per_item serve "
            "better."
        )
    space = ItemSpace(baskets, codes, job)
    return space


def describe_removed(space: ItemSpace) -> Iterator[str]:
    """A warning on the items that a space leaves out, if there are any."""
    if removed := space.removed.to_list():
        more = f" and {len(removed) - 10:,} more" if len(removed) > 10 else ""
        yield (
            "Items that are in every basket tell none apart, and were left out: "
            f"{', '.join(map(repr, removed[:10]))}{more}."
        )


def why_empty(baskets: CodedBaskets) -> str:
    """Why a space has no items."""
    if baskets.core.n_items == 0:
        return "the data has no items"
    return "no item is left without those in every basket; closed_itemsets keeps them"


@checked(**ITEM_LIMITS)
def item_space(
    data: Data,
    *,
    max_items: int | None = MAX_ITEMS,
    top_items: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> ItemSpace:
    """Place the items in a space where those that share baskets are near, by dual scaling.

    Empty baskets are ignored. Items that are in all other baskets are left out, with a warning.

    Examples:
        >>> space = item_space([["tea", "jam"], ["tea", "jam"], ["ham", "egg"], ["egg"]])
        >>> space.clusters()["members"].to_list()
        [['egg', 'ham'], ['ham'], ['jam', 'tea'], ['jam', 'tea']]
    """
    with Job(threads, progress, label="scaling") as job:
        baskets = as_coded(data, job)
        space = build(baskets, max_items, top_items, job)
    for message in describe_removed(space):
        warn(message)
    if not len(space):
        warn(f"The space is empty, as {why_empty(baskets)}.", EmptyResultWarning)
    return space
