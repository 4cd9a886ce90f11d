"""Known results on public data."""

import csv
import gzip
from functools import cache

import basketry as bk
import polars as pl
import pytest

from tests.conftest import SHARED

TABLE = SHARED / "sequence_workloads.csv"
WORKLOADS = list(csv.DictReader(TABLE.read_text().splitlines())) if TABLE.exists() else []
MINERS = {"closed": bk.closed_sequences, "rules": bk.sequential_rules}


@cache
def load(name):
    """Without the package's readers of files."""
    lines = gzip.decompress((SHARED / f"data/sequences/{name}.txt.gz").read_bytes()).decode()
    words = pl.DataFrame({"word": lines.splitlines()}).with_row_index("sequence")
    words = words.with_columns(pl.col("word").str.split(" ")).explode("word")
    word = pl.col("word")
    marked = word.str.extract(r"<(\d+)>").cast(pl.Int64).forward_fill()
    rows = words.select(
        "sequence",
        time=marked.fill_null((word == "-1").cum_sum()),
        item=word.cast(pl.Int64, strict=False),
    )
    return bk.Sequences(rows.filter(pl.col("item") >= 0))


@pytest.mark.parametrize("row", WORKLOADS, ids=lambda row: f"{row['data']}-{row['task']}")
def test_workloads_give_their_results(row):
    kind, *words = row["task"].split(":")
    options = {
        name: float(value) if "." in value else int(value)
        for name, value in (word.split("=") for word in words)
    }
    options |= {"top" if kind == "top" else "min_count": int(row["threshold"])}
    options |= {"min_length": 1} if kind == "top" else {}

    found = MINERS.get(kind, bk.frequent_sequences)(load(row["data"]), **options)

    assert (found.height, found["count"].sum()) == (int(row["results"]), int(row["checksum"]))


@pytest.mark.parametrize(
    ("miner", "options"),
    [
        (bk.frequent_sequences, {"min_count": 120}),
        (bk.frequent_sequences, {"top": 500, "max_gap": 30}),
        (bk.closed_sequences, {"min_count": 90, "max_span": 100}),
        (bk.closed_sequences, {}),
        (bk.sequential_rules, {"min_count": 90, "max_after_size": 2}),
        (bk.sequential_rules, {"max_span": 30}),
    ],
)
def test_rows_are_the_same_on_any_number_of_threads(shared, miner, options):
    one, several = (miner(load("online_retail"), threads=threads, **options) for threads in (1, 5))
    assert one.height >= 100
    assert one.equals(several)
