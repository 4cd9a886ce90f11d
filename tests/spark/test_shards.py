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
from basketry.reading.options import Options
from basketry.spark import run, source


class Lists:
    """The methods of an RDD that the package uses."""

    def __init__(self, partitions):
        self.partitions = [list(partition) for partition in partitions]

    def mapPartitions(self, step):
        return Lists(step(iter(partition)) for partition in self.partitions)

    def flatMap(self, step):
        return self.mapPartitions(lambda values: (out for it in values for out in step(it)))

    def map(self, step):
        return self.flatMap(lambda it: [step(it)])

    def mapValues(self, step):
        return self.map(lambda pair: (pair[0], step(pair[1])))

    def values(self):
        return self.map(lambda pair: pair[1])

    def partitionBy(self, n, number):
        return Lists([it for it in self.collect() if number(it[0]) % n == to] for to in range(n))

    def coalesce(self, _):
        return Lists([self.collect()])

    def union(self, other):
        return Lists(self.partitions + other.partitions)

    def collect(self):
        return [it for partition in self.partitions for it in partition]

    def getNumPartitions(self):
        return len(self.partitions)

    def persist(self, _=None):
        return self

    unpersist = persist


@pytest.fixture(autouse=True)
def _without_spark(monkeypatch):
    def source_of(rows, *_):
        table = pl.DataFrame({"item": rows}, schema={"item": pl.List(pl.Int64)})
        parts = (part.to_arrow().to_batches() for part in table.iter_slices(7))
        chunks = Lists(parts).mapPartitions(lambda it: source._chunks(Options(), 1, it))
        chunks = chunks.map(lambda batch: SimpleNamespace(**batch.to_pylist()[0]))
        session = SimpleNamespace(sparkContext=SimpleNamespace(defaultParallelism=2))
        return SimpleNamespace(frame=SimpleNamespace(sparkSession=session), chunks=lambda _: chunks)

    def finish(_, found, labels):
        if not found.rows:
            return None
        table = pl.concat(map(source.from_bytes, found.pages().collect()))
        label = pl.element().replace_strict(dict(enumerate(labels)), return_dtype=pl.Int64)
        return table.with_columns(pl.col(pl.List(pl.Int32)).list.eval(label))

    monkeypatch.setattr(source.Source, "of", source_of)
    monkeypatch.setattr(run.Run, "finish", finish)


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


def outcome(miner, rows, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bk.BasketryWarning)
        try:
            found = miner(rows, **options)
        except (ValueError, bk.TooManyResults) as error:
            return type(error)
    if found is None or found.is_empty():
        return None
    return found if "top" in options else found.sort(pl.col(pl.List(pl.Int64)))


@pytest.mark.parametrize("name", bks.__all__)
def test_any_options_give_the_result_of_one_machine(name):
    tables = 0
    for seed in range(100):
        rng = random.Random(seed)
        rows, options = random_case(rng, name)

        expected = outcome(getattr(bk, name), rows, **options)
        found = outcome(getattr(bks, name), rows, shards=rng.choice([1, 2, 3, 64]), **options)

        assert type(found) is type(expected), (seed, options)
        if isinstance(expected, pl.DataFrame):
            assert found.rows() == expected.rows(), (seed, options)
            assert_frame_equal(found, expected)
            tables += 1
        else:
            assert found is expected, (seed, options)
    assert tables > 30
