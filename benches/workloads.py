"""The mining workloads: those with known results, and others that nothing was tuned to."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import basketry as bk
import numpy as np
import polars as pl
from harness import read_lists


@dataclass(frozen=True)
class Workload:
    data: str
    task: str
    min_count: int
    threshold: float | None = None
    # The number of results and the sum of their counts, where they are known.
    expected: tuple[int, int] | None = None
    best_peer: str | None = None

    def options(self) -> dict[str, object]:
        return {"min_count": self.min_count} | {
            "rules": {"min_confidence": self.threshold},
            "rules_multi": {"min_confidence": self.threshold, "max_consequent_size": None},
            "cosine": {"min_cosine": self.threshold},
            "cosine_closed": {"min_cosine": self.threshold, "kind": "closed"},
        }.get(self.task, {})

    def run(self, data: object, **options: object) -> pl.DataFrame:
        miner = {
            "all": bk.frequent_itemsets,
            "closed": bk.closed_itemsets,
            "maximal": bk.maximal_itemsets,
            "rules": bk.association_rules,
            "cosine": bk.correlated_itemsets,
        }[self.task.partition("_")[0]]
        return miner(data, **self.options(), **options)


def known(folder: Path) -> list[Workload]:
    rows = csv.DictReader((folder / "workloads.csv").read_text().splitlines())
    return [
        Workload(
            row["data"],
            row["task"],
            int(row["min_count"]),
            float(row["threshold"]) if row["threshold"] else None,
            (int(row["results"]), int(row["count_sum"])),
            row["best_peer"],
        )
        for row in rows
    ]


# Data, and its thresholds for itemsets and for rules.
_PUBLIC = [
    ("re0", 22, 40),
    ("T40I10D_10k", 70, 130),
    ("letRecog", 250, 800),
    ("penDigits", 60, 300),
    ("BMS2", 15, 80),
    ("retail", 20, 20),
    ("mushroom", 1100, 2400),
]
_GENERATED = [
    ("sample", 250, 250),
    ("short baskets", 30, 30),
    ("many items", 8, 12),
    ("documents", 300, 400),
    ("dense table", 1800, 3000),
    ("duplicates", 600, 600),
]
# No rule's confidence is near enough to this for a peer's rounding to lose it.
_CONFIDENCE = 0.600017


def fresh(*, public: bool) -> list[Workload]:
    return [
        workload
        for data, itemsets, rules in [*(_PUBLIC if public else ()), *_GENERATED]
        for workload in (
            *(Workload(data, task, itemsets) for task in ("all", "closed", "maximal")),
            *(Workload(data, task, rules, _CONFIDENCE) for task in ("rules", "rules_multi")),
        )
    ]


def _lists(basket: np.ndarray, item: np.ndarray) -> pl.Series:
    rows = pl.DataFrame({"basket": basket, "items": item}).group_by("basket", maintain_order=True)
    return rows.agg(pl.col("items").unique(maintain_order=True))["items"].rechunk()


def _zipf(baskets: int, length: float, items: int, skew: float) -> pl.Series:
    """Baskets of items with Zipf's popularity. Some items bring a companion."""
    rng = np.random.default_rng(0)
    basket = np.repeat(np.arange(baskets), rng.geometric(1 / length, baskets))
    weights = 1 / np.arange(10, items + 10) ** skew
    item = rng.choice(items, len(basket), p=weights / weights.sum())
    brings = (item % 4 == 0) & (rng.random(len(item)) < 0.7)
    return _lists(np.append(basket, basket[brings]), np.append(item, item[brings] + 1))


def _dense_table(rows: int, columns: int) -> pl.Series:
    """An item per attribute. The rows come from a few classes, each with its usual values."""
    rng = np.random.default_rng(0)
    usual = rng.integers(0, 3, (6, columns))[rng.integers(0, 6, rows)]
    values = np.where(rng.random((rows, columns)) < 0.6, usual, rng.integers(0, 3, (rows, columns)))
    return _lists(np.repeat(np.arange(rows), columns), (values + 3 * np.arange(columns)).ravel())


def shop(baskets: int) -> pl.Series:
    """`bk.sample`, with integer labels."""
    return bk.sample(baskets, seed=5)._coded().to_frame()["items"].cast(pl.List(pl.Int64))


_MAKERS = {
    "sample": lambda: shop(1_000_000),
    "short baskets": lambda: _zipf(2_000_000, 2.2, 3000, 1.0),
    "many items": lambda: _zipf(300_000, 8, 400_000, 0.9),
    "documents": lambda: _zipf(3000, 250, 50_000, 0.8),
    "dense table": lambda: _dense_table(60_000, 24),
    "duplicates": lambda: _zipf(20_000, 7, 2000, 0.8).sample(
        1_000_000, with_replacement=True, seed=0
    ),
}


@cache
def load(folder: Path, name: str) -> pl.Series:
    """A data set as a list column of integers."""
    if name in _MAKERS:
        return _MAKERS[name]().rechunk()
    return read_lists(next((folder / "data").glob(f"*/{name}.dat.gz")))
