"""Find association rules."""

import argparse

import polars as pl

from basketry._options import DEFAULT_TOP
from basketry.cli.flags import RUNNING, add_keywords, keywords
from basketry.cli.output import add_output, emit, note
from basketry.cli.source import add_source, load
from basketry.mining import association_rules
from basketry.mining.query import DEFAULT_RULE_SIZE, RANKINGS

_KEYWORDS = (
    *("min_support", "min_count", "min_confidence", "min_lift", "top", "max_size"),
    *("max_consequent_size", "antecedent", "consequent", "excluding", *RUNNING),
)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_keywords(parser, _KEYWORDS)
    parser.add_argument("--by", choices=RANKINGS, default="leverage", help="default: leverage")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    baskets = load(args)
    options = keywords(args, _KEYWORDS, baskets)
    rules = association_rules(baskets, by=args.by, **options)
    if not options.keys() & {"min_support", "min_count"}:
        top, size = options.get("top", DEFAULT_TOP), options.get("max_size", DEFAULT_RULE_SIZE)
        note(f"No support threshold was given, so --top {top} --max-size {size} applies.")
    leverage = pl.col("support") * (1 - 1 / pl.col("lift"))
    emit(rules, args, "rules", [leverage if args.by == "leverage" else args.by])
