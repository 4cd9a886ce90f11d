"""High-utility itemsets by their definition. A basket is a dict from its items to their values."""

from collections import defaultdict
from itertools import combinations

import basketry as bk
import polars as pl


def with_values(rows):
    """The rows as `Baskets`."""
    cells = [(at, item, value) for at, row in enumerate(rows) for item, value in row.items()]
    frame = pl.DataFrame(cells, schema=["basket", "item", "value"], orient="row")
    return bk.Baskets(frame, basket="basket", item="item", value="value")


def high_utility_itemsets(
    rows,
    min_utility=None,
    top=None,
    kind="all",
    min_count=1,
    min_size=1,
    max_size=99,
    containing=(),
    excluding=(),
):
    """Each itemset with its utility and count, best first."""
    holders = defaultdict(list)
    for row in rows:
        row = {item: row[item] for item in sorted(row) if item not in excluding}
        for size in range(min_size, min(max_size, len(row)) + 1):
            for items in combinations(row, size):
                holders[items].append(row)
    found = []
    for items, own in holders.items():
        utility = sum(row[item] for row in own for item in items)
        if (
            len(own) >= min_count
            and set(containing) <= set(items)
            and (min_utility is None or utility >= min_utility)
            and (top is None or utility > 0)
            and (kind == "all" or set(own[0]).intersection(*own) == set(items))
        ):
            found.append((list(items), utility, len(own)))
    return sorted(found, key=lambda result: (-result[1], len(result[0]), result[0]))[:top]
