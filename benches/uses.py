"""Times tiny inputs, the defaults, constraints, streaming and commands."""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import basketry as bk
import polars as pl
import workloads
from harness import Child, arguments, best_times, peak_memory, print_header, print_row, timed


def tiny_beside_mlxtend() -> None:
    import pandas as pd
    from mlxtend import frequent_patterns as mlxtend

    rows = [[at % 3, 3 + at % 2, 5 + at % 4] for at in range(10)]
    onehot = pd.DataFrame({item: [item in row for row in rows] for item in range(9)})
    mine = partial(mlxtend.fpgrowth, onehot, min_support=0.2)
    print_header("Ten baskets", ["task", "ms", "mlxtend ms", "ratio"])
    for task, ours, theirs in [
        ("itemsets", bk.frequent_itemsets, mine),
        ("maximal", bk.maximal_itemsets, partial(mlxtend.fpmax, onehot, min_support=0.2)),
        ("rules", bk.association_rules, lambda: mlxtend.association_rules(mine(), min_threshold=0)),
    ]:
        own, peer = best_times(partial(ours, rows, min_support=0.2), theirs, repeats=200)
        print_row(task, 1e3 * own, 1e3 * peer, peer / own)


def defaults(folder: Path, repeats: int) -> None:
    miners = [
        bk.association_rules,
        bk.frequent_itemsets,
        bk.closed_itemsets,
        bk.correlated_itemsets,
    ]
    print_header("No options, ms", ["data", *(miner.__name__ for miner in miners)])
    for path in sorted((folder / "data/fimi").glob("*.dat.gz")):
        name = path.name.removesuffix(".dat.gz")
        calls = (partial(miner, workloads.load(folder, name)) for miner in miners)
        print_row(name, *(1e3 * it for it in best_times(*calls, repeats=repeats)))


def consequents(folder: Path, repeats: int) -> None:
    columns = ["data", "all rules, ms", "to the most frequent item", "to the 20th"]
    print_header("Rules with one allowed consequent", columns)
    groceries = bk.read(folder / "data/retail/groceries.csv")
    retail = bk.Baskets(workloads.load(folder, "retail"))
    for name, baskets, count in [("groceries", groceries, 3), ("retail", retail, 10)]:
        rules = partial(bk.association_rules, baskets, min_count=count)
        calls = (partial(rules, consequent=[baskets.items["item"][at]]) for at in (0, 19))
        print_row(name, *(1e3 * it for it in best_times(rules, *calls, repeats=repeats)))


def stream(data: pl.Series, path: Path) -> tuple[float, int]:
    scan = bk.scan_itemsets(data, min_count=960, max_results=None)
    peak, (seconds, _) = peak_memory(partial(timed, partial(scan.sink_parquet, path)))
    return seconds, peak


def streaming(folder: Path) -> None:
    print_header("chess at `min_count=960`, to Parquet", ["itemsets", "seconds", "peak MB"])
    with tempfile.TemporaryDirectory() as scratch, Child() as child:
        path = Path(scratch) / "chess.parquet"
        seconds, peak = child.call(stream, workloads.load(folder, "chess"), path, timeout=600)
        print_row(pl.scan_parquet(path).select(pl.len()).collect().item(), seconds, peak / 1e6)


def commands(folder: Path, repeats: int) -> None:
    print_header("Commands, start to finish", ["command", "ms", "importing Polars, ms"])
    run = partial(subprocess.run, check=True, capture_output=True, cwd=folder / "data")
    for command in [
        "demo",
        "summary retail/groceries.csv",
        "rules retail/groceries.csv",
        "itemsets fimi/retail.dat.gz --min-count 5",
        "itemsets retail/online_retail.parquet --basket InvoiceNo --item StockCode "
        "--min-cosine 0.7",
    ]:
        ours = partial(run, [sys.executable, "-m", "basketry", *command.split()])
        floor = partial(run, [sys.executable, "-c", "import polars"])
        print_row(f"`{command}`", *(1e3 * it for it in best_times(ours, floor, repeats=repeats)))


def main() -> None:
    names = ["tiny", "defaults", "consequents", "streaming", "commands"]
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=names, default=names)
    args = parser.parse_args()
    warnings.simplefilter("ignore", bk.BasketryWarning)
    parts = {"tiny": tiny_beside_mlxtend}
    if (args.data / "data").is_dir():
        parts["streaming"] = partial(streaming, args.data)
        parts |= {
            it.__name__: partial(it, args.data, args.repeats)
            for it in (defaults, consequents, commands)
        }
    for name in args.parts:
        parts.get(name, partial(print, f"\n{name}: skipped without the public data"))()


if __name__ == "__main__":
    main()
