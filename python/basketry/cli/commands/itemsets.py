"""Find frequent, closed, maximal or correlated itemsets."""

import argparse

import polars as pl

from basketry._options import DEFAULT_TOP
from basketry.cli.flags import RUNNING, add_keywords, keywords
from basketry.cli.output import add_output, emit, note
from basketry.cli.source import add_source, load
from basketry.mining import (
    closed_itemsets,
    correlated_itemsets,
    frequent_itemsets,
    maximal_itemsets,
)
from basketry.mining.query import CORRELATIONS

_MINERS = {"all": frequent_itemsets, "closed": closed_itemsets, "maximal": maximal_itemsets}
_MEASURES = tuple(f"min_{name}" for name in CORRELATIONS)
_THRESHOLDS = ("min_support", "min_count", *_MEASURES)
_KEYWORDS = (*_THRESHOLDS, "top", "min_size", "max_size", "containing", "excluding", *RUNNING)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--kind", choices=list(_MINERS), default="all", help="default: all")
    add_keywords(parser, _KEYWORDS)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    baskets = load(args)
    options = keywords(args, _KEYWORDS, baskets)
    if options.keys() & _MEASURES:
        found = correlated_itemsets(baskets, kind=args.kind, **options)
    else:
        found = _MINERS[args.kind](baskets, **options)
    if not options.keys() & {*_THRESHOLDS, "top"}:
        note(f"No threshold was given, so --top {DEFAULT_TOP} applies.")
    measures = [name for name in CORRELATIONS if name in found.columns]
    emit(found, args, "itemsets", [*measures, "count", -pl.col("items").list.len().cast(int)])
