"""The mining workloads: those with known results, and others that nothing was tuned to."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import basketry as bk
import large
import numpy as np
import polars as pl
from harness import read_lists

SUITES = ["public", "fresh", "large", "between"]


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
            "pair_rules": {"min_confidence": self.threshold, "max_size": 2},
            "pairs": {"min_size": 2, "max_size": 2},
            "cosine": {"min_cosine": self.threshold},
            "cosine_closed": {"min_cosine": self.threshold, "kind": "closed"},
        }.get(self.task, {})

    def run(self, data: object, **options: object) -> pl.DataFrame:
        miner = {
            "all": bk.frequent_itemsets,
            "closed": bk.closed_itemsets,
            "maximal": bk.maximal_itemsets,
            "rules": bk.association_rules,
            "pair": bk.association_rules,
            "pairs": bk.frequent_itemsets,
            "cosine": bk.correlated_itemsets,
        }[self.task.partition("_")[0]]
        return miner(data, **self.options(), **options)


def known(folder: Path, name: str = "workloads.csv") -> list[Workload]:
    rows = csv.DictReader((folder / name).read_text().splitlines())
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


_FPGROWTH, _ECLAT, _CARPENTER = "pyfim.fpgrowth", "pyfim.eclat", "pyfim.carpenter"
# Data, task, threshold and the fastest peer.
_LARGE = [
    ("orders", "all", 300, _ECLAT),
    ("orders", "all", 3000, "pyfim.apriori"),
    *(("orders", task, 300, _ECLAT) for task in ("closed", "maximal", "rules")),
    ("orders", "pair_rules", 30, "scipy"),
    ("orders", "pairs", 300, "pyfim.apriori"),
    *(("census", task, 100_000, _FPGROWTH) for task in ("all", "closed", "maximal")),
    ("census", "pairs", 2000, "scipy.ssyrk"),
    ("census", "rules", 200_000, _FPGROWTH),
    ("logs", "closed", 200, _FPGROWTH),
    *(("logs", task, 1000, _FPGROWTH) for task in ("closed", "maximal", "pairs")),
    *(("wide_logs", task, 1000, _FPGROWTH) for task in ("closed", "maximal", "pairs")),
    *(("genes", "closed", count, _CARPENTER) for count in (2, 3, 4, 5)),
    ("genes", "maximal", 4, _CARPENTER),
]
_LARGE_CONFIDENCE = {"orders": 0.1, "census": 0.9}
_FEW_ROWS = ("28 genes", "60 genes")
# Shapes between those, with other seeds and sizes. Data, and its threshold.
_BETWEEN = [
    ("small orders", 40),
    ("small census", 8000),
    ("census, rare pairs", 1000),
    ("small logs", 60),
    ("logs, rare pairs", 4),
    ("narrow logs", 100),
    ("28 genes", 2),
    ("60 genes", 3),
    ("150 genes", 20),
]


def at_real_size(folder: Path) -> list[Workload]:
    """The inputs of `large`. The folder may hold their results, and adds the longest invoices."""
    workloads = [
        Workload(
            data, task, count, ("rules" in task and _LARGE_CONFIDENCE[data]) or None, None, peer
        )
        for data, task, count, peer in _LARGE
    ]
    if not (folder / "large_workloads.csv").exists():
        return workloads
    results = {
        (it.data, it.task, it.min_count): it.expected for it in known(folder, "large_workloads.csv")
    }
    workloads = [replace(it, expected=results[it.data, it.task, it.min_count]) for it in workloads]
    return [*workloads, Workload("invoices", "closed", 2, best_peer=_CARPENTER)]


def between() -> list[Workload]:
    return [
        Workload(data, task, count, best_peer=_CARPENTER if data in _FEW_ROWS else _FPGROWTH)
        for data, count in _BETWEEN
        # Carpenter takes minutes for the maximal itemsets of 60 genes.
        for task in ("closed", "maximal")[: 1 if data == "60 genes" else 2]
    ]


def suite(name: str, folder: Path) -> list[Workload]:
    """The workloads of one of the `SUITES`. Without the folder, those that need no files."""
    public = (folder / "workloads.csv").exists()
    if name in ("large", "between"):
        return at_real_size(folder) if name == "large" else between()
    return known(folder) if public and name == "public" else fresh(public=public)


def _from_csr(make: Callable[..., tuple[np.ndarray, np.ndarray]], **options: int) -> pl.Series:
    offsets, items = make(**options)
    cells = pl.Series(items, dtype=pl.Int64)
    baskets = np.repeat(np.arange(len(offsets) - 1, dtype=np.uint32), np.diff(offsets))
    rows = pl.DataFrame({"basket": baskets, "items": cells}).set_sorted("basket")
    return rows.group_by("basket", maintain_order=True).agg("items")["items"]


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
    items = bk.sample(baskets, seed=5).to_frame()["items"]
    labels = pl.Enum(items.explode().drop_nulls().unique().sort())
    return items.cast(pl.List(labels)).to_physical().cast(pl.List(pl.Int64))


_MAKERS = {
    **{
        name: partial(_from_csr, getattr(large, name))
        for name in ("orders", "census", "logs", "wide_logs", "genes")
    },
    "small orders": partial(_from_csr, large.orders, n=300_000, seed=7),
    "small census": partial(_from_csr, large.census, n=100_000, seed=7),
    "census, rare pairs": lambda: _from_csr(large.census, n=200_000, seed=8).list.slice(12),
    "small logs": partial(_from_csr, large.logs, n=30_000, seed=7, per_level=12),
    "logs, rare pairs": partial(_from_csr, large.logs, n=100_000, seed=8, per_level=4),
    "narrow logs": partial(_from_csr, large.logs, n=500_000, seed=9, per_level=2),
    "28 genes": partial(_from_csr, large.genes, n=28, seed=7),
    "60 genes": partial(_from_csr, large.genes, n=60, seed=8),
    "150 genes": partial(_from_csr, large.genes, n=150, seed=9),
    "sample": lambda: shop(1_000_000),
    "short baskets": lambda: _zipf(2_000_000, 2.2, 3000, 1.0),
    "many items": lambda: _zipf(300_000, 8, 400_000, 0.9),
    "documents": lambda: _zipf(3000, 250, 50_000, 0.8),
    "dense table": lambda: _dense_table(60_000, 24),
    "duplicates": lambda: _zipf(20_000, 7, 2000, 0.8).sample(
        1_000_000, with_replacement=True, seed=0
    ),
}


@lru_cache(maxsize=2)
def load(folder: Path, name: str) -> pl.Series:
    """A data set as a list column of integers."""
    if name in _MAKERS:
        return _MAKERS[name]().rechunk()
    if name == "invoices":
        invoices = load(folder, "online_retail")
        return invoices.gather(invoices.list.len().arg_sort(descending=True)[:20])
    return read_lists(next((folder / "data").glob(f"*/{name}.dat.gz")))
