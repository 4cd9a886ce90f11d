import _thread
import math
import random
import re
import threading
import warnings

import basketry as bk
import numpy as np
import polars as pl
import pytest
from basketry import _core
from basketry.baskets import as_coded
from basketry.run.job import Job
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.summaries import twins as plain

pytestmark = pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")

EXAMPLE = [{1, 4}] * 2 + [{3, 4}] + [{3, 5}] * 5 + [{3, 6}, {2, 5}] + [{2, 6}] * 4 + [{2, 4}]
MINERS = [bk.spatial_itemsets, bk.compressing_itemsets, bk.top_itemsets_per_item]

baskets = st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=20)
repeated_baskets = st.lists(
    st.tuples(st.sets(st.integers(0, 7)), st.integers(1, 6)), min_size=1, max_size=12
).map(lambda rows: [row for row, copies in rows for _ in range(copies)])
ratios = st.sampled_from([0, 0.03, 0.2, 0.5, 1])


def generated(seed, rows, items=24, patterns=10, noise=2):
    """Baskets made of a few overlapping patterns and some stray items."""
    draw = random.Random(seed)
    planted = [draw.sample(range(items), draw.randint(2, 4)) for _ in range(patterns)]
    return [
        set(draw.sample(range(items), draw.randint(0, noise))).union(*draw.sample(planted, 2))
        for _ in range(rows)
    ]


def as_dict(table, column="count"):
    found = {tuple(items): n for items, n in table.select("items", column).rows()}
    assert len(found) == table.height
    return found


def clusters_of(rows, ratio):
    table = bk.item_space(rows).clusters(ratio)
    return {item: (set(members), set(near)) for item, _, members, near in table.rows()}


def test_the_worked_example_has_its_21_distances():
    space = bk.item_space(EXAMPLE)
    between = [16.6052, 20.5072, 3.2338, 21.9519, 18.4428, 10.9090, 14.0740, 10.4710, 1.7637]
    between += [17.5109, 1.8114, 9.7269, 21.4269, 17.5219, 10.8555]
    origin = [9.7467, 3.2047, 3.7235, 8.2790, 4.6088, 3.7871]

    upper = space.distances.filter(pl.col("item") < pl.col("other"))
    assert upper["distance"].to_list() == pytest.approx(between, abs=1e-4)
    assert space.origin_distances["distance"].to_list() == pytest.approx(origin, abs=1e-4)
    eigenvalues = [0.826388, 0.789907, 0.210093, 0.173612]
    assert space.eigenvalues.to_list() == pytest.approx(eigenvalues, abs=1e-6)
    assert space.clusters()["nearest"].to_list() == [[4], [6], [5], [1], [3], [2]]


def test_the_worked_example_has_its_itemsets_and_sizes():
    spatial, slim = bk.spatial_itemsets(EXAMPLE), bk.compressing_itemsets(EXAMPLE)

    assert spatial.rows() == [([3, 5], 5, 5 / 15), ([2, 6], 4, 4 / 15), ([1, 4], 2, 2 / 15)]
    assert bk.compressed_size(EXAMPLE, spatial) == pytest.approx(100 * 107.1399 / 107.2103)
    assert slim.rows() == [([1, 4], 2, 2 / 15, 2)]
    assert bk.compressed_size(EXAMPLE, slim) == pytest.approx(96.93, abs=0.01)


def test_coordinates_give_the_distances_and_ignore_the_order_of_baskets():
    rows = generated(1, 200)
    space, counts = bk.item_space(rows), bk.Baskets(rows).items.sort("item")["count"].to_numpy()
    axes = space.coordinates.drop("item").to_numpy()
    points = axes * space.eigenvalues.to_numpy() ** 0.25 * np.sqrt(200 / counts)[:, None]

    expected = ((points[:, None] - points) ** 2).sum(axis=2).ravel()
    assert space.distances["distance"].to_numpy() == pytest.approx(expected)
    assert (axes.max(axis=0) >= -axes.min(axis=0)).all()
    assert bk.item_space(rows[::-1]).coordinates.equals(space.coordinates)


@pytest.mark.parametrize("items", ["ab", "abc"])
def test_a_tiny_space_has_a_row_per_item(items):
    coordinates = bk.item_space([[item] for item in items]).coordinates

    assert coordinates["item"].to_list() == list(items)
    assert coordinates.columns == ["item", "axis_1", "axis_2"][: len(items)]


