"""Find items that are seldom together, but depend on the same mediator."""

import argparse

import polars as pl

from basketry.cli.flags import RUNNING, add_keywords, keywords
from basketry.cli.negative import add_own_keywords
from basketry.cli.output import add_output, emit
from basketry.cli.source import add_source, load
from basketry.negative.indirect import group_by_mediator, indirect_associations, mediator_table

_SHARED = ("min_support", "min_count", *RUNNING)
_OWN = ("max_pair_support", "min_dependence", "dependence", "max_mediator_size")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "--kind",
        choices=("pairs", "groups", "table"),
        default="pairs",
        help="the pairs (default), their groups by mediator, or the table of pairs by class",
    )
    add_own_keywords(parser, _OWN)
    add_keywords(parser, _SHARED)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    baskets = load(args)
    options = keywords(args, (*_SHARED, *_OWN), baskets)
    if args.kind == "table":
        emit(mediator_table(baskets, **options), args, "row")
    elif args.kind == "groups":
        groups = group_by_mediator(indirect_associations(baskets, **options))
        emit(groups, args, "mediators", ["n_pairs", "density"])
    else:
        weaker = pl.min_horizontal("dependence_a", "dependence_b")
        emit(indirect_associations(baskets, **options), args, "indirect associations", [weaker])
