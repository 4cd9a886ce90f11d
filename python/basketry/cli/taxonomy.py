"""The flag `--taxonomy`."""

import argparse
from collections.abc import Callable, Sequence

import polars as pl

from basketry.baskets import Baskets
from basketry.cli.flags import keywords
from basketry.cli.negative import refuse_unused
from basketry.reading.read import read_table


def add_taxonomy(parser: argparse.ArgumentParser, meaning: str = "mine categories too") -> None:
    """Add the flag, whose value is a list of paths or `None`."""
    parser.add_argument(
        "--taxonomy",
        action="append",
        metavar="FILE",
        help=f"a table with a header, of items and then ever coarser categories: {meaning}",
    )


def load_taxonomies(args: argparse.Namespace) -> list[pl.DataFrame]:
    """Read the files given with `--taxonomy`, in the encoding of the baskets' file."""
    return [read_table(path, encoding=args.encoding or "utf-8") for path in args.taxonomy]


def mine_generalized(
    miner: Callable[..., pl.DataFrame],
    args: argparse.Namespace,
    names: Sequence[str],
    baskets: Baskets,
) -> pl.DataFrame:
    """Run `generalized_itemsets` or `generalized_rules` with those of these keywords given."""
    refuse_unused(args, names, miner, "with --taxonomy")
    if len(args.taxonomy) > 1 or getattr(args, "kind", "all") != "all":
        raise ValueError("Give one --taxonomy here, and no --kind.")
    return miner(baskets, *load_taxonomies(args), **keywords(args, names, baskets))