@given(baskets, ratios)
def test_clusters_and_spatial_itemsets_match_the_definition(rows, ratio):
    clusters = plain.clusters(rows, ratio)

    assert clusters_of(rows, ratio) == clusters
    assert as_dict(bk.spatial_itemsets(rows, distance_ratio=ratio)) == plain.spatial(rows, clusters)


@pytest.mark.parametrize(
    ("rows", "items", "patterns"), [(60, 14, 8), (700, 30, 20), (600, 90, 80), (400, 420, 500)]
)
@pytest.mark.parametrize("ratio", [0, 0.1, 0.6])
def test_spatial_itemsets_of_larger_data_match_the_definition(rows, items, patterns, ratio):
    rows = generated(rows, rows, items, patterns, noise=0 if items > 400 else 1)
    counts, clusters = plain.subsets(rows), plain.clusters(rows, ratio)
    admitted = {
        itemset: n
        for itemset, n in counts.items()
        for members, near in map(clusters.get, itemset)
        if len(itemset) > 1 and members.issuperset(itemset) and (not near or near & set(itemset))
    }
    # Itemsets with the same baskets have the same first one, so only those need comparing.
    holders = {item: {at for at, row in enumerate(rows) if item in row} for item in clusters}
    groups = {}
    for itemset, n in admitted.items():
        groups.setdefault(min(set.intersection(*map(holders.get, itemset))), {})[itemset] = n
    expected = {k: n for group in groups.values() for k, n in plain.unextended(group).items()}

    assert as_dict(bk.spatial_itemsets(rows, distance_ratio=ratio)) == expected


@given(baskets, ratios, st.randoms(use_true_random=False))
def test_reordering_renaming_and_doubling_leave_spatial_itemsets_unchanged(rows, ratio, draw):
    found = bk.spatial_itemsets(rows, distance_ratio=ratio)
    names = draw.sample("abcdefgh", 8)

    reordered = bk.spatial_itemsets(draw.sample(rows, len(rows)), distance_ratio=ratio)
    renamed = bk.spatial_itemsets([[names[it] for it in row] for row in rows], distance_ratio=ratio)
    doubled = bk.spatial_itemsets(rows * 2, distance_ratio=ratio)

    assert reordered.equals(found)
    assert as_dict(renamed) == {
        tuple(sorted(names[it] for it in items)): n for items, n in as_dict(found).items()
    }
    assert as_dict(doubled) == {items: 2 * n for items, n in as_dict(found).items()}


def test_renaming_leaves_the_itemsets_of_repeated_eigenvalues_unchanged(dataset):
    rows = dataset("lucs/ticTacToe").to_frame()["items"].to_list()
    names = random.Random(0).sample(range(28), 28)

    renamed = bk.spatial_itemsets([[names[it] for it in row] for row in rows], distance_ratio=0.37)

    found = as_dict(bk.spatial_itemsets(rows, distance_ratio=0.37))
    assert as_dict(renamed) == {tuple(sorted(names[it] for it in k)): n for k, n in found.items()}


@given(baskets, st.integers(1, 6))
def test_top_itemsets_per_item_match_the_definition(rows, top):
    found = bk.top_itemsets_per_item(rows, top=top)

    assert found.drop("support").rows() == plain.per_item(rows, top)


@given(baskets, st.lists(st.sets(st.integers(0, 8), max_size=4), max_size=12))
def test_compressed_size_matches_the_definition(rows, itemsets):
    found = bk.compressed_size(rows, itemsets)

    if plain.size(rows, []) == 0:
        assert math.isnan(found)
    else:
        table = [tuple(sorted(items)) for items in itemsets if items]
        assert found == pytest.approx(100 * plain.size(rows, table) / plain.size(rows, []))


@settings(max_examples=60)
@given(repeated_baskets, st.none() | st.integers(0, 3))
def test_compressing_itemsets_match_the_definition(rows, rounds):
    found = bk.compressing_itemsets(rows, max_rounds=rounds)

    assert as_dict(found, "usage") == plain.slim(rows, rounds)
    assert found["count"].to_list() == [plain.count(rows, items) for items in found["items"]]


@pytest.mark.parametrize("seed", range(3))
def test_a_search_that_sets_candidates_aside_ends_where_no_union_helps(seed):
    def impatient(rows):
        baskets = as_coded(rows, Job()).core
        return pl.DataFrame(_core.summaries.slim(baskets, None, None, 0, None, Job())[0])

    rows = generated(seed, 150, items=14, patterns=8)

    found = impatient(rows)

    table = set(as_dict(found))
    size = plain.size(rows, table)
    assert all(size - plain.size(rows, table | {it}) <= 1e-6 for it in plain.promising(rows, table))
    assert impatient(rows[::-1]).equals(found)


