"""The miners on data large enough for every form of table, against a search on Python integers."""

import os
import random
import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import groupby
from pathlib import Path

import basketry as bk
import numpy as np
import pytest

from tests.mining import twins as twins

pytestmark = pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")


def sparse(rng):
    weights = [1 / rank for rank in range(1, 1501)]
    return [rng.choices(range(1500), weights, k=rng.randint(0, 9)) for _ in range(8000)], 9


def dense(rng):
    chances = [0.3 + 0.04 * item for item in range(17)]
    return [[it for it in range(17) if rng.random() < chances[it]] for _ in range(9000)], 350


def wide(rng):
    return [[it for it in range(110) if rng.random() < 0.2] for _ in range(3000)], 37


def wide_and_thin(rng):
    """Bitmaps with so few bits set that they are counted crosswise."""
    bundles = [rng.sample(range(400), 4) for _ in range(150)]
    return [rng.sample(range(400), 7) + rng.choice(bundles) for _ in range(2000)], 6


def repeated(rng):
    """Enough rows for equal ones to be merged in the first table."""
    rows = [rng.sample(range(900), rng.randint(1, 6)) + rng.sample(range(9), 2) for _ in range(500)]
    return [row for row in rows for _ in range(int(rng.paretovariate(1) * 60) % 3000)], 250


def documents(rng):
    long = [rng.sample(range(20_000), rng.randint(200, 600)) for _ in range(30)]
    return long + [rng.sample(range(20_000), 5) for _ in range(4000)], 3


