"""Baskets with items that the data does not hold: categories and negations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.levelwise.arrays import Array
from basketry.run.job import Job


class Extension:
    """One set of codes, in label order, for the items of some baskets and for new labels."""

    def __init__(self, items: pl.Series, new: Sequence[pl.Series]) -> None:
        self._items = items
        self.labels = pl.concat([items, *new]).unique().sort().rechunk()

    def codes(self, labels: pl.Series) -> Array:
        return self.labels.search_sorted(labels).to_numpy().astype(np.int64)

    def apply(
        self,
        baskets: CodedBaskets,
        job: Job,
        *,
        forests: Sequence[Array] = (),
        negations: Sequence[tuple[int, int]] = (),
    ) -> CodedBaskets:
        """The baskets with more items. Labels that no basket gets lose their code.

        Args:
            forests: In each, the parent of every code, or -1. Baskets get their items' ancestors.
            negations: A basket that lacks the first code of a pair gets the second.
        """
        codes, labels = self.codes(self._items), self.labels.to_frame()
        core = _core.negative.extend(baskets.core, labels, codes, [*forests], [*negations], job)
        return replace(baskets, core=core)