def test_usages_of_many_blocks_of_baskets_are_those_of_the_plain_cover():
    rows = generated(7, 2500, items=16, patterns=6, noise=5)

    found = bk.compressing_itemsets(rows)

    used = plain.usages(rows, as_dict(found))
    assert as_dict(found, "usage") == {items: n for items, n in used.items() if len(items) > 1}
    expected = 100 * plain.bits(rows, used) / plain.size(rows, [])
    assert bk.compressed_size(rows, found) == pytest.approx(expected)


def test_a_thorough_search_of_larger_public_data_follows_the_definition(dataset):
    data = dataset("lucs/penDigits")

    found = bk.compressing_itemsets(data, thorough=True)

    assert (found.height, round(bk.compressed_size(data, found), 2)) == (1_169, 39.00)


def test_compressed_size_refuses_a_table_of_rules():
    with pytest.raises(bk.InputError, match="column named items"):
        bk.compressed_size(EXAMPLE, bk.association_rules(EXAMPLE))


def test_a_limit_warns_only_if_it_ends_the_search():
    rows = [[1, 2]] * 20 + [[3, 4]] * 10
    with pytest.warns(bk.BasketryWarning, match="stopped early at max_rounds=1, after 1 round"):
        assert bk.compressing_itemsets(rows, max_rounds=1).height == 1
    with pytest.warns(bk.BasketryWarning, match="stopped early at max_seconds=0"):
        assert bk.compressing_itemsets(rows, max_seconds=0).is_empty()
    with warnings.catch_warnings(action="error"):
        assert bk.compressing_itemsets(rows, max_rounds=2, max_seconds=1e300).height == 2


@pytest.mark.parametrize(
    ("name", "ratio", "itemsets", "total", "confidence", "size"),
    [
        ("wine", 0.03, 60, 1_577, 0.4265, 88.96),
        ("ecoli", 0.02, 64, 5_230, 0.2503, 61.31),
        ("led7", 0.08, 15, 16_955, 0.5178, 70.40),
        ("led7", 0.02, 11, 12_359, 0.5149, 72.68),
        ("pima", 0.03, 522, 119_852, 0.3122, 42.39),
        ("pima", 0.02, 376, 96_546, 0.3491, 43.79),
        ("ticTacToe", 0.37, 374, 19_812, 0.1284, 94.15),
        ("ticTacToe", 0.02, 0, 0, None, 100),
        ("pageBlocks", 0, 54, 119_020, 0.4259, 38.23),
        ("letRecog", 0.03, 89, 431_076, 0.3857, 75.29),
        ("penDigits", 0.04, 148, 213_309, 0.3369, 76.39),
        ("connect4", 0, 998, 14_286_689, 0.2158, 54.24),
        ("mfeat", 0, 11_962, 6_523_549, 0.4868, 55.71),
    ],
)
def test_spatial_itemsets_of_public_data(dataset, name, ratio, itemsets, total, confidence, size):
    data = dataset(f"lucs/{name}")

    found = bk.spatial_itemsets(data, distance_ratio=ratio)

    assert (found.height, found["count"].sum()) == (itemsets, total)
    assert mean_all_confidence(data, found) == pytest.approx(confidence, abs=1e-4)
    assert bk.compressed_size(data, found) == pytest.approx(size, abs=0.01)


def mean_all_confidence(data, itemsets):
    counts = dict(data.items.select("item", "count").rows())
    shares = [n / max(map(counts.get, items)) for items, n in as_dict(itemsets).items()]
    return sum(shares) / len(shares) if shares else None


@pytest.mark.parametrize(
    ("name", "top", "itemsets", "confidence", "size"),
    [
        ("wine", 2, 68, 0.2747, 90.40),
        ("ecoli", 3, 60, 0.2185, 69.29),
        ("led7", 7, 67, 0.4409, 71.35),
        ("pima", 30, 717, 0.1449, 56.36),
        ("ticTacToe", 15, 250, 0.3065, 82.91),
        ("pageBlocks", 1, 31, 0.0677, 83.10),
        ("letRecog", 7, 447, 0.1950, 73.46),
        ("penDigits", 7, 401, 0.2624, 75.45),
        ("connect4", 8, 965, 0.3176, 64.32),
        ("mfeat", 3, 3_567, 0.1832, 72.57),
    ],
)
def test_top_itemsets_per_item_of_public_data(dataset, name, top, itemsets, confidence, size):
    data = dataset(f"lucs/{name}")

    found = bk.top_itemsets_per_item(data, top=top)

    pooled = found.unique("items").filter(pl.col("items").list.len() > 1)
    assert pooled.height == itemsets
    assert mean_all_confidence(data, pooled) == pytest.approx(confidence, abs=1e-4)
    assert bk.compressed_size(data, found) == pytest.approx(size, abs=0.01)