def attributes_with_ids(rng):
    """A few dense items among very many rare ones, so that tables stay rows far down."""
    common = [[it for it in range(6) if rng.random() < 0.9] for _ in range(6000)]
    return [[*row, 100 + at // 2] if at % 3 else row for at, row in enumerate(common)], 2


def kinds_and_noise(rng):
    """Rows that begin alike, for a tree. Of the rare items, some go together and most do not."""
    kinds = [[kind // 16, 10 + kind // 4, 30 + kind, 100 + kind % 3] for kind in range(64)]
    noise = [[200 + rng.randrange(12), 300 + rng.randrange(90)] for _ in range(6000)]
    rows = [kinds[int(64 * rng.random() ** 3)] + pair for pair in noise]
    return [[*row, row[-1] + 100] if row[-1] < 305 else row for row in rows], 18


SHAPES = [
    sparse,
    dense,
    wide,
    wide_and_thin,
    repeated,
    documents,
    attributes_with_ids,
    kinds_and_noise,
]


@cache
def mined(shape):
    """The rows, their baskets, the threshold, and the count of each frequent itemset."""
    rows, min_count = shape(random.Random(1))
    tids, companions, start = defaultdict(int), defaultdict(set), 0
    for row, equal in groupby(rows):
        times = len(list(equal))
        for item in row:
            tids[item] |= (1 << times) - 1 << start
            companions[item].update(row)
        start += times
    counts = {}

    def frequent(baskets):
        return baskets.bit_count() >= min_count

    def extend(prefix, among, later):
        for item in later:
            counts[*prefix, item] = (own := among & tids[item]).bit_count()
            near = (it for it in later & companions[item] if it > item)
            extend((*prefix, item), own, {it for it in near if frequent(own & tids[it])})

    extend((), (1 << len(rows)) - 1, {item for item in tids if frequent(tids[item])})
    return rows, bk.Baskets(rows), min_count, counts


def rows_of(table):
    return sorted((tuple(items), count) for items, count in table.select("items", "count").rows())


def splits(counts):
    for items, count in counts.items():
        for item in items if len(items) > 1 else ():
            yield tuple(other for other in items if other != item), item, count


@pytest.mark.parametrize("shape", SHAPES)
def test_itemsets_of_each_kind(shape):
    _, baskets, min_count, counts = mined(shape)
    extended = defaultdict(int)
    for part, _, count in splits(counts):
        extended[part] = max(extended[part], count)
    frequent = sorted(counts.items())
    closed = bk.closed_itemsets(baskets, min_count=min_count)

    assert rows_of(bk.frequent_itemsets(baskets, min_count=min_count)) == frequent
    assert rows_of(closed) == [it for it in frequent if extended[it[0]] < it[1]]
    assert rows_of(bk.expand_closed(closed)) == frequent
    maximal = bk.maximal_itemsets(baskets, min_count=min_count)
    assert rows_of(maximal) == [it for it in frequent if not extended[it[0]]]
    assert rows_of(bk.frequent_itemsets(baskets, top=500)) == sorted(twins.by_count(counts)[:500])
    assert baskets.count(list(counts)).to_list() == list(counts.values())


@pytest.mark.parametrize("shape", SHAPES)
def test_required_items_and_cosine(shape):
    _, baskets, min_count, counts = mined(shape)
    item, least = baskets.items["item"][2], Fraction(1, 25)
    passing = {
        items: count
        for items, count in counts.items()
        if len(items) > 1 and twins.reaches("cosine", least, count, [counts[it,] for it in items])
    }

    for options in ({}, {"containing": [item]}, {"max_size": 3}):
        frequent = bk.frequent_itemsets(baskets, min_count=min_count, **options)
        correlated = bk.correlated_itemsets(
            baskets, min_count=min_count, min_cosine=least, **options
        )
        assert rows_of(frequent) == sorted(twins.selected(counts, **options).items())
        assert rows_of(correlated) == sorted(twins.selected(passing, **options).items())


@pytest.mark.parametrize("shape", SHAPES)
def test_rules(shape):
    _, baskets, min_count, counts = mined(shape)
    favourites = baskets.items["item"][:2].to_list()
    expected = sorted(
        (list(part), [item], count, counts[part], counts[item,])
        for part, item, count in splits(counts)
        if 5 * count >= counts[part]
    )

    def found(**options):
        rules = bk.association_rules(baskets, min_count=min_count, min_confidence=0.2, **options)
        return sorted(rules[:, :5].rows())

    assert found() == expected
    assert found(consequent=favourites) == [it for it in expected if it[1][0] in favourites]
    given = bk.frequent_itemsets(baskets, min_count=min_count, max_size=4)
    longer = found(max_consequent_size=2, max_size=4)
    assert longer == found(max_consequent_size=2, itemsets=given)
    assert [rule[4] for rule in longer] == [counts[*rule[1],] for rule in longer]


@pytest.mark.parametrize("items", [65_534, 65_535, 65_536, 65_537])
def test_item_codes_on_both_sides_of_16_bits(items):
    a, b, c = -5, items - 7, items - 6
    # The smallest label comes last, and there are enough cells for labels to be coded by distance.
    rows = [[label] for label in range(c, a - 1, -1)] * 2 + [[c, b, a]] * 3

    found = bk.frequent_itemsets(rows, min_count=3)

    larger = [((a, b), 3), ((a, c), 3), ((b, c), 3), ((a, b, c), 3)]
    assert rows_of(found) == sorted([((a,), 5), ((b,), 5), ((c,), 5), *larger])


@pytest.mark.parametrize("items", [65_502, 65_503, 70_000])
def test_columns_on_both_sides_of_16_bits(items):
    rows = [[item, item + 1, item + 2] for item in range(items - 2)] + [[0, 1], [items - 1]]

    found = bk.closed_itemsets(rows, min_count=2, min_size=2)

    assert rows_of(found) == [((item, item + 1), 2) for item in range(items - 2)]


def test_pairs_of_a_large_dense_table():
    cells = np.random.default_rng(0).random((130_000, 70)) < 0.2
    baskets, together = bk.Baskets(cells), cells.T.astype(np.float32) @ cells
    pairs = [(a, b, int(together[a, b])) for a, b in np.argwhere(together >= 5200) if a != b]

    itemsets = bk.frequent_itemsets(baskets, min_count=5200, min_size=2, max_size=2)
    rules = bk.association_rules(baskets, min_count=5200, max_size=2, min_confidence=0.1)

    assert rows_of(itemsets) == [((a, b), count) for a, b, count in pairs if a < b] != []
    assert sorted(rules[:, :3].rows()) == [([a], [b], count) for a, b, count in pairs]


def results(baskets, min_count, **options):
    return [
        bk.frequent_itemsets(baskets, min_count=min_count, **options),
        bk.closed_itemsets(baskets, min_count=min_count, **options),
        bk.closed_itemsets(baskets, top=300, **options),
        bk.maximal_itemsets(baskets, min_count=min_count, **options),
        bk.correlated_itemsets(
            baskets, min_count=min_count, min_cosine=0.05, kind="closed", **options
        ),
        bk.correlated_itemsets(baskets, **options),
        bk.association_rules(
            baskets, min_count=min_count, max_size=4, max_consequent_size=2, **options
        ),
        bk.association_rules(baskets, **options),
    ]


@pytest.mark.parametrize("shape", SHAPES)
def test_rows_come_in_one_order_at_any_thread_count(shape):
    _, baskets, min_count, _ = mined(shape)
    alone = results(baskets, min_count, threads=1)

    for threads in (2, 7):
        shared = results(baskets, min_count, threads=threads)
        assert [a.equals(b) for a, b in zip(alone, shared, strict=True)] == [True] * len(alone)


@pytest.mark.parametrize("shape", [sparse, wide_and_thin, attributes_with_ids, kinds_and_noise])
@pytest.mark.parametrize("forced", ["rows", "tree", "bitmaps"])
def test_every_form_gives_the_same_rows(shape, forced, monkeypatch):
    _, baskets, min_count, _ = mined(shape)

    def row_hashes():
        pairs = bk.frequent_itemsets(baskets, min_count=2, max_size=2)
        pair_rules = bk.association_rules(baskets, min_count=2, max_size=2)
        tables = [*results(baskets, min_count), pairs, pair_rules]
        return [(table.height, table.hash_rows().sum()) for table in tables]

    planned = row_hashes()
    monkeypatch.setenv("BASKETRY_FORM", forced)

    assert row_hashes() == planned


def fingerprint():
    made = [shape(random.Random(1)) for shape in SHAPES]
    tables = [table for rows, count in made for table in results(bk.Baskets(rows), count)]
    return [hash(tuple(table.hash_rows())) for table in tables]


@pytest.mark.parametrize("cpu", ["avx2", "portable"])
def test_other_instruction_sets_give_the_same_tables(cpu):
    script = "import tests.mining.test_shapes as it; print(it.bk._core.cpu(), it.fingerprint())"
    run = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"BASKETRY_CPU": cpu},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )

    if not run.stdout.startswith(cpu):
        pytest.skip(f"this CPU lacks {cpu}")
    assert run.stdout == f"{cpu} {fingerprint()}\n"
