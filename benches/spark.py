"""basketry.spark against MLlib's FPGrowth in one local session, and what its shards get."""

import logging
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import basketry as bk
import harness
import polars as pl
from basketry import spark as bks
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession, functions


def start_session():
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "8g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def load(name, folder):
    if name == "sample":
        return bk.sample(2_000_000).to_frame()["items"]
    lists = harness.read_lists(folder / f"data/fimi/{name}.dat.gz")
    return pl.concat([lists] * 20) if name == "T10I4D100K" else lists


def cached(spark, lists, folder):
    """The baskets as a DataFrame in Spark's memory, in a partition per core."""
    folder.mkdir()
    for n, part in enumerate(lists.to_frame("items").iter_slices((len(lists) + 1) // 2)):
        part.write_parquet(folder / f"{n}.parquet")
    frame = spark.read.parquet(str(folder)).cache()
    frame.count()
    return frame


def totals(found, count="count"):
    """Figures that need every row and item of a result."""
    sums = functions.sum(count), functions.sum(functions.size("items"))
    return tuple(found.agg(functions.count("*"), *sums).first())


def ours(frame, min_count):
    return totals(bks.frequent_itemsets(frame, min_count=min_count))


def mllib(frame, min_count, baskets):
    model = FPGrowth(minSupport=(min_count - 0.5) / baskets).fit(frame)
    return totals(model.freqItemsets, "freq")


def compare(name, lists, frame, min_count, options):
    alone = partial(bk.frequent_itemsets, lists, min_count=min_count)
    found = alone()
    expected = found.height, found["count"].sum(), found["items"].list.len().sum()

    def checked(miner, *arguments):
        assert miner(frame, min_count, *arguments) == expected

    row = partial(harness.print_row, name, min_count, found.height)
    on_spark, on_one = harness.best_times(partial(checked, ours), alone, repeats=options.repeats)
    row("basketry", on_one, on_one / on_spark)
    row("basketry.spark", on_spark, 1.0)
    if options.mllib:
        seconds, _ = harness.timed(partial(checked, mllib, len(lists)))
        row("MLlib", seconds, seconds / on_spark)


def balance(name, lists, frame, min_count, _):
    records = []
    log = logging.getLogger("basketry.spark")
    log.setLevel(logging.INFO)
    log.addFilter(records.append)
    for miner in (bks.frequent_itemsets, bks.closed_itemsets):
        for shards in (8, 64):
            miner(frame, min_count=min_count, shards=shards)
            reports = records.pop().reports
            sent, times = ([getattr(it, of) for it in reports] for of in ("received", "seconds"))
            harness.print_row(
                name,
                min_count,
                miner.__name__.removesuffix("_itemsets"),
                len(reports),
                sum(sent) / len(lists),
                *(max(values) * len(values) / sum(values) for values in (sent, times)),
                sum(times) * 1e6 / len(lists),
            )
    log.removeFilter(records.append)


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("names", nargs="*", default=["sample", "T10I4D100K"])
    parser.add_argument("--min-support", type=float, nargs="+", default=[0.01])
    parser.add_argument("--mllib", action="store_true", help="run MLlib once too: minutes a row")
    parser.add_argument("--balance", action="store_true", help="report on the shards instead")
    options = parser.parse_args()
    spark = start_session()
    if options.balance:
        columns = ["kind", "shards", "bytes sent a basket", "largest / mean", "slowest / mean"]
        harness.print_header("Shards", ["data", "min_count", *columns, "CPU µs a basket"])
    else:
        columns = ["min_count", "itemsets", "miner", "seconds", "over basketry.spark"]
        harness.print_header("Frequent itemsets", ["data", *columns])
    with tempfile.TemporaryDirectory() as scratch:
        # The first jobs of a session load classes and start the Python workers.
        small = cached(spark, bk.sample(5_000).to_frame()["items"], Path(scratch, "warm"))
        assert ours(small, 250) == mllib(small, 250, 5_000)
        for name in options.names:
            lists = load(name, options.data)
            frame = cached(spark, lists, Path(scratch, name))
            for share in options.min_support:
                report = balance if options.balance else compare
                report(name, lists, frame, round(share * len(lists)), options)
            frame.unpersist()
    spark.stop()


if __name__ == "__main__":
    main()