@pytest.mark.parametrize(
    ("name", "slim", "slim_size", "closed", "closed_size"),
    [
        ("wine", 59, 74.84, 13_169, 112.53),
        ("ecoli", 27, 39.82, 530, 53.60),
        ("led7", 78, 25.35, 1_936, 25.78),
        ("pima", 55, 31.29, 1_608, 41.48),
        ("ticTacToe", 113, 50.36, 42_684, 145.82),
        ("pageBlocks", 42, 3.73, 714, 3.91),
    ],
)
def test_compression_of_small_public_data(dataset, name, slim, slim_size, closed, closed_size):
    data = dataset(f"lucs/{name}")

    found = bk.compressing_itemsets(data), bk.closed_itemsets(data, min_count=1, min_size=2)

    assert [it.height for it in found] == [slim, closed]
    sizes = [bk.compressed_size(data, it) for it in found]
    assert sizes == pytest.approx([slim_size, closed_size], abs=0.01)


@pytest.mark.parametrize(
    ("name", "size"), [("letRecog", 31.96), ("penDigits", 39.00), ("connect4", 12.25)]
)
def test_setting_candidates_aside_costs_little_compression(dataset, name, size):
    data = dataset(f"lucs/{name}")

    assert bk.compressed_size(data, bk.compressing_itemsets(data)) <= size + 1


def test_spatial_itemsets_of_sparse_shop_data(groceries):
    assert bk.spatial_itemsets(groceries).height == 25
    assert bk.spatial_itemsets(groceries, distance_ratio=0.03).height == 137_964
    assert bk.spatial_itemsets(groceries, distance_ratio=0.03, top_items=50).height == 6


@pytest.mark.parametrize("miner", MINERS)
def test_results_are_the_same_at_any_thread_count(miner):
    data = bk.sample(20_000)
    options = {"distance_ratio": 0.5, "top_items": 80} if miner is bk.spatial_itemsets else {}

    one, many = (miner(data, threads=threads, **options) for threads in (1, 5))

    assert one.height > 10
    assert one.equals(many)


@pytest.mark.parametrize("miner", MINERS)
@pytest.mark.parametrize("rows", [[], [[]], [[], []]])
def test_no_items_give_the_usual_columns_and_a_warning(miner, rows):
    with pytest.warns(bk.EmptyResultWarning):
        found = miner(rows)

    assert found.is_empty()
    assert found.schema == miner([["a", "b"], ["a", "b"], ["c"]]).schema


def test_an_empty_space_has_empty_tables():
    with pytest.warns(bk.EmptyResultWarning, match="in every basket"):
        space = bk.item_space([["a"], ["a", "b"]])

    assert space.removed.to_list() == ["a", "b"]
    tables = space.coordinates, space.distances, space.origin_distances, space.clusters(0.5)
    assert [table.height for table in tables] == [0, 0, 0, 0]


def test_items_in_every_basket_are_named_and_support_counts_all_baskets():
    rows = [row | {9} for row in EXAMPLE] + [set()] * 5

    with pytest.warns(bk.BasketryWarning, match="left out: 9"):
        found = bk.spatial_itemsets(rows)

    assert found.row(0) == ([3, 5], 5, 0.25)


def test_an_empty_result_names_a_ratio_that_gives_rows(dataset):
    data = dataset("lucs/ticTacToe")
    with pytest.warns(bk.EmptyResultWarning) as caught:
        bk.spatial_itemsets(data)

    [options] = caught[0].message.suggestions
    assert bk.spatial_itemsets(data, **options).height


