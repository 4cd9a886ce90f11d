"""The command `demo`."""

import argparse

from basketry.chance.complements import complements
from basketry.chance.substitutes import substitutes
from basketry.cli.output import add_output, aside, emit, print_table
from basketry.mining.itemsets import correlated_itemsets
from basketry.recommending.history import backtest
from basketry.recommending.recommend import recommend
from basketry.shop import sample

_CART = ["spaghetti", "burgers"]
_FEWEST_TO_TEST = 100
_PAIR = ("item_a", "item_b", "count", "expected_count")


def add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    parser.add_argument("--baskets", type=int, default=100_000, metavar="N", help="default: 100000")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    baskets = sample(args.baskets, seed=args.seed, customers=True, times=True, prices=True)
    with aside(args):
        print(baskets)
        print("\nWhat goes together beyond chance: complements(baskets, top=8)")
        print_table(complements(baskets, top=8).select(*_PAIR, "customers", "extra_value"))
        print("\nWhat is bought in place of what: substitutes(baskets)")
        print_table(substitutes(baskets).select(*_PAIR, "mediators"))
        print(f"\nWhat to offer with a cart: recommend(baskets, [{_CART}])")
        print_table(recommend(baskets, [_CART]).select("rank", "item", "score", "antecedent"))
        if len(baskets) >= _FEWEST_TO_TEST:
            print("\nHow often offers find an item hidden from a later basket: backtest(baskets)")
            print_table(backtest(baskets))
        print("\nWhat belongs together, however rare: correlated_itemsets(baskets, min_cosine=0.7)")
    emit(correlated_itemsets(baskets, min_cosine=0.7), args, "itemsets", ["cosine", "count"])
