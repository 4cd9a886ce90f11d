"""Remakes the comparison of SCIM's authors, and times SCIM against NumPy's eigenvectors.

With --skmine it times Slim against scikit-mine instead. That needs an environment of its own:
    uv venv skmine && uv pip install -p skmine scikit-mine "scikit-learn<1.6" "pandas<3"
"""

import json
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import basketry as bk
import numpy as np
import polars as pl
from harness import arguments, best_times, print_header, print_row, read_lists

# For each data set, SCIM's distance ratio and TopPI's k.
SETTINGS = {
    "wine": (0.03, 2),
    "ecoli": (0.02, 3),
    "led7": (0.08, 7),
    "pima": (0.03, 30),
    "ticTacToe": (0.37, 15),
    "pageBlocks": (0, 1),
    "letRecog": (0.03, 7),
    "penDigits": (0.04, 7),
    "connect4": (0, 8),
    "mfeat": (0, 3),
}
# Mantuan and Fernandes' patterns and L% for SCIM, TopPI, Slim and, where given, closed itemsets.
PUBLISHED = {
    "wine": [(60, 88.92), (68, 90.22), (55, 76.79), (13_169, 112.52)],
    "ecoli": [(66, 59.50), (60, 68.67), (25, 40.15), (530, 53.59)],
    "led7": [(15, 70.54), (67, 69.06), (78, 25.34), (1_936, 25.77)],
    "pima": [(522, 42.38), (717, 54.57), (55, 31.35), (1_608, 41.47)],
    "ticTacToe": [(330, 91.32), (250, 86.27), (125, 53.19), (42_684, 145.81)],
    "pageBlocks": [(54, 38.23), (31, 83.09), (40, 3.84), (714, 3.90)],
    "letRecog": [(89, 75.28), (447, 73.58), (1_231, 31.89)],
    "penDigits": [(148, 76.51), (401, 76.14), (1_220, 38.67)],
    "connect4": [(1_002, 54.28), (965, 67.39), (1_506, 12.12)],
    "mfeat": [(11_943, 56.00), (3_567, 72.89), (5_121, 35.82)],
}
# Runs in the peer's environment. It prints the CPU seconds of the search, unless the timer ends it.
PEER = """
import json, signal, sys, time
from skmine.itemsets import SLIM
baskets, limit = json.load(sys.stdin)
SLIM().fit([[1, 2], [1, 2], [3, 4]])
signal.setitimer(signal.ITIMER_PROF, limit)
start = time.process_time()
SLIM().fit(baskets)
signal.setitimer(signal.ITIMER_PROF, 0)
print(time.process_time() - start)
"""


def mean_all_confidence(baskets: bk.Baskets, itemsets: pl.DataFrame) -> float:
    item, count, _ = baskets.items
    commonest = pl.col("items").list.eval(pl.element().replace_strict(item, count)).list.max()
    return itemsets.select((pl.col("count") / commonest).mean()).item()


def measured(work, repeats: int):
    """The best time of some work, which is not repeated if it is slow, and its result."""
    start = time.perf_counter()
    result = work()
    first = time.perf_counter() - start
    return first if first > 2 else best_times(work, repeats=repeats)[0], result


def compare_methods(data: dict[str, pl.Series], repeats: int) -> None:
    columns = ["Patterns", "Published", "All-confidence", "L%", "Published", "ms"]
    print_header("The authors' comparison", ["Data", "Method", *columns])
    for name, lists in data.items():
        ratio, top = SETTINGS[name]
        baskets = bk.Baskets(lists)
        methods = {
            f"SCIM, ratio {ratio}": partial(bk.spatial_itemsets, distance_ratio=ratio),
            f"TopPI, top {top}": partial(bk.top_itemsets_per_item, top=top),
            "Slim": bk.compressing_itemsets,
            "Closed": partial(bk.closed_itemsets, min_count=1, min_size=2),
        }
        for (method, miner), published in zip(methods.items(), PUBLISHED[name], strict=False):
            seconds, found = measured(partial(miner, lists), repeats)
            found = found.filter(pl.col("items").list.len() > 1).unique("items")
            print_row(
                name,
                method,
                found.height,
                published[0],
                f"{mean_all_confidence(baskets, found):.4f}",
                f"{bk.compressed_size(baskets, found):.2f}",
                f"{published[1]:.2f}",
                1000 * seconds,
            )


def compare_with_eigh(data: dict[str, pl.Series], repeats: int) -> None:
    print_header("SCIM and its eigenvectors", ["Data", "Items", "SCIM ms", "eigh ms", "Ratio"])
    name, lists = max(data.items(), key=lambda it: it[1].explode().n_unique())
    side = lists.explode().n_unique()
    noise = np.random.default_rng(0).normal(size=(side, side))
    ours, floor = best_times(
        partial(bk.spatial_itemsets, lists, distance_ratio=SETTINGS[name][0]),
        partial(np.linalg.eigh, noise + noise.T),
        repeats=repeats,
    )
    print_row(name, side, 1000 * ours, 1000 * floor, ours / floor)


def grow_sample(sizes: list[int], repeats: int) -> None:
    print_header("The generated shop", ["Baskets", "SCIM ms", "TopPI ms", "Slim ms", "Slim's rows"])
    for size in sizes:
        lists = bk.sample(size).to_frame()["items"]
        miners = bk.spatial_itemsets, bk.top_itemsets_per_item, bk.compressing_itemsets
        runs = [measured(partial(miner, lists), repeats) for miner in miners]
        print_row(size, *(1000 * seconds for seconds, _ in runs), runs[-1][1].height)


def compare_with_skmine(data: dict[str, pl.Series], python: Path, factor: float, most: float):
    print_header("Slim, in CPU time", ["Data", "basketry ms", "scikit-mine ms", "Ratio"])
    for name, lists in data.items():
        start = time.process_time()
        bk.compressing_itemsets(lists)
        ours = time.process_time() - start
        limit = min(factor * ours, most)
        job = json.dumps([lists.to_list(), limit])
        peer = subprocess.run([python, "-I", "-c", PEER], input=job, capture_output=True, text=True)
        if peer.returncode == -signal.SIGPROF:
            print_row(name, 1000 * ours, f"over {1000 * limit:,.0f}", f"over {limit / ours:.0f}")
        elif peer.returncode == 0:
            print_row(name, 1000 * ours, 1000 * float(peer.stdout), float(peer.stdout) / ours)
        else:
            raise SystemExit(f"scikit-mine failed on {name}:\n{peer.stderr}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="*", choices=list(SETTINGS), default=list(SETTINGS))
    parser.add_argument("--sample", nargs="*", type=int, default=[10_000, 100_000], metavar="N")
    parser.add_argument("--skmine", type=Path, metavar="PYTHON", help="a Python with scikit-mine")
    parser.add_argument("--factor", type=float, default=30, help="end it at this times our time")
    parser.add_argument("--seconds", type=float, default=60, help="or else after this CPU time")
    args = parser.parse_args()
    paths = {name: args.data / f"data/lucs/{name}.dat.gz" for name in args.sets}
    data = {name: read_lists(path) for name, path in paths.items() if path.exists()}
    if len(data) < len(paths):
        print(f"Not in {args.data / 'data/lucs'}: {', '.join(sorted(paths.keys() - data.keys()))}")
    bk.compressing_itemsets(bk.sample(1_000))
    if args.skmine:
        compare_with_skmine(data, args.skmine, args.factor, args.seconds)
        return
    if data:
        compare_methods(data, args.repeats)
        compare_with_eigh(data, args.repeats)
    grow_sample(args.sample, args.repeats)


if __name__ == "__main__":
    main()
