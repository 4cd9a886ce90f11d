"""The other libraries, each given the input it likes best. These run in a `Child`."""

import math
import time
from collections.abc import Callable
from typing import Any

import fim
import numpy as np
import polars as pl
import rusket
import scipy.linalg
import scipy.sparse
from harness import peak_memory, timed
from workloads import Workload

PYFIM = ["pyfim.fpgrowth", "pyfim.eclat"]
RUSKET = ["rusket.fpgrowth", "rusket.eclat"]
SCIPY = ["scipy", "scipy.ssyrk"]
# rusket's closed miner is wrong, and pyfim has no consequents of several items.
CANDIDATES = {
    "all": [*PYFIM, *RUSKET],
    "closed": PYFIM,
    "maximal": PYFIM,
    "rules": PYFIM,
    "rules_multi": RUSKET,
    "pairs": ["pyfim.apriori", "pyfim.fpgrowth", "scipy"],
    "pair_rules": ["pyfim.apriori", "scipy"],
    "cosine": ["pyfim+filter"],
}

# Polars returns freed memory some time later, which would hide as much of a call's own.
SETTLING_SECONDS = 3

_input: dict[str, Any] = {}


def prepare(baskets: pl.Series, peer: str) -> None:
    """Build the peer's input, which is not timed."""
    items = baskets.explode().to_numpy()
    _input.update(total=len(baskets), counts=np.bincount(items).tolist())
    if peer in RUSKET or peer in SCIPY:
        starts = np.append(0, baskets.list.len().cum_sum().to_numpy()).astype(np.int64)
        _input["data"] = scipy.sparse.csr_matrix((np.ones(len(items), bool), items, starts))
        _input["data"].sort_indices()
    if peer in SCIPY:
        matrix = _input["data"]
        dense = peer == "scipy.ssyrk"
        _input["data"] = matrix.astype(np.float32).toarray() if dense else matrix.astype(np.int32)
    elif peer in RUSKET:
        # Its first call imports pandas and starts its threads.
        rusket.fpgrowth(_input["data"][:10], min_support=1, max_len=1)
    else:
        _input["data"] = baskets.to_list()


def _pyfim(miner: Callable[..., Any], workload: Workload) -> list[Any]:
    sizes = {"zmin": 2, "zmax": 2} if "pair" in workload.task else {}
    if "rules" in workload.task:
        options = {"mode": "o", "zmin": 2, "conf": 100 * workload.threshold, "report": "a"} | sizes
        return miner(_input["data"], target="r", supp=-workload.min_count, **options)
    target = {"all": "s", "pairs": "s", "closed": "c", "maximal": "m"}[workload.task]
    return miner(_input["data"], target=target, supp=-workload.min_count, **sizes)


def _scipy(workload: Workload) -> np.ndarray:
    """The counts of the pairs, or of their rules, from the matrix times its transpose."""
    matrix = _input["data"]
    if isinstance(matrix, np.ndarray):
        counts = np.triu(scipy.linalg.blas.ssyrk(1.0, matrix.T), 1)
        return counts[counts >= workload.min_count].astype(np.int64)
    product = (matrix.T @ matrix).tocoo()
    wanted = product.row < product.col if workload.task == "pairs" else product.row != product.col
    wanted &= product.data >= workload.min_count
    counts = product.data[wanted].astype(np.int64)
    own = np.array(_input["counts"])[product.row[wanted]]
    return counts[counts / own >= (workload.threshold or 0)]


def _filtered(workload: Workload) -> list[Any]:
    counts, least = _input["counts"], workload.threshold * (1 - 1e-12)
    frequent = fim.fpgrowth(_input["data"], supp=-workload.min_count, zmin=2)
    return [
        (items, count)
        for items, count in frequent
        if count >= least * math.prod(map(counts.__getitem__, items)) ** (1 / len(items))
    ]


def _rusket(miner: Callable[..., Any], workload: Workload) -> Any:
    total = _input["total"]
    found = miner(_input["data"], min_support=(workload.min_count - 0.5) / total)
    if workload.task == "all":
        return found
    return rusket.association_rules(
        found, num_itemsets=total, metric="confidence", min_threshold=workload.threshold
    )


def run(peer: str, workload: Workload) -> tuple[float, tuple[int, int]]:
    """The peer's time, and the number of its results with the sum of their counts."""
    name = peer.partition(".")[2]
    if peer in SCIPY:
        seconds, counts = timed(lambda: _scipy(workload))
        return seconds, (len(counts), int(counts.sum()))
    if peer in RUSKET:
        seconds, table = timed(lambda: _rusket(getattr(rusket, name), workload))
        counts = np.rint(table["support"].to_numpy() * _input["total"])
        return seconds, (len(table), int(counts.sum()))
    mine = (lambda: _pyfim(getattr(fim, name), workload)) if name else lambda: _filtered(workload)
    seconds, rows = timed(mine)
    return seconds, (len(rows), sum(row[-1] for row in rows))


def memory(peer: str, workload: Workload) -> int:
    """The bytes that the peer's call adds at its peak."""
    time.sleep(SETTLING_SECONDS)
    return peak_memory(lambda: run(peer, workload))[0]


def count(peer: str, workload: Workload) -> tuple[float, int]:
    """pyfim's time to count the frequent itemsets, and their number."""
    miner = getattr(fim, peer.partition(".")[2])
    seconds, spectrum = timed(lambda: miner(_input["data"], supp=-workload.min_count, report="#"))
    return seconds, int(sum(spectrum.values()))
