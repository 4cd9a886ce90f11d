"""Find items that are bought in place of each other."""

import argparse

from basketry.chance.substitutes import substitutes
from basketry.cli.flags import RUNNING, add_keywords, keywords, label
from basketry.cli.negative import add_own_keywords
from basketry.cli.output import add_output, emit
from basketry.cli.source import add_source, load

_SHARED = ("min_support", "min_count", "top", *RUNNING)
_OWN = ("max_lift", "alpha")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    # `--item` names the column of items.
    parser.add_argument("--for", dest="wanted", metavar="ITEM", help="only pairs with this item")
    add_own_keywords(parser, _OWN)
    add_keywords(parser, _SHARED)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    baskets = load(args)
    item = None if args.wanted is None else label(args.wanted, baskets)
    found = substitutes(baskets, item=item, **keywords(args, (*_SHARED, *_OWN), baskets))
    emit(found, args, "pairs of substitutes", ["score"])
