"""On Spark, every miner gives what its namesake gives on one machine."""

import pickle
import random
import re
import sys
from functools import cache
from pathlib import Path

import basketry as bk
import polars as pl
import pytest
from polars.testing import assert_frame_equal

pyspark = pytest.importorskip("pyspark")

from basketry import spark as bks  # noqa: E402
from basketry.spark import run, source  # noqa: E402
from pyspark.sql import functions  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

TASKS = {
    "frequent": ("frequent_itemsets", {}),
    "closed": ("closed_itemsets", {}),
    "maximal": ("maximal_itemsets", {}),
    "correlated": ("correlated_itemsets", {"min_cosine": 0.2}),
    "closed correlated": ("correlated_itemsets", {"min_cosine": 0.2, "kind": "closed"}),
    "rules": ("association_rules", {"min_confidence": 0.7}),
}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "2g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "3",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        # Two threads, and two attempts at each task.
        session = pyspark.sql.SparkSession.builder.master("local[2,2]").config(map=settings)
        session = session.getOrCreate()
        yield session
        session.stop()


def random_baskets(seed, labels, baskets=300):
    """Items of very different counts, with ties, twins, and one in every basket."""
    rng = random.Random(seed)
    rows = []
    for _ in range(baskets):
        row = [it for n, it in enumerate(labels[2:]) if rng.random() < 0.6 / (1 + n / 3)]
        row += [labels[0]] + [labels[1]] * (labels[5] in row)
        rows.append(rng.sample(row, len(row)))
    return rows


WORDS = random.Random(0).sample([f"{a}{b}" for a in "aBéz茶" for b in range(16)], 80)


def on_spark(spark, baskets, partitions=2):
    return spark.createDataFrame(baskets.to_frame().to_arrow()).coalesce(partitions)


@pytest.fixture(scope="module")
def words(spark):
    baskets = bk.Baskets(random_baskets(1, WORDS))
    return baskets, on_spark(spark, baskets)


def collected(frame):
    return pl.DataFrame(frame.toArrow())


def assert_same(found, expected, ordered=False):
    found = collected(found)
    if not ordered:
        sides = [name for name, dtype in expected.schema.items() if dtype == pl.List]
        found, expected = found.sort(sides), expected.sort(sides)
    assert_frame_equal(found, expected, check_exact=True)


def check(name, data, shards=3, **options):
    baskets, frame = data
    expected = getattr(bk, name)(baskets, **options)
    found = getattr(bks, name)(frame, shards=shards, **options)
    assert_same(found, expected, ordered=bool(options.get("top")) or not options)


@pytest.fixture(scope="module")
def sources(spark, words, request):
    """Each data set with a threshold."""

    @cache
    def load(name):
        if name == "random":
            return words, 4
        baskets = request.getfixturevalue("dataset")(f"fimi/{name}")
        return (baskets, on_spark(spark, baskets)), {"retail": 40, "chess": 2500}[name]

    return load


@pytest.mark.parametrize("shards", [1, 3, 64])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("data_set", ["random", "retail", "chess"])
def test_results_equal_those_of_one_machine(sources, data_set, task, shards):
    (name, options), (data, min_count) = TASKS[task], sources(data_set)
    check(name, data, shards, min_count=min_count, **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("association_rules", {}),
        ("association_rules", {"min_count": 9, "max_consequent_size": None, "min_lift": 1.5}),
        ("correlated_itemsets", {"top": 20, "min_kulczynski": 0.4, "threads": 2}),
        ("closed_itemsets", {"min_support": 0.02, "containing": WORDS[3], "excluding": WORDS[:2]}),
    ],
)
def test_options_that_need_more_than_a_shard(words, name, options):
    check(name, words, shards=None, **options)


def test_long_rows_are_read_as_on_one_machine(spark):
    rng = random.Random(2)
    rows = [
        (
            rng.choice(["n", "s", None]),
            rng.randrange(40),
            rng.choice([-7, 0, 3, 5, 90, None]),
            n % 9,
        )
        for n in range(-1, 600)
    ]
    frame = spark.createDataFrame(rows, "Shop string, `order.id` long, sku short, units int")
    kept = collected(frame).drop_nulls().filter(pl.col("units") > 0)
    baskets = bk.Baskets(kept.group_by("Shop", "order.id").agg("sku")["sku"])

    found = bks.frequent_itemsets(
        frame, basket=["shop", "order.id"], item="SKU", quantity="units", min_support=0.1
    )

    assert_same(found, bk.frequent_itemsets(baskets, min_support=0.1))


def test_arrays_may_hold_nulls_and_repeats_and_merge_by_id(spark):
    rows = [(1, ["a", "a", None]), (1, ["b", ""]), (2, []), (3, ["b", "a"])]
    frame = spark.createDataFrame(rows, "id int, things array<string>")

    apart = bks.frequent_itemsets(frame, min_count=1)
    merged = bks.maximal_itemsets(frame, basket="id", min_count=1)

    assert_same(apart, bk.frequent_itemsets([row for _, row in rows], min_count=1))
    assert collected(merged).rows() == [(["a", "b"], 2, 2 / 3)]


