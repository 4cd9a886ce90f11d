"""On Spark, every miner gives what its namesake gives on one machine."""

import datetime as dt
import pickle
import random
import re
import sys
from contextlib import contextmanager
from pathlib import Path

import basketry as bk
import polars as pl
import pytest
from polars.testing import assert_frame_equal

pyspark = pytest.importorskip("pyspark")

from basketry import spark as bks  # noqa: E402
from pyspark.sql import functions  # noqa: E402

from tests.spark.test_shards import TASKS  # noqa: E402

pytestmark = pytest.mark.filterwarnings(
    "ignore:PySpark does not yet fully support pandas", "ignore::DeprecationWarning:pyspark"
)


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
            # These jobs are too short to repay the optimising compiler.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "2",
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


def frame_of(spark, rows, schema, partitions=1):
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, partitions), schema)


@pytest.fixture(scope="module")
def words(spark):
    rows = random_baskets(1, WORDS)
    frame = frame_of(spark, [(row,) for row in rows], "items array<string>", partitions=2)
    return bk.Baskets(rows), frame.cache()


@pytest.fixture
def persisted(monkeypatch):
    """The RDDs that Spark is asked to keep."""
    persist, rdds = pyspark.RDD.persist, []
    monkeypatch.setattr(
        pyspark.RDD, "persist", lambda rdd, level: rdds.append(rdd) or persist(rdd, level)
    )
    return rdds


@contextmanager
def configured(spark, name, value):
    spark.conf.set(name, value)
    try:
        yield
    finally:
        spark.conf.unset(name)


@contextmanager
def unlogged(spark):
    spark.sparkContext.setLogLevel("OFF")
    try:
        yield
    finally:
        spark.sparkContext.setLogLevel("WARN")


def collected(frame):
    numbers = {"bigint": pl.Int64, "smallint": pl.Int16, "double": pl.Float64}
    labels = numbers | {"string": pl.String}
    types = numbers | {f"array<{name}>": pl.List(dtype) for name, dtype in labels.items()}
    schema = {name: types[kind] for name, kind in frame.dtypes}
    return pl.DataFrame(list(map(tuple, frame.collect())), schema, orient="row")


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


@pytest.mark.parametrize(
    ("task", "shards"), [("maximal", 64), ("closed correlated", 1), ("rules", 2)]
)
def test_results_equal_those_of_one_machine(words, task, shards):
    name, options = TASKS[task]
    check(name, words, shards, min_count=4, **options)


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
            rng.choice(["n", "s", "", None]),
            rng.randrange(40),
            rng.choice([-7, 0, 3, 5, 90, None]),
            n % 9,
        )
        for n in range(-1, 600)
    ]
    frame = frame_of(spark, rows, "Shop string, `order.id` long, sku short, units int", 2)
    schema = {"Shop": pl.String, "order.id": pl.Int64, "sku": pl.Int16, "units": pl.Int64}
    kept = pl.DataFrame(rows, schema, orient="row").drop_nulls()
    kept = kept.filter(pl.col("units") > 0, pl.col("Shop") != "")
    baskets = bk.Baskets(kept.group_by("Shop", "order.id").agg("sku")["sku"])

    found = bks.frequent_itemsets(
        frame, basket=["shop", "order.id"], item="SKU", quantity="units", min_support=0.1
    )

    assert_same(found, bk.frequent_itemsets(baskets, min_support=0.1))


def test_arrays_may_hold_nulls_and_repeats_and_merge_by_id(spark):
    rows = [(1, ["a", "a", None]), (1, ["b", ""]), (2, []), (3, ["b", "a"])]
    frame = frame_of(spark, rows, "id int, things array<string>")

    apart = bks.frequent_itemsets(frame, min_count=1, shards=1)
    merged = bks.maximal_itemsets(frame, basket="id", min_count=1, shards=1)

    assert_same(apart, bk.frequent_itemsets([row for _, row in rows], min_count=1))
    assert collected(merged).rows() == [(["a", "b"], 2, 2 / 3)]


@pytest.mark.parametrize("zone", ["+05:30", "GMT+8", "PST"])
def test_times_are_basket_ids_in_any_session_zone(spark, zone):
    # In PST, the clocks show the same time at both moments.
    first, second = (dt.datetime(2024, 11, 3, hour, 30, tzinfo=dt.UTC) for hour in (8, 9))
    rows = [(first, "tea"), (first, "jam"), (second, "tea")]
    with configured(spark, "spark.sql.session.timeZone", zone):
        frame = frame_of(spark, rows, "time timestamp, item string")

        found = bks.frequent_itemsets(frame, basket="time", item="item", min_count=2, shards=1)

        assert collected(found).rows() == [(["tea"], 2, 1.0)]


