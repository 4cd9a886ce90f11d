"""Times the judging of rules against the mining of them, and Fisher's test against SciPy."""

from functools import partial

import basketry as bk
import numpy as np
import polars as pl
from harness import (
    Child,
    arguments,
    best_times,
    peak_memory,
    print_header,
    print_row,
    read_groceries,
    read_lists,
    timed,
)
from scipy.stats import hypergeom

OF_MLXTEND = [
    *("antecedent_support", "consequent_support", "support", "confidence", "lift", "leverage"),
    *("conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski"),
]
COUNTS = ("count", "antecedent_count", "consequent_count", "total")
# Each gives about a million rules.
WORKLOADS = {
    "retail": {"min_count": 10, "min_confidence": 0.5, "max_consequent_size": None},
    "chess": {"min_count": 2000, "min_confidence": 0.9},
    "groceries": {"min_count": 3, "min_confidence": 0.2, "max_consequent_size": 2},
    "sample": {"min_count": 21, "min_confidence": 0.1},
}


def load(folder, name) -> pl.Series:
    if name == "sample":
        return bk.sample(100_000).to_frame()["items"]
    if name == "groceries":
        return read_groceries(folder)
    return read_lists(folder / f"data/fimi/{name}.dat.gz")


def against_mining(name, lists, rules, repeats):
    mining, measures, productive = best_times(
        lambda: bk.association_rules(lists, **WORKLOADS[name]),
        lambda: bk.add_measures(rules, OF_MLXTEND),
        lambda: bk.productive_rules(rules, lists),
        repeats=repeats,
    )
    times = (1000 * it for it in (mining, measures, productive))
    print_row(name, len(rules), *times, measures / mining, productive / mining)


def against_scipy(name, rules, step, repeats):
    a, x, y, n = (rules[column].gather_every(step).to_numpy() for column in COUNTS)
    ours = partial(rules.select, bk.measure("fisher_p"))
    seconds, expected = timed(lambda: hypergeom.sf(a - 1, n, y, x))
    found = ours().to_series().gather_every(step).to_numpy()
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-290)
    (own,) = best_times(ours, repeats=repeats)
    whole = seconds * len(rules) / len(a)
    print_row(name, 1000 * own, 1000 * whole, whole / own)


def scoring(folder, name, rows):
    """The seconds and bytes that `interestingness` takes. Runs in a fresh process."""
    baskets = bk.Baskets(load(folder, name))
    rules = bk.association_rules(baskets, **WORKLOADS[name])
    some = rules.sample(min(rows, len(rules)), seed=0)
    memory, (seconds, _) = peak_memory(lambda: timed(lambda: bk.interestingness(some, baskets)))
    return len(some), seconds, memory


def main():
    parser = arguments(__doc__)
    parser.add_argument("--step", type=int, default=100, help="give SciPy one rule in this many")
    parser.add_argument("--scored", type=int, default=100_000, help="rules for interestingness")
    args = parser.parse_args()
    names = list(WORKLOADS) if (args.data / "data").is_dir() else ["sample"]
    lists = {name: load(args.data, name) for name in names}
    rules = {name: bk.association_rules(lists[name], **WORKLOADS[name]) for name in names}

    times = ["mining ms", "measures ms", "productive ms", "measures/mining", "productive/mining"]
    print_header("Judging against mining", ["data", "rules", *times])
    for name in names:
        against_mining(name, lists[name], rules[name], args.repeats)
    print_header("Fisher's test", ["data", "fisher_p ms", "SciPy ms, scaled up", "ratio"])
    for name in names:
        against_scipy(name, rules[name], args.step, args.repeats)
    print_header("interestingness", ["data", "rules", "ms", "MB"])
    for name in names:
        with Child() as child:
            rows, seconds, memory = child.call(scoring, args.data, name, args.scored)
        print_row(name, rows, 1000 * seconds, memory / 1e6)


if __name__ == "__main__":
    main()
