"""Times the miners beside the fastest other library, and prints the ratios.

Without the folder of public data it runs on generated baskets only.
"""

import math
import multiprocessing
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import basketry as bk
import numpy as np
import peers
import polars as pl
import workloads
from basketry import _core
from basketry.baskets import as_coded
from basketry.mining.query import ItemsetQuery
from basketry.run.checks import exact
from basketry.run.job import Job
from harness import (
    Child,
    arguments,
    best_times,
    geometric_mean,
    peak_memory,
    print_header,
    print_row,
    timed,
)
from workloads import Workload

NODE_LIMIT = 300_000_000
# A peer gets no further turn on a workload once it has taken this many seconds on it.
PEER_SECONDS = 12


def totals(table: pl.DataFrame) -> tuple[int, int]:
    return table.height, int(table["count"].sum())


def time_ours(workload: Workload, data: pl.Series, **options: object) -> float:
    seconds, table = timed(lambda: workload.run(data, **options))
    assert totals(table) == workload.expected, f"wrong result for {workload}"
    return seconds


def time_peer(child: Child, peer: str, workload: Workload, total: int, timeout: float) -> float:
    """The peer's time: infinite if its result is wrong."""
    seconds, (rows, counts) = child.call(peers.run, peer, workload, timeout=timeout)
    missing_rows, missing_counts = workload.expected[0] - rows, workload.expected[1] - counts
    # pyfim omits the sets of items that are in every basket, which is forgiven.
    return seconds if missing_counts == missing_rows * total >= 0 else math.inf


def race(workload: Workload, data: pl.Series, names: list[str], repeats: int) -> tuple:
    """Our best time, and the fastest correct peer with its own, taking turns."""
    ours, fastest, best = [], None, math.inf
    for peer in names:
        with Child() as child, suppress(multiprocessing.TimeoutError, MemoryError):
            child.call(peers.prepare, data, peer)
            for turn in range(1, repeats + 1):
                seconds = time_peer(child, peer, workload, len(data), min(60, 1 + 2 * best))
                ours.append(time_ours(workload, data))
                fastest, best = (peer, seconds) if seconds < best else (fastest, best)
                if seconds > 1.5 * best or turn * seconds > PEER_SECONDS:
                    break
    while len(ours) < repeats:
        ours.append(time_ours(workload, data))
    return min(ours), fastest, best


