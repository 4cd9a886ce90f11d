"""The flags that say how to read a file."""

import argparse

from basketry.baskets import Baskets
from basketry.files import read


def add_source(parser: argparse.ArgumentParser, *names: str) -> None:
    """Add a file argument for each name, or one called `file`, and the flags for reading them."""
    for name in names or ("file",):
        parser.add_argument(name, metavar=name.upper(), help="the baskets")
    parser.add_argument("--basket", metavar="COLUMN", help="the column that identifies a basket")
    parser.add_argument("--item", metavar="COLUMN", help="the column of items")
    parser.add_argument("--quantity", metavar="COLUMN", help="drop rows with none of this")


def load(args: argparse.Namespace, name: str = "file") -> Baskets:
    """Read the file given as the argument `name`."""
    return read(getattr(args, name), basket=args.basket, item=args.item, quantity=args.quantity)
