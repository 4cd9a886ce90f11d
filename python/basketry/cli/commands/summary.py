"""Say what a file holds, and what was left out in reading it."""

import argparse

from basketry.cli.output import print_table
from basketry.cli.source import add_source, load


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)


def run(args: argparse.Namespace) -> None:
    baskets = load(args)
    print(baskets)
    print_table(baskets.items.head(10))
