"""The command `negative`."""

import basketry as bk
import polars as pl
import pytest
from basketry.shop import DEPARTMENTS

SHOP = bk.sample(2_000)
SHELVES = pl.DataFrame(
    [(item, shelf) for shelf, items in DEPARTMENTS.items() for item in items],
    schema=["item", "shelf"],
    orient="row",
)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.csv").write_text("\n".join(SHOP.to_frame()["items"].list.join(",")))
    SHELVES.write_csv("shelves.csv")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("negative", lambda: bk.negative_rules(SHOP)),
        (
            "negative --forms not_x_not_y --negation none_of --max-size 3 --min-certainty 0.5",
            lambda: bk.negative_rules(
                SHOP, forms="not_x_not_y", negation="none_of", max_size=3, min_certainty=0.5
            ),
        ),
        (
            "negative --kind correlations --alpha none --max-lift 0.5",
            lambda: bk.negative_correlations(SHOP, alpha=None, max_lift=0.5),
        ),
        (
            "negative --kind exceptions --min-exception-count 1",
            lambda: bk.exception_rules(SHOP, min_exception_count=1),
        ),
        (
            "negative --kind itemsets --negate milk cola",
            lambda: bk.negated_itemsets(SHOP, negate=["milk", "cola"]),
        ),
        (
            "negative --kind rare --no-include-zero",
            lambda: bk.minimal_rare_itemsets(SHOP, include_zero=False),
        ),
        (
            "negative --kind infrequent --floor-count 9",
            lambda: bk.infrequent_itemsets(SHOP, floor_count=9),
        ),
        (
            "negative --taxonomy shelves.csv --combine max",
            lambda: bk.taxonomy_negative_rules(SHOP, SHELVES, combine="max"),
        ),
        (
            "negative --taxonomy shelves.csv --kind itemsets",
            lambda: bk.taxonomy_negative_itemsets(SHOP, SHELVES),
        ),
        ("itemsets --taxonomy shelves.csv", lambda: bk.generalized_itemsets(SHOP, SHELVES)),
        ("rules --taxonomy shelves.csv", lambda: bk.generalized_rules(SHOP, SHELVES)),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_command_saves_what_its_function_returns(cli, command, expected):
    name, *flags = command.split()
    status, out, _ = cli(name, "shop.csv", *flags, "-o", "found.parquet")
    found = bk.read_results("found.parquet")
    assert status == 0
    assert found.height
    assert found.equals(expected())
    assert all(column in out for column in found.columns if not column.endswith("negated"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("negative --max-lift 0.5", "--max-lift does not apply to --kind rules"),
        ("negative --kind rare --taxonomy shelves.csv", "--taxonomy does not apply to --kind rare"),
        ("negative --taxonomy shelves.csv --taxonomy shelves.csv", "taxonomies 0 and 1"),
        ("negative --taxonomy nowhere.csv", "nowhere.csv"),
        ("negative --taxonomy shelves.csv -o shelves.csv", "would replace the taxonomy"),
        (
            "itemsets --taxonomy shelves.csv --top 5",
            "--top does not apply to --kind all with --taxonomy",
        ),
    ],
)
def test_bad_input_gets_a_short_message(cli, command, message):
    name, *flags = command.split()
    status, _, error = cli(name, "shop.csv", *flags)
    assert status == 2
    assert message in error