def test_too_many_items_are_refused_unless_the_most_frequent_are_asked_for():
    rows = [*EXAMPLE, {10, 11}, {12}]
    with pytest.raises(bk.InputError, match=r"9 items .* max_items=7.*top_items=7"):
        bk.spatial_itemsets(rows, max_items=7)
    with pytest.raises(bk.InputError, match="max_items=2000"):
        bk.item_space([[item] for item in range(100_000)])
    with pytest.raises(MemoryError, match="top_items"):
        bk.item_space([[item] for item in range(500_000)], max_items=None)

    kept = bk.item_space(rows, max_items=7, top_items=7)

    assert kept.distances.equals(bk.item_space([*EXAMPLE, {10}]).distances)


def test_too_many_spatial_itemsets_name_options_that_work(groceries):
    with pytest.raises(bk.TooManyResults, match="clusters jump") as caught:
        bk.spatial_itemsets(groceries, distance_ratio=0.03, max_results=1_000)

    ways = re.findall(r"(distance_ratio|top_items)=(\S+) gives (\d+)", str(caught.value))
    assert ways
    for name, value, rows in ways:
        options = {"distance_ratio": 0.03, name: (int if name == "top_items" else float)(value)}
        assert bk.spatial_itemsets(groceries, max_results=1_000, **options).height == int(rows)


@pytest.mark.parametrize("miner", MINERS)
def test_max_results_admits_exactly_that_many(miner):
    rows = generated(3, 100)
    height = miner(rows).height

    assert miner(rows, max_results=height).height == height
    with pytest.raises(bk.TooManyResults, match=f"more than {height - 1} "):
        miner(rows, max_results=height - 1)


def test_a_basket_with_too_many_pairs_for_memory_is_named():
    with pytest.raises(MemoryError, match="basket 1 has 1,000,000 items"):
        bk.compressing_itemsets([[1], range(1_000_000)])


@pytest.mark.parametrize(
    ("miner", "options"),
    [
        (bk.spatial_itemsets, {"distance_ratio": -0.1}),
        (bk.spatial_itemsets, {"distance_ratio": 1.5}),
        (bk.spatial_itemsets, {"distance_ratio": math.nan}),
        (bk.spatial_itemsets, {"top_items": 0}),
        (bk.compressing_itemsets, {"max_seconds": -1}),
        (bk.compressing_itemsets, {"max_rounds": -1}),
        (bk.top_itemsets_per_item, {"top": 0}),
    ],
)
def test_options_out_of_range_are_refused(miner, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        miner(EXAMPLE, **options)


@pytest.mark.parametrize(
    ("miner", "options"),
    [
        (bk.spatial_itemsets, {"distance_ratio": 1}),
        (bk.compressing_itemsets, {"thorough": True}),
        (bk.top_itemsets_per_item, {"top": 10**9}),
    ],
)
def test_ctrl_c_ends_a_search_that_would_not(miner, options):
    draw = random.Random(0)
    data = bk.Baskets([draw.sample(range(90), 60) for _ in range(5_000)])
    timer = threading.Timer(0.2, _thread.interrupt_main)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            miner(data, max_results=None, **options)
    finally:
        timer.cancel()


@pytest.fixture
def example_file(tmp_path):
    path = tmp_path / "example.dat"
    path.write_text("".join(f"{' '.join(map(str, sorted(row)))}\n" for row in EXAMPLE))
    return path


@pytest.mark.parametrize(
    ("flags", "miner", "options"),
    [
        (
            "spatial --distance-ratio 0.5 --top-items 5",
            bk.spatial_itemsets,
            {"distance_ratio": 0.5, "top_items": 5},
        ),
        ("compressing --thorough --max-seconds 60", bk.compressing_itemsets, {}),
        ("per-item --top 2 --threads 1", bk.top_itemsets_per_item, {"top": 2}),
    ],
)
def test_the_command_saves_what_the_function_returns(cli, example_file, flags, miner, options):
    saved = example_file.with_suffix(".parquet")

    status, _, _ = cli("itemsets", example_file, "--kind", *flags.split(), "-o", saved)

    assert status == 0
    assert pl.read_parquet(saved).rows() == miner(EXAMPLE, **options).rows()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("spatial --min-count 2", "--min-count does not apply to --kind spatial"),
        ("per-item --max-rounds 2", "--max-rounds does not apply to --kind per-item"),
        ("closed --distance-ratio 0", "--distance-ratio does not apply to --kind closed"),
        ("spatial --max-items 3", "--top-items 3"),
    ],
)
def test_the_command_says_which_flag_to_change(cli, example_file, flags, message):
    status, _, errors = cli("itemsets", example_file, "--kind", *flags.split())

    assert status == 2
    assert message in errors
