"""The sharded searches under random options, with lists in place of Spark's slow RDDs."""

import random
import warnings
from types import SimpleNamespace

import basketry as bk
import polars as pl
import pytest
from polars.testing import assert_frame_equal

pytest.importorskip("pyspark")

from basketry import spark as bks
from basketry.spark.miners import search_shards
from basketry.spark.source import as_chunks, from_bytes

TASKS = {
    "frequent": ("frequent_itemsets", {}),
    "closed": ("closed_itemsets", {}),
    "maximal": ("maximal_itemsets", {}),
    "correlated": ("correlated_itemsets", {"min_cosine": 0.2}),
    "closed correlated": ("correlated_itemsets", {"min_cosine": 0.2, "kind": "closed"}),
    "rules": ("association_rules", {"min_confidence": 0.7}),
}


class Lists:
    """The methods of an RDD that the package uses."""

    def __init__(self, partitions):
        self.partitions = [list(partition) for partition in partitions]

    def mapPartitions(self, step):
        return Lists(step(iter(partition)) for partition in self.partitions)

    def flatMap(self, step):
        return self.mapPartitions(lambda values: (out for value in values for out in step(value)))

    def map(self, step):
        return self.flatMap(lambda value: [step(value)])

    def filter(self, keeps):
        return self.mapPartitions(lambda values: filter(keeps, values))

    def values(self):
        return self.map(lambda pair: pair[1])

    def partitionBy(self, n, number):
        # A shuffle keeps no order.
        pairs = self.collect()
        random.Random(len(pairs)).shuffle(pairs)
        return Lists([pair for pair in pairs if number(pair[0]) % n == to] for to in range(n))

    def coalesce(self, _):
        return Lists([self.collect()])

    def union(self, other):
        return Lists(self.partitions + other.partitions)

    def collect(self):
        return [value for partition in self.partitions for value in partition]

    def getNumPartitions(self):
        return len(self.partitions)

    def persist(self, _=None):
        return self

    unpersist = persist


class Changing(Lists):
    """Partitions that are lost after each pass, and that the last of these readings replaces."""

    def __init__(self, *readings):
        super().__init__(readings[0].partitions)
        self.readings = list(readings)

    def mapPartitions(self, step):
        reading = self.readings.pop(0) if len(self.readings) > 1 else self.readings[0]
        return reading.mapPartitions(step)


def chunks_of(rows, size=7):
    table = pl.Series("items", rows, pl.List(pl.Int64)).to_frame()
    batches = Lists(part.to_arrow().to_batches() for part in table.iter_slices(size))
    chunks = batches.mapPartitions(lambda partition: as_chunks(1, partition))
    return chunks.map(lambda batch: SimpleNamespace(**batch.to_pylist()[0]))


def sharded(name, chunks, shards, **options):
    source = SimpleNamespace(cores=2, chunks=lambda _: chunks)
    found, labels = search_shards(getattr(bk, name), source, shards, **options)
    if not found.rows:
        return pl.DataFrame()
    table = pl.concat(map(from_bytes, found.pages().collect()))
    label = pl.element().replace_strict(dict(enumerate(labels)), return_dtype=pl.Int64)
    return table.with_columns(pl.col(pl.List(pl.Int32)).list.eval(label))


def in_order(table):
    return table.sort(pl.col(pl.List(pl.Int64)))


def random_case(rng, name):
    # Some items are in every basket, and many have equal counts.
    shares = {rng.randrange(-9, 300): rng.choice([0.1, 0.3, 0.5, 0.9, 1]) for _ in range(8)}
    rows = [
        [it for it, share in shares.items() if rng.random() < share]
        for _ in range(rng.choice([2, 6, 12, 30, 130]))
    ]

    def some(most):
        return rng.sample([*shares, 999], rng.randint(1, most))

    options = {
        "top": rng.choice([1, 3, 10, 40]),
        "max_size": rng.randint(2, 5),
        "excluding": some(2),
        "max_results": rng.choice([None, 30]),
    }
    if name == "association_rules":
        options |= {
            "min_confidence": rng.choice([0.5, 2 / 3, 1]),
            "min_lift": rng.choice([1, 1.2, 1.5]),
            "by": rng.choice(["support", "confidence", "lift"]),
            "max_consequent_size": rng.choice([None, 2]),
            "antecedent": some(7),
            "consequent": some(7),
        }
    else:
        options |= {"min_size": 2, "containing": some(2)}
    if name == "correlated_itemsets":
        measures = ("cosine", "all_confidence", "kulczynski", "max_confidence")
        options |= {f"min_{it}": rng.choice([0.25, 0.5, 0.75]) for it in measures}
        options["kind"] = "closed"
    options = {option: value for option, value in options.items() if rng.random() < 0.35}
    if rng.random() < 0.8:
        options["min_count"] = rng.randint(1, 1 + len(rows) // 4)
    return rows, options


def outcome(miner, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bk.BasketryWarning)
        try:
            found = miner(*arguments, **options)
        except (ValueError, bk.TooManyResults) as error:
            return type(error)
    if found.is_empty():
        return None
    return found if "top" in options else in_order(found)


@pytest.mark.parametrize("name", bks.__all__)
def test_any_options_give_the_result_of_one_machine(name):
    tables = 0
    for seed in range(60):
        rng = random.Random(seed)
        rows, options = random_case(rng, name)

        expected = outcome(getattr(bk, name), rows, **options)
        found = outcome(
            sharded,
            name,
            chunks_of(rows, rng.choice([7, 50])),
            rng.choice([1, 2, 3, 64]),
            **options,
        )

        assert type(found) is type(expected), (seed, options)
        if isinstance(expected, pl.DataFrame):
            assert found.rows() == expected.rows(), (seed, options)
            assert_frame_equal(found, expected)
            tables += 1
        else:
            assert found is expected, (seed, options)
    assert tables > 18


@pytest.mark.parametrize(
    ("data_set", "min_count", "shards"), [("retail", 40, 3), ("chess", 2500, 64)]
)
def test_public_data_gives_the_results_of_one_machine(dataset, data_set, min_count, shards):
    baskets = dataset(f"fimi/{data_set}")
    chunks = chunks_of(baskets.to_frame()["items"], size=len(baskets) // 3)
    for name, options in TASKS.values():
        expected = getattr(bk, name)(baskets, min_count=min_count, **options)

        found = sharded(name, chunks, shards, min_count=min_count, **options)

        assert_frame_equal(in_order(found), in_order(expected), check_exact=True)


ROWS = [[1, 2, 3], [1, 2, 3], [1], [2], [3]]


@pytest.mark.parametrize(
    "changed", [[[1, 2, 3]] * 5, [[1], [2], [3], [4], [5]], [*ROWS, []], [*ROWS[:4], [2]]]
)
@pytest.mark.parametrize(
    ("name", "options", "unchanged_passes"),
    [
        ("correlated_itemsets", {"min_cosine": 0.1}, 1),
        ("correlated_itemsets", {"min_cosine": 0.1, "containing": [1]}, 1),
        ("association_rules", {"max_consequent_size": None}, 2),
    ],
)
def test_a_source_that_changes_between_passes_is_an_error(changed, name, options, unchanged_passes):
    chunks = Changing(*[chunks_of(ROWS)] * unchanged_passes, chunks_of(changed))

    with pytest.raises(RuntimeError, match="they had changed"):
        sharded(name, chunks, 2, min_count=1, **options)
