"""Times complements and substitutes on three million orders, beside mining the same pairs."""

import warnings
from functools import partial

import basketry as bk
import large
import numpy as np
import polars as pl
from harness import arguments, best_times, peak_memory, print_header, print_row, read_lists

# `large.orders` gives each customer this many baskets in a row.
VISITS = 15
WORKS = {
    "`frequent_itemsets`, pairs in 5 baskets": partial(
        bk.frequent_itemsets, min_count=5, min_size=2, max_size=2
    ),
    "`complements`": bk.complements,
    "`substitutes`": bk.substitutes,
}


def orders(customers):
    offsets, items = large.orders()
    basket = np.arange(len(offsets) - 1, dtype=np.int32).repeat(np.diff(offsets))
    lines = pl.DataFrame({"basket": basket, "item": items, "who": basket // VISITS})
    return bk.Baskets(lines, basket="basket", item="item", customer="who" if customers else None)


def measured(customers, repeats):
    warnings.simplefilter("ignore", bk.EmptyResultWarning)
    baskets = orders(customers)
    works = [partial(work, baskets) for work in WORKS.values()]
    peaks = [peak_memory(lambda work=work: work().height) for work in works]
    return list(zip(best_times(*works, repeats=repeats), peaks, strict=True))


def contexts(folder, repeats):
    documents = bk.Baskets(read_lists(folder / "data/fimi/la1.dat.gz"))
    print_header("The contexts of a word in la1", ["Documents with the word", "Seconds", "Rows"])
    for word, count, _ in documents.items[[0, 100, 1_000]].rows():
        work = partial(bk.indirect_associations, documents, mediator=[word], min_count=10)
        print_row(count, *best_times(work, repeats=repeats), work().height)


def main():
    options = arguments(__doc__).parse_args()
    print_header("Orders", ["Function", "Customers", "Seconds", "Added MB", "Rows"])
    for customers in (False, True):
        found = measured(customers, options.repeats)
        for name, (seconds, (peak, rows)) in zip(WORKS, found, strict=True):
            print_row(name, "known" if customers else "unknown", seconds, peak >> 20, rows)
    contexts(options.data, options.repeats)


if __name__ == "__main__":
    main()
