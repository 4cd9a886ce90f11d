"""Known results on public data."""

import csv

import basketry as bk
import pytest

TASKS = {
    "all": (bk.frequent_itemsets, None, {}),
    "closed": (bk.closed_itemsets, None, {}),
    "maximal": (bk.maximal_itemsets, None, {}),
    "rules": (bk.association_rules, "min_confidence", {}),
    "rules_multi": (bk.association_rules, "min_confidence", {"max_consequent_size": None}),
    "cosine": (bk.correlated_itemsets, "min_cosine", {}),
    "cosine_closed": (bk.correlated_itemsets, "min_cosine", {"kind": "closed"}),
}


@pytest.mark.parametrize("task", TASKS)
def test_every_workload_is_exact(task, shared, dataset):
    miner, threshold, options = TASKS[task]
    workloads = csv.DictReader((shared / "workloads.csv").read_text().splitlines())
    found, expected = [], []
    for row in (row for row in workloads if row["task"] == task):
        least = {threshold: float(row["threshold"])} if threshold else {}
        baskets = dataset(f"fimi/{row['data']}")
        table = miner(baskets, min_count=int(row["min_count"]), **least, **options)
        found.append((row["data"], table.height, table["count"].sum()))
        expected.append((row["data"], int(row["results"]), int(row["count_sum"])))

    assert found == expected != []


def test_online_retail_from_python_and_the_command_line(shared, cli):
    path = shared / "data/retail/online_retail.parquet"
    baskets = bk.read(path, basket="InvoiceNo", item="StockCode", quantity="Quantity")
    columns = ["--basket", "InvoiceNo", "--item", "StockCode", "--quantity", "Quantity"]

    assert bk.correlated_itemsets(baskets, min_cosine=0.7).height == 113
    assert bk.frequent_itemsets(baskets, min_count=70).height == 95_540
    assert "113 itemsets" in "".join(cli("itemsets", path, *columns, "--min-cosine", 0.7)[1:])
    assert "95,540 itemsets" in "".join(cli("itemsets", path, *columns, "--min-count", 70)[1:])
