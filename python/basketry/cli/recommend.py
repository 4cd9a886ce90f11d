"""The command `recommend`."""

import argparse

from basketry.baskets import Baskets
from basketry.cli.flags import add_options, keywords, typed_label
from basketry.cli.output import add_output, emit
from basketry.cli.source import add_source, load
from basketry.recommending.recommend import recommend

# The reading options that only the past baskets need.
_OF_HISTORY = (
    "time",
    "time_format",
    "price",
    "value",
    "category",
    "keep",
    "where",
    "max_basket_size",
)


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    add_source(parser)
    carts = parser.add_mutually_exclusive_group(required=True)
    carts.add_argument(
        "second", nargs="?", metavar="CARTS", help="The baskets to fill, in a file like the first."
    )
    carts.add_argument("--for", nargs="+", metavar="ITEM", help="The items of one basket to fill.")
    add_options(parser, [recommend])
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    history = load(args)
    if args.second is None:
        carts = Baskets([[typed_label(text, history) for text in getattr(args, "for")]])
    else:
        flags = {name: value for name, value in vars(args).items() if name not in _OF_HISTORY}
        carts = load(argparse.Namespace(**flags), "second")
    emit(recommend(history, carts, **keywords(args, recommend)), args, "offers")
