"""The command `demo`."""

import argparse

from basketry.cli.output import add_output, aside, emit, print_table
from basketry.mining.itemsets import correlated_itemsets, frequent_itemsets
from basketry.mining.rules import association_rules
from basketry.shop import sample

_SHOWN = 8


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    parser.add_argument("--baskets", type=int, default=100_000, metavar="N", help="default: 100000")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    baskets = sample(args.baskets, seed=args.seed)
    with aside(args):
        print(baskets)
        print(f"\nWhat is often bought together: frequent_itemsets(top={_SHOWN}, min_size=2)")
        print_table(frequent_itemsets(baskets, top=_SHOWN, min_size=2))
        print(f"\nWhat leads to what: association_rules(top={_SHOWN})")
        rules = association_rules(baskets, top=_SHOWN)
        print_table(rules.select("antecedent", "consequent", "count", "confidence", "lift"))
        print("\nWhat belongs together, however rare: correlated_itemsets(min_cosine=0.7)")
    emit(correlated_itemsets(baskets, min_cosine=0.7), args, "itemsets", ["cosine", "count"])