@pytest.mark.skipif(not hasattr(functions, "collate"), reason="collations came with Spark 4")
def test_collated_ids_group_as_in_spark_and_collated_items_are_refused(spark):
    plain = frame_of(spark, [("a1", "tea"), ("A1", "jam"), ("b2", "tea")], "id string, item string")
    ids, items = (
        plain.withColumn(name, functions.collate(name, "UTF8_LCASE")) for name in plain.columns
    )

    # This is what the refusal advises.
    ids = ids.withColumn(
        "item", functions.lower(functions.collate("item", "UNICODE")).cast("string")
    )

    found = bks.maximal_itemsets(ids, basket="id", item="item", min_count=1, shards=1)

    assert collected(found).rows() == [(["jam", "tea"], 1, 1 / ids.groupBy("id").count().count())]
    for frame in (items, items.select("id", functions.array("item").alias("item"))):
        with pytest.raises(bk.InputError, match="'item' has the collation UTF8_LCASE"):
            bks.frequent_itemsets(frame, basket="id", item="item")


def test_binary_cells_may_come_as_bytearrays(spark, words):
    with configured(spark, "spark.sql.execution.pyspark.binaryAsBytes", "false"):
        check("frequent_itemsets", words, shards=1, min_count=20)


def test_retried_tasks_and_lost_results_change_nothing(spark, words, persisted):
    baskets, frame = words
    retries = spark.sparkContext.accumulator(0)

    def failing_once(rows):
        yield from rows
        if pyspark.TaskContext.get().attemptNumber() == 0:
            raise OSError("planned")
        retries.add(1)

    with unlogged(spark):
        flaky = spark.createDataFrame(frame.rdd.mapPartitions(failing_once), frame.schema)
        found = bks.closed_itemsets(flaky, min_count=4, shards=2)
        first = collected(found)
        for rdd in persisted:
            rdd.unpersist(blocking=True)

        assert retries.value == 2
        assert_frame_equal(collected(found), first)
    expected = bk.closed_itemsets(baskets, min_count=4)
    assert_frame_equal(first.sort("items"), expected.sort("items"), check_exact=True)


def test_a_source_that_changes_when_it_is_read_again_is_an_error(spark, monkeypatch, tmp_path):
    def read(_):
        yield from [([1, 2],)] * 4 if (tmp_path / "read").exists() else [([1, 2],), ([3],)] * 2
        (tmp_path / "read").touch()

    rows = spark.sparkContext.parallelize([0], 1).mapPartitions(read)
    frame = spark.createDataFrame(rows, "items array<long>")
    # As when an executor is lost, nothing is kept.
    monkeypatch.setattr(pyspark.RDD, "persist", lambda rdd, _: rdd)

    with pytest.raises(RuntimeError, match="they had changed"):
        bks.correlated_itemsets(frame, min_cosine=0.5, containing=[1])


def test_the_driver_gets_only_frequent_items_and_only_the_result_stays(
    spark, monkeypatch, persisted
):
    ids = functions.col("id")
    common = functions.sequence(functions.lit(-13), functions.lit(-1)).cast("array<long>")
    frame = spark.range(20_000).select(functions.array_append(common, ids))
    collect, received = pyspark.RDD.collect, []
    monkeypatch.setattr(
        pyspark.RDD, "collect", lambda rdd: received.append(collect(rdd)) or received[-1]
    )

    found = bks.frequent_itemsets(frame, min_count=2)

    assert found.count() == 2**13 - 1
    assert 0 < len(pickle.dumps(received)) < 3000
    assert [rdd.is_cached for rdd in persisted] == [False, True]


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
        ("a array<int>", {"group_by": "a"}, ValueError, "group_by= is not available"),
        ("a array<int>", {"min_count": 2, "min_support": 0.5}, ValueError, "min_support"),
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

    exec(re.sub(r'"(\w+\.parquet)"', lambda name: repr(str(tmp_path / name[1])), code), {})

    assert pl.read_parquet(tmp_path / "rules.parquet/*.parquet").height > 0