def test_retried_tasks_and_lost_results_change_nothing(spark, words, monkeypatch):
    baskets, frame = words
    expected = collected(bks.closed_itemsets(frame, min_count=4, shards=3))
    failures = spark.sparkContext.accumulator(0)

    def failing_once(step):
        def attempt(*arguments):
            yield from step(*arguments)
            if pyspark.TaskContext.get().attemptNumber() == 0:
                raise OSError("planned")
            failures.add(1)

        return attempt

    monkeypatch.setattr(source, "_chunks", failing_once(source._chunks))
    monkeypatch.setattr(run, "_groups", failing_once(run._groups))
    spark.sparkContext.setLogLevel("OFF")
    found = bks.closed_itemsets(frame, min_count=4, shards=3)
    assert failures.value >= 5
    assert_frame_equal(collected(found), expected)

    for rdd in spark.sparkContext._jsc.getPersistentRDDs().values():
        rdd.unpersist(True)
    assert_frame_equal(collected(found), expected)
    spark.sparkContext.setLogLevel("WARN")
    assert_same(found, bk.closed_itemsets(baskets, min_count=4))


def test_the_driver_gets_only_frequent_items_and_only_the_result_stays(spark, monkeypatch):
    ids = functions.col("id")
    common = functions.sequence(functions.lit(-13), functions.lit(-1)).cast("array<long>")
    frame = spark.range(20_000).select(functions.array_append(common, ids))
    collect, received = pyspark.RDD.collect, []
    monkeypatch.setattr(
        pyspark.RDD, "collect", lambda rdd: received.append(collect(rdd)) or received[-1]
    )
    before = set(spark.sparkContext._jsc.getPersistentRDDs())

    found = bks.frequent_itemsets(frame, min_count=2)

    assert found.count() == 2**13 - 1
    assert 0 < len(pickle.dumps(received)) < 3000
    assert len(set(spark.sparkContext._jsc.getPersistentRDDs()) - before) == 1


def test_too_many_results_raise_in_the_call(words):
    with pytest.raises(bk.TooManyResults, match=r"more than 50 itemsets.*top=50"):
        bks.frequent_itemsets(words[1], min_count=2, max_results=50)


def test_an_empty_result_has_its_columns_and_a_reason(words):
    with pytest.warns(bk.EmptyResultWarning, match="Try min_count=300"):
        found = bks.association_rules(words[1], min_count=301)
    assert_same(found, bk.association_rules(words[0]).clear())
    with pytest.warns(bk.EmptyResultWarning, match="0 baskets"):
        assert bks.frequent_itemsets(words[1].limit(0)).count() == 0


@pytest.mark.parametrize(
    ("schema", "options", "error", "message"),
    [
        ("a array<int>", {"itemsets": [[1, 2]]}, ValueError, "itemsets= is not available"),
        ("a array<int>", {"progress": True}, ValueError, "progress= is not available"),
        ("a array<int>", {"min_cosine": 0.5}, TypeError, "min_cosine"),
        ("a array<int>", {"min_support": 5}, ValueError, "min_count=5"),
        ("a array<int>", {"shards": 0}, ValueError, "shards must be at least 1"),
        ("a array<int>", {"layout": "onehot"}, ValueError, "layout must be one of"),
        ("a array<int>, b int", {"quantity": "b"}, bk.InputError, "row per basket and item"),
        ("a array<double>", {}, bk.InputError, "Cast them"),
        ("a int, b string", {}, bk.InputError, "basket=..., item=..."),
        ("a int, b string", {"item": "b"}, bk.InputError, "basket=..."),
        ("a int, b string", {"item": "b", "layout": "lists"}, bk.InputError, "split"),
        ("a int, b string", {"basket": "a", "item": "c"}, bk.InputError, "item='c' must name"),
    ],
)
def test_bad_calls_are_refused(spark, schema, options, error, message):
    with pytest.raises(error, match=message):
        bks.association_rules(spark.createDataFrame([], schema), **options)


def test_local_data_is_refused():
    with pytest.raises(bk.InputError, match="takes a Spark DataFrame, not list"):
        bks.frequent_itemsets([["tea"]])


def test_the_examples_of_the_docs_run(spark, tmp_path):
    page = (Path(__file__).resolve().parents[2] / "docs/spark.md").read_text()
    code = "".join(re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    orders = bk.sample(500).to_frame().explode("items").rename({"basket": "order_id"})
    orders.rename({"items": "product"}).write_parquet(tmp_path / "orders.parquet")

    exec(re.sub(r'"(\w+\.parquet)"', lambda it: repr(str(tmp_path / it[1])), code), {})

    assert pl.read_parquet(tmp_path / "rules.parquet/*.parquet").height > 0
