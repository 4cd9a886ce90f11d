"""The command `summary`."""

import argparse

import polars as pl

from basketry.baskets import Baskets, as_coded
from basketry.cli.flags import add_options, as_flags, keywords
from basketry.cli.output import add_output, aside, print_table, save
from basketry.cli.source import add_source, load_with_hints
from basketry.coded import CodedBaskets
from basketry.errors import Suggestion
from basketry.mining.itemsets import frequent_itemsets
from basketry.reading.lists import REPEATED
from basketry.run.job import Job

_SHOWN = 10
_QUANTILES = {"smallest": 0, "median": 0.5, "90%": 0.9, "99%": 0.99, "largest": 1}


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    add_source(parser)
    add_options(parser, [frequent_itemsets], only="excluding".__eq__)
    add_output(parser)
    parser.epilog = "-o saves every item with its count and support."


def run(args: argparse.Namespace) -> None:
    baskets, likely = load_with_hints(args)
    if excluded := keywords(args, frequent_itemsets, baskets).get("excluding"):
        coded = as_coded(baskets, job := Job())
        baskets = Baskets(coded.without(coded.items.codes("excluding", excluded), job))
    save(baskets.items, args)
    with aside(args):
        print(baskets)
        for title, table in _sections(baskets).items():
            if not table.is_empty():
                print(f"\n{title}")
                print_table(table)
        if likely:
            print(f"\nColumns that look useful too: {as_flags({}, Suggestion(likely))}")


def _sections(baskets: Baskets) -> dict[str, pl.DataFrame]:
    coded = as_coded(baskets, Job())
    size, giants = pl.col("size"), coded.giants()
    sizes = (
        coded.sizes()
        .to_frame()
        .select(
            *(size.quantile(at, "lower").cast(int).alias(name) for name, at in _QUANTILES.items()),
            mean=size.mean(),
            empty=(size == 0).sum(),
        )
    )
    return {
        "Left out": baskets.dropped.filter(pl.col("reason") != REPEATED),
        "What the baskets know": _context(coded),
        "Basket sizes": sizes.drop_nulls(),
        "Most frequent items": baskets.items.head(_SHOWN),
        f"Giant baskets, of ten times the median size or more: {giants.height:,}": giants.head(
            _SHOWN
        ),
    }


def _context(coded: CodedBaskets) -> pl.DataFrame:
    """Each column that describes the baskets, and their values."""
    money = [
        coded.as_money(it.list.sum()).alias("basket value")
        for it in pl.DataFrame(coded.core.values(Job()))
    ]
    rows = [
        (
            it.name,
            it.drop_nulls().n_unique(),
            it.null_count(),
            *(str(end) for end in it.drop_nulls().sort()[[0, -1]]),
        )
        for it in (*coded.context, *money)
        if it.null_count() < len(it)
    ]
    return pl.DataFrame(rows, ["column", "distinct", "missing", "least", "greatest"], orient="row")