def floor(data: pl.Series, size: int) -> None:
    """Read the input, and fill `size` fresh bytes, on all cores."""
    cores = multiprocessing.cpu_count()
    items = data.explode().to_numpy()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(np.max, np.array_split(items, cores)))
        list(pool.map(lambda part: part.fill(1), np.array_split(np.empty(size // 8), cores)))


def own_memory(workload: Workload, data: pl.Series) -> tuple[int, int]:
    """The bytes that the call adds at its peak, and those of its input and its result."""
    bk.frequent_itemsets(data.head(2), top=1)
    time.sleep(peers.SETTLING_SECONDS)
    peak, table = peak_memory(lambda: workload.run(data))
    return peak, data.estimated_size() + table.estimated_size()


def print_means(ratios: dict[str, list[float]], by: str = "task") -> None:
    print_header(f"By {by}", [by, "rows", "geometric mean", "worst"])
    for task, values in ratios.items():
        print_row(task, len(values), geometric_mean(values), min(values))


def compare(chosen: list[Workload], folder: Path, repeats: int, every_peer: bool) -> None:
    columns = ["data", "task", "min_count", "results", "ms", "peer", "peer ms", "ratio"]
    print_header("Against the fastest peer", columns)
    ratios, by_data = defaultdict(list), defaultdict(list)
    for workload in chosen:
        data = workloads.load(folder, workload.data)
        names = [] if workload.best_peer == "none" else peers.CANDIDATES[workload.task]
        if names and workload.best_peer:
            others = [name for name in names if every_peer and name != workload.best_peer]
            names = [workload.best_peer, *others]
        # With no known result, a peer has a time only if it agrees with ours.
        workload = replace(workload, expected=workload.expected or totals(workload.run(data)))
        ours, peer, seconds = race(workload, data, names, repeats)
        against = (peer, 1e3 * seconds, seconds / ours) if peer else (None, None, None)
        label = (workload.data, workload.task, workload.min_count)
        print_row(*label, workload.expected[0], 1e3 * ours, *against)
        if peer:
            ratios[workload.task].append(seconds / ours)
            by_data[workload.data].append(seconds / ours)
    print_means(ratios)
    print_means(by_data, "data")


def details(chosen: list[Workload], folder: Path, repeats: int) -> None:
    columns = ["ms", "string labels", "one thread", "speed-up", "floor", "peak memory / (in + out)"]
    print_header("Labels, threads and memory", ["data", "task", *columns])
    for workload in chosen:
        data = workloads.load(folder, workload.data)
        usual, strings, alone, least = best_times(
            partial(workload.run, data),
            partial(workload.run, data.cast(pl.List(pl.String))),
            partial(workload.run, data, threads=1),
            partial(floor, data, workload.run(data).estimated_size()),
            repeats=repeats,
        )
        with Child() as child:
            peak, needed = child.call(own_memory, workload, data)
        times = (1e3 * usual, 1e3 * strings, 1e3 * alone, alone / usual, 1e3 * least)
        print_row(workload.data, workload.task, *times, peak / needed)


def memory(chosen: list[Workload], folder: Path) -> None:
    print_header("Peak memory added", ["data", "task", "min_count", "MB", "peer", "peer MB"])
    for workload in (it for it in chosen if it.best_peer not in (None, "none")):
        data = workloads.load(folder, workload.data)
        with Child() as child:
            ours = child.call(own_memory, workload, data)[0]
        with Child() as child:
            child.call(peers.prepare, data, workload.best_peer)
            theirs = child.call(peers.memory, workload.best_peer, workload)
        label = (workload.data, workload.task, workload.min_count)
        print_row(*label, ours / 1e6, workload.best_peer, theirs / 1e6)


def counting(chosen: list[Workload], folder: Path, repeats: int) -> None:
    print_header("Counting alone", ["data", "ms", "one thread", "pyfim ms", "ratio", "one thread"])
    ratios = defaultdict(list)
    for workload in (it for it in chosen if it.task == "all"):
        data = workloads.load(folder, workload.data)
        count = partial(bk.count_itemsets, data, min_count=workload.min_count)
        rounds = []
        with Child() as child:
            child.call(peers.prepare, data, peers.PYFIM[0])
            for _ in range(repeats):
                seconds, found = min(child.call(peers.count, it, workload) for it in peers.PYFIM)
                assert 0 <= count() - found <= 1, f"wrong count for {workload}"
                rounds.append((timed(count)[0], timed(partial(count, threads=1))[0], seconds))
        ours, alone, peer = (1e3 * min(times) for times in zip(*rounds, strict=True))
        print_row(workload.data, ours, alone, peer, peer / ours, peer / alone)
        ratios["counting"].append(peer / ours)
        ratios["counting on one thread"].append(peer / alone)
    print_means(ratios)


def cuts(chosen: list[Workload], folder: Path) -> None:
    columns = ["data", "results", "no cut", "conditional cut", "and upper bound"]
    print_header("Nodes visited by the cosine search", columns)
    for workload in (it for it in chosen if it.task == "cosine"):
        baskets, options = (
            as_coded(workloads.load(folder, workload.data), Job()),
            workload.options(),
        )
        measures = [("cosine", exact(options["min_cosine"]))]
        query = ItemsetQuery(min_count=options["min_count"], min_size=2, measures=measures)
        count = partial(_core.mining.count_itemsets, baskets.core)
        # With no cut the search visits every frequent itemset.
        frequent = replace(query, measures=[], min_size=1, max_results=NODE_LIMIT)
        try:
            uncut = count(frequent, Job())[0]
        except bk.TooManyResults:
            uncut = f"over {NODE_LIMIT:,}"
        results, both = count(query, Job())
        conditional = count(replace(query, upper_bound=False), Job())[1]
        print_row(workload.data, results, uncut, conditional, both)


def main() -> None:
    parts = ["ratios", "details", "memory", "counting", "cuts"]
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["ratios"])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="only these data sets or tasks")
    parser.add_argument("--suite", choices=workloads.SUITES, default="public")
    parser.add_argument("--every-peer", action="store_true", help="not only the best one known")
    args = parser.parse_args()
    chosen = workloads.suite(args.suite, args.data)
    chosen = [it for it in chosen if not args.only or {it.data, it.task} & set(args.only)]
    print(f"basketry {bk.__version__}, {bk._core.cpu()}, {multiprocessing.cpu_count()} cores")
    if "ratios" in args.parts:
        compare(chosen, args.data, args.repeats, args.every_peer)
    if "details" in args.parts:
        details(chosen, args.data, args.repeats)
    if "memory" in args.parts:
        memory(chosen, args.data)
    if "counting" in args.parts:
        counting(chosen, args.data, args.repeats)
    if "cuts" in args.parts:
        cuts(chosen, args.data)


if __name__ == "__main__":
    main()
