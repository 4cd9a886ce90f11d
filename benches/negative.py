"""Times the functions for what does not go together, beside pyfim's ordinary rules."""

import math
import warnings
from functools import partial

import basketry as bk
import harness
import polars as pl

# Each data set with its threshold. Groceries has the default, 1% of the baskets.
MIN_COUNTS = {"groceries": 99, "retail": 200, "la1": 150, "sample": 1_000}
# The rows of the Groceries data that the tests know.
GROCERIES_ROWS = {
    "minimal_rare_itemsets": 4_246,
    "negative_correlations": 12,
    "negated_itemsets": 22_785,
    "negative_rules": 881,
    "taxonomy_negative_itemsets": 224,
    "taxonomy_negative_rules": 17,
}
MAIN = ("negative_correlations", "negative_rules", "indirect_associations", "substitutes")


def load(folder, name):
    if name == "sample":
        return bk.sample(100_000).to_frame()["items"]
    if name == "groceries":
        return harness.read_groceries(folder)
    return harness.read_lists(folder / f"data/fimi/{name}.dat.gz")


def taxonomy(folder, name, items):
    if name == "groceries":
        return pl.read_csv(folder / "data/retail/groceries_taxonomy.csv")
    if name == "sample":
        return {item: shelf for shelf, products in bk.shop.DEPARTMENTS.items() for item in products}
    # These have no taxonomy, so the 500 most frequent items are dealt out to 100 categories.
    return {item: -1 - rank % 100 for rank, item in enumerate(items[:500])}


def calls(folder, name, lists):
    """Each function as a call from the list column, so that its time includes encoding."""
    count, baskets = MIN_COUNTS[name], bk.Baskets(lists)
    items = baskets.items["item"].to_list()
    tree, known = taxonomy(folder, name, items), bk.frequent_itemsets(baskets, min_count=count)
    associations = bk.indirect_associations(baskets, min_count=count, max_mediator_size=1)

    def miner(function, *arguments, **options):
        return function, partial(
            getattr(bk, function), lists, *arguments, min_count=count, **options
        )

    bounds = partial(bk.mixed_count_bounds, n=len(lists), min_count=count)
    return dict(
        [
            *map(miner, MAIN),
            miner("minimal_rare_itemsets"),
            miner("infrequent_itemsets", floor_count=count // 2),
            miner("exception_rules"),
            miner("negated_itemsets"),
            miner("mediator_table"),
            miner("generalized_itemsets", tree),
            miner("generalized_rules", tree),
            miner("taxonomy_negative_itemsets", tree),
            miner("taxonomy_negative_rules", tree),
            ("add_negated_items", partial(bk.add_negated_items, lists, items[:5])),
            ("mixed_count", partial(bk.mixed_count, lists, items[:1], items[1:5])),
            ("mixed_count_bounds", partial(bounds, known, items[:1], items[1:5])),
            ("group_by_mediator", partial(bk.group_by_mediator, associations)),
        ]
    )


def peers(name, lists):
    import fim

    options = {"target": "r", "supp": -MIN_COUNTS[name], "zmin": 2, "zmax": 3, "mode": "o"}
    return [partial(miner, lists.to_list(), **options) for miner in (fim.fpgrowth, fim.eclat)]


def rows_of(call):
    try:
        found = call()
    except bk.TooManyResults:
        return "too many"
    return len(found) if isinstance(found, pl.DataFrame | bk.Baskets) else 1


def timings(folder, name, only, repeats):
    """The rows and best time of each function, and pyfim's best time."""
    warnings.simplefilter("ignore", bk.EmptyResultWarning)
    lists = load(folder, name)
    chosen = {key: it for key, it in calls(folder, name, lists).items() if not only or key in only}
    rows = {key: rows_of(call) for key, call in chosen.items()}
    if name == "groceries":
        assert all(GROCERIES_ROWS.get(key, found) == found for key, found in rows.items())
    ours = [partial(rows_of, call) for call in chosen.values()]
    *times, fpgrowth, eclat = harness.best_times(*ours, *peers(name, lists), repeats=repeats)
    return list(zip(rows.items(), times, strict=True)), min(fpgrowth, eclat)


def peak_megabytes(folder, name, function):
    warnings.simplefilter("ignore", bk.EmptyResultWarning)
    miner, lists = getattr(bk, function), load(folder, name)
    miner([[1, 2], [1, 3]])
    return math.ceil(
        harness.peak_memory(partial(miner, lists, min_count=MIN_COUNTS[name]))[0] / 1e6
    )


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--sets", nargs="+", choices=MIN_COUNTS, default=list(MIN_COUNTS))
    parser.add_argument("--only", nargs="+", metavar="FUNCTION", default=())
    parser.add_argument("--memory", action="store_true", help="add the peak of the main functions")
    args = parser.parse_args()
    for name in args.sets:
        if name != "sample" and not (args.data / "data").is_dir():
            print(f"\nSkipping {name}: {args.data} has no data folder.")
            continue
        with harness.Child() as child:
            found, peer = child.call(timings, args.data, name, args.only, args.repeats, timeout=600)
        title = f"{name}, min_count={MIN_COUNTS[name]}: pyfim's rules take {1e3 * peer:.0f} ms"
        harness.print_header(title, ["function", "rows", "ms", "pyfim / ours", "peak MB"])
        for (function, rows), seconds in found:
            peak = None
            if args.memory and function in MAIN:
                with harness.Child() as child:
                    peak = child.call(peak_megabytes, args.data, name, function)
            harness.print_row(function, rows, 1e3 * seconds, peer / seconds, peak)


if __name__ == "__main__":
    main()
